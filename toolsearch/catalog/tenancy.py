"""Tenants and projects. All that they own goes with them, by cascade."""

from collections import Counter
from typing import Any

from sqlalchemy import Connection, delete, func, select, update

from toolsearch.catalog.access import PROJECT_COLUMNS, Access, Project, confirm_key, not_found
from toolsearch.catalog.database import batches, insert_new, new_id, now
from toolsearch.catalog.slots import in_grant
from toolsearch.catalog.tables import functions, projects, search_goals, tenants
from toolsearch.catalog.vectors import drop_unused_vectors
from toolsearch.definitions.jsontext import Json
from toolsearch.errors import ToolsearchError


def list_tenants(connection: Connection, **match: Any) -> list[Json]:
    listed = select(tenants.c.name, tenants.c.created_at).filter_by(**match).order_by(tenants.c.name)
    return [row._asdict() for row in connection.execute(listed)]


def get_tenant(connection: Connection, name: str) -> Json:
    return _only(list_tenants(connection, name=name), "tenant")


def tenant_id_of(connection: Connection, name: str) -> int | None:
    tenant_id: int | None = connection.scalar(select(tenants.c.id).filter_by(name=name))
    return tenant_id


def put_tenant(connection: Connection, name: str) -> Json:
    insert_new(connection, tenants, [{"id": new_id(), "name": name, "created_at": now()}])
    return get_tenant(connection, name)


def delete_tenant(connection: Connection, access: Access) -> None:
    connection.execute(delete(tenants).filter_by(id=access.tenant_id))


def list_projects(connection: Connection, access: Access, **match: Any) -> list[Json]:
    """As the key sees them: the count of functions leaves out what is outside its grant."""
    if access.key.project_id:
        match["id"] = access.key.project_id
    visible = select(projects).filter_by(tenant_id=access.tenant_id, **match)
    counted = (
        select(functions.c.project_id, func.count())
        .where(functions.c.project_id.in_(visible.with_only_columns(projects.c.id)))
        .where(functions.c.until.is_(None), in_grant(functions.c.path, access.key.grant))
        .group_by(functions.c.project_id)
    )
    counts = Counter(dict(connection.execute(counted).all()))
    fields = ("name", "description", "record_goals", "revision", "created_at")
    return [
        {field: getattr(row, field) for field in fields} | {"functions": counts[row.id]}
        for row in connection.execute(visible.order_by(projects.c.name))
    ]


def get_project(connection: Connection, access: Access, name: str) -> Json:
    return _only(list_projects(connection, access, name=name), "project")


def put_project(connection: Connection, access: Access, name: str, settings: Json) -> Json:
    """Creates it if need be. A setting that is left out stays as it is."""
    _require_whole_project(access)
    forgets_goals = settings.get("record_goals") is False
    hold_tenant(connection, access.tenant_id, alone=forgets_goals)
    confirm_key(connection, access.key)
    named = {"tenant_id": access.tenant_id, "name": name}
    if access.key.project_id:
        named["id"] = access.project.id
    else:
        fresh = {"description": "", "record_goals": True, "revision": 0, "edits": 0, "generation": 0}
        insert_new(connection, projects, [{"id": new_id(), "created_at": now(), **named, **fresh}])
    if settings:
        changed = update(projects).filter_by(**named).values(generation=projects.c.generation + 1, **settings)
        project_id = connection.scalar(changed.returning(projects.c.id))
        if forgets_goals:
            connection.execute(delete(search_goals).filter_by(project_id=project_id))
    return get_project(connection, access, name)


def delete_project(connection: Connection, access: Access) -> None:
    _require_whole_project(access)
    hold_tenant(connection, access.tenant_id, alone=True)
    connection.execute(delete(projects).filter_by(id=access.project.id))
    drop_unused_vectors(connection, access.tenant_id)


def existing_projects(connection: Connection, ids: list[int]) -> set[int]:
    found = (
        connection.scalars(select(projects.c.id).where(projects.c.id.in_(batch))) for batch in batches(ids)
    )
    return {project_id for batch in found for project_id in batch}


def try_hold_tenant(connection: Connection, tenant_id: int, alone: bool = False) -> bool:
    """Keeps the tenant, its projects and its vectors until the transaction ends. Take it before any other lock."""
    held = select(tenants.c.id).filter_by(id=tenant_id).with_for_update(read=not alone)
    return connection.scalar(held) is not None


def hold_tenant(connection: Connection, tenant_id: int, alone: bool = False) -> None:
    if not try_hold_tenant(connection, tenant_id, alone):
        raise not_found("tenant")


def read_project(connection: Connection, project: Project, lock: bool = False) -> Project:
    """The project as it is now."""
    current = select(*PROJECT_COLUMNS).filter_by(id=project.id)
    row = connection.execute(current.with_for_update(key_share=True) if lock else current).first()
    if row is None:
        raise not_found("project")
    return Project(*row)


def lock_project(connection: Connection, project: Project) -> Project:
    """Other writers of the project wait until the transaction ends."""
    hold_tenant(connection, project.tenant_id)
    return read_project(connection, project, lock=True)


def advance(connection: Connection, project: Project, *counters: str) -> Project:
    """Raises counters of a locked project, and always its generation."""
    raised = {counter: getattr(project, counter) + 1 for counter in (*counters, "generation")}
    connection.execute(update(projects).filter_by(id=project.id).values(**raised))
    return project._replace(**raised)


def _require_whole_project(access: Access) -> None:
    if access.key.grant.namespaces is not None:
        raise ToolsearchError(
            "forbidden", "A key that is limited to namespaces cannot change a whole project."
        )


def _only(rows: list[Json], kind: str) -> Json:
    if not rows:
        raise not_found(kind)
    return rows[0]
