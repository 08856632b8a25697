"""The text of a function, as the word index and the encoder read it."""

from collections import deque
from typing import Any, NamedTuple, Self

from toolsearch.definitions.entries import Function
from toolsearch.search.text import spaced, spaced_name

VIEWS = 2

_SHORT_CHARS = 300
_LONG_CHARS = 500
_VIEW_CHARS = 1000  # More than the tokens that an encoder reads.
_FIELD_CHARS = 4000
_MAX_SCHEMAS = 200
_MAX_ENUM_VALUES = 50
_NESTING_KEYS = ("items", "anyOf", "oneOf", "allOf", "prefixItems")


class Fields(NamedTuple):
    name: str
    namespace: str
    about_namespace: str
    description: str
    arguments: str
    examples: str

    @classmethod
    def of(cls, function: Function) -> Self:
        entry, namespace = function.entry, function.namespace
        return cls(
            name=function.name.strip("_-") or "unnamed",  # Every function has a word.
            namespace=namespace.name if namespace else "",
            about_namespace=namespace.description[:_LONG_CHARS] if namespace else "",
            description=(entry.get("description") or "")[:_FIELD_CHARS],
            arguments=_arguments(entry.get("parameters"))[:_FIELD_CHARS],
            examples="\n".join(example[:_VIEW_CHARS] for example in function.examples),
        )


def embedding_texts(function: Function) -> list[str]:
    """Two views, the description alone and the function in full, and then each example."""
    return texts_of(function, Fields.of(function))


def texts_of(function: Function, fields: Fields) -> list[str]:
    title = spaced_name(f"{fields.namespace} {fields.name}")
    full = f"{title}: {fields.description[:_LONG_CHARS]} {fields.arguments}"
    texts = [fields.description[:_SHORT_CHARS], full, *(spaced(e[:_VIEW_CHARS]) for e in function.examples)]
    return [" ".join(text[:_VIEW_CHARS].split()) or title for text in texts]


def _arguments(parameters: Any) -> str:
    """Each argument's name, description and allowed values, the outer ones first."""
    parts: list[str] = []
    queue: deque[tuple[str, Any]] = deque([("", parameters)])
    for _ in range(_MAX_SCHEMAS):
        if not queue:
            break
        name, schema = queue.popleft()
        if not isinstance(schema, dict):
            continue
        values = schema.get("enum") or [schema.get("const")]
        values = [value for value in values[:_MAX_ENUM_VALUES] if isinstance(value, str)]
        pieces = (spaced(name), schema.get("description"), ", ".join(values))
        if part := " ".join(piece for piece in pieces if piece and isinstance(piece, str)):
            parts.append(part)
        queue += (schema.get("properties") or {}).items()
        for key in _NESTING_KEYS:
            if nested := schema.get(key):
                queue += (("", item) for item in (nested if isinstance(nested, list) else [nested]))
        queue += (("", item) for item in (schema.get("$defs") or schema.get("definitions") or {}).values())
    return "; ".join(parts)
