"""Anthropic Messages. Functions are declared deferred, and a search's result names them by reference."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar, Unpack

from toolsearch.client.adapters.content import Image, pieces
from toolsearch.client.adapters.flat import (
    AwaitingFlatCatalog,
    BlockingFlatCatalog,
    Call,
    FlatCatalog,
    Found,
    unshadowed,
)
from toolsearch.client.calling import Awaiting, Blocking, Runner, operation
from toolsearch.client.catalog_source import Handler
from toolsearch.client.discovery import Discovery, unavailable
from toolsearch.client.dispatch import Result, Source
from toolsearch.client.history import field
from toolsearch.client.options import Options
from toolsearch.definitions.jsontext import Json
from toolsearch.importers.exports import to_anthropic


class _AnthropicTools(Runner):
    _flat_class: ClassVar[type[FlatCatalog]]

    def __init__(
        self,
        catalog: Discovery,
        handlers: Mapping[str, Handler] | None = None,
        *,
        sources: Sequence[Source] = (),
        own_tools: Sequence[Json] = (),
        max_declared: int = 2000,
        **options: Unpack[Options],
    ) -> None:
        """`own_tools` are the application's, in this API's format: it answers their calls itself.

        A catalog of more than `max_declared` deferred functions declares only those that have been found.
        """
        self._flat = self._flat_class(catalog, handlers, sources, "anthropic", **options)
        self._own_tools = own_tools
        self._own_names = {tool.get("name", "") for tool in own_tools}
        self._max_declared = max_declared
        self._declares_all = max_declared > 0
        self._converted: tuple[list[Json], list[Json]] = ([], [])

    @operation
    async def tools(self, messages: Iterable[Any]) -> list[Any]:
        """The next request's `tools`: the search, eager functions, your own, then the deferred ones."""
        referenced, _ = _read(messages)
        declared = await self._flat.declared(self._own_names)
        tools = [*map(to_anthropic, declared), *self._own_tools, *await self._deferred(referenced)]
        known = {tool.get("name") for tool in tools}
        return tools + [_withdrawn(name) for name in referenced if name not in known]

    @operation
    async def results(self, messages: Iterable[Any]) -> list[Any]:
        """A `tool_result` block for each call that has none yet, except those of `own_tools`."""
        referenced, waiting = _read(messages)
        calls = [call for call in waiting if call.name not in self._own_names]
        return [
            {"type": "tool_result", "tool_use_id": call.id} | _result(answer)
            for call, answer in zip(calls, await self._flat.answer(calls, referenced), strict=True)
        ]

    async def _deferred(self, referenced: list[str]) -> list[Json]:
        every = await self._flat.every_deferred() if self._declares_all else []
        if not self._declares_all or len(every) > self._max_declared:
            self._declares_all = False  # For good: to ask again would be to fetch it all on every turn.
            return self._convert(await self._flat.definitions(referenced))
        known, converted = self._converted
        if every is not known:
            converted = await self._call(self._convert, every)
            self._converted = (every, converted)
        return [*map(dict, converted)]

    def _convert(self, definitions: list[Json]) -> list[Json]:
        return [*map(to_anthropic, unshadowed(definitions, self._own_names))]


class AnthropicTools(_AnthropicTools, Blocking):
    """Holds no state of a conversation, so one serves them all."""

    _flat_class = BlockingFlatCatalog


class AsyncAnthropicTools(_AnthropicTools, Awaiting):
    """`AnthropicTools`, awaited."""

    _flat_class = AwaitingFlatCatalog


def _read(messages: Iterable[Any]) -> tuple[list[str], list[Call]]:
    """The names that the history refers to, and the calls that wait."""
    referenced: dict[str, None] = {}
    waiting: dict[str, Call] = {}
    for block in (block for message in messages for block in _blocks(message)):
        if field(block, "type") == "tool_use":
            call = Call(field(block, "id"), field(block, "name"), field(block, "input"))
            waiting[call.id] = call
        elif field(block, "type") == "tool_result":
            waiting.pop(field(block, "tool_use_id"), None)
            references = (part for part in _blocks(block) if field(part, "type") == "tool_reference")
            referenced |= dict.fromkeys(field(part, "tool_name") for part in references)
    return list(referenced), list(waiting.values())


def _blocks(holder: Any) -> Iterable[Any]:
    content = field(holder, "content")
    return () if content is None or isinstance(content, str) else content


def _withdrawn(name: str) -> Json:
    """The API refuses a history that refers to a tool which the request does not declare."""
    return to_anthropic(
        {"type": "function", "name": name, "description": unavailable(name), "defer_loading": True}
    )


def _result(answer: Found | Result) -> Json:
    if isinstance(answer, Found):  # An empty list is refused.
        references = [{"type": "tool_reference", "tool_name": name} for name in answer.names]
        return {"content": references or [_block(answer.text)]}
    output = answer.output
    content = output if isinstance(output, str) else [_block(piece) for piece in pieces(output) if piece]
    return ({"content": content} if content else {}) | ({"is_error": True} if answer.failed else {})


def _block(piece: str | Image) -> Json:
    if isinstance(piece, str):
        return {"type": "text", "text": piece}
    if inline := piece.inline:
        return {"type": "image", "source": {"type": "base64", "media_type": inline[0], "data": inline[1]}}
    return {"type": "image", "source": {"type": "url", "url": piece.url}}
