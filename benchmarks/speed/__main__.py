"""Measures toolsearch beside the plain stack, and prints a Markdown table. docs/speed.md has the method."""

import argparse
import json
import os
import sys
from pathlib import Path

from benchmarks.speed import commands, footprint, publishing, searching
from benchmarks.speed.bench import Bench, Figure
from benchmarks.speed.inputs import Inputs
from toolsearch.search.encoders.sources import PRESETS, cache_folder

ROWS = {
    "1k": searching.at_1k,
    "10k": searching.at_10k,
    "100k": searching.at_100k,
    "ratel": searching.against_ratel,
    "overhead": searching.without_encoder,
    "recording": searching.recording,
    "start": footprint.start_and_memory,
    "size": footprint.installed_size,
    "publish": publishing.large_catalog,
    "edit": publishing.one_edit,
    "neighbour": publishing.busy_neighbour,
    "projects": footprint.many_projects,
    "commands": commands.small_and_large,
}


def line_of(figure: Figure) -> str:
    def amount(value: float | None, unit: str) -> str:
        if value is None:
            return ""
        return (f"{value:,.0f}" if value >= 100 else f"{value:.3g}") + unit

    ours, theirs = (amount(value, f" {figure.unit}".rstrip()) for value in (figure.ours, figure.theirs))
    target = figure.target + (": **missed**" if figure.met is False else "")
    return f"| {figure.what} | {ours} | {theirs} | {amount(figure.ratio, 'x')} | {target} |"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with sets/*/catalog.json and their goals")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS), help="all, unless given")
    parser.add_argument("--peer-python", default=sys.executable, help="one with benchmarks/requirements.txt")
    parser.add_argument("--model", choices=PRESETS, default="default")
    parser.add_argument("--scale", type=float, default=1, help="shrinks catalogs and counts, for a quick try")
    parser.add_argument("--work", type=Path, default=cache_folder() / "speed", help="where vectors are kept")
    parser.add_argument("--json", type=Path, help="also write the figures to this file")
    given = parser.parse_args()
    given.work.mkdir(parents=True, exist_ok=True)
    peer_python = str(Path(given.peer_python).absolute())
    bench = Bench(Inputs(given.data), given.work.absolute(), peer_python, given.model, given.scale)
    if os.getloadavg()[0] > 1:
        print("The machine is busy, which slows PyTorch's threads most and flatters us.", file=sys.stderr)
    print("| What | toolsearch | Compared with | Ratio | Target |\n|---|--:|--:|--:|---|")
    figures = []
    for row in given.rows:
        for figure in ROWS[row](bench):
            print(line_of(figure), flush=True)
            figures.append({"row": row, **figure._asdict()})
    if given.json:
        given.json.write_text(json.dumps(figures, indent=1))
    sys.exit(any(figure["met"] is False for figure in figures))


if __name__ == "__main__":
    main()
