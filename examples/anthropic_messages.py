"""Anthropic Messages, with `tool_reference`.

Needs `toolsearch serve --demo`, its key in TOOLSEARCH_KEY, and ANTHROPIC_API_KEY.
"""

from anthropic import Anthropic

from toolsearch import Client
from toolsearch.client.adapters.anthropic import AnthropicTools

handlers = {
    "shipping.get_shipping_eta": lambda order_id: {"order_id": order_id, "arrives": "Friday"},
    "billing.void_invoice": lambda number: f"{number} is void.",
}
question = "When will order_42 arrive? Also, cancel invoice F-19."

with Anthropic() as anthropic, Client(tenant="demo", project="demo") as catalog:
    adapter = AnthropicTools(catalog, handlers)
    messages = [{"role": "user", "content": question}]
    for _ in range(20):
        reply = anthropic.messages.create(
            model="claude-sonnet-5-5", max_tokens=1024, messages=messages, tools=adapter.tools(messages)
        )
        messages.append({"role": "assistant", "content": reply.content})
        if reply.stop_reason != "tool_use":
            break
        messages.append({"role": "user", "content": adapter.results(messages)})

print("".join(block.text for block in reply.content if block.type == "text"))
