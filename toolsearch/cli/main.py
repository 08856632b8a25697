"""The entry point. A command's module is imported only when it runs, so `lint` never loads a model."""

import importlib
import io
import sys
from typing import Any

import click

from toolsearch.errors import ToolsearchError

CANNOT_RUN = 2

SUMMARY = "Answer a model's tool_search_call with the few functions it needs."

# Command: (module and attribute in this package, summary).
COMMANDS = {
    "serve": ("serve:serve", "Run the server."),
    "search": ("search:search", "Find functions for a goal, in a file or in a project."),
    "eval": ("evaluate:evaluate", "Measure how well a catalog's functions are found."),
    "lint": ("lint:lint", "Check definitions against what model APIs refuse."),
    "import": ("import_:import_", "Make a catalog from MCP servers, OpenAPI documents and tool lists."),
    "export": ("export:export", "Write a catalog in another API's format."),
    "diff": ("diff:diff", "Show what changes between two catalogs, and what breaks callers."),
    "apply": ("apply:apply", "Publish a catalog to a project."),
    "tenants": ("tenants:app", "List, create and delete tenants."),
    "projects": ("projects:app", "List, create and delete projects."),
    "keys": ("keys:app", "List, create and revoke keys."),
    "revisions": ("revisions:app", "List and restore a project's revisions."),
    "insights": ("insights:insights", "Show what agents searched for and did not find."),
    "examples": ("examples:app", "Teach a project which function meets a goal."),
}


def load(name: str) -> Any:
    """A command as something to call with its arguments. It is written for Typer or for Click."""
    target, summary = COMMANDS[name]
    module, attribute = target.split(":")
    command = getattr(importlib.import_module(f"toolsearch.cli.{module}"), attribute)
    if isinstance(command, click.Command):
        return command

    import typer  # With pydantic, it takes longer to load than `lint` takes in all.

    if isinstance(command, typer.Typer):
        app = typer.Typer(add_completion=False, no_args_is_help=True, help=summary, rich_markup_mode=None)
        app.add_typer(command)
    else:
        app = typer.Typer(add_completion=False, rich_markup_mode=None)
        app.command(name)(command)
    return typer.main.get_command(app)


def _overview() -> click.Group:
    """For a command line that names no command: the help, the version or an error."""
    listed = [click.Command(name, short_help=summary) for name, (_, summary) in COMMANDS.items()]
    group = click.Group("toolsearch", listed, help=SUMMARY)
    return click.version_option(package_name="toolsearch", message="%(prog)s %(version)s")(group)


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    name, *rest = (arguments[1:] if arguments[:1] == ["--"] else arguments) or [""]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A Windows pipe cannot hold every name.
    try:
        try:
            if name in COMMANDS:
                load(name)(rest, prog_name=f"toolsearch {name}")
            else:
                _overview()(arguments, prog_name="toolsearch")
        finally:
            sys.stdout.flush()  # At exit, a failure would be a traceback.
    except ToolsearchError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(CANNOT_RUN)
    except OSError as error:
        sys.stdout = io.StringIO()  # What is still buffered cannot be written.
        if isinstance(error, BrokenPipeError):
            sys.exit(1)  # Quietly, as Click does: `| head` has what it wants.
        print(f"error: {error}", file=sys.stderr)
        sys.exit(CANNOT_RUN)
