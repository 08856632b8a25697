"""Chat Completions. For another provider, set OPENAI_BASE_URL and name its model.

Needs `toolsearch serve --demo`, its key in TOOLSEARCH_KEY, and OPENAI_API_KEY.
"""

from openai import OpenAI

from toolsearch import Client
from toolsearch.client.adapters.chat import ChatTools

handlers = {
    "shipping.get_shipping_eta": lambda order_id: {"order_id": order_id, "arrives": "Friday"},
    "billing.void_invoice": lambda number: f"{number} is void.",
}
question = "When will order_42 arrive? Also, cancel invoice F-19."

with OpenAI() as openai, Client(tenant="demo", project="demo") as catalog:
    adapter = ChatTools(catalog, handlers)
    messages = [{"role": "user", "content": question}]
    for _ in range(20):
        reply = openai.chat.completions.create(
            model="gpt-5.4", messages=messages, tools=adapter.tools(messages)
        )
        messages.append(message := reply.choices[0].message)
        if not message.tool_calls:
            break
        messages += adapter.results(messages)

print(message.content)
