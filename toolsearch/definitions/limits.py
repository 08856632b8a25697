"""Sizes that the protocol fixes, and the limits on a catalog that a server can set."""

import os
from typing import NamedTuple

from toolsearch.errors import ToolsearchError

MAX_PER_NAMESPACE = 9
MAX_NAME_CHARS = 64
MAX_CHAT_TOOLS = 128
MAX_JSON_DEPTH = 200  # What `jsontext.loads` reads.


class Limits(NamedTuple):
    max_catalog_bytes: int = 128 * 2**20
    max_function_bytes: int = 256 * 2**10
    max_schema_depth: int = 64
    max_functions: int = 100_000
    max_goal_chars: int = 16_000


DEFAULT_LIMITS = Limits()


def limit_named(limits: object, name: str) -> str:
    """For a message. `limits` is a `Limits`, or the server's settings."""
    return f"the limit of {getattr(limits, name):,} (TOOLSEARCH_{name.upper()})"


def limits_from_environment() -> Limits:
    """The server's settings, so that a file is judged as its server would judge it."""
    values = {}
    for field in Limits._fields:
        name = f"TOOLSEARCH_{field.upper()}"
        if text := os.environ.get(name, "").strip():
            if not text.isdecimal() or not 0 < int(text) < 2**40:
                raise ToolsearchError("invalid_request", f"{name} must be a positive whole number.")
            values[field] = int(text)
    return Limits(**values)
