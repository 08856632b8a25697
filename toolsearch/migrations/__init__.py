"""The history of the schema. A server brings its database up to date as it starts."""

from pathlib import Path

from sqlalchemy import Connection, inspect

from toolsearch.errors import ToolsearchError

_HERE = Path(__file__).parent
# Files are named REVISION_subject.py, so a database that is current is told without importing Alembic.
REVISIONS = sorted(path.name.partition("_")[0] for path in (_HERE / "versions").glob("[0-9]*.py"))


def current_revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
    return revision


def upgrade(connection: Connection) -> None:
    """Runs in the transaction of `Database.setup`, so it happens once, and wholly or not at all."""
    revision = current_revision(connection)
    if revision == REVISIONS[-1]:
        return
    if revision is not None and revision not in REVISIONS:
        message = f"The database has schema {revision}, from a newer toolsearch or another program. Upgrade toolsearch."
        raise ToolsearchError("database_unavailable", message)
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_HERE).replace("%", "%%"))
    command.upgrade(config, "head")
