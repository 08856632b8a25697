"""`toolsearch lint`: the rules of registration, with no server and no model.

It runs on every commit and most of its time is start-up, so it is written for Click, which loads quickly.
"""

import gc
import sys
from pathlib import Path

import click

from toolsearch.definitions.files import catalog_files, read_document
from toolsearch.definitions.limits import Limits, limits_from_environment
from toolsearch.definitions.text import printable
from toolsearch.errors import ToolsearchError
from toolsearch.importers.translate import translate
from toolsearch.lint.configuration import Configuration, configuration_for
from toolsearch.lint.reference import explain, overview
from toolsearch.lint.reports import RENDERERS, Format, Report
from toolsearch.lint.sources import Sources, unreadable


@click.command()
@click.argument(
    "paths", nargs=-1, type=Path, metavar="PATH...", help="Files or folders. Each is one catalog."
)
@click.option(
    "--format",
    "output_format",
    type=click.Choice(list(RENDERERS)),
    default="text",
    help="How to write the findings.",
)
@click.option(
    "--target", multiple=True, metavar="anthropic|chat", help="Make what this API refuses an error too."
)
@click.option("--select", multiple=True, metavar="CODES", help="Report only these warnings.")
@click.option("--ignore", multiple=True, metavar="CODES", help="Leave out these warnings, or `all`.")
@click.option("--fatal", multiple=True, metavar="CODES", help="Make these warnings errors, or `all`.")
@click.option("--config", type=Path, metavar="FILE", help="Use this in place of the nearest pyproject.toml.")
@click.option("--explain", "code", metavar="CODE", help="Describe a rule.")
@click.option("--rules", is_flag=True, help="List the rules.")
def lint(
    paths: tuple[Path, ...],
    output_format: Format,
    config: Path | None,
    code: str | None,
    rules: bool,
    **flags: tuple[str, ...],
) -> None:
    """Check definitions against what model APIs refuse.

    Reads every file format that import does. Exits 0 with no errors, 1 with errors, 2 if it cannot run.
    """
    if code is not None or rules:
        print(overview() if code is None else explain(code))
        return
    if not paths:
        raise ToolsearchError("invalid_request", "Name a file or folder: toolsearch lint PATH...")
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
        print(RENDERERS[output_format](report))
    finally:
        gc.enable()
    if report.count("error"):
        sys.exit(1)


def _lint_catalog(path: Path, configuration: Configuration, limits: Limits, report: Report) -> None:
    sources = Sources()
    reasons = {}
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
            click.echo(printable(f"note: {file} holds no definitions."), err=True)
        reasons[document.name] = translated.reasons
        sources.add(document, translated.entries, translated.origin)
    findings = sources.check(limits=limits, levels=configuration.levels, targets=configuration.targets)
    for located in map(sources.locate, findings):
        reason = reasons[located.file].get(located.finding.pointer)
        if reason and located.finding.severity == "error":
            located = located._replace(finding=located.finding._replace(message=reason))
        report.findings.append(located)
    report.functions += sources.function_count
