"""The keyword arguments of a search. `definitions.wire` checks them; these types need no pydantic."""

from collections.abc import Collection, Mapping
from typing import Any, TypedDict, cast

from toolsearch.client.failures import Refused
from toolsearch.definitions.entries import CALLERS, DIRECT, Caller, Function
from toolsearch.definitions.jsontext import Json
from toolsearch.definitions.names import with_hash
from toolsearch.definitions.values import stated

_LISTS = {"namespaces", "only", "callers", "loaded"}


class Filters(TypedDict, total=False):
    namespaces: Collection[str] | None
    only: Collection[str] | None
    read_only: bool
    callers: Collection[Caller]
    flat: bool


class Options(Filters, total=False):
    limit: int
    max_tokens: int
    min_score: float | None
    loaded: Collection[str]
    versions: Mapping[str, str]


def checked_options(options: Options) -> Options:
    return cast(Options, _checked(options, Options.__annotations__))


def checked_filters(filters: Filters) -> Filters:
    return cast(Filters, _checked(filters, Filters.__annotations__))


def filters_of(options: Options) -> Filters:
    given = checked_options(options).items()
    return cast(Filters, {name: value for name, value in given if name in Filters.__annotations__})


def with_programs(options: Options, declared: bool) -> Options:
    """A request that declares programs should also find the functions that only programs may call."""
    return {"callers": CALLERS, **options} if declared else options


def _checked(given: Mapping[str, Any], known: Collection[str]) -> Json:
    """None is as good as left out. The client applies filters too: a misspelt one must not allow all."""
    if unknown := given.keys() - known:
        raise Refused("invalid_request", f"{sorted(unknown)} is not among {list(known)}.")
    checked = stated(**given)
    for name in checked.keys() & _LISTS:
        if isinstance(checked[name], str) or not isinstance(checked[name], Collection):
            raise Refused("invalid_request", f"{name} must be a list.")
        checked[name] = list(checked[name])
    return checked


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
