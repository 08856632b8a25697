"""JSON pointers (RFC 6901)."""

from typing import Any

Position = tuple[int, int]  # Line and column, from 1, in characters.


def pointer_to(*steps: str | int) -> str:
    return "".join(["/" + str(step).replace("~", "~0").replace("/", "~1") for step in steps])


def steps_of(pointer: str) -> list[str]:
    return [step.replace("~1", "/").replace("~0", "~") for step in pointer.split("/")[1:]]


def value_at(value: Any, pointer: str) -> Any:
    """Raises LookupError if nothing is there."""
    for step in steps_of(pointer):
        if isinstance(value, dict):
            value = value[step]
        elif isinstance(value, list) and step.isascii() and step.isdigit() and len(step) < 10:
            value = value[int(step)]
        else:
            raise LookupError(pointer)
    return value


def found_at(document: Any, pointer: str) -> Any:
    try:
        return value_at(document, pointer)
    except LookupError:
        return None
