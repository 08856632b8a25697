"""What agents looked for, and teaching a project what they missed."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, ConfigDict, Field

from toolsearch.api.bodies import NO_NUL, read_model, respond, takes
from toolsearch.api.guards import PROJECT, ProjectAdmin, service_of
from toolsearch.catalog import teaching
from toolsearch.catalog.insights import read_insights
from toolsearch.catalog.search_log import MAX_KEPT_GOAL_CHARS
from toolsearch.definitions.jsontext import Json, dumps

router = APIRouter(prefix=PROJECT, tags=["insights"])


class NewExample(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    goal: str = Field(min_length=1, max_length=MAX_KEPT_GOAL_CHARS, pattern=NO_NUL)
    path: str = Field(pattern=NO_NUL)


@router.get("/insights")
def insights(
    request: Request,
    access: ProjectAdmin,
    days: Annotated[int | None, Query(ge=1, description="At most as long as searches are kept.")] = None,
    limit: Annotated[int, Query(ge=1, le=1000, description="Rows in each list.")] = 50,
) -> Response:
    """Searches over time, unmet and weak goals, and which functions are loaded."""
    service = service_of(request)
    kept_days = service.settings.insights_days
    with service.database.read() as connection:
        return respond(read_insights(connection, access, min(days or kept_days, kept_days), limit))


@router.post("/examples", status_code=201, openapi_extra=takes(NewExample))
async def teach(request: Request, access: ProjectAdmin) -> Response:
    """Ties a goal to a function. The next search has it."""
    service = service_of(request)
    wanted = await read_model(request, NewExample)

    def taught() -> Json:
        with service.database.write() as connection:
            return teaching.teach(connection, service.queue, access, wanted.goal, wanted.path)

    example = await service.edit(access.project, taught)
    await service.wait_for_embedding(access.project, {wanted.path}, None, request.is_disconnected)
    return respond(example, 201)


@router.get("/examples")
def list_examples(
    request: Request, access: ProjectAdmin, format: Literal["json", "goals"] = "json"
) -> Response:
    """What was taught. As `goals` it is a file for `toolsearch eval`, less functions that are gone."""
    with service_of(request).database.read() as connection:
        if format == "json":
            return respond({"examples": teaching.list_examples(connection, access)})
        lines = (dumps(goal) + b"\n" for goal in teaching.as_goals(connection, access))
        return Response(b"".join(lines), media_type="application/jsonl; charset=utf-8")


@router.delete("/examples/{example_id}", status_code=204)
def delete_example(request: Request, access: ProjectAdmin, example_id: str) -> None:
    service = service_of(request)
    with service.database.write() as connection:
        teaching.delete_example(connection, service.queue, access, example_id)
