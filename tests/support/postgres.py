"""A throwaway cluster of the PostgreSQL that is installed."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg


def _program(name):
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    found = debian[-1] if debian else shutil.which(name)
    assert found, "These tests need PostgreSQL's server programs: apt-get install postgresql"
    return str(found)


def _signal(processes, number):
    for pid in processes:
        with suppress(ProcessLookupError):
            os.kill(pid, number)


class Postgres:
    def __init__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="toolsearch-postgres-"))
        self._user = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
        if self._user:
            shutil.chown(self._folder, self._user)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self._port = probe.getsockname()[1]
        self.run("initdb", "-D", "data", "-U", "tests", "-A", "trust", "-E", "UTF8", "--no-sync")
        self.start()

    def run(self, program, *arguments):
        command = [_program(program), *arguments]
        subprocess.run(command, user=self._user, cwd=self._folder, check=True, stdout=subprocess.DEVNULL)

    def start(self):
        options = f"-p {self._port} -h 127.0.0.1 -k {self._folder} -c fsync=off -c max_connections=300"
        self.run("pg_ctl", "-D", "data", "-l", "log", "-o", options, "-w", "start")

    def stop(self):
        self.run("pg_ctl", "-D", "data", "-m", "fast", "-w", "stop")

    @contextmanager
    def frozen(self):
        """Connections stay open, and nothing answers on them."""
        main = int((self._folder / "data/postmaster.pid").read_text().split()[0])
        with psycopg.connect(self._url("postgres")) as connection:
            sessions = "SELECT pid FROM pg_stat_activity WHERE datname LIKE 'tests%'"
            processes = [main, *(pid for (pid,) in connection.execute(sessions))]
        _signal(processes, signal.SIGSTOP)
        try:
            yield
        finally:
            _signal(processes, signal.SIGCONT)

    def new_database(self):
        name = f"tests_{secrets.token_hex(4)}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def remove(self):
        self.stop()
        shutil.rmtree(self._folder)

    def _url(self, database):
        return f"postgresql://tests@127.0.0.1:{self._port}/{database}"
