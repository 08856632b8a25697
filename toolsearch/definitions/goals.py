"""Goals files: JSON Lines of what someone asks for, and the functions that would meet it."""

from pathlib import Path
from typing import Any, NamedTuple

from toolsearch.definitions.files import decode, invalid_file, parse_json, read_bytes


class Goal(NamedTuple):
    goal: str
    expect: list[list[str]]  # One list for each need, met by any path in it. Empty when nothing fits.
    line: int


def read_goals(path: Path) -> list[Goal]:
    name = str(path)
    lines = decode(read_bytes(path), name).split("\n")
    return [
        _goal(parse_json(text, name, line), name, line) for line, text in enumerate(lines, 1) if text.strip()
    ]


def _goal(row: Any, name: str, line: int) -> Goal:
    if not isinstance(row, dict) or not isinstance(row.get("goal"), str) or not row["goal"].strip():
        raise invalid_file(name, (line, 1), 'write each line as {"goal": "some text", "expect": [...]}')
    needs = [_listed(need) for need in _listed(row.get("expect"))]
    if not all(need and all(isinstance(path, str) and path for path in need) for need in needs):
        shapes = "a path, a list of paths, a list of lists of paths, or [] when nothing fits"
        raise invalid_file(name, (line, 1), f"`expect` must be {shapes}")
    return Goal(row["goal"], needs, line)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
