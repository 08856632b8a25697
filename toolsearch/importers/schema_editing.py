"""Small tools for reading and editing a schema that may be malformed."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import quote

from toolsearch.definitions.jsontext import Json
from toolsearch.definitions.schema import Node, Schema, nodes
from toolsearch.definitions.values import sequence

ANNOTATIONS = frozenset(
    {"title", "description", "default", "example", "examples", "$comment"}
    | {"deprecated", "readOnly", "writeOnly"}
)


def is_true(flag: Any) -> bool:
    """Published documents quote their flags, and those written as YAML 1.1 say `yes`."""
    return flag is True or (isinstance(flag, str) and flag.lower() in ("true", "yes"))


def subschemas(schema: Any) -> list[Json]:
    return [node.schema for node in nodes(Node(schema))] if isinstance(schema, dict) else []


def add_description(holder: Json, sentence: str) -> None:
    before = holder.get("description")
    holder["description"] = f"{before.rstrip()} {sentence}".lstrip() if isinstance(before, str) else sentence


def numeric_bounds(schema: Json) -> bool:
    """Turns draft 4's boolean `exclusiveMinimum` and `exclusiveMaximum` into bounds. True if it found one."""
    found = False
    for flag, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
        if isinstance(schema.get(flag), bool):
            found = True
            if schema[flag] and bound in schema:
                schema[flag] = schema.pop(bound)
            else:
                del schema[flag]
    return found


def one_of_to_any_of(schema: Json) -> None:
    branches = schema.pop("oneOf")
    if "anyOf" in schema:
        schema["allOf"] = [*sequence(schema.get("allOf")), {"anyOf": branches}]
    else:
        schema["anyOf"] = branches


def reference_to(pointer: str) -> str:
    return "#" + quote(pointer, safe="/$~@:+=,;!*'()&")


@contextmanager
def references_kept(root: Json) -> Iterator[Schema]:
    """Whatever an edit moves or removes, each `$ref` points to the same subschema afterwards."""
    before = Schema(root)
    links = [(node.schema, before.target(node.schema)) for node in before.having("$ref")]
    yield before
    for _ in links:  # A target that is put back can hold references of its own.
        after = Schema(root)
        places = {id(node.schema): node for node in reversed(after.nodes)}
        broken = [
            (holder, target)
            for holder, target in links
            if target is not None
            and id(holder) in places
            and "$ref" in holder
            and after.target(holder) is not target
        ]
        if not broken or not isinstance(root.get("$defs", {}), dict):
            return
        for node in after.having("$id"):
            if node.parent:  # It would change what `#` means.
                del node.schema["$id"]
        pointers: dict[int, str] = {}
        for holder, target in broken:
            if id(target) in places:
                pointers[id(target)] = places[id(target)].pointer
            elif id(target) not in pointers:
                name = unused_name(f"moved{len(pointers) + 1}", root.setdefault("$defs", {}))
                root["$defs"][name] = target
                pointers[id(target)] = f"/$defs/{name}"
            holder["$ref"] = reference_to(pointers[id(target)])


def unused_name(name: str, taken: Json) -> str:
    while name in taken:
        name += "_"
    return name
