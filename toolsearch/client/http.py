"""`Client` and `AsyncClient`: a catalog on a toolsearch server."""

import os
import random
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import lru_cache
from itertools import count
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar
from urllib.parse import urlencode

import httpx2

from toolsearch.client.admin import Admin
from toolsearch.client.calling import Awaiting, Blocking
from toolsearch.client.discovery import Discovery
from toolsearch.client.failures import Refused, Unreachable
from toolsearch.client.requests import Reply, Request, segment
from toolsearch.definitions.jsontext import loads
from toolsearch.errors import ToolsearchError

if TYPE_CHECKING:
    import asyncio

DEFAULT_URL = "http://127.0.0.1:8000"
_CONNECT_TIMEOUT_S = 5.0
_WRITE_TIMEOUT_S = 600.0  # A catalog can be 128 MiB.
_FIRST_BACKOFF_S = 0.2
# A proxy may close a connection after five idle seconds; a write sent at that moment could not be retried.
_POOL = httpx2.Limits(max_connections=100, max_keepalive_connections=100, keepalive_expiry=4)
NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout)
_TURNED_AWAY = ("rate_limited", "overloaded")  # Before any work, so even a write can go again.
_PASSING = (429, 502, 503, 504)

Http = TypeVar("Http", httpx2.Client, httpx2.AsyncClient)

_parsed_url = lru_cache(maxsize=256)(httpx2.URL)


class _Remote(Discovery, Admin, Generic[Http]):
    _http_class: type[Http]

    def __init__(
        self,
        url: str | None = None,
        key: str | None = None,
        tenant: str | None = None,
        project: str | None = None,
        *,
        timeout_s: float = 30.0,
        retries: int = 2,
        http_client: Http | None = None,
    ) -> None:
        """`url` and `key` default to TOOLSEARCH_URL and TOOLSEARCH_KEY; `tenant` and `project` to the key's.

        `http_client` is for a proxy, a private CA or a shared pool, and stays open on `close`.
        """
        super().__init__()
        self.url = _checked_url(url or os.environ.get("TOOLSEARCH_URL") or DEFAULT_URL)
        self.tenant = tenant
        self.project = project
        self._authorization = _bearer(os.environ.get("TOOLSEARCH_KEY") if key is None else key)
        self._timeout_s = timeout_s
        self._retries = retries
        self._owns_http = http_client is None
        self._http: Http = http_client or self._http_class(limits=_POOL)
        self._headers = dict(self._http.headers) | {
            "authorization": self._authorization,
            "content-type": "application/json",
        }

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.url!r}, tenant={self.tenant!r}, project={self.project!r})"

    async def _exchange(self, request: httpx2.Request) -> httpx2.Response:
        raise NotImplementedError

    async def _pause(self, seconds: float) -> None:
        raise NotImplementedError

    async def _send(self, request: Request) -> Reply:
        prepared = await self._prepared(request)
        attempts = count()
        while True:
            wait_s = None
            try:
                response = await self._exchange(prepared)
            except httpx2.RequestError as cause:
                sent = not isinstance(cause, NEVER_SENT)
                again = not sent or (request.repeatable and not isinstance(cause, httpx2.TimeoutException))
                failure = self._no_answer(f"{type(cause).__name__}: {cause}", sent and not request.repeatable)
            else:
                if _is_ours(response):
                    return Reply(response.content, response.headers, response.status_code)
                wait_s = _retry_after_s(response)
                failure = self._failure(request, response, wait_s)
                may_pass = response.status_code in _PASSING
                again = failure.code in _TURNED_AWAY or (request.repeatable and may_pass)
            attempt = next(attempts)
            if not again or attempt >= self._retries or (wait_s or 0) > self._timeout_s:
                raise failure
            backoff_s = min(_FIRST_BACKOFF_S * 2**attempt, self._timeout_s) * random.uniform(0.5, 1)
            await self._pause(max(wait_s or 0, backoff_s))

    async def _prepared(self, request: Request) -> httpx2.Request:
        try:
            url = _parsed_url(self.url + await self._path(request.route) + _query_string(request.query))
        except httpx2.InvalidURL as error:
            raise Refused("too_large", f"The request does not fit in a URL: {error}") from None
        wait_s: float | None = self._timeout_s
        if not request.repeatable or request.route == "P/plan":
            wait_s = None if request.query.get("wait") else max(self._timeout_s, _WRITE_TIMEOUT_S)
        connect_s = min(self._timeout_s, _CONNECT_TIMEOUT_S)
        timeout = {"connect": connect_s, "pool": self._timeout_s, "read": wait_s, "write": self._timeout_s}
        headers = {**self._headers, **request.headers}
        return httpx2.Request(
            request.method, url, headers=headers, content=request.body, extensions={"timeout": timeout}
        )

    async def _path(self, route: str) -> str:
        scope, rest = route[0], route[1:]
        if scope == "/":
            return route
        if self.tenant is None or (scope == "P" and self.project is None):
            grant = await self._json("GET", "/v1/me")
            self.tenant = grant["tenant"] if self.tenant is None else self.tenant
            self.project = grant["project"] if self.project is None else self.project
        if self.tenant is None:
            raise Refused("invalid_request", "This key opens every tenant: name one, with tenant=.")
        if scope == "T":
            return f"/v1/tenants/{segment(self.tenant)}{rest}"
        if self.project is None:
            raise Refused("invalid_request", "This key opens every project: name one, with project=.")
        return f"/v1/tenants/{segment(self.tenant)}/projects/{segment(self.project)}{rest}"

    def _failure(self, request: Request, response: httpx2.Response, wait_s: float | None) -> ToolsearchError:
        try:
            refusal = Refused(**loads(response.content)["error"])
        except (ValueError, TypeError, KeyError):
            reason = f"something else replied, with HTTP {response.status_code}"
            return self._no_answer(reason, response.is_server_error and not request.repeatable)
        refusal.retry_after_s = wait_s
        refusal.request_id = response.headers.get("x-request-id")
        return refusal

    def _no_answer(self, reason: str, may_have_landed: bool) -> ToolsearchError:
        advice = (
            "The write may have been made." if may_have_landed else "Check the URL, and that it is running."
        )
        return Unreachable("unreachable", f"No answer from toolsearch at {self.url} ({reason}). {advice}")


