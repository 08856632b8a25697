"""Makes the root of `parameters` a plain object. A rule that cannot stay there is put into words."""

from contextlib import suppress
from typing import Any, NamedTuple

from toolsearch.definitions.jsontext import Json, dumps
from toolsearch.definitions.schema import UNIONS, Schema, properties_of, required_of, types_of
from toolsearch.definitions.text import shortened
from toolsearch.definitions.values import mapping, sequence
from toolsearch.importers.schema_editing import references_kept
from toolsearch.lint.rules.schemas import ROOT_REFUSED

_MAX_PARTS = 2000  # Unions of references to unions grow exponentially.
_MAX_RULE_CHARS = 600
_UNDEFINED: Json = {"not": {}}  # The branch that Zod adds for an optional value.
_CONTAINERS = {"properties": dict} | dict.fromkeys(("required", "enum", *UNIONS), list)
_KEPT_FROM_PARTS = (
    ("description",),
    ("minProperties",),
    ("maxProperties",),
    ("propertyNames",),
    ("patternProperties",),
    ("dependentRequired",),
    ("dependentSchemas",),
    ("dependencies",),
    ("if", "then", "else"),
)


class Shape(NamedTuple):
    """What every valid value has in common."""

    properties: Json
    required: list[str]
    others: Any  # The schema of a property that is not listed.
    conditions: Json  # For `dependentSchemas`.


class _NotAnObject(Exception):
    pass


class _Unreadable(Exception):
    pass


def repair_root(root: Json) -> tuple[list[str], list[str]]:
    """Edits `root`. Returns what changed, and the rules that it no longer enforces."""
    changes: list[str] = []
    rules: list[str] = []
    if "type" in root and "object" not in types_of(root):
        return changes, rules  # To wrap it would change what the function is called with.
    combinators = [keyword for keyword in ROOT_REFUSED if keyword in root]
    if "$ref" in root and (combinators or "properties" not in root or "type" not in root):
        combinators.append("$ref")
    if combinators:
        try:
            with references_kept(root) as schema:
                _Flattener(schema, rules).rewrite()
        except (_NotAnObject, _Unreadable):
            return [], []
        told = "; its rule is now in the description" if rules else ""
        changes.append(f"Merged the root's `{'`, `'.join(combinators)}` into its properties{told}.")
    elif "items" in root and "type" not in root:
        return changes, rules
    if root.get("type") != "object":
        root["type"] = "object"
        changes.append("Gave the root the type `object`.")
    if "properties" not in root:
        root["properties"] = {}
        changes.append("Gave the root an empty `properties` map.")
    return changes, rules


class _Flattener:
    def __init__(self, schema: Schema, rules: list[str]) -> None:
        self.schema = schema
        self.rules = rules
        self.parts_read = 0
        self.carried: Json = {}

    def rewrite(self) -> None:
        root = self.schema.root
        shape = self.shape(root, (), certain=True)
        for keyword in (*ROOT_REFUSED, "$ref", "unevaluatedProperties"):
            root.pop(keyword, None)
        root |= {"type": "object", "properties": shape.properties} | self.carried
        if shape.required:
            root["required"] = shape.required
        if shape.others is not True and not root.keys() & {"additionalProperties", "patternProperties"}:
            root["additionalProperties"] = shape.others
        if shape.conditions:
            root["dependentSchemas"] = shape.conditions | mapping(root.get("dependentSchemas"))

    def shape(self, schema: Any, inside: tuple[int, ...], certain: bool) -> Shape:
        """`certain` is whether this part applies to every value, and not to one branch only."""
        self.parts_read += 1
        if schema is False or ("type" in mapping(schema) and "object" not in types_of(schema)):
            raise _NotAnObject
        if schema is True:
            return Shape({}, [], True, {})
        if (
            not isinstance(schema, dict)
            or id(schema) in inside
            or self.parts_read > _MAX_PARTS
            or len(inside) > 64
        ):
            raise _Unreadable
        if any(not isinstance(schema.get(key, kind()), kind) for key, kind in _CONTAINERS.items()):
            raise _Unreadable
        inside = (*inside, id(schema))
        others = True if "patternProperties" in schema else schema.get("additionalProperties", True)
        shapes = [Shape(properties_of(schema), required_of(schema), others, {})]
        parts = ([self.schema.target(schema)] if "$ref" in schema else []) + schema.get("allOf", [])
        shapes += [self.shape(part, inside, certain) for part in parts]
        for keyword in ("anyOf", "oneOf"):
            if keyword in schema:
                shapes.append(self.union(keyword, schema[keyword], inside, certain))
        if "const" in schema or "enum" in schema:
            values = [schema["const"]] if "const" in schema else schema["enum"]
            listed = [_exactly(value) for value in values if isinstance(value, dict)]
            shapes.append(self.union("oneOf", listed, inside, certain))
        if certain:
            self.carry(schema)
        return _all_of(shapes)

    def carry(self, schema: Json) -> None:
        if "not" in schema:
            barred = mapping(schema["not"])
            together = f"Never give {' together with '.join(required_of(barred))}."
            self.say(
                together
                if barred.keys() == {"required"}
                else f"The arguments must not match {_json(schema['not'])}."
            )
        for group in _KEPT_FROM_PARTS:
            if (self.schema.root.keys() | self.carried.keys()).isdisjoint(group):
                self.carried |= {keyword: schema[keyword] for keyword in group if keyword in schema}
            elif group[0] in schema and group[0] != "description" and schema is not self.schema.root:
                self.say(
                    f"The arguments must match {_json({key: schema[key] for key in group if key in schema})}."
                )

    def union(self, keyword: str, branches: list[Any], inside: tuple[int, ...], certain: bool) -> Shape:
        shapes, kept = [], []
        for branch in [each for each in branches if each != _UNDEFINED] or branches:
            with suppress(_NotAnObject):
                shapes.append(self.shape(branch, inside, certain and len(branches) == 1))
                kept.append(branch)
        if not shapes:
            raise _NotAnObject
        if certain and len(shapes) > 1:
            words = [
                _in_words(shape)
                if _is_told_by_names(branch, shape)
                else f"arguments that match {_json(branch)}"
                for branch, shape in zip(kept, shapes, strict=True)
            ]
            self.say(f"Give {'exactly' if keyword == 'oneOf' else 'at least'} one of: {'; or '.join(words)}.")
        return _any_of(shapes)

    def say(self, rule: str) -> None:
        self.rules.append(shortened(rule, _MAX_RULE_CHARS))


