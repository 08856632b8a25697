"""Which warnings are reported, and which are fatal. Errors are beyond its reach."""

from collections.abc import Iterator, Mapping
from typing import Any

from toolsearch.lint.findings import Severity, shown, suggestion
from toolsearch.lint.registry import RULES

ALL = "all"
SETTINGS = ("select", "fatal", "ignore")

Levels = Mapping[str, Severity]  # The warnings that are on, each with the severity that it is given.


def all_warnings() -> dict[str, Severity]:
    return {code: "warning" for code, rule in RULES.items() if rule.severity == "warning"}


def adjusted(levels: Levels, settings: Mapping[str, Any]) -> Levels:
    """`levels` under one more layer of valid settings: the project's, a namespace's, a function's."""
    result = dict(levels)
    if (select := settings.get("select")) is not None:
        result = {code: levels.get(code, "warning") for code in (all_warnings() if ALL in select else select)}
    fatal = settings.get("fatal", ())
    result |= dict.fromkeys([*(result if ALL in fatal else ()), *set(fatal) - {ALL}], "error")
    ignore = settings.get("ignore", ())
    return {} if ALL in ignore else {code: level for code, level in result.items() if code not in ignore}


def faults_in(settings: Any) -> Iterator[tuple[tuple[str | int, ...], str]]:
    """The steps to each mistake in a layer of settings, and what it is."""
    if not isinstance(settings, dict):
        yield (), "Lint settings are a table of `select`, `ignore` and `fatal`, each a list of warning codes."
        return
    for key, codes in settings.items():
        if key not in SETTINGS:
            yield (key,), f"{shown(key)} is no lint setting. Use `select`, `ignore` or `fatal`."
        elif not isinstance(codes, list):
            yield (key,), f"`{key}` must be a list of warning codes."
        else:
            for index, code in enumerate(codes):
                if not isinstance(code, str) or (code not in RULES and code != ALL):
                    yield (key, index), f"No warning has the code {shown(code)}.{suggestion(code, RULES)}"
                elif code != ALL and RULES[code].severity == "error":
                    message = f"`{code}` is an error, and errors are always on. Take it out of `{key}`."
                    yield (key, index), message