class Client(_Remote[httpx2.Client], Blocking):
    """A catalog on a server. Keep one for the whole program: its threads share the connections."""

    _http_class = httpx2.Client

    def close(self) -> None:
        if self._owns_http:
            self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def _exchange(self, request: httpx2.Request) -> httpx2.Response:
        return self._http.send(request)

    async def _pause(self, seconds: float) -> None:
        time.sleep(seconds)


class AsyncClient(_Remote[httpx2.AsyncClient], Awaiting):
    """`Client`, with every method awaited."""

    _http_class = httpx2.AsyncClient
    _loop: "asyncio.AbstractEventLoop | None" = None

    async def close(self) -> None:
        if self._owns_http:
            await self._pool().aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _exchange(self, request: httpx2.Request) -> httpx2.Response:
        return await self._pool().send(request)

    def _pool(self) -> httpx2.AsyncClient:
        """Connections die with their event loop, and each `asyncio.run` makes a new one."""
        import asyncio

        if self._owns_http and self._loop and self._loop.is_closed():
            self._http = self._http_class(limits=_POOL)
        self._loop = asyncio.get_running_loop()
        return self._http

    async def _pause(self, seconds: float) -> None:
        import asyncio

        await asyncio.sleep(seconds)


def _checked_url(url: str) -> str:
    """The message does not repeat it: it may hold a password, or be the key in the wrong place."""
    with suppress(httpx2.InvalidURL):
        parsed = httpx2.URL(url.strip())
        if parsed.scheme in ("http", "https") and parsed.host and not (parsed.userinfo or parsed.query):
            address = str(parsed.copy_with(fragment=None)).rstrip("/")
            # As model SDKs' base URLs do, it may end in the version, which each route has too.
            return address.removesuffix("/v1") if parsed.path.rstrip("/").endswith("/v1") else address
    raise ToolsearchError(
        "invalid_request", f"The server's URL must look like {DEFAULT_URL}, with no credentials or query."
    )


def _bearer(key: str | None) -> str:
    key = (key or "").strip()
    if not key:
        raise ToolsearchError("unauthorized", "No key was given: pass one, or set TOOLSEARCH_KEY.")
    if not (key.isascii() and key.isprintable()):  # The HTTP library's own error would quote it.
        raise ToolsearchError("unauthorized", "The key holds a character that no key has; copy it again.")
    return f"Bearer {key}"


def _query_string(query: Mapping[str, Any]) -> str:
    """An empty list is sent as an empty value: left out, a filter that allows nothing would allow all."""
    texts = {name: _query_text(value) for name, value in query.items() if value is not None}
    return "?" + urlencode(texts, safe=",", errors="replace") if texts else ""


def _query_text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, str | int | float) else ",".join(value)


def _is_ours(response: httpx2.Response) -> bool:
    """A success, and not the page of a proxy's sign-in or of another site."""
    return response.status_code == 304 or (response.is_success and response.content[:1] in (b"{", b""))


def _retry_after_s(response: httpx2.Response) -> float | None:
    value = response.headers.get("retry-after", "")
    with suppress(ValueError):
        return max(0.0, float(value))
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    return None
