"""YAML 1.2 as JSON data, built from libyaml's events: fast, and bounded whatever the aliases do."""

import math
import re
from dataclasses import dataclass
from typing import Any

import yaml

from toolsearch.definitions.jsontext import dumps, loads
from toolsearch.definitions.limits import MAX_JSON_DEPTH
from toolsearch.definitions.pointers import Position, steps_of

# What aliases may add to a file: this much, plus a multiple of the file's own size.
ALIAS_BYTES = 4 * 2**20
ALIAS_GROWTH = 10

_WORDS = (
    dict.fromkeys(("", "~", "null", "Null", "NULL"))
    | dict.fromkeys(("true", "True", "TRUE"), True)
    | dict.fromkeys(("false", "False", "FALSE"), False)
)
_NUMBER = re.compile(
    r"(?P<decimal>[-+]?[0-9]+)|(?P<based>0o[0-7]+|0x[0-9a-fA-F]+)"
    r"|(?P<float>[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?)"
    r"|[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN)"
)
_STANDARD = "tag:yaml.org,2002:"
_TEXT_TAGS = {"!", _STANDARD + "str", _STANDARD + "timestamp"}
_TAGS = _TEXT_TAGS | {_STANDARD + name for name in ("null", "bool", "int", "float", "seq", "map")}

# Mirrors a container: for each key or index, its position and its value's own places.
Places = dict[str | int, tuple[int, int, "Places | None"]]


class YamlError(ValueError):
    def __init__(self, message: str, mark: Any) -> None:
        super().__init__(message)
        self.position = (mark.line + 1, mark.column + 1)


@dataclass(slots=True)
class _Anchored:
    value: Any
    places: Places | None
    source: str | None  # A scalar as written, for use as a key.


def load_yaml(text: str) -> tuple[Any, Places | None]:
    """Raises YamlError. An empty text gives None."""
    try:
        return _Builder(text).document()
    except yaml.MarkedYAMLError as error:
        start, mark = error.context_mark, error.problem_mark
        if mark and text[mark.index : mark.index + 1] == "\t":
            raise YamlError("not valid YAML: indent with spaces, not tabs", mark) from None
        context = f" ({error.context} that starts on line {start.line + 1})" if start else ""
        raise YamlError(f"not valid YAML: {error.problem}{context}", mark) from None
    except yaml.reader.ReaderError as error:
        lines = text.encode()[: error.position].decode(errors="ignore").split("\n")
        mark = yaml.Mark("", 0, len(lines) - 1, len(lines[-1]), None, 0)
        raise YamlError(f"not valid YAML: {error.reason}", mark) from None


def position_in(places: Places | None, pointer: str) -> Position:
    line = column = 0
    for step in steps_of(pointer):
        place = places and (places.get(step) or (step.isdecimal() and places.get(int(step[:18]))))
        if not place:
            break
        line, column, places = place
    return line + 1, column + 1


