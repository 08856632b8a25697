"""Errors in how entries stand to each other."""

from collections import Counter

from toolsearch.definitions.limits import MAX_PER_NAMESPACE
from toolsearch.definitions.names import split_path
from toolsearch.lint.findings import shown
from toolsearch.lint.registry import Catalog, CatalogFaults, rule


@rule("duplicate-name", "error", "catalog")
def duplicate_name(catalog: Catalog) -> CatalogFaults:
    """Two namespaces have one name, or two functions in one namespace or at the top level do.

    Functions in different namespaces may share a name.

    Bad:  [{"type": "function", "name": "lookup"}, {"type": "function", "name": "lookup"}]
    Good: [{"type": "function", "name": "find_plant"}, {"type": "function", "name": "find_tide"}]
    """
    names = set()
    for entry in catalog.namespaces:
        if entry.name is not None and entry.name in names:
            advice = "Put its functions in one entry, or rename one."
            yield entry, "/name", f"The namespace {shown(entry.name)} is a duplicate. {advice}"
        names.add(entry.name)
    taken: set[tuple[str | None, str]] = {split_path(path) for path, _ in catalog.elsewhere}
    for entry in catalog.functions:
        if entry.name is not None:
            key = ((entry.namespace.name or entry.namespace.pointer) if entry.namespace else None, entry.name)
            if key in taken:
                where = "in this namespace" if entry.namespace else "at the top level"
                message = f"The name {shown(entry.name)} is a duplicate {where}. Rename or remove one."
                yield entry, "/name", message
            taken.add(key)


@rule("name-clash", "error", "catalog")
def name_clash(catalog: Catalog) -> CatalogFaults:
    """A function is named like its own namespace, or a top-level function like any namespace.

    The model calls a top-level function with its own name as the namespace, so calls would be ambiguous.

    Bad:  {"name": "rooms", "tools": [{"type": "function", "name": "rooms"}]}
    Good: {"name": "rooms", "tools": [{"type": "function", "name": "list_rooms"}]}
    """
    stored = [split_path(path) for path, _ in catalog.elsewhere]
    namespaces = {entry.name for entry in catalog.namespaces} | {namespace for namespace, _ in stored}
    for entry in catalog.functions:
        rivals = (entry.namespace.name,) if entry.namespace else namespaces
        if entry.name is not None and entry.name in rivals:
            whose = "its" if entry.namespace else "a"
            message = f"The function {shown(entry.name)} is named like {whose} namespace. Rename one."
            yield entry, "/name", message
    top_level = {name for namespace, name in stored if namespace is None}
    for entry in catalog.namespaces:
        if entry.name in top_level:
            yield entry, "/name", f"A top-level function is also named {shown(entry.name)}. Rename one."


@rule("too-many-eager", "error", "catalog")
def too_many_eager(catalog: Catalog) -> CatalogFaults:
    """A namespace has more than nine eager functions.

    They all go in the request together, and nothing that we send holds more than nine of one namespace.
    """
    counts = Counter(split_path(path)[0] for path, eager in catalog.elsewhere if eager)
    reported = set()
    for entry in catalog.functions:
        if entry.eager and entry.namespace:
            name = entry.namespace.name
            counts[name] += 1
            if counts[name] > MAX_PER_NAMESPACE and name not in reported:
                reported.add(name)
                what = f"With this one {shown(name)} has more than {MAX_PER_NAMESPACE} eager functions."
                yield entry, "", f"{what} Set `defer_loading: true` on some, or split the namespace."
