"""`toolsearch examples`."""

from typing import Annotated

import typer

from toolsearch.cli.common import AsJson, print_json, print_table, report
from toolsearch.cli.connection import Key, Project, Url, connect

app = typer.Typer()


@app.command()
def teach(
    goal: Annotated[str, typer.Argument(help="What an agent searched for.")],
    path: Annotated[str, typer.Argument(help="The function that it should find, as namespace.name.")],
    project: Project = None,
    url: Url = None,
    key: Key = None,
    as_json: AsJson = False,
) -> None:
    """Tie a goal to a function. It takes effect at once, and outlasts `toolsearch apply`."""
    with connect(url, key, project) as client:
        example = client.teach(goal, path)
    report(example, as_json, f"Taught {path} this goal, as {example['id']}.")


@app.command("list")
def list_examples(project: Project = None, url: Url = None, key: Key = None, as_json: AsJson = False) -> None:
    """List the taught examples."""
    with connect(url, key, project) as client:
        examples = client.examples()
    if as_json:
        return print_json({"examples": examples})
    rows = ((row["id"], row["path"], row["author"], row["goal"]) for row in examples)
    empty = "No examples. Add one with `toolsearch examples teach`."
    return print_table(("Id", "Function", "Author", "Goal"), rows, empty=empty)


@app.command()
def undo(
    example_id: Annotated[str, typer.Argument(metavar="ID", help="As `toolsearch examples list` shows it.")],
    project: Project = None,
    url: Url = None,
    key: Key = None,
    as_json: AsJson = False,
) -> None:
    """Forget a taught example."""
    with connect(url, key, project) as client:
        client.delete_example(example_id)
    report({"deleted": example_id}, as_json, f"Forgot {example_id}.")


@app.command()
def export(
    output: Annotated[
        typer.FileBinaryWrite, typer.Option("--output", "-o", lazy=True, help="Left out, stdout.")
    ] = "-",  # type: ignore[assignment]
    project: Project = None,
    url: Url = None,
    key: Key = None,
) -> None:
    """Write the taught examples as a goals file for `toolsearch eval`."""
    with connect(url, key, project) as client:
        goals = client.examples_as_goals()
    output.write(goals.encode())
