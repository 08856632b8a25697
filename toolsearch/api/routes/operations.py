"""Probes, metrics and the console's files."""

import hmac
from pathlib import Path

from anyio import to_thread
from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.staticfiles import StaticFiles

from toolsearch.api.bodies import respond
from toolsearch.api.guards import authorize, bearer, service_of
from toolsearch.api.telemetry import metrics_text

router = APIRouter(tags=["operations"])

_CONSOLE = StaticFiles(directory=Path(__file__).parent.parent / "console", html=True, check_dir=False)
_CONSOLE_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
        " base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}


@router.get("/livez")
async def live() -> Response:
    """The process runs."""
    return respond({"status": "live"})


@router.get("/readyz")
async def ready(request: Request) -> Response:
    """The model is loaded, and the database answers the query that every request makes."""
    await service_of(request).check_database()
    return respond({"status": "ready"})


@router.get("/metrics")
async def metrics(request: Request) -> Response:
    """Prometheus text, for the root key or the metrics token."""
    token = service_of(request).settings.metrics_token
    if not (token and hmac.compare_digest(bearer(request).encode(), token.get_secret_value().encode())):
        await authorize(request, "root", None)
    return Response(await to_thread.run_sync(metrics_text), media_type=CONTENT_TYPE_LATEST)


@router.get("/", include_in_schema=False)
@router.get("/console", include_in_schema=False)
async def to_console() -> Response:
    return RedirectResponse("console/")


@router.get("/console/{file:path}", include_in_schema=False)
async def console(request: Request, file: str) -> Response:
    response = await _CONSOLE.get_response(file or ".", request.scope)
    response.headers.update(_CONSOLE_HEADERS)
    return response
