"""Writing the record of searches. It is kept as hourly tallies, so its size does not follow the traffic."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

from sqlalchemy import Connection, Table, delete, select

from toolsearch.catalog.access import Grant
from toolsearch.catalog.database import digest, insert_new, unlocked, upsert
from toolsearch.catalog.tables import projects, search_audiences, search_counts, search_goals, search_loads
from toolsearch.catalog.tenancy import try_hold_tenant
from toolsearch.definitions.jsontext import dumps

LATENCY_STEP = 1.05  # Each step of the latency histogram is this much above the last.
MAX_KEPT_GOAL_CHARS = 2000
HOUR = timedelta(hours=1)


class Search(NamedTuple):
    tenant_id: int
    project_id: int
    grant: Grant
    at: datetime
    latency_ms: float
    loaded: list[str]
    tokens_sent: int
    tokens_saved: int
    doubtful_goals: list[str]  # Unmet if there is no `best_path`, else weak.
    best_path: str | None
    best_score: float | None


def hour_of(moment: datetime) -> datetime:
    return moment.replace(minute=0, second=0, microsecond=0)


def record(connection: Connection, searches: Iterable[Search]) -> None:
    """It takes no project's lock, so it neither waits for a publish nor makes one wait."""
    owner = attrgetter("tenant_id", "project_id")
    for (tenant_id, project_id), own in groupby(sorted(searches, key=owner), owner):
        if try_hold_tenant(connection, tenant_id):
            _record_project(connection, project_id, own)


def _record_project(connection: Connection, project_id: int, searches: Iterable[Search]) -> None:
    """The caller holds the tenant, so the project is not deleted, nor its recording turned off, halfway."""
    record_goals = connection.scalar(select(projects.c.record_goals).filter_by(id=project_id))
    if record_goals is None:
        return
    audiences: dict[Grant, str] = {}
    counts: defaultdict[tuple[Any, ...], Counter[str]] = defaultdict(Counter)
    loads: defaultdict[tuple[Any, ...], Counter[str]] = defaultdict(Counter)
    goals: dict[tuple[Any, ...], dict[str, Any]] = {}
    for search in searches:
        if search.grant not in audiences:
            audiences[search.grant] = digest(dumps(search.grant.listed()))
        tally = (project_id, hour_of(search.at), audiences[search.grant])
        counts[*tally, round(math.log(search.latency_ms, LATENCY_STEP))].update(
            searches=1,
            empty=int(not search.loaded),
            tokens_sent=search.tokens_sent,
            tokens_saved=search.tokens_saved,
        )
        for path in search.loaded:
            loads[*tally, path]["loads"] += 1
        for goal in search.doubtful_goals if record_goals else ():
            key = (*tally, digest(dumps([goal, search.best_path])))
            earlier = goals[key]["searches"] if key in goals else 0
            outcome = {"path": search.best_path, "score": search.best_score}
            goals[key] = {"goal": goal, "searches": earlier + 1, "last_at": search.at, **outcome}
    grants = [
        {"project_id": project_id, "audience": key, "namespaces": g.listed()} for g, key in audiences.items()
    ]
    insert_new(connection, search_audiences, sorted(grants, key=itemgetter("audience")))
    _add(connection, search_counts, counts, "searches", "empty", "tokens_sent", "tokens_saved")
    _add(connection, search_loads, loads, "loads")
    _add(connection, search_goals, goals, "searches")


def expire(connection: Connection, before: datetime) -> None:
    """An hour goes as soon as its start is too old, so no goal outstays its time."""
    for table in (search_counts, search_loads, search_goals):
        connection.execute(delete(table).where(unlocked(table, table.c.hour < before)))


def _add(connection: Connection, table: Table, tallies: dict[tuple[Any, ...], Any], *summed: str) -> None:
    if not tallies:
        return
    key_names = [column.name for column in table.primary_key]
    statement = upsert(connection, table)
    merged = {
        column.name: column + statement.excluded[column.name]
        if column.name in summed
        else statement.excluded[column.name]
        for column in table.columns
        if not column.primary_key
    }
    # In key order, so that two replicas cannot deadlock.
    rows = [dict(zip(key_names, key, strict=True), **tallies[key]) for key in sorted(tallies)]
    connection.execute(statement.on_conflict_do_update(index_elements=key_names, set_=merged), rows)
