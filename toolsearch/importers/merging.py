"""Imported functions joined with each other, and with the catalog that they are imported into."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from toolsearch.definitions.entries import EXTENSION, defers_by_default, filled_in, version_of
from toolsearch.definitions.jsontext import Json
from toolsearch.definitions.names import with_hash
from toolsearch.definitions.values import mapping, picked, without
from toolsearch.importers.naming import derived_description, derived_namespace
from toolsearch.importers.repairs import Item, Report
from toolsearch.importers.translated import Translated

Owner = tuple[str, str] | None  # A source's type and label; None for what an author wrote.
Key = tuple[str | None, str]

# Those that an import writes only sometimes. Any other that it does not write is an author's.
_SOURCE_KEYS = ("read_only_hint", "content_type", "body_required", "credentials", "nested_credentials")


def existing_items(entries: Sequence[Json], namespace: Json | None = None) -> Iterator[Item]:
    deferred = defers_by_default(entries)
    for entry in entries:
        if entry["type"] == "namespace":
            yield from existing_items(entry["tools"], entry)
        else:
            yield Item(namespace, entry, deferred)


def owner(item: Item) -> Owner:
    source = item.source
    return (source["type"], str(source.get("server"))) if source.get("type") in ("mcp", "http") else None


def identity(item: Item) -> tuple[Any, ...] | None:
    """What a function stands for, whatever its path."""
    whose = owner(item)
    return whose and (*whose, *(str(item.source.get(key)) for key in ("tool", "method", "route")))


def _is_derived(item: Item) -> bool:
    source = item.translated
    return bool(source and not source.namespace and item.key[0] in source.derived and owner(item))


def separate_namespaces(imported: list[Item], existing: list[Item], report: Report) -> None:
    """Renames a namespace that we derived where another source or an author has that name."""
    owners: dict[str, set[Owner]] = {}
    for item in [*existing, *(item for item in imported if not _is_derived(item))]:
        namespace, name = item.key
        owners.setdefault(namespace or name, set()).add(owner(item) if namespace else None)
    moved: dict[tuple[Owner, str], Json] = {}
    for item in filter(_is_derived, imported):
        whose, head = owner(item), item.namespace
        assert whose and head
        name, label = head["name"], whose[1]
        if (whose, name) not in moved:
            second = derived_namespace(f"{name}_imported" if name == label else f"{label}_{name}")
            choices = [name, second, with_hash(name, repr(whose))]
            held = [choice for choice in choices if whose in owners.get(choice, ())]
            chosen = [*held, *(choice for choice in choices if choice not in owners), choices[-1]][0]
            owners.setdefault(chosen, set()).add(whose)
            moved[whose, name] = head | {"name": chosen}
            if chosen != name:
                report.notes.append(f"{chosen}: Named so because {name} is taken.")
        item.namespace = moved[whose, name]


def refuse_duplicates(imported: list[Item], existing: list[Item], report: Report) -> None:
    """Of two different functions with one path, neither can be chosen for the author."""
    held = {item.key: owner(item) for item in existing}
    by_key: dict[Key, list[Item]] = {}
    for item in imported:
        if not item.refused:
            by_key.setdefault(item.key, []).append(item)
    for key, (first, *others) in by_key.items():
        if any(other.entry != first.entry for other in others):
            for item in (first, *others):
                report.refuse(
                    item, "/name", "Different functions have this name. Rename one. [duplicate-name]"
                )
        elif held.get(key, owner(first)) != owner(first):
            for item in (first, *others):
                message = "The catalog has a function of this name from another source. [duplicate-name]"
                report.refuse(item, "/name", message)
        elif others:
            report.notes.append(f"{first.path}: Kept one of {len(others) + 1} identical definitions.")


def merged(
    imported: list[Item], existing: list[Item], sources: Sequence[Translated], notes: list[str]
) -> list[list[Item]]:
    """The catalog's functions, grouped as its top-level entries. A refused one leaves its last version in."""
    by_key = {item.key: item for item in existing}
    by_identity = {identity(item): item for item in existing if owner(item)}
    listed_in_full = {(source.kind, source.label) for source in sources if source.kind}
    # A list names no source. It owns a namespace that it declares and shares a function with.
    authored = {item.key[0] for item in imported if item.key in by_key and not owner(item)} - {None}
    spared = {mark for item in imported if item.refused for mark in (item.key, identity(item)) if mark}

    arrived: dict[Key, Item] = {}
    for item in (item for item in imported if not item.refused):
        before = by_identity.get(identity(item)) or by_key.get(item.key)
        arrived.setdefault(
            item.key, replace(item, entry=_with_settings(item, before, notes)) if before else item
        )
    result: dict[Key, Item] = {}
    for key, item in arrived.items():
        if key in by_key and version_of(filled_in(by_key[key].entry)) != version_of(item.entry):
            notes.append(f"{item.path}: Updated from its source.")
    for key, item in by_key.items():
        whose = owner(item)
        covered = whose in listed_in_full if whose else key[0] in authored
        if key in arrived or not covered or key in spared or identity(item) in spared:
            result[key] = item
        else:
            notes.append(f"{item.path}: Removed, since its source no longer has it under this path.")
    return _grouped((result | arrived).values(), existing, notes)


