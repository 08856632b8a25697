"""Reading the record of searches. An admin sees those of keys that may see no more than its own."""

from collections import Counter
from datetime import timedelta
from typing import Any

from sqlalchemy import Connection, Select, Table, and_, func, select

from toolsearch.catalog.access import Access, Grant
from toolsearch.catalog.database import now
from toolsearch.catalog.search_log import HOUR, LATENCY_STEP, hour_of
from toolsearch.catalog.slots import in_grant, read_slots
from toolsearch.catalog.tables import examples, search_audiences, search_counts, search_goals, search_loads
from toolsearch.definitions.jsontext import Json

_TOTALS = ("searches", "empty", "tokens_sent", "tokens_saved")


def read_insights(connection: Connection, access: Access, days: int, limit: int) -> Json:
    window = _Window(connection, access, days)
    row = search_counts.c
    hourly = window.rows(search_counts, row.hour, *(func.sum(row[name]) for name in _TOTALS))
    hours = {
        hour: dict(zip(_TOTALS, map(int, sums), strict=True))
        for hour, *sums in connection.execute(hourly.group_by(row.hour).order_by(row.hour))
    }
    totals = {name: sum(sums[name] for sums in hours.values()) for name in _TOTALS}
    steps = window.counter(search_counts, "latency_step", "searches")
    loads = window.counter(search_loads, "path", "loads")
    slots = read_slots(connection, access.project.id, access.project.revision, access.key.grant)
    never_loaded = [slot.path for slot in slots if not slot.eager and slot.path not in loads]
    return {
        "days": days,
        "record_goals": access.project.record_goals,
        **totals,
        "empty_share": round(totals["empty"] / (totals["searches"] or 1), 4),
        "latency_ms": {"median": _latency_ms(steps, 0.5), "p99": _latency_ms(steps, 0.99)},
        "over_time": [
            {"start": hour, "searches": s["searches"], "empty": s["empty"]} for hour, s in hours.items()
        ],
        "bucket_s": int(HOUR.total_seconds()),
        "unmet": window.goals(limit, weak=False),
        "weak": window.goals(limit, weak=True),
        "most_loaded": [{"path": path, "count": count} for path, count in loads.most_common(limit)],
        "never_loaded": never_loaded[:limit],
        "never_loaded_count": len(never_loaded),
    }


class _Window:
    """The tallies that one key may see, over some days."""

    def __init__(self, connection: Connection, access: Access, days: int) -> None:
        self._connection = connection
        self._project_id = access.project.id
        self._grant = access.key.grant
        self._since = hour_of(now() - timedelta(days=days)) + HOUR
        known = connection.execute(select(search_audiences).filter_by(project_id=self._project_id))
        self._audiences = [row.audience for row in known if self._grant.includes(Grant.of(row.namespaces))]

    def rows(self, table: Table, *columns: Any) -> Select[*tuple[Any, ...]]:
        row = table.c
        return select(*columns).where(
            row.project_id == self._project_id, row.hour >= self._since, row.audience.in_(self._audiences)
        )

    def counter(self, table: Table, key: str, count: str) -> Counter[Any]:
        summed = self.rows(table, table.c[key], func.sum(table.c[count])).group_by(table.c[key])
        return Counter(
            {value: int(total) for value, total in self._connection.execute(summed.order_by(table.c[key]))}
        )

    def goals(self, limit: int, weak: bool) -> list[Json]:
        """A goal that has been taught is dealt with, until that is undone or the goal fails again."""
        row = search_goals.c
        count, last_at = func.sum(row.searches).label("total"), func.max(row.last_at).label("last_at")
        taught = (
            select(examples.c.goal, func.max(examples.c.created_at).label("at"))
            .where(examples.c.project_id == self._project_id, in_grant(examples.c.path, self._grant))
            .group_by(examples.c.goal)
            .subquery()
        )
        listed = (
            self.rows(search_goals, row.goal, row.path, count, last_at, func.max(row.score))
            .outerjoin(taught, and_(taught.c.goal == row.goal, taught.c.at >= row.last_at))
            .where(row.path.is_not(None) if weak else row.path.is_(None), taught.c.goal.is_(None))
            .group_by(row.goal, row.path)
            .order_by(count.desc(), last_at.desc())
        )
        return [
            {"goal": goal, "count": int(total), "last_at": at}
            | ({"path": path, "score": round(score, 4)} if weak else {})
            for goal, path, total, at, score in self._connection.execute(listed.limit(limit))
        ]


def _latency_ms(steps: Counter[int], quantile: float) -> float | None:
    left = quantile * steps.total()
    for step in sorted(steps):
        left -= steps[step]
        if left <= 0:
            return round(LATENCY_STEP**step, 2)
    return None
