"""The table of rules, and what a rule is given to look at. A rule's docstring is its documentation."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

from toolsearch.definitions.entries import EXTENSION
from toolsearch.definitions.jsontext import Json
from toolsearch.definitions.limits import Limits
from toolsearch.definitions.schema import Schema
from toolsearch.lint.findings import Severity

Target = Literal["anthropic", "chat"]
# What a rule is run on. An `Entry`: of that type, or `unknown` (of no type of ours), or `unstorable`.
# A `Schema`: a function's `parameters`, those of a `strict` one, or its `output_schema`. Or the `Catalog`.
# For `file`, the error that reading one raised.
Scope = Literal[
    "namespace",
    "function",
    "custom",
    "unknown",
    "unstorable",
    "parameters",
    "strict",
    "output_schema",
    "catalog",
    "file",
]
CALLABLE: tuple[Scope, ...] = ("function", "custom")
ENTRY: tuple[Scope, ...] = ("namespace", *CALLABLE)
SCHEMA: tuple[Scope, ...] = ("parameters", "output_schema")


@dataclass(slots=True, eq=False)
class Entry:
    """An item of a `tools` list. Nothing about its value can be assumed but its scope."""

    value: Any
    scope: Scope
    pointer: str
    limits: Limits
    namespace: "Entry | None" = None
    name: str | None = None
    path: str | None = None
    eager: bool = False
    size_bytes: int = 0
    members: list["Entry"] = field(default_factory=list)
    schemas: dict[str, Schema] = field(default_factory=dict)  # Only while its own rules run.

    @property
    def ours(self) -> Json:
        ours = self.value.get(EXTENSION) if self.scope in ENTRY else None
        return ours if isinstance(ours, dict) else {}

    @property
    def description(self) -> str:
        description = self.value.get("description")
        return description if isinstance(description, str) else ""


@dataclass(slots=True)
class Catalog:
    namespaces: list[Entry]
    functions: list[Entry]
    elsewhere: Sequence[tuple[str, bool]]  # The path and eagerness of stored functions that stay.
    limits: Limits


# A pointer from the thing looked at, and a message that says what to do. Catalog rules name the entry too.
Faults = Iterator[tuple[str, str]]
CatalogFaults = Iterator[tuple[Entry, str, str]]


@dataclass(frozen=True, slots=True)
class Rule:
    code: str
    severity: Severity
    scopes: tuple[Scope, ...]
    target: Target | None  # The API for which this warning is an error.
    check: Callable[[Any], Iterator[Any]]

    @property
    def explanation(self) -> str:
        return inspect.getdoc(self.check) or ""

    @property
    def summary(self) -> str:
        return " ".join(self.explanation.partition("\n\n")[0].split())


RULES: dict[str, Rule] = {}

Check = TypeVar("Check", bound=Callable[[Any], Iterator[Any]])


def rule(
    code: str, severity: Severity, *scopes: Scope, target: Target | None = None
) -> Callable[[Check], Check]:
    """Codes are in people's settings and dashboards, so they never change."""

    def register(check: Check) -> Check:
        RULES[code] = Rule(code, severity, scopes, target, check)
        return check

    return register
