"""The options that name a server, a tenant and a project, and the client that they lead to."""

from typing import TYPE_CHECKING, Annotated

import typer

from toolsearch.errors import ToolsearchError

if TYPE_CHECKING:
    from toolsearch.client.http import Client


Url = Annotated[str | None, typer.Option("--url", envvar="TOOLSEARCH_URL", help="The server's address.")]
Key = Annotated[str | None, typer.Option("--key", envvar="TOOLSEARCH_KEY", help="Your key.")]
Tenant = Annotated[str | None, typer.Option("--tenant", help="Left out, the key's own tenant.")]
Project = Annotated[
    str | None, typer.Option("--project", metavar="TENANT/PROJECT", help="Left out, the key's own project.")
]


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
