"""From settings to a running server: the model, the port, the database, and then the workers."""

import gc
import multiprocessing
import os
import signal
import socket
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import closing
from typing import Any

import uvicorn
from fastapi import FastAPI
from uvicorn.supervisors import Multiprocess

from toolsearch.api.app import create_app
from toolsearch.api.bootstrap import prepare_database
from toolsearch.api.settings import Settings, read_settings
from toolsearch.api.telemetry import SHARED_METRICS_FOLDER, forward_library_logs
from toolsearch.errors import ToolsearchError
from toolsearch.search.encoders import load_encoder
from toolsearch.search.encoders.base import Encoder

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
        root_key = prepare_database(settings)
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
