"""The ASGI application of one worker."""

import re
from functools import cache, partial
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.openapi.utils import get_openapi
from fastapi.routing import APIRoute
from pydantic.json_schema import models_json_schema
from starlette.exceptions import HTTPException

from toolsearch.api.bodies import DESCRIBED_MODELS
from toolsearch.api.envelope import Envelope, error_response, no_route
from toolsearch.api.routes import catalog, discovery, insights, operations, tenancy
from toolsearch.api.service import Service
from toolsearch.api.settings import Settings
from toolsearch.definitions.jsontext import Json
from toolsearch.definitions.validation import invalid_request
from toolsearch.errors import CODES, ToolsearchError
from toolsearch.search.encoders.base import Encoder

_ROUTERS = [module.router for module in (discovery, catalog, tenancy, insights, operations)]
_ERROR: Json = {
    "description": "An error.",
    "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}},
}
_ERROR_SCHEMA: Json = {
    "type": "object",
    "required": ["error"],
    "properties": {
        "error": {
            "type": "object",
            "required": ["code", "message"],
            "properties": {"code": {"enum": list(CODES)}, "message": {"type": "string"}},
        }
    },
}


def create_app(settings: Settings, encoder: Encoder | None) -> FastAPI:
    """The database must be up to date already."""
    service = Service(settings, encoder)
    app = FastAPI(
        lifespan=service.running,
        docs_url=None,  # Both viewers load scripts from elsewhere.
        redoc_url=None,
        redirect_slashes=False,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        exception_handlers={HTTPException: _no_route, RequestValidationError: _bad_parameters},
        responses={"4XX": _ERROR, "5XX": _ERROR},
    )
    app.state.service = service
    app.add_middleware(Envelope, settings=settings, admission=service.admission)
    for router in _ROUTERS:
        app.include_router(router)
    app.openapi = cache(partial(_openapi, app))  # type: ignore[method-assign]
    return app


async def _no_route(request: Request, error: Any) -> Response:
    if error.status_code != 405:
        return error_response(no_route())
    response = error_response(ToolsearchError("method_not_allowed", "This route does not take that method."))
    response.headers["Allow"] = ", ".join(_methods_of(request.scope["path"])) or error.headers["Allow"]
    return response


def _methods_of(path: str) -> list[str]:
    """Each method of a path is a route of its own, and the router names only the first one's."""
    routes = (route for router in _ROUTERS for route in router.routes if isinstance(route, APIRoute))
    return sorted(
        {method for route in routes if route.path_regex.match(path) for method in route.methods or ()}
    )


async def _bad_parameters(_request: Request, error: Any) -> Response:
    return error_response(invalid_request(error.errors()))


def _openapi(app: FastAPI) -> Json:
    """Adds what FastAPI cannot see: the bodies, the key, and the names that the guards read."""
    document = get_openapi(title="toolsearch", version=version("toolsearch"), routes=app.routes)
    described = [(model, "validation") for model in DESCRIBED_MODELS]
    schemas = models_json_schema(described, ref_template="#/components/schemas/{model}")[1]  # type: ignore[arg-type]
    document["components"] = {
        "schemas": schemas["$defs"] | {"Error": _ERROR_SCHEMA},
        "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
    }
    for path, operations_of_path in document["paths"].items():
        for operation in operations_of_path.values():
            if path not in ("/livez", "/readyz"):
                operation["security"] = [{"key": []}]
            parameters = operation.setdefault("parameters", [])
            declared = {parameter["name"] for parameter in parameters}
            parameters += (
                {"name": name, "in": "path", "required": True, "schema": {"type": "string"}}
                for name in re.findall(r"{(\w+)}", path)
                if name not in declared
            )
    return document
