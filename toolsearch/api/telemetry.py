"""Logs and metrics. Neither ever holds a key or a goal."""

import json
import logging
import os
import sys
import time
import traceback
from typing import Any

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest, multiprocess

from toolsearch.errors import ToolsearchError

SHARED_METRICS_FOLDER = "PROMETHEUS_MULTIPROC_DIR"

_REGISTRY = CollectorRegistry()
_OURS: dict[str, Any] = {"namespace": "toolsearch", "registry": _REGISTRY}
_BUCKETS_S = (0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30)

REQUESTS = Counter("requests", "Requests answered.", ["method", "route", "status"], **_OURS)
REQUEST_SECONDS = Histogram("request_seconds", "Time to answer.", ["route"], buckets=_BUCKETS_S, **_OURS)
SEARCHES = Counter("searches", "Calls answered.", ["outcome"], **_OURS)
UNRECORDED = Counter("unrecorded_searches", "Searches that insights miss.", **_OURS)
EMBEDDED = Counter("embedded_texts", "Texts of functions and examples embedded.", **_OURS)
SNAPSHOT_BUILDS = Counter("snapshot_builds", "Snapshots built.", **_OURS)


def metrics_text() -> bytes:
    """With several workers, the sum over all of them."""
    registry = _REGISTRY
    if SHARED_METRICS_FOLDER in os.environ:
        registry = CollectorRegistry()
        multiprocess.MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    return generate_latest(registry)


def log(level: str, event: str, **fields: Any) -> None:
    """One JSON line on standard error. It is on every request's path, where `logging` costs ten times as much."""
    line = json.dumps(
        {"time": round(time.time(), 3), "level": level, "event": event, "pid": os.getpid(), **fields}
    )
    try:
        sys.stderr.write(line + "\n")
    except OSError:  # A full disk must not fail the request too.
        return


def log_failure(event: str, error: BaseException, **fields: Any) -> None:
    """An unknown error's message may quote a request, so only its type and place are logged."""
    if isinstance(error, ToolsearchError):
        log("error", event, code=error.code, cause=database_cause(error), **fields)
    else:
        places = [f"{f.filename}:{f.lineno} {f.name}" for f in traceback.extract_tb(error.__traceback__)]
        log("error", event, error=type(error).__name__, stack=places, **fields)


def database_cause(error: BaseException) -> str:
    """The driver's own first line, without the statement."""
    cause = error.__cause__ if isinstance(error, ToolsearchError) else error
    return str(getattr(cause, "orig", cause) or "").partition("\n")[0]


class _Forwarder(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        log(record.levelname.lower(), record.getMessage(), logger=record.name)


def forward_library_logs() -> None:
    logging.basicConfig(level=logging.WARNING, handlers=[_Forwarder()], force=True)
