"""pydantic-ai.

Needs `toolsearch serve --demo`, its key in TOOLSEARCH_KEY, and OPENAI_API_KEY.
"""

from pydantic_ai import Agent

from toolsearch import Client
from toolsearch.client.adapters.pydantic_ai import CatalogToolset

handlers = {
    "shipping.get_shipping_eta": lambda order_id: {"order_id": order_id, "arrives": "Friday"},
    "billing.void_invoice": lambda number: f"{number} is void.",
}
question = "When will order_42 arrive? Also, cancel invoice F-19."

with Client(tenant="demo", project="demo") as catalog:
    agent = Agent("openai-responses:gpt-5.4", toolsets=[CatalogToolset(catalog, handlers)])
    print(agent.run_sync(question).output)
