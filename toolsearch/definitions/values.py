"""Small operations on parsed JSON, which may have any shape."""

from typing import Any, TypeVar

from toolsearch.definitions.jsontext import Json, dumps

T = TypeVar("T")


def mapping(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def sequence(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def copied(value: T) -> T:
    """Unlike `deepcopy`, it separates what a YAML alias or a shared definition had joined."""
    item: Any = value
    if isinstance(item, dict):
        item = {key: copied(member) for key, member in item.items()}
    elif isinstance(item, list):
        item = [copied(member) for member in item]
    return item  # type: ignore[no-any-return]


def without(entry: Json, *keys: str) -> Json:
    return {key: value for key, value in entry.items() if key not in keys}


def stated(**fields: Any) -> Json:
    """Those that are not None."""
    return {name: value for name, value in fields.items() if value is not None}


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else dumps(value).decode()


def picked(entry: Json, *keys: str) -> Json:
    """Those of the keys that it has, and not as null."""
    return {key: entry[key] for key in keys if entry.get(key) is not None}
