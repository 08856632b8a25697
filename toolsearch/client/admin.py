"""The routes for publishing and administration, one method each. docs/api.md gives their results."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any, Literal, TypedDict, Unpack

from toolsearch.client.calling import operation
from toolsearch.client.catalog_source import CatalogSource, Entry, read_source
from toolsearch.client.requests import Request, Sender, encoded, segment
from toolsearch.definitions.jsontext import Json
from toolsearch.definitions.values import stated


class WriteOptions(TypedDict, total=False):
    if_revision: int | None  # Refuse with `stale_revision` unless this is still the current one.
    wait: bool | None  # For embedding: True to the end, False not at all, None a few seconds.


class Admin(Sender):
    @operation
    async def catalog(self, revision: int | None = None) -> Json:
        """`{"tools", "revision"}`: the catalog as written, now or at an earlier revision."""
        reply = await self._send(Request("GET", "P/catalog", {"revision": revision}))
        return reply.json() | {"revision": int(reply.headers["etag"].removeprefix("W/").strip('"'))}

    @operation
    async def publish(self, source: CatalogSource, **options: Unpack[WriteOptions]) -> Json:
        """Replaces the catalog with a file, a folder, entries or Python functions."""
        return await self._write("PUT", "P/catalog", {"tools": read_source(source)[0]}, options)

    @operation
    async def plan(self, source: CatalogSource) -> Json:
        """What `publish` would change and find, with nothing written."""
        return await self._json("POST", "P/plan", {"tools": read_source(source)[0]})

    @operation
    async def findings(self) -> list[Json]:
        """Lint warnings on the current catalog."""
        return await self._list("P/findings")

    @operation
    async def embedding(self) -> Json:
        """`{"done", "total"}`: how far embedding has come."""
        return await self._json("GET", "P/embedding")

    @operation
    async def get_namespace(self, name: str) -> Json:
        return await self._json("GET", f"P/namespaces/{segment(name)}")

    @operation
    async def put_namespace(self, name: str, entry: Json, **options: Unpack[WriteOptions]) -> Json:
        return await self._write("PUT", f"P/namespaces/{segment(name)}", _described(entry), options)

    @operation
    async def delete_namespace(self, name: str, **options: Unpack[WriteOptions]) -> Json:
        return await self._write("DELETE", f"P/namespaces/{segment(name)}", None, options)

    @operation
    async def get_function(self, path: str) -> Json:
        return await self._json("GET", f"P/functions/{segment(path)}")

    @operation
    async def put_function(self, path: str, entry: Entry, **options: Unpack[WriteOptions]) -> Json:
        return await self._write("PUT", f"P/functions/{segment(path)}", _described(entry), options)

    @operation
    async def delete_function(self, path: str, **options: Unpack[WriteOptions]) -> Json:
        return await self._write("DELETE", f"P/functions/{segment(path)}", None, options)

    @operation
    async def revisions(self, *, limit: int | None = None, before: int | None = None) -> list[Json]:
        """Newest first."""
        return await self._list("P/revisions", limit=limit, before=before)

    @operation
    async def get_revision(self, revision: int) -> Json:
        return await self._json("GET", f"P/revisions/{segment(revision)}")

    @operation
    async def restore(self, revision: int, **options: Unpack[WriteOptions]) -> Json:
        """Makes an old revision's content a new revision."""
        return await self._write("POST", f"P/revisions/{segment(revision)}/restore", None, options)

    @operation
    async def me(self) -> Json:
        """The key in use: its role and grant."""
        return await self._json("GET", "/v1/me")

    @operation
    async def tenants(self) -> list[Json]:
        return await self._list("/v1/tenants")

    @operation
    async def get_tenant(self, name: str | None = None) -> Json:
        return await self._json("GET", _tenant(name))

    @operation
    async def put_tenant(self, name: str | None = None) -> Json:
        """Creates that tenant, or the client's, unless it exists."""
        return await self._json("PUT", _tenant(name))

    @operation
    async def delete_tenant(self, name: str) -> None:
        """Deletes its projects and keys with it."""
        await self._json("DELETE", f"/v1/tenants/{segment(name)}")

    @operation
    async def projects(self) -> list[Json]:
        return await self._list("T/projects")

    @operation
    async def get_project(self, name: str | None = None) -> Json:
        return await self._json("GET", _project(name))

    @operation
    async def put_project(
        self, name: str | None = None, *, description: str | None = None, record_goals: bool | None = None
    ) -> Json:
        """Creates that project, or the client's, or changes the settings given."""
        settings = stated(description=description, record_goals=record_goals)
        return await self._json("PUT", _project(name), settings or None)

    @operation
    async def delete_project(self, name: str) -> None:
        """Deletes its catalog, revisions and keys with it."""
        await self._json("DELETE", f"T/projects/{segment(name)}")

    @operation
    async def create_key(
        self,
        role: Literal["search", "publish", "admin"] | str,
        *,
        project: str | None = None,
        namespaces: Sequence[str] | None = None,
        name: str | None = None,
        expires_at: datetime | str | None = None,
    ) -> Json:
        """The result's `key` is shown this once. With no `project`, it opens all of the tenant's."""
        expiry = _timestamp(expires_at) if isinstance(expires_at, datetime) else expires_at
        grant = stated(role=role, project=project, namespaces=namespaces, name=name, expires_at=expiry)
        return await self._json("POST", "T/keys", grant)

    @operation
    async def keys(self) -> list[Json]:
        return await self._list("T/keys")

    @operation
    async def revoke_key(self, key_id: str | int) -> None:
        await self._json("DELETE", f"T/keys/{segment(key_id)}")

    @operation
    async def insights(self, *, days: int | None = None, limit: int | None = None) -> Json:
        """What agents searched for, and what they did not find."""
        return await self._json("GET", "P/insights", days=days, limit=limit)

    @operation
    async def teach(self, goal: str, path: str) -> Json:
        """Adds an example: a goal that should find that function."""
        return await self._json("POST", "P/examples", {"goal": goal, "path": path})

    @operation
    async def examples(self) -> list[Json]:
        return await self._list("P/examples")

    @operation
    async def examples_as_goals(self) -> str:
        """The taught examples as the text of a goals file."""
        return (await self._send(Request("GET", "P/examples", {"format": "goals"}))).body.decode()

    @operation
    async def delete_example(self, example_id: str | int) -> None:
        await self._json("DELETE", f"P/examples/{segment(example_id)}")

    async def _list(self, route: str, **query: Any) -> list[Json]:
        """Each list comes under the last word of its route."""
        items: list[Json] = (await self._json("GET", route, **query))[route.rpartition("/")[2]]
        return items

    async def _write(self, method: str, route: str, body: Any, options: WriteOptions) -> Json:
        # A misspelt guard guards nothing.
        if unknown := options.keys() - WriteOptions.__annotations__.keys():
            raise TypeError(f"A write takes if_revision and wait, not {sorted(unknown)}.")
        revision = options.get("if_revision")
        headers = {} if revision is None else {"If-Match": f'"{revision}"'}
        request = Request(method, route, {"wait": options.get("wait")}, encoded(body), headers)
        return (await self._send(request)).json()


def _described(entry: Entry) -> Any:
    return read_source([entry])[0][0]


def _timestamp(moment: datetime) -> str:
    """A time with no offset is local. One too near the calendar's ends to convert is the server's to refuse."""
    with suppress(OverflowError, ValueError):
        moment = moment.astimezone()
    return moment.isoformat()


def _tenant(name: str | None) -> str:
    return "T" if name is None else f"/v1/tenants/{segment(name)}"


def _project(name: str | None) -> str:
    return "P" if name is None else f"T/projects/{segment(name)}"
