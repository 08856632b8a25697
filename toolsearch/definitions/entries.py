"""A catalog in memory. It is made from entries that have passed the error rules of `lint`."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Self, get_args

from toolsearch.definitions.jsontext import Json, dumps, loads, with_tools
from toolsearch.definitions.names import join_path
from toolsearch.definitions.values import stated, without

EXTENSION = "x-toolsearch"

Caller = Literal["direct", "programmatic"]
CALLERS: tuple[Caller, ...] = get_args(Caller)
DIRECT: tuple[Caller, ...] = ("direct",)

ChangeKind = Literal["added", "changed", "removed"]
CHANGE_KINDS: tuple[str, ...] = get_args(ChangeKind)


@dataclass(frozen=True, slots=True)
class Namespace:
    name: str
    description: str
    text: bytes  # The entry as written, with `tools` emptied.
    ours: Json = field(compare=False)  # Its `x-toolsearch`, parsed once for all its members.
    opening: bytes = field(compare=False, init=False)  # The JSON of `head`, up to the value of `tools`.

    def __post_init__(self) -> None:
        object.__setattr__(self, "opening", with_tools(self.head, b"")[:-1])

    @classmethod
    def of(cls, entry: Json) -> Self:
        return cls(entry["name"], entry["description"], dumps({**entry, "tools": []}), ours_of(entry))

    @property
    def entry(self) -> Json:
        entry: Json = loads(self.text)
        return entry

    @property
    def head(self) -> Json:
        """What the model sees of it, less its members."""
        return {"type": "namespace", "name": self.name, "description": self.description}


@dataclass(frozen=True, slots=True)
class Function:
    """A `function` or `custom` entry. Its JSON is held as bytes: a tenth of the memory, and ready to send."""

    path: str
    name: str
    namespace: Namespace | None
    text: bytes  # The entry as stored.
    definition: bytes  # The entry as the model sees it.
    eager: bool
    callers: tuple[str, ...]
    read_only: bool
    requires: tuple[str, ...]
    examples: tuple[str, ...]

    @classmethod
    def of(cls, entry: Json, namespace: Namespace | None = None, text: bytes | None = None) -> Self:
        """From an entry that is filled in."""
        text = text or dumps(entry)
        ours = ours_of(entry, namespace)
        return cls(
            path=join_path(namespace.name if namespace else None, entry["name"]),
            name=entry["name"],
            namespace=namespace,
            text=text,
            definition=dumps(without(entry, EXTENSION)) if EXTENSION in entry else text,
            eager=not entry["defer_loading"],
            callers=tuple(entry.get("allowed_callers") or DIRECT),
            read_only=ours.get("read_only", False),
            requires=tuple(ours.get("requires", ())),
            examples=tuple(ours.get("examples", ())),
        )

    @property
    def entry(self) -> Json:
        """A fresh copy, parsed on each use."""
        entry: Json = loads(self.text)
        return entry


def ours_of(entry: Json, namespace: Namespace | None = None) -> Json:
    """An entry's `x-toolsearch`. A member inherits from its namespace the keys that it does not set."""
    return (namespace.ours if namespace else {}) | (entry.get(EXTENSION) or {})


def undeferred(entry: Json) -> Json:
    """An entry for an `additional_tools` item, where there is no search to wait for."""
    if entry["type"] == "namespace":
        return entry | {"tools": [*map(undeferred, entry["tools"])]}
    return without(entry, "defer_loading")


def defers_by_default(siblings: Iterable[Any]) -> bool:
    """As in the Responses API, a list that marks some functions deferred leaves the others eager."""
    return not any(isinstance(entry, dict) and entry.get("defer_loading") is True for entry in siblings)


def filled_in(entry: Json, deferred: bool = True) -> Json:
    """The entry with what the model API needs stated. The SDKs write null for what is left out."""
    defaults: Json = {"defer_loading": deferred}
    if entry["type"] == "function":
        closed: Json = {"required": [], "additionalProperties": False} if entry.get("strict") else {}
        defaults = {"parameters": {"type": "object", "properties": {}, **closed}, "strict": False} | defaults
    return entry | {key: value for key, value in defaults.items() if entry.get(key) is None}


def functions_of(entries: Sequence[Json], namespace: Namespace | None = None) -> Iterator[Function]:
    """The functions of a catalog's `tools` list, in their order."""
    deferred = defers_by_default(entries)
    for entry in entries:
        if entry["type"] == "namespace":
            yield from functions_of(entry["tools"], Namespace.of(entry))
        else:
            yield Function.of(filled_in(entry, deferred), namespace)


def grouped(functions: Iterable[Function]) -> list[tuple[Namespace | None, list[Function]]]:
    """Top-level entries in order: a namespace stands where its first function does."""
    groups: dict[tuple[bool, str], tuple[Namespace | None, list[Function]]] = {}
    for function in functions:
        namespace = function.namespace
        key = (namespace is None, namespace.name if namespace else function.name)
        groups.setdefault(key, (namespace, []))[1].append(function)
    return list(groups.values())


def entries_of(
    functions: Iterable[Function], render: Callable[[Function], Json] = lambda function: function.entry
) -> list[Json]:
    """The reverse of `functions_of`."""
    return [
        namespace.entry | {"tools": [render(member) for member in members]}
        if namespace
        else render(members[0])
        for namespace, members in grouped(functions)
    ]


def version_of(definition: Json) -> str:
    """Tells a definition from its edits, whatever name it was loaded under and however it was kept."""
    content = stated(**without(definition, "name", "defer_loading", EXTENSION))
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]
