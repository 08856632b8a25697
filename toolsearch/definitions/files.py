"""Catalog files and folders, JSON or YAML, with the line and column of everything in them."""

import json
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, BinaryIO

from toolsearch.definitions.jsontext import Json, loads
from toolsearch.definitions.limits import DEFAULT_LIMITS, Limits, limits_from_environment
from toolsearch.definitions.pointers import Position, steps_of
from toolsearch.errors import ToolsearchError

SUFFIXES = (".json", ".yaml", ".yml")


@dataclass(frozen=True)
class Document:
    """`locate(pointer)` is where that key or item starts or, if there is none, its nearest parent."""

    value: Any
    name: str
    locate: Callable[[str], Position] = lambda pointer: (1, 1)

    def error(self, pointer: str, message: str) -> ToolsearchError:
        return invalid_file(self.name, self.locate(pointer), message)


def invalid_file(name: str, position: Position, message: str) -> ToolsearchError:
    line, column = position
    details = {"file": name, "line": line, "column": column, "reason": message}
    return ToolsearchError("invalid_file", f"{name}:{line}:{column}: {message}", **details)


def read_bytes(path: Path, limits: Limits = DEFAULT_LIMITS) -> bytes:
    try:
        with path.open("rb") as file:
            return read_stream(file, str(path), limits, path.stat().st_size)
    except OSError as error:
        raise ToolsearchError("invalid_file", f"{path}: cannot be read: {error.strerror}") from None


def read_stream(stream: BinaryIO, name: str, limits: Limits, known_bytes: int = 0) -> bytes:
    """All of it or an error, since the start of a YAML file can pass for a whole one."""
    most = limits.max_catalog_bytes
    if known_bytes > most or len(data := stream.read(most + 1)) > most:
        limit = f"{most:,} bytes (TOOLSEARCH_MAX_CATALOG_BYTES)"
        raise invalid_file(name, (1, 1), f"the file is larger than the limit of {limit}")
    return data


def decode(data: bytes, name: str) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        position = _end_of(error.object[: error.start])
        raise invalid_file(name, position, "not UTF-8; save it as UTF-8") from None


def parse_json(text: str, name: str, first_line: int = 1) -> Any:
    data = text.encode()
    try:
        return loads(data)
    except ValueError as error:
        reason, _, where = str(error).rpartition(" at line ")
        line, byte_column = map(int, where.split(" column "))
        _, column = _end_of(data.split(b"\n", line)[line - 1][: max(byte_column - 1, 0)])
        reason = reason.removeprefix("Detected ")[:100].encode("unicode_escape").decode()
        raise invalid_file(name, (first_line + line - 1, column), f"not valid JSON: {reason}") from None


def parse_document(data: bytes, name: str) -> Document:
    """JSON or YAML as the name ends; under any other name, JSON if it opens with a bracket."""
    text = decode(data, name)
    ending = name.lower()
    if ending.endswith(".json") or (not ending.endswith(SUFFIXES) and re.match(r"\s*[\[{]", text)):
        return Document(parse_json(text, name), name, _JsonPositions(text).locate)

    from toolsearch.definitions.yamltext import YamlError, load_yaml, position_in

    try:
        value, places = load_yaml(text)
    except YamlError as error:
        raise invalid_file(name, error.position, str(error)) from None
    return Document(value, name, partial(position_in, places))


def read_document(path: Path, limits: Limits = DEFAULT_LIMITS) -> Document:
    return parse_document(read_bytes(path, limits), str(path))


def catalog_files(path: Path) -> list[Path]:
    """The file itself, or the JSON and YAML files anywhere in a folder, by name, less the hidden ones."""
    if not path.is_dir():
        return [path]
    try:
        files = list(_files_in(path))
    except OSError as error:
        raise ToolsearchError("invalid_file", f"{error.filename}: cannot be read: {error.strerror}") from None
    if not files:
        raise ToolsearchError("invalid_file", f"{path}: the folder has no .json, .yaml or .yml file")
    return files


def tools_in(document: Document) -> tuple[list[Any], str]:
    """A catalog file's entries, and the pointer to their list."""
    value = document.value
    if isinstance(value, list):
        return value, ""
    if isinstance(value, dict) and isinstance(value.get("tools"), list):
        return value["tools"], "/tools"
    raise document.error(
        "/tools", 'not a catalog: write {"tools": [...]}, or convert it with `toolsearch import`'
    )


def read_catalog(path: Path) -> list[Json]:
    """The entries of a file or folder, unchecked."""
    limits = limits_from_environment()
    return [entry for file in catalog_files(path) for entry in tools_in(read_document(file, limits))[0]]


def _files_in(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith("."):
            continue
        if path.is_dir():
            if not folder.resolve().is_relative_to(path.resolve()):  # A link back up would never end.
                yield from _files_in(path)
        elif path.suffix.lower() in SUFFIXES:
            yield path


def _end_of(data: bytes) -> Position:
    return data.count(b"\n") + 1, len(data.rpartition(b"\n")[2].decode(errors="ignore")) + 1


class _JsonPositions:
    """Finds things in valid JSON text. Only the containers on the way are scanned, each one once."""

    _gap: Any = re.compile(r"[\s,:]*").match
    _read = json.JSONDecoder().raw_decode

    def __init__(self, text: str) -> None:
        self.text = text
        self.scanned: dict[int, dict[str, tuple[int, int]]] = {}

    def locate(self, pointer: str) -> Position:
        start = value = self._gap(self.text).end()
        for step in steps_of(pointer):
            if value not in self.scanned:
                self.scanned[value] = self._members(value)
            if step not in self.scanned[value]:
                break
            start, value = self.scanned[value][step]
        line = bisect_right(self._line_starts, start)
        return line, start - self._line_starts[line - 1] + 1

    def _members(self, offset: int) -> dict[str, tuple[int, int]]:
        """Where each member of the container at `offset` starts, and where its value does."""
        text, opener = self.text, self.text[offset]
        members: dict[str, tuple[int, int]] = {}
        if opener not in "[{":
            return members
        offset += 1
        while text[start := self._gap(text, offset).end()] not in "]}":
            key, end = self._read(text, start) if opener == "{" else (str(len(members)), start)
            value = self._gap(text, end).end()
            members[key] = (start, value)
            offset = self._read(text, value)[1]
        return members

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]
