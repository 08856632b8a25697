"""`toolsearch eval`"""

from pathlib import Path
from typing import Annotated

import typer

from toolsearch.cli.common import AsJson, print_json, print_table, progress_bar, say
from toolsearch.definitions.entries import Function
from toolsearch.definitions.goals import Goal, read_goals
from toolsearch.definitions.jsontext import Json
from toolsearch.errors import ToolsearchError
from toolsearch.lint import load_functions
from toolsearch.search.encoders import load_encoder
from toolsearch.search.evaluation import misses_of, outcome_of, require_known, summary_of, with_examples
from toolsearch.search.snapshot import Snapshot

_MISSES_SHOWN = 30
_GOAL_CHARS = 200


def evaluate(
    catalog: Annotated[Path, typer.Argument(help="A catalog file or folder.")],
    goals: Annotated[Path, typer.Argument(help='JSON Lines of {"goal": ..., "expect": [...]}.')],
    examples: Annotated[
        Path | None, typer.Option(metavar="GOALS", help="Other goals, to use as their functions' examples.")
    ] = None,
    fail_under: Annotated[
        float | None, typer.Option(metavar="N", help="Exit with 1 if recall@5 is under N percent.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Measure how well a catalog's functions are found."""
    if fail_under is not None and not (fail_under == 0 or 1 < fail_under <= 100):
        message = f"--fail-under takes a percentage, such as 90 for nine in ten, not {fail_under:g}."
        raise ToolsearchError("invalid_request", message)
    functions = load_functions(catalog)
    labelled = _goals_for(functions, goals)
    if fail_under is not None and not any(goal.expect for goal in labelled):
        raise ToolsearchError(
            "invalid_request", f"--fail-under needs a goal that expects a function in {goals}."
        )
    if examples:
        functions = with_examples(functions, _goals_for(functions, examples))

    encoder = load_encoder()
    with progress_bar("Embedding") as update:
        snapshot = Snapshot.local(functions, encoder, progress=update)
    outcomes = []
    with progress_bar("Searching") as update:
        for goal in labelled:
            outcomes.append(outcome_of(snapshot, goal))
            update(len(outcomes), len(labelled))

    taught = {example for function in functions for example in function.examples}
    result = {
        "model": encoder.name if encoder else "none",
        "functions": len(snapshot.index.functions),
        "catalog_tokens": snapshot.deferred_tokens,
        **summary_of(outcomes),
        "goals_that_are_examples": sum(goal.goal in taught for goal in labelled),
        "misses": misses_of(outcomes),
    }
    if as_json:
        print_json(result)
    else:
        _print(result, goals)
    if fail_under is not None and result["recall_at_5"] < fail_under:
        say(f"Recall@5 is {result['recall_at_5']:g}%, under --fail-under {fail_under:g}.", err=True)
        raise typer.Exit(1)


def _goals_for(functions: list[Function], file: Path) -> list[Goal]:
    goals = read_goals(file)
    if not goals:
        raise ToolsearchError("invalid_file", f"{file}: it has no goals.")
    require_known(goals, functions, file)
    return goals


def _print(result: Json, file: Path) -> None:
    for miss in result["misses"][:_MISSES_SHOWN]:
        say(f"{file}:{miss['line']}: {miss['goal'][:_GOAL_CHARS]}")
        wanted = "; ".join(" or ".join(need) for need in miss["missing"])
        say(f"  missing: {wanted}" if wanted else "  nothing should fit")
        say(f"  got:     {', '.join(miss['got']) or 'nothing'}")
    if len(result["misses"]) > _MISSES_SHOWN:
        say(f"And {len(result['misses']) - _MISSES_SHOWN} more misses, which --json lists.")

    def percent(key: str) -> str:
        return "-" if result[key] is None else f"{result[key]:.1f}%"

    share = 100 * result["mean_tokens"] / max(result["catalog_tokens"], 1)
    tokens = f"{result['mean_tokens']:,}, {share:.1f}% of the catalog's {result['catalog_tokens']:,}"
    rows = [
        ("Top-1", percent("top1")),
        ("Recall@5", percent("recall_at_5")),
        ("nDCG@10", percent("ndcg_at_10")),
        ("Default answer: recall", percent("answer_recall")),
        ("Default answer: functions", f"{result['mean_functions']:.1f}"),
        ("Default answer: tokens", tokens),
        ("Wrongly empty", percent("wrongly_empty")),
        (
            "Rightly empty",
            f"{percent('rightly_empty')} of the {result['no_fit_goals']} that nothing fits"
            if result["no_fit_goals"]
            else "-",
        ),
        ("Latency", f"median {result['median_ms']:.1f} ms, 99th percentile {result['p99_ms']:.1f} ms"),
    ]
    title = f"Goals: {result['goals']:,}. Functions: {result['functions']:,}. Model: {result['model']}."
    print_table(("Measure", "Result"), rows, title=title)
    if seen := result["goals_that_are_examples"]:
        say(f"{seen} of the goals are also examples, which flatters these figures.")
