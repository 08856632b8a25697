"""`toolsearch revisions`."""

from typing import Annotated

import typer

from toolsearch.cli.common import AsJson, local_time, print_json, print_table, report, say
from toolsearch.cli.connection import Key, Project, Url, connect
from toolsearch.definitions.entries import CHANGE_KINDS

app = typer.Typer()

Number = Annotated[
    int, typer.Argument(metavar="REVISION", min=1, help="As `toolsearch revisions list` shows it.")
]


@app.command("list")
def list_revisions(
    project: Project = None,
    limit: Annotated[int, typer.Option(min=1, help="Most revisions to show.")] = 20,
    before: Annotated[int | None, typer.Option(help="Only those older than this one.")] = None,
    url: Url = None,
    key: Key = None,
    as_json: AsJson = False,
) -> None:
    """List who changed the catalog and when, newest first."""
    with connect(url, key, project) as client:
        revisions = client.revisions(limit=limit, before=before)
    if as_json:
        return print_json({"revisions": revisions})
    rows = (
        (
            row["revision"],
            local_time(row["created_at"]),
            row["author"],
            row["action"],
            *(len(row[k]) for k in CHANGE_KINDS),
        )
        for row in revisions
    )
    headings = ("Revision", "When", "Author", "Action", *map(str.title, CHANGE_KINDS))
    print_table(headings, rows, empty="No revisions. Publish a catalog with `toolsearch apply`.")
    if len(revisions) == limit and (oldest := revisions[-1]["revision"]) > 1:
        say(f"For older ones, add --before {oldest}.", err=True)
    return None


@app.command()
def show(
    number: Number, project: Project = None, url: Url = None, key: Key = None, as_json: AsJson = False
) -> None:
    """Show what a revision changed, and which changes break callers."""
    with connect(url, key, project) as client:
        revision = client.get_revision(number)
    if as_json:
        return print_json(revision)
    when = local_time(revision["created_at"])
    say(f"Revision {number}: {revision['action']}, by {revision['author']}, {when}")
    rows = (
        (change["path"], change["kind"], "yes" if change["breaking"] else "", change["message"])
        for change in revision["changes"]
    )
    return print_table(("Function", "Change", "Breaks", "Detail"), rows, empty="No function changed.")


@app.command()
def restore(
    number: Number, project: Project = None, url: Url = None, key: Key = None, as_json: AsJson = False
) -> None:
    """Publish an old revision's content as a new revision. The history stays, so it can be undone."""
    with connect(url, key, project) as client:
        result = client.restore(number, wait=True)
    counts = ", ".join(f"{result[kind]} {kind}" for kind in CHANGE_KINDS)
    report(result, as_json, f"Revision {result['revision']} has the content of revision {number}: {counts}.")
