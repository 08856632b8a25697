"""Around every request: its id, the cap on requests under way, errors as JSON, the log line and metrics."""

import re
import secrets
import time
from contextlib import nullcontext

from starlette.requests import ClientDisconnect
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from toolsearch.api.admission import Admission
from toolsearch.api.bodies import respond
from toolsearch.api.settings import Settings
from toolsearch.api.telemetry import REQUEST_SECONDS, REQUESTS, log, log_failure
from toolsearch.errors import CODES, ToolsearchError

_REQUEST_ID = re.compile(rb"[A-Za-z0-9_.-]{1,64}")
_METHODS = frozenset({"GET", "HEAD", "POST", "PUT", "DELETE"})
_CLIENT_LEFT = 499
_HEADERS_BY_STATUS = {
    401: {"WWW-Authenticate": "Bearer"},
    408: {"Connection": "close"},
    429: {"Retry-After": "1"},
    503: {"Retry-After": "1"},
}


def no_route() -> ToolsearchError:
    return ToolsearchError(
        "not_found", "No such route. Check the server's URL; /openapi.json lists the routes."
    )


def error_response(error: ToolsearchError) -> Response:
    status = CODES[error.code].status
    return respond(error.body(), status, _HEADERS_BY_STATUS.get(status))


class Envelope:
    def __init__(self, app: ASGIApp, settings: Settings, admission: Admission) -> None:
        self._app = app
        self._settings = settings
        self._admission = admission

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        scope["started"] = time.perf_counter()
        offered = dict(scope["headers"]).get(b"x-request-id", b"")
        request_id = offered.decode() if _REQUEST_ID.fullmatch(offered) else secrets.token_hex(8)
        status = 0

        async def send_marked(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                marks = [(b"x-request-id", request_id.encode()), (b"x-content-type-options", b"nosniff")]
                message["headers"] = [*message["headers"], *marks]
            await send(message)

        try:
            if "\0" in scope["path"]:  # PostgreSQL cannot even be asked about such a name.
                raise no_route()
            with nullcontext() if scope["path"] == "/livez" else self._admission.place() as scope["place"]:
                await self._app(scope, receive, send_marked)
        except ClientDisconnect:
            status = _CLIENT_LEFT
        except Exception as error:
            known = error if isinstance(error, ToolsearchError) else None
            if known is None or known.code == "database_unavailable":
                log_failure("request failed", error, request_id=request_id)
            if not status:
                unknown = ToolsearchError("internal", f"The server failed. Its log has request {request_id}.")
                await error_response(known or unknown)(scope, receive, send_marked)
        finally:
            self._report(scope, request_id, status)

    def _report(self, scope: Scope, request_id: str, status: int) -> None:
        seconds = time.perf_counter() - scope["started"]
        route = getattr(scope.get("route"), "path", "other")
        method = scope["method"] if scope["method"] in _METHODS else "other"
        REQUESTS.labels(method, route, status).inc()
        REQUEST_SECONDS.labels(route).observe(seconds)
        if self._settings.log_requests:
            fields = {"method": method, "route": route, "status": status, "ms": round(seconds * 1000, 2)}
            log("info", "request", request_id=request_id, **fields, **scope.get("logged", {}))
