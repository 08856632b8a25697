"""Errors in the `parameters` of a function with `strict: true`."""

import re
from collections import Counter
from typing import Any
from urllib.parse import unquote

from toolsearch.definitions.jsontext import Json, dumps
from toolsearch.definitions.pointers import pointer_to
from toolsearch.definitions.schema import DEFINITIONS, Node, Schema, properties_of, required_of, types_of
from toolsearch.lint.findings import listed, shown
from toolsearch.lint.registry import Faults, rule
from toolsearch.lint.rules.schemas import patterns_in

FORMATS = ("date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid")
REFUSED = frozenset(
    {"allOf", "oneOf", "not", "if", "then", "else", "dependentRequired", "dependentSchemas", "propertyNames"}
    | {"patternProperties", "minProperties", "maxProperties", "unevaluatedProperties", "unevaluatedItems"}
    | {"contains", "minContains", "maxContains", "uniqueItems"}
)
TYPING = frozenset({"type", "$ref", "anyOf", "oneOf", "allOf", "enum", "const"})
MAX_PROPERTIES = 5000
MAX_LEVELS = 10
MAX_ENUM_VALUES = 1000
LARGE_ENUM_VALUES = 250
MAX_LARGE_ENUM_CHARS = 15_000
MAX_CHARS = 120_000

_TOP_LEVEL = re.compile(r"#(/(\$defs|definitions)/[^/]*)?")
_OR_LOOSE = "or set `strict: false`."


def _is_object(schema: Json) -> bool:
    return "properties" in schema or "object" in types_of(schema)


def _chars(values: Any) -> int:
    return sum(len(value) if isinstance(value, str) else len(dumps(value)) for value in values)


@rule("strict-open-object", "error", "strict")
def strict_open_object(schema: Schema) -> Faults:
    """With `strict`, an object lacks `"additionalProperties": false`.

    A map with free keys cannot be strict: closing it would leave it unable to hold anything.

    Bad:  {"type": "object", "properties": {}}
    Good: {"type": "object", "properties": {}, "additionalProperties": false}
    """
    for node in schema.nodes:
        if _is_object(node.schema) and node.schema.get("additionalProperties") is not False:
            if node.parent is None or properties_of(node.schema):
                message = f'A strict object must be closed. Set "additionalProperties": false, {_OR_LOOSE}'
            else:
                message = f"A strict schema cannot have an open map. List its properties, {_OR_LOOSE}"
            yield node.pointer, message


@rule("strict-required", "error", "strict")
def strict_required(schema: Schema) -> Faults:
    """With `strict`, an object's `required` does not list exactly its properties.

    An optional value is a union with `null`.

    Bad:  {"properties": {"note": {"type": "string"}}, "required": []}
    Good: {"properties": {"note": {"type": ["string", "null"]}}, "required": ["note"]}
    """
    for node in schema.nodes:
        if _is_object(node.schema):
            properties, required = properties_of(node.schema), dict.fromkeys(required_of(node.schema))
            at = "/required" * ("required" in node.schema)
            if missing := [name for name in properties if name not in required]:
                advice = f"Add {listed(missing)} to `required` (allow null for optional ones), {_OR_LOOSE}"
                yield node.pointer + at, f"A strict object requires all its properties. {advice}"
            if extra := [name for name in required if name not in properties]:
                yield node.pointer + at, f"Declare {listed(extra)} in `properties`, or stop requiring it."


@rule("strict-keyword", "error", "strict")
def strict_keyword(schema: Schema) -> Faults:
    """With `strict`, a schema uses a keyword that strict mode refuses.

    These are `allOf`, `oneOf`, `not`, `if`, `then`, `else`, `dependentRequired`, `dependentSchemas`,
    `propertyNames`, `patternProperties`, `minProperties`, `maxProperties`, `unevaluatedProperties`,
    `unevaluatedItems`, `contains`, `minContains`, `maxContains` and `uniqueItems`.

    Bad:  {"oneOf": [{"type": "string"}, {"type": "integer"}]}
    Good: {"anyOf": [{"type": "string"}, {"type": "integer"}]}
    """
    for keyword in sorted(REFUSED & schema.keywords):
        advice = "Use `anyOf`" if keyword == "oneOf" else "Remove it"
        for node in schema.having(keyword):
            yield f"{node.pointer}/{keyword}", f"Strict mode refuses `{keyword}`. {advice}, {_OR_LOOSE}"


@rule("strict-format", "error", "strict")
def strict_format(schema: Schema) -> Faults:
    """With `strict`, a `format` is one that strict mode does not know.

    It knows `date-time`, `time`, `date`, `duration`, `email`, `hostname`, `ipv4`, `ipv6` and `uuid`.

    Bad:  {"type": "string", "format": "uri"}
    Good: {"type": "string", "description": "A URL."}
    """
    for node in schema.having("format"):
        if isinstance(name := node.schema["format"], str) and name not in FORMATS:
            advice = f"Say it in the description, {_OR_LOOSE}"
            yield f"{node.pointer}/format", f"Strict mode refuses the format {shown(name)}. {advice}"


