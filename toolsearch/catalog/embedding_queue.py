"""What is still to be embedded. It is in the database, so that any replica can finish another's work."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, Connection, and_, delete, exists, or_, select, update

from toolsearch.catalog.access import PROJECT_COLUMNS, Grant, Project
from toolsearch.catalog.database import IN_LIST_SIZE, Database, batches, insert_new, now, unlocked, upsert
from toolsearch.catalog.slots import read_functions, read_slots, with_taught
from toolsearch.catalog.tables import embedding_jobs as jobs
from toolsearch.catalog.tables import embedding_plans as plans
from toolsearch.catalog.tables import projects, vector_uses
from toolsearch.catalog.tenancy import advance, lock_project, try_hold_tenant
from toolsearch.catalog.vectors import VectorStore, drop_unused_vectors
from toolsearch.definitions.entries import Function

_JOB_TEXTS = 4
_LEASE = timedelta(seconds=10)  # How long a dead replica's claim holds work up.
_UNSERVED = timedelta(days=7)  # How long a model's vectors outlast its last replica, for a rollback.

Texts = dict[str, list[str]]  # By path.


class Claim(NamedTuple):
    project: Project
    edit: int
    texts: list[str]
    turns: list[int]


@dataclass(frozen=True)
class EmbeddingQueue:
    """The queue of one recipe: a model and a way of making texts. Replicas on other recipes have their own."""

    model_id: str
    recipe: str
    texts_of: Callable[[Function], list[str]]

    def store(self, tenant_id: int) -> VectorStore:
        return VectorStore(tenant_id, self.model_id)

    def texts(self, connection: Connection, project_id: int, found: Sequence[Function]) -> Texts:
        searched = with_taught(connection, project_id, found)
        return {function.path: [] if function.eager else self.texts_of(function) for function in searched}

    def enqueue(self, connection: Connection, project: Project, changed: Texts) -> None:
        """After one edit of a locked project. `changed` has no texts for a path that was removed."""
        planned = connection.scalar(select(plans.c.edits).filter_by(**self._of(project))) or 0
        if planned == project.edits - 1:
            self._plan(connection, project, changed)
        else:
            self.catch_up(connection, project)

    def catch_up(self, connection: Connection, project: Project) -> None:
        """Plans the whole of a locked project, whose edits were made under another recipe."""
        slots = read_slots(connection, project.id, project.revision, Grant())
        found = list(read_functions(connection, project.id, slots).values())
        connection.execute(delete(jobs).filter_by(**self._of(project)))
        self._plan(connection, project, self.texts(connection, project.id, found))

    def first_behind(self, connection: Connection, *where: ColumnElement[bool]) -> Project | None:
        current = and_(
            plans.c.project_id == projects.c.id,
            plans.c.recipe == self.recipe,
            plans.c.edits == projects.c.edits,
        )
        listed = select(*PROJECT_COLUMNS).where(projects.c.edits > 0, ~exists().where(current), *where)
        row = connection.execute(listed.limit(1)).first()
        return Project(*row) if row else None

    def is_behind(self, connection: Connection, project: Project) -> bool:
        return self.first_behind(connection, projects.c.id == project.id) is not None

    def count_waiting(self, connection: Connection, project: Project, paths: Collection[str]) -> int:
        if self.is_behind(connection, project):
            return len(paths)
        waiting = select(jobs.c.path).filter_by(**self._of(project))
        if len(paths) <= IN_LIST_SIZE:  # A small write does not read through a large one's queue.
            waiting = waiting.where(jobs.c.path.in_(list(paths)))
        return sum(path in paths for path in set(connection.scalars(waiting).all()))

    def claim(self, database: Database, most: int) -> Claim | None:
        """Some jobs of the write that has had the fewest turns."""
        free = and_(
            jobs.c.recipe == self.recipe, or_(jobs.c.claimed_until.is_(None), jobs.c.claimed_until < now())
        )
        first = select(*PROJECT_COLUMNS, jobs.c.edit).join(jobs, jobs.c.project_id == projects.c.id)
        with database.read() as connection:
            row = connection.execute(first.where(free).order_by(jobs.c.turn).limit(1)).first()
        if row is None:
            return None
        project = Project(*row[:-1])
        same_write = self._same_write(project, row.edit)
        listed = select(jobs.c.turn, jobs.c.texts).where(same_write, free).order_by(jobs.c.turn).limit(most)
        with database.write() as connection:
            claimed = connection.execute(listed.with_for_update(skip_locked=True)).all()
            turns = [job.turn for job in claimed]
            lease = update(jobs).values(claimed_until=now() + _LEASE)
            connection.execute(lease.where(same_write, jobs.c.turn.in_(turns)))
        texts = [text for job in claimed for text in job.texts]
        return Claim(project, row.edit, texts, turns) if claimed else None

    def finish(
        self,
        connection: Connection,
        claim: Claim,
        embedded: Mapping[str, NDArray[np.float32]],
        announce: bool,
    ) -> None:
        """Snapshots are rebuilt when a write's last job is done, and before that only if `announce`."""
        project = lock_project(connection, claim.project)
        self.store(project.tenant_id).write(connection, embedded)
        same_write = self._same_write(project, claim.edit)
        connection.execute(delete(jobs).where(same_write, jobs.c.turn.in_(claim.turns)))
        if announce or not connection.scalar(select(exists().where(same_write))):
            advance(connection, project)

    def retire_others(self, database: Database) -> None:
        """Marks this recipe as served, and drops the vectors of those that have not been for a while."""
        unserved = plans.c.served_at < now() - _UNSERVED
        owners = select(projects.c.tenant_id).join(plans).where(unserved, plans.c.recipe != self.recipe)
        with database.write() as connection:
            served = unlocked(plans, plans.c.recipe == self.recipe)
            connection.execute(update(plans).where(served).values(served_at=now()))
            tenant_ids = set(connection.scalars(owners))
        for tenant_id in tenant_ids:
            with database.write() as connection:
                try_hold_tenant(connection, tenant_id, alone=True)
                owned = plans.c.project_id.in_(select(projects.c.id).filter_by(tenant_id=tenant_id))
                connection.execute(delete(plans).where(owned, unserved, plans.c.recipe != self.recipe))
                drop_unused_vectors(connection, tenant_id)

    def _plan(self, connection: Connection, project: Project, changed: Texts) -> None:
        owner, state = self._of(project), {"edits": project.edits, "served_at": now()}
        connection.execute(
            upsert(connection, plans)
            .values(owner | state)
            .on_conflict_do_update(index_elements=owner, set_=state)
        )
        for batch in batches(list(changed)):
            connection.execute(delete(jobs).filter_by(**owner).where(jobs.c.path.in_(batch)))
        store = self.store(project.tenant_id)
        every = list({text for texts in changed.values() for text in texts})
        insert_new(connection, vector_uses, [owner | {"key": key} for key in sorted(map(store.key, every))])
        missing = store.missing(connection, every)
        waiting = (
            (path, part)
            for path, texts in changed.items()
            for part in batches([text for text in texts if text in missing], _JOB_TEXTS)
        )
        rows = [
            owner | {"path": path, "texts": texts, "edit": project.edits, "turn": turn}
            for turn, (path, texts) in enumerate(waiting)
        ]
        insert_new(connection, jobs, rows)

    def _same_write(self, project: Project, edit: int) -> ColumnElement[bool]:
        return and_(jobs.c.project_id == project.id, jobs.c.recipe == self.recipe, jobs.c.edit == edit)

    def _of(self, project: Project) -> dict[str, Any]:
        return {"project_id": project.id, "recipe": self.recipe}
