"""The schema. A test holds it to the migrations, which are what creates it."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Dialect,
    Float,
    ForeignKey,
    ForeignKeyConstraint,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
)


class Moment(TypeDecorator[datetime]):
    """A time in UTC. SQLite keeps no zone, so none is stored on either database."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)


def _random_id() -> Column[int]:
    return Column("id", BigInteger, primary_key=True, autoincrement=False)


def _owner(table: str, **options: Any) -> Column[int]:
    return Column(f"{table[:-1]}_id", BigInteger, ForeignKey(f"{table}.id", ondelete="CASCADE"), **options)


def _required(name: str, kind: Any, **options: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, **options)


def _key(name: str, kind: Any) -> Column[Any]:
    return Column(name, kind, primary_key=True)


def _of_plan() -> ForeignKeyConstraint:
    target = ["embedding_plans.project_id", "embedding_plans.recipe"]
    return ForeignKeyConstraint(["project_id", "recipe"], target, ondelete="CASCADE")


tenants = Table(
    "tenants", metadata, _random_id(), _required("name", Text, unique=True), _required("created_at", Moment)
)

projects = Table(
    "projects",
    metadata,
    _random_id(),
    _owner("tenants", nullable=False),
    _required("name", Text),
    _required("description", Text),
    _required("record_goals", Boolean),
    _required("revision", Integer),
    _required("edits", BigInteger),  # Raised by what changes the texts to embed: a revision or an example.
    _required("generation", BigInteger),  # Raised by all that changes an answer; snapshots are keyed by it.
    _required("created_at", Moment),
    UniqueConstraint("tenant_id", "name"),
)

keys = Table(
    "keys",
    metadata,
    _key("id", Text),
    _required("hash", Text, unique=True),
    _required("prefix", Text),
    _required("role", Text),
    _owner("tenants", index=True),
    _owner("projects", index=True),
    Column("namespaces", JSON(none_as_null=True)),
    Column("name", Text),
    _required("created_at", Moment),
    Column("expires_at", Moment),
)

# Each distinct function or namespace entry, as bytes so that its key order is kept.
definitions = Table(
    "definitions",
    metadata,
    _owner("projects", primary_key=True),
    _key("digest", Text),
    _required("text", LargeBinary),
)

# A row is in every revision from `since` up to, but not including, `until`.
functions = Table(
    "functions",
    metadata,
    _owner("projects", primary_key=True),
    _key("since", Integer),
    _key("path", Text),
    Column("until", Integer),
    _required("digest", Text),
    Column("namespace_digest", Text),
    _required("eager", Boolean),
    # The path before it: unlike a position, an insertion changes just one other row.
    Column("follows", Text),
    Index(None, "project_id", "until"),
)

revisions = Table(
    "revisions",
    metadata,
    _owner("projects", primary_key=True),
    _key("number", Integer),
    _required("author", Text),
    _required("action", Text),
    _required("created_at", Moment),
)

examples = Table(
    "examples",
    metadata,
    _owner("projects", primary_key=True),
    _key("id", Text),
    _required("path", Text),
    _required("goal", Text),
    _required("author", Text),
    _required("created_at", Moment),
)

vectors = Table(
    "vectors",
    metadata,
    _key("key", Text),  # A hash of tenant, model and text.
    _owner("tenants", nullable=False, index=True),
    _required("vector", LargeBinary),  # Little-endian float32.
)

# Says that all of a project's texts, as of `edits`, are embedded or queued for one model.
embedding_plans = Table(
    "embedding_plans",
    metadata,
    _owner("projects", primary_key=True),
    _key("recipe", Text),
    _required("edits", BigInteger),
    _required("served_at", Moment),
)

vector_uses = Table(
    "vector_uses",
    metadata,
    _key("project_id", BigInteger),
    _key("recipe", Text),
    _key("key", Text),
    _of_plan(),
    Index(None, "key"),
)

# A few texts of one function, so that no job is long however many examples the function has.
embedding_jobs = Table(
    "embedding_jobs",
    metadata,
    _key("project_id", BigInteger),
    _key("recipe", Text),
    _key("edit", BigInteger),
    _key("turn", Integer),  # Its place in its write. Lowest goes first, so no write waits for a big one.
    _required("path", Text),
    _required("texts", JSON),
    Column("claimed_until", Moment),
    _of_plan(),
    Index(None, "recipe", "turn"),
    Index(None, "project_id", "recipe", "path"),
)


def _hourly(name: str, *columns: Column[Any]) -> Table:
    """A tally of searches. `audience` stands for the grant of the key that searched."""
    head = (_owner("projects", primary_key=True), _key("hour", Moment), _key("audience", Text))
    return Table(name, metadata, *head, *columns, Index(None, "hour"))


# Grants can be too long for an index, so the tallies hold their digests.
search_audiences = Table(
    "search_audiences",
    metadata,
    _owner("projects", primary_key=True),
    _key("audience", Text),
    Column("namespaces", JSON(none_as_null=True)),
)


search_counts = _hourly(
    "search_counts",
    _key("latency_step", Integer),
    _required("searches", BigInteger),
    _required("empty", BigInteger),
    _required("tokens_sent", BigInteger),
    _required("tokens_saved", BigInteger),
)

search_loads = _hourly("search_loads", _key("path", Text), _required("loads", BigInteger))

# Only unmet and weak goals are kept.
search_goals = _hourly(
    "search_goals",
    _key("digest", Text),
    _required("goal", Text),
    Column("path", Text),
    Column("score", Float),
    _required("searches", BigInteger),
    _required("last_at", Moment),
)
