"""Connections and transactions, and the few places where SQLite and PostgreSQL differ."""

import hashlib
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock
from sqlalchemy import ColumnElement, Connection, Table, create_engine, event, exc, make_url, select, tuple_
from sqlalchemy.dialects import postgresql, sqlite

from toolsearch.errors import ToolsearchError

T = TypeVar("T")

_CONNECTIONS = 32  # One for each thread that can want one.
IN_LIST_SIZE = 2000
# A database host that vanishes is given up in half a minute; the system's own default is hours.
_KEEPALIVE = {
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 4,
    "tcp_user_timeout": 30_000,
}
_SETUP_LOCK = 0x746F6F6C  # Any number, as long as every release uses the same.


class Database:
    def __init__(self, url: str, timeout_s: float = 10) -> None:
        self._arguments = (url, timeout_s)
        try:
            parsed = make_url(url)
        except (exc.ArgumentError, ValueError):
            raise _bad_url() from None
        backend = parsed.get_backend_name()
        self.is_sqlite = backend == "sqlite"
        if self.is_sqlite and parsed.database not in (None, "", ":memory:"):
            connect_args: dict[str, Any] = {"timeout": timeout_s, "isolation_level": None}
        elif backend in ("postgres", "postgresql"):
            parsed = parsed.set(drivername="postgresql+psycopg")
            connect_args = {"connect_timeout": max(2, int(timeout_s)), "client_encoding": "utf8"} | _KEEPALIVE
        else:
            raise _bad_url()
        try:
            self.engine = create_engine(
                parsed,
                connect_args=connect_args,
                isolation_level="AUTOCOMMIT",  # A read is one round trip; `write` opens its own transaction.
                skip_autocommit_rollback=True,
                pool_size=_CONNECTIONS // 2,
                max_overflow=_CONNECTIONS // 2,
                pool_timeout=timeout_s,
                pool_use_lifo=True,
                hide_parameters=True,  # They hold goals.
            )
        except ImportError:
            message = "PostgreSQL needs its driver: install toolsearch with the `postgres` extra."
            raise ToolsearchError("database_unavailable", message) from None
        if self.is_sqlite:
            self._session = ["PRAGMA foreign_keys = ON", "PRAGMA synchronous = FULL"]
        else:
            # The second frees the locks of a replica that vanished in the middle of a write.
            self._session = [
                f"SET lock_timeout = {int(timeout_s * 1000)}",
                "SET idle_in_transaction_session_timeout = '5min'",
            ]
        event.listen(self.engine, "connect", self._configure)

    def __reduce__(self) -> tuple[type["Database"], tuple[str, float]]:
        """In another process it makes connections of its own."""
        return Database, self._arguments

    def has_file(self) -> bool:
        """Connecting would create a missing SQLite file."""
        return not self.is_sqlite or Path(str(self.engine.url.database)).is_file()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        try:
            with self.engine.connect() as connection:
                yield connection
        # PostgreSQL's internal errors include a database that has turned read-only, as in a failover.
        except (exc.OperationalError, exc.InterfaceError, exc.InternalError, exc.TimeoutError) as error:
            raise unavailable() from error

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """One transaction. On SQLite it takes the write lock at once, which stands in for row locks."""
        with self.read() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE" if self.is_sqlite else "BEGIN")
            try:
                yield connection
                connection.exec_driver_sql("COMMIT")
            except BaseException:
                if not connection.invalidated:
                    connection.connection.rollback()
                raise

    @contextmanager
    def setup(self) -> Iterator[Connection]:
        """A transaction that one process has at a time, for migrations and the first root key."""
        if self.is_sqlite:
            with FileLock(f"{self.engine.url.database}.lock"):
                with self.read() as connection:
                    connection.exec_driver_sql("PRAGMA journal_mode = WAL")
                with self.write() as connection:
                    yield connection
        else:
            with self.write() as connection:
                connection.exec_driver_sql("SET LOCAL lock_timeout = 0")
                connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_SETUP_LOCK})")
                connection.exec_driver_sql("SET LOCAL lock_timeout TO '30s'")
                yield connection

    def _configure(self, connection: Any, _record: Any) -> None:
        for statement in self._session:
            connection.execute(statement)
        connection.commit()


def unavailable() -> ToolsearchError:
    message = "The database is down, locked or full. Nothing was half written; try again."
    return ToolsearchError("database_unavailable", message)


def _bad_url() -> ToolsearchError:
    message = "The database URL must be sqlite:///PATH/TO/FILE.db or postgresql://USER:PASSWORD@HOST/NAME."
    return ToolsearchError("invalid_request", message)


def upsert(connection: Connection, table: Table) -> sqlite.Insert | postgresql.Insert:
    """An insert that takes `on_conflict_do_nothing` and `on_conflict_do_update`."""
    return sqlite.insert(table) if connection.dialect.name == "sqlite" else postgresql.insert(table)


def insert_new(connection: Connection, table: Table, rows: Sequence[dict[str, Any]]) -> None:
    """Inserts those of `rows` that are not there yet."""
    for batch in batches(rows):
        connection.execute(upsert(connection, table).on_conflict_do_nothing(), batch)


def unlocked(table: Table, *where: ColumnElement[bool]) -> ColumnElement[bool]:
    """Such rows as nobody holds. A chore that spans tenants never waits, so it cannot deadlock with them."""
    free = select(*table.primary_key).where(*where).with_for_update(skip_locked=True)
    return tuple_(*table.primary_key).in_(free.correlate(None))


def batches(items: Sequence[T], size: int = IN_LIST_SIZE) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def new_id() -> int:
    """Random, so that no id comes round again and a cache can be keyed by it."""
    return secrets.randbits(63)


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def now() -> datetime:
    return datetime.now(UTC)
