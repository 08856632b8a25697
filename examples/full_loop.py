"""A whole conversation, streamed: searches are answered, and calls are checked and run.

Needs `toolsearch serve --demo`, its key in TOOLSEARCH_KEY, and OPENAI_API_KEY.
"""

from openai import OpenAI

from toolsearch import Client, Conversation, ToolError


def get_shipping_eta(order_id):
    return {"order_id": order_id, "arrives": "Friday"}


def void_invoice(number):
    if not number.startswith("F-"):
        raise ToolError("Invoice numbers start with F-.")
    return f"{number} is void."


def show(event):
    if event.type == "response.output_text.delta":
        print(event.delta, end="", flush=True)


handlers = {"shipping.get_shipping_eta": get_shipping_eta, "billing.void_invoice": void_invoice}
with Client(tenant="demo", project="demo") as catalog:
    chat = Conversation(OpenAI(), catalog, handlers, model="gpt-5.4", on_event=show)
    chat.run("When will order_42 arrive? Also, cancel invoice F-19.")
print()
