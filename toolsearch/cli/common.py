"""What commands share: reaching a server, and talking to a person or a script."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any

import typer

from toolsearch.definitions.printing import printable
from toolsearch.errors import ToolsearchError

if TYPE_CHECKING:
    from toolsearch.client.http import Client

Url = Annotated[str | None, typer.Option("--url", envvar="TOOLSEARCH_URL", help="The server's address.")]
Key = Annotated[str | None, typer.Option("--key", envvar="TOOLSEARCH_KEY", help="Your key.")]
Tenant = Annotated[str | None, typer.Option("--tenant", help="Left out, the key's own tenant.")]
Project = Annotated[
    str | None, typer.Option("--project", metavar="TENANT/PROJECT", help="Left out, the key's own project.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]


def connect(url: str | None, key: str | None, project: str | None) -> "Client":
    """A client for `TENANT/PROJECT`, or for the key's own project. Use it in a `with`."""
    client = connect_server(url, key)
    if project is None:
        grant = client.me()
        if not grant["project"]:
            raise ToolsearchError("invalid_request", "Name the project, with --project TENANT/PROJECT.")
        project = f"{grant['tenant']}/{grant['project']}"
    client.tenant, client.project = split_project(project)
    return client


def connect_tenant(url: str | None, key: str | None, tenant: str | None) -> "Client":
    client = connect_server(url, key)
    client.tenant = client.me()["tenant"] if tenant is None else tenant
    if client.tenant is None:
        raise ToolsearchError("invalid_request", "Name the tenant, with --tenant.")
    return client


def connect_server(url: str | None, key: str | None) -> "Client":
    from toolsearch.client.http import Client

    return Client(url, key)


def split_project(text: str) -> tuple[str, str]:
    tenant, _, project = text.partition("/")
    if not tenant or not project or "/" in project:
        raise ToolsearchError("invalid_request", f"Write the project as TENANT/PROJECT, not {text!r}.")
    return tenant, project


def split_names(values: list[str]) -> list[str]:
    """An option that takes names can be repeated, or hold several with commas between."""
    return [name.strip() for value in values for name in value.split(",")]


def say(text: str, *, err: bool = False) -> None:
    """One line, in which a user's text can neither start another nor steer the terminal."""
    typer.echo(printable(text), err=err)


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2))


def print_table(
    headings: Sequence[str], rows: Iterable[Sequence[Any]], *, title: str = "", empty: str = ""
) -> None:
    """One line a row, never cut and never read as markup. With no rows it prints `empty`, if there is one."""
    from rich.cells import cell_len

    body = [["" if cell is None else printable(str(cell)) for cell in row] for row in rows]
    if not body:
        return say(empty) if empty else None
    widths = [max(map(cell_len, column)) for column in zip(headings, *body, strict=True)]

    def line(cells: Sequence[str]) -> str:
        padded = (cell + " " * (width - cell_len(cell)) for cell, width in zip(cells, widths, strict=True))
        return "  ".join(padded).rstrip()

    if title:
        typer.secho(f"\n{printable(title)}", bold=True, underline=True)
    typer.secho(line(headings), bold=True)
    return typer.echo("\n".join(map(line, body)))


def report(result: Any, as_json: bool, sentence: str) -> None:
    """The outcome of a write."""
    if as_json:
        print_json(result)
    else:
        say(sentence)


def local_time(timestamp: str | None) -> str:
    return f"{datetime.fromisoformat(timestamp).astimezone():%Y-%m-%d %H:%M %Z}" if timestamp else ""


def confirm(question: str, yes: bool) -> None:
    """Returns only if the answer is yes. With no terminal to ask at, it fails and does not wait."""
    if yes:
        return
    if not (sys.stdin and sys.stdin.isatty()):
        message = f"{printable(question)} There is no terminal to answer at: pass --yes to go ahead."
        raise ToolsearchError("invalid_request", message)
    typer.confirm(printable(question), abort=True, err=True)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Yields `update(done, total)`. The bar is on stderr, if that is a terminal, from the first update on."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    task = bar.add_task(escape(label))

    def update(done: int, total: int) -> None:
        bar.update(task, completed=done, total=total)
        bar.start()

    try:
        yield update
    finally:
        if bar.live.is_started:
            bar.stop()
