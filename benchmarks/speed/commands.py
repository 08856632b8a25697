"""The command line and the client, each on a small and a large catalog."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.speed.bench import Bench, Figure, compared, new_project, seconds, timed_ms
from benchmarks.speed.servers import ROOT_KEY, Searcher, call_of
from toolsearch import Client
from toolsearch.definitions.entries import functions_of

EVAL_GOALS = 100
HISTORY_TURNS = 100


def small_and_large(bench: Bench) -> Iterator[Figure]:
    # With no model in the server, `apply` is timed without the embedding that follows it.
    with bench.server(None, model="none") as server:
        for size in (bench.scaled(100), bench.scaled(10_000)):
            project = new_project(server, "cli", f"n{size}")
            yield from _commands(bench, project, size)
            yield from _client(bench, project, size)


def _commands(bench: Bench, project: Searcher, size: int) -> Iterator[Figure]:
    env = bench.env(model="fast", url=project.server.url, key=ROOT_KEY)
    catalog, remote = bench.catalog_file(size), ["--project", f"cli/n{size}"]
    mcp, goals = _files(bench, size)
    [goal] = bench.inputs.goals(1)

    def run(*arguments: str | Path) -> None:
        done = subprocess.run([sys.executable, "-m", "toolsearch", *arguments], env=env, capture_output=True)
        if done.returncode:
            raise RuntimeError(f"toolsearch {arguments[0]} failed: {done.stderr.decode()[-1000:]}")

    run("search", goal, "--catalog", catalog)  # Fills the vector cache.
    commands: dict[str, list[str | Path]] = {
        "`search --catalog`": ["search", goal, "--catalog", catalog],
        f"`eval` of {EVAL_GOALS} goals": ["eval", catalog, goals],
        "`import` of an MCP tool list": ["import", mcp, "--skip-invalid"],
        "`export`": ["export", catalog, "--format", "chat"],
        "`apply`": ["apply", catalog, *remote],
        "`diff`": ["diff", catalog, *remote],
        "`search --project`": ["search", goal, *remote],
    }
    for what, arguments in commands.items():
        yield Figure(f"{what}, {size:,} functions", "s", seconds(run, *arguments))


def _files(bench: Bench, size: int) -> tuple[Path, Path]:
    """The catalog as an MCP tool list, and goals for it. Their labels are arbitrary: only time counts here."""
    functions = list(functions_of(bench.inputs.catalog(size)))
    tools = [
        {"name": f"{function.name[:50]}_{number}", "description": entry.get("description")}
        | {"inputSchema": entry["parameters"]}
        for number, function in enumerate(functions)
        if (entry := function.entry)
    ]
    mcp, goals = bench.work / "tools.mcp.json", bench.work / "goals.jsonl"
    mcp.write_text(json.dumps({"tools": tools}))
    lines = [
        json.dumps({"goal": goal, "expect": functions[0].path}) for goal in bench.inputs.goals(EVAL_GOALS)
    ]
    goals.write_text("\n".join(lines))
    return mcp, goals


def _client(bench: Bench, project: Searcher, size: int) -> Iterator[Figure]:
    goals = bench.inputs.goals
    with Client(project.server.url, key=project.key, tenant="cli", project=f"n{size}") as client:
        history = []
        for number, goal in enumerate(goals(HISTORY_TURNS)):
            call = call_of(goal) | {"call_id": f"earlier_{number}"}
            history += [call, client.answer(call)]
        ours, resumed, bare = np.median(
            timed_ms(
                goals(bench.scaled(100)),
                lambda goal: client.answers([call_of(goal)]),
                lambda goal: client.answers([*history, call_of(goal)]),
                project,
            ),
            axis=1,
        )
        yield compared(f"`Client.answers` against bare HTTP, {size:,} functions", "ms", ours, bare)
        yield compared(f"The same after {HISTORY_TURNS} searches in the history", "ms", resumed, bare)
        yield Figure(f"`Client.tools`, {size:,} functions", "ms", seconds(client.tools) * 1000)
        yield Figure(f"`Client.definitions`, {size:,} functions", "ms", seconds(client.definitions) * 1000)