@rule("strict-items", "error", "strict")
def strict_items(schema: Schema) -> Faults:
    """With `strict`, an array's `items` states no type.

    Bad:  {"type": "array", "items": {}}
    Good: {"type": "array", "items": {"type": "string"}}
    """
    message = f"In strict mode `items` must state a type. Give one, {_OR_LOOSE}"
    for node in schema.having("items"):
        items = node.schema["items"]
        if isinstance(items, bool) or (isinstance(items, dict) and TYPING.isdisjoint(items)):
            yield f"{node.pointer}/items", message
    for node in schema.having("prefixItems"):
        if "items" not in node.schema:
            yield f"{node.pointer}/prefixItems", message


@rule("strict-ref", "error", "strict")
def strict_ref(schema: Schema) -> Faults:
    """With `strict`, a `$ref` has sibling keys, or points to neither `#` nor a top-level definition.

    Bad:  {"$ref": "#", "description": "The next step."}
    Good: {"anyOf": [{"$ref": "#"}], "description": "The next step."}
    """
    for node in schema.having("$ref"):
        if siblings := [key for key in node.schema if key != "$ref"]:
            advice = f"Wrap the reference in a one-branch `anyOf`, {_OR_LOOSE}"
            yield f"{node.pointer}/$ref", f"Strict mode refuses {listed(siblings)} beside `$ref`. {advice}"
        if isinstance(reference := node.schema["$ref"], str) and not _TOP_LEVEL.fullmatch(unquote(reference)):
            advice = f"Move its target to the root's `$defs`, {_OR_LOOSE}"
            yield f"{node.pointer}/$ref", f"A strict `$ref` points to `#` or a top-level definition. {advice}"


@rule("strict-lookaround", "error", "strict")
def strict_lookaround(schema: Schema) -> Faults:
    """With `strict`, a pattern has a lookahead or a lookbehind.

    Bad:  {"type": "string", "pattern": "^(?!admin)[a-z]+$"}
    Good: {"type": "string", "pattern": "^[a-z]+$", "description": "Must not start with admin."}
    """
    for node, steps, verdict in patterns_in(schema):
        if verdict.looks_around:
            message = f"Strict mode refuses lookahead and lookbehind. Rewrite the pattern, {_OR_LOOSE}"
            yield node.pointer + pointer_to(*steps), message


@rule("strict-too-large", "error", "strict")
def strict_too_large(schema: Schema) -> Faults:
    """With `strict`, a schema is past one of strict mode's sizes.

    The root and each definition may have 5,000 properties and 10 levels of objects; a `$ref` is not followed.
    The whole may have 1,000 enum values, and 120,000 characters of property names, definition names, and enum
    and const values. One enum of more than 250 strings may have 15,000 characters.
    """

    def past(pointer: str, count: int, what: str, most: int) -> Faults:
        if count > most:
            yield pointer, f"There are {count:,} {what}; strict mode takes {most:,}. Use fewer, {_OR_LOOSE}"

    standing: dict[Node | None, tuple[Node, int]] = {}  # The root or definition that it is in, and its level.
    properties: Counter[Node] = Counter()
    values = chars = 0
    for node in schema.nodes:
        inside = node.parent in standing and node.steps[0] not in DEFINITIONS
        top, level = standing[node.parent] if inside else (node, 0)
        if _is_object(node.schema) and (level := level + 1) == MAX_LEVELS + 1:
            yield from past(node.pointer, level, "levels of objects here", MAX_LEVELS)
        standing[node] = (top, level)
        properties[top] += len(properties_of(node.schema))
        for keyword in ("properties", *DEFINITIONS):
            chars += _chars(names) if isinstance(names := node.schema.get(keyword), dict) else 0
        chars += _chars([node.schema["const"]]) if "const" in node.schema else 0
        if isinstance(enum := node.schema.get("enum"), list):
            values += len(enum)
            chars += _chars(enum)
            if len(enum) > LARGE_ENUM_VALUES:
                text = _chars(value for value in enum if isinstance(value, str))
                what = f"characters in this enum of over {LARGE_ENUM_VALUES} values"
                yield from past(f"{node.pointer}/enum", text, what, MAX_LARGE_ENUM_CHARS)
    for top, count in properties.items():
        yield from past(top.pointer, count, "properties", MAX_PROPERTIES)
    yield from past("", values, "enum values", MAX_ENUM_VALUES)
    yield from past("", chars, "characters of names, enum and const values", MAX_CHARS)
