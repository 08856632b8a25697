"""`toolsearch search`."""

from pathlib import Path
from typing import Annotated, cast

import typer

from toolsearch.cli.common import print_json, print_table, progress_bar, say, split_names
from toolsearch.cli.connection import Key, Project, Url, connect
from toolsearch.client.options import Options
from toolsearch.definitions.jsontext import Json
from toolsearch.definitions.text import counted, one_line
from toolsearch.definitions.values import stated

_SUMMARY_CHARS = 100


def search(
    goal: Annotated[str, typer.Argument(help="What an agent needs to do, in plain words.")],
    catalog: Annotated[Path | None, typer.Option(help="A catalog file or folder; no server is used.")] = None,
    project: Project = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the output item; with --explain, the hits too.")
    ] = False,
    explain: Annotated[bool, typer.Option("--explain", help="Say why each function was found.")] = False,
    limit: Annotated[int | None, typer.Option(help="Most functions: 8 unless given, at most 50.")] = None,
    max_tokens: Annotated[int | None, typer.Option(help="The answer's budget: 8,000 unless given.")] = None,
    min_score: Annotated[
        float | None, typer.Option(help="From 0 to 1. Replaces the automatic cut; 0 fills the limit.")
    ] = None,
    namespaces: Annotated[
        list[str] | None, typer.Option("--namespace", "--namespaces", help="Only members of this namespace.")
    ] = None,
    only: Annotated[list[str] | None, typer.Option(metavar="PATH", help="Only this function.")] = None,
    loaded: Annotated[
        list[str] | None, typer.Option(metavar="PATH", help="A function that the conversation has already.")
    ] = None,
    read_only: Annotated[
        bool, typer.Option("--read-only", help="Only functions that change nothing.")
    ] = False,
    callers: Annotated[
        list[str] | None, typer.Option("--caller", "--callers", help="direct (the default) or programmatic.")
    ] = None,
    flat: Annotated[bool, typer.Option("--flat", help="Flat names, and no namespaces.")] = False,
    model: Annotated[
        str | None, typer.Option(help="The embedding model for --catalog. Left out, TOOLSEARCH_MODEL.")
    ] = None,
    url: Url = None,
    key: Key = None,
) -> None:
    """Find functions for a goal, in a file or in a project. It does not count in insights.

    An option that takes names can be repeated, or hold several with commas between.
    """
    if (catalog is None and project is None and not key) or (catalog is not None and project is not None):
        raise typer.BadParameter("Give either --catalog PATH or --project TENANT/PROJECT.")
    if model is not None and catalog is None:
        raise typer.BadParameter("--model goes with --catalog: a server has its own model.")
    if not goal.strip():
        raise typer.BadParameter("The goal is empty.")
    lists = {"namespaces": namespaces, "only": only, "loaded": loaded, "callers": callers}
    given = stated(limit=limit, max_tokens=max_tokens, min_score=min_score, read_only=read_only, flat=flat)
    options = cast(Options, given | {name: split_names(values) for name, values in lists.items() if values})
    if catalog is None:
        with connect(url, key, project) as client:
            result = client.search(goal, **options)
    else:
        result = _search_file(catalog, model, goal, options)
    if as_json:
        print_json(result if explain else result["output"])
    else:
        _print_hits(result, explain, bool(namespaces or only or callers or read_only), min_score)


def _search_file(catalog: Path, model: str | None, goal: str, options: Options) -> Json:
    from toolsearch.client.local import LocalCatalog

    with progress_bar("Embedding") as progress:
        return LocalCatalog(catalog, model=model, progress=progress).search(goal, **options)


def _print_hits(result: Json, explain: bool, filtered: bool, min_score: float | None) -> None:
    if not result["hits"] and filtered and min_score == 0:
        return say("No function passes these filters. Check their spelling and case.")
    if not result["hits"]:
        within = " within these filters" if filtered else ""
        return say(f"Nothing fits this goal{within}. To see the nearest functions anyway, add --min-score 0.")
    rows = []
    for hit in result["hits"]:
        rows.append((f"{hit['score']:.2f}", hit["path"], one_line(hit["description"], _SUMMARY_CHARS)))
        if explain:
            rows += [("", "", f"- {reason['text']}") for reason in hit["reasons"]]
    print_table(("Score", "Function", "Description"), rows)
    cut = f" {result['cut']} more did not fit the limits." if result["cut"] else ""
    return say(f"{counted(len(result['hits']), 'function')}, about {result['tokens']:,} tokens.{cut}")