class _Builder:
    def __init__(self, text: str) -> None:
        self.next_event: Any = yaml.CBaseLoader(text).get_event
        self.anchors: dict[str, _Anchored] = {}
        self.alias_bytes_left = ALIAS_BYTES + ALIAS_GROWTH * len(text)

    def document(self) -> tuple[Any, Places | None]:
        found: tuple[Any, Places | None] = (None, None)
        while event := self.next_event():
            if isinstance(event, yaml.NodeEvent):
                built = self.node(event, 1)
                if found[0] is None:
                    found = built
                elif built[0] is not None:
                    raise YamlError("a second YAML document; put each in its own file", event.start_mark)
        return found

    def node(self, event: Any, depth: int) -> tuple[Any, Places | None]:
        kind = type(event)
        if kind is yaml.AliasEvent:
            return self.expand(event, depth)
        if event.tag and event.tag not in _TAGS:
            raise YamlError("this YAML tag has no meaning in JSON; write the value out", event.start_mark)
        if kind is yaml.ScalarEvent:
            value, places = _scalar(event), None
        elif depth > MAX_JSON_DEPTH:
            raise YamlError(f"nested more than {MAX_JSON_DEPTH} levels deep", event.start_mark)
        else:
            self.anchors.pop(event.anchor, None)
            value, places = self.mapping(depth) if kind is yaml.MappingStartEvent else self.sequence(depth)
        if event.anchor:
            self.anchors[event.anchor] = _Anchored(value, places, getattr(event, "value", None))
        return value, places

    def sequence(self, depth: int) -> tuple[Any, Places]:
        items: list[Any] = []
        places: Places = {}
        while type(event := self.next_event()) is not yaml.SequenceEndEvent:
            item, inner = self.node(event, depth + 1)
            places[len(items)] = (event.start_mark.line, event.start_mark.column, inner)
            items.append(item)
        return items, places

    def mapping(self, depth: int) -> tuple[Any, Places]:
        members: dict[str, Any] = {}
        places: Places = {}
        merged: set[str] = set()
        while type(event := self.next_event()) is not yaml.MappingEndEvent:
            mark = event.start_mark
            key = event.value if type(event) is yaml.ScalarEvent and not event.anchor else self.key(event)
            value, inner = self.node(self.next_event(), depth + 1)
            if key == "<<" and not getattr(event, "style", None):
                for source, source_places in _merge_sources(value, inner, mark):
                    for name in [name for name in source if name not in members]:
                        members[name], places[name] = source[name], source_places[name]
                        merged.add(name)
                continue
            if key in members:
                if key not in merged:
                    first = places[key][0] + 1
                    raise YamlError(f"duplicate key {key[:64]!r}, first on line {first}; keep one", mark)
                merged.remove(key)
            members[key] = value
            places[key] = (mark.line, mark.column, inner)
        return members, places

    def key(self, event: Any) -> str:
        """Keys are text as written, so `200:` and `null:` are names too."""
        source = None
        if not isinstance(event, yaml.CollectionStartEvent):
            self.node(event, 1)
            source = self.anchors[event.anchor].source
        if source is None:
            raise YamlError("a key must be text; put it in quotes", event.start_mark)
        return source

    def expand(self, event: Any, depth: int) -> tuple[Any, Places | None]:
        """A copy, so that editing one use leaves the others alone."""
        anchored = self.anchors.get(event.anchor)
        if anchored is None:
            raise YamlError("this alias names no anchor that ends before it", event.start_mark)
        text = dumps(anchored.value)
        self.alias_bytes_left -= len(text)
        if self.alias_bytes_left < 0:
            limit = f"{ALIAS_BYTES // 2**20} MiB plus {ALIAS_GROWTH} times the file's size"
            raise YamlError(f"aliases expand past the limit of {limit}; nest fewer of them", event.start_mark)
        try:
            value = loads(b"[" * depth + text + b"]" * depth)
        except ValueError:
            raise YamlError(f"nested more than {MAX_JSON_DEPTH} levels deep", event.start_mark) from None
        for _ in range(depth):
            value = value[0]
        return value, anchored.places


def _merge_sources(value: Any, places: Any, mark: Any) -> list[tuple[dict[str, Any], Any]]:
    listed = isinstance(value, list)
    sources = [(item, places[index][2]) for index, item in enumerate(value)] if listed else [(value, places)]
    if not all(isinstance(source, dict) for source, _ in sources):
        raise YamlError("`<<` takes a mapping or a list of mappings", mark)
    return sources


def _scalar(event: Any) -> Any:
    """By YAML 1.2's core schema, in which `no`, `on` and dates are text."""
    text = event.value
    if event.tag in _TEXT_TAGS if event.tag else event.style:
        return text
    if text in _WORDS:
        return _WORDS[text]
    match = _NUMBER.fullmatch(text) if text[0] in "+-.0123456789" else None
    if not match:
        return text
    if match.lastgroup in ("decimal", "based") and len(text) < 3000:
        return int(text, 10 if match["decimal"] else 0)
    if match["float"] and math.isfinite(float(text)):
        return float(text)
    raise YamlError("JSON cannot hold this number; put it in quotes or leave it out", event.start_mark)
