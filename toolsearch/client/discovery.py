"""What an agent does with a catalog: declare the search, answer it, and look functions up."""

import json
import logging
import re
from collections.abc import Collection, Iterable
from functools import partial
from itertools import islice
from typing import Any, NamedTuple, Unpack, cast

from pydantic_core import to_json

from toolsearch.client.calling import operation
from toolsearch.client.catalog_source import Handler
from toolsearch.client.failures import Refused
from toolsearch.client.history import (
    FUNCTION_CALLS,
    SEARCH_CALL,
    Item,
    Versions,
    definitions_in,
    field,
    items_of,
    loads_ours,
    path_of,
    result_item,
    search_items,
    unanswered,
    withdrawn_from,
)
from toolsearch.client.options import (
    Filters,
    Options,
    aliases,
    checked_filters,
    checked_options,
    filters_of,
    passes,
)
from toolsearch.client.requests import Reply, Request, Sender, encoded
from toolsearch.definitions.entries import CALLERS, Function, entries_of, functions_of, undeferred
from toolsearch.definitions.jsontext import Json
from toolsearch.definitions.limits import DEFAULT_LIMITS, MAX_PER_NAMESPACE
from toolsearch.definitions.names import NAME
from toolsearch.definitions.text import well_formed
from toolsearch.definitions.values import stated

log = logging.getLogger("toolsearch.client")

_PATH = re.compile(rf"{NAME.pattern}(\.{NAME.pattern})?")
_PATHS_PER_REQUEST = 50  # Keeps a URL within the 8 KiB that proxies commonly allow.
_MAX_ARGUMENT_BYTES = 2**19  # Half of what the server reads of a body.
_quickly = partial(to_json, inf_nan_mode="strings")  # Three times as fast on a long list of loaded names.


class Searched(NamedTuple):
    output: Json  # The `tool_search_output` item.
    cut: int  # Found, but left out by a limit.
    note: str | None  # Why it is empty.


