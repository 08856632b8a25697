"""Repairs inside a schema. Arguments that were valid before one are valid after it."""

import re
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import unquote

from toolsearch.definitions.jsontext import Json, loads
from toolsearch.definitions.pointers import pointer_to, steps_of
from toolsearch.definitions.schema import (
    DEFINITIONS,
    Node,
    Schema,
    children,
    properties_of,
    required_of,
    types_of,
)
from toolsearch.definitions.values import mapping, sequence
from toolsearch.importers.schema_editing import (
    ANNOTATIONS,
    add_description,
    numeric_bounds,
    one_of_to_any_of,
    reference_to,
    references_kept,
)
from toolsearch.lint.findings import shown
from toolsearch.lint.patterns import judge
from toolsearch.lint.rules.schemas import invalid_schema, invalid_uri

# What languages and older generators call JSON's types. None stands for any type.
_TYPES: dict[str, str | None] = {
    spelling: name
    for name, spellings in {
        "string": "string str text",
        "integer": "integer int long int32 int64",
        "number": "number float double decimal",
        "boolean": "boolean bool",
        "array": "array list tuple",
        "object": "object dict map",
        "null": "null none nonetype",
        None: "any",
    }.items()
    for spelling in spellings.split()
}
_QUOTED = re.compile(
    r"((min|max)(imum|Length|Items|Properties|Contains)|exclusiveM(in|ax)imum|multipleOf)"
    r"=-?(0|[1-9][0-9]{0,30})(\.[0-9]+)?"
    r"|(required|additionalProperties|uniqueItems|exclusiveM(in|ax)imum|deprecated|readOnly)=(true|false)"
)
_BOUND_RESTATED = "Restated a boolean exclusive bound as draft 2020-12 does."
_TUPLE_RESTATED = "Moved the list in `items` to `prefixItems`."
_ANCHOR_RESTATED = "Restated the name that a reference uses as an `$anchor`."
_ANCHOR = re.compile(r"#[A-Za-z_][-A-Za-z0-9._]*")
_DEFINITION = re.compile(r"#/(?:\$defs|definitions|components/schemas)(/.+)")
_INVERTING = {"not": ["not"], "if": ["if", "then", "else"], "contains": ["maxContains"]}
_DEPENDENT = ("dependentSchemas", "dependentRequired")
_NAMED_GROUP = re.compile(r"(\\.|\[(?:\\.|[^\]\\])*+\])|\(\?<\w+>")


def repair_schema(root: Json, needs_items: bool) -> list[tuple[str, str]]:
    """Edits `root`, and returns the pointer and description of each change."""
    changes = [*_restate_anchors(root), *_find_misplaced_definitions(root)]
    loosened: list[Json] = []
    with references_kept(root) as schema:
        faults = {pointer for rule in (invalid_schema, invalid_uri) for pointer, _ in rule(schema)}
        for node in schema.nodes:
            pointer = node.pointer if faults else ""
            for keyword in [key for key in node.schema if pointer + pointer_to(key) in faults]:
                changes += [(pointer, message) for message in _restate(node, keyword)]
        for node in schema.nodes:  # Parents first: they take up their properties' `required: true`.
            for repair in _EXACT:
                changes += [(node.pointer, message) for message in repair(node)]
            if messages := list(_drop_patterns(node.schema)):
                loosened.append(node.schema)
                changes += [(node.pointer, message) for message in messages]
            if needs_items and "array" in types_of(node.schema) and "items" not in node.schema:
                items = node.schema.get("unevaluatedItems", {}) if _stands_alone(node.schema) else {}
                _set_items(node.schema, items)
                changes.append((node.pointer, "The array takes items of any kind, and now says so."))
        changes += _undo_inversions(schema, loosened)
        if any(message in (_BOUND_RESTATED, _TUPLE_RESTATED, _ANCHOR_RESTATED) for _, message in changes):
            changes += _leave_older_draft(schema)
    return changes


def _leave_older_draft(schema: Schema) -> Iterator[tuple[str, str]]:
    """Its name would make a validator misread the new keywords, and without it two others change meaning."""
    if "draft-0" not in str(schema.root.get("$schema")):
        return
    del schema.root["$schema"]
    yield "", "Removed `$schema`: the schema is now draft 2020-12."
    for node in schema.having("dependencies"):
        if isinstance(node.schema["dependencies"], dict) and not node.schema.keys() & _DEPENDENT:
            for name, needs in node.schema.pop("dependencies").items():
                node.schema.setdefault(_DEPENDENT[isinstance(needs, list)], {})[name] = needs
            yield node.pointer, "Restated `dependencies` as draft 2020-12 does."
    for node in (node for node in schema.having("$ref") if node.parent):
        for keyword in [key for key in node.schema if key not in {*ANNOTATIONS, *DEFINITIONS, "$ref"}]:
            del node.schema[keyword]
            yield node.pointer, f"Removed `{keyword}`, which the older draft ignores beside `$ref`."


