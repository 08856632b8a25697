"""An OpenAPI document that is split over files, as one. Nothing outside its folder is read."""

from pathlib import Path
from typing import Any
from urllib.parse import unquote

from toolsearch.definitions.files import SUFFIXES, Document, read_document
from toolsearch.definitions.jsontext import Json
from toolsearch.definitions.limits import Limits
from toolsearch.definitions.pointers import pointer_to
from toolsearch.importers.schema_editing import reference_to

_FILES = "x-toolsearch-files"


def bundled(document: Document, limits: Limits) -> Document:
    """The other files are put under one key of it. A reference that names none of them stays, to be refused."""
    top = Path(document.name).resolve()
    files: Json = {}
    pending: list[tuple[Any, Path]] = [(document.value, top)]
    while pending:
        value, file = pending.pop()
        members = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
        pending += [(member, file) for member in members if isinstance(member, dict | list)]
        if not isinstance(value, dict) or not isinstance(value.get("$ref"), str):
            continue
        address, _, fragment = value["$ref"].partition("#")
        target = _neighbour(file, unquote(address), top.parent) if address else file
        if target == top:
            value["$ref"] = f"#{fragment}"
        elif target:
            name = target.relative_to(top.parent).as_posix()
            if name not in files:
                files[name] = read_document(target, limits).value
                pending.append((files[name], target))
            value["$ref"] = reference_to(pointer_to(_FILES, name)) + fragment
    return Document(document.value | {_FILES: files}, document.name, document.locate)


def _neighbour(file: Path, address: str, folder: Path) -> Path | None:
    try:
        path = (file.parent / address).resolve()
        hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
        return path if path.suffix.lower() in SUFFIXES and not hidden and path.is_file() else None
    except (OSError, RuntimeError, ValueError):  # Outside the folder, or no path at all.
        return None
