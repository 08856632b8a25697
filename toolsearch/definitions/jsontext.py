"""JSON in and out, keeping key order and integers of any size."""

import codecs
import json
from collections.abc import Iterable
from typing import Any

import jiter

from toolsearch.errors import ToolsearchError

Json = dict[str, Any]

BYTES_PER_TOKEN = 4

_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), allow_nan=False).encode


def loads(text: bytes) -> Any:
    """Raises ValueError, with line and column, also for duplicate keys, NaN, half surrogates and depth."""
    return jiter.from_json(text, allow_inf_nan=False, catch_duplicate_keys=True)


def parse_body(body: bytes) -> Any:
    try:
        return loads(body.removeprefix(codecs.BOM_UTF8))
    except ValueError as error:
        raise invalid_json(str(error)) from None


def invalid_json(cause: str) -> ToolsearchError:
    return ToolsearchError("invalid_json", f"The body is not valid JSON: {cause[:300]}.")


def dumps(value: Any) -> bytes:
    return _encode(value).encode()


def array(items: Iterable[bytes]) -> bytes:
    """A JSON array of items that are JSON already."""
    return b"[" + b",".join(items) + b"]"


def with_tools(head: Json, tools: bytes) -> bytes:
    """`head` with a last key, `tools`, whose value is JSON already."""
    return dumps({**head, "tools": 0})[:-2] + tools + b"}"


def estimate_tokens(size_bytes: int) -> int:
    """Every token figure and budget uses this estimate, over compact UTF-8 JSON."""
    return -(-size_bytes // BYTES_PER_TOKEN)
