"""What it takes to have the server at all, and to hold many projects in it."""

import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from benchmarks.speed.bench import TENANT, Bench, Figure, bounded, compared, publish, timed_ms
from benchmarks.speed.servers import Searcher

PROJECT_SIZE = 48
DISTINCT_CATALOGS = 20
CACHE_MIB = 64


def start_and_memory(bench: Bench) -> Iterator[Figure]:
    size = bench.scaled(1000)
    first, *goals = bench.inputs.goals(bench.scaled(200))

    def measured(searcher: Searcher) -> tuple[float, float]:
        searcher(first)
        start_s = time.perf_counter() - searcher.server.started_at
        timed_ms(goals, searcher)
        return start_s, searcher.server.memory_mib()

    with bench.ours(size) as published:
        route, key = published.route, published.key
    runs = []
    for _ in range(3):
        with bench.server() as server:
            ours = measured(Searcher(server, route, key))
        with bench.theirs(size) as theirs:
            runs.append((ours, measured(theirs)))
    start_s, memory_mib = np.median(runs, axis=0).T
    yield compared(f"Start to first answer, {size:,} functions", "s", *start_s, 2)
    yield compared("Resident memory", "MiB", *memory_mib, 2)


def installed_size(bench: Bench) -> Iterator[Figure]:
    ours = bench.peer("installed_mib", "toolsearch", python=sys.executable)
    theirs = bench.peer("installed_mib", "fastapi", "rank-bm25", "sentence-transformers", "uvicorn[standard]")
    yield compared("Installed size", "MiB", ours, theirs, 2)


def many_projects(bench: Bench) -> Iterator[Figure]:
    count = bench.scaled(1000)
    catalogs = [bench.inputs.catalog(PROJECT_SIZE, n * PROJECT_SIZE) for n in range(DISTINCT_CATALOGS)]
    with bench.server("projects") as server:
        made = [publish(server, TENANT, f"p{n}", catalogs[n % len(catalogs)]) for n in range(count + 1)]
    with bench.server("projects", cache_mib=CACHE_MIB) as server:
        crowded, *searchers = (Searcher(server, each.route, each.key) for each in made)
        with ThreadPoolExecutor(16) as pool:
            list(pool.map(crowded, bench.inputs.goals(16)))
        yield bounded(
            "Snapshots built for 16 first searches at once", "", server.metric("snapshot_builds"), 1
        )
        before_mib = server.memory_mib()
        ms = [timed_ms(bench.inputs.goals(2), searcher)[0] for searcher in searchers]
        first, second = np.median(ms, axis=0)
        yield Figure(
            f"{count:,} projects of {PROJECT_SIZE} functions, first search of each: median", "ms", first
        )
        yield Figure("The second search of each: median", "ms", second)
        grown = server.memory_mib() - before_mib
        yield Figure(f"Memory gained by searching them all, with a cache of {CACHE_MIB} MiB", "MiB", grown)
