"""Errors in data that cannot be stored or sent, or is past a limit."""

from collections.abc import Iterator
from typing import Any

from toolsearch.definitions.jsontext import Json, dumps, loads
from toolsearch.definitions.limits import MAX_JSON_DEPTH, limit_named
from toolsearch.definitions.pointers import pointer_to
from toolsearch.errors import ToolsearchError
from toolsearch.lint.findings import kind_of
from toolsearch.lint.registry import ENTRY, Catalog, CatalogFaults, Entry, Faults, rule

# The rest of what the JSON reader takes is left for the catalogs, items and requests around an entry.
MAX_DATA_DEPTH = 180
_MARGIN = MAX_JSON_DEPTH - MAX_DATA_DEPTH


def stored_form(value: Json) -> tuple[bytes, Json | None]:
    """An entry's JSON and what that reads back as, or None if it would not come back the same."""
    try:
        text = dumps(value)
        plain = loads(b"[" * _MARGIN + text + b"]" * _MARGIN)
    except (ValueError, TypeError, RecursionError):
        return b"", None
    for _ in range(_MARGIN):
        plain = plain[0]
    return text, plain if plain == value else None


@rule("invalid-file", "error", "file")
def invalid_file(error: ToolsearchError) -> Faults:
    """A file is not UTF-8 JSON or YAML in a format that `import` reads.

    That includes a duplicate key, a second YAML document, nesting past 200 levels, and aliases that add more
    than 4 MiB plus ten times the file's size.
    """
    reason = error.details["reason"]
    yield "", reason[:1].upper() + reason[1:].removesuffix(".") + "."


@rule("invalid-data", "error", "unstorable")
def invalid_data(entry: Json) -> Faults:
    r"""A value cannot be stored and sent on as JSON.

    That is a NUL character, half of a surrogate pair, a number that is not finite, data nested more than
    180 levels deep or, from Python, a value such as a tuple, a date or a key that is not text.

    Bad:  {"description": "Read a file.\u0000"}
    Good: {"description": "Read a file."}
    """
    found = False
    for steps, message in _unstorable(entry, (), {id(entry)}):
        found = True
        yield pointer_to(*steps), message
    if not found and stored_form(entry)[1] is None:
        yield "", "This entry does not read back as it was written. Build it from plain JSON values."


def _unstorable(value: Any, steps: tuple[str | int, ...], parents: set[int]) -> Iterator[tuple[Any, str]]:
    if not isinstance(value, dict | list):
        if fault := _scalar_fault(value):
            yield steps, f"This value {fault}"
        return
    if len(steps) >= MAX_DATA_DEPTH:
        yield steps, f"Data is nested more than {MAX_DATA_DEPTH} levels deep here. Flatten it."
        return
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        if isinstance(value, dict) and not isinstance(key, str):
            yield steps, f"A key here is {kind_of(key)}. Write it as text."
        elif isinstance(key, str) and (fault := _scalar_fault(key)):
            yield steps, f"A key here {fault}"
        elif id(inner) in parents:
            yield (*steps, key), "This value contains itself. Use `$ref` for recursion."
        else:
            parents.add(id(inner))
            yield from _unstorable(inner, (*steps, key), parents)
            parents.remove(id(inner))


def _scalar_fault(value: Any) -> str | None:
    if not isinstance(value, str | int | float | None):
        return f"is {kind_of(value)}, which JSON does not have. Convert it."
    try:
        loads(dumps(value))
    except ValueError:
        if isinstance(value, str):
            return "holds half of a surrogate pair. Remove it, or write the whole character."
        return "is a number that JSON cannot hold. Write a finite one, or leave it out."
    return "holds a NUL character. Remove it." if isinstance(value, str) and "\0" in value else None


@rule("function-too-large", "error", *ENTRY)
def function_too_large(entry: Entry) -> Faults:
    """One entry is past the size limit: 256 KiB of JSON, unless `TOOLSEARCH_MAX_FUNCTION_BYTES` is set.

    A namespace is measured without its members. The schemas of an entry this large are not checked.
    """
    if entry.size_bytes > entry.limits.max_function_bytes:
        limit = limit_named(entry.limits, "max_function_bytes")
        yield "", f"This entry is {entry.size_bytes:,} bytes, past {limit}. Split it or shorten it."


@rule("schema-too-deep", "error", "function")
def schema_too_deep(entry: Entry) -> Faults:
    """Schemas are nested past the limit: 64 levels, unless `TOOLSEARCH_MAX_SCHEMA_DEPTH` is set.

    The root is level 1, and each schema inside another adds one. A `$ref` is not followed.
    """
    most = entry.limits.max_schema_depth
    for key, schema in entry.schemas.items():
        if len(schema.nodes) > most and (node := next((n for n in schema.nodes if n.depth > most), None)):
            limit = limit_named(entry.limits, "max_schema_depth")
            yield f"/{key}{node.pointer}", f"Schemas are nested past {limit}. Move inner ones to `$defs`."


@rule("catalog-too-large", "error", "catalog")
def catalog_too_large(catalog: Catalog) -> CatalogFaults:
    """The catalog is past a limit: 100,000 functions or 128 MiB.

    `TOOLSEARCH_MAX_FUNCTIONS` and `TOOLSEARCH_MAX_CATALOG_BYTES` change them. Nothing else is checked in
    a catalog with too many functions.
    """
    limits, functions = catalog.limits, catalog.functions
    room = max(limits.max_functions - len(catalog.elsewhere), 0)
    if len(functions) > room:
        what = f"more functions than {limit_named(limits, 'max_functions')}"
        yield functions[room], "", f"With this one the catalog has {what}. Split it into projects."
    size_bytes = 0
    for entry in catalog.namespaces + functions:
        size_bytes += entry.size_bytes
        if size_bytes > limits.max_catalog_bytes:
            what = f"more bytes than {limit_named(limits, 'max_catalog_bytes')}"
            yield entry, "", f"With this entry the catalog has {what}. Split it into projects."
            break