def _stands_alone(schema: Json) -> bool:
    return not schema.keys() & {"$ref", "allOf", "anyOf", "oneOf", "if", "contains"}


def _set_items(schema: Json, items: Any) -> None:
    """As an object, which every API takes: `false` is said with `maxItems`."""
    schema["items"] = {} if isinstance(items, bool) else items
    if items is False:
        listed, most = len(sequence(schema.get("prefixItems"))), schema.get("maxItems")
        schema["maxItems"] = min(listed, most) if isinstance(most, int) else listed


def _restate_anchors(root: Json) -> Iterator[tuple[str, str]]:
    """Older drafts name a subschema with an `id` or `$id` such as `#address`."""
    schema = Schema(root)
    references = {str(node.schema["$ref"]) for node in schema.having("$ref")}
    for keyword in ("$id", "id"):
        for node in schema.having(keyword):
            name = node.schema[keyword]
            if isinstance(name, str) and _ANCHOR.fullmatch(name) and name in references:
                node.schema["$anchor"] = node.schema.pop(keyword)[1:]
                yield node.pointer, _ANCHOR_RESTATED


def _find_misplaced_definitions(root: Json) -> Iterator[tuple[str, str]]:
    """Generators paste a schema into another and leave its references as they were."""
    schema = Schema(root)
    defined: dict[str | None, list[Node]] = {}
    for node in schema.nodes:
        if len(node.steps) == 2 and node.steps[0] in DEFINITIONS:
            defined.setdefault(str(node.steps[1]), []).append(node)
    for node in schema.having("$ref"):
        reference = node.schema["$ref"]
        if not isinstance(reference, str) or schema.target(node.schema) is not None:
            continue
        match = _DEFINITION.fullmatch(unquote(reference))
        name = "/".join(steps_of(match[1])) if match else None  # A slash in it may not be escaped.
        if len(found := defined.get(name, [])) == 1:
            node.schema["$ref"] = reference_to(found[0].pointer)
            yield node.pointer, f"The reference now points to the one definition called {name}."


def _restate(node: Node, keyword: str) -> Iterator[str]:
    """For a refused value that states nothing, or that has one obvious reading."""
    schema, value = node.schema, node.schema[keyword]
    if schema == {"type": None} and node.steps[:1] in (("anyOf",), ("oneOf",)):
        schema[keyword] = "null"
        yield 'Read `type: null` in a union as "null".'
    elif value in (None, [], {}, ""):
        del schema[keyword]
        yield f"Removed `{keyword}`, which was {'null' if value is None else 'empty'}."
    elif keyword == "examples":
        schema[keyword] = [value]
        yield "Made `examples` a list."
    elif keyword == "$ref" and isinstance(value, str) and value.startswith("#"):
        schema[keyword] = reference_to(unquote(value[1:]))
        yield "Percent-encoded the reference."
    elif isinstance(value, str) and _QUOTED.fullmatch(f"{keyword}={value}"):
        schema[keyword] = loads(value.encode())
        yield f"Took the quotes off the value of `{keyword}`."
    elif keyword in ANNOTATIONS | {"format", "$id", "$schema"}:
        del schema[keyword]
        yield f"Removed `{keyword}`, which is malformed and constrains nothing."


def _types(node: Node) -> Iterator[str]:
    stated = types_of(node.schema)
    spellings = ["null" if name is None else str(name).lower() for name in stated]
    if not stated or not all(spelling in _TYPES for spelling in spellings):
        return
    names = list(dict.fromkeys(_TYPES[spelling] for spelling in spellings))
    if None in names:
        del node.schema["type"]
        yield "Removed the type `any`."
    elif names != stated:
        node.schema["type"] = names if isinstance(node.schema["type"], list) else names[0]
        yield f"Spelled the type as JSON Schema does: {', '.join(map(str, names))}."


def _shorthands(node: Node) -> Iterator[str]:
    """A type's name where a schema belongs, and PHP's empty list for an empty schema."""
    properties = properties_of(node.schema)
    # Under `properties`, a keyword's name is more likely misplaced than an argument.
    places = [(properties, name) for name in properties if name not in ("type", "required")]
    for holder, key in [*places, (node.schema, "items"), (node.schema, "additionalProperties")]:
        value = holder.get(key)
        if value == [] or (isinstance(value, str) and _TYPES.get(value) == value):
            holder[key] = {"type": value} if value else {}
            holder[key] |= {"items": {}} if value == "array" else {}
            yield f"Wrote {shown(key)} out as a schema."


