"""The keyword arguments of a search. `definitions.wire` checks them; these types need no pydantic."""

from collections.abc import Mapping, Sequence
from typing import Literal, TypedDict, cast

from toolsearch.client.failures import Refused
from toolsearch.definitions.entries import DIRECT, Function, without
from toolsearch.definitions.names import with_hash

Caller = Literal["direct", "programmatic"]
CALLERS: tuple[Caller, ...] = ("direct", "programmatic")


class Filters(TypedDict, total=False):
    namespaces: Sequence[str] | None
    only: Sequence[str] | None
    read_only: bool
    callers: Sequence[Caller]
    flat: bool


class Options(Filters, total=False):
    limit: int
    max_tokens: int
    min_score: float | None
    loaded: Sequence[str]
    versions: Mapping[str, str]


def filters_of(options: Options) -> Filters:
    search_only = Options.__annotations__.keys() - Filters.__annotations__.keys()
    return checked_filters(cast(Filters, without(dict(options), *search_only)))


def checked_filters(filters: Filters) -> Filters:
    """For filters that the client applies itself: a misspelt one must not let everything through."""
    if unknown := filters.keys() - Filters.__annotations__.keys():
        raise Refused("invalid_request", f"{sorted(unknown)} is not among {list(Filters.__annotations__)}.")
    for name in ("namespaces", "only", "callers"):
        if isinstance(filters.get(name), str):
            raise Refused("invalid_request", f"{name} must be a list.")
    return filters


def aliases(function: Function) -> list[str]:
    """Its path, and the flat names that `names.flat_names` can give it."""
    plain = function.path.replace(".", "__")
    return [function.path, plain, with_hash(plain, function.path)] if function.namespace else [function.path]


def passes(function: Function, name: str, filters: Filters) -> bool:
    """Whether a search with these filters could find it. `name` is its path or its flat name."""
    namespace = function.namespace.name if function.namespace else None
    namespaces, only = filters.get("namespaces"), filters.get("only")
    return (
        (namespaces is None or namespace in set(namespaces))
        and (only is None or not {*aliases(function), name, namespace}.isdisjoint(only))
        and (function.read_only or not filters.get("read_only"))
        and not set(function.callers).isdisjoint(filters.get("callers") or DIRECT)
    )
