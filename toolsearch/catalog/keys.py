"""Making, listing and revoking keys. Only their hashes are stored."""

import secrets
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row, delete, insert, select

from toolsearch.catalog.access import (
    CONFIGURED_ROOT,
    Access,
    Grant,
    Key,
    Role,
    confirm_key,
    hash_key,
    not_found,
)
from toolsearch.catalog.database import now
from toolsearch.catalog.tables import keys, projects, tenants
from toolsearch.catalog.tenancy import hold_tenant
from toolsearch.definitions.jsontext import Json
from toolsearch.errors import ToolsearchError

_MARK = "tsk_"  # Lets people and secret scanners spot a leak.
_SHOWN_CHARS = 12
_FIELDS = ("id", "prefix", "name", "role", "tenant", "project", "namespaces", "created_at", "expires_at")

_DESCRIBED = (
    select(keys, tenants.c.name.label("tenant"), projects.c.name.label("project"))
    .outerjoin(tenants, tenants.c.id == keys.c.tenant_id)
    .outerjoin(projects, projects.c.id == keys.c.project_id)
    .order_by(keys.c.created_at, keys.c.id)
)


def create_key(
    connection: Connection,
    access: Access,
    role: Role,
    project: str | None = None,
    namespaces: list[str] | None = None,
    name: str | None = None,
    expires_at: datetime | None = None,
) -> Json:
    """What is left out is taken from the maker's key, which the new one can never exceed."""
    maker = access.key
    hold_tenant(connection, access.tenant_id)
    confirm_key(connection, maker)
    if role == "root":
        message = "A tenant's key cannot be root. Choose search, publish or admin."
        raise ToolsearchError("invalid_request" if maker.role == "root" else "forbidden", message)
    project_id = maker.project_id
    if project is not None:
        named = select(projects.c.id).filter_by(tenant_id=access.tenant_id, name=project)
        project_id = connection.scalar(named)
        if project_id is None or maker.project_id not in (None, project_id):
            raise not_found("project")
    grant = maker.grant if namespaces is None else Grant.of(namespaces)
    if not maker.grant.includes(grant):
        raise ToolsearchError("forbidden", "A key cannot grant namespaces that it does not have itself.")
    if maker.expires_at and expires_at and expires_at > maker.expires_at:
        message = (
            f"A key cannot outlive the one that makes it, which expires at {maker.expires_at.isoformat()}."
        )
        raise ToolsearchError("forbidden", message)
    return _insert(
        connection,
        role=role,
        tenant_id=access.tenant_id,
        project_id=project_id,
        namespaces=grant.listed(),
        name=name,
        expires_at=expires_at or maker.expires_at,
    )


def describe_key(connection: Connection, key: Key) -> Json:
    if key == CONFIGURED_ROOT:
        return {field: getattr(key, field, None) for field in _FIELDS}
    row = connection.execute(_DESCRIBED.where(keys.c.id == key.id)).first()
    if row is None:
        raise not_found("key")
    return _described(row)


def list_keys(connection: Connection, access: Access) -> list[Json]:
    rows = connection.execute(_DESCRIBED.where(keys.c.tenant_id == access.tenant_id))
    return [_described(row) for row in rows if _manages(access.key, Key.of(row))]


def revoke_key(connection: Connection, access: Access, key_id: str) -> None:
    row = connection.execute(select(keys).filter_by(id=key_id, tenant_id=access.tenant_id)).first()
    if row is None or not _manages(access.key, Key.of(row)):
        raise not_found("key")
    connection.execute(delete(keys).filter_by(id=key_id))


def has_root_key(connection: Connection) -> bool:
    return connection.scalar(select(keys.c.id).filter_by(role="root")) is not None


def replace_root_key(connection: Connection) -> str:
    connection.execute(delete(keys).filter_by(role="root"))
    return str(_insert(connection, role="root", name="root")["key"])


def _manages(admin: Key, other: Key) -> bool:
    return admin.project_id in (None, other.project_id) and admin.grant.includes(other.grant)


def _insert(connection: Connection, **columns: Any) -> Json:
    secret = _MARK + secrets.token_hex(24)
    key_id = f"key_{secrets.token_hex(8)}"
    identity = {"id": key_id, "hash": hash_key(secret), "prefix": secret[:_SHOWN_CHARS], "created_at": now()}
    connection.execute(insert(keys), identity | columns)
    return _described(connection.execute(_DESCRIBED.where(keys.c.id == key_id)).one()) | {"key": secret}


def _described(row: Row[*tuple[Any, ...]]) -> Json:
    return {field: getattr(row, field) for field in _FIELDS}
