"""Checking catalogs that are in files, so that each finding has a file, a line and a column."""

from bisect import bisect_right
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from toolsearch.definitions.entries import Function, functions_of
from toolsearch.definitions.files import Document, catalog_files, read_document, tools_in
from toolsearch.definitions.jsontext import Json
from toolsearch.definitions.limits import limits_from_environment
from toolsearch.definitions.text import printable
from toolsearch.errors import ToolsearchError
from toolsearch.lint.checker import check, refuse_errors
from toolsearch.lint.findings import Finding
from toolsearch.lint.registry import RULES


class Located(NamedTuple):
    file: str
    line: int
    column: int
    finding: Finding  # Its pointer is into that file.

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


class Sources:
    """The entries of several documents, as one catalog."""

    def __init__(self) -> None:
        self.entries: list[Any] = []
        self._starts: list[int] = []
        self._documents: list[tuple[Document, Callable[[str], str]]] = []

    def add(self, document: Document, entries: list[Any], origin: Callable[[str], str]) -> None:
        """`origin` maps a pointer into `entries` to one into the document."""
        self._starts.append(len(self.entries))
        self._documents.append((document, origin))
        self.entries += entries

    def add_catalog(self, document: Document) -> None:
        entries, prefix = tools_in(document)
        self.add(document, entries, lambda pointer: prefix + pointer)

    @property
    def function_count(self) -> int:
        members = (entry.get("tools") if isinstance(entry, dict) else None for entry in self.entries)
        return sum(len(each) if isinstance(each, list) else 1 for each in members)

    def check(self, **options: Any) -> list[Finding]:
        return check(self.entries, prefix="", **options)

    def locate(self, finding: Finding) -> Located:
        index, slash, rest = finding.pointer[1:].partition("/")
        source = bisect_right(self._starts, int(index)) - 1
        document, origin = self._documents[source]
        pointer = origin(f"/{int(index) - self._starts[source]}{slash}{rest}")
        return Located(document.name, *document.locate(pointer), finding._replace(pointer=pointer))


def unreadable(error: ToolsearchError) -> Located:
    """The finding for an `invalid_file` error that has a position."""
    rule = RULES["invalid-file"]
    [(pointer, message)] = rule.check(error)
    finding = Finding(rule.code, rule.severity, printable(message), pointer, None)
    return Located(error.details["file"], error.details["line"], error.details["column"], finding)


def load_entries(path: Path) -> list[Json]:
    """The entries of a file or folder. If it breaks error rules, the error names files and lines."""
    limits = limits_from_environment()
    sources = Sources()
    for file in catalog_files(path):
        sources.add_catalog(read_document(file, limits))
    refuse_errors(sources.check(limits=limits, warnings=False), lambda finding: sources.locate(finding).place)
    return sources.entries


def load_functions(path: Path) -> list[Function]:
    return list(functions_of(load_entries(path)))
