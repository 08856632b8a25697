"""Writes to a catalog. Each replaces the functions within some extent, and all go through `Publisher`."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, insert, update

from toolsearch.catalog.access import Access, Grant, Project, confirm_key
from toolsearch.catalog.database import Database, batches, insert_new, now
from toolsearch.catalog.embedding_queue import EmbeddingQueue, Texts
from toolsearch.catalog.slots import Slot, Stored, read_functions, read_rows, slots_of
from toolsearch.catalog.tables import definitions, functions, revisions
from toolsearch.catalog.tenancy import advance, lock_project, read_project
from toolsearch.definitions.entries import Function
from toolsearch.definitions.names import split_path
from toolsearch.errors import ToolsearchError
from toolsearch.lint import Finding
from toolsearch.lint.changes import Change, compare

Extent = Callable[[str], bool]  # By path.


class Before(NamedTuple):
    """The catalog that an edit meets."""

    connection: Connection
    project: Project
    grant: Grant
    inside: list[Slot]  # What the edit replaces.
    outside: list[Slot]


class Content(NamedTuple):
    functions: list[Function]
    findings: list[Finding]


class Edit(NamedTuple):
    action: str
    covers: Extent
    content: Callable[[Before], Content]  # What the extent will hold; raises if that is not valid.


class Published(NamedTuple):
    project: Project
    counts: Counter[str]
    findings: list[Finding]
    paths: frozenset[str]  # What the extent now holds.


@dataclass(frozen=True)
class _Prepared:
    edits: int
    closed: list[Stored]
    opened: list[tuple[Slot, str | None]]
    definitions: dict[str, bytes]
    texts: Texts
    counts: Counter[str]
    findings: list[Finding]
    paths: frozenset[str]


@dataclass(frozen=True)
class Publisher:
    database: Database
    queue: EmbeddingQueue | None
    access: Access
    max_functions: int
    if_match: Collection[str] | None = None  # Revisions, of which the current one must be one.

    def publish(self, edit: Edit) -> Published:
        """All or nothing. The slow part runs before the lock, and again only if another write came between."""
        with self.database.read() as connection:
            prepared = self._prepare(connection, read_project(connection, self.access.project), edit)
        with self.database.write() as connection:
            project = lock_project(connection, self.access.project)
            confirm_key(connection, self.access.key)
            if project.edits != prepared.edits:
                prepared = self._prepare(connection, project, edit)
            if prepared.closed or prepared.opened:
                project = advance(connection, project, "revision", "edits")
                revision = {
                    "number": project.revision,
                    "author": self.access.key.author,
                    "action": edit.action,
                }
                connection.execute(
                    insert(revisions), {"project_id": project.id, "created_at": now(), **revision}
                )
                _store(connection, project, prepared)
                if self.queue:
                    self.queue.enqueue(connection, project, prepared.texts)
        return Published(project, prepared.counts, prepared.findings, prepared.paths)

    def plan(self, edit: Edit) -> tuple[list[Change], list[Finding]]:
        """What `publish` would change."""
        project = self.access.project
        with self.database.read() as connection:
            _, before, content = self._review(connection, project, edit)
            old = read_functions(connection, project.id, before.inside, slots_of(content.functions))
        return compare(list(old.values()), content.functions), content.findings

    def _review(
        self, connection: Connection, project: Project, edit: Edit
    ) -> tuple[list[Stored], Before, Content]:
        if self.if_match is not None and str(project.revision) not in self.if_match:
            message = (
                f"The catalog is at revision {project.revision} now. Read it again, and redo your change."
            )
            raise ToolsearchError("stale_revision", message, revision=project.revision)
        rows = read_rows(connection, project.id, project.revision)
        before = Before(connection, project, self.access.key.grant, [], [])
        for row in rows:
            (before.inside if edit.covers(row.slot.path) else before.outside).append(row.slot)
        content = edit.content(before)
        if before.grant.namespaces is not None:
            _check_against_hidden(before, content, self.max_functions)
        return rows, before, content

    def _prepare(self, connection: Connection, project: Project, edit: Edit) -> _Prepared:
        rows, before, content = self._review(connection, project, edit)
        inside = slots_of(content.functions)
        kinds = changed_paths(before.inside, inside)
        fresh = {slot: function for slot, function in inside.items() if slot.path in kinds}
        texts: Texts = {path: [] for path in kinds}
        if self.queue:
            texts |= self.queue.texts(connection, project.id, list(fresh.values()))
        new = _spliced([row.slot for row in rows], set(before.inside), list(inside))
        links = dict(zip(new, [None, *(slot.path for slot in new)], strict=False))
        kept = {row.slot for row in rows if links.get(row.slot, "") == row.follows}
        return _Prepared(
            edits=project.edits,
            closed=[row for row in rows if row.slot not in kept],
            opened=[(slot, follows) for slot, follows in links.items() if slot not in kept],
            definitions=dict(_definitions(fresh)),
            texts=texts,
            counts=Counter(kinds.values()),
            findings=content.findings,
            paths=frozenset(slot.path for slot in inside),
        )


def changed_paths(before: Iterable[Slot], after: Iterable[Slot]) -> dict[str, str]:
    """`added`, `changed` or `removed`, for each path that is one of them."""
    old, new = {slot.path: slot for slot in before}, {slot.path: slot for slot in after}
    kinds = {
        path: "changed" if path in old else "added" for path, slot in new.items() if old.get(path) != slot
    }
    return kinds | {path: "removed" for path in old if path not in new}


def _check_against_hidden(before: Before, content: Content, max_functions: int) -> None:
    """The two rules that functions outside a key's grant have a part in. The rest is `lint`'s."""
    top_level = {slot.path for slot in before.outside if "." not in slot.path}
    if taken := {function.namespace.name for function in content.functions if function.namespace} & top_level:
        raise ToolsearchError("invalid_request", f"The name {min(taken)!r} is not free for a namespace.")
    growth = len(content.functions) - len(before.inside)
    if growth > 0 and len(before.outside) + len(content.functions) > max_functions:
        message = (
            f"The project would be past its limit of {max_functions:,} functions (TOOLSEARCH_MAX_FUNCTIONS)."
        )
        raise ToolsearchError("too_large", message)


def _definitions(fresh: dict[Slot, Function]) -> Iterator[tuple[str, bytes]]:
    for slot, function in fresh.items():
        yield slot.digest, function.text
        if slot.namespace_digest and function.namespace:
            yield slot.namespace_digest, function.namespace.text


def _spliced(old: list[Slot], replaced: set[Slot], new: list[Slot]) -> list[Slot]:
    """New top-level entries take the places of those they replace, in turn, and the rest go last."""
    incoming = iter(_by_entry(new))
    merged: list[Slot] = []
    placed: set[str] = set()
    for slot in old:
        if slot not in replaced:
            merged.append(slot)
        elif (entry := _entry_of(slot)) not in placed:
            placed.add(entry)
            merged += next(incoming, [])
    merged += (slot for members in incoming for slot in members)
    return [slot for members in _by_entry(merged) for slot in members]


def _by_entry(slots: list[Slot]) -> list[list[Slot]]:
    entries: dict[str, list[Slot]] = {}
    for slot in slots:
        entries.setdefault(_entry_of(slot), []).append(slot)
    return list(entries.values())


def _entry_of(slot: Slot) -> str:
    return split_path(slot.path)[0] or slot.path


def _store(connection: Connection, project: Project, prepared: _Prepared) -> None:
    owner = {"project_id": project.id}
    stored = [owner | {"digest": key, "text": text} for key, text in prepared.definitions.items()]
    insert_new(connection, definitions, stored)
    row = update(functions).filter_by(**owner, since=bindparam("old_since"), path=bindparam("old_path"))
    for closed in batches(prepared.closed):
        old = [{"old_since": stored.since, "old_path": stored.slot.path} for stored in closed]
        connection.execute(row.values(until=project.revision), old)
    for opened in batches(prepared.opened):
        new = [
            {**owner, **slot._asdict(), "since": project.revision, "follows": after} for slot, after in opened
        ]
        connection.execute(insert(functions), new)
