"""A result's content parts, which are in the Responses API's format, for APIs that have their own."""

from collections.abc import Iterator
from typing import NamedTuple

from toolsearch.definitions.jsontext import Json


class Image(NamedTuple):
    url: str

    @property
    def inline(self) -> tuple[str, str] | None:
        """The media type and base64 text of a data URL."""
        head, marker, data = self.url.partition(";base64,")
        return (head.removeprefix("data:"), data) if marker and head.startswith("data:") else None


def pieces(parts: list[Json], *, images: bool = True) -> Iterator[str | Image]:
    """The model is told of what it cannot be shown."""
    for part in parts:
        if part["type"] == "input_text":
            yield part["text"]
        elif images and part.get("image_url"):
            yield Image(part["image_url"])
        else:
            yield f"[The result has a part of type {part['type'].removeprefix('input_')}, not shown here.]"
