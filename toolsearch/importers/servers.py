"""How to reach MCP servers: from the command line, or from an `mcpServers` config file."""

import os
import re
import shlex
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any, Self
from urllib.parse import urlsplit

from toolsearch.definitions.jsontext import Json
from toolsearch.errors import ToolsearchError

_VARIABLE = re.compile(r"\$\{(?:env:)?([^}:]+(?::[^-}][^}]*)?)(?::-([^}]*))?\}")
_HEADER = re.compile(r"([\w!#$%&'*+.^`|~-]+):[ \t]*([\t\x20-\x7e]*)", re.ASCII)


@dataclass(frozen=True, repr=False)
class Server:
    shown: str  # What messages call it: never a secret.
    url: str = ""
    headers: dict[str, str] = field(default_factory=dict)
    sse: bool = False
    command: tuple[str, ...] = ()
    env: dict[str, str] = field(default_factory=dict)
    cwd: str | None = None
    expanded: dict[str, str] = field(default_factory=dict)  # What was taken from our environment.

    @classmethod
    def at(cls, url: str, headers: Iterable[str]) -> Self:
        return cls(_host(url, "A source"), url, _headers(headers, "--header"))

    @classmethod
    def started_by(cls, command_line: str, variables: Iterable[str]) -> Self:
        try:
            command = tuple(shlex.split(command_line, posix=os.name == "posix"))
        except ValueError as error:
            raise _refused(f"--command: {error}.") from None
        if not command:
            raise _refused("--command is empty.")
        env = {}
        for variable in variables:
            name, stated, value = variable.partition("=")
            if not stated and name not in os.environ:
                raise _refused("--env takes NAME=VALUE, or the NAME of a variable that is set.")
            env[name] = value if stated else os.environ[name]
        return cls(PurePath(command[0]).name, command=command, env=env)

    @classmethod
    def configured(cls, shown: str, entry: Json) -> Self:
        """From one entry of a config file, with `${NAME}` and `${NAME:-default}` filled in."""
        expanded: dict[str, str] = {}

        def fill(match: re.Match[str]) -> str:
            if match[1] in os.environ:
                expanded[match[1]] = os.environ[match[1]]
            elif match[2] is None:
                raise _refused(f"{shown} needs the environment variable {match[1]}, which is not set.")
            return os.environ.get(match[1], match[2])

        def text(value: Any) -> str:
            return _VARIABLE.sub(fill, str(value).lower() if isinstance(value, bool) else str(value))

        def part(key: str, kind: type) -> Any:
            if not isinstance(value := entry.get(key) or kind(), kind):
                raise _refused(f"{shown}: `{key}` must be {'a list' if kind is list else 'an object'}.")
            return value

        if isinstance(entry.get("command"), str) and entry["command"]:
            command = tuple(map(text, [entry["command"], *part("args", list)]))
            env = {name: text(value) for name, value in part("env", dict).items()}
            cwd = text(entry["cwd"]) if entry.get("cwd") else None
            return cls(shown, command=command, env=env, cwd=cwd, expanded=expanded)
        if not (url := entry.get("url") or entry.get("serverUrl") or entry.get("httpUrl")):
            raise _refused(f"{shown} needs a `url` or a `command`.")
        url = text(url)
        _host(url, shown)
        headers = _headers((f"{name}: {text(value)}" for name, value in part("headers", dict).items()), shown)
        return cls(shown, url, headers, sse=entry.get("type") == "sse", expanded=expanded)


def configured_servers(config: Any) -> Json | None:
    """The entries of a config file by label, or None for any other document."""
    if not isinstance(config, dict) or isinstance(config.get("tools"), list) or "paths" in config:
        return None
    servers = config.get("mcpServers", config.get("servers"))
    return servers if isinstance(servers, dict) else None


def _host(url: str, whose: str) -> str:
    """The part of a URL that is safe to show: hosted servers put keys in the path as well."""
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname:
            return f"{parts.hostname}:{parts.port}" if parts.port else parts.hostname
    except ValueError:
        pass
    raise _refused(f"{whose} has a URL that is not a valid http or https one.")


def _headers(lines: Iterable[str], whose: str) -> dict[str, str]:
    matches = [_HEADER.fullmatch(line.strip()) for line in lines]
    if not all(matches):
        raise _refused(f"{whose}: a header is 'Name: value', in printable ASCII on one line.")
    return {match[1]: match[2] for match in matches if match}


def _refused(message: str) -> ToolsearchError:
    return ToolsearchError("invalid_file", message)
