"""`toolsearch export`."""

from pathlib import Path
from typing import Annotated

import typer

from toolsearch import lint
from toolsearch.cli.common import say
from toolsearch.definitions.limits import MAX_CHAT_TOOLS
from toolsearch.errors import ToolsearchError
from toolsearch.importers.catalog_exports import Format, export_catalog
from toolsearch.importers.writing import write_result
from toolsearch.lint.findings import listed


def export(
    path: Annotated[Path, typer.Argument(help="A catalog file or folder.")],
    target: Annotated[Format, typer.Option("--format", help="The API that will take the tools.")],
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Write to this file.")] = None,
    map_file: Annotated[
        Path | None,
        typer.Option("--map", help="Write each exported name's path in the catalog to this file."),
    ] = None,
    only: Annotated[list[str] | None, typer.Option(help="Export only this namespace or path.")] = None,
) -> None:
    """Write a catalog in another API's format. Renames and splits go to standard error."""
    files = [file.resolve() for file in (path, output, map_file) if file]
    if len(set(files)) < len(files):
        raise ToolsearchError("invalid_request", "PATH, --output and --map must be different files.")
    catalog = lint.load_functions(path)
    names = [{function.path, function.path.partition(".")[0]} for function in catalog]
    if unknown := sorted(set(only or ()).difference(*names)):
        raise ToolsearchError("not_found", f"The catalog has no namespace or function {listed(unknown)}.")
    chosen = [
        function for function, own in zip(catalog, names, strict=True) if not only or own.intersection(only)
    ]

    result = export_catalog(catalog, target, chosen)
    if target == "chat" and len(result.calls) > MAX_CHAT_TOOLS:
        result.notes.append(
            f"One Chat Completions request takes {MAX_CHAT_TOOLS} of these {len(result.calls):,} tools. "
            "Choose some with --only, or let the Chat Completions adapter choose for each request."
        )
    if map_file:
        write_result(result.calls, map_file)
    write_result(result.value, output)
    for note in result.notes:
        say(note, err=True)
