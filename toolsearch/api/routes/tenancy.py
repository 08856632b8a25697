"""Tenants, projects and keys."""

from datetime import UTC, datetime
from typing import Annotated

from anyio import to_thread
from fastapi import APIRouter, Request, Response
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from toolsearch.api.bodies import NO_NUL, read_model, respond, takes
from toolsearch.api.guards import (
    PROJECT,
    ROUTE_NAME,
    TENANT,
    AnyKey,
    ProjectAdmin,
    Root,
    TenantAdmin,
    TenantMember,
    require_name,
    service_of,
)
from toolsearch.catalog import keys, tenancy
from toolsearch.catalog.access import Role
from toolsearch.catalog.database import now
from toolsearch.definitions.names import NAME
from toolsearch.search.declaration import MAX_PROJECT_DESCRIPTION_CHARS

router = APIRouter(tags=["tenancy"])

_NamespaceName = Annotated[str, Field(pattern=f"^{NAME.pattern}$")]
_LAST_YEAR = 9998  # Any zone's time in it has a time in UTC.


def _future(moment: datetime) -> datetime:
    """A time without a zone is in UTC."""
    moment = moment.replace(tzinfo=moment.tzinfo or UTC)
    if moment <= now() or moment.year > _LAST_YEAR:
        raise ValueError(f"it must be in the future, and before the year {_LAST_YEAR + 1}")
    return moment


class ProjectSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    description: str | None = Field(None, max_length=MAX_PROJECT_DESCRIPTION_CHARS, pattern=NO_NUL)
    record_goals: bool | None = None


class NewKey(BaseModel):
    model_config = ConfigDict(extra="forbid")

    role: Role
    project: str | None = Field(None, pattern=f"^{ROUTE_NAME.pattern}$")
    namespaces: list[_NamespaceName] | None = Field(None, min_length=1, max_length=1000)
    name: str | None = Field(None, max_length=200, pattern=NO_NUL)
    expires_at: Annotated[datetime, AfterValidator(_future)] | None = None


@router.get("/v1/me")
def describe_key(request: Request, access: AnyKey) -> Response:
    """The key that this request carries."""
    with service_of(request).database.read() as connection:
        return respond(keys.describe_key(connection, access.key))


@router.get("/v1/tenants")
def list_tenants(request: Request, _: Root) -> Response:
    with service_of(request).database.read() as connection:
        return respond({"tenants": tenancy.list_tenants(connection)})


@router.get(TENANT)
def get_tenant(request: Request, _: Root, tenant: str) -> Response:
    with service_of(request).database.read() as connection:
        return respond(tenancy.get_tenant(connection, tenant))


@router.put(TENANT)
def put_tenant(request: Request, _: Root, tenant: str) -> Response:
    """Creates the tenant, unless it exists."""
    with service_of(request).database.write() as connection:
        return respond(tenancy.put_tenant(connection, require_name("tenant", tenant)))


@router.delete(TENANT, status_code=204)
def delete_tenant(request: Request, access: Root) -> None:
    """Deletes it with its projects, keys, vectors and recorded searches."""
    with service_of(request).database.write() as connection:
        tenancy.delete_tenant(connection, access)


@router.get(TENANT + "/projects")
def list_projects(request: Request, access: TenantMember) -> Response:
    """The projects that this key may use."""
    with service_of(request).database.read() as connection:
        return respond({"projects": tenancy.list_projects(connection, access)})


@router.get(PROJECT)
def get_project(request: Request, access: ProjectAdmin, project: str) -> Response:
    with service_of(request).database.read() as connection:
        return respond(tenancy.get_project(connection, access, project))


@router.put(PROJECT, openapi_extra=takes(ProjectSettings, required=False))
async def put_project(request: Request, access: TenantAdmin, project: str) -> Response:
    """Creates the project, unless it exists, and changes the settings that the body has."""
    settings = (await read_model(request, ProjectSettings)).model_dump(exclude_none=True)

    def put() -> Response:
        with service_of(request).database.write() as connection:
            return respond(
                tenancy.put_project(connection, access, require_name("project", project), settings)
            )

    return await to_thread.run_sync(put)


@router.delete(PROJECT, status_code=204)
def delete_project(request: Request, access: ProjectAdmin) -> None:
    """Deletes it with its history, keys, examples and recorded searches."""
    with service_of(request).database.write() as connection:
        tenancy.delete_project(connection, access)


@router.post(TENANT + "/keys", status_code=201, openapi_extra=takes(NewKey))
async def create_key(request: Request, access: TenantAdmin) -> Response:
    """The result is the only time that the key is shown."""
    wanted = await read_model(request, NewKey)

    def create() -> Response:
        with service_of(request).database.write() as connection:
            made = keys.create_key(connection, access, **dict(wanted))
        return respond(made, 201, {"Cache-Control": "no-store"})

    return await to_thread.run_sync(create)


@router.get(TENANT + "/keys")
def list_keys(request: Request, access: TenantAdmin) -> Response:
    """The keys that may do no more than this one."""
    with service_of(request).database.read() as connection:
        return respond({"keys": keys.list_keys(connection, access)})


@router.delete(TENANT + "/keys/{key_id}", status_code=204)
def revoke_key(request: Request, access: TenantAdmin, key_id: str) -> None:
    """It stops working at once, on every replica."""
    with service_of(request).database.write() as connection:
        keys.revoke_key(connection, access, key_id)
