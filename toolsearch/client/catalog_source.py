"""The ways in which a program can hand over a catalog."""

from collections.abc import Callable, Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from toolsearch.client.failures import Refused
from toolsearch.definitions.jsontext import Json

Entry = Json | Callable[..., Any]
CatalogSource = str | PathLike[str] | Json | Iterable[Entry]


def entries_from(source: CatalogSource) -> Any:
    """The `tools` list, unchecked, of a file, a folder, `{"tools": [...]}`, or entries and functions."""
    if isinstance(source, str | PathLike):
        from toolsearch.definitions.files import read_catalog

        return read_catalog(Path(source))
    if isinstance(source, Mapping):
        if "type" in source:
            return [source]
        if "tools" not in source:
            raise Refused("invalid_request", 'A catalog is {"tools": [...]} or the bare list.')
        return source["tools"]
    return list(source)
