"""Reading a revision: its list of slots, and the functions that they stand for."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, false, func, or_, select, true

from toolsearch.catalog.access import Grant, not_found
from toolsearch.catalog.database import IN_LIST_SIZE, batches, digest
from toolsearch.catalog.tables import definitions, examples, functions
from toolsearch.definitions.entries import Function, Namespace
from toolsearch.definitions.jsontext import loads


class Slot(NamedTuple):
    """A function in a revision, without its text: enough to compare whole catalogs cheaply."""

    path: str
    digest: str
    namespace_digest: str | None
    eager: bool


class Stored(NamedTuple):
    slot: Slot
    follows: str | None
    since: int


def slots_of(found: Iterable[Function]) -> dict[Slot, Function]:
    digests: dict[Namespace | None, str | None] = {None: None}
    slots = {}
    for function in found:
        namespace = function.namespace
        if namespace and namespace not in digests:
            digests[namespace] = digest(namespace.text)
        slots[Slot(function.path, digest(function.text), digests[namespace], function.eager)] = function
    return slots


def _rows(connection: Connection, project_id: int, revision: int, **match: str) -> Iterator[Stored]:
    """A revision never changes, so this needs no transaction. A row that is closed meanwhile comes twice."""
    row = functions.c
    columns = select(row.path, row.digest, row.namespace_digest, row.eager, row.follows, row.since)
    # Two ranges of one index, so that a long history costs nothing. Without `+ 0` SQLite goes by `since`.
    for alive in (row.until.is_(None), row.until > revision):
        part = columns.filter_by(project_id=project_id, **match).where(alive, row.since + 0 <= revision)
        for path, own, namespace, eager, follows, since in connection.execute(part).all():
            yield Stored(Slot(path, own, namespace, eager), follows, since)


def read_rows(connection: Connection, project_id: int, revision: int) -> list[Stored]:
    """In the catalog's order."""
    after = {stored.follows: stored for stored in _rows(connection, project_id, revision)}
    ordered, path = [], None
    while stored := after.get(path):
        ordered.append(stored)
        path = stored.slot.path
    return ordered


def read_slots(connection: Connection, project_id: int, revision: int, grant: Grant) -> list[Slot]:
    return [row.slot for row in read_rows(connection, project_id, revision) if grant.covers(row.slot.path)]


def read_functions(
    connection: Connection,
    project_id: int,
    slots: Sequence[Slot],
    known: Mapping[Slot, Function] | None = None,
) -> dict[Slot, Function]:
    """In the order of `slots`. Only what is not `known` is fetched and parsed."""
    known = known or {}
    missing = [slot for slot in slots if slot not in known]
    wanted = {slot.digest for slot in missing}
    owners = {slot.namespace_digest for slot in missing if slot.namespace_digest}
    texts: dict[str, bytes] = {}
    stored = select(definitions.c.digest, definitions.c.text).filter_by(project_id=project_id)
    for batch in batches(sorted(wanted | owners)):
        texts.update(
            (key, text) for key, text in connection.execute(stored.where(definitions.c.digest.in_(batch)))
        )
    if len(texts) < len(wanted | owners):
        raise not_found("project")  # It was deleted while we read.
    namespaces: dict[str | None, Namespace] = {key: Namespace.of(loads(texts[key])) for key in owners}
    return {
        slot: known.get(slot)
        or Function.of(loads(texts[slot.digest]), namespaces.get(slot.namespace_digest), texts[slot.digest])
        for slot in slots
    }


def read_function(
    connection: Connection, project_id: int, revision: int, grant: Grant, path: str
) -> Function:
    stored = next(_rows(connection, project_id, revision, path=path), None) if grant.covers(path) else None
    if stored is None:
        raise not_found("function")
    return read_functions(connection, project_id, [stored.slot])[stored.slot]


def with_taught(connection: Connection, project_id: int, found: Collection[Function]) -> list[Function]:
    """The functions as they are searched: with the goals that admins tied to them."""
    taught: dict[str, list[str]] = {}
    listed = select(examples.c.path, examples.c.goal).filter_by(project_id=project_id)
    if len(found) <= IN_LIST_SIZE:
        listed = listed.where(examples.c.path.in_([function.path for function in found]))
    for path, goal in connection.execute(listed.order_by(examples.c.created_at, examples.c.id)):
        taught.setdefault(path, []).append(goal)
    return [
        replace(function, examples=(*function.examples, *taught[function.path]))
        if function.path in taught
        else function
        for function in found
    ]


def in_grant(path: ColumnElement[Any], grant: Grant) -> ColumnElement[bool]:
    """`Grant.covers` in SQL. LIKE would not do: SQLite's ignores case."""
    if grant.namespaces is None:
        return true()
    prefixes: dict[int, list[str]] = {}
    for name in sorted(grant.namespaces):
        prefixes.setdefault(len(name) + 1, []).append(f"{name}.")
    return or_(false(), *(func.substr(path, 1, length).in_(names) for length, names in prefixes.items()))
