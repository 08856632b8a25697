"""Ready handlers for imported functions. They follow `x-toolsearch.source` to the original tool."""

from collections.abc import Awaitable, Mapping
from contextlib import aclosing, closing
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

import httpx2

from toolsearch.client.http import NEVER_SENT
from toolsearch.client.http_request import UnsafeArgument, build_request
from toolsearch.definitions.entries import EXTENSION, Function
from toolsearch.definitions.jsontext import Json
from toolsearch.definitions.schema import required_of
from toolsearch.errors import ToolsearchError

if TYPE_CHECKING:
    import mcp

MAX_RESULT_BYTES = 2**20
MAX_ERROR_CHARS = 4000

Connection = TypeVar("Connection")
HttpClient = httpx2.Client | httpx2.AsyncClient


def _failure(code: str, message: str, **details: Any) -> Json:
    return ToolsearchError(code, message, **details).body()


@dataclass(frozen=True)
class _SourceHandler(Generic[Connection]):
    kind: ClassVar[str]
    connections: Connection | Mapping[str, Connection]

    def handles(self, function: Function) -> bool:
        """Whether the function was imported from a source that this handler is connected to."""
        return self._find(function) is not None

    def _find(self, function: Function) -> tuple[Json, Connection] | None:
        source = (function.entry.get(EXTENSION) or {}).get("source")
        if not isinstance(source, dict) or source.get("type") != self.kind:
            return None
        if not isinstance(self.connections, Mapping):
            return source, self.connections
        connection = self.connections.get(source.get("server", ""))
        return None if connection is None else (source, connection)

    def _require(self, function: Function) -> tuple[Json, Connection]:
        if found := self._find(function):
            return found
        raise ToolsearchError(
            "not_found", f"{function.path} has no {self.kind} source that this handler reaches."
        )


class McpHandler(_SourceHandler["mcp.Client | mcp.ClientSession"]):
    kind = "mcp"

    async def __call__(self, function: Function, arguments: Json) -> Any:
        from mcp import MCPError  # The application has loaded it; HTTP-only users never do.

        source, session = self._require(function)
        try:
            result = await session.call_tool(source["tool"], arguments)
        except MCPError as error:
            return _failure("tool_failed", str(error)[:MAX_ERROR_CHARS])
        answer = result.model_dump(by_alias=True, mode="json")
        text = "\n".join(map(_block_text, answer.get("content") or ()))
        if answer.get("isError"):
            return _failure("tool_failed", text[:MAX_ERROR_CHARS] or "The tool failed and gave no reason.")
        structured = answer.get("structuredContent")
        return text if structured is None or (text and "output_schema" not in function.entry) else structured


def _block_text(block: Json) -> str:
    content = block.get("resource") or block
    if isinstance(text := content.get("text"), str):
        return text
    return f"[{block['type']}: {content.get('uri') or content.get('mimeType')}]"


@dataclass(frozen=True)
class HttpHandler(_SourceHandler[HttpClient]):
    kind = "http"
    credentials: Mapping[str, str] = field(default_factory=dict, repr=False)
    max_result_bytes: int = MAX_RESULT_BYTES

    def __call__(self, function: Function, arguments: Json) -> Json | str | Awaitable[Json | str]:
        source, client = self._require(function)
        try:
            required = required_of(function.entry.get("parameters", {}))
            request = build_request(client, source, arguments, required, self.credentials)
        except UnsafeArgument as error:
            return _failure("invalid_arguments", str(error))
        if isinstance(client, httpx2.AsyncClient):
            return self._send_async(client, request)
        return self._send(client, request)

    # Redirects are never followed, whatever the client's default: one could lead anywhere.
    def _send(self, client: httpx2.Client, request: httpx2.Request) -> Json | str:
        body = bytearray()
        try:
            with closing(client.send(request, stream=True, follow_redirects=False)) as response:
                for chunk in response.iter_bytes():
                    body += chunk
                    if len(body) > self.max_result_bytes:
                        break
        except httpx2.RequestError as error:
            return _no_answer(error)
        return self._result(response, body)

    async def _send_async(self, client: httpx2.AsyncClient, request: httpx2.Request) -> Json | str:
        body = bytearray()
        try:
            async with aclosing(await client.send(request, stream=True, follow_redirects=False)) as response:
                async for chunk in response.aiter_bytes():
                    body += chunk
                    if len(body) > self.max_result_bytes:
                        break
        except httpx2.RequestError as error:
            return _no_answer(error)
        return self._result(response, body)

    def _result(self, response: httpx2.Response, body: bytearray) -> Json | str:
        status = response.status_code
        text = body.decode(response.encoding or "utf-8", errors="replace")
        if not response.is_success:
            message = f"The service answered {status} {response.reason_phrase}."
            details = {"body": text[:MAX_ERROR_CHARS]}
            if 300 <= status < 400:  # The body of a redirect repeats the URL, and any key in it.
                message, details = f"{message} Redirects are not followed.", {}
            if "retry-after" in response.headers:
                details["retry_after"] = response.headers["retry-after"]
            return _failure("tool_failed", message, status=status, **details)
        if len(body) > self.max_result_bytes:
            message = (
                f"The call succeeded, but its result is over {self.max_result_bytes:,} bytes. Ask for less."
            )
            return _failure("result_too_large", message, status=status)
        if b"\0" in body and "\0" in text:
            return {
                "status": status,
                "content_type": response.headers.get("content-type"),
                "bytes": len(body),
            }
        return text or {"status": status}


def _no_answer(error: httpx2.RequestError) -> Json:
    # The error's own text can quote a header or the URL, so only its kind is passed on.
    unsent = isinstance(error, NEVER_SENT)
    outcome = "Nothing was sent." if unsent else "The call may have taken effect: check before repeating it."
    return _failure("tool_failed", f"The service gave no answer ({type(error).__name__}). {outcome}")


def mcp_handler(
    sessions: "mcp.Client | mcp.ClientSession | Mapping[str, mcp.Client | mcp.ClientSession]",
) -> McpHandler:
    """Calls imported MCP tools through an open session, or one for each server label. It is async."""
    return McpHandler(sessions)


def http_handler(
    clients: HttpClient | Mapping[str, HttpClient],
    *,
    credentials: Mapping[str, str] | None = None,
    max_result_bytes: int = MAX_RESULT_BYTES,
) -> HttpHandler:
    """Calls imported OpenAPI operations through a client with a `base_url`, or one for each source label.

    `credentials` holds, by name, those that an operation takes as a parameter, such as a form's `token`.
    """
    for client in clients.values() if isinstance(clients, Mapping) else [clients]:
        if not client.base_url.host:
            raise ToolsearchError(
                "invalid_request", "http_handler needs a client with the service's base_url."
            )
    return HttpHandler(clients, credentials or {}, max_result_bytes)
