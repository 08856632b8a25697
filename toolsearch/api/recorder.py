"""Takes note of searches without ever making one wait."""

import threading
from collections import deque

from toolsearch.api.telemetry import UNRECORDED
from toolsearch.catalog.access import Access
from toolsearch.catalog.database import Database, now
from toolsearch.catalog.search_log import MAX_KEPT_GOAL_CHARS, Search, record
from toolsearch.errors import ToolsearchError
from toolsearch.search.snapshot import Answer

_MAX_WAITING = 20_000


class Recorder:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._waiting: deque[Search] = deque()
        self._flushing = threading.Lock()  # The flush at shutdown may meet one that is under way.

    def note(self, access: Access, answer: Answer, catalog_tokens: int, latency_ms: float) -> None:
        if len(self._waiting) >= _MAX_WAITING:
            UNRECORDED.inc()
            return
        best = answer.best
        doubtful = access.project.record_goals and (best is None or answer.weak)
        self._waiting.append(
            Search(
                tenant_id=access.project.tenant_id,
                project_id=access.project.id,
                grant=access.key.grant,
                at=now(),
                latency_ms=latency_ms,
                loaded=[function.path for function in answer.functions],
                tokens_sent=answer.tokens,
                tokens_saved=max(0, catalog_tokens - answer.tokens),
                doubtful_goals=[goal[:MAX_KEPT_GOAL_CHARS] for goal in answer.wanted.goals]
                if doubtful
                else [],
                best_path=best.function.path if best else None,
                best_score=best.score if best else None,
            )
        )

    def flush(self) -> None:
        """If the database fails, the searches wait for the next flush."""
        with self._flushing:
            taken = [self._waiting.popleft() for _ in range(len(self._waiting))]
            if not taken:
                return
            try:
                with self._database.write() as connection:
                    record(connection, taken)
            except ToolsearchError:
                self._waiting.extendleft(reversed(taken))
                raise
