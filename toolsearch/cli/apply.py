"""`toolsearch apply`: show the plan, then publish exactly that."""

import sys
import time
from pathlib import Path
from typing import Annotated

import typer

from toolsearch.cli.common import Yes, confirm, progress_bar, say
from toolsearch.cli.connection import Key, Project, Url, connect
from toolsearch.cli.diff import FailOn, enforce, plan, show
from toolsearch.client.http import Client
from toolsearch.definitions.jsontext import Json
from toolsearch.definitions.text import counted
from toolsearch.errors import ToolsearchError
from toolsearch.lint import load_entries

POLL_S = 0.25
LOG_EVERY_S = 10
STALLED_S = 300


def apply(
    path: Annotated[Path, typer.Argument(help="A catalog file or folder.")],
    project: Project = None,
    yes: Yes = False,
    fail_on: FailOn = None,
    wait: Annotated[bool, typer.Option(help="Wait until the new functions are embedded.")] = True,
    url: Url = None,
    key: Key = None,
) -> None:
    """Replace a project's catalog. Shows the changes, and asks before removing functions."""
    entries = load_entries(path)
    with connect(url, key, project) as client:
        revision, changes = plan(client, entries)
        show(changes)
        enforce(fail_on, changes)
        name = f"{client.tenant}/{client.project}"
        if removed := sum(change.kind == "removed" for change in changes):
            confirm(f"Remove {counted(removed, 'function')} from {name}?", yes)
        try:
            result = client.publish(entries, if_revision=revision, wait=False)
        except ToolsearchError as error:
            if error.code != "stale_revision":
                raise
            message = f"{name} changed after this plan was made, so nothing was written. Run apply again."
            raise ToolsearchError(error.code, message) from None
        verb = "is still at" if result["revision"] == revision else "is now at"
        say(f"{name} {verb} revision {result['revision']}.")
        if result["findings"]:
            say(f"It has {counted(len(result['findings']), 'warning')}; see `toolsearch lint`.", err=True)
        if wait:
            _follow_embedding(client, result["embedding"])


def _follow_embedding(client: Client, progress: Json) -> None:
    """A bar at a terminal; in a log, a line now and then."""
    if progress["done"] >= progress["total"]:
        return
    moved_at, logged_at = time.monotonic(), -float("inf")
    with progress_bar("Embedding") as update:
        while progress["done"] < progress["total"] and time.monotonic() - moved_at < STALLED_S:
            update(progress["done"], progress["total"])
            if not sys.stderr.isatty() and time.monotonic() - logged_at >= LOG_EVERY_S:
                say(f"Embedding: {progress['done']:,} of {progress['total']:,}.", err=True)
                logged_at = time.monotonic()
            time.sleep(POLL_S)
            previous, progress = progress, client.embedding()
            moved_at = moved_at if progress == previous else time.monotonic()
    stalled = " It has stalled; the server's log says why. The rest are found by their words meanwhile."
    ending = stalled if progress["done"] < progress["total"] else ""
    say(f"Embedded {progress['done']:,} of {progress['total']:,}.{ending}", err=True)
