"""Walking a JSON Schema, valid or not, and following its references without fetching anything."""

from collections.abc import Container, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import unquote, urljoin

from toolsearch.definitions.jsontext import Json
from toolsearch.definitions.pointers import pointer_to, steps_of, value_at

DEFINITIONS = ("$defs", "definitions")
UNIONS = ("anyOf", "oneOf", "allOf")
# Keywords whose value maps names to schemas, and those whose value is a schema or a list of them.
# Every other keyword holds data.
NAMED = frozenset({"properties", "patternProperties", "dependentSchemas", "dependencies", *DEFINITIONS})
UNNAMED = frozenset(
    {"items", "prefixItems", "additionalItems", "unevaluatedItems", "contains", "contentSchema"}
    | {"additionalProperties", "unevaluatedProperties", "propertyNames", "not", "if", "then", "else", *UNIONS}
)
_NESTING = NAMED | UNNAMED

Steps = tuple[str | int, ...]


@dataclass(slots=True, eq=False)
class Node:
    """A subschema, and the way to it. Few pointers are ever needed, so none is built in advance."""

    schema: Json
    parent: "Node | None" = None
    steps: Steps = ()
    depth: int = 1

    @property
    def pointer(self) -> str:
        node, parts = self, []
        while node.parent:
            parts.append(pointer_to(*node.steps))
            node = node.parent
        return "".join(reversed(parts))


def children(schema: Json) -> list[tuple[Steps, Json]]:
    """The subschemas directly inside, in their order. `true` and `false` are left out."""
    found: list[tuple[Steps, Json]] = []
    for keyword, value in schema.items():
        if keyword not in _NESTING:
            continue
        if keyword in NAMED:
            if isinstance(value, dict):
                found += [((keyword, name), sub) for name, sub in value.items() if isinstance(sub, dict)]
        elif isinstance(value, dict):
            found.append(((keyword,), value))
        elif isinstance(value, list):
            found += [((keyword, index), sub) for index, sub in enumerate(value) if isinstance(sub, dict)]
    return found


def nodes(top: Node, known: Container[int] = ()) -> Iterator[Node]:
    """Parents first. A subschema may be edited when it is yielded: its children are read afterwards.

    `known` has the `id` of subschemas to pass over, with all that is inside them.
    """
    stack = [top]
    while stack:
        node = stack.pop()
        if known and id(node.schema) in known:
            continue
        yield node
        if not _NESTING.isdisjoint(node.schema):
            depth = node.depth + 1
            stack += [Node(sub, node, steps, depth) for steps, sub in reversed(children(node.schema))]


def walk(schema: Any) -> Iterator[tuple[str, Json]]:
    """Each subschema that is an object, with its pointer, in the order of `nodes`. No `$ref` is followed."""
    if isinstance(schema, dict):
        for node in nodes(Node(schema)):
            yield node.pointer, node.schema


def types_of(schema: Json) -> list[Any]:
    stated = schema.get("type")
    return stated if isinstance(stated, list) else [] if stated is None else [stated]


def properties_of(schema: Json) -> Json:
    properties = schema.get("properties")
    return properties if isinstance(properties, dict) else {}


def required_of(schema: Json) -> list[str]:
    required = schema.get("required")
    return [name for name in required if isinstance(name, str)] if isinstance(required, list) else []


class Schema:
    """A whole schema, walked once, with its references resolved."""

    def __init__(self, root: Json) -> None:
        self.root = root
        self.nodes = list(nodes(Node(root)))
        self.tops = self.nodes[:1]  # The root, and what a `$ref` reaches under a key that is no keyword.
        self.keywords: set[str] = set().union(*[node.schema for node in self.nodes])
        self._targets: dict[int, Json | bool] = {}
        if "$ref" in self.keywords:
            self._resolve_references()

    def having(self, keyword: str) -> list[Node]:
        return [node for node in self.nodes if keyword in node.schema] if keyword in self.keywords else []

    def target(self, subschema: Json) -> Json | bool | None:
        """What the `$ref` of one of its subschemas points to; None if to no schema in here."""
        return self._targets.get(id(subschema))

    def _resolve_references(self) -> None:
        known = {id(node.schema) for node in self.nodes}
        for node in self.nodes:  # It grows as we go.
            reference = node.schema.get("$ref")
            found = self._find(node, reference) if reference and isinstance(reference, str) else None
            if found is None:
                continue
            start, pointer, target = found
            self._targets[id(node.schema)] = target
            if isinstance(target, dict) and id(target) not in known:
                top = Node(target, start, tuple(steps_of(pointer)), start.depth + 1)
                added = list(nodes(top, known))
                known.update(id(each.schema) for each in added)
                self.keywords.update(*[each.schema for each in added])
                self.nodes += added
                self.tops.append(top)

    def _find(self, node: Node, reference: str) -> tuple[Node, str, Json | bool] | None:
        address, _, fragment = reference.partition("#")
        fragment = unquote(fragment)
        pointer, anchor = (fragment, "") if fragment.startswith("/") else ("", fragment)
        starts = []
        if address or anchor or "$id" in self.keywords:
            bases, named = self._identifiers
            starts.append(named.get((_joined(bases.get(node, ""), address), anchor)))
        if not address and not anchor:
            # Generators put `$id` on nested schemas and still mean the root by `#`.
            starts.append(self.nodes[0])
        for start in filter(None, starts):
            try:
                target = value_at(start.schema, pointer)
            except LookupError:
                continue
            if isinstance(target, dict | bool):
                return start, pointer, target
        return None

    @cached_property
    def _identifiers(self) -> tuple[dict[Node, str], dict[tuple[str, str], Node]]:
        """Each node's base address, and the node that each (address, anchor) names."""
        bases: dict[Node, str] = {}
        named: dict[tuple[str, str], Node] = {}
        for node in self.nodes:
            base = bases.get(node.parent, "") if node.parent else ""
            if isinstance(identifier := node.schema.get("$id"), str):
                base = _joined(base, identifier.partition("#")[0])
            bases[node] = base
            for anchor in ("", node.schema.get("$anchor"), node.schema.get("$dynamicAnchor")):
                if isinstance(anchor, str):
                    named.setdefault((base, anchor), node)
        return bases, named


def _joined(base: str, address: str) -> str:
    try:
        # No real address is this long, and a huge one would be copied for every reference under it.
        return urljoin(base, address)[:2048] if address else base
    except ValueError:
        return address
