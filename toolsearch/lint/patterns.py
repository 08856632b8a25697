"""What Python's `re` makes of a `pattern`.

It is parsed and not compiled: compiling takes milliseconds for each wide character class, so a crafted
pattern would take minutes, and only the parse tree tells a lookahead from the same characters in a class.
"""

import warnings
from functools import lru_cache
from re import _parser  # type: ignore[attr-defined]
from typing import Any, NamedTuple

MAX_PATTERN_CHARS = 32_000  # The parser's time is quadratic in places.

warnings.filterwarnings("ignore", "Possible (nested set|set )", FutureWarning)


class Verdict(NamedTuple):
    fault: str | None
    looks_around: bool = False


def judge(pattern: str) -> Verdict:
    if len(pattern) > MAX_PATTERN_CHARS:
        return Verdict(f"it is longer than the limit of {MAX_PATTERN_CHARS:,} characters")
    return _judge(pattern)


@lru_cache(maxsize=512)
def _judge(pattern: str) -> Verdict:
    looks_around = False
    try:
        stack: list[Any] = [_parser.parse(pattern)]
        while stack:
            item = stack.pop()
            if isinstance(item, tuple) and (item[0] is _parser.ASSERT or item[0] is _parser.ASSERT_NOT):
                looks_around = True
                direction, inner = item[1]
                shortest, longest = inner.getwidth()
                if direction < 0 and (shortest != longest or shortest >= _parser.MAXREPEAT):
                    return Verdict("a lookbehind must have a fixed width", True)
            if isinstance(item, _parser.SubPattern):
                stack += item.data
            elif isinstance(item, tuple | list):
                stack += item
    except _parser.error as error:
        reason = error.msg.partition("'")[0].strip()[:60]  # What follows a quote is the input.
        return Verdict(reason if error.pos is None else f"{reason}, at character {error.pos + 1}")
    except (RecursionError, OverflowError, ValueError):
        return Verdict("its nesting, a count or its flags are beyond what `re` takes")
    return Verdict(None, looks_around)
