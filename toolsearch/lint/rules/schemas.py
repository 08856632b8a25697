"""Errors in any schema, strict or not."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import jsonschema_rs

from toolsearch.definitions.jsontext import Json
from toolsearch.definitions.pointers import pointer_to
from toolsearch.definitions.schema import NAMED, UNIONS, UNNAMED, Node, Schema, types_of
from toolsearch.lint.findings import shown
from toolsearch.lint.patterns import Verdict, judge
from toolsearch.lint.registry import SCHEMA, Faults, rule

ROOT_REFUSED = (*UNIONS, "enum", "const", "not")
URI_KEYWORDS = ("$id", "$ref", "$schema", "$dynamicRef")

_TYPE_NAMES = "`string`, `number`, `integer`, `boolean`, `array`, `object`, `null`"
_TAKES = {
    keyword: wording
    for wording, keywords in {
        "a schema: an object, true or false": UNNAMED,
        "an object that maps names to schemas": NAMED,
        "a list of one or more schemas": (*UNIONS, "prefixItems"),
        "one schema; a list of them goes in `prefixItems`": ("items",),
        f"{_TYPE_NAMES} or a list of distinct ones": ("type",),
        "a list of distinct property names, on the object that has those properties": ("required",),
        "a number: the bound itself": ("exclusiveMinimum", "exclusiveMaximum"),
        "a number": ("minimum", "maximum"),
        "a number above 0": ("multipleOf",),
        "a whole number, 0 or more": [
            bound + what for bound in ("min", "max") for what in ("Length", "Items", "Properties", "Contains")
        ],
        "a list": ("enum", "examples"),
        "text": ("title", "description", "format", "pattern", "$ref", "$schema", "$comment"),
        "true or false": ("uniqueItems", "deprecated", "readOnly", "writeOnly"),
        "a URI with no fragment; a name for `$ref` goes in `$anchor`": ("$id",),
    }.items()
    for keyword in keywords
}


@cache
def _metaschema() -> jsonschema_rs.Validator:
    draft = {"$ref": "https://json-schema.org/draft/2020-12/schema"}  # Built into the library.
    return jsonschema_rs.Draft202012Validator(draft, validate_formats=False)


@cache
def _format(name: str) -> jsonschema_rs.Validator:
    return jsonschema_rs.Draft202012Validator({"format": name}, validate_formats=True)


def keyword_is_valid(keyword: str, value: Any) -> bool:
    """Under draft 2020-12, whatever the subschemas in the value hold."""
    return _metaschema().is_valid({keyword: _emptied(keyword, value)})


def is_uri(keyword: str, value: Any) -> bool:
    return _format("uri" if keyword == "$schema" else "uri-reference").is_valid(value)


def patterns_in(schema: Schema) -> Iterator[tuple[Node, tuple[str, ...], Verdict]]:
    for node in schema.having("pattern"):
        if isinstance(pattern := node.schema["pattern"], str):
            yield node, ("pattern",), judge(pattern)
    for node in schema.having("patternProperties"):
        if isinstance(patterns := node.schema["patternProperties"], dict):
            for pattern in patterns:
                yield node, ("patternProperties", pattern), judge(pattern)


@rule("root-not-object", "error", "parameters")
def root_not_object(schema: Schema) -> Faults:
    """The root of `parameters` lacks `"type": "object"` or a `properties` map.

    A function with no arguments has an empty map, or no `parameters` at all. Nested objects need no map.

    Bad:  {"parameters": {"type": "object"}}
    Good: {"parameters": {"type": "object", "properties": {}}}
    """
    if schema.root.get("type") != "object":
        message = 'The root must have "type": "object", with arguments as properties.'
        yield "/type" * ("type" in schema.root), message
    if "properties" not in schema.root:
        yield "", 'The root has no `properties`. Add "properties": {}, even if there are no arguments.'


@rule("root-combinator", "error", "parameters")
def root_combinator(schema: Schema) -> Faults:
    """The root of `parameters` has `anyOf`, `oneOf`, `allOf`, `enum`, `const` or `not`.

    Bad:  {"properties": {"id": {}, "title": {}}, "anyOf": [{"required": ["id"]}, {"required": ["title"]}]}
    Good: {"properties": {"id": {}, "title": {}}, "description": "Give id or title."}
    """
    for keyword in ROOT_REFUSED:
        if keyword in schema.root:
            advice = "List every argument in `properties`, and state the rule in the description."
            yield f"/{keyword}", f"`{keyword}` is refused at the root. {advice}"


@rule("array-without-items", "error", "parameters")
def array_without_items(schema: Schema) -> Faults:
    """An array has no `items`.

    Bad:  {"type": "array"}
    Good: {"type": "array", "items": {"type": "string"}}
    """
    for node in schema.nodes:
        if "items" not in node.schema and "array" in types_of(node.schema):
            message = 'This array has no `items`. Give their schema, or "items": {} to allow anything.'
            yield node.pointer, message


@rule("invalid-schema", "error", *SCHEMA)
def invalid_schema(schema: Schema) -> Faults:
    """A schema is not valid under JSON Schema draft 2020-12, whatever its `$schema` says.

    The usual causes are older drafts' forms: a list as `items`, a boolean `exclusiveMinimum` or `required`.

    Bad:  {"type": "integer", "minimum": 0, "exclusiveMinimum": true}
    Good: {"type": "integer", "exclusiveMinimum": 0}
    """
    if len(schema.tops) == 1 and _metaschema().is_valid(schema.root):
        return
    # One keyword at a time, so that an error never carries, or quotes, the schemas below it.
    for node in schema.nodes:
        for keyword, value in node.schema.items():
            if keyword_is_valid(keyword, value):
                continue
            takes = _TAKES.get(keyword, "as draft 2020-12 defines it")
            if keyword in NAMED and isinstance(value, dict):
                for name, member in value.items():
                    if not keyword_is_valid(keyword, {name: member}):
                        message = f'{shown(name)} must be a schema, such as {{"type": "string"}}.'
                        yield node.pointer + pointer_to(keyword, name), message
            else:
                message = f"`{keyword}` must be {takes}.{_hint(keyword, value)}"
                yield node.pointer + pointer_to(keyword), message


def _hint(keyword: str, value: Any) -> str:
    if keyword == "type" and None in (value if isinstance(value, list) else [value]):
        return ' The type of null is "null", in quotes.'
    quoted = isinstance(value, str) and (value in ("true", "false") or value.lstrip("-")[:1].isdigit())
    return " Here it is in quotes, which makes it text." if quoted and keyword != "$id" else ""


def _emptied(keyword: str, value: Any) -> Any:
    """A keyword's value with `{}` for each subschema in it."""
    if keyword in NAMED and isinstance(value, dict):
        return {name: {} if isinstance(member, dict) else member for name, member in value.items()}
    if keyword in UNNAMED and isinstance(value, list):
        return [{} if isinstance(member, dict) else member for member in value]
    return {} if keyword in UNNAMED and isinstance(value, dict) else value