def _with_settings(item: Item, before: Item, notes: list[str]) -> Json:
    """The new definition, with what an author set on the old one."""
    entry: Json = item.entry
    kept = {"defer_loading": before.deferred} | picked(before.entry, "defer_loading", "allowed_callers")
    if entry.get("allowed_callers") not in (None, kept.get("allowed_callers", entry.get("allowed_callers"))):
        notes.append(f"{item.path}: Kept the catalog's `allowed_callers`; the source's differ.")
    old, new = mapping(before.entry.get(EXTENSION)), mapping(entry.get(EXTENSION))
    theirs = without(old, "source")
    hinted = before.source.get("read_only_hint") is True or before.source.get("method") in ("GET", "HEAD")
    if hinted and old.get("read_only") is True:
        del theirs["read_only"]  # It was the source's word, and follows the source.
    elif hinted and "read_only" not in old:
        new = without(new, "read_only")
    ours = new | theirs
    if "source" in old:  # Authors may keep data of their own there.
        extra = without(before.source, *_SOURCE_KEYS) if "source" in new else before.source
        ours["source"] = item.source | without(extra, *item.source)
    ours = {key: ours[key] for key in [*old, *ours] if key in ours}
    return entry | kept | ({EXTENSION: ours} if ours else {})


def _grouped(items: Iterable[Item], existing: list[Item], notes: list[str]) -> list[list[Item]]:
    """Each group's first item carries the namespace entry to write."""
    heads = {item.key[0]: item.namespace for item in existing}
    groups: dict[tuple[bool, str], list[Item]] = {}
    for item in items:
        groups.setdefault((item.namespace is None, item.key[0] or item.key[1]), []).append(item)
    for group in groups.values():
        if (name := group[0].key[0]) is None:
            continue
        offered = list({id(i.namespace): i.namespace for i in group if i.translated and i.namespace}.values())
        if len(offered) > 1:
            notes.append(f"{name}: Merged {len(offered)} declarations of the namespace.")
        telling = [head for head in offered if head["description"] != derived_description(name)]
        head = heads.get(name) or (telling or offered)[0]
        # What a namespace's `x-toolsearch` says holds for the members that were declared with it.
        if len({repr(each.get(EXTENSION)) for each in offered}) > 1:
            head = head if name in heads else without(head, EXTENSION)
            group[:] = [_inheriting(item) for item in group]
        group[0] = replace(group[0], namespace=head)
    return list(groups.values())


def _inheriting(item: Item) -> Item:
    inherited = mapping(mapping(item.namespace).get(EXTENSION)) if item.translated else {}
    ours = inherited | mapping(item.entry.get(EXTENSION))
    return replace(item, entry=item.entry | {EXTENSION: ours}) if inherited else item


def entries_in(groups: list[list[Item]]) -> list[Json]:
    top_level = iter(_stating_deferral([group[0] for group in groups if group[0].namespace is None]))
    return [
        group[0].namespace | {"tools": _stating_deferral(group)} if group[0].namespace else next(top_level)
        for group in groups
    ]


def _stating_deferral(items: list[Item]) -> list[Json]:
    """A new sibling that says `defer_loading: true` must not make an author's silent function eager."""
    now = defers_by_default(item.entry for item in items)
    return [
        item.entry | {"defer_loading": item.deferred}
        if item.entry.get("defer_loading") is None and item.deferred != now
        else item.entry
        for item in items
    ]
