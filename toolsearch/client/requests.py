"""A route's request and reply, whether they cross a network or not."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple
from urllib.parse import quote

from toolsearch.client.failures import Refused
from toolsearch.definitions.jsontext import Json, dumps, loads

_SEARCHES = ("/tool_search", "/search", "/plan")


class Request(NamedTuple):
    method: str
    route: str  # `T` and `P` at its start stand for the client's tenant and project, as in docs/api.md.
    query: Mapping[str, Any] = {}
    body: bytes | None = None
    headers: Mapping[str, str] = {}

    @property
    def repeatable(self) -> bool:
        """A write that may have landed is not: sent again, it could undo another's or make a second key."""
        return self.method == "GET" or (self.method == "POST" and self.route.endswith(_SEARCHES))


class Reply(NamedTuple):
    body: bytes
    headers: Mapping[str, str] = {}  # Looked up in lower case.
    status: int = 200

    def json(self) -> Json:
        value: Json = loads(self.body) if self.body else {}
        return value


class Sender:
    """What the route methods are written against."""

    async def _send(self, request: Request) -> Reply:
        raise NotImplementedError

    async def _json(self, method: str, route: str, body: Any = None, **query: Any) -> Json:
        return (await self._send(Request(method, route, query, encoded(body)))).json()


def encoded(body: Any, encode: Callable[[Any], bytes] = dumps) -> bytes | None:
    try:
        return None if body is None else encode(body)
    except (TypeError, ValueError, RecursionError) as error:
        raise Refused("invalid_json", f"The request cannot be written as JSON: {error}") from None


def segment(name: str | int) -> str:
    """A name as one segment of a URL. Servers decode `%2F` before routing, so quoting is not enough."""
    text = str(name)
    if "/" in text or not text.strip("."):
        raise Refused("invalid_request", f"{text!r} is not a name: it is empty, only dots, or has a slash.")
    return quote(text, safe="", errors="replace")
