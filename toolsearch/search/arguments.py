"""Reads what a model put in a call's `arguments`. Nothing here fails: an unanswered call ends a conversation."""

import re
from contextlib import suppress
from typing import Any, NamedTuple

from toolsearch.definitions.jsontext import loads
from toolsearch.definitions.wire import MAX_LIMIT

_GOAL_KEYS = ("goal", "query", "queries")
# NUL and half surrogates can be neither tokenised nor stored.
_UNUSABLE = re.compile("[\0\ud800-\udfff]")


class Wanted(NamedTuple):
    goals: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    limit: int = MAX_LIMIT
    fault: str | None = None  # Why there is nothing to search for.


def read_arguments(arguments: Any, max_goal_chars: int) -> Wanted:
    if isinstance(arguments, str):  # Some providers encode them as they do a function call's.
        with suppress(ValueError):
            arguments = loads(arguments.encode())
    if not isinstance(arguments, dict):
        return Wanted(fault="arguments is not an object")
    goals = _within(_texts(arguments, *_GOAL_KEYS)[:MAX_LIMIT], max_goal_chars)
    paths = tuple(_texts(arguments, "paths"))
    if not goals and not paths:
        return Wanted(fault="arguments has no text under goal, query, queries or paths")
    limit = arguments.get("limit")
    is_count = isinstance(limit, int | float) and not isinstance(limit, bool) and limit >= 1
    return Wanted(goals, paths, int(min(arguments["limit"], MAX_LIMIT)) if is_count else MAX_LIMIT)


def _texts(arguments: dict[Any, Any], *keys: str) -> list[str]:
    values = (arguments.get(key) for key in keys)
    items = (item for value in values for item in (value if isinstance(value, list) else [value]))
    texts = (_UNUSABLE.sub(" ", item).strip() for item in items if isinstance(item, str))
    return list(dict.fromkeys(filter(None, texts)))


def _within(goals: list[str], max_chars: int) -> tuple[str, ...]:
    """Cuts the longest goals until all fit, so that one long query cannot push out the others."""
    share = max_chars
    for done, length in enumerate(sorted(map(len, goals))):
        share = max_chars // (len(goals) - done)
        if length > share:
            break
        max_chars -= length
    return tuple(goal[:share] for goal in goals)
