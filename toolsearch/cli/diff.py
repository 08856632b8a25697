"""`toolsearch diff`: what changes between two catalogs, and what that breaks."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from toolsearch.cli.common import AsJson, print_json, say
from toolsearch.cli.connection import Key, Project, Url, connect
from toolsearch.definitions.jsontext import Json
from toolsearch.errors import ToolsearchError
from toolsearch.lint import Finding, load_entries, load_functions, refuse_errors
from toolsearch.lint.changes import Change, compare

if TYPE_CHECKING:
    from toolsearch.client.http import Client

Gate = Literal["breaking", "any"]
FailOn = Annotated[Gate | None, typer.Option(help="Exit 1 if there is such a change.")]

_SIGNS = {"added": "+", "changed": "~", "removed": "-"}


def diff(
    path: Annotated[Path, typer.Argument(help="A catalog file or folder: the old one, if there are two.")],
    new: Annotated[Path | None, typer.Argument(help="Left out, the project is compared with PATH.")] = None,
    project: Project = None,
    fail_on: FailOn = None,
    as_json: AsJson = False,
    url: Url = None,
    key: Key = None,
) -> None:
    """Show what changes between two catalogs, or what applying one to a project would change."""
    if new is None:
        entries = load_entries(path)
        with connect(url, key, project) as client:
            _, changes = plan(client, entries)
    elif project is None:
        changes = compare(load_functions(path), load_functions(new))
    else:
        raise ToolsearchError("invalid_request", "Give two catalogs, or one catalog and --project.")
    if as_json:
        breaking = sum(change.breaking for change in changes)
        print_json({"changes": [change._asdict() for change in changes], "breaking": breaking})
    else:
        show(changes)
    enforce(fail_on, changes)


def plan(client: "Client", entries: list[Json]) -> tuple[int, list[Change]]:
    """The current revision and the changes to it. The server works them out: it knows the key's grant."""
    result = client.plan(entries)
    refuse_errors([Finding(*(finding[key] for key in Finding._fields)) for finding in result["findings"]])
    changes = [Change(*(change[key] for key in Change._fields)) for change in result["changes"]]
    return result["revision"], changes


def show(changes: Sequence[Change]) -> None:
    for path, kind, breaking, message in changes:
        say(f"{_SIGNS[kind]} {path}: {message}{' [breaking]' * breaking}")
    counts = [f"{len({each.path for each in changes if each.kind == kind}):,} {kind}" for kind in _SIGNS]
    breaking_count = sum(change.breaking for change in changes)
    verdict = f"{breaking_count:,} breaking" if breaking_count else "all compatible"
    say(f"{', '.join(counts)}; {verdict}." if changes else "No changes.")


def enforce(gate: Gate | None, changes: Sequence[Change]) -> None:
    if gate and any(change.breaking or gate == "any" for change in changes):
        raise typer.Exit(1)
