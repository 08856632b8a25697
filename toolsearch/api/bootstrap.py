"""Work on the database itself, with no key: migrations, the root key and the demo's key."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from sqlalchemy import Connection, exc

from toolsearch import migrations
from toolsearch.api.settings import Settings, read_settings
from toolsearch.api.telemetry import database_cause
from toolsearch.catalog.access import CONFIGURED_ROOT, Access
from toolsearch.catalog.database import Database, now
from toolsearch.catalog.keys import create_key, has_root_key, replace_root_key
from toolsearch.catalog.tenancy import put_project, put_tenant, tenant_id_of
from toolsearch.errors import ToolsearchError

DEMO = "demo"


def prepare_database(settings: Settings) -> str | None:
    """Brings the schema up to date. Returns the root key, if this made one."""
    with _setup(settings) as connection:
        return None if settings.root_key or has_root_key(connection) else replace_root_key(connection)


def reset_root_key(database_url: str | None) -> str:
    """For whoever holds the database. The old key stops working at once."""
    settings = read_settings()
    if settings.root_key:
        message = (
            "TOOLSEARCH_ROOT_KEY is set, and a server uses it in place of a stored key. Change or unset it."
        )
        raise ToolsearchError("invalid_request", message)
    settings = settings.model_copy(update={"database_url": database_url or settings.database_url})
    with _setup(settings, must_exist=True) as connection:
        return replace_root_key(connection)


def make_demo_key() -> str:
    """An admin key for the tenant `demo`, made with its project if need be. It is printed, so it lasts a day."""
    with _setup(read_settings()) as connection:
        put_tenant(connection, DEMO)
        access = Access(CONFIGURED_ROOT, tenant_id_of(connection, DEMO), None)
        put_project(connection, access, DEMO, {})
        made = create_key(connection, access, "admin", name=DEMO, expires_at=now() + timedelta(days=1))
    return str(made["key"])


@contextmanager
def _setup(settings: Settings, must_exist: bool = False) -> Iterator[Connection]:
    database = Database(settings.database_url, settings.database_timeout_s)
    try:
        if must_exist and not database.has_file():
            raise FileNotFoundError("there is no such file")
        with database.setup() as connection:
            if must_exist and migrations.current_revision(connection) is None:
                raise FileNotFoundError("no toolsearch server has used it")
            migrations.upgrade(connection)
            yield connection
    except (ToolsearchError, exc.DBAPIError, OSError) as error:
        url = database.engine.url.set(query={})  # A password is hidden, except among these.
        message = f"Cannot use the database {url}: {database_cause(error) or error}"
        raise ToolsearchError("database_unavailable", message) from None
    finally:
        database.engine.dispose()
