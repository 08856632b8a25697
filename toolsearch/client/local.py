"""`LocalCatalog`: the server's answers, from a catalog in this process."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Self

from toolsearch import lint
from toolsearch.client.admin import Admin
from toolsearch.client.calling import Blocking
from toolsearch.client.catalog_source import CatalogSource, read_source
from toolsearch.client.discovery import Discovery
from toolsearch.client.failures import Refused
from toolsearch.client.requests import Reply, Request, encoded
from toolsearch.definitions.entries import Function, entries_of, functions_of
from toolsearch.definitions.jsontext import dumps, loads
from toolsearch.definitions.limits import DEFAULT_LIMITS
from toolsearch.definitions.validation import validate
from toolsearch.definitions.values import stated
from toolsearch.definitions.wire import DEFAULT_OPTIONS, Call, Filters, Question
from toolsearch.errors import ToolsearchError
from toolsearch.search.encoders import load_encoder
from toolsearch.search.snapshot import Snapshot


class LocalCatalog(Discovery, Admin, Blocking):
    """Has `Client`'s methods. It is read-only: those that write, or need keys or revisions, are refused."""

    def __init__(
        self,
        source: CatalogSource,
        *,
        model: str | None = None,
        description: str = "",
        progress: Callable[[int, int], None] | None = None,
    ) -> None:
        """`source` is a file, a folder, or a list of entries and Python functions.

        `model` is the embedding model, by default TOOLSEARCH_MODEL. Its vectors are cached on disk.
        """
        super().__init__()
        with _as_refusals():
            self._snapshot = Snapshot.local(self._read(source), load_encoder(model), description, progress)

    def __repr__(self) -> str:
        return f"<LocalCatalog of {len(self._snapshot.functions)} functions>"

    def close(self) -> None:
        """It holds nothing open; this lets it stand in for a `Client`."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _read(self, source: CatalogSource) -> Sequence[Function]:
        if isinstance(source, str | PathLike):
            return lint.load_functions(Path(source))  # Its errors name the file and line.
        described, self.handlers = read_source(source)
        entries = loads(encoded({"tools": described}) or b"")["tools"]  # As a server would get them.
        lint.require_valid(entries, warnings=False)
        return list(functions_of(entries))

    async def _send(self, request: Request) -> Reply:
        with _as_refusals():
            return self._reply(request)

    def _reply(self, request: Request) -> Reply:
        snapshot = self._snapshot
        body = loads(request.body or b"{}")
        match request.method, request.route:
            case "POST", "P/tool_search":
                call = validate(Call, body)
                answer = snapshot.answer(call.call_id, call.arguments, call.options or DEFAULT_OPTIONS)
                headers = {"toolsearch-cut": str(answer.cut), "toolsearch-note": answer.note}
                return Reply(answer.body, stated(**headers))
            case "POST", "P/search":
                question = validate(Question, body)
                if len(question.goal) > (most := DEFAULT_LIMITS.max_goal_chars):
                    raise Refused("too_large", f"The goal's length is past the limit of {most:,}.")
                return Reply(dumps(snapshot.explain(question.goal, question.options or DEFAULT_OPTIONS)))
            case "GET", "P/tools":
                return Reply(snapshot.tools(validate(Filters, stated(**request.query))))
            case "GET", "P/definitions":
                return Reply(snapshot.definitions(request.query.get("paths")))
            case "GET", "P/catalog" if request.query["revision"] in (None, 1):
                return Reply(dumps({"tools": entries_of(snapshot.functions)}), {"etag": '"1"'})
            case "GET", "P/findings":
                findings = lint.check(entries_of(snapshot.functions))
                return Reply(dumps({"findings": [finding._asdict() for finding in findings]}))
        raise Refused(
            "method_not_allowed",
            f"{request.method} {request.route} needs a server. A LocalCatalog is read-only, "
            "with no keys, revisions or insights: make a new one, or use Client.",
        )


@contextmanager
def _as_refusals() -> Iterator[None]:
    try:
        yield
    except ToolsearchError as error:
        raise Refused(error.code, error.message, **error.details) from None
