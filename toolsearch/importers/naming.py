"""The names that an import derives. Each depends on its own original alone, never on its neighbours."""

import re
import unicodedata
from pathlib import PurePath

from toolsearch.definitions.limits import MAX_NAME_CHARS
from toolsearch.definitions.names import with_hash
from toolsearch.definitions.text import shortened
from toolsearch.lint.rules.entries import RESERVED

_FILE_ENDING = re.compile(r"(\.(mcp|openapi|swagger|tools))?(\.(json|ya?ml))?$", re.IGNORECASE)
_GENERIC_FILE = re.compile(r"(openapi|swagger|api|spec|schema|api-docs|stdin)[-_.v\d]*", re.IGNORECASE)


def _letters(text: str) -> str:
    return "".join(char for char in unicodedata.normalize("NFKD", text) if not unicodedata.combining(char))


def _legal_characters(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]+", "_", _letters(text)).strip("_")


def renamed(original: str, identity: str | None = None) -> str:
    """A legal name. It always has a hash: `a.b` must keep its name on the day that `a_b` appears."""
    return with_hash(_legal_characters(original) or "tool", identity or original)


def label_from(text: str) -> str:
    """A legal name for a server, file or tag, with a hash only where letters are lost."""
    name = _legal_characters(text)
    lossless = not any(char.isalnum() and not char.isascii() for char in _letters(text))
    return name if name and lossless and len(name) <= MAX_NAME_CHARS else with_hash(name or "tools", text)


def file_label(file_name: str, title: object = None) -> str:
    """Every service's document is called `openapi.json`, so there the title says more."""
    stem = _FILE_ENDING.sub("", PurePath(file_name).name, count=1)
    if isinstance(title, str) and title.strip() and _GENERIC_FILE.fullmatch(stem):
        return label_from(title.lower())
    return label_from(stem or "tools")


def derived_namespace(text: str, member: object = None) -> str:
    """Only the member that is named like its namespace moves, so that no other path depends on it."""
    name = label_from(text)
    while name.lower() in RESERVED or name == member:
        name = label_from(f"{name}_tools")
    return name


def derived_description(name: str) -> str:
    return shortened(f"Tools for {re.sub(r'[_.-]+', ' ', name).strip() or name}.", 200)
