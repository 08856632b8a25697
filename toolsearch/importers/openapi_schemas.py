"""The schemas of an OpenAPI document as JSON Schema 2020-12, for requests."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from toolsearch.definitions.jsontext import Json, dumps
from toolsearch.definitions.pointers import found_at, steps_of
from toolsearch.definitions.schema import properties_of, required_of
from toolsearch.definitions.values import copied, mapping, sequence, without
from toolsearch.importers.naming import renamed
from toolsearch.importers.openapi_credentials import is_nested_credential
from toolsearch.importers.schema_editing import (
    ANNOTATIONS,
    is_true,
    numeric_bounds,
    one_of_to_any_of,
    subschemas,
)

_MAX_CONJUNCTS = 64  # Past this, parts are not opened: a long chain would take quadratic time.
DEFS = "#/$defs/"
_COMPONENT = re.compile(r"/(?:components/schemas|definitions)/([A-Za-z0-9._-]+)")
_PROSE = ("title", "description", "examples")
_NOT_FOR_MODELS = ("xml", "externalDocs", "discriminator", "writeOnly", "$schema", "$id", "collectionFormat")


class Schemas:
    """Each definition is converted once, when an operation first reaches it."""

    def __init__(self, document: Json, max_function_bytes: int) -> None:
        self._max_function_bytes = max_function_bytes
        self._document = document
        self._before_2020 = not str(document.get("openapi")).startswith(("3.1", "3.2"))
        self.origins: dict[str, str] = {}  # By a definition's name.
        self.withheld: dict[int, list[str]] = {}  # Credentials, by the `id` of the `properties` they left.
        self._kept_alive: list[Json] = []  # So that no such `id` is used again.
        self._read_only: dict[str, bool] = {}  # By reference.
        self._converted: dict[tuple[str, bool], tuple[Any, list[str], int]] = {}

    def follow(self, value: Any, pointer: str) -> tuple[Any, str]:
        """What a chain of references ends in. One that is broken or circular is returned as it is."""
        seen = set()
        while isinstance(value, dict) and (target := self._target(value.get("$ref"))) and target not in seen:
            seen.add(target)
            found = found_at(self._document, target)
            siblings = without(value, "$ref")
            value, pointer = found | siblings if isinstance(found, dict) else found, target
        return value, pointer

    def conjuncts(self, schema: Any, pointer: str) -> Iterator[tuple[Any, str]]:
        """A schema and all that it takes in through `$ref` and `allOf`, unconverted."""
        pending, seen = [(schema, pointer)], set()
        while pending:
            schema, pointer = pending.pop()
            if pointer in seen:
                continue
            seen.add(pointer)
            if len(seen) > _MAX_CONJUNCTS:
                yield schema, pointer
                continue
            if isinstance(schema, dict) and (target := self._target(schema.get("$ref"))):
                pending.append((found_at(self._document, target), target))
                schema = {} if self._before_2020 else without(schema, "$ref")
            if isinstance(schema, dict) and isinstance(parts := schema.get("allOf"), list):
                pending += reversed([(part, f"{pointer}/allOf/{index}") for index, part in enumerate(parts)])
                schema = without(schema, "allOf")
            yield schema, pointer

    def is_read_only(self, schema: Any) -> bool:
        """Whether it says so itself, or a definition that it stands for does."""
        if not isinstance(schema, dict) or is_true(schema.get("readOnly")):
            return isinstance(schema, dict)
        if isinstance(reference := schema.get("$ref"), str):
            if reference not in self._read_only:
                parts = self.conjuncts({"$ref": reference}, "?")
                self._read_only[reference] = any(is_true(mapping(part).get("readOnly")) for part, _ in parts)
            return self._read_only[reference]
        return any(map(self.is_read_only, sequence(schema.get("allOf"))))

    def convert(self, schema: Any) -> Any:
        schema = copied(schema)
        found = subschemas(schema)
        for node in found:  # While references still point into the document.
            self._drop_unasked(node)
        for node in found:
            self._convert_node(node)
        return schema

    def reached(self, parameters: Json, with_prose: bool = True) -> tuple[Json, int]:
        """The `$defs` of converted parameters, and their size. It stops once no function could hold them."""
        definitions: Json = {}
        pending = self._references(parameters)
        size_bytes = 0
        for name in pending:
            if name not in definitions and size_bytes <= self._max_function_bytes:
                if (name, with_prose) not in self._converted:
                    self._converted[name, with_prose] = self._definition(name, with_prose)
                definitions[name], references, own_bytes = self._converted[name, with_prose]
                size_bytes += own_bytes
                pending += references
        return definitions, size_bytes

    def _definition(self, name: str, with_prose: bool) -> tuple[Any, list[str], int]:
        schema = self.convert(found_at(self._document, self.origins[name]))
        for node in () if with_prose else subschemas(schema):
            for keyword in _PROSE:
                node.pop(keyword, None)
        return schema, self._references(schema), len(dumps({name: schema})) - 1

    def _references(self, schema: Any) -> list[str]:
        names = (str(node["$ref"]).removeprefix(DEFS) for node in subschemas(schema) if "$ref" in node)
        return [name for name in dict.fromkeys(names) if name in self.origins]

    def _target(self, reference: Any) -> str | None:
        """Only in this document."""
        pointer = (
            unquote(reference[1:]) if isinstance(reference, str) and reference.startswith("#/") else None
        )
        return pointer if pointer and found_at(self._document, pointer) is not None else None

    def _is_credential(self, name: str, schema: Any) -> bool:
        return is_nested_credential(name, None) and is_nested_credential(name, self.follow(schema, "")[0])

    def _unasked(self, schema: Any, names: list[str]) -> list[str]:
        """Those of its properties that the service or the application sets, and never the model."""
        maps = [properties_of(mapping(part)) for part, _ in self.conjuncts(schema, "?")] if names else []
        return [
            name
            for name in names
            if any(map(self.is_read_only, parts := [known[name] for known in maps if name in known]))
            or any(self._is_credential(name, part) for part in parts or [None])
        ]

    def _drop_unasked(self, node: Json) -> None:
        """A request leaves them out, even where they are listed as required."""
        for branch in sequence(node.get("oneOf")):
            required = [
                name for part, _ in self.conjuncts(branch, "?") for name in required_of(mapping(part))
            ]
            if self._unasked(branch, required):
                one_of_to_any_of(node)  # They may be all that told its branches apart.
                break
        if unasked := self._unasked(node, required_of(node)):
            node["required"] = [name for name in node["required"] if name not in unasked]
        if properties := properties_of(node):
            kept = {name: part for name, part in properties.items() if not self.is_read_only(part)}
            credentials = [name for name, part in kept.items() if self._is_credential(name, part)]
            node["properties"] = without(kept, *credentials)
            if credentials:
                self.withheld[id(node["properties"])] = credentials
                self._kept_alive.append(node["properties"])

    def _convert_node(self, node: Json) -> None:
        nullable = is_true(node.pop("nullable", False)) or is_true(node.get("x-nullable"))
        if "example" in node:
            node.setdefault("examples", [node.pop("example")])
        for key in [key for key in node if key in _NOT_FOR_MODELS or key.startswith("x-")]:
            del node[key]
        if target := self._target(node.get("$ref")):
            match = _COMPONENT.fullmatch(target)
            name = match[1] if match and self.origins.get(match[1], target) == target else ""
            name = name or renamed(steps_of(target)[-1], target)
            self.origins[name] = target
            for key in [key for key in node if self._before_2020 and key not in ANNOTATIONS]:
                del node[key]  # These versions ignore what stands beside a reference.
            node["$ref"] = DEFS + name
        if node.get("type") == "file":
            node.update(type="string", format="binary")
        if self._before_2020:
            numeric_bounds(node)
        if nullable:
            _allow_null(node)


def _allow_null(node: Json) -> None:
    if node.keys() & {"$ref", "allOf", "anyOf", "oneOf", "not", "const"}:
        constraints = {key: node.pop(key) for key in list(node) if key not in ANNOTATIONS}
        node["anyOf"] = [constraints, {"type": "null"}]
        return
    if isinstance(kind := node.get("type"), str) and kind != "null":
        node["type"] = [kind, "null"]
    if isinstance(node.get("enum"), list) and None not in node["enum"]:
        node["enum"].append(None)
