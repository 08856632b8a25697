"""What the command line names (files, folders, URLs, commands, config files) as translated sources."""

import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from toolsearch.definitions.files import (
    SUFFIXES,
    Document,
    catalog_files,
    parse_document,
    read_document,
    read_stream,
)
from toolsearch.definitions.jsontext import Json
from toolsearch.definitions.limits import Limits
from toolsearch.definitions.names import with_hash
from toolsearch.definitions.values import mapping
from toolsearch.errors import ToolsearchError
from toolsearch.importers.naming import label_from
from toolsearch.importers.openapi import is_openapi
from toolsearch.importers.openapi_files import bundled
from toolsearch.importers.repairs import Problem, Report
from toolsearch.importers.servers import Server, configured_servers
from toolsearch.importers.translate import translate
from toolsearch.importers.translated import Translated

_SERVERS_AT_ONCE = 4

Labelled = tuple[Document, str | None]


@dataclass
class Reader:
    report: Report
    limits: Limits
    headers: Sequence[str] = ()
    timeout_s: float = 30
    allow_commands: bool = False
    allow_files: bool = False
    output: Path | None = None  # Inside a folder that is imported, it is no source.

    def read(
        self, names: Sequence[str], commands: Sequence[Server], namespace: str | None
    ) -> list[Translated]:
        documents = [each for name in dict.fromkeys(names) for each in self._documents(name)]
        documents += [(self._listed(server), None) for server in commands]
        sources: list[Translated] = []
        taken = set()
        for document, label in documents:
            # One source under a chosen name is known by it: two instances of a server stay apart.
            label = namespace if namespace and len(documents) == 1 else label
            source = translate(document, label=label, namespace=namespace)
            while source.derived and (source.kind, source.label) in taken:
                other = with_hash(source.label, document.name)
                self.report.notes.append(f"{document.name}: Labelled {other}, since {source.label} is taken.")
                source = translate(document, label=other, namespace=namespace)
            taken.add((source.kind, source.label))
            sources.append(source)
        return sources

    def _documents(self, name: str) -> Iterator[Labelled]:
        if "://" in name:
            yield self._remote(Server.at(name, self.headers)), None
            return
        if name == "-":
            documents = [parse_document(read_stream(sys.stdin.buffer, "stdin", self.limits), "stdin")]
        else:
            output = self.output.resolve() if self.output and Path(name).is_dir() else None
            files = [file for file in catalog_files(Path(name)) if file.resolve() != output]
            documents = [read_document(file, self.limits) for file in files]
            if self.allow_files:
                documents = [
                    bundled(each, self.limits) if is_openapi(each.value) else each for each in documents
                ]
        for document in documents:
            if (servers := configured_servers(document.value)) is None:
                yield document, None
                continue
            with ThreadPoolExecutor(_SERVERS_AT_ONCE) as pool:
                listings = [pool.submit(self._configured, key, mapping(servers[key])) for key in servers]
            for label, listing in zip(servers, listings, strict=True):
                try:
                    if listed := listing.result():
                        yield listed, label_from(label)
                    else:
                        self.report.notes.append(f"{document.name}: Left out {label}, which is disabled.")
                except ToolsearchError as error:
                    self.report.problems.append(Problem(document.name, None, error.message))

    def _configured(self, label: str, entry: Json) -> Document | None:
        if entry.get("disabled") is True:
            return None
        if entry.get("command") and not self.allow_commands:
            raise ToolsearchError(
                "invalid_request",
                f"{label} is started by a command. If you trust the file, pass --allow-commands to run it.",
            )
        return self._listed(Server.configured(label, entry))

    def _remote(self, server: Server) -> Document:
        from toolsearch.importers.live import download

        file_name = urlsplit(server.url).path.rpartition("/")[2]
        if not file_name.lower().endswith((*SUFFIXES, "api-docs")):
            return self._listed(server)
        return parse_document(download(server, self.timeout_s), f"{server.shown}/{file_name}")

    def _listed(self, server: Server) -> Document:
        from toolsearch.importers.live import list_tools  # The MCP SDK takes most of a second to load.

        return Document(list_tools(server, self.timeout_s), server.shown)
