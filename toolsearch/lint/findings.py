"""What a rule reports, and how it may quote what it read."""

import re
from collections.abc import Collection, Sequence
from typing import Any, Literal, NamedTuple

from toolsearch.definitions.text import printable

Severity = Literal["error", "warning"]

# Credentials that can be told by their look alone.
SECRET = re.compile(
    r"(?<![A-Za-z0-9])(?:sk-(?=[\w-]{0,80}\d)[\w-]{20}|[sr]k_(?:live|test)_\w{16}|gh[pousr]_\w{20}"
    r"|github_pat_\w{20}|glpat-[\w-]{20}|xox[abeprs]-\d[\w-]{9}|(?:AKIA|ASIA)[0-9A-Z]{16}|AIza[\w-]{30}"
    r"|(?:hf|npm)_[A-Za-z0-9]{30}|eyJ[\w-]{10,200}\.eyJ[\w-]{10}|Bearer (?=[\w.~+/-]{0,80}\d)[\w.~+/-]{16})"
    r"|-----BEGIN [A-Z ]{0,20}PRIVATE KEY|://[^\s/:@]{0,100}:[^\s/@]{3,200}@",
    re.ASCII,
)
_SHOWN_CHARS = 80


class Finding(NamedTuple):
    code: str
    severity: Severity
    message: str
    pointer: str
    path: str | None  # The function's path or the namespace's name.


def shown(value: Any) -> str:
    """A name from the input, for a message: short, printable and never a credential."""
    if not isinstance(value, str):
        return kind_of(value)
    if SECRET.search(value[: 4 * _SHOWN_CHARS]):
        return "(withheld: it looks like a secret)"
    return f"`{printable(value[:_SHOWN_CHARS])}{'...' * (len(value) > _SHOWN_CHARS)}`"


def listed(names: Sequence[Any], most: int = 5) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(shown, names[:most])) + more


def kind_of(value: Any) -> str:
    kinds = {dict: "an object", list: "a list", str: "text", bool: "a boolean", type(None): "null"}
    kinds |= {int: "a number", float: "a number"}
    return kinds.get(type(value)) or f"a Python {type(value).__name__}"


def suggestion(word: Any, choices: Collection[str]) -> str:
    from difflib import get_close_matches

    close = get_close_matches(word[:64].lower(), choices, 1, 0.7) if isinstance(word, str) else []
    return f" Did you mean `{close[0]}`?" if close else ""
