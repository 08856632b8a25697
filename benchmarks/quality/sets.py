"""A folder of sets. Each is a folder with `catalog.json`, `goals*.jsonl`, and perhaps `history.jsonl`."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from toolsearch.definitions.entries import Function
from toolsearch.definitions.goals import Goal, read_goals
from toolsearch.lint import load_functions
from toolsearch.search.evaluation import with_examples

# The headline figures are means over these, and the weights are fitted on them.
ENGLISH = (
    "bfcl_live",
    "livemcpbench_steps",
    "mcpproxy",
    "metatool",
    "metatool_multi",
    "sealtools",
    "toollinkos",
)


class Set(NamedTuple):
    name: str
    functions: Sequence[Function]
    goals: Sequence[Goal]


def family_of(name: str) -> str:
    """Sets from one source are left out together."""
    return name.replace("+", "_").partition("_")[0]


def read_sets(folder: Path) -> Iterator[Set]:
    for catalog in sorted(folder.glob("*/catalog.json")):
        name, functions = catalog.parent.name, load_functions(catalog)
        for goals in sorted(catalog.parent.glob("goals*.jsonl")):
            yield Set(name + goals.stem.removeprefix("goals"), functions, read_goals(goals))
        if (history := catalog.with_name("history.jsonl")).exists():
            taught = with_examples(functions, read_goals(history))
            yield Set(f"{name}+examples", taught, read_goals(catalog.with_name("goals.jsonl")))
