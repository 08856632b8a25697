"""How often the right function is found, by toolsearch and by its peers, on a folder of sets.

python -m benchmarks.quality SETS --peer-python .venv-bench/bin/python
python -m benchmarks.quality SETS --refit
"""

import argparse
import json
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from benchmarks.quality.cases import KeepingGoals
from benchmarks.quality.refit import Material, save
from benchmarks.quality.sets import ENGLISH, Set, read_sets
from toolsearch.definitions.jsontext import Json
from toolsearch.search.encoders import Encoder, load_encoder
from toolsearch.search.evaluation import Outcome, outcome_of, summary_of
from toolsearch.search.snapshot import Snapshot

Scores = dict[str, Json]  # By set.

MEANS = {
    "recall_at_5": "recall@5",
    "top1": "top-1",
    "ndcg_at_10": "nDCG@10",
    "answer_recall": "default answer: recall",
    "mean_functions": "default answer: functions",
}


def our_scores(sets: Sequence[Set], encoder: Encoder | None) -> Scores:
    scores = {}
    for name, functions, goals in sets:
        print(f"{encoder.name if encoder else 'none'}: {name}", file=sys.stderr)
        snapshot = Snapshot.local(functions, encoder)
        scores[name] = summary_of([outcome_of(snapshot, goal) for goal in goals])
    return scores


def peer_scores(sets: Sequence[Set], python: Path) -> dict[str, Scores]:
    """A peer's default answer is taken to be its first five. None of them is given examples."""
    sets = [own for own in sets if not own.name.endswith("+examples")]
    request = [
        (
            [(f.namespace.name if f.namespace else "", f.entry) for f in functions],
            [goal.goal for goal in goals],
        )
        for _, functions, goals in sets
    ]
    print("peers", file=sys.stderr)
    command = [python, "-m", "benchmarks.quality.peers"]
    reply = subprocess.run(command, input=json.dumps(request).encode(), stdout=subprocess.PIPE, check=True)
    scores: dict[str, Scores] = {}
    for peer, rankings in json.loads(reply.stdout).items():
        for (name, functions, goals), found in zip(sets, rankings, strict=True):
            ranked = [[functions[position].path for position in positions] for positions in found]
            outcomes = [Outcome(goal, paths, paths[:5]) for goal, paths in zip(goals, ranked, strict=True)]
            scores.setdefault(peer, {})[name] = summary_of(outcomes)
    return scores


def refit(sets: Sequence[Set], model: str, encoder: Encoder | None, ablate: bool) -> dict[str, Scores]:
    print(f"{model}: fitting", file=sys.stderr)
    material = Material.of(sets, encoder)
    save(model, material.fit())
    columns = {f"{model}, left out": material.left_out_scores()}
    return columns | {
        f"{model}, no {name}": material.scores_without(name) for name in material.ranking if ablate
    }


def print_table(sets: Sequence[Set], columns: dict[str, Scores]) -> None:
    def row(label: str, values: Sequence[float | None]) -> None:
        print(f"| {label} |", " | ".join("" if value is None else f"{value:.1f}" for value in values), "|")

    print("| |", " | ".join(columns), "|\n|---|" + "---:|" * len(columns))
    if english := [own.name for own in sets if own.name in ENGLISH]:
        for key, label in MEANS.items():
            means = [fmean(scores[name][key] for name in english) for scores in columns.values()]
            row(f"Mean of {len(english)} English sets, {label}", means)
    for name, _, goals in sets:
        key, label = ("recall_at_5", "recall@5") if goals[0].expect else ("rightly_empty", "answered empty")
        row(f"`{name}`, {label}", [scores.get(name, {}).get(key) for scores in columns.values()])
    worst = [max(own["wrongly_empty"] or 0 for own in scores.values()) for scores in columns.values()]
    row("Wrongly empty, on the worst set", worst)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sets", type=Path, help="a folder of folders, each with catalog.json and goals.jsonl")
    parser.add_argument("--models", nargs="*", default=["default", "fast", "none"])
    parser.add_argument(
        "--peer-python", type=Path, help="one with benchmarks/requirements.txt; runs the peers"
    )
    parser.add_argument(
        "--refit", action="store_true", help="rewrite weights.json, and print left-out scores"
    )
    parser.add_argument("--ablate", action="store_true", help="with --refit, also score without each signal")
    given = parser.parse_args()
    sets = list(read_sets(given.sets))
    if not sets:
        parser.error(f"{given.sets} has no folder with catalog.json and goals.jsonl")
    columns = peer_scores(sets, given.peer_python) if given.peer_python else {}
    for model in given.models:
        encoder = load_encoder(model)
        encoder = encoder and KeepingGoals(encoder)
        columns |= (
            refit(sets, model, encoder, given.ablate) if given.refit else {model: our_scores(sets, encoder)}
        )
    print_table(sets, columns)


if __name__ == "__main__":
    main()
