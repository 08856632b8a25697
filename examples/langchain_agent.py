"""LangChain, here with the langchain-openai package.

Needs `toolsearch serve --demo`, its key in TOOLSEARCH_KEY, and OPENAI_API_KEY.
"""

from langchain.agents import create_agent
from langchain_openai import ChatOpenAI

from toolsearch import Client
from toolsearch.client.adapters.langchain import CatalogMiddleware

handlers = {
    "shipping.get_shipping_eta": lambda order_id: {"order_id": order_id, "arrives": "Friday"},
    "billing.void_invoice": lambda number: f"{number} is void.",
}
question = "When will order_42 arrive? Also, cancel invoice F-19."

with Client(tenant="demo", project="demo") as catalog:
    model = ChatOpenAI(model="gpt-5.4", use_responses_api=True)
    agent = create_agent(model, middleware=[CatalogMiddleware(catalog, handlers)])
    print(agent.invoke({"messages": [question]})["messages"][-1].text)
