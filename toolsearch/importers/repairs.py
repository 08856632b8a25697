"""A translated source as functions that pass the error rules, and problems where that would take a guess."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from toolsearch import lint
from toolsearch.definitions.entries import EXTENSION, defers_by_default, filled_in
from toolsearch.definitions.jsontext import Json
from toolsearch.definitions.limits import Limits
from toolsearch.definitions.names import NAME
from toolsearch.definitions.text import shortened
from toolsearch.definitions.values import copied, mapping, without
from toolsearch.importers.naming import derived_description, renamed
from toolsearch.importers.root_repairs import repair_root
from toolsearch.importers.schema_editing import add_description, subschemas
from toolsearch.importers.schema_repairs import repair_schema
from toolsearch.importers.translate import is_built_in
from toolsearch.importers.translated import Translated
from toolsearch.lint.findings import shown, suggestion
from toolsearch.lint.registry import CALLABLE, RULES
from toolsearch.lint.rules.entries import KEYS, MAX_DESCRIPTION_CHARS, OUR_KEYS

_FOR_MEMBERS = ("defer_loading", "allowed_callers")
_BEYOND_REPAIR = {"invalid-data", "function-too-large", "schema-too-deep"}
_NUL = re.compile(r"(?<!\\)((?:\\\\)*)\\?\x00")  # With the backslash that escapes it, if any.
_ANY_FUNCTION = {"type": "function", "name": "-"}


class Problem(NamedTuple):
    place: str  # FILE:LINE:COLUMN
    path: str | None
    message: str


@dataclass(eq=False)
class Item:
    """A function on its way into a catalog."""

    namespace: Json | None  # The entry, whatever its `tools` holds.
    entry: Any
    deferred: bool = True  # What a missing `defer_loading` meant where it stood.
    translated: Translated | None = None  # None if it comes from the file that we import to.
    pointer: str = ""
    refused: bool = False

    @property
    def key(self) -> tuple[str | None, str]:
        namespace = str(self.namespace.get("name")) if self.namespace else ""
        return namespace or None, str(mapping(self.entry).get("name"))

    @property
    def path(self) -> str:
        return ".".join(filter(None, self.key))

    @property
    def source(self) -> Json:
        return mapping(mapping(mapping(self.entry).get(EXTENSION)).get("source"))


@dataclass
class Report:
    notes: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)

    def refuse(self, item: Item, pointer: str, message: str) -> None:
        item.refused = True
        assert item.translated
        place = item.translated.place(item.pointer + pointer)
        self.problems.append(Problem(place, item.path if "name" in mapping(item.entry) else None, message))


def repaired_items(translated: Translated, limits: Limits, report: Report) -> list[Item]:
    """Every function of a source. Those that `lint` still refuses are marked, and named in the report."""
    if not isinstance(translated.entries, list):
        raise translated.document.error(translated.origin(""), "`tools` must be a list.")
    report.notes += [f"{translated.document.name}: {note}" for note in translated.notes]
    items = list(_items(translated, report))
    for item in items:
        errors = _errors(item, limits)
        if any(error.code == "invalid-data" for error in errors) and (changed := _without_nul(item.entry)):
            item.entry = changed
            errors = _errors(item, limits)
            report.notes.append(
                f"{item.path}: Escaped NUL characters in patterns, and took them out of prose."
            )
        if errors and isinstance(item.entry, dict) and _BEYOND_REPAIR.isdisjoint(e.code for e in errors):
            changes = list(_repair(item, limits))
            if not (errors := _errors(item, limits)):
                report.notes += [f"{item.path}: {change}" for change in changes]
        for error in errors:
            message = translated.reasons.get(translated.origin(item.pointer + error.pointer), error.message)
            report.refuse(item, error.pointer, f"{message} [{error.code}]")
        if not errors:
            _fill_in(item, report)
    return items


def _without_nul(entry: Json) -> Json | None:
    """None if it has none that can go. In a name or a value, one means something."""
    changed = copied(entry)
    schemas = subschemas(changed.get("parameters")) + subschemas(changed.get("output_schema"))
    for holder in [changed, *schemas]:
        for key, stand_in in {"description": "", "title": "", "pattern": r"\\x00"}.items():
            if isinstance(holder.get(key), str):
                holder[key] = _NUL.sub(rf"\1{stand_in}", holder[key])
    return changed if changed != entry else None


def _errors(item: Item, limits: Limits) -> list[lint.Finding]:
    return lint.check_entry(item.entry, namespace=item.namespace, limits=limits, warnings=False)


def _items(translated: Translated, report: Report) -> Iterator[Item]:
    chosen = translated.namespace and {
        "type": "namespace",
        "name": translated.namespace,
        "description": derived_description(translated.namespace),
    }

    def members(entries: list[Any], pointer: str, namespace: Json | None, shared: Json) -> Iterator[Item]:
        deferred = defers_by_default(entries)
        for index, entry in enumerate(entries):
            item = Item(namespace, entry, deferred, translated, f"{pointer}/{index}")
            if is_built_in(entry):
                report.notes.append(
                    f"{translated.document.name}: Left out the built-in tool {shown(entry['type'])}."
                )
            elif not pointer and mapping(entry).get("type") == "namespace":
                yield from namespaced(entry, item)
            else:
                item.entry = entry | without(shared, *entry) if isinstance(entry, dict) else entry
                yield item

    def namespaced(entry: Json, whole: Item) -> Iterator[Item]:
        whole.namespace = None
        if entry.get("tools") == []:
            report.notes.append(f"{whole.path}: Left out the namespace, which has no functions.")
            return
        tools = entry.get("tools")
        head = entry | {"tools": [_ANY_FUNCTION] if isinstance(tools, list) else tools}
        shared = {key: head.pop(key) for key in _FOR_MEMBERS if head.get(key) is not None}
        changes = [f"Moved `{key}` to the namespace's functions." for key in shared]
        changes += _repair_head(head)
        if errors := lint.check_entry(head, warnings=False):
            for error in errors:
                report.refuse(whole, error.pointer, f"{error.message} [{error.code}]")
            return
        report.notes += [f"{head['name']}: {change}" for change in changes]
        for item in members(entry["tools"], f"{whole.pointer}/tools", head, shared):
            if head["name"] != entry["name"] and isinstance(item.entry, dict):
                item.entry = _with_source(item.entry, namespace=entry["name"], name=item.entry.get("name"))
            yield item

    yield from members(translated.entries, "", chosen or None, {})


def _with_source(entry: Json, **originals: Any) -> Json:
    """Keeps the names that the application knows a function by, where no source says how to call it."""
    ours = entry.get(EXTENSION) or {}
    if not isinstance(ours, dict) or "source" in ours:
        return entry
    return entry | {EXTENSION: ours | {"source": {"type": "renamed", **originals}}}


def _repair_head(head: Json) -> Iterator[str]:
    name, description = head.get("name"), head.get("description")
    if not isinstance(name, str) or not name.strip():
        return
    if not NAME.fullmatch(name):
        head["name"] = renamed(name)
        yield f"Renamed the namespace {shown(name)}."
    if description is None or (isinstance(description, str) and not description.strip()):
        head["description"] = derived_description(name)
        yield "Gave the namespace a description made from its name."
    elif isinstance(description, str) and len(description) > MAX_DESCRIPTION_CHARS:
        head["description"] = shortened(description.strip(), MAX_DESCRIPTION_CHARS)
        yield f"Cut the namespace's description to {MAX_DESCRIPTION_CHARS:,} characters."
    yield from _drop_unknown_keys(head)


def _drop_unknown_keys(entry: Json) -> Iterator[str]:
    """A key that may be a misspelling, or may hold the schema, stays in to be refused."""
    known = KEYS[entry["type"]]
    for key in [key for key in entry if key not in known]:
        if key in OUR_KEYS and OUR_KEYS[key].fits(entry[key]) and key not in mapping(entry.get(EXTENSION)):
            entry[EXTENSION] = mapping(entry.get(EXTENSION)) | {key: entry.pop(key)}
            yield f"Moved `{key}` under `{EXTENSION}`."
        elif entry[key] is None or not (
            suggestion(key, known) or {"properties", "name"} & mapping(entry[key]).keys()
        ):
            del entry[key]
            yield f"Removed the key {shown(key)}, which the API refuses."


def _repair(item: Item, limits: Limits) -> Iterator[str]:
    entry = item.entry = copied(item.entry)
    if entry.get("type") is None and "name" in entry:
        entry = item.entry = {"type": "function"} | without(entry, "type")
        yield "Added the type `function`."
    if entry.get("type") not in CALLABLE:
        return
    if isinstance(name := entry.get("name"), str) and name.strip() and not NAME.fullmatch(name):
        entry = item.entry = _with_source(entry, name=name) | {"name": renamed(name)}
        yield f"Renamed from {shown(name)}, which `source` keeps."
    for key in ("input_schema", "inputSchema"):
        if key in entry and entry["type"] == "function" and entry.get("parameters") is None:
            entry["parameters"] = entry.pop(key)
            yield f"Renamed `{key}` to `parameters`."
    yield from _drop_unknown_keys(entry)
    if entry["type"] != "function":
        return
    if entry.get("parameters") == []:  # How PHP writes an empty object.
        entry["parameters"] = {}

    faulty = {
        e.pointer.split("/")[1] for e in _errors(item, limits) if e.pointer and not _only_when_strict(e)
    }
    for key in ("parameters", "output_schema"):
        if key in faulty and isinstance(schema := entry[key], dict):
            for pointer, change in repair_schema(schema, needs_items=key == "parameters"):
                yield f"{key}{pointer}: {change}"
    if "parameters" in faulty and isinstance(entry["parameters"], dict):
        changes, rules = repair_root(entry["parameters"])
        yield from changes
        for rule in rules if isinstance(entry.get("description") or "", str) else ():
            add_description(entry, rule)

    errors = _errors(item, limits)
    if any(error.pointer.startswith("/output_schema") for error in errors):
        del entry["output_schema"]
        yield "Left out `output_schema`, which cannot be repaired; calls do not depend on it."
    # Closing a schema to suit strict mode would refuse arguments that it took before.
    if codes := dict.fromkeys(error.code for error in errors if _only_when_strict(error)):
        entry["strict"] = False
        yield f"Turned `strict` off: strict mode refuses this schema ({', '.join(codes)})."


def _only_when_strict(error: lint.Finding) -> bool:
    return RULES[error.code].scopes == ("strict",)


def _fill_in(item: Item, report: Report) -> None:
    entry, source = item.entry, item.source
    if entry["type"] == "function" and entry.get("strict") is None:
        report.notes.append(f"{item.path}: Set `strict: false`, so that optional arguments stay optional.")
    if source.get("type") == "http" and "description" not in entry:
        words = entry["name"].replace("_", " ").replace("-", " ")
        described = {
            "description": f"{words[:1].upper()}{words[1:]} ({source.get('method')} {source.get('route')})."
        }
        entry = {"type": entry["type"], "name": entry["name"]} | described | entry
    filled = filled_in(entry, item.deferred)
    ours = {EXTENSION: filled[EXTENSION]} if EXTENSION in filled else {}
    item.entry = without(filled, EXTENSION) | ours if filled != entry else entry
