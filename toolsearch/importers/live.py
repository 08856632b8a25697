"""Listing the tools of a running MCP server, over streamable HTTP or stdio."""

import logging
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, TextIO

import anyio
import httpx2
import mcp
from mcp.client.sse import sse_client
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from toolsearch.definitions.jsontext import Json, dumps, loads
from toolsearch.definitions.limits import DEFAULT_LIMITS
from toolsearch.errors import ToolsearchError
from toolsearch.importers.redaction import Secrets
from toolsearch.importers.servers import Server

_LOG_TAIL_CHARS = 400


def list_tools(server: Server, timeout_s: float) -> Json:
    """Every page of `tools/list` as one result, with the server's name and instructions and no secret."""
    # The SDK logs tracebacks and URLs; we report the cause.
    logging.getLogger("mcp").setLevel(logging.CRITICAL + 1)
    secrets = Secrets(server)
    statuses: list[int] = []
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        try:
            listing = loads(dumps(anyio.run(_list, server, timeout_s, log, statuses)))
        except Exception as error:  # Transports raise many kinds, in groups.
            log.seek(0)
            cause = secrets.hide(_cause(error, timeout_s, statuses))
            last_words = " ".join(secrets.hide(log.read()).split())[-_LOG_TAIL_CHARS:]
            cause += f" It wrote: {last_words}" if last_words else ""
            raise ToolsearchError("invalid_file", f"{server.shown}: cannot list its tools. {cause}") from None
    cleaned: Json = secrets.scrub(listing)
    return cleaned


def download(server: Server, timeout_s: float) -> bytes:
    """A document, such as a service's `openapi.json`."""
    body = bytearray()
    try:
        with httpx2.stream("GET", server.url, headers=server.headers, timeout=timeout_s) as response:
            if not response.is_success:
                raise ValueError(f"It answered HTTP {response.status_code}.")
            for chunk in response.iter_bytes():
                body += chunk
                _check_size(len(body))
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError) as error:
        cause = Secrets(server).hide(_cause(error, timeout_s, []))
        raise ToolsearchError("invalid_file", f"{server.shown}: cannot fetch it. {cause}") from None
    return bytes(body)


async def _list(server: Server, timeout_s: float, log: TextIO, statuses: list[int]) -> Json:
    tools: list[Any] = []
    size_bytes = 0

    async def keep_raw(message: Any, call_next: Any) -> Any:
        # The SDK would refuse a whole page for one bad schema, which is what we are here to repair.
        nonlocal size_bytes
        result = await call_next(message)
        if message.method != "tools/list" or not isinstance(result.get("tools"), list):
            return result
        tools.extend(result["tools"])
        size_bytes += len(dumps(result))
        _check_size(size_bytes)
        return result | {"tools": []}

    with anyio.fail_after(timeout_s):
        async with mcp.Client(_transport(server, timeout_s, log, statuses), middleware=[keep_raw]) as client:
            cursors: set[str] = set()
            cursor = (await client.list_tools()).next_cursor
            while cursor:
                if cursor in cursors:
                    raise ValueError("Its pages never end: it gave the same cursor twice.")
                cursors.add(cursor)
                cursor = (await client.list_tools(cursor=cursor)).next_cursor
            name = client.server_info.name if client.server_info else None
            return {"serverInfo": {"name": name}, "instructions": client.instructions, "tools": tools}


@asynccontextmanager
async def _transport(
    server: Server, timeout_s: float, log: TextIO, statuses: list[int]
) -> AsyncIterator[Any]:
    async def note_status(response: httpx2.Response) -> None:
        if response.request.method == "POST":
            statuses.append(response.status_code)

    if server.command:
        command, *arguments = server.command
        parameters = mcp.StdioServerParameters(
            command=command, args=arguments, env=server.env, cwd=server.cwd
        )
        async with stdio_client(parameters, errlog=log) as streams:
            yield streams
    elif server.sse:
        async with sse_client(server.url, headers=server.headers, timeout=timeout_s) as streams:
            yield streams
    else:
        hooks = {"response": [note_status]}
        largest = DEFAULT_LIMITS.max_catalog_bytes
        async with (
            httpx2.AsyncClient(headers=server.headers, timeout=timeout_s, event_hooks=hooks) as http,
            streamable_http_client(server.url, http_client=http, max_sse_event_size=largest) as streams,
        ):
            yield streams


def _check_size(size_bytes: int) -> None:
    if size_bytes > DEFAULT_LIMITS.max_catalog_bytes:
        raise ValueError(
            f"It sent more than a catalog's limit of {DEFAULT_LIMITS.max_catalog_bytes:,} bytes."
        )


def _cause(error: BaseException, timeout_s: float, statuses: list[int]) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, TimeoutError | httpx2.TimeoutException):
        return f"It did not finish in {timeout_s:g} s; --timeout allows longer."
    if statuses and statuses[-1] in (401, 403):
        return f"It answered HTTP {statuses[-1]}: check the credentials in its headers."
    if statuses and statuses[-1] >= 400:
        return f"It answered HTTP {statuses[-1]}: check that the URL is an MCP endpoint."
    return (str(error).partition("\n")[0] or type(error).__name__).rstrip(".") + "."
