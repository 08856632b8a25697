"""Keeping what we gave a server out of what it gives back."""

import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import unquote

from toolsearch.importers.servers import Server

_MIN_SECRET_CHARS = 6
_PUBLIC_HEADERS = {"accept", "content-type", "user-agent"}
_SECRET_NAME = re.compile(r"(?i)key|token|secret|pass|pwd|auth|cookie|credential|session|sig")
_PLAIN_WORD = re.compile(r"[A-Za-z]{1,11}")
# A name and its value inside a text: a flag, a header, a URL's query, a cookie, a variable or JSON.
_PAIR = re.compile(
    r"""(?<![\w-])(?=(--?[\w-]+ |[\w-]+"? ?[=:]) ?"?(?:(?i:bearer|basic|token) )?([^\s&;,"]+))"""
)
_USER_INFO = re.compile(r"://(?:[^\s/:@]*:)?([^\s/]+)@")
_WORD = re.compile(r"[\w+-]{12,}")


class Secrets:
    """What we gave a server. It may repeat any of it in a description, a default or an error."""

    def __init__(self, server: Server) -> None:
        headers = [pair for pair in server.headers.items() if pair[0].lower() not in _PUBLIC_HEADERS]
        given = [*headers, *server.env.items(), *server.expanded.items()]
        text = "\n".join([server.url, " ".join(server.command[1:]), *map(": ".join, given)])
        parts = _PAIR.findall(text) + [("password", value) for value in _USER_INFO.findall(text)]
        parts += [(name, value.partition(" ")[2]) for name, value in headers if "auth" in name.lower()]
        parts += [(name, unquote(value)) for name, value in parts]
        credentials = {value for name, value in given + parts if _SECRET_NAME.search(name)}
        # With TOOLSETS=issues, "issues" in a description is the server's own word.
        settings = {value for _, value in given + _PAIR.findall(server.url.partition("?")[2])}
        # Hosted servers put a key in the URL's path, and commands take one with no flag.
        unnamed = {word for word in _WORD.findall(text) if sum(map(str.isdigit, word)) > 2}
        self._credentials = _any_of(value for value in credentials if not _PLAIN_WORD.fullmatch(value))
        self._all = _any_of(
            credentials | unnamed | {value for value in settings if not _PLAIN_WORD.fullmatch(value)}
        )

    def hide(self, text: str) -> str:
        return self._all.sub("[redacted]", text)

    def scrub(self, value: Any, pattern: re.Pattern[str] | None = None) -> Any:
        pattern = pattern or self._all
        if isinstance(value, str):
            return pattern.sub("[redacted]", value)
        if isinstance(value, list):
            return [self.scrub(item, pattern) for item in value]
        if not isinstance(value, dict):
            return value
        # A setting such as REGION=eu-west-1 must not break a name or a choice that holds it.
        return {
            self._credentials.sub("[redacted]", key): self.scrub(
                item, self._credentials if _is_structure(key, item) else self._all
            )
            for key, item in value.items()
            if not (key == "default" and isinstance(item, str) and self._all.search(item))
        }


def _is_structure(key: str, value: Any) -> bool:
    return key in ("name", "type", "required", "enum", "const", "$ref") and not isinstance(value, dict)


def _any_of(values: Iterable[str]) -> re.Pattern[str]:
    longest_first = sorted(
        {value for value in values if len(value) >= _MIN_SECRET_CHARS}, key=len, reverse=True
    )
    return re.compile("|".join(map(re.escape, longest_first)) or "(?!)")
