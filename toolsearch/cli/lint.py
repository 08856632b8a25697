"""`toolsearch lint`: the rules of registration, with no server and no model."""

import gc
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from toolsearch.definitions.files import catalog_files, read_document
from toolsearch.definitions.limits import Limits
from toolsearch.errors import ToolsearchError
from toolsearch.importers.translate import translate
from toolsearch.lint.configuration import Configuration, configuration_for
from toolsearch.lint.findings import printable
from toolsearch.lint.reference import explain, overview
from toolsearch.lint.reports import RENDERERS, Format, Report
from toolsearch.lint.sources import Sources, limits_from_environment, unreadable


def _listing(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help, show_default=False)


def lint(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="PATH", help="Files or folders. Each is one catalog.", show_default=False),
    ] = None,
    output_format: Annotated[
        Format, typer.Option("--format", metavar="FORMAT", help="text, json, sarif, github or junit.")
    ] = "text",
    target: Annotated[
        list[str] | None, _listing("anthropic|chat", "Make what this API refuses an error too.")
    ] = None,
    select: Annotated[list[str] | None, _listing("CODES", "Report only these warnings.")] = None,
    ignore: Annotated[list[str] | None, _listing("CODES", "Leave out these warnings, or `all`.")] = None,
    fatal: Annotated[list[str] | None, _listing("CODES", "Make these warnings errors, or `all`.")] = None,
    config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Use this in place of the nearest pyproject.toml.")
    ] = None,
    code: Annotated[str | None, typer.Option("--explain", metavar="CODE", help="Describe a rule.")] = None,
    rules: Annotated[bool, typer.Option("--rules", help="List the rules.")] = False,
) -> None:
    """Check definitions against what model APIs refuse.

    Reads every file format that import does. Exits 0 with no errors, 1 with errors, 2 if it cannot run.
    """
    if code is not None or rules:
        print(overview() if code is None else explain(code))
        return
    if not paths:
        raise ToolsearchError("invalid_request", "Name a file or folder: toolsearch lint PATH...")
    flags = {"target": target, "select": select, "ignore": ignore, "fatal": fatal}
    settings = {key: " ".join(values).replace(",", " ").split() for key, values in flags.items() if values}
    limits = limits_from_environment()
    report = Report()
    gc.disable()  # Parsed data has no cycles, so scanning it as it grows is wasted.
    try:
        for path in dict.fromkeys(paths):
            _lint_catalog(path, configuration_for(path, config).under(settings, "options"), limits, report)
        # A file may be named twice, and an alias or a shared definition puts many findings in one place.
        unique = {
            (*each[:3], each.finding.code, each.finding.path, each.finding.message): each
            for each in report.findings
        }
        report.findings = sorted(unique.values(), key=lambda located: located[:3])
        encoding = sys.stdout.encoding or "utf-8"  # A Windows pipe cannot hold every name.
        print(RENDERERS[output_format](report).encode(encoding, "backslashreplace").decode(encoding))
    finally:
        gc.enable()
    if report.count("error"):
        raise typer.Exit(1)


def _lint_catalog(path: Path, configuration: Configuration, limits: Limits, report: Report) -> None:
    sources = Sources()
    for file in catalog_files(path):
        report.files.append(str(file))
        try:
            document = read_document(file, limits)
            translated = translate(document)
            if not isinstance(translated.entries, list):
                raise document.error(translated.origin(""), "`tools` must be a list of entries")
        except ToolsearchError as error:
            if "line" not in error.details:  # It was never opened.
                raise
            report.findings.append(unreadable(error))
            continue
        if not translated.entries:
            typer.echo(printable(f"note: {file} holds no definitions."), err=True)
        sources.add(document, translated.entries, translated.origin)
    findings = sources.check(limits=limits, levels=configuration.levels, targets=configuration.targets)
    report.findings += map(sources.locate, findings)
    report.functions += sources.function_count
