"""The ways in which a program can hand over a catalog."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from toolsearch.client.failures import Refused
from toolsearch.definitions.entries import defers_by_default
from toolsearch.definitions.jsontext import Json
from toolsearch.definitions.names import join_path

Handler = Callable[..., Any]


@dataclass(frozen=True)
class PythonFunction:
    entry: Json
    handler: Handler


Entry = Json | PythonFunction | Handler
CatalogSource = str | PathLike[str] | Json | Iterable[Entry]


def read_source(source: CatalogSource) -> tuple[Any, dict[str, Handler]]:
    """The unchecked `tools` list of a file, a folder, `{"tools": [...]}` or a list, and its handlers."""
    if isinstance(source, str | PathLike):
        from toolsearch.definitions.files import read_catalog

        return read_catalog(Path(source)), {}
    if isinstance(source, Mapping) and {"type", "tools"} & {*source}:
        items = [source] if "type" in source else source["tools"]
    elif isinstance(source, Iterable) and not isinstance(source, Mapping):
        items = list(source)
    else:
        raise Refused("invalid_request", 'A catalog is a path, {"tools": [...]} or a list.')
    handlers: dict[str, Handler] = {}
    return _entries(items, None, handlers), handlers


def handlers_of(source: CatalogSource) -> dict[str, Handler]:
    """The Python functions in a catalog, by path: for running them once it is published to a server."""
    return read_source(source)[1]


def _entries(items: Any, namespace: str | None, handlers: dict[str, Handler]) -> Any:
    if not isinstance(items, list | tuple):
        return items  # For lint to report.
    # Beside an entry that says `defer_loading: true`, to say nothing would make a function eager.
    deferred = {} if defers_by_default(items) else {"defer_loading": True}
    entries = []
    for item in items:
        if callable(item):
            from toolsearch.client.python_functions import function

            item = function(item)
        if isinstance(item, PythonFunction):
            handlers[join_path(namespace, item.entry["name"])] = item.handler
            item = item.entry | deferred | item.entry
        elif namespace is None and isinstance(item, dict) and "tools" in item:
            item = item | {"tools": _entries(item["tools"], str(item.get("name")), handlers)}
        entries.append(item)
    return entries
