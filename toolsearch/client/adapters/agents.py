"""The OpenAI Agents SDK, whose runner raises on a client-executed search.

The model API sees real `tool_search_call` and `tool_search_output` items. The runner sees a call of an
ordinary function in their place, so its turns, sessions, hooks and stored responses work as they always do.
"""

import json
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import aclosing, suppress
from dataclasses import replace
from typing import Any, Unpack

from agents import (
    AgentOutputSchemaBase,
    CustomTool,
    FunctionTool,
    Handoff,
    ModelResponse,
    ModelSettings,
    OpenAIResponsesModel,
    ProgrammaticToolCallingTool,
    Tool,
    ToolSearchTool,
    UserError,
    tool_namespace,
)
from agents.models.openai_responses import Converter
from agents.tool_context import ToolContext
from openai import AsyncOpenAI
from openai.types.responses import ResponseFunctionToolCall

from toolsearch.client.adapters.flat import SEARCH_NAME
from toolsearch.client.calling import Awaiting, Runner
from toolsearch.client.catalog_source import Handler
from toolsearch.client.discovery import Discovery, unshadowed
from toolsearch.client.dispatch import AsyncDispatcher, Source
from toolsearch.client.history import FUNCTION_CALLS, SEARCH_CALL, field, items_of
from toolsearch.client.options import Options, checked_options, filters_of, with_programs
from toolsearch.definitions.entries import CALLERS
from toolsearch.definitions.jsontext import Json, dumps
from toolsearch.definitions.values import stated, without

# On the call id of a search in disguise. With `previous_response_id` its output comes alone, and what a
# tool returns must never pass for one.
_MARK = "ts-"


async def _never_run(context: ToolContext[Any], arguments: str) -> None: ...


# The SDK refuses programs unless it knows a tool that they may call. This one is never sent.
_STAND_IN = FunctionTool(
    SEARCH_NAME, "", {}, _never_run, strict_json_schema=False, allowed_callers=[*CALLERS]
)


class CatalogModel(OpenAIResponsesModel, Runner, Awaiting):
    """An agent's `model`. It brings the catalog along: the agent's `tools` are only its own."""

    def __init__(
        self,
        model: str,
        openai_client: AsyncOpenAI,
        catalog: Discovery,
        handlers: Mapping[str, Handler] | None = None,
        *,
        sources: Sequence[Source] = (),
        **options: Unpack[Options],
    ) -> None:
        super().__init__(model, openai_client)
        self._catalog = catalog
        self._options = checked_options(options)
        self._dispatcher = AsyncDispatcher(catalog, handlers, sources=sources, **filters_of(options))

    async def get_response(
        self,
        system_instructions: str | None,
        input: str | list[Any],
        model_settings: ModelSettings,
        tools: list[Tool],
        output_schema: AgentOutputSchemaBase | None,
        handoffs: list[Handoff[Any, Any]],
        *args: Any,
        **kwargs: Any,
    ) -> ModelResponse:
        items, settings = await self._items(input), await self._with_catalog(model_settings, tools, handoffs)
        response = await super().get_response(
            system_instructions,
            items,
            settings,
            [*tools, _STAND_IN],
            output_schema,
            handoffs,
            *args,
            **kwargs,
        )
        tools += await self._tools_for(response.output, items, tools, handoffs)
        response.output = [*map(_disguised, response.output)]
        return response

    async def stream_response(
        self,
        system_instructions: str | None,
        input: str | list[Any],
        model_settings: ModelSettings,
        tools: list[Tool],
        output_schema: AgentOutputSchemaBase | None,
        handoffs: list[Handoff[Any, Any]],
        *args: Any,
        **kwargs: Any,
    ) -> AsyncIterator[Any]:
        items, settings = await self._items(input), await self._with_catalog(model_settings, tools, handoffs)
        stream: Any = super().stream_response(
            system_instructions,
            items,
            settings,
            [*tools, _STAND_IN],
            output_schema,
            handoffs,
            *args,
            **kwargs,
        )
        done = []
        async with aclosing(stream):
            async for event in stream:
                if event.type == "response.output_item.done":
                    done.append(event.item)
                elif event.type == "response.completed":
                    output = event.response.output or done
                    tools += await self._tools_for(output, items, tools, handoffs)
                    event.response.output = [*map(_disguised, output)]
                yield event

    async def _items(self, input: str | list[Any]) -> list[Any]:
        """The runner's history hides its searches from `prune`, so withdrawn functions are taken out here."""
        items = _undisguised(items_of(input))
        places = [place for place, item in enumerate(items) if field(item, "type") == "tool_search_output"]
        pruned = await self._call(self._catalog.prune, [items[place] for place in places], **self._options)
        for place, output in zip(places, pruned, strict=True):
            items[place] = output
        return items

    async def _with_catalog(
        self, settings: ModelSettings, tools: list[Tool], handoffs: list[Handoff[Any, Any]]
    ) -> ModelSettings:
        """The SDK refuses a search with nothing deferred beside it, so the list goes in by `extra_body`."""
        if any(isinstance(tool, ToolSearchTool) for tool in tools):
            raise UserError("A request has one search, and CatalogModel brings it: remove ToolSearchTool.")
        converted = Converter.convert_tools(
            [*tools, _STAND_IN], handoffs, model=self.model, tool_choice=settings.tool_choice
        )
        own = [entry for entry in converted.tools if field(entry, "name") != _STAND_IN.name]
        declared = await self._call(self._catalog.tools, **filters_of(self._options_beside(tools)))
        entries = [*unshadowed(declared, {field(entry, "name") for entry in own}), *own]
        extra_body: Any = settings.extra_body or {}
        return replace(settings, extra_body={**extra_body, "tools": entries})

    def _options_beside(self, tools: list[Tool]) -> Options:
        return with_programs(
            self._options, any(isinstance(tool, ProgrammaticToolCallingTool) for tool in tools)
        )

    async def _tools_for(
        self,
        output: Sequence[Any],
        history: list[Any],
        tools: list[Tool],
        handoffs: list[Handoff[Any, Any]],
    ) -> list[Tool]:
        """A tool for each call that the agent has none for. The runner looks in the list it gave us."""
        made: list[Tool] = []
        if any(map(_is_search, output)):
            answers = await self._call(
                self._catalog.answers, [*history, *output], **self._options_beside(tools)
            )
            made.append(_search_tool({_MARK + answer["call_id"]: answer for answer in answers}))
        own = {field(tool, "qualified_name") or tool.name for tool in tools}
        own |= {handoff.tool_name for handoff in handoffs}
        calls = [item for item in output if item.type in FUNCTION_CALLS and _qualified(item) not in own]
        prepared = await self._dispatcher.prepared(calls)
        runs = {call.call_id: ready for call, ready in zip(calls, prepared, strict=True)}

        async def run(context: ToolContext[Any], _: str) -> Any:
            return _tool_output((await runs[context.tool_call_id]())["output"])

        distinct = {(call.type, call.namespace, call.name): call for call in calls}
        return made + [_call_tool(call, run) for call in distinct.values()]


