"""Both sides as real processes on loopback, and one light HTTP client for both."""

import http.client
import json
import os
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from toolsearch.definitions.jsontext import Json

ROOT = Path(__file__).parents[2]
ROOT_KEY = "root-key-of-the-speed-benchmark-0123456789"


def call_of(goal: str) -> Json:
    return {
        "type": "tool_search_call",
        "execution": "client",
        "call_id": "call_1",
        "arguments": {"goal": goal},
    }


class Server:
    def __init__(self, process: subprocess.Popen[bytes], port: int) -> None:
        self.url = f"http://127.0.0.1:{port}"
        self.started_at = time.perf_counter()
        self._proc = Path(f"/proc/{process.pid}")
        self._port = port
        self._local = threading.local()

    def send(self, method: str, route: str, body: Any = None, key: str = ROOT_KEY) -> bytes:
        """Over the calling thread's own connection, which is kept open."""
        local = self._local
        if time.perf_counter() - getattr(local, "used_at", 0) > 3:  # Servers close idle connections.
            local.connection = http.client.HTTPConnection("127.0.0.1", self._port)
        headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        local.connection.request(method, route, data, headers)
        response = local.connection.getresponse()
        answer: bytes = response.read()
        local.used_at = time.perf_counter()
        if response.status >= 400:
            raise RuntimeError(f"{method} {route} got {response.status}: {answer[:500]!r}")
        return answer

    def metric(self, name: str) -> float:
        lines = self.send("GET", "/metrics").decode().splitlines()
        return sum(float(line.split()[-1]) for line in lines if line.startswith(f"toolsearch_{name}_total"))

    def memory_mib(self, field: str = "VmRSS") -> float:
        status = dict(line.split(":", 1) for line in (self._proc / "status").read_text().splitlines())
        return int(status[field].split()[0]) / 1024

    def cpu_s(self) -> float:
        fields = (self._proc / "stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


class Searcher:
    """Sends a model's call for a goal, with a search key."""

    def __init__(self, server: Server, route: str = "", key: str = "") -> None:
        self.server, self.route, self.key = server, route, key

    def __call__(self, goal: str) -> bytes:
        return self.server.send("POST", f"{self.route}/tool_search", call_of(goal), self.key)


@contextmanager
def running(command: Sequence[str | Path], env: Mapping[str, str]) -> Iterator[Server]:
    """Starts a server that takes `--port`, and waits until it listens."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen([*command, "--port", str(port)], env=env, cwd=ROOT, stdout=log, stderr=log)
        try:
            server = Server(process, port)
            while not _listens(port):
                if process.poll() is not None:
                    log.seek(0)
                    raise RuntimeError(f"A server did not start:\n{log.read().decode()[-2000:]}")
                time.sleep(0.01)
            yield server
        finally:
            process.terminate()
            process.wait()


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
