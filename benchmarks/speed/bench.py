"""What every row needs: the two servers with a catalog in them, a clock, and the shape of a result."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import create_engine, select

from benchmarks.speed.inputs import Inputs
from benchmarks.speed.servers import ROOT, ROOT_KEY, Searcher, Server, running
from toolsearch.catalog.tables import vectors as vectors_table
from toolsearch.catalog.vectors import VectorStore
from toolsearch.definitions.entries import functions_of
from toolsearch.definitions.jsontext import Json
from toolsearch.search.encoders import Encoder, Floats, load_encoder
from toolsearch.search.encoders.sources import PRESETS
from toolsearch.search.views import embedding_texts

TENANT = "bench"
BLOCK = 25
WARM_UP = 10


class Figure(NamedTuple):
    """`ratio` is `theirs / ours` for a cost and `ours / theirs` for a rate, so more is better."""

    what: str
    unit: str
    ours: float
    theirs: float | None = None
    ratio: float | None = None
    target: str = ""
    met: bool | None = None


def compared(what: str, unit: str, ours: float, theirs: float, at_least: float | None = None) -> Figure:
    ratio = ours / theirs if unit.endswith("/s") else theirs / ours
    if at_least is None:
        return Figure(what, unit, ours, theirs, ratio)
    return Figure(what, unit, ours, theirs, ratio, f"{at_least:g}x", bool(ratio >= at_least))


def bounded(what: str, unit: str, ours: float, at_most: float) -> Figure:
    return Figure(what, unit, ours, target=f"at most {at_most:g}", met=bool(ours <= at_most))


def seconds(action: Callable[..., Any], *arguments: Any) -> float:
    start = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - start


def timed_ms(goals: Sequence[str], *sides: Callable[[str], Any]) -> np.ndarray:
    """(sides, goals). The sides take turns in blocks, so that a busy moment of the machine falls on all."""
    times: list[list[float]] = [[] for _ in sides]
    for start in range(0, len(goals), BLOCK):
        for side, own in zip(sides, times, strict=True):
            own += [seconds(side, goal) * 1000 for goal in goals[start : start + BLOCK]]
    return np.array(times)


def publish(server: Server, tenant: str, project: str, entries: list[Json], wait: bool = True) -> Searcher:
    searcher = new_project(server, tenant, project)
    server.send("PUT", f"{searcher.route}/catalog?wait={str(wait).lower()}", {"tools": entries})
    return searcher


def new_project(server: Server, tenant: str, project: str) -> Searcher:
    route = f"/v1/tenants/{tenant}/projects/{project}"
    server.send("PUT", f"/v1/tenants/{tenant}")
    server.send("PUT", route)
    grant = {"role": "search", "project": project}
    return Searcher(
        server, route, json.loads(server.send("POST", f"/v1/tenants/{tenant}/keys", grant))["key"]
    )


@dataclass
class Bench:
    inputs: Inputs
    work: Path  # Kept between runs, for its vectors.
    peer_python: str
    model: str
    scale: float

    def scaled(self, count: int) -> int:
        return max(round(count * self.scale), 16)

    def env(self, **settings: object) -> dict[str, str]:
        """Default settings, but for those given."""
        kept = {k: v for k, v in os.environ.items() if not k.startswith("TOOLSEARCH_") or "CACHE_DIR" in k}
        settings = {"model": self.model, "root_key": ROOT_KEY} | settings
        return kept | {f"TOOLSEARCH_{name.upper()}": str(value) for name, value in settings.items()}

    def encoder(self) -> Encoder:
        encoder = load_encoder(self.model)
        assert encoder
        return encoder

    @contextmanager
    def server(self, database: str | None = "catalogs", **settings: object) -> Iterator[Server]:
        """`toolsearch serve`, on a database that is kept or, with None, on an empty one."""
        with tempfile.TemporaryDirectory(dir=self.work) as scratch:
            url = self._database_url(database) if database else f"sqlite:///{scratch}/empty.db"
            command = [sys.executable, "-m", "toolsearch", "serve", "--db", url]
            with running(command, self.env(**settings)) as server:
                yield server

    @contextmanager
    def ours(self, size: int, **settings: object) -> Iterator[Searcher]:
        with self.server(**settings) as server:
            yield self.warmed(publish(server, TENANT, f"n{size}", self.inputs.catalog(size)))

    @contextmanager
    def theirs(self, size: int) -> Iterator[Searcher]:
        """The plain stack. It starts from our stored vectors, whose values do not change its speed."""
        views = [embedding_texts(function)[1] for function in functions_of(self.inputs.catalog(size))]
        stored = self.stored_vectors(views)
        np.save(self.work / "plain.npy", [stored[view] for view in views])
        self.peer("fetch", PRESETS[self.model].repository)
        command = [self.peer_python, "-m", "benchmarks.plain_stack", self.catalog_file(size)]
        options = ["--model", self.model, "--vectors", self.work / "plain.npy"]
        with running(command + options, self.env() | {"HF_HUB_OFFLINE": "1"}) as server:
            yield Searcher(server)

    def warmed(self, searcher: Searcher) -> Searcher:
        timed_ms(self.inputs.goals(WARM_UP), searcher)
        return searcher

    def catalog_file(self, size: int) -> Path:
        path = self.work / f"catalog-{size}.json"
        path.write_text(json.dumps({"tools": self.inputs.catalog(size)}))
        return path

    def stored_vectors(self, texts: Sequence[str]) -> dict[str, Floats]:
        """What `ours` has embedded."""
        with create_engine(self._database_url("catalogs")).connect() as connection:
            tenant_id = connection.scalar(select(vectors_table.c.tenant_id).order_by("tenant_id").limit(1))
            return VectorStore(tenant_id, self.encoder().id).read(connection, texts)

    def peer(self, task: str, *arguments: Any, python: str | None = None) -> Any:
        """Runs a function of `peer.py` in the environment that has PyTorch."""
        command = [python or self.peer_python, "-m", "benchmarks.speed.peer", task]
        given = json.dumps(arguments, default=str)
        done = subprocess.run(command, input=given, cwd=ROOT, capture_output=True, text=True, check=False)
        if done.returncode:
            raise RuntimeError(f"{task} failed; is --peer-python right?\n{done.stderr[-2000:]}")
        return json.loads(done.stdout.splitlines()[-1])

    def _database_url(self, name: str) -> str:
        return f"sqlite:///{self.work}/{name}-{self.model}.db"
