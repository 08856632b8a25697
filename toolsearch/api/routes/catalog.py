"""Reading and writing a project's catalog, and its history."""

from typing import Annotated

from anyio import to_thread
from fastapi import APIRouter, Query, Request, Response

from toolsearch.api.bodies import read_body, respond, takes
from toolsearch.api.guards import PROJECT, ProjectPublisher, service_of
from toolsearch.api.uploads import parse_entries
from toolsearch.api.writes import Writing, etag
from toolsearch.catalog import edits, history
from toolsearch.catalog.access import Access, not_found
from toolsearch.catalog.publishing import Extent
from toolsearch.catalog.slots import read_function, read_slots
from toolsearch.definitions.entries import Function, entries_of
from toolsearch.definitions.jsontext import Json, dumps
from toolsearch.lint import check

router = APIRouter(prefix=PROJECT, tags=["catalog"])

_ENTRY: Json = {
    "type": "object",
    "required": ["type", "name"],
    "properties": {
        "type": {"enum": ["function", "custom", "namespace"]},
        "name": {"type": "string"},
        "description": {"type": "string"},
    },
}
_CATALOG: Json = {
    "type": "object",
    "required": ["tools"],
    "properties": {"tools": {"type": "array", "items": _ENTRY}},
}


def _read(request: Request, access: Access, extent: Extent, revision: int | None = None) -> list[Function]:
    with service_of(request).database.read() as connection:
        return history.read_catalog(connection, access, access.project.revision_or_current(revision), extent)


@router.get("/catalog")
def get_catalog(request: Request, access: ProjectPublisher, revision: int | None = None) -> Response:
    """The catalog as it was written, now or at an earlier revision."""
    entries = entries_of(_read(request, access, access.key.grant.covers, revision))
    return respond(dumps({"tools": entries}), headers=etag(access.project.revision_or_current(revision)))


@router.put("/catalog", openapi_extra=takes(_CATALOG))
async def put_catalog(write: Writing) -> Response:
    """Replaces all that this key may see."""
    return await write.of_upload(None)


@router.post("/plan", openapi_extra=takes(_CATALOG))
async def plan(write: Writing) -> Response:
    """What putting this catalog would change."""
    return respond(await write.plan())


@router.get("/findings")
def findings(request: Request, access: ProjectPublisher) -> Response:
    """What lint says of the current catalog."""
    entries = entries_of(_read(request, access, access.key.grant.covers))
    found = check(entries, limits=service_of(request).settings.limits)
    return respond(
        {"findings": [finding._asdict() for finding in found]}, headers=etag(access.project.revision)
    )


@router.get("/embedding")
def embedding(request: Request, access: ProjectPublisher) -> Response:
    """How many functions are embedded. The rest are found by their words meanwhile."""
    service, project = service_of(request), access.project
    with service.database.read() as connection:
        paths = {slot.path for slot in read_slots(connection, project.id, project.revision, access.key.grant)}
    return respond({"done": len(paths) - service.count_unembedded(project, paths), "total": len(paths)})


@router.get("/namespaces/{name}")
def get_namespace(request: Request, access: ProjectPublisher, name: str) -> Response:
    entries = entries_of(_read(request, access, edits.namespace_extent(access.key.grant, name)))
    if not entries:
        raise not_found("namespace")
    return respond(dumps(entries[0]), headers=etag(access.project.revision))


@router.put("/namespaces/{name}", openapi_extra=takes(_ENTRY))
async def put_namespace(write: Writing, name: str) -> Response:
    """Replaces the namespace and all its members."""
    return await write.of_upload(name)


@router.delete("/namespaces/{name}")
async def delete_namespace(write: Writing, name: str) -> Response:
    return await write.of(edits.remove("namespace", name, edits.namespace_extent(write.grant, name)))


@router.get("/functions/{path}")
def get_function(
    request: Request, access: ProjectPublisher, path: str, revision: int | None = None
) -> Response:
    """One function, now or at an earlier revision."""
    number = access.project.revision_or_current(revision)
    with service_of(request).database.read() as connection:
        function = read_function(connection, access.project.id, number, access.key.grant, path)
    return respond(function.text, headers=etag(number))


@router.put("/functions/{path}", openapi_extra=takes(_ENTRY))
async def put_function(request: Request, write: Writing, path: str) -> Response:
    """Adds or replaces one function, at the top level or in a namespace that exists."""
    entry = await to_thread.run_sync(parse_entries, await read_body(request), write.is_yaml, write.limits)
    return await write.of(edits.put_function(write.grant, path, entry, write.limits))


@router.delete("/functions/{path}")
async def delete_function(write: Writing, path: str) -> Response:
    """A namespace goes with its last function."""
    return await write.of(edits.remove("function", path, edits.function_extent(write.grant, path)))


@router.get("/revisions")
def list_revisions(
    request: Request,
    access: ProjectPublisher,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
    before: int | None = None,
) -> Response:
    """Newest first."""
    with service_of(request).database.read() as connection:
        return respond({"revisions": history.list_revisions(connection, access, limit, before)})


@router.get("/revisions/{number}")
def get_revision(request: Request, access: ProjectPublisher, number: int) -> Response:
    """One revision, with its changes against the one before."""
    with service_of(request).database.read() as connection:
        return respond(history.get_revision(connection, access, number))


@router.post("/revisions/{number}/restore")
async def restore(write: Writing, number: int) -> Response:
    """Makes that revision's content a new revision."""
    return await write.of(edits.restore(write.grant, number, write.limits))
