"""Writes the reference pages from the code: `python -m scripts.references`. A test fails when they drift."""

import inspect
import re
from pathlib import Path

from toolsearch.api.settings import PREFIX, Settings
from toolsearch.cli.main import COMMANDS, load
from toolsearch.errors import CODES
from toolsearch.lint.reference import sorted_rules

DOCS = Path(__file__).parent.parent / "docs"

_SETTINGS = """# Settings

Settings are environment variables, and `toolsearch serve` needs none. A request past a limit is refused with a
message that names it. `toolsearch lint` reads the limits on a catalog from the same variables.

## Server

{server}

## Clients and the command line

| Variable | Meaning |
|---|---|
| `TOOLSEARCH_URL` | The server; by default `http://127.0.0.1:8000` |
| `TOOLSEARCH_KEY` | The key to send |
| `TOOLSEARCH_MODEL` | The [model](models.md) for `search --catalog`, `eval` and `LocalCatalog` |
| `TOOLSEARCH_CACHE_DIR` | Where prepared models and local vectors are kept; the server reads it too |
"""

_ERRORS = """# Errors

The API answers a failure with `{{"error": {{"code", "message", ...}}}}`. The Python client raises a `ToolsearchError`
with the same `code`, `message` and `details`. Codes never change, but messages may. Every response
has an `X-Request-Id`, which is also in the server's log.

{codes}

A catalog's findings have codes of their own, in the [rule reference](rules.md).
"""

_CLI = """# Command line

A command exits with 0 when it did its job, 1 when what it checked has faults, and 2 when it could not run.
Results go to standard output, and progress and reports to standard error.

Commands that use a server take `--url` and `--key`, which default to `TOOLSEARCH_URL` and `TOOLSEARCH_KEY`.

{commands}
"""


_RULES = """# Lint rules

[`toolsearch lint`](lint.md) and registration run the same rules. An error refuses the write and cannot be
ignored. A warning is reported, and [can be ignored or made fatal](lint.md#settings).
`toolsearch lint --explain CODE` prints one rule. Examples show only the keys that matter.

## Errors

{errors}

## Warnings

{warnings}
"""

_NOTICE = "<!-- Written by python -m scripts.references -->\n\n"


def pages():
    settings = [
        (f"`{PREFIX}{name.upper()}`", _default(field.default), field.description)
        for name, field in Settings.model_fields.items()
    ]
    codes = [(f"`{code}`", kind.status, kind.meaning) for code, kind in CODES.items()]
    commands = (section for name in COMMANDS for section in _sections(f"toolsearch {name}", load(name)))
    texts = {
        "settings.md": _SETTINGS.format(server=_table(("Variable", "Default", "Meaning"), settings)),
        "errors.md": _ERRORS.format(codes=_table(("Code", "Status", "Meaning"), codes)),
        "cli.md": _CLI.format(commands="\n\n".join(commands)),
        "rules.md": _RULES.format(errors=_rules("error"), warnings=_rules("warning")),
    }
    return {page: _NOTICE + text for page, text in texts.items()}


def _rules(severity):
    parts = []
    for rule in sorted_rules():
        if rule.severity == severity:
            parts.append(f"### {rule.code}")
            parts.append(re.sub(r"(?ms)^Bad: .*", "```text\n\\g<0>\n```", rule.explanation))
            if rule.target:
                parts.append(f"An error with `--target {rule.target}`.")
    return "\n\n".join(parts)


def _sections(name, command):
    for subname, subcommand in getattr(command, "commands", {}).items():
        yield from _sections(f"{name} {subname}", subcommand)
    if not hasattr(command, "commands"):
        rows = [
            (f"`{_usage(parameter)}`", _default(parameter.default), parameter.help or "")
            for parameter in command.params
            if parameter.name not in ("url", "key")
        ]
        yield f"## {name}\n\n{inspect.cleandoc(command.help)}\n\n{_table(('Takes', 'Default', 'Meaning'), rows)}"


def _usage(parameter):
    if parameter.param_type_name == "argument":
        name = (parameter.metavar or parameter.name.upper()).rstrip(".")
        return f"{name}..." if parameter.nargs == -1 else name
    flags = ", ".join(parameter.opts + parameter.secondary_opts)
    if parameter.is_flag:
        return flags
    described = getattr(parameter, "type_descriptor", None) or parameter.type  # Typer's, or Click's.
    choices = getattr(described, "choices", None) or ()
    return f"{flags} {parameter.metavar or '|'.join(choices) or parameter.name.upper()}"


def _default(value):
    return f"`{str(value).lower()}`" if isinstance(value, str | int | float) and value is not False else ""


def _table(head, rows):
    lines = [head, ["---"] * len(head), *rows]
    return "\n".join(
        "| " + " | ".join(str(cell).replace("|", r"\|") for cell in line) + " |" for line in lines
    )


if __name__ == "__main__":
    for page, text in pages().items():
        (DOCS / page).write_text(text)
