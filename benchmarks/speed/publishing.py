"""How soon a write can be searched, and what it costs everyone else."""

import json
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from benchmarks.speed.bench import Bench, Figure, bounded, compared, new_project, publish, seconds, timed_ms
from benchmarks.speed.servers import Searcher
from toolsearch.definitions.jsontext import Json

WINDOW_S = 10


def _marked(entry: Json) -> tuple[Json, str]:
    """The function with a word that no run has seen, and that word."""
    word = "zq" + "".join(chr(ord("a") + int(digit)) for digit in str(time.time_ns())[-10:])
    return entry | {"description": f"{word} {entry.get('description', '')}"}, word


def _write_until_found(searcher: Searcher, route: str, body: object, word: str) -> None:
    searcher.server.send("PUT", searcher.route + route, body)
    if word.encode() not in searcher(word):
        raise RuntimeError(f"A search does not find what PUT {route} has acknowledged.")


def _embedding(searcher: Searcher) -> tuple[int, int]:
    progress = json.loads(searcher.server.send("GET", f"{searcher.route}/embedding"))
    return progress["done"], progress["total"]


def large_catalog(bench: Bench) -> Iterator[Figure]:
    size = bench.scaled(10_000)
    entries = bench.inputs.catalog(size)
    entries[-1]["tools"][-1], word = _marked(entries[-1]["tools"][-1])
    with bench.server(None) as server:
        project, body = new_project(server, "new", "large"), json.dumps({"tools": entries}).encode()
        taken_s = seconds(_write_until_found, project, "/catalog?wait=false", body, word)
        yield bounded(f"Publishing {size:,} functions, until searchable by words", "s", taken_s, 10)
    with bench.server(None) as server:
        project = publish(server, "new", "large", entries, wait=False)
        start, (first, total) = time.perf_counter(), _embedding(project)
        while (done := _embedding(project)[0]) < total and time.perf_counter() - start < WINDOW_S:
            time.sleep(0.25)
        ours = (done - first) / (time.perf_counter() - start)
    theirs = bench.peer("functions_embedded_per_s", bench.catalog_file(bench.scaled(500)), bench.model)
    yield compared("Functions embedded (two texts each for us, one for the baseline)", "/s", ours, theirs)


def one_edit(bench: Bench) -> Iterator[Figure]:
    size = bench.scaled(10_000)
    namespace = bench.inputs.catalog(size)[-1]
    entry = namespace["tools"][0]
    route = f"/functions/{namespace['name']}.{entry['name']}?wait=true"
    with bench.ours(size) as ours:
        before = ours.server.metric("embedded_texts")
        taken_s = [seconds(_write_until_found, ours, route, *_marked(entry)) for _ in range(5)]
        texts = (ours.server.metric("embedded_texts") - before) / len(taken_s)
    yield bounded(
        f"Editing one function of {size:,}, until embedded and found: median", "s", np.median(taken_s), 1
    )
    yield bounded("Texts embedded for that edit", "", texts, 2)


def busy_neighbour(bench: Bench) -> Iterator[Figure]:
    size, goals = bench.scaled(10_000), bench.inputs.goals
    large = json.dumps({"tools": bench.inputs.catalog(size)}).encode()
    with bench.ours(bench.scaled(1000)) as ours, ThreadPoolExecutor(1) as pool:
        server = ours.server
        idle = np.median(timed_ms(goals(bench.scaled(300)), ours))
        noisy = new_project(server, "noisy", "large")
        own, other = new_project(server, "noisy", "small"), new_project(server, "quiet", "small")
        try:
            write = pool.submit(server.send, "PUT", f"{noisy.route}/catalog?wait=false", large)
            writing: list[float] = []
            while not write.done():
                writing += list(timed_ms(goals(1), ours)[0])
            write.result()
            embedding = timed_ms(goals(bench.scaled(300)), ours)
            for what, ms in (("is written", writing), ("is embedded", embedding)):
                busy = f"Search while another tenant's catalog of {size:,} {what}, against idle: median"
                yield compared(busy, "ms", np.median(ms), idle, 0.5)
            for whose, project in (("The publisher's own", own), ("Another tenant's", other)):
                entry, word = _marked({"type": "function", "name": "ping"})
                taken_s = seconds(_write_until_found, project, "/functions/ping?wait=true", entry, word)
                yield bounded(f"{whose} small write meanwhile, until embedded and found", "s", taken_s, 1)
            done, total = _embedding(noisy)
            yield Figure("Functions of the large catalog still to embed by then", "", total - done)
        finally:
            for tenant in ("noisy", "quiet"):
                server.send("DELETE", f"/v1/tenants/{tenant}")
