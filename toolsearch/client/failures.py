"""The two ways in which a request fails, and the way for a handler to."""

from toolsearch.errors import CODES, ToolsearchError


class ToolError(Exception):
    """Raise it in a handler to tell the model what went wrong. No other exception's text reaches it."""


class Unreachable(ToolsearchError):
    """No toolsearch server answered: no connection, a time-out, or a reply from something else."""


class Refused(ToolsearchError):
    """The server answered with an error; `code` says which."""

    retry_after_s: float | None = None
    request_id: str | None = None

    @property
    def status(self) -> int:
        return CODES.get(self.code, CODES["internal"]).status
