"""`toolsearch tenants`, for the root key."""

from typing import Annotated

import typer

from toolsearch.cli.common import AsJson, Yes, confirm, local_time, print_json, print_table, report
from toolsearch.cli.connection import Key, Url, connect_server
from toolsearch.definitions.text import counted

app = typer.Typer()

Name = Annotated[str, typer.Argument(metavar="TENANT", help="The tenant's name.")]


@app.command("list")
def list_tenants(url: Url = None, key: Key = None, as_json: AsJson = False) -> None:
    """List the tenants."""
    with connect_server(url, key) as client:
        tenants = client.tenants()
    if as_json:
        return print_json({"tenants": tenants})
    rows = ((tenant["name"], local_time(tenant["created_at"])) for tenant in tenants)
    return print_table(
        ("Tenant", "Created"), rows, empty="No tenants. Make one with `toolsearch tenants create`."
    )


@app.command()
def create(name: Name, url: Url = None, key: Key = None, as_json: AsJson = False) -> None:
    """Create a tenant. One that exists stays as it is."""
    with connect_server(url, key) as client:
        tenant = client.put_tenant(name)
    report(tenant, as_json, f"Tenant {name} is ready. Next: toolsearch projects create {name}/PROJECT")


@app.command()
def delete(name: Name, yes: Yes = False, url: Url = None, key: Key = None, as_json: AsJson = False) -> None:
    """Delete a tenant for good, with its projects and keys."""
    with connect_server(url, key) as client:
        client.tenant = name
        projects = counted(len(client.projects()), "project")
        confirm(f"Delete tenant {name} for good, with its keys and {projects}?", yes)
        client.delete_tenant(name)
    report({"deleted": name}, as_json, f"Deleted tenant {name}.")
