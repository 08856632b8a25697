"""Answers searches inside a loop of your own.

Needs `toolsearch serve --demo`, its key in TOOLSEARCH_KEY, and OPENAI_API_KEY.
"""

from openai import OpenAI

from toolsearch import Client

openai = OpenAI()
catalog = Client(tenant="demo", project="demo")
tools = catalog.tools()
history = [{"role": "user", "content": "When will order_42 arrive?"}]

for _ in range(10):
    response = openai.responses.create(model="gpt-5.4", input=history, tools=tools)
    history += response.output
    answers = catalog.answers(history)
    history += answers
    if not answers or any(item.type == "function_call" for item in response.output):
        break

for item in response.output:
    if item.type == "function_call":  # Yours to run; full_loop.py does that too.
        print(f"The model calls {item.namespace}.{item.name}({item.arguments})")
