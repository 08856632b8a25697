"""`toolsearch import`."""

from pathlib import Path
from typing import Annotated

import typer

from toolsearch import lint
from toolsearch.cli.common import say
from toolsearch.definitions.files import read_document
from toolsearch.definitions.limits import limits_from_environment
from toolsearch.definitions.names import NAME
from toolsearch.definitions.text import counted
from toolsearch.errors import ToolsearchError
from toolsearch.importers.importing import import_catalog
from toolsearch.importers.reading import Reader
from toolsearch.importers.repairs import Report
from toolsearch.importers.servers import Server
from toolsearch.importers.writing import write_result
from toolsearch.lint.findings import shown
from toolsearch.lint.rules.entries import RESERVED

Texts = list[str] | None


def import_(
    sources: Annotated[
        Texts,
        typer.Argument(
            metavar="SOURCE",
            help="Files, folders, URLs of MCP servers or OpenAPI documents, or - for standard input.",
        ),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write to this file, or merge into it if it exists.")
    ] = None,
    namespace: Annotated[str | None, typer.Option(help="The namespace for the imported functions.")] = None,
    skip_invalid: Annotated[
        bool, typer.Option("--skip-invalid", help="Leave out what cannot be repaired, and write the rest.")
    ] = False,
    header: Annotated[
        Texts, typer.Option("--header", "-H", help="'Name: value', sent to the URLs among the sources.")
    ] = None,
    command: Annotated[
        Texts, typer.Option(help="Start this MCP server, and list its tools over stdio.")
    ] = None,
    env: Annotated[Texts, typer.Option(help="NAME=VALUE for --command, or a NAME to pass on.")] = None,
    allow_commands: Annotated[
        bool, typer.Option("--allow-commands", help="Start the commands that a config file names.")
    ] = False,
    allow_files: Annotated[
        bool, typer.Option("--allow-files", help="Follow an OpenAPI file's `$ref` to files in its folder.")
    ] = False,
    timeout: Annotated[float, typer.Option(min=0.1, max=3600, help="Seconds for each server.")] = 30,
    replace: Annotated[
        bool,
        typer.Option("--replace", help="Let a source replace all the functions that it had in the file."),
    ] = False,
) -> None:
    """Make a catalog from MCP servers, OpenAPI documents and tool lists. Repairs go to standard error."""
    if not sources and not command:
        raise ToolsearchError("invalid_request", "Name a SOURCE, or a server to start with --command.")
    if namespace is not None and (not NAME.fullmatch(namespace) or namespace in RESERVED):
        why = "is reserved" if namespace in RESERVED else "is not 1 to 64 ASCII letters, digits, `_` and `-`"
        say(f"error: The namespace {shown(namespace)} {why}. Choose another.", err=True)
        raise typer.Exit(1)

    report, limits = Report(), limits_from_environment()
    reader = Reader(report, limits, header or (), timeout, allow_commands, allow_files, output)
    translated = reader.read(
        sources or (), [Server.started_by(line, env or ()) for line in command or ()], namespace
    )
    merges = output is not None and output.is_file() and output.stat().st_size > 0
    existing = lint.load_entries(output) if output and merges else []
    entries = import_catalog(translated, report, existing, replace=replace, limits=limits)

    for note in report.notes:
        say(note, err=True)
    for problem in report.problems:
        say(": ".join(filter(None, ["skipped" if skip_invalid else "error", *problem])), err=True)
    if report.problems and not skip_invalid:
        say("Nothing was written. Fix the errors, or pass --skip-invalid to write the rest.", err=True)
        raise typer.Exit(1)

    before = read_document(output, limits).value if output and merges else {"tools": []}
    if existing != (before if isinstance(before, list) else before["tools"]):
        raise ToolsearchError("stale_revision", f"{output} changed during the import. Run it again.")
    if not merges or entries != existing:
        write_result(entries if isinstance(before, list) else before | {"tools": entries}, output, merges)
    count = sum(len(entry.get("tools", [entry])) for entry in entries)
    say(f"{output or 'The catalog'} has {counted(count, 'function')}.", err=True)
