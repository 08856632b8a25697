"""The keyword arguments of a search. `definitions.wire` checks them; these types need no pydantic."""

from collections.abc import Mapping, Sequence
from typing import Literal, TypedDict

from toolsearch.definitions.entries import DIRECT, Function


class Filters(TypedDict, total=False):
    namespaces: Sequence[str] | None
    only: Sequence[str] | None
    read_only: bool
    callers: Sequence[Literal["direct", "programmatic"]]
    flat: bool


class Options(Filters, total=False):
    limit: int
    max_tokens: int
    min_score: float | None
    loaded: Sequence[str]
    versions: Mapping[str, str]


def filters_of(options: Options) -> Filters:
    return {name: value for name, value in options.items() if name in Filters.__annotations__}  # type: ignore[return-value]


def passes(function: Function, name: str, filters: Filters) -> bool:
    """Whether a search with these filters could find it. `name` is its path or its flat name."""
    namespace = function.namespace.name if function.namespace else None
    namespaces, only = filters.get("namespaces"), filters.get("only")
    return (
        (namespaces is None or namespace in set(namespaces))
        and (only is None or not {function.path, name, namespace}.isdisjoint(only))
        and (function.read_only or not filters.get("read_only"))
        and not set(function.callers).isdisjoint(filters.get("callers") or DIRECT)
    )
