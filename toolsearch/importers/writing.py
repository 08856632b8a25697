"""Writing a result: all of it or nothing, and as JSON or YAML as the file's name says."""

import io
import json
import re
import shutil
import sys
import uuid
from os import fsync
from pathlib import Path
from typing import Any

from toolsearch.errors import ToolsearchError

# What YAML 1.1 readers take for a boolean, a number or a line break, unless it is quoted.
_MISREAD = re.compile(r"(?i)\A(y|n|yes|no|on|off|[-+]?\d[\d:._]*)\Z|[\x85\u2028\u2029]")


def write_result(value: Any, path: Path | None, keep_comments: bool = False) -> None:
    """With no path, to standard output."""
    try:
        if path and path.suffix.lower() in (".yaml", ".yml"):
            data = _yaml(value, path.read_text("utf-8-sig") if keep_comments else "")
        else:
            data = json.dumps(value, indent=2, ensure_ascii=False).encode() + b"\n"
        if path is None:
            sys.stdout.flush()
            sys.stdout.buffer.write(data)
            sys.stdout.flush()
        elif path.exists() and not path.is_file():  # A device or a pipe must not be replaced.
            path.write_bytes(data)
        else:
            _replace(path.resolve(), data)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise ToolsearchError(
            "invalid_file", f"{path or 'stdout'}: cannot be written: {error.strerror}"
        ) from None


def _replace(path: Path, data: bytes) -> None:
    temporary = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with temporary.open("xb") as file:
            if path.exists():
                shutil.copymode(path, temporary)
            file.write(data)
            file.flush()
            fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def _yaml(value: Any, before: str) -> bytes:
    from ruamel.yaml import YAML
    from ruamel.yaml.representer import RoundTripRepresenter

    class Representer(RoundTripRepresenter):
        def text(self, text: str) -> Any:
            return self.represent_scalar(
                "tag:yaml.org,2002:str", text, '"' if _MISREAD.search(text) else None
            )

    Representer.add_representer(str, Representer.text)
    yaml = YAML()
    yaml.Representer = Representer
    yaml.preserve_quotes = True
    yaml.width = 2**20  # Folded lines make poor diffs.
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.representer.ignore_aliases = lambda data: not _has_anchor(data)
    text = io.BytesIO()
    yaml.dump(_updated(yaml.load(before), value) if "#" in before else value, text)
    return text.getvalue()


def _has_anchor(node: Any) -> bool:
    return bool(getattr(getattr(node, "anchor", None), "value", None))


def _updated(old: Any, new: Any) -> Any:
    """`new`, made of `old`'s nodes where it can be, since those hold the comments."""
    if old == new:
        return old
    if _has_anchor(old) or getattr(old, "merge", None):  # Others share it, so it cannot be edited.
        return new
    if isinstance(old, dict) and isinstance(new, dict):
        for key in [key for key in old if key not in new]:
            del old[key]
        for key, value in new.items():
            if key not in old or old[key] != value:
                old[key] = _updated(old[key], value) if key in old and key != "parameters" else value
        return old
    if (
        isinstance(old, list)
        and isinstance(new, list)
        and all(isinstance(e, dict) and "name" in e for e in [*old, *new])
    ):
        by_name = {entry["name"]: entry for entry in old}
        names = {entry["name"] for entry in new}
        for index in reversed(range(len(old))):
            if old[index]["name"] not in names:
                del old[index]
        for index, entry in enumerate(new):
            entry = _updated(by_name.pop(entry["name"], None), entry)
            if index < len(old):
                old[index] = entry
            else:
                old.append(entry)
        return old
    return new
