"""What a route declares about its caller. Bodies are read only after these have passed."""

import re
from collections.abc import Awaitable, Callable
from typing import Annotated, Literal

from fastapi import Depends, Request

from toolsearch.api.service import Service
from toolsearch.catalog.access import Access, Role
from toolsearch.errors import ToolsearchError

TENANT = "/v1/tenants/{tenant}"
PROJECT = TENANT + "/projects/{project}"

ROUTE_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}")  # Of a tenant or a project.


def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


def bearer(request: Request) -> str:
    scheme, _, secret = request.headers.get("authorization", "").strip().partition(" ")
    if scheme.lower() != "bearer" or not secret:
        raise ToolsearchError("unauthorized", "Send a key in the header `Authorization: Bearer KEY`.")
    return secret.strip()


async def authorize(request: Request, role: Role, existing: Literal["tenant", "project"] | None) -> Access:
    """What is hidden is 404 whatever the role, so that a 403 tells nothing either."""
    names = {
        part: name
        for part in ("tenant", "project")
        if ROUTE_NAME.fullmatch(name := request.path_params.get(part, ""))
    }
    service = service_of(request)
    access = await service.authenticate(bearer(request), names.get("tenant", ""), names.get("project", ""))
    service.admission.assign(request.scope["place"], access.key.tenant_id)
    request.scope["logged"] = {"key": access.key.prefix, **names}
    if existing or ("tenant" in request.path_params and access.key.role != "root"):
        _ = access.tenant_id
    if existing == "project":
        _ = access.project
    access.require(role)
    return access


def _guard(
    role: Role, existing: Literal["tenant", "project"] | None
) -> Callable[[Request], Awaitable[Access]]:
    async def guard(request: Request) -> Access:
        return await authorize(request, role, existing)

    return guard


AnyKey = Annotated[Access, Depends(_guard("search", None))]
Root = Annotated[Access, Depends(_guard("root", None))]
TenantMember = Annotated[Access, Depends(_guard("search", "tenant"))]
TenantAdmin = Annotated[Access, Depends(_guard("admin", "tenant"))]
Searcher = Annotated[Access, Depends(_guard("search", "project"))]
ProjectPublisher = Annotated[Access, Depends(_guard("publish", "project"))]
ProjectAdmin = Annotated[Access, Depends(_guard("admin", "project"))]


def require_name(kind: str, name: str) -> str:
    if not ROUTE_NAME.fullmatch(name):
        message = (
            f"A {kind}'s name is 1 to 64 letters, digits, `_`, `.` or `-`, and starts with a letter or digit."
        )
        raise ToolsearchError("invalid_request", message)
    return name
