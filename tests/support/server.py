"""A real `toolsearch serve` process, and projects on it."""

import os
import re
import secrets
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx2

ROOT_KEY = "tsk_root_of_the_tests"


def eventually(probe, timeout_s=60):
    """The probe's first true value."""
    deadline = time.monotonic() + timeout_s
    while not (value := probe()):
        assert time.monotonic() < deadline, "It never came true."
        time.sleep(0.03)
    return value


def bearer(key):
    return {"Authorization": f"Bearer {key}"}


def call(goal=None, **options):
    """A `tool_search_call` for a goal, or for whole `arguments`."""
    item = {"type": "tool_search_call", "call_id": "call_7", "execution": "client", "status": "completed"}
    arguments = {"goal": goal} if isinstance(goal, str) else goal
    return item | {"arguments": arguments} | ({"options": options} if options else {})


def paths_in(tools):
    return [
        f"{entry['name']}.{member['name']}" if member else entry["name"]
        for entry in tools
        for member in entry.get("tools", [None])
    ]


class Server:
    """Keyword arguments are settings, such as `model="none"`."""

    def __init__(
        self, database_url, *arguments, command=(sys.executable, "-m", "toolsearch"), cwd=None, **settings
    ):
        self.database_url = database_url
        settings = {"database_url": database_url, "root_key": ROOT_KEY, "model": "fast"} | settings
        self.root_key = settings["root_key"]
        self._env = {name: value for name, value in os.environ.items() if not name.startswith("TOOLSEARCH_")}
        self._env |= {
            f"TOOLSEARCH_{name.upper()}": str(value) for name, value in settings.items() if value is not None
        }
        self._command = [*command, "serve", "--port", "0", *arguments]
        self._folder = tempfile.TemporaryDirectory()
        self._log = Path(self._folder.name, "log")
        self._cwd = cwd
        self._clients = []

    def launch(self):
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                self._command, env=self._env, cwd=self._cwd, stdout=log, stderr=log
            )
        return self

    def wait_until_ready(self):
        self.url = self.printed(r"Serving on (http://[\d.:]+)")
        self.root = self.client(self.root_key or "")
        assert self.root.get("/readyz").status_code == 200
        return self

    def start(self):
        return self.launch().wait_until_ready()

    @property
    def output(self):
        return self._log.read_text()

    def printed(self, pattern):
        def found():
            running = self.process.poll() is None
            match = re.search(pattern, self.output)
            assert match or running, self.output
            return match

        return eventually(found, timeout_s=300)[1]

    def client(self, key, route=""):
        headers = bearer(key) if key else {}
        # No TLS on loopback, and loading certificates for each client would take most of a test's time.
        client = httpx2.Client(base_url=self.url + route, headers=headers, timeout=120, verify=False)
        self._clients.append(client)
        return client

    def metric(self, sample):
        lines = self.root.get("/metrics").text.splitlines()
        return sum(
            float(line.rpartition(" ")[2]) for line in lines if line.startswith(f"toolsearch_{sample}")
        )

    def new_project(self, tenant=None, name="support"):
        tenant = tenant or f"tenant-{secrets.token_hex(4)}"
        self.root.put(f"/v1/tenants/{tenant}").raise_for_status()
        self.root.put(f"/v1/tenants/{tenant}/projects/{name}").raise_for_status()
        made = self.root.post(f"/v1/tenants/{tenant}/keys", json={"role": "admin"}).raise_for_status()
        return Project(self, tenant, name, made.json()["key"])

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        while self._clients:
            self._clients.pop().close()
        self.process.terminate()
        self.process.wait(timeout=70)

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()


class Project:
    def __init__(self, server, tenant, name, key):
        self.server, self.url, self.tenant, self.name, self.key = server, server.url, tenant, name, key
        self.route = f"/v1/tenants/{tenant}/projects/{name}"
        self.http = server.client(key, self.route)
        self.env = {"TOOLSEARCH_URL": self.url, "TOOLSEARCH_KEY": key}

    def on(self, server):
        """The same project through another replica, or after a restart."""
        return Project(server, self.tenant, self.name, self.key)

    def limited(self, role, **grant):
        """The same project through a new key."""
        return Project(self.server, self.tenant, self.name, self.make_key(role, **grant))

    def make_key(self, role, **grant):
        made = self.http.post(f"{self.url}/v1/tenants/{self.tenant}/keys", json={"role": role, **grant})
        return made.raise_for_status().json()["key"]

    def publish(self, entries):
        response = self.http.put("/catalog", params={"wait": "true"}, json={"tools": entries})
        assert response.status_code == 200, response.text
        return response.json()

    def ask(self, goal=None, **options):
        response = self.http.post("/tool_search", json=call(goal, **options))
        assert response.status_code == 200, response.text
        return response

    def found(self, goal=None, **options):
        return paths_in(self.ask(goal, **options).json()["tools"])

    def paths(self):
        return paths_in(self.http.get("/catalog").raise_for_status().json()["tools"])
