"""What one schema accepts and another does not, through references, unions, objects and arrays.

A schema is read as alternatives, each a conjunction of plain subschemas, so moving a part into `$defs` or
respelling a union is no difference. What cannot be decided, such as one pattern against another, is a loss.
"""

import json
import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any, Literal, NamedTuple

from toolsearch.definitions.jsontext import Json
from toolsearch.definitions.schema import Schema, properties_of, required_of, types_of, walk

_TYPES = ("string", "number", "integer", "boolean", "array", "object", "null")
_TYPE_OF = {str: "string", float: "number", int: "integer", bool: "boolean", list: "array", dict: "object"}
_NUMERIC = [("minimum", "exclusiveMinimum", 1), ("maximum", "exclusiveMaximum", -1)]
# For each type: a bound's keyword, its exclusive form, and the direction in which it tightens.
_BOUNDS = {"number": _NUMERIC, "integer": _NUMERIC} | {
    kind: [(f"min{what}", "", 1), (f"max{what}", "", -1)]
    for kind, what in {"string": "Length", "array": "Items", "object": "Properties"}.items()
}
# Keywords that are only compared for equality.
_OPAQUE = {
    "string": ("pattern", "format"),
    "number": ("multipleOf",),
    "integer": ("multipleOf",),
    "array": ("uniqueItems", "contains", "minContains", "maxContains", "unevaluatedItems"),
    "object": ("propertyNames", "patternProperties", "dependencies", "dependentSchemas"),
}
_ALWAYS_OPAQUE = ("not", "if", "then", "else", "unevaluatedProperties")
_BARE = {"$ref", "description", "title", "default"}
MAX_LOSSES = 200

Parts = tuple[Any, ...]  # Subschemas that all apply.


class Loss(NamedTuple):
    where: str  # From the root: `.address.city`, `.tags[]`.
    kind: Literal["absent", "required", "type", "values", "rule"]
    detail: tuple[Any, ...] = ()


class TooIntricate(Exception):
    """The comparison would take more steps than the schemas' size warrants."""


def losses(old: Schema, new: Schema, max_steps: int) -> list[Loss]:
    try:
        return _Comparison(old, new, max_steps).between((old.root,), (new.root,))
    except RecursionError:
        raise TooIntricate from None


def _key(value: Any) -> str:
    return json.dumps(
        int(value) if isinstance(value, float) and value.is_integer() else value, sort_keys=True
    )


def _type_of(value: Any) -> str:
    return "integer" if isinstance(value, float) and value.is_integer() else _TYPE_OF.get(type(value), "null")


def _followed(schema: Schema, parts: Parts) -> Parts:
    """With each bare reference replaced by its target, so that a shared definition is compared once."""
    return tuple(
        schema.target(part) if isinstance(part, dict) and "$ref" in part and part.keys() <= _BARE else part
        for part in parts
    )


class _Alternative:
    """A conjunction of subschemas whose references and unions are expanded already."""

    def __init__(self, parts: tuple[Json, ...]) -> None:
        self.parts = parts

    @cached_property
    def way(self) -> Parts:
        """The references through which it was reached."""
        return self.stated("$ref")

    def stated(self, keyword: str) -> Parts:
        return tuple(part[keyword] for part in self.parts if keyword in part)

    @cached_property
    def types(self) -> list[str]:
        # OpenAPI 3.0's `nullable` is common in tools' schemas, and models heed it.
        typed = [part for part in self.parts if "type" in part]
        stated = [types_of(part) + ["null"] * (part.get("nullable") is True) for part in typed]
        return [
            t for t in _TYPES if all(t in each or (t == "integer" and "number" in each) for each in stated)
        ]

    @cached_property
    def values(self) -> dict[str, Any] | None:
        """All that it accepts, if it lists them."""
        lists = [*self.stated("enum"), *([value] for value in self.stated("const"))]
        if not lists:
            return None
        first, *others = [{_key(value): value for value in each} for each in lists]
        return {
            key: value
            for key, value in first.items()
            if _type_of(value) in self.types and all(key in other for other in others)
        }

    @cached_property
    def properties(self) -> dict[str, Parts]:
        found: dict[str, Parts] = {}
        for part in self.parts:
            for name, schema in properties_of(part).items():
                found[name] = (*found.get(name, ()), schema)
        return found

    @cached_property
    def required(self) -> dict[str, None]:
        return dict.fromkeys(name for part in self.parts for name in required_of(part))

    @cached_property
    def companions(self) -> set[tuple[str, str]]:
        """Each property that needs another, with that one."""
        rules = [rule for each in self.stated("dependentRequired") for rule in each.items()]
        return {(name, other) for name, others in rules for other in others}

    @cached_property
    def tags(self) -> dict[str, str]:
        """Its properties that have one fixed value, by which the branches of a union usually differ."""
        return {
            name: _key(values[0])
            for name, parts in self.properties.items()
            for part in parts
            if isinstance(part, dict)
            and len(values := [part["const"]] if "const" in part else part.get("enum", ())) == 1
        }

    def bound(self, kind: str, keyword: str, exclusive: str, sign: int) -> tuple[float, bool]:
        """The tightest one, and whether it is exclusive, in a form where greater is tighter."""
        bounds = [(sign * each, False) for each in self.stated(keyword)]
        bounds += [(sign * each, True) for each in self.stated(exclusive) if exclusive]
        if kind == "integer":
            bounds = [(math.floor(each) + 1 if beyond else math.ceil(each), False) for each, beyond in bounds]
        return max(bounds, default=(0 if sign > 0 and not exclusive else -math.inf, False))

    def item(self, index: int) -> Parts:
        return tuple(
            prefix[index] if index < len(prefix := part.get("prefixItems", ())) else part.get("items", True)
            for part in self.parts
        )

    def admits(self, key: str, value: Any) -> bool:
        kind = _type_of(value)
        if kind not in self.types or (self.values is not None and key not in self.values):
            return False
        size = len(value) if isinstance(value, str | list | dict) else value
        return all((bound[2] * size, False) >= self.bound(kind, *bound) for bound in _BOUNDS.get(kind, ()))


