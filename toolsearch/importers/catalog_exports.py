"""A whole catalog as another API takes it."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from toolsearch.definitions.entries import Function, Namespace, grouped, undeferred
from toolsearch.definitions.jsontext import Json, loads
from toolsearch.definitions.limits import MAX_PER_NAMESPACE
from toolsearch.definitions.names import flat_names, join_path, with_hash
from toolsearch.definitions.schema import Schema
from toolsearch.definitions.text import shortened
from toolsearch.definitions.values import stated
from toolsearch.importers.exports import TEXT_ARGUMENT, to_agents, to_anthropic, to_chat
from toolsearch.importers.key_renames import key_renames
from toolsearch.lint.rules.entries import MAX_DESCRIPTION_CHARS

Format = Literal["responses", "hosted", "agents", "chat", "anthropic", "additional-tools"]

_CONVERTERS = {"agents": to_agents, "chat": to_chat, "anthropic": to_anthropic}
_SEARCH_TOOLS: dict[str, Json] = {
    "hosted": {"type": "tool_search"},
    "agents": {"type": "tool_search"},
    "anthropic": {"type": "tool_search_tool_bm25_20251119", "name": "tool_search_tool_bm25"},
}


@dataclass
class Export:
    value: Json = field(default_factory=dict)
    # By exported path: `path`, and how the arguments changed.
    calls: dict[str, Json] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def export_catalog(
    catalog: Sequence[Function], target: Format, chosen: Sequence[Function] | None = None
) -> Export:
    """Names come from the whole `catalog`, so that they are the same whichever functions are `chosen`."""
    export = Export()
    paths = {function.path for function in (catalog if chosen is None else chosen)}
    if target in _CONVERTERS:
        tools = list(_flat(catalog, paths, target, export))
    else:
        tools = list(_namespaced(catalog, paths, target, export))
    exported = {call["path"] for call in export.calls.values()}
    functions = [function for function in catalog if function.path in exported]
    if target in _SEARCH_TOOLS and not all(function.eager for function in functions):
        tools.insert(0, _SEARCH_TOOLS[target])
    has_programs = any("programmatic" in function.callers for function in functions)
    if has_programs and target in ("responses", "hosted"):
        tools.append({"type": "programmatic_tool_calling"})
    item = {"type": "additional_tools", "role": "developer"} if target == "additional-tools" else {}
    export.value = item | {"tools": tools}
    return export


def _flat(catalog: Sequence[Function], paths: set[str], target: Format, export: Export) -> Iterator[Json]:
    names = flat_names(function.path for function in catalog)
    if any(function.namespace for function in catalog):
        export.notes.append("This API has no namespaces: `namespace.name` is exported as `namespace__name`.")
    for function in (function for function in catalog if function.path in paths):
        if "direct" not in function.callers:  # It is a permission, and this format cannot state it.
            export.notes.append(f"{function.path}: Left out, since only programs may call it.")
            continue
        name = names[function.path]
        while target == "anthropic" and name == _SEARCH_TOOLS[target]["name"]:
            name = with_hash(name, function.path)
        if name != function.path.replace(".", "__"):
            export.notes.append(f"{function.path}: Exported as {name}.")
        definition: Json = loads(function.definition) | {"name": name}
        call: dict[str, Any] = {"path": function.path}
        if definition["type"] == "custom":
            call["text"] = TEXT_ARGUMENT
            export.notes.append(
                f"{function.path}: A function now; its text is the argument `{TEXT_ARGUMENT}`."
            )
        elif target == "anthropic" and (renames := key_renames(Schema(definition["parameters"]))):
            call["keys"] = {new: old for old, new in renames.items()}
            changes = ", ".join(f"`{old}` to `{new}`" for old, new in renames.items())
            export.notes.append(f"{function.path}: Renamed the property {changes}.")
        export.calls[name] = call
        yield _CONVERTERS[target](definition)


def _namespaced(
    catalog: Sequence[Function], paths: set[str], target: Format, export: Export
) -> Iterator[Json]:
    def render(function: Function, namespace: str | None) -> Json:
        export.calls[join_path(namespace, function.name)] = {"path": function.path}
        entry = stated(**loads(function.definition))
        if target == "additional-tools":
            return undeferred(entry)
        return entry | {"defer_loading": target == "hosted" and not function.eager}

    groups = grouped(catalog)
    taken = {function.name for function in catalog} | {namespace.name for namespace, _ in groups if namespace}
    for namespace, members in groups:
        if namespace is None:
            yield from (render(member, None) for member in members if member.path in paths)
            continue
        whole = target == "responses" or len(members) <= MAX_PER_NAMESPACE
        parts = [members] if whole else _split(sorted(members, key=lambda member: member.name))
        for index, part in enumerate(parts):
            name = namespace.name
            while index and name in taken:
                name = with_hash(namespace.name, f"{name}.{part[0].name}")
            taken.add(name)
            if not (part := [member for member in part if member.path in paths]):
                continue
            head = namespace.head if whole else _part_head(namespace, name, part)
            if not whole:
                export.notes.append(
                    f"{namespace.name}: Split; {name} holds {', '.join(m.name for m in part)}."
                )
            yield head | {"tools": [render(member, name) for member in part]}


def _split(members: list[Function]) -> Iterator[list[Function]]:
    """Cuts before the name with the lowest hash, so that a new function moves only its neighbours."""
    hashes = [hashlib.sha256(member.name.encode()).digest() for member in members]
    pending = [(0, len(members))]
    while pending:
        start, end = pending.pop()
        if end - start <= MAX_PER_NAMESPACE:
            yield members[start:end]
        else:
            cut = min(range(start + 1, end), key=hashes.__getitem__)
            pending += [(cut, end), (start, cut)]


def _part_head(namespace: Namespace, name: str, part: list[Function]) -> Json:
    """A hosted search sees only names and descriptions of namespaces, so each part says what it holds."""
    listing = f" Functions: {', '.join(member.name for member in part)}."
    description = shortened(namespace.description, MAX_DESCRIPTION_CHARS - len(listing)) + listing
    return namespace.head | {"name": name, "description": description}
