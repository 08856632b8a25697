"""`toolsearch keys`."""

from datetime import datetime
from typing import Annotated, Literal

import typer

from toolsearch.cli.common import AsJson, local_time, print_json, print_table, report, say, split_names
from toolsearch.cli.connection import Key, Tenant, Url, connect_tenant, split_project
from toolsearch.definitions.jsontext import Json

app = typer.Typer()


@app.command()
def create(
    role: Annotated[
        Literal["search", "publish", "admin"], typer.Option(help="Each includes the one before.")
    ] = "search",
    project: Annotated[
        str | None, typer.Option(metavar="TENANT/PROJECT", help="Left out, all that your own key opens.")
    ] = None,
    namespaces: Annotated[
        list[str] | None, typer.Option("--namespace", help="Limit it to this namespace. Can be repeated.")
    ] = None,
    name: Annotated[str | None, typer.Option(help="Who or what holds it; shown in the history.")] = None,
    expires_at: Annotated[
        datetime | None,
        typer.Option(
            parser=datetime.fromisoformat,
            metavar="TIME",
            help="ISO 8601; local time unless it has an offset.",
        ),
    ] = None,
    tenant: Tenant = None,
    url: Url = None,
    key: Key = None,
    as_json: AsJson = False,
) -> None:
    """Make a key and print it, this once. Nothing else goes to stdout."""
    owner, project = (tenant, None) if project is None else split_project(project)
    if tenant not in (None, owner):
        raise typer.BadParameter("--tenant and --project name different tenants.")
    with connect_tenant(url, key, owner) as client:
        made = client.create_key(
            role,
            project=project,
            namespaces=split_names(namespaces) if namespaces else None,
            name=name,
            expires_at=expires_at,
        )
    _hand_over(made, as_json, f"Made {role} key {made['id']} for {_grant(made)}.")


@app.command("list")
def list_keys(tenant: Tenant = None, url: Url = None, key: Key = None, as_json: AsJson = False) -> None:
    """List a tenant's keys, each by its first characters."""
    with connect_tenant(url, key, tenant) as client:
        keys = client.keys()
    if as_json:
        return print_json({"keys": keys})
    rows = (
        (
            row["id"],
            row["prefix"],
            row["role"],
            _grant(row),
            local_time(row["expires_at"]) or "never",
            row["name"],
        )
        for row in keys
    )
    headings = ("Id", "Prefix", "Role", "Opens", "Expires", "Name")
    return print_table(headings, rows, empty="No keys. Make one with `toolsearch keys create`.")


@app.command()
def revoke(
    key_id: Annotated[str, typer.Argument(metavar="ID", help="As `toolsearch keys list` shows it.")],
    tenant: Tenant = None,
    url: Url = None,
    key: Key = None,
    as_json: AsJson = False,
) -> None:
    """Revoke a key, at once."""
    with connect_tenant(url, key, tenant) as client:
        # Checked here, so that a secret given by mistake never lands in a URL and a proxy's log.
        keys = client.keys()
        if key_id not in {row["id"] for row in keys}:
            raise typer.BadParameter("No key has this id. `toolsearch keys list` shows the ids.")
        client.revoke_key(key_id)
    report({"revoked": key_id}, as_json, f"Revoked {key_id}.")


@app.command()
def reset_root(
    db: Annotated[
        str | None, typer.Option(metavar="URL", help="Left out, the database that `toolsearch serve` uses.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Replace a lost root key. It works on the database, with no key and no server."""
    from toolsearch.api.bootstrap import reset_root_key

    _hand_over({"key": reset_root_key(db)}, as_json, "Made a new root key, and revoked the stored one.")


def _hand_over(made: Json, as_json: bool, sentence: str) -> None:
    if not as_json:
        say(f"{sentence} Keep it now: it is not shown again.", err=True)
    report(made, as_json, made["key"])


def _grant(key: Json) -> str:
    scope = f"{key['tenant']}/{key['project'] or '*'}"
    return scope if key["namespaces"] is None else f"{scope} ({', '.join(key['namespaces']) or 'nothing'})"
