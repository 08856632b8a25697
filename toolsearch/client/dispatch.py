"""Runs the model's calls: only what the key may see, for an allowed caller, with arguments that fit."""

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, Protocol, Unpack

from pydantic_core import to_json

from toolsearch.client.arguments import checked_arguments
from toolsearch.client.calling import Awaiting, Blocking, NeedsAsync, Runner, operation
from toolsearch.client.catalog_source import Handler
from toolsearch.client.discovery import Discovery, error_text, log, unavailable
from toolsearch.client.failures import ToolError
from toolsearch.client.history import FUNCTION_CALLS, Item, field, items_of, path_of, result_item, unanswered
from toolsearch.client.options import Filters, checked_filters
from toolsearch.definitions.entries import CALLERS, Function, functions_of
from toolsearch.definitions.jsontext import Json
from toolsearch.definitions.text import well_formed

_CONTENT_TYPES = ("input_text", "input_image", "input_file")


class Source(Protocol):
    """A handler for many functions, such as all that were imported from one service."""

    def handles(self, function: Function) -> bool: ...
    def __call__(self, function: Function, arguments: Json, /) -> Any: ...


class Result(NamedTuple):
    output: str | list[Json]  # Text, or the Responses API's content parts.
    failed: bool = False


class BaseDispatcher(Runner):
    def __init__(
        self,
        catalog: Discovery,
        handlers: Mapping[str, Handler] | None = None,
        *,
        sources: Sequence[Source] = (),
        own_tools: Iterable[Item] = (),
        **filters: Unpack[Filters],
    ) -> None:
        """`handlers` are keyed by path and get the arguments as keywords; `sources` are tried after them.

        `own_tools` are entries that the application declares itself. What `filters` hide is never run.
        """
        self._catalog = catalog
        self._handlers = {**catalog.handlers, **(handlers or {})}
        self._sources = sources
        self._filters = checked_filters(filters)
        self._filters.setdefault("callers", CALLERS)  # Each call's own caller is checked below.
        entries = [entry for entry in own_tools if entry["type"] in ("function", "custom", "namespace")]
        self._own = {function.path: function for function in functions_of(entries)}

    @operation
    async def run(self, name: str, arguments: Any, *, caller: str = "direct") -> Result:
        """Runs the function with that path or flat name. `arguments` is JSON text or a dict.

        A fault of the model's or the handler's gives a failed result. It raises if the catalog cannot be
        asked, and then nothing has run.
        """
        return await self._run((await self._find([name])).get(name), name, arguments, caller)

    @operation
    async def result(self, call: Any) -> Item:
        """The output item for a `function_call` or `custom_tool_call`."""
        [run] = await self.prepared([call])
        return await run()

    @operation
    async def results(self, history: Iterable[Any]) -> list[Item]:
        """An output for each such call in `history` that has none. All are looked up before any runs."""
        calls = [call for call in unanswered(items_of(history)) if field(call, "type") in FUNCTION_CALLS]
        return [await run() for run in await self.prepared(calls)]

    async def prepared(self, calls: Sequence[Any]) -> list[Callable[[], Awaitable[Json]]]:
        """For adapters: looks the calls up now, so that running them needs nothing more of the catalog."""
        found = await self._find([path_of(call) for call in calls])
        return [partial(self._result, call, found) for call in calls]

    async def _find(self, names: list[str]) -> dict[str, Function]:
        asked = [name for name in names if name not in self._own]
        found = await self._call(self._catalog.resolve, asked, **self._filters) if asked else {}
        return found | self._own

    async def _result(self, call: Any, found: dict[str, Function]) -> Json:
        name = path_of(call)
        if field(call, "status") in ("in_progress", "incomplete"):
            return result_item(call, error_text("The call was cut short, so it was not run. Make it again."))
        arguments = field(call, "arguments" if field(call, "type") == "function_call" else "input")
        caller = "programmatic" if field(field(call, "caller"), "type") == "program" else "direct"
        return result_item(call, (await self._run(found.get(name), name, arguments, caller)).output)

    async def _run(self, function: Function | None, name: str, arguments: Any, caller: str) -> Result:
        try:
            return _rendered(await self._call(self._bound(function, name, arguments, caller)))
        except NeedsAsync:
            raise
        except ToolError as error:
            return Result(error_text(str(error)), failed=True)
        except Exception as error:
            # Its text may hold a credential or a query, so only the application's log gets it.
            log.exception("The call of %r failed.", name)
            return Result(error_text(f"{name} failed with {type(error).__name__}."), failed=True)

    def _bound(self, function: Function | None, name: str, arguments: Any, caller: str) -> Handler:
        if function is None:
            raise ToolError(unavailable(name))
        if caller not in function.callers:
            how = "directly" if caller == "programmatic" else "from a program"
            raise ToolError(f"{name} can only be called {how}.")
        if handler := self._handlers.get(function.path):
            if function.entry["type"] != "custom":
                return partial(handler, **checked_arguments(function, arguments, declared_only=True))
            if not isinstance(arguments, str):
                raise ToolError(f"{name} takes text as its input.")
            return partial(handler, arguments)
        for source in self._sources:
            if source.handles(function):
                return partial(source, function, checked_arguments(function, arguments, declared_only=False))
        log.warning("The model called %s, which has no handler.", function.path)
        raise ToolError(f"{name} cannot be run here: the application has no handler for it.")


class Dispatcher(BaseDispatcher, Blocking):
    """Runs a model's calls through the application's handlers."""


class AsyncDispatcher(BaseDispatcher, Awaiting):
    """`Dispatcher`, awaited. Handlers and the catalog may be blocking ones: they run in a thread."""


def _rendered(value: Any) -> Result:
    if isinstance(value, str):
        return Result(well_formed(value))
    if isinstance(value, list) and value and all(field(part, "type") in _CONTENT_TYPES for part in value):
        return Result(value)
    try:
        text = to_json(value, bytes_mode="base64", inf_nan_mode="strings").decode()
    except ValueError as error:
        log.warning("A handler's result is not JSON: %s", error)
        raise ToolError("The call was made, but its result cannot be shown. Do not repeat it.") from None
    return Result(text, failed=isinstance(value, dict) and bool(value.get("error")))
