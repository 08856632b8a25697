"""`toolsearch projects`."""

from typing import Annotated

import typer

from toolsearch.cli.common import AsJson, Yes, confirm, print_json, print_table, report
from toolsearch.cli.connection import Key, Tenant, Url, connect, connect_tenant
from toolsearch.definitions.text import counted

app = typer.Typer()

Name = Annotated[str, typer.Argument(metavar="TENANT/PROJECT", help="The project.")]
Description = Annotated[str | None, typer.Option(help="Tells the model what the catalog covers.")]
RecordGoals = Annotated[
    bool | None,
    typer.Option(help="Keep agents' goals for insights. Turning it off deletes the ones kept so far."),
]


@app.command("list")
def list_projects(tenant: Tenant = None, url: Url = None, key: Key = None, as_json: AsJson = False) -> None:
    """List the projects that the key may use."""
    with connect_tenant(url, key, tenant) as client:
        projects = client.projects()
    if as_json:
        return print_json({"projects": projects})
    rows = (
        (
            f"{client.tenant}/{project['name']}",
            project["functions"],
            project["revision"],
            "recorded" if project["record_goals"] else "not recorded",
            project["description"],
        )
        for project in projects
    )
    headings = ("Project", "Functions", "Revision", "Goals", "Description")
    return print_table(headings, rows, empty="No projects. Make one with `toolsearch projects create`.")


@app.command()
def create(
    name: Name,
    description: Description = None,
    record_goals: RecordGoals = None,
    url: Url = None,
    key: Key = None,
    as_json: AsJson = False,
) -> None:
    """Create a project. One that exists keeps its catalog."""
    with connect(url, key, name) as client:
        project = client.put_project(description=description, record_goals=record_goals)
    report(project, as_json, f"Project {name} is ready. Next: toolsearch apply PATH --project {name}")


@app.command()
def update(
    name: Name,
    description: Description = None,
    record_goals: RecordGoals = None,
    url: Url = None,
    key: Key = None,
    as_json: AsJson = False,
) -> None:
    """Change a project's settings. Those left out stay as they are."""
    if description is None and record_goals is None:
        raise typer.BadParameter("Give --description, --record-goals or --no-record-goals.")
    with connect(url, key, name) as client:
        client.get_project()  # A misspelt name must not make a new project.
        project = client.put_project(description=description, record_goals=record_goals)
    report(project, as_json, f"Updated project {name}.")


@app.command()
def delete(name: Name, yes: Yes = False, url: Url = None, key: Key = None, as_json: AsJson = False) -> None:
    """Delete a project for good, with its catalog, revisions, keys and recorded goals."""
    with connect(url, key, name) as client:
        project = client.get_project()
        functions = counted(project["functions"], "function")
        confirm(f"Delete {name} for good, with its {functions}, history and keys?", yes)
        client.delete_project(project["name"])
    report({"deleted": name}, as_json, f"Deleted project {name}.")
