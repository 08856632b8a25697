"""The two ways in which a request fails."""

from toolsearch.errors import CODES, ToolsearchError


class Unreachable(ToolsearchError):
    """No toolsearch server answered: no connection, a time-out, or a reply from something else."""


class Refused(ToolsearchError):
    """The server answered with an error; `code` says which."""

    retry_after_s: float | None = None
    request_id: str | None = None

    @property
    def status(self) -> int:
        return CODES.get(self.code, CODES["internal"]).status
