"""The OpenAI Agents SDK. `Runner.run_streamed` works the same way.

Needs `toolsearch serve --demo`, its key in TOOLSEARCH_KEY, and OPENAI_API_KEY.
"""

import asyncio

from agents import Agent, Runner
from openai import AsyncOpenAI

from toolsearch import AsyncClient
from toolsearch.client.adapters.agents import CatalogModel

handlers = {
    "shipping.get_shipping_eta": lambda order_id: {"order_id": order_id, "arrives": "Friday"},
    "billing.void_invoice": lambda number: f"{number} is void.",
}
question = "When will order_42 arrive? Also, cancel invoice F-19."


async def main():
    async with AsyncOpenAI() as openai, AsyncClient(tenant="demo", project="demo") as catalog:
        agent = Agent(name="Support", model=CatalogModel("gpt-5.4", openai, catalog, handlers))
        print((await Runner.run(agent, question)).final_output)


asyncio.run(main())
