"""`toolsearch insights`."""

from typing import Annotated

import typer

from toolsearch.cli.common import AsJson, local_time, print_json, print_table, say
from toolsearch.cli.connection import Key, Project, Url, connect
from toolsearch.definitions.jsontext import Json
from toolsearch.definitions.text import counted

_BAR_CELLS = 30


def insights(
    project: Project = None,
    days: Annotated[int, typer.Option(min=1, help="How far to look back.")] = 14,
    limit: Annotated[int, typer.Option(min=1, help="Most rows in each list.")] = 20,
    url: Url = None,
    key: Key = None,
    as_json: AsJson = False,
) -> None:
    """Show what agents searched for and did not find."""
    with connect(url, key, project) as client:
        found = client.insights(days=days, limit=limit)
    if as_json:
        print_json(found)
    elif not found["searches"]:
        period = counted(found["days"], "day")
        say(f"No agent has searched in the last {period}. `toolsearch search` does not count.")
    else:
        _print_totals(found)
        _print_goals(found, f"{client.tenant}/{client.project}")
        _print_use(found, limit)


def _print_totals(found: Json) -> None:
    latency = found["latency_ms"]
    say(f"Searches in {counted(found['days'], 'day')}: {found['searches']:,}")
    say(f"Found nothing: {found['empty']:,} ({found['empty_share']:.1%})")
    say(f"Tokens: {found['tokens_sent']:,} sent, {found['tokens_saved']:,} saved against the whole catalog")
    say(f"Latency: {latency['median']:.1f} ms median, {latency['p99']:.1f} ms at the 99th percentile")


def _print_goals(found: Json, project: str) -> None:
    if not found["record_goals"]:
        say(f"Goals are not recorded. To record them: toolsearch projects update {project} --record-goals")
    unmet = ((row["count"], local_time(row["last_at"]), row["goal"]) for row in found["unmet"])
    print_table(("Count", "Last", "Goal"), unmet, title="Unmet goals")
    weak = ((row["count"], f"{row['score']:.2f}", row["path"], row["goal"]) for row in found["weak"])
    print_table(("Count", "Score", "Best hit", "Goal"), weak, title="Weak answers")
    if found["unmet"] or found["weak"]:
        say(f"To fix one: toolsearch examples teach GOAL PATH --project {project}")


def _print_use(found: Json, limit: int) -> None:
    loaded = ((row["count"], row["path"]) for row in found["most_loaded"])
    print_table(("Count", "Function"), loaded, title="Most loaded")
    never = ([path] for path in found["never_loaded"])
    print_table(("Function",), never, title=f"Never loaded ({found['never_loaded_count']:,})")
    busy = [row for row in found["over_time"] if row["searches"]][-limit:]
    most = max((row["searches"] for row in busy), default=1)
    periods = (
        (
            local_time(row["start"]),
            row["searches"],
            row["empty"],
            "#" * round(_BAR_CELLS * row["searches"] / most),
        )
        for row in busy
    )
    print_table(("From", "Searches", "Empty", ""), periods, title="Over time")