def _exactly(value: Json) -> Json:
    properties = {name: {"const": item} for name, item in value.items()}
    return {"properties": properties, "required": list(value), "additionalProperties": False}


def _json(value: Any) -> str:
    return dumps(value).decode()


def _fixed(shape: Shape) -> Json:
    """The properties that tell a branch from the others, with their values."""
    return {
        name: part["const"] if "const" in part else part["enum"][0]
        for name, part in shape.properties.items()
        if isinstance(part, dict) and ("const" in part or len(sequence(part.get("enum"))) == 1)
    }


def _is_told_by_names(branch: Any, shape: Shape) -> bool:
    """Whether to list a branch's arguments says what it asks for."""
    if mapping(branch).keys() & {"not", "if", "anyOf", "oneOf", "minProperties", "maxProperties"}:
        return False
    return bool(shape.required or _fixed(shape) or shape.others is False or "$ref" in mapping(branch))


def _in_words(shape: Shape) -> str:
    fixed = _fixed(shape)
    needed = [f"{name}={_json(value)}" for name, value in fixed.items()]
    needed += [name for name in shape.required if name not in fixed]
    optional = [name for name in shape.properties if name not in shape.required and name not in fixed]
    return (" and ".join(needed) or "nothing") + (f" (optionally {', '.join(optional)})" if optional else "")


def _distinct(schemas: list[Any]) -> list[Any]:
    return list({_json(schema): schema for schema in schemas}.values())


def _joined(keyword: str, schemas: list[Any]) -> Any:
    if len(schemas) == 1:
        return schemas[0]
    are_constants = all(mapping(schema).keys() - {"type", "title"} == {"const"} for schema in schemas)
    if keyword == "anyOf" and are_constants:
        return {"enum": _distinct([schema["const"] for schema in schemas])}
    # Search and the model read a property's own description.
    described: Json = next((schema for schema in schemas if "description" in mapping(schema)), {})
    return ({"description": described["description"]} if described else {}) | {keyword: schemas}


def _all_of(shapes: list[Shape]) -> Shape:
    declared: dict[str, list[Any]] = {}
    for shape in shapes:
        for name, part in shape.properties.items():
            declared.setdefault(name, []).append(part)
    properties = {}
    for name, parts in declared.items():
        telling = [part for part in parts if not _allows_anything(part)]
        properties[name] = _joined("allOf", _distinct(telling or parts[-1:]))
    required = list(dict.fromkeys(name for shape in shapes for name in shape.required))
    others = next((shape.others for shape in shapes if shape.others is not True), True)
    conditions = {name: condition for shape in shapes for name, condition in shape.conditions.items()}
    return Shape(properties, required, others, conditions)


def _allows_anything(schema: Any) -> bool:
    return schema is True or schema == {} or {} in sequence(mapping(schema).get("anyOf"))


def _any_of(shapes: list[Shape]) -> Shape:
    properties, conditions = {}, {}
    for name in dict.fromkeys(name for shape in shapes for name in shape.properties):
        declared = _distinct([shape.properties[name] for shape in shapes if name in shape.properties])
        # A branch that is open and does not list the property allows any value for it.
        silent = [shape for shape in shapes if name not in shape.properties and shape.others is not False]
        allowed = _distinct([*declared, *({} if shape.others is True else shape.others for shape in silent)])
        properties[name] = _joined("anyOf", [part for part in allowed if part is not False] or [False])
        marks = [_mark(shape) for shape in silent]
        if marks and all(marks):
            conditions[name] = {
                "anyOf": [{"properties": {name: _joined("anyOf", declared)}}, *_distinct(marks)]
            }
    required = [name for name in shapes[0].required if all(name in shape.required for shape in shapes)]
    return Shape(properties, required, any(shape.others is not False for shape in shapes), conditions)


def _mark(shape: Shape) -> Json:
    """Something that all values of a branch have."""
    fixed = {name: {"const": value} for name, value in _fixed(shape).items()}
    return ({"properties": fixed} if fixed else {}) | ({"required": shape.required} if shape.required else {})
