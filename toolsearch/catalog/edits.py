"""The writes that a key can ask for, each as an extent and its checked content."""

from typing import Any

from toolsearch.catalog.access import Grant, not_found
from toolsearch.catalog.publishing import Before, Content, Edit, Extent
from toolsearch.catalog.slots import Slot, read_functions, read_slots
from toolsearch.definitions.entries import Namespace, entries_of, functions_of
from toolsearch.definitions.limits import Limits
from toolsearch.definitions.names import split_path
from toolsearch.errors import ToolsearchError
from toolsearch.lint import check_entry, refuse_errors, require_valid


def replace_catalog(grant: Grant, entries: Any, prefix: str, limits: Limits) -> Edit:
    def content(before: Before) -> Content:
        findings = require_valid(entries, prefix=prefix, limits=limits, elsewhere=_elsewhere(before))
        functions = list(functions_of(entries))
        if outside := [function.path for function in functions if not grant.covers(function.path)]:
            message = (
                f"This key may publish only the namespaces {grant.listed()}, and {outside[0]} is not in one."
            )
            raise ToolsearchError("forbidden", message)
        return Content(functions, findings)

    return Edit("put catalog", grant.covers, content)


def restore(grant: Grant, revision: int, limits: Limits) -> Edit:
    def content(before: Before) -> Content:
        if not 0 < revision <= before.project.revision:
            raise not_found("revision")
        slots = read_slots(before.connection, before.project.id, revision, grant)
        functions = list(read_functions(before.connection, before.project.id, slots).values())
        # What was valid then may clash with the rest of today's catalog, or break today's rules.
        require_valid(entries_of(functions), limits=limits, warnings=False, elsewhere=_elsewhere(before))
        return Content(functions, [])

    return Edit(f"restore {revision}", grant.covers, content)


def put_namespace(grant: Grant, name: str, entry: Any, limits: Limits) -> Edit:
    def content(before: Before) -> Content:
        findings = refuse_errors(check_entry(entry, limits=limits, elsewhere=_elsewhere(before)))
        if entry["type"] != "namespace" or entry["name"] != name:
            raise _mismatch("namespace", name)
        return Content(list(functions_of([entry])), findings)

    return Edit(f"put namespace {name}", namespace_extent(grant, name), content)


def put_function(grant: Grant, path: str, entry: Any, limits: Limits) -> Edit:
    owner, name = split_path(path)

    def content(before: Before) -> Content:
        namespace = _stored_namespace(before, owner) if owner else None
        head = namespace.entry if namespace else None
        findings = refuse_errors(
            check_entry(entry, namespace=head, limits=limits, elsewhere=_elsewhere(before))
        )
        if entry["type"] == "namespace" or entry["name"] != name or path.startswith("."):
            raise _mismatch("function or custom tool", name)
        return Content(list(functions_of([entry], namespace)), findings)

    return Edit(f"put function {path}", function_extent(grant, path), content)


def remove(kind: str, name: str, extent: Extent) -> Edit:
    """A namespace goes with its last function, since the model API refuses an empty one."""

    def content(before: Before) -> Content:
        if not before.inside:
            raise not_found(kind)
        return Content([], [])

    return Edit(f"delete {kind} {name}", extent, content)


def namespace_extent(grant: Grant, name: str) -> Extent:
    prefix = f"{name}."
    if not grant.covers(prefix):
        raise not_found("namespace")
    return lambda path: path.startswith(prefix)


def function_extent(grant: Grant, path: str) -> Extent:
    if not grant.covers(path):
        raise not_found("function")
    return lambda other: other == path


def _stored_namespace(before: Before, name: str) -> Namespace | None:
    members: list[Slot] = before.inside or [s for s in before.outside if s.path.startswith(f"{name}.")][:1]
    if not members:
        raise ToolsearchError(
            "not_found", "No such namespace. Put the whole namespace first, with its description."
        )
    return read_functions(before.connection, before.project.id, members)[members[0]].namespace


def _elsewhere(before: Before) -> list[tuple[str, bool]]:
    """What a write is checked against. A finding must not tell a key what lies outside its grant."""
    return [(slot.path, slot.eager) for slot in before.outside if before.grant.covers(slot.path)]


def _mismatch(kind: str, name: str) -> ToolsearchError:
    return ToolsearchError("invalid_request", f"The body must be the {kind} that the route names: {name!r}.")
