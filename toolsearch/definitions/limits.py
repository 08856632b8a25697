"""Sizes that the protocol fixes, and the limits on a catalog that a server can set."""

from typing import NamedTuple

MAX_PER_NAMESPACE = 9
MAX_NAME_CHARS = 64


class Limits(NamedTuple):
    max_catalog_bytes: int = 128 * 2**20
    max_function_bytes: int = 256 * 2**10
    max_schema_depth: int = 64
    max_functions: int = 100_000
    max_goal_chars: int = 16_000


DEFAULT_LIMITS = Limits()
