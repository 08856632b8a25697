"""The entry point. A command's module is imported only when it runs, so `lint` never loads a model."""

import importlib
import sys

import typer

from toolsearch.errors import ToolsearchError

CANNOT_RUN = 2

# Command: (module and attribute in this package, summary). The attribute is a function or a Typer group.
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


def build_app(chosen: str | None) -> typer.Typer:
    """The command line, with every command listed and the chosen one loaded."""
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback(help="Answer a model's tool_search_call with the few functions it needs.")(lambda: None)
    for name, (target, summary) in COMMANDS.items():
        if name != chosen:
            app.command(name, help=summary)(lambda: None)
            continue
        module, attribute = target.split(":")
        command = getattr(importlib.import_module(f"toolsearch.cli.{module}"), attribute)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name, help=summary, no_args_is_help=True)
        else:
            app.command(name)(command)
    return app


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    chosen = next((argument for argument in arguments if argument in COMMANDS), None)
    try:
        build_app(chosen)(arguments, prog_name="toolsearch")
    except ToolsearchError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(CANNOT_RUN)
