"""Anthropic takes only some property keys: renaming the others in a schema, and back in a call."""

import re
from collections.abc import Iterator
from typing import Any

from toolsearch.definitions.jsontext import Json
from toolsearch.definitions.names import with_hash
from toolsearch.definitions.schema import UNIONS, Schema, properties_of, required_of
from toolsearch.definitions.values import copied, mapping, sequence
from toolsearch.importers.schema_editing import references_kept
from toolsearch.lint.rules.vendors import ANTHROPIC_KEY

_BY_PROPERTY = ("properties", "dependentRequired", "dependentSchemas", "dependencies")


def key_renames(schema: Schema) -> dict[str, str]:
    """The new name of each refused key."""
    keys = dict.fromkeys(key for node in schema.nodes for key in properties_of(node.schema))
    taken = {*keys, *(name for node in schema.nodes for name in required_of(node.schema))}
    renames = {}
    for key in (key for key in keys if not ANTHROPIC_KEY.fullmatch(key)):
        name = re.sub(r"[^A-Za-z0-9_.-]+", "_", key).strip("_")
        while name in taken or not ANTHROPIC_KEY.fullmatch(name):
            name = with_hash(name or "key", key + name)
        taken.add(name)
        renames[key] = name
    return renames


def with_legal_keys(parameters: Json) -> Json:
    if not (renames := key_renames(Schema(parameters))):
        return parameters
    parameters = copied(parameters)

    def legal(names: list[str]) -> list[str]:
        return [renames.get(name, name) for name in names]

    with references_kept(parameters) as schema:
        parts = [node.schema for node in schema.nodes]
        for part in parts:  # Data first, while the schema still has the names that the data uses.
            for keyword in part.keys() & {"default", "const"}:
                part[keyword] = _rekeyed(part[keyword], [part], schema, renames, restoring=False)
            for keyword in part.keys() & {"examples", "enum"}:
                part[keyword] = [
                    _rekeyed(item, [part], schema, renames, restoring=False) for item in part[keyword]
                ]
        for part in parts:
            if "required" in part:
                part["required"] = legal(part["required"])
            if renames.keys() & properties_of(part).keys():
                part.pop("propertyNames", None)
            for keyword in part.keys() & _BY_PROPERTY:
                part[keyword] = {
                    renames.get(key, key): legal(value) if isinstance(value, list) else value
                    for key, value in part[keyword].items()
                }
    return parameters


def with_original_keys(parameters: Json, arguments: Any) -> Any:
    schema = Schema(parameters)
    originals = {name: key for key, name in key_renames(schema).items()}
    return _rekeyed(arguments, [parameters], schema, originals, restoring=True) if originals else arguments


def _rekeyed(value: Any, parts: list[Any], schema: Schema, renames: dict[str, str], restoring: bool) -> Any:
    """Follows the original schema, so that a free-form map keeps a key that only looks renamed."""
    if not isinstance(value, dict | list) or not (parts := list(_applying(parts, schema))):
        return value
    if isinstance(value, list):
        return [
            _rekeyed(
                item,
                [(sequence(p.get("prefixItems"))[index:] or [p.get("items")])[0] for p in parts],
                schema,
                renames,
                restoring,
            )
            for index, item in enumerate(value)
        ]
    result = {}
    for key, item in value.items():
        original = renames.get(key, key) if restoring else key
        inner = [properties_of(part)[original] for part in parts if original in properties_of(part)]
        name = renames.get(key, key) if inner else key
        inner = inner or [
            each
            for part in parts
            for each in (part.get("additionalProperties"), *mapping(part.get("patternProperties")).values())
        ]
        result[name] = _rekeyed(item, inner, schema, renames, restoring)
    return result


def _applying(parts: list[Any], schema: Schema) -> Iterator[Json]:
    """The subschemas that may describe the same value as `parts`."""
    pending, seen = list(parts), set()
    for part in pending:
        if isinstance(part, dict) and id(part) not in seen:
            seen.add(id(part))
            yield part
            pending += [schema.target(part), part.get("then"), part.get("else")]
            pending += [branch for keyword in UNIONS for branch in sequence(part.get(keyword))]
            pending += mapping(part.get("dependentSchemas")).values()
