"""LangChain's `create_agent`, with any chat model. Only what has been found is ever fetched or bound."""

from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from typing import Any, Unpack

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse, ToolCallRequest
from langchain_core.messages import AnyMessage, SystemMessage, ToolMessage
from langgraph.types import Command

from toolsearch.client.adapters.content import Image, pieces
from toolsearch.client.adapters.flat import (
    SEARCH_NAME,
    AwaitingFlatCatalog,
    BlockingFlatCatalog,
    Call,
    FlatCatalog,
    Found,
    Loaded,
    names_in,
)
from toolsearch.client.calling import finish
from toolsearch.client.catalog_source import Handler
from toolsearch.client.discovery import Discovery
from toolsearch.client.dispatch import Source
from toolsearch.client.history import field
from toolsearch.client.options import Options
from toolsearch.definitions.jsontext import Json
from toolsearch.definitions.limits import MAX_CHAT_TOOLS
from toolsearch.importers.exports import to_anthropic

Outcome = ToolMessage | Command[Any]


class CatalogMiddleware(AgentMiddleware[Any, Any, Any]):
    def __init__(
        self,
        catalog: Discovery,
        handlers: Mapping[str, Handler] | None = None,
        *,
        sources: Sequence[Source] = (),
        max_tools: int = MAX_CHAT_TOOLS,
        additional_tools: bool | None = None,
        **options: Unpack[Options],
    ) -> None:
        """With `additional_tools`, functions arrive after their search and the cached prefix survives.

        Left out, it is on for a model that uses the Responses API and whose profile says it can.
        """
        super().__init__()
        # The provider is unknown, and what Anthropic takes suits the others too.
        self._blocking = BlockingFlatCatalog(catalog, handlers, sources, "anthropic", **options)
        self._awaiting = AwaitingFlatCatalog(catalog, handlers, sources, "anthropic", **options)
        self._max_tools = max_tools
        self._additional_tools = additional_tools

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        return handler(finish(self._with_tools(self._blocking, request)))

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ModelResponse[Any]:
        return await handler(await self._with_tools(self._awaiting, request))

    def wrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Outcome]
    ) -> Outcome:
        return handler(request) if request.tool else finish(_answer(self._blocking, request))

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Outcome]]
    ) -> Outcome:
        return await (handler(request) if request.tool else _answer(self._awaiting, request))

    async def _with_tools(self, flat: FlatCatalog, request: ModelRequest[Any]) -> ModelRequest[Any]:
        own = [field(field(tool, "function") or tool, "name") for tool in request.tools]
        declared, found = await flat.offered(_loaded(request.messages), own, self._max_tools)
        tools = [*map(_bindable, declared), *request.tools]
        if self._takes_additional_tools(request.model):
            return request.override(tools=tools, messages=[*_with_additions(request.messages, found)])
        return request.override(tools=[*tools, *map(_bindable, found)])

    def _takes_additional_tools(self, model: Any) -> bool:
        if self._additional_tools is not None:
            return self._additional_tools
        is_openai = hasattr(model, "use_responses_api")  # Other providers add tools in other ways.
        return is_openai and bool(field(model.profile, "mid_conversation_tools"))


async def _answer(flat: FlatCatalog, request: ToolCallRequest) -> ToolMessage:
    call = Call(request.tool_call["id"] or "", request.tool_call["name"], request.tool_call["args"])
    [answer] = await flat.answer([call])
    if isinstance(answer, Found):
        return ToolMessage(answer.text, tool_call_id=call.id, name=call.name)
    output = answer.output
    content: str | list[str | Json] = output if isinstance(output, str) else [*map(_block, pieces(output))]
    status = "error" if answer.failed else "success"
    return ToolMessage(content, tool_call_id=call.id, name=call.name, status=status)


def _found_by(message: AnyMessage) -> list[str]:
    is_search = isinstance(message, ToolMessage) and message.name == SEARCH_NAME
    return names_in(message.content) if is_search else []


def _loaded(messages: Sequence[AnyMessage]) -> Loaded:
    loaded = Loaded()
    for message in messages:
        if isinstance(message, ToolMessage):
            loaded.found(_found_by(message))
            loaded.called(message.name or "")
    return loaded


def _with_additions(messages: Sequence[AnyMessage], found: list[Json]) -> Iterator[AnyMessage]:
    """Each function stands after the results of the turn that first found it, in every request alike."""
    unplaced = {definition["name"]: definition for definition in found}
    due: list[Json] = []
    for message, following in zip(messages, [*messages[1:], None], strict=False):
        yield message
        due += [_function(unplaced.pop(name)) for name in _found_by(message) if name in unplaced]
        if due and not isinstance(following, ToolMessage):
            tools = [{"type": "function", **function, "strict": False} for function in due]
            yield SystemMessage([{"type": "additional_tools", "role": "developer", "tools": tools}])
            due = []


def _function(definition: Json) -> Json:
    tool = to_anthropic(definition)
    return {
        "name": tool["name"],
        "description": tool.get("description", ""),
        "parameters": tool["input_schema"],
    }


def _bindable(definition: Json) -> Json:
    """Every provider's `bind_tools` takes this form."""
    return {"type": "function", "function": _function(definition)}


def _block(piece: str | Image) -> Json:
    if isinstance(piece, str):
        return {"type": "text", "text": piece}
    if inline := piece.inline:
        return {"type": "image", "mime_type": inline[0], "base64": inline[1]}
    return {"type": "image", "url": piece.url}
