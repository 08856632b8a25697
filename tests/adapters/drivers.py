"""Each integration behind one interface: `await driver(url, catalog, handlers)(text)` is a user's turn.

The agent keeps its history from turn to turn. `own=True` gives it a tool of its own, `local_time`.
"""

import asyncio
from functools import partial

import agents
import anthropic
import httpx2
import openai
import pydantic_ai
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
from pydantic_ai.providers.openai import OpenAIProvider

from toolsearch import AsyncClient, Client
from toolsearch.client.adapters.agents import CatalogModel
from toolsearch.client.adapters.anthropic import AnthropicTools, AsyncAnthropicTools
from toolsearch.client.adapters.chat import AsyncChatTools, ChatTools
from toolsearch.client.adapters.langchain import CatalogMiddleware
from toolsearch.client.adapters.pydantic_ai import CatalogToolset
from toolsearch.client.calling import settled

MODEL = "gpt-5.4"
NO_ARGUMENTS = {"type": "object", "properties": {}}

# One pool for every client, on the tests' one event loop. Loopback has no TLS, so no certificates are loaded.
HTTP = httpx2.Client(verify=False)
ASYNC_HTTP = httpx2.AsyncClient(verify=False)


def local_time() -> str:
    """Tell the time."""
    return "noon"


def client_of(project, blocking=False, **settings):
    client_class, http = (Client, HTTP) if blocking else (AsyncClient, ASYNC_HTTP)
    return client_class(project.url, project.key, project.tenant, project.name, http_client=http, **settings)


def async_openai(url):
    return openai.AsyncOpenAI(base_url=url, api_key="scripted", max_retries=0, http_client=ASYNC_HTTP)


def async_anthropic(url):
    return anthropic.AsyncAnthropic(
        base_url=url.removesuffix("/v1"), api_key="scripted", max_retries=0, http_client=ASYNC_HTTP
    )


def agents_sdk(url, catalog, handlers, own=False, streamed=False, **options):
    model = CatalogModel(MODEL, async_openai(url), catalog, handlers, **options)
    agent = agents.Agent(name="shop", model=model, tools=[agents.function_tool(local_time)] if own else [])
    history = []

    async def ask(text):
        given = [*history, {"role": "user", "content": text}]
        if streamed:
            result = agents.Runner.run_streamed(agent, given)
            assert [event async for event in result.stream_events()]
        else:
            result = await agents.Runner.run(agent, given)
        history[:] = result.to_input_list()
        return result.final_output

    return ask


def pydantic_agent(url, catalog, handlers, own=False, model_class=OpenAIResponsesModel, **options):
    model = model_class(MODEL, provider=OpenAIProvider(openai_client=async_openai(url)))
    toolset = CatalogToolset(catalog, handlers, **options)
    agent = pydantic_ai.Agent(model, toolsets=[toolset], tools=[local_time] if own else [])
    history = []

    async def ask(text):
        result = await agent.run(text, message_history=history)
        history[:] = result.all_messages()
        return result.output

    return ask


def langchain_agent(url, catalog, handlers, own=False, responses=True, blocking=False, **options):
    model = ChatOpenAI(
        model=MODEL,
        base_url=url,
        api_key="scripted",
        max_retries=0,
        use_responses_api=responses,
        http_client=HTTP,
        http_async_client=ASYNC_HTTP,
    )
    middleware = CatalogMiddleware(catalog, handlers, **options)
    agent = create_agent(model, tools=[local_time] if own else [], middleware=[middleware])
    history = []

    async def ask(text):
        given = {"messages": [*history, {"role": "user", "content": text}]}
        state = await (asyncio.to_thread(agent.invoke, given) if blocking else agent.ainvoke(given))
        history[:] = state["messages"]
        return history[-1].text

    return ask


def chat_loop(url, catalog, handlers, own=False, blocking=False, **options):
    own_tools = [{"type": "function", "function": {"name": "local_time", "parameters": NO_ARGUMENTS}}]
    adapter_class = ChatTools if blocking else AsyncChatTools
    adapter = adapter_class(catalog, handlers, own_tools=own_tools if own else [], **options)
    client, messages = async_openai(url), []

    async def ask(text):
        messages.append({"role": "user", "content": text})
        while True:
            tools = await settled(adapter.tools(messages))
            reply = await client.chat.completions.create(model=MODEL, messages=messages, tools=tools)
            messages.append(message := reply.choices[0].message)
            if not message.tool_calls:
                return message.content
            messages.extend(await settled(adapter.results(messages)))
            mine = [call for call in message.tool_calls if call.function.name == "local_time"]
            messages.extend(
                {"role": "tool", "tool_call_id": call.id, "content": local_time()} for call in mine
            )

    return ask


def anthropic_loop(url, catalog, handlers, own=False, blocking=False, **options):
    own_tools = [{"name": "local_time", "input_schema": NO_ARGUMENTS}]
    adapter_class = AnthropicTools if blocking else AsyncAnthropicTools
    adapter = adapter_class(catalog, handlers, own_tools=own_tools if own else [], **options)
    client, messages = async_anthropic(url), []

    async def ask(text):
        messages.append({"role": "user", "content": text})
        while True:
            tools = await settled(adapter.tools(messages))
            reply = await client.messages.create(
                model="claude", max_tokens=99, messages=messages, tools=tools
            )
            messages.append({"role": "assistant", "content": reply.content})
            if reply.stop_reason != "tool_use":
                return reply.content[0].text
            mine = [block for block in reply.content if getattr(block, "name", "") == "local_time"]
            results = [
                {"type": "tool_result", "tool_use_id": use.id, "content": local_time()} for use in mine
            ]
            messages.append({"role": "user", "content": await settled(adapter.results(messages)) + results})

    return ask


DRIVERS = {
    "agents": agents_sdk,
    "agents-streamed": partial(agents_sdk, streamed=True),
    "pydantic": pydantic_agent,
    "pydantic-chat": partial(pydantic_agent, model_class=OpenAIChatModel),
    "langchain": langchain_agent,
    "langchain-blocking": partial(langchain_agent, blocking=True),
    "langchain-chat": partial(langchain_agent, responses=False),
    "anthropic": anthropic_loop,
    "anthropic-blocking": partial(anthropic_loop, blocking=True),
    "chat": chat_loop,
    "chat-blocking": partial(chat_loop, blocking=True),
}