def _required(node: Node) -> Iterator[str]:
    schema, stated = node.schema, node.schema.get("required")
    if isinstance(stated, bool):
        del schema["required"]
        yield "Removed the boolean `required`."
    elif isinstance(stated, str) and stated in properties_of(schema):
        schema["required"] = [stated]
        yield "Made `required` a list."
    elif isinstance(stated, list) and len(set(required_of(schema))) < len(required_of(schema)) == len(stated):
        schema["required"] = list(dict.fromkeys(stated))
        yield "Removed repeats from `required`."


def _lift_required(node: Node) -> Iterator[str]:
    """Draft 3 marks a required property on the property itself."""
    marked = [
        name for name, part in properties_of(node.schema).items() if mapping(part).get("required") is True
    ]
    if marked and isinstance(node.schema.get("required", []), list):
        listed = sequence(node.schema.get("required"))
        node.schema["required"] = listed + [name for name in marked if name not in listed]
        yield f"Listed in `required` what was marked `required: true`: {', '.join(marked)}."


def _older_drafts(node: Node) -> Iterator[str]:
    schema = node.schema
    if numeric_bounds(schema):
        yield _BOUND_RESTATED
    if isinstance(schema.get("items"), list) and "prefixItems" not in schema:
        schema["prefixItems"] = schema["items"]
        _set_items(schema, schema.pop("additionalItems", {}))
        yield _TUPLE_RESTATED


def _named_groups(node: Node) -> Iterator[str]:
    pattern = node.schema.get("pattern")
    if isinstance(pattern, str) and judge(pattern).fault and len(pattern) < 4000:
        unnamed = _NAMED_GROUP.sub(lambda match: match[1] or "(", pattern)
        if not judge(unnamed).fault:
            node.schema["pattern"] = unnamed
            yield "Took the names off the pattern's groups."


_EXACT: tuple[Callable[[Node], Iterator[str]], ...] = (
    _types,
    _shorthands,
    _required,
    _lift_required,
    _older_drafts,
    _named_groups,
)


def _drop_patterns(schema: Json) -> Iterator[str]:
    if isinstance(pattern := schema.get("pattern"), str) and judge(pattern).fault:
        add_description(schema, f"Must match the pattern {schema.pop('pattern')}")
        yield "Moved the pattern, which the API cannot compile, to the description."
    patterns = mapping(schema.get("patternProperties"))
    for pattern in [pattern for pattern in patterns if judge(pattern).fault]:
        values = patterns.pop(pattern)
        add_description(schema, f"Takes keys that match the pattern {pattern}")
        # Its keys now count as additional ones.
        if (others := schema.get("additionalProperties", True)) not in (True, {}):
            schema["additionalProperties"] = values if others is False else {"anyOf": [others, values]}
        if not patterns:
            del schema["patternProperties"]
        yield "Moved a key pattern, which the API cannot compile, to the description."


def _undo_inversions(schema: Schema, loosened: list[Json]) -> Iterator[tuple[str, str]]:
    """Under `not`, `if` or `oneOf`, a looser part makes a stricter whole, so those give way too."""
    if not loosened:
        return
    users: dict[int, list[Json]] = {}
    for node in schema.nodes:
        parts = [part for steps, part in children(node.schema) if steps[0] not in DEFINITIONS]
        for part in [*parts, schema.target(node.schema)]:
            users.setdefault(id(part), []).append(node.schema)
    affected = {id(part) for part in loosened}
    for part in loosened:  # It grows as we go.
        loosened += [user for user in users.get(id(part), ()) if id(user) not in affected]
        affected.update(map(id, users.get(id(part), ())))
    for node in (node for node in schema.nodes if id(node.schema) in affected):
        own = node.schema
        gone = [keyword for keyword in ("unevaluatedProperties",) if keyword in own]
        for keyword, group in _INVERTING.items():
            gone += [each for each in group if each in own and id(own.get(keyword)) in affected]
        for keyword in gone:
            del own[keyword]
            yield node.pointer, f"Removed `{keyword}`, which relied on that pattern."
        if any(id(branch) in affected for branch in sequence(own.get("oneOf"))):
            one_of_to_any_of(own)
            yield node.pointer, "Made `oneOf` an `anyOf`: without that pattern its branches may overlap."
