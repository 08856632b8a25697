"""Reading a request's body within its limit, and writing JSON back."""

import codecs
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import Any

from fastapi import Request, Response
from pydantic import BaseModel
from pydantic_core import to_json

from toolsearch.api.guards import service_of
from toolsearch.definitions.jsontext import Json, loads
from toolsearch.definitions.validation import Model, validate
from toolsearch.errors import ToolsearchError

DESCRIBED_MODELS: list[type[BaseModel]] = []  # Those that `takes` has referred to.
NO_NUL = r"^[^\x00]*$"  # For text that is stored: PostgreSQL cannot hold a NUL.
_UPLOADS_AT_THE_LIMIT = 2  # A parsed catalog takes many times its size, so few large ones are held at once.


async def read_body(request: Request) -> bytes:
    return b"".join([chunk async for chunk in _chunks(request, "max_body_bytes")])


@asynccontextmanager
async def upload(request: Request) -> AsyncIterator[bytes]:
    """A body that may be a whole catalog. It counts against the worker's budget until the block ends."""
    service = service_of(request)
    chunks: list[bytes] = []
    size = 0
    try:
        async for chunk in _chunks(request, "max_catalog_bytes"):
            chunks.append(chunk)
            size += len(chunk)
            service.upload_bytes += len(chunk)
            is_large = size > service.settings.max_body_bytes
            if is_large and service.upload_bytes > _UPLOADS_AT_THE_LIMIT * service.settings.max_catalog_bytes:
                raise ToolsearchError(
                    "overloaded", "Other large catalogs are being published. Try again shortly."
                )
        chunks = [b"".join(chunks)]
        yield chunks[0]
    finally:
        service.upload_bytes -= size


async def _chunks(request: Request, limit: str) -> AsyncIterator[bytes]:
    settings = service_of(request).settings
    most: int = getattr(settings, limit)
    size = 0
    if int(request.headers.get("content-length", 0)) <= most:
        async for chunk in request.stream():
            size += len(chunk)
            if size > most:
                break
            yield chunk
        else:
            return
    raise ToolsearchError("too_large", settings.past(limit, "The body's size in bytes"))


def parse(body: bytes) -> Any:
    try:
        return loads(body.removeprefix(codecs.BOM_UTF8))
    except ValueError as error:
        raise invalid_json(str(error)) from None


def invalid_json(cause: str) -> ToolsearchError:
    return ToolsearchError("invalid_json", f"The body is not valid JSON: {cause[:300]}.")


async def read_model(request: Request, model: type[Model]) -> Model:
    """No body is the same as an empty object."""
    body = await read_body(request)
    return validate(model, parse(body) if body.strip() else {})


def respond(content: bytes | Json, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    body = content if isinstance(content, bytes) else to_json(content)
    return Response(body, status, headers, "application/json")


def takes(schema: type[BaseModel] | Json, required: bool = True) -> Json:
    """Describes a body in the OpenAPI document. Declared as a parameter, it would be read before the key."""
    if isinstance(schema, type):
        DESCRIBED_MODELS.append(schema)
        schema = {"$ref": f"#/components/schemas/{schema.__name__}"}
    return {"requestBody": {"required": required, "content": {"application/json": {"schema": schema}}}}
