"""What the routes that change a catalog share: `If-Match`, `wait`, the upload and the result."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial
from typing import Annotated

from anyio import to_thread
from fastapi import Depends, Header, Query, Request, Response

from toolsearch.api.bodies import respond, upload
from toolsearch.api.guards import ProjectPublisher, service_of
from toolsearch.api.uploads import Upload
from toolsearch.catalog.access import Access
from toolsearch.catalog.publishing import Edit, Published, Publisher
from toolsearch.definitions.entries import CHANGE_KINDS
from toolsearch.definitions.jsontext import Json


class Write:
    def __init__(self, request: Request, access: Access, if_match: str | None, wait: bool | None) -> None:
        self._request = request
        self._service = service = service_of(request)
        self._wait = wait
        self.grant = access.key.grant
        self.limits = service.settings.limits
        self.publisher = Publisher(
            service.database, service.queue, access, self.limits.max_functions, _matching(if_match)
        )

    async def of(self, edit: Edit) -> Response:
        return await self._result(await self._in_turn(partial(self.publisher.publish, edit)))

    async def of_upload(self, namespace: str | None) -> Response:
        return await self._result(await self._publish_upload(namespace))

    async def plan(self) -> Json:
        async with self._upload(None) as given:
            return await to_thread.run_sync(given.plan)

    @property
    def is_yaml(self) -> bool:
        return "yaml" in self._request.headers.get("content-type", "").lower()

    @asynccontextmanager
    async def _upload(self, namespace: str | None) -> AsyncIterator[Upload]:
        async with upload(self._request) as body:
            yield Upload(self.publisher, self.limits, body, self.is_yaml, namespace)

    async def _publish_upload(self, namespace: str | None) -> Published:
        """The body is let go before the wait for embedding, which can be long."""
        async with self._upload(namespace) as given:
            return await self._in_turn(given.publish)

    async def _in_turn(self, publish: Callable[[], Published]) -> Published:
        return await self._service.edit(self.publisher.access.project, publish)

    async def _result(self, published: Published) -> Response:
        project, paths = published.project, published.paths
        left = await self._service.wait_for_embedding(
            project, paths, self._wait, self._request.is_disconnected
        )
        result = {
            "revision": project.revision,
            **{kind: published.counts[kind] for kind in CHANGE_KINDS},
            "findings": [finding._asdict() for finding in published.findings],
            "embedding": {"done": len(paths) - left, "total": len(paths)},
        }
        return respond(result, 202 if left else 200, etag(project.revision))


async def _write(
    request: Request,
    access: ProjectPublisher,
    if_match: Annotated[str | None, Header(description="The revision's ETag; 412 when it is stale.")] = None,
    wait: Annotated[bool | None, Query(description="For all of the embedding, or for none of it.")] = None,
) -> Write:
    return Write(request, access, if_match, wait)


Writing = Annotated[Write, Depends(_write)]


def etag(revision: int) -> dict[str, str]:
    return {"ETag": f'"{revision}"'}


def _matching(if_match: str | None) -> set[str] | None:
    """The revisions that the header names, or None for any."""
    if if_match is None:
        return None
    tags = {tag.strip().removeprefix("W/").strip('"') for tag in if_match.split(",")}
    return None if "*" in tags else tags
