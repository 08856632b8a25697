"""What agents call."""

import json
import time
from typing import Any

from anyio import to_thread
from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, ConfigDict, Field

from toolsearch.api.bodies import read_body, read_model, respond, takes
from toolsearch.api.guards import PROJECT, Searcher, authorize, service_of
from toolsearch.api.telemetry import SEARCHES
from toolsearch.catalog.database import digest
from toolsearch.definitions.jsontext import Json, dumps, invalid_json
from toolsearch.definitions.validation import validate
from toolsearch.definitions.wire import DEFAULT_OPTIONS, Call, Filters, Question
from toolsearch.errors import ToolsearchError

router = APIRouter(prefix=PROJECT, tags=["discovery"])

_LISTS = ("namespaces", "only", "callers", "paths")


class Paths(BaseModel):
    model_config = ConfigDict(extra="forbid")

    paths: list[str] | None = Field(None, description="Paths, flat names or namespaces.")


def _queried_by(model: type[BaseModel]) -> Json:
    properties = model.model_json_schema()["properties"]
    return {
        "parameters": [{"name": name, "in": "query", "schema": schema} for name, schema in properties.items()]
    }


def _query(request: Request) -> Json:
    query = request.query_params
    return {
        name: [item for value in query.getlist(name) for item in value.split(",") if item]
        if name in _LISTS
        else query[name]
        for name in query
    }


def _parse_call(body: bytes) -> Any:
    """More lenient than elsewhere: a NaN or half a surrogate among a model's arguments still gets an answer."""
    try:
        return json.loads(body)
    except (ValueError, RecursionError) as error:
        cause = str(error) if isinstance(error, ValueError) else "it is nested too deeply"
        raise invalid_json(cause) from None


@router.post("/tool_search", openapi_extra=takes(Call))
async def tool_search(request: Request) -> Response:
    """Answers a model's `tool_search_call` with a `tool_search_output` that is ready to send."""
    # Called, since a dependency would cost a tenth of a millisecond.
    access = await authorize(request, "search", "project")
    service = service_of(request)
    service.admission.count_search(access.key.id)
    call = validate(Call, _parse_call(await read_body(request)))
    snapshot = await service.snapshots.get(access)
    answer = await service.search(
        lambda: snapshot.answer(call.call_id, call.arguments, call.options or DEFAULT_OPTIONS)
    )
    SEARCHES.labels("garbled" if answer.wanted.fault else "found" if answer.functions else "empty").inc()
    if service.settings.record_searches:
        latency_ms = (time.perf_counter() - request.scope["started"]) * 1000
        service.recorder.note(access, answer, snapshot.deferred_tokens, latency_ms)
    headers = {
        "Toolsearch-Revision": str(access.project.revision),
        "Toolsearch-Tokens": str(answer.tokens),
        "Toolsearch-Cut": str(answer.cut),
    }
    return respond(answer.body, headers=headers | ({"Toolsearch-Note": answer.note} if answer.note else {}))


@router.post("/search", openapi_extra=takes(Question))
async def search(request: Request, access: Searcher) -> Response:
    """The same answer with scores and reasons. It is for people, and insights leave it out."""
    service = service_of(request)
    service.admission.count_search(access.key.id)
    question = await read_model(request, Question)
    if len(question.goal) > service.settings.max_goal_chars:
        raise ToolsearchError("too_large", service.settings.past("max_goal_chars", "The goal's length"))
    snapshot = await service.snapshots.get(access)
    return respond(
        await service.search(
            lambda: dumps(snapshot.explain(question.goal, question.options or DEFAULT_OPTIONS))
        )
    )


@router.get("/tools", openapi_extra=_queried_by(Filters))
async def tools(request: Request, access: Searcher) -> Response:
    """The `tools` of a model request: the search declaration, then the eager functions."""
    filters = validate(Filters, _query(request))
    snapshot = await service_of(request).snapshots.get(access)
    return respond(await service_of(request).search(lambda: snapshot.tools(filters)))


@router.get("/definitions", openapi_extra=_queried_by(Paths))
async def definitions(request: Request, access: Searcher) -> Response:
    """What this key may see, with each function's `source`."""
    paths = validate(Paths, _query(request)).paths
    version = digest(dumps([access.project.id, access.project.revision, access.key.grant.listed(), paths]))
    etag = f'"{version}"'
    if etag in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers={"ETag": etag})
    snapshot = await service_of(request).snapshots.get(access)
    return respond(await to_thread.run_sync(snapshot.definitions, paths), headers={"ETag": etag})