@rule("invalid-uri", "error", *SCHEMA)
def invalid_uri(schema: Schema) -> Faults:
    """An `$id` or `$ref` is not a URI reference, or `$schema` is not a URI.

    Bad:  {"$id": "List<Room>", "type": "object"}
    Good: {"$id": "RoomList", "type": "object"}
    """
    for keyword in URI_KEYWORDS:
        for node in schema.having(keyword):
            if not is_uri(keyword, node.schema[keyword]):
                advice = "Remove or percent-encode spaces, brackets and characters outside ASCII."
                yield f"{node.pointer}/{keyword}", f"`{keyword}` is not a valid URI. {advice}"


@rule("invalid-pattern", "error", *SCHEMA)
def invalid_pattern(schema: Schema) -> Faults:
    r"""A `pattern` or a key of `patternProperties` does not compile with Python's `re`, which the API uses.

    It has no `\p{...}` classes and no `(?<name>...)` groups. A pattern has at most 32,000 characters.

    Bad:  {"type": "string", "pattern": "^\\p{L}+$"}
    Good: {"type": "string", "pattern": "^[^\\W\\d_]+$"}
    """
    for node, steps, verdict in patterns_in(schema):
        if verdict.fault:
            what = f"The pattern does not compile with Python's `re`: {shown(verdict.fault).strip('`')}."
            yield node.pointer + pointer_to(*steps), f"{what} Rewrite it, or state it in the description."


@rule("unresolved-ref", "error", *SCHEMA)
def unresolved_ref(schema: Schema) -> Faults:
    """A `$ref` points to no schema inside the same schema. Nothing is ever fetched.

    Bad:  {"properties": {"size": {"$ref": "#/$defs/Size"}}}
    Good: {"properties": {"size": {"$ref": "#/$defs/Size"}}, "$defs": {"Size": {"type": "integer"}}}
    """
    for node in schema.having("$ref"):
        if isinstance(reference := node.schema["$ref"], str) and schema.target(node.schema) is None:
            # An address can hold credentials.
            named = shown(reference) if reference[:1] in "#" else "to another document"
            advice = "Put its definition under `$defs`, and point to that."
            if reference[:1] not in "#" and ":" not in reference:
                advice += " For an OpenAPI document in several files, use `toolsearch import --allow-files`."
            yield f"{node.pointer}/$ref", f"The reference {named} does not resolve in this schema. {advice}"


@rule("ref-loop", "error", *SCHEMA)
def ref_loop(schema: Schema) -> Faults:
    """References lead back to themselves without passing through a property or an item.

    Recursion through `properties` or `items` is legal.

    Bad:  {"properties": {"next": {"$ref": "#/properties/next"}}}
    Good: {"properties": {"next": {"$ref": "#"}}}
    """
    referring = schema.having("$ref")
    by_schema = {id(node.schema): node for node in referring}
    reached_from: dict[int, Node] = {}
    for start in referring:
        current: Any = start.schema
        last = start
        while isinstance(current, dict) and id(current) not in reached_from:
            reached_from[id(current)] = start
            last = by_schema.get(id(current), last)
            current = _stands_for(schema, current)
        if reached_from.get(id(current)) is start:
            message = "This reference only leads back to itself. Point it to a definition."
            yield f"{last.pointer}/$ref", message


def _stands_for(schema: Schema, subschema: Json) -> Any:
    if "$ref" in subschema:
        return schema.target(subschema)
    unions = (subschema.get(keyword) for keyword in UNIONS)
    return next((union[0] for union in unions if isinstance(union, list) and len(union) == 1), None)
