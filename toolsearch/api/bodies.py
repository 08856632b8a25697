"""Reading a request's body within its limit, and writing JSON back."""

import asyncio
import io
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager

from fastapi import Request, Response
from pydantic import BaseModel
from pydantic_core import to_json

from toolsearch.api.guards import service_of
from toolsearch.definitions.jsontext import Json, parse_body
from toolsearch.definitions.validation import Model, validate
from toolsearch.errors import ToolsearchError

DESCRIBED_MODELS: list[type[BaseModel]] = []  # Those that `takes` has referred to.
NO_NUL = r"^[^\x00]*$"  # For text that is stored: PostgreSQL cannot hold a NUL.
_MIB = 2**20
_UPLOADS_AT_THE_LIMIT = 2  # A parsed catalog takes many times its size, so few large ones are held at once.


async def read_body(request: Request) -> bytes:
    return await _receive(request, "max_body_bytes")


@asynccontextmanager
async def upload(request: Request) -> AsyncIterator[bytes]:
    """A body that may be a whole catalog. It counts against the worker's budget until the block ends."""
    service = service_of(request)
    counted = 0

    def count(size: int) -> None:
        nonlocal counted
        service.upload_bytes += size - counted
        counted = size
        is_large = size > service.settings.max_body_bytes
        if is_large and service.upload_bytes > _UPLOADS_AT_THE_LIMIT * service.settings.max_catalog_bytes:
            raise ToolsearchError(
                "overloaded", "Other large catalogs are being published. Try again shortly."
            )

    try:
        yield await _receive(request, "max_catalog_bytes", count)
    finally:
        service.upload_bytes -= counted


async def _receive(request: Request, limit: str, on_growth: Callable[[int], None] | None = None) -> bytes:
    """A body that stalls is given up, since it holds one of the worker's places for requests."""
    settings = service_of(request).settings

    def refuse_past_limit(size: int) -> None:
        if size > getattr(settings, limit):
            raise ToolsearchError("too_large", settings.past(limit, "The body's size in bytes"))

    refuse_past_limit(int(request.headers.get("content-length", 0)))
    body = io.BytesIO()
    try:
        async with asyncio.timeout(settings.body_timeout_s) as deadline:
            async for chunk in request.stream():
                size = body.tell() + len(chunk)
                refuse_past_limit(size)
                if on_growth:
                    on_growth(size)
                if size // _MIB > body.tell() // _MIB:
                    deadline.reschedule(asyncio.get_running_loop().time() + settings.body_timeout_s)
                body.write(chunk)
    except TimeoutError:
        message = settings.past("body_timeout_s", "The number of seconds that a MiB of the body took")
        raise ToolsearchError("request_timeout", message) from None
    return body.getvalue()


async def read_model(request: Request, model: type[Model]) -> Model:
    """No body is the same as an empty object."""
    body = await read_body(request)
    return validate(model, parse_body(body) if body.strip() else {})


def respond(content: bytes | Json, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    body = content if isinstance(content, bytes) else to_json(content)
    return Response(body, status, headers, "application/json")


def takes(schema: type[BaseModel] | Json, required: bool = True) -> Json:
    """Describes a body in the OpenAPI document. Declared as a parameter, it would be read before the key."""
    if isinstance(schema, type):
        DESCRIBED_MODELS.append(schema)
        schema = {"$ref": f"#/components/schemas/{schema.__name__}"}
    return {"requestBody": {"required": required, "content": {"application/json": {"schema": schema}}}}
