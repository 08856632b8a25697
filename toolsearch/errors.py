"""One error shape for the API, the client and the command line."""

from typing import Any, NamedTuple


class Kind(NamedTuple):
    status: int
    meaning: str


# Clients branch on these codes, so they never change.
CODES: dict[str, Kind] = {
    "invalid_json": Kind(400, "The body is not JSON that can be stored and sent on."),
    "unauthorized": Kind(401, "The key is missing, unknown, expired or revoked."),
    "forbidden": Kind(403, "The key's role is too low, or it tried to grant more than it has."),
    "not_found": Kind(404, "It does not exist, or lies outside the key's grant."),
    "method_not_allowed": Kind(405, "The route does not take this method."),
    "request_timeout": Kind(408, "The body stopped coming, or came too slowly."),
    "stale_revision": Kind(412, "`If-Match` names a revision that is no longer current."),
    "too_large": Kind(413, "The input is past a limit, which the message names."),
    "invalid_request": Kind(422, "The body, an option or a parameter is wrong."),
    "invalid_catalog": Kind(422, "The write breaks error rules; `findings` lists them all."),
    "invalid_file": Kind(422, "A file or source cannot be read; the message says where and why."),
    "rate_limited": Kind(429, "The key searched too often; wait for `Retry-After`."),
    "internal": Kind(500, "A fault of ours; the log has it under the request id."),
    "overloaded": Kind(503, "Too many requests are waiting; wait for `Retry-After`."),
    "database_unavailable": Kind(503, "The database is down, locked or full; wait for `Retry-After`."),
    "model_unavailable": Kind(503, "The embedding model cannot be loaded."),
    "model_failed": Kind(502, "Client only: the model API reported a failure in mid-response."),
    "turn_limit": Kind(508, "Client only: the model was still calling tools after `max_turns`."),
    "unreachable": Kind(503, "Client only: no answer came from the server."),
}


class ToolsearchError(Exception):
    """A failure with a stable `code`, a message that says what to do, and `details` for programs."""

    def __init__(self, code: str, message: str, **details: Any) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message
        self.details = details

    def __str__(self) -> str:
        return self.message

    def body(self) -> dict[str, Any]:
        return {"error": {"code": self.code, "message": self.message, **self.details}}