class Discovery(Sender):
    def __init__(self) -> None:
        self.handlers: dict[str, Handler] = {}  # For the Python functions of a `LocalCatalog`.
        self._versions = Versions()
        self._all_definitions: Reply | None = None

    @operation
    async def tools(self, **filters: Unpack[Filters]) -> list[Item]:
        """The model request's `tools`: the search declaration, then the eager functions."""
        tools: list[Json] = (await self._json("GET", "P/tools", None, **checked_filters(filters)))["tools"]
        return tools

    @operation
    async def answers(self, history: Iterable[Any], **options: Unpack[Options]) -> list[Item]:
        """An output for each client-executed `tool_search_call` in `history` that has none yet."""
        return await self._answers(history, options)

    @operation
    async def answer(
        self, item: Any, history: Iterable[Any] | None = None, **options: Unpack[Options]
    ) -> Item:
        """The output for one call. What `history` has loaded is not sent again."""
        return (await self._tool_search(item, self._held(history), options)).output

    @operation
    async def tool_search(
        self, item: Any, history: Iterable[Any] | None = None, **options: Unpack[Options]
    ) -> Searched:
        """As `answer`, with how many functions were cut and why an output is empty."""
        return await self._tool_search(item, self._held(history), options)

    @operation
    async def search(self, goal: str, **options: Unpack[Options]) -> Json:
        """The ranked `hits` for a goal, with scores and reasons, and the `output` a model would get."""
        question = {"goal": _sendable(goal), "options": checked_options(options)}
        return await self._json("POST", "P/search", question)

    @operation
    async def definitions(self, paths: Iterable[str] | None = None) -> list[Json]:
        """Catalog entries for all that the key may see, or for some paths, flat names and namespaces."""
        return await self._definitions(paths)

    @operation
    async def resolve(self, names: Iterable[str], **filters: Unpack[Filters]) -> dict[str, Function]:
        """The function behind each path or flat name, as of now. What the key may not see is left out."""
        return await self._resolve(_names(names), checked_filters(filters))

    @operation
    async def additional_tools(
        self, paths: Iterable[str], history: Iterable[Any] | None = None, **filters: Unpack[Filters]
    ) -> Item:
        """An input item that loads these functions or namespaces, and what they require, with no search."""
        from toolsearch.definitions.wire import MAX_LIMIT

        names, filters = _names(paths), checked_filters(filters)
        found = await self._functions(names)
        loadable = {
            name
            for function in found
            for name in (*aliases(function), function.namespace.name if function.namespace else "")
            if not function.eager and passes(function, name, filters)
        }
        if missing := [name for name in names if name not in loadable]:
            raise Refused(
                "not_found",
                f"No deferred function within the key's grant and the filters is named {missing}. "
                'One that only programs may call needs callers=["programmatic"].',
            )
        if not names:
            raise Refused("invalid_request", "Name at least one function to load.")
        call = {"type": SEARCH_CALL, "call_id": "additional_tools", "arguments": {"paths": names}}
        options = cast(Options, {**filters, "limit": MAX_LIMIT, "max_tokens": 2**31})
        output, cut, _ = await self._tool_search(call, self._held(history), options)
        if cut:
            raise Refused(
                "too_large",
                f"One item loads at most {MAX_LIMIT} functions, and {MAX_PER_NAMESPACE} of a namespace; "
                f"{cut} did not fit. Load them in several items.",
            )
        return {"type": "additional_tools", "role": "developer", "tools": [*map(undeferred, output["tools"])]}

    @operation
    async def prune(
        self, history: Iterable[Any], *, keep: Collection[str] = (), **options: Unpack[Options]
    ) -> list[Any]:
        """A copy of `history` without the functions that were removed or that the key may no longer see.

        Waiting searches are answered, and waiting calls of those functions get an error result.
        `keep` names functions that the application loaded from elsewhere.
        """
        items = items_of(history)
        loaded = {name for item in items if loads_ours(item) for name, _ in definitions_in(item)}
        names = sorted(loaded.difference(_names(keep)))
        # Unless `callers` says otherwise, a function that only programs may call is still granted.
        gone = set(names).difference(await self._resolve(names, {"callers": CALLERS, **filters_of(options)}))
        kept = (withdrawn_from(item, gone) for item in items)
        pruned = [item for item in kept if field(item, "type") != "additional_tools" or field(item, "tools")]
        pruned += [
            result_item(call, error_text(unavailable(path_of(call))))
            for call in unanswered(pruned)
            if field(call, "type") in FUNCTION_CALLS and path_of(call) in gone
        ]
        return pruned + await self._answers(pruned, options)

    def _held(self, history: Iterable[Any] | None) -> dict[str, str]:
        return {} if history is None else self._versions.held(search_items(history))

    async def _answers(self, history: Iterable[Any], options: Options) -> list[Json]:
        items = search_items(history)
        calls = unanswered(items)
        held = self._versions.held(items) if calls else {}
        outputs: list[Json] = []
        for call in calls:
            held |= self._held(outputs[-1:])
            outputs.append((await self._tool_search(call, held, options)).output)
        return outputs

    async def _tool_search(self, item: Any, held: dict[str, str], options: Options) -> Searched:
        options = checked_options(options)
        if held:
            options["loaded"] = [*options.get("loaded", ()), *held]
            options["versions"] = {**held, **options.get("versions", {})}
        call = stated(**{name: field(item, name) for name in ("type", "execution", "call_id")})
        body = call | {"arguments": _sendable(field(item, "arguments")), "options": options}
        reply = await self._send(Request("POST", "P/tool_search", body=encoded(body, _quickly)))
        note = reply.headers.get("toolsearch-note")
        if note:
            log.info("Search %r got an empty output: %s", call["call_id"], note)
        return Searched(reply.json(), int(reply.headers.get("toolsearch-cut", 0)), note)

    async def _definitions(self, paths: Iterable[str] | None) -> list[Json]:
        if paths is not None:
            return entries_of(await self._functions(_names(paths)))
        kept = self._all_definitions
        headers = {"If-None-Match": kept.headers["etag"]} if kept and "etag" in kept.headers else {}
        reply = await self._send(Request("GET", "P/definitions", headers=headers))
        self._all_definitions = reply = kept if kept and reply.status == 304 else reply
        entries: list[Json] = reply.json()["tools"]
        return entries

    async def _functions(self, names: list[str]) -> list[Function]:
        names = [name for name in names if _PATH.fullmatch(name)]  # A model can write anything as a name.
        found: dict[str, Function] = {}
        for start in range(0, len(names), _PATHS_PER_REQUEST):
            page = await self._json("GET", "P/definitions", paths=names[start : start + _PATHS_PER_REQUEST])
            found |= {function.path: function for function in functions_of(page["tools"])}
        return list(found.values())

    async def _resolve(self, names: list[str], filters: Filters) -> dict[str, Function]:
        found = await self._functions(names)
        known = {alias: function for function in found for alias in aliases(function)}
        known |= {function.path: function for function in found}  # A path outranks another's flat name.
        return {name: known[name] for name in names if name in known and passes(known[name], name, filters)}


def unavailable(name: str) -> str:
    """The same words whether it never existed, was removed or lies outside the grant."""
    return f"{name} is not available. Search for a tool that fits the task, and call one that is loaded."


def unshadowed(entries: Iterable[Json], taken: Collection[str]) -> list[Json]:
    """An API refuses two tools of one name, so the catalog's give way to the application's own."""
    kept = []
    for entry in entries:
        if "name" in entry and entry["name"] in taken:
            log.warning("The catalog's %s is hidden by another tool of that name.", entry["name"])
        else:
            kept.append(entry)
    return kept


def error_text(message: str) -> str:
    return well_formed(json.dumps({"error": message}, ensure_ascii=False))


def _names(names: Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(dict.fromkeys(names))


def _sendable(arguments: Any, most: int = DEFAULT_LIMITS.max_goal_chars) -> Any:
    """A model's call must be answered even if it holds a half surrogate, a NaN or runaway goals."""
    text = json.dumps(arguments, ensure_ascii=False, default=str).encode(errors="replace")
    value = json.loads(text, parse_constant=lambda _: None)
    return _sendable(_shortened(value, most), most // 2) if len(text) > _MAX_ARGUMENT_BYTES else value


def _shortened(value: Any, most: int) -> Any:
    if isinstance(value, dict):
        return {key: _shortened(item, most) for key, item in islice(value.items(), most)}
    if isinstance(value, list):
        return [_shortened(item, most) for item in value[:most]]
    return value[:most] if isinstance(value, str) else value
