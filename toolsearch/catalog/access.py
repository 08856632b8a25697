"""Who is asking, and what they may touch. Every other module takes the tenant and project from here."""

import hashlib
import hmac
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, NamedTuple, get_args

from sqlalchemy import Connection, Row, and_, bindparam, literal, select

from toolsearch.catalog.database import now
from toolsearch.catalog.tables import keys, projects, tenants
from toolsearch.definitions.names import split_path
from toolsearch.errors import ToolsearchError

Role = Literal["search", "publish", "admin", "root"]
ROLES: tuple[Role, ...] = get_args(Role)


@dataclass(frozen=True, slots=True)
class Grant:
    """The namespaces that a key may see. None is all of them, and the top level too."""

    namespaces: frozenset[str] | None = None

    @classmethod
    def of(cls, namespaces: list[str] | None) -> "Grant":
        return cls(None if namespaces is None else frozenset(namespaces))

    def covers(self, path: str) -> bool:
        return self.namespaces is None or split_path(path)[0] in self.namespaces

    def includes(self, other: "Grant") -> bool:
        return self.namespaces is None or (
            other.namespaces is not None and other.namespaces <= self.namespaces
        )

    def listed(self) -> list[str] | None:
        return None if self.namespaces is None else sorted(self.namespaces)


class Key(NamedTuple):
    id: str
    prefix: str
    name: str | None
    role: Role
    tenant_id: int | None = None
    project_id: int | None = None
    grant: Grant = Grant()
    expires_at: datetime | None = None

    @classmethod
    def of(cls, row: Row[*tuple[Any, ...]]) -> "Key":
        grant = Grant.of(row.namespaces)
        return cls(
            row.id, row.prefix, row.name, row.role, row.tenant_id, row.project_id, grant, row.expires_at
        )

    @property
    def author(self) -> str:
        return self.name or self.prefix

    def has_role(self, role: Role) -> bool:
        return ROLES.index(self.role) >= ROLES.index(role)


CONFIGURED_ROOT = Key("root", "root", "root", "root")


class Project(NamedTuple):
    id: int
    tenant_id: int
    description: str
    record_goals: bool
    revision: int
    edits: int
    generation: int

    def revision_or_current(self, revision: int | None) -> int:
        """Revision 0 is the empty catalog of a new project."""
        if revision is not None and not 0 <= revision <= self.revision:
            raise not_found("revision")
        return self.revision if revision is None else revision


PROJECT_COLUMNS = [projects.c[field] for field in Project._fields]


class Access(NamedTuple):
    """A key, and the tenant and project of its route where they exist and it may see them."""

    key: Key
    found_tenant_id: int | None
    found_project: Project | None

    @property
    def tenant_id(self) -> int:
        if self.found_tenant_id is None:
            raise not_found("tenant")
        return self.found_tenant_id

    @property
    def project(self) -> Project:
        if self.found_project is None:
            raise not_found("project")
        return self.found_project

    def require(self, role: Role) -> None:
        if not self.key.has_role(role):
            message = f"This needs a key with the {role} role, and this key's is {self.key.role}."
            raise ToolsearchError("forbidden", message)


def not_found(kind: str) -> ToolsearchError:
    """The same for what is missing and for what is hidden."""
    name = "path, as in namespace.name" if kind == "function" else "name"
    return ToolsearchError("not_found", f"No such {kind}. Check its {name}, and that your key may see it.")


def hash_key(secret: str) -> str:
    """Keys are long and random, so a slow hash would add nothing."""
    return hashlib.sha256(secret.encode()).hexdigest()


# One statement for all that a search must know of the database.
_LOOK_UP = select(
    tenants.c.id.label("route_tenant_id"),
    *(c.label(f"route_project_{c.name}") for c in PROJECT_COLUMNS),
    keys,
).select_from(
    select(literal(1))
    .subquery()
    .outerjoin(keys, keys.c.hash == bindparam("hash"))
    .outerjoin(tenants, tenants.c.name == bindparam("tenant"))
    .outerjoin(projects, and_(projects.c.tenant_id == tenants.c.id, projects.c.name == bindparam("project")))
)


def authenticate(
    connection: Connection, secret: str, tenant: str, project: str, configured_root: str | None
) -> Access:
    """A configured root key takes the place of the stored one."""
    hashed = hash_key(secret)
    row = connection.execute(_LOOK_UP, {"hash": hashed, "tenant": tenant, "project": project}).one()
    if configured_root and hmac.compare_digest(hashed, hash_key(configured_root)):
        key = CONFIGURED_ROOT
    elif row.id is None or (configured_root and row.role == "root"):
        raise _unknown_key()
    else:
        key = Key.of(row)
    _refuse_expired(key)
    if key.role != "root" and row.route_tenant_id != key.tenant_id:
        return Access(key, None, None)
    visible = row.route_project_id is not None and key.project_id in (None, row.route_project_id)
    return Access(key, row.route_tenant_id, Project(*row[1 : len(PROJECT_COLUMNS) + 1]) if visible else None)


def confirm_key(connection: Connection, key: Key) -> None:
    """For a write whose body came after its key was checked: the key may have ended meanwhile."""
    if key != CONFIGURED_ROOT and connection.scalar(select(keys.c.id).filter_by(id=key.id)) is None:
        raise _unknown_key()
    _refuse_expired(key)


def _unknown_key() -> ToolsearchError:
    return ToolsearchError("unauthorized", "The key is unknown or was revoked.")


def _refuse_expired(key: Key) -> None:
    if key.expires_at and key.expires_at <= now():
        raise ToolsearchError("unauthorized", "The key has expired. Ask an admin for a new one.")