class _Offer:
    """The new schema's alternatives, indexed so that a long union is not tried branch by branch."""

    def __init__(self, alternatives: list[_Alternative]) -> None:
        self.types = {kind for each in alternatives for kind in each.types}
        self.unlisted = [each for each in alternatives if each.values is None]
        self.listing: dict[str, list[_Alternative]] = {}
        for each in alternatives:
            for key in each.values or ():
                self.listing.setdefault(key, []).append(each)

    def candidates(self, kind: str, old: _Alternative) -> list[_Alternative]:
        """Those that take that type with no list of values, the likeliest first."""
        typed = [each for each in self.unlisted if kind in each.types]
        if len(typed) < 2:
            return typed
        alike = [
            each for each in typed if all(each.tags.get(name, tag) == tag for name, tag in old.tags.items())
        ]
        names = old.properties.keys()
        return sorted(
            alike or typed, key=lambda each: (len(each.properties.keys() ^ names), each.way != old.way)
        )


class _Comparison:
    def __init__(self, old: Schema, new: Schema, max_steps: int) -> None:
        self.old, self.new = old, new
        self.steps_left = max_steps
        self.known: dict[tuple[frozenset[int], frozenset[int]], list[Loss]] = {}

    def spend(self, steps: int = 1) -> None:
        self.steps_left -= steps
        if self.steps_left < 0:
            raise TooIntricate

    def between(self, old: Parts, new: Parts) -> list[Loss]:
        self.spend()
        if all(part is True for part in new):
            return []
        old, new = _followed(self.old, old), _followed(self.new, new)
        pair = (frozenset(map(id, old)), frozenset(map(id, new)))
        if pair not in self.known:
            self.known[pair] = []  # Meeting the pair again, inside itself, adds nothing.
            found: dict[tuple[str, str], list[Any]] = {}
            offered = _Offer(self.alternatives(self.new, new))
            for alternative in self.alternatives(self.old, old):
                for where, kind, detail in self.uncovered(alternative, offered):
                    self.spend(1 + len(detail))
                    found.setdefault((where, kind), []).extend(detail)
            self.known[pair] = [
                Loss(where, kind, tuple({_key(each): each for each in detail}.values()))  # type: ignore[arg-type]
                for (where, kind), detail in list(found.items())[:MAX_LOSSES]
            ]
        return self.known[pair]

    def alternatives(self, schema: Schema, parts: Parts) -> list[_Alternative]:
        found = []
        # Each is the parts so far, and the choices still to make: lists of which one member applies.
        stack: list[tuple[tuple[Json, ...], list[list[Any]]]] = [((), [[part] for part in parts])]
        while stack:
            taken, choices = stack.pop()
            if not choices:
                self.spend(sum(len(part.get(key, ())) for part in taken for key in ("enum", "properties")))
                found.append(_Alternative(taken))
                continue
            for part in reversed(choices[0]):
                self.spend(1 + (len(taken) + len(choices)) // 8)
                if part is True or any(part is each for each in taken):
                    stack.append((taken, choices[1:]))
                elif isinstance(part, dict):
                    inner = [[schema.target(part)]] if "$ref" in part else []
                    inner += [[each] for each in part.get("allOf", ())]
                    inner += [part[keyword] for keyword in ("anyOf", "oneOf") if keyword in part]
                    stack.append(((*taken, part), inner + choices[1:]))
        return found

    def uncovered(self, old: _Alternative, offered: _Offer) -> Iterator[Loss]:
        if old.values is not None:
            yield from self.lost_values(old, old.values, offered)
            return
        for kind in old.types:
            if kind == "integer" and "number" in old.types and "number" in offered.types:
                continue
            self.spend(len(offered.unlisted) * (1 + len(old.properties)) // 16)
            if kind not in offered.types:
                yield Loss("", "type", (kind,))
            elif kind in ("boolean", "null"):
                every: Json = {"null": None} if kind == "null" else {"true": True, "false": False}
                yield from self.lost_values(old, every, offered)
            else:
                attempts = (self.within(kind, old, new) for new in offered.candidates(kind, old))
                yield from self.unless_covered(attempts, Loss("", "rule", ("enum",)))

    def lost_values(self, old: _Alternative, values: Json, offered: _Offer) -> Iterator[Loss]:
        for key, value in values.items():
            near = offered.listing.get(key, []) + offered.unlisted
            self.spend(len(near))
            if not old.admits(key, value):
                continue
            kind = _type_of(value)
            compare = self.within if isinstance(value, list | dict) else self.new_rules
            attempts = (compare(kind, old, new) for new in near if new.admits(key, value))
            yield from self.unless_covered(attempts, Loss("", "values", (value,)))

    def unless_covered(self, attempts: Iterator[Iterator[Loss]], otherwise: Loss) -> list[Loss]:
        """Nothing if some branch of a union loses nothing, else the losses against the first, if any."""
        first: list[Loss] = []
        for attempt in map(list, attempts):
            if not attempt:
                return []
            first = first or attempt
        return first or [otherwise]

    def new_rules(self, kind: str, old: _Alternative, new: _Alternative) -> Iterator[Loss]:
        for keyword in (*_OPAQUE.get(kind, ()), *_ALWAYS_OPAQUE):
            for value in new.stated(keyword):
                before = old.stated(keyword)
                looser = (keyword == "uniqueItems" and not value) or (
                    keyword == "multipleOf"
                    and any(type(b) is type(value) is int and b % value == 0 for b in before)
                )
                if not looser and not any(self.same(keyword, each, value) for each in before):
                    yield Loss("", "rule", (keyword,))

    def same(self, keyword: str, old: Any, new: Any) -> bool:
        """Whether two values of a keyword are equal, and so is all that they refer to."""
        pairs: list[tuple[Any, Any]] = [({keyword: old}, {keyword: new})]
        seen: dict[int, Any] = {}
        while pairs:
            before, after = pairs.pop()
            if before != after:
                return False
            if isinstance(before, dict) and id(before) not in seen:
                seen[id(before)] = before
                twins = dict(walk(after))
                self.spend(len(twins))
                referring = [(part, twins[pointer]) for pointer, part in walk(before) if "$ref" in part]
                pairs += [(self.old.target(one), self.new.target(other)) for one, other in referring]
        return True

    def within(self, kind: str, old: _Alternative, new: _Alternative) -> Iterator[Loss]:
        self.spend()
        for bound in _BOUNDS.get(kind, ()):
            if new.bound(kind, *bound) > old.bound(kind, *bound):
                yield Loss("", "rule", (bound[0],))
        yield from self.new_rules(kind, old, new)
        if kind == "array":
            listed = max(map(len, old.stated("prefixItems") + new.stated("prefixItems")), default=0)
            for index in range(listed + 1):
                yield from self.under(
                    f"[{index}]" if index < listed else "[]", old.item(index), new.item(index)
                )
        elif kind == "object":
            yield from self.within_object(old, new)

    def within_object(self, old: _Alternative, new: _Alternative) -> Iterator[Loss]:
        self.spend(len(old.properties) + len(new.properties) + len(new.required))
        for name, parts in old.properties.items():
            if name in new.properties:
                yield from self.under(f".{name}", parts, new.properties[name])
            else:
                yield Loss(f".{name}", "absent")
        yield from (Loss(f".{name}", "required") for name in new.required if name not in old.required)
        companions = new.companions - old.companions
        if any(name in old.properties and other not in old.required for name, other in companions):
            yield Loss("", "rule", ("dependentRequired",))
        others = old.stated("additionalProperties"), new.stated("additionalProperties")
        if any(isinstance(each, dict) and each for each in others[0]):  # A map, whose every key was in use.
            for name in (name for name in new.properties if name not in old.properties):
                yield from self.under(f".{name}", others[0], new.properties[name])
        unpatterned = old.stated("patternProperties") and not new.stated("patternProperties")
        if False in others[1] and (False not in others[0] or unpatterned):
            yield Loss("", "rule", ("additionalProperties",))
        else:
            yield from self.under(".*", *others)

    def under(self, step: str, old: Parts, new: Parts) -> list[Loss]:
        return [loss._replace(where=step[:100] + loss.where) for loss in self.between(old, new)]
