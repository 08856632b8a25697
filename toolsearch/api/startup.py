"""From settings to a running server: the model, the port, the database, and then the workers."""

import gc
import multiprocessing
import os
import signal
import socket
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import timedelta
from typing import Any

import uvicorn
from fastapi import FastAPI
from sqlalchemy import Connection, exc
from uvicorn.supervisors import Multiprocess

from toolsearch import migrations
from toolsearch.api.app import create_app
from toolsearch.api.settings import Settings, read_settings
from toolsearch.api.telemetry import SHARED_METRICS_FOLDER, database_cause, forward_library_logs
from toolsearch.catalog.access import CONFIGURED_ROOT, Access
from toolsearch.catalog.database import Database, now
from toolsearch.catalog.keys import create_key, has_root_key, replace_root_key
from toolsearch.catalog.tenancy import put_project, put_tenant, tenant_id_of
from toolsearch.errors import ToolsearchError
from toolsearch.search.encoders import load_encoder
from toolsearch.search.encoders.base import Encoder

DEMO = "demo"

_UVICORN: dict[str, Any] = {
    "log_config": None,
    "access_log": False,
    "server_header": False,
    "proxy_headers": False,
    "ws": "none",
    "lifespan": "on",
    "timeout_keep_alive": 75,  # Longer than a model's turn, and than a load balancer's idle time.
    "timeout_graceful_shutdown": 60,
    "timeout_worker_healthcheck": 60,
}
# A search gives up the interpreter lock many times, and beside a publish waits this long for it each time.
_SWITCH_INTERVAL_S = 0.0002
_GC_THRESHOLD = 50_000


def serve(host: str, port: int, workers: int, listening: Callable[[str, str | None], None]) -> None:
    """Calls `listening` with the URL and the root key, if that is new, just before it serves."""
    settings = read_settings()
    encoder = load_encoder(settings.model)
    with closing(_listen(host, port)) as listener:
        with _setup(settings) as connection:
            root_key = None if settings.root_key or has_root_key(connection) else replace_root_key(connection)
        shown = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        listening(f"http://{f'[{shown}]' if ':' in shown else shown}:{listener.getsockname()[1]}", root_key)
        forward_library_logs()
        if workers == 1:
            uvicorn.Server(uvicorn.Config(_tuned_app(settings, encoder), **_UVICORN)).run([listener])
            return
        del encoder  # It is downloaded and known to load; each worker loads its own.
        with tempfile.TemporaryDirectory(prefix="toolsearch-metrics-") as folder:
            os.environ[SHARED_METRICS_FOLDER] = folder
            config = uvicorn.Config(f"{__name__}:worker_app", factory=True, workers=workers, **_UVICORN)
            Multiprocess(config, sockets=[listener]).run()


def worker_app() -> FastAPI:
    forward_library_logs()
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    settings = read_settings()
    return _tuned_app(settings, load_encoder(settings.model))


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


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        message = (
            f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another with --host or --port."
        )
        raise ToolsearchError("invalid_request", message) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _tuned_app(settings: Settings, encoder: Encoder | None) -> FastAPI:
    app = create_app(settings, encoder)
    sys.setswitchinterval(_SWITCH_INTERVAL_S)
    # Snapshots are many long-lived objects, and walking them again and again would show in the slowest searches.
    gc.freeze()
    gc.set_threshold(_GC_THRESHOLD)
    return app


def _stop_with_parent() -> None:
    """A worker whose supervisor was killed would otherwise keep the port."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
