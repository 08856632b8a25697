"""Input tokens of a conversation: with toolsearch, with the whole catalog, and with hosted search.

    python benchmarks/tokens/conversation.py SETS [--model fast] [--tokenizer NAME]

SETS holds a folder for each set, with `catalog.json` and `goals.jsonl`. docs/loop.md gives the method.
"""

import argparse
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from statistics import mean

from toolsearch import LocalCatalog
from toolsearch.client.history import definitions_in, result_item
from toolsearch.definitions.entries import Function, functions_of
from toolsearch.definitions.goals import Goal, read_goals
from toolsearch.definitions.jsontext import Json, array, dumps, estimate_tokens
from toolsearch.search.output import render_entries

Count = Callable[[bytes], int]


class Meter:
    """Adds up what a model reads: each request carries the tools and every item so far."""

    def __init__(self, count: Count, tools: bytes) -> None:
        self._count = count
        self.context = count(tools)
        self.sent = 0

    def add(self, *items: Json | bytes) -> None:
        self.context += sum(self._count(item if isinstance(item, bytes) else dumps(item)) for item in items)

    def request(self) -> None:
        self.sent += self.context


class Comparison:
    def __init__(self, folder: Path, model: str | None, count: Count) -> None:
        self._catalog = LocalCatalog(folder / "catalog.json", model=model)
        self._count = count
        self.functions = {function.path: function for function in functions_of(self._catalog.definitions())}
        self._everything = _rendered(self.functions.values())
        self._groups: dict[str, list[Function]] = {}
        for function in self.functions.values():
            self._groups.setdefault(_group(function), []).append(function)
        heads = [members[0].namespace or members[0] for members in self._groups.values()]
        self._heads = dumps(
            [{"name": head.name, "description": head.entry.get("description")} for head in heads]
        )
        self.needs = self.missed = 0

    def run(self, goals: list[Goal]) -> tuple[Meter, Meter, Meter]:
        meters = ours, whole, hosted = tuple(
            Meter(self._count, tools)
            for tools in (dumps(self._catalog.tools()), self._everything, self._heads)
        )
        history: list[Json] = []
        opened: set[str] = set()
        for meter in meters:
            meter.add({"role": "user", "content": " ".join(goal.goal for goal in goals)})
        for goal in goals:
            have = self._search(ours, history, {"goal": goal.goal})
            paths = [next((path for path in need if path in have), need[0]) for need in goal.expect]
            missed = [path for path in paths if path not in have]
            self.needs, self.missed = self.needs + len(paths), self.missed + len(missed)
            if missed:  # A miss is not free: it costs another search, and another request.
                self._search(ours, history, {"paths": missed})
            for group in {_group(self.functions[path]) for path in paths} - opened:
                opened.add(group)
                hosted.add(_rendered(self._groups[group]))
            calls = [
                {"type": "function_call", "call_id": "call_1", "name": path, "arguments": "{}"}
                for path in paths
            ]
            for meter in meters:
                meter.request()
                meter.add(*calls, *(result_item(call, "ok") for call in calls))
        for meter in meters:
            meter.request()
        return ours, whole, hosted

    def _search(self, meter: Meter, history: list[Json], arguments: Json) -> set[str]:
        meter.request()
        call_id = f"call_{len(history)}"
        history.append(
            {"type": "tool_search_call", "execution": "client", "call_id": call_id, "arguments": arguments}
        )
        history += self._catalog.answers(history)
        meter.add(*history[-2:])
        return {name for item in history for name, _ in definitions_in(item)}


def _group(function: Function) -> str:
    return function.namespace.name if function.namespace else function.name


def _rendered(functions: Iterable[Function]) -> bytes:
    return array(render_entries(functions, None))


def _counter(tokenizer_name: str | None) -> Count:
    if tokenizer_name is None:
        return lambda text: estimate_tokens(len(text))
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_pretrained(tokenizer_name).compile()
    return cache(lambda text: len(tokenizer.encode(text.decode(), add_special_tokens=False).ids))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sets", type=Path)
    parser.add_argument("--only", nargs="+", metavar="SET", help="the sets to run; all by default")
    parser.add_argument("--model", help="the embedding model")
    parser.add_argument(
        "--tokenizer", help="a tokenizer on the model hub; by default, 4 bytes count as a token"
    )
    parser.add_argument("--conversations", type=int, default=100, help="the most for each set")
    options = parser.parse_args()
    count = _counter(options.tokenizer)
    print(
        f"Mean input tokens of a conversation, by {options.tokenizer or 'the estimate of 4 bytes a token'}\n"
    )
    print(
        "| Set | Functions | toolsearch | Whole catalog | Saved | Hosted search | Saved | Needs met at once |"
    )
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    for goals_path in sorted(options.sets.glob("*/goals.jsonl")):
        if options.only and goals_path.parent.name not in options.only:
            continue
        comparison = Comparison(goals_path.parent, options.model, count)
        goals = [goal for goal in read_goals(goals_path) if goal.expect]
        half = len(goals) // 2  # Neighbouring goals often want the same function, which would flatter us.
        pairs = [[goals[n], goals[n + half]] for n in range(0, half, -(-half // options.conversations))]
        runs = [comparison.run(pair) for pair in pairs]
        ours, whole, hosted = (mean(meter.sent for meter in meters) for meters in zip(*runs, strict=True))
        print(
            f"| {goals_path.parent.name} | {len(comparison.functions):,} | {ours:,.0f} | {whole:,.0f} "
            f"| {1 - ours / whole:.1%} | {hosted:,.0f} | {1 - ours / hosted:.0%} "
            f"| {1 - comparison.missed / comparison.needs:.0%} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
