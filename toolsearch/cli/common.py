"""What every command shares: talking to a person or a script."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Annotated, Any

import typer

from toolsearch.definitions.text import printable
from toolsearch.errors import ToolsearchError

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]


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
