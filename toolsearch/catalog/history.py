"""Revisions: who changed what, and when. A key sees only what happened within its grant."""

from sqlalchemy import Connection, select

from toolsearch.catalog.access import Access, not_found
from toolsearch.catalog.publishing import Extent, changed_paths
from toolsearch.catalog.slots import Slot, in_grant, read_functions, read_slots
from toolsearch.catalog.tables import functions, revisions
from toolsearch.definitions.entries import CHANGE_KINDS, Function
from toolsearch.definitions.jsontext import Json
from toolsearch.lint.changes import compare


def read_catalog(connection: Connection, access: Access, revision: int, extent: Extent) -> list[Function]:
    slots = read_slots(connection, access.project.id, revision, access.key.grant)
    within = [slot for slot in slots if extent(slot.path)]
    return list(read_functions(connection, access.project.id, within).values())


def list_revisions(connection: Connection, access: Access, limit: int, before: int | None) -> list[Json]:
    last = access.project.revision if before is None else min(access.project.revision, before - 1)
    listed: list[Json] = []
    span = limit  # It doubles, since a limited key's last revision may lie far back.
    while last > 0 and len(listed) < limit:
        listed += _revisions(connection, access, max(1, last - span + 1), last)
        last, span = last - span, span * 2
    return listed[:limit]


def get_revision(connection: Connection, access: Access, number: int) -> Json:
    found = _revisions(connection, access, number, number) if 0 < number <= access.project.revision else []
    if not found:
        raise not_found("revision")
    old, new = (
        read_functions(
            connection, access.project.id, _touched(connection, access, edge, number, number).get(number, [])
        )
        for edge in ("until", "since")
    )
    changes = compare(list(old.values()), list(new.values()))
    return found[0] | {"changes": [change._asdict() for change in changes]}


def _revisions(connection: Connection, access: Access, first: int, last: int) -> list[Json]:
    closed, opened = (_touched(connection, access, edge, first, last) for edge in ("until", "since"))
    listed = (
        select(revisions)
        .filter_by(project_id=access.project.id)
        .where(revisions.c.number.between(first, last))
    )
    described = []
    for row in connection.execute(listed.order_by(revisions.c.number.desc())):
        kinds = changed_paths(closed.get(row.number, []), opened.get(row.number, []))
        if kinds or access.key.grant.namespaces is None:
            head = {
                "revision": row.number,
                "author": row.author,
                "created_at": row.created_at,
                "action": row.action,
            }
            for kind in CHANGE_KINDS:
                head[kind] = sorted(path for path in kinds if kinds[path] == kind)
            described.append(head)
    return described


def _touched(
    connection: Connection, access: Access, edge: str, first: int, last: int
) -> dict[int, list[Slot]]:
    """The slots that each of these revisions opened (`since`) or closed (`until`)."""
    row = functions.c
    listed = select(row[edge], *(row[field] for field in Slot._fields)).where(
        row.project_id == access.project.id,
        row[edge].between(first, last),
        in_grant(row.path, access.key.grant),
    )
    touched: dict[int, list[Slot]] = {}
    for number, *slot in connection.execute(listed).all():
        touched.setdefault(number, []).append(Slot(*slot))
    return {number: sorted(slots) for number, slots in touched.items()}