def _is_search(item: Any) -> bool:
    return bool(item.type == SEARCH_CALL and item.execution == "client")


def _qualified(call: Any) -> str:
    return ".".join(filter(None, [call.namespace, call.name]))


def _disguised(item: Any) -> Any:
    """The item id is kept, since a reasoning item is refused without the item that followed it."""
    if not _is_search(item):
        return item
    return ResponseFunctionToolCall(
        type="function_call",
        id=f"fc_{item.id}",
        call_id=_MARK + item.call_id,
        name=SEARCH_NAME,
        arguments=json.dumps(item.arguments),
    )


def _undisguised(input: list[Any]) -> list[Any]:
    """A search whose output has since been trimmed stays the function call that it seems."""
    outputs: dict[str, Json] = {}
    for item in input:
        if field(item, "type") == "function_call_output" and field(item, "call_id").startswith(_MARK):
            with suppress(ValueError, TypeError):
                if field(output := json.loads(field(item, "output")), "type") == "tool_search_output":
                    outputs[field(item, "call_id")] = output
    return [
        _search_item(item, outputs[key]) if (key := field(item, "call_id")) in outputs else item
        for item in input
    ]


def _search_item(item: Any, output: Json) -> Json:
    if field(item, "type") != "function_call":
        return output
    item_id = field(item, "id") and field(item, "id").removeprefix("fc_")
    arguments = json.loads(field(item, "arguments"))
    return without(output, "tools") | stated(type=SEARCH_CALL, id=item_id) | {"arguments": arguments}


def _search_tool(outputs: dict[str, Json]) -> FunctionTool:
    async def answer(context: ToolContext[Any], _: str) -> str:
        return dumps(outputs[context.tool_call_id]).decode()

    return FunctionTool(SEARCH_NAME, "", {}, answer, strict_json_schema=False)


def _call_tool(call: Any, run: Callable[[ToolContext[Any], str], Awaitable[Any]]) -> Tool:
    """It lets every caller through: the dispatcher refuses with a result that the model can act on."""
    if call.type == "custom_tool_call":
        return CustomTool(call.name, "", run, allowed_callers=[*CALLERS])
    loaded_alone = call.namespace == call.name
    tool = FunctionTool(
        call.name,
        "",
        {},
        run,
        strict_json_schema=False,
        defer_loading=loaded_alone,
        allowed_callers=[*CALLERS],
    )
    if call.namespace and not loaded_alone:
        return tool_namespace(name=call.namespace, description=call.namespace, tools=[tool])[0]
    return tool


def _tool_output(output: str | list[Json]) -> str | list[Json]:
    if isinstance(output, str):
        return output
    return [part | {"type": part["type"].removeprefix("input_")} for part in output]
