"""How long a search takes."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from benchmarks.speed.bench import BLOCK, WARM_UP, Bench, Figure, bounded, compared, seconds, timed_ms
from benchmarks.speed.servers import Searcher, call_of
from toolsearch import LocalCatalog
from toolsearch.definitions.entries import functions_of
from toolsearch.definitions.wire import Options
from toolsearch.search.encoders import Encoder, Floats
from toolsearch.search.snapshot import Snapshot

CLIENTS = 16


def _latency(
    what: str, goals: Sequence[str], ours: Searcher, theirs: Searcher, times: float
) -> Iterator[Figure]:
    ms = timed_ms(goals, ours, theirs)
    yield compared(f"{what}: median", "ms", *np.median(ms, axis=1), times)
    yield compared(f"{what}: 99th percentile", "ms", *np.percentile(ms, 99, axis=1), times)


def _per_s(searcher: Searcher, goals: Sequence[str]) -> float:
    with ThreadPoolExecutor(CLIENTS) as pool:
        return len(goals) / seconds(lambda: list(pool.map(searcher, goals)))


def at_1k(bench: Bench) -> Iterator[Figure]:
    size, goals = bench.scaled(1000), bench.inputs.goals
    with bench.ours(size) as ours, bench.theirs(size) as theirs:
        bench.warmed(theirs)
        yield from _latency(f"Short goals, {size:,} functions", goals(bench.scaled(500)), ours, theirs, 2)
        several = goals(bench.scaled(200), "several")
        yield from _latency(f"Several needs, {size:,} functions", several, ours, theirs, 1)
        rounds = [goals(bench.scaled(200)) for _ in range(3)]
        rates = [[_per_s(side, shared) for side in (ours, theirs)] for shared in rounds]
        yield compared(f"Searches with {CLIENTS} clients", "/s", *np.median(rates, axis=0), 2)


def at_10k(bench: Bench) -> Iterator[Figure]:
    size = bench.scaled(10_000)
    with bench.ours(size) as ours, bench.theirs(size) as theirs:
        goals = bench.inputs.goals(bench.scaled(500))
        yield from _latency(f"Short goals, {size:,} functions", goals, ours, bench.warmed(theirs), 3)


def at_100k(bench: Bench) -> Iterator[Figure]:
    bench, size = replace(bench, model="fast"), bench.scaled(100_000)
    with bench.ours(size) as ours, bench.theirs(size) as theirs:
        goals = bench.inputs.goals(bench.scaled(300))
        yield from _latency(f"Short goals, {size:,} functions, `fast`", goals, ours, bench.warmed(theirs), 10)
        yield bounded(
            "Peak memory in publishing and serving them", "MiB", ours.server.memory_mib("VmHWM"), 2048
        )


def against_ratel(bench: Bench) -> Iterator[Figure]:
    size = bench.scaled(200)  # Ratel embeds the catalog anew on each run, which takes minutes at 1,000.
    path, goals = bench.catalog_file(size), bench.inputs.goals(WARM_UP + bench.scaled(100))
    catalog = LocalCatalog(path, model="fast")
    [ours] = timed_ms(goals, lambda goal: catalog.answer(call_of(goal)))
    medians = (np.median(ms[WARM_UP:]) for ms in (ours, bench.peer("ratel_ms", path, goals)))
    yield compared(f"`fast` in process against Ratel hybrid, {size:,} functions: median", "ms", *medians, 5)


class _Watched:
    """An encoder that notes how long each inference on goals takes."""

    def __init__(self, encoder: Encoder) -> None:
        self.ms: list[float] = []
        self._encoder = encoder

    def __getattr__(self, name: str) -> object:
        return getattr(self._encoder, name)

    def embed_goals(self, texts: Sequence[str]) -> Floats:
        rows: list[Floats] = []
        self.ms.append(seconds(lambda: rows.append(self._encoder.embed_goals(texts))) * 1000)
        return rows[0]


def without_encoder(bench: Bench) -> Iterator[Figure]:
    size = bench.scaled(1000)
    functions = list(functions_of(bench.inputs.catalog(size)))
    goals, encoder = bench.inputs.goals(bench.scaled(300)), _Watched(bench.encoder())
    with bench.ours(size) as ours:
        snapshot = Snapshot(functions, encoder, bench.stored_vectors)
        encoder_ms: list[float] = []

        def inferences(goal: str) -> int:
            encoder.ms.clear()
            snapshot.answer("call_1", {"goal": goal}, Options())
            encoder_ms.append(sum(encoder.ms))
            return len(encoder.ms)

        http_ms, local_ms = timed_ms(goals, ours, inferences)
        yield Figure("The encoder alone, short goals: median", "ms", np.median(encoder_ms))
        yield Figure("Ranking and output alone, in process: median", "ms", np.median(local_ms - encoder_ms))
        rest = np.median(http_ms - encoder_ms)
        yield bounded(f"All but the encoder, with HTTP, {size:,} functions: median", "ms", rest, 2)
        named = [function.path for function in functions[:100]]
        for what, again in (
            ("A recent goal repeated", goals[-BLOCK:]),
            ("A goal that only names a function", named),
        ):
            yield bounded(f"{what}: inferences in {len(again)}", "", sum(map(inferences, again)), 0)
            yield Figure(f"{what}: median", "ms", np.median(timed_ms(again, ours)))


def recording(bench: Bench) -> Iterator[Figure]:
    size, count = bench.scaled(1000), bench.scaled(600)
    with bench.ours(size) as on, bench.ours(size, record_searches=False) as off:
        for record_goals, what in ((False, "without their goals"), (True, "with their goals")):
            on.server.send("PUT", on.route, {"record_goals": record_goals})
            sides = bench.warmed(on), bench.warmed(off)
            before = np.array([side.server.cpu_s() for side in sides])
            medians = np.median(timed_ms(bench.inputs.goals(count), *sides), axis=1)
            on.server.send("GET", f"{on.route}/insights?limit=1")  # Writes what is still in memory.
            cpu_ms = ([side.server.cpu_s() for side in sides] - before) * 1000 / count
            yield compared(f"Recording searches {what}, against not recording: median", "ms", *medians)
            yield compared(f"Recording searches {what}, against not recording: CPU a search", "ms", *cpu_ms)
