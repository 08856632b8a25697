"""Chat Completions, with any compatible provider. What a search finds joins `tools` on the next request."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar, Unpack

from toolsearch.client.adapters.content import pieces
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
from toolsearch.client.calling import Awaiting, Blocking, operation
from toolsearch.client.catalog_source import Handler
from toolsearch.client.discovery import Discovery
from toolsearch.client.dispatch import Result, Source
from toolsearch.client.history import field
from toolsearch.client.options import Options
from toolsearch.definitions.jsontext import Json
from toolsearch.definitions.limits import MAX_CHAT_TOOLS
from toolsearch.importers.exports import to_chat


class _ChatTools:
    _flat_class: ClassVar[type[FlatCatalog]]

    def __init__(
        self,
        catalog: Discovery,
        handlers: Mapping[str, Handler] | None = None,
        *,
        sources: Sequence[Source] = (),
        own_tools: Sequence[Json] = (),
        max_tools: int = MAX_CHAT_TOOLS,
        **options: Unpack[Options],
    ) -> None:
        """`own_tools` are the application's, in this API's format: it answers their calls itself."""
        self._flat = self._flat_class(catalog, handlers, sources, "chat", **options)
        self._own_tools = own_tools
        self._own_names = {field(tool.get(tool["type"]), "name") or tool["type"] for tool in own_tools}
        self._max_tools = max_tools

    @operation
    async def tools(self, messages: Iterable[Any]) -> list[Any]:
        """The next request's `tools`: the search, eager functions, your own, then what has been found."""
        loaded, _ = _read(messages)
        declared, found = await self._flat.offered(loaded, self._own_names, self._max_tools)
        return [*map(to_chat, declared), *self._own_tools, *map(to_chat, found)]

    @operation
    async def results(self, messages: Iterable[Any]) -> list[Any]:
        """A `tool` message for each call that has none yet, except those of `own_tools`."""
        calls = [call for call in _read(messages)[1] if call.name not in self._own_names]
        return [
            {"role": "tool", "tool_call_id": call.id, "content": _text(answer)}
            for call, answer in zip(calls, await self._flat.answer(calls), strict=True)
        ]


class ChatTools(_ChatTools, Blocking):
    """Holds no state of a conversation, so one serves them all."""

    _flat_class = BlockingFlatCatalog


class AsyncChatTools(_ChatTools, Awaiting):
    """`ChatTools`, awaited."""

    _flat_class = AwaitingFlatCatalog


def _read(messages: Iterable[Any]) -> tuple[Loaded, list[Call]]:
    """What is loaded, and the calls that wait. Some providers number each turn's calls afresh."""
    loaded = Loaded()
    waiting: list[Call] = []
    for message in messages:
        if field(message, "role") == "assistant":
            waiting = [_call(tool_call) for tool_call in field(message, "tool_calls") or ()]
        elif call := next((call for call in waiting if call.id == field(message, "tool_call_id")), None):
            waiting.remove(call)
            if call.name == SEARCH_NAME:
                loaded.found(names_in(field(message, "content")))
            else:
                loaded.called(call.name)
    return loaded, waiting


def _call(tool_call: Any) -> Call:
    function = field(tool_call, "function") or field(tool_call, "custom")
    return Call(field(tool_call, "id"), field(function, "name") or "", field(function, "arguments"))


def _text(answer: Found | Result) -> str:
    if isinstance(answer, Found):
        return answer.text
    output = answer.output
    return output if isinstance(output, str) else "\n".join(map(str, pieces(output, images=False)))
