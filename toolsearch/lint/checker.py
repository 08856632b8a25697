"""Runs the rules over a `tools` list: each entry is serialised once and each schema walked once."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

import toolsearch.lint.rules  # noqa: F401  (It fills the table of rules.)
from toolsearch.definitions.entries import defers_by_default, filled_in
from toolsearch.definitions.jsontext import Json
from toolsearch.definitions.limits import DEFAULT_LIMITS, Limits
from toolsearch.definitions.names import join_path
from toolsearch.definitions.schema import Schema
from toolsearch.definitions.text import counted, printable
from toolsearch.errors import ToolsearchError
from toolsearch.lint.findings import SECRET, Finding, Severity, kind_of
from toolsearch.lint.policy import Levels, adjusted, all_warnings, faults_in
from toolsearch.lint.registry import CALLABLE, ENTRY, RULES, Catalog, Entry, Rule, Scope, Target
from toolsearch.lint.rules.storage import stored_form

# Of one rule in one entry. A pointer can be nearly as long as its entry, so more could square the size.
MAX_REPEATS = 100
_SPELLED_OUT = 5


def check(
    entries: Any,
    *,
    limits: Limits = DEFAULT_LIMITS,
    warnings: bool = True,
    prefix: str = "/tools",
    elsewhere: Iterable[tuple[str, bool]] = (),
    levels: Levels | None = None,
    targets: Sequence[Target] = (),
) -> list[Finding]:
    """Every finding in any value offered as a `tools` list. With no error, it is safe to store and send.

    `elsewhere` has the path and eagerness of the stored functions that these would join. Warnings become
    errors only where `levels` or `targets` is given, so what can be registered never depends on settings.
    """
    if not isinstance(entries, list):
        message = f"`tools` must be a list of entries, not {kind_of(entries)}."
        return [Finding("invalid-entry", "error", message, prefix, None)]
    run = _Run(limits, warnings, levels, targets)
    return run.findings_in(run.listed(entries, prefix, None), list(elsewhere))


def check_entry(
    entry: Any,
    *,
    namespace: Json | None = None,
    elsewhere: Iterable[tuple[str, bool]] = (),
    limits: Limits = DEFAULT_LIMITS,
    warnings: bool = True,
) -> list[Finding]:
    """For a write of one namespace or function, with pointers from that entry.

    `namespace` is the stored entry that a function goes into; `elsewhere` leaves out what is replaced.
    """
    run = _Run(limits, warnings, None, ())
    parent = run.entry(namespace | {"tools": []}, "", None, True) if namespace else None
    return run.findings_in([run.entry(entry, "", parent, True)], list(elsewhere))


def require_valid(entries: Any, **options: Any) -> list[Finding]:
    """The warnings of `check`, or an `invalid_catalog` error."""
    return refuse_errors(check(entries, **options))


def refuse_errors(
    findings: list[Finding], where: Callable[[Finding], str] = lambda finding: finding.pointer
) -> list[Finding]:
    """The findings if all are warnings, or an `invalid_catalog` error that carries them."""
    errors = [finding for finding in findings if finding.severity == "error"]
    if not errors:
        return findings
    lines = [f"The catalog has {counted(len(errors), 'error')}:"]
    all_alike = len({error.message for error in errors}) == 1 and len(errors) > _SPELLED_OUT
    for error in errors[: 1 if all_alike else _SPELLED_OUT]:
        parts = filter(None, [printable(where(error)), error.path, error.message])
        lines.append(f"  {': '.join(parts)} [{error.code}]")
    if all_alike:
        lines.append(f"  and the same in {len(errors) - 1:,} more places.")
    elif len(errors) > _SPELLED_OUT:
        lines.append(f"  and {len(errors) - _SPELLED_OUT:,} more, which `toolsearch lint` lists.")
    raise ToolsearchError("invalid_catalog", "\n".join(lines), findings=[each._asdict() for each in findings])


class _Run:
    def __init__(
        self, limits: Limits, warnings: bool, levels: Levels | None, targets: Sequence[Target]
    ) -> None:
        self.limits = limits
        self.room = limits.max_functions
        self.targets = targets
        self.allows_fatal = levels is not None
        self.levels = all_warnings() if levels is None else levels
        self.levels_by_entry: dict[Entry, Levels] = {}
        self.findings: list[Finding] = []
        self.rules: dict[Scope, list[Rule]] = {}
        for rule in RULES.values():
            if warnings or rule.severity == "error" or rule.target in targets:
                for scope in rule.scopes:
                    self.rules.setdefault(scope, []).append(rule)

    def listed(self, values: list[Any], prefix: str, namespace: Entry | None) -> list[Entry]:
        deferred = defers_by_default(values)
        entries = []
        for index, value in enumerate(values):
            if self.room < 0:  # One past the limit is enough to refuse them all.
                break
            entries.append(entry := self.entry(value, f"{prefix}/{index}", namespace, deferred))
            self.room -= not entry.members
        return entries

    def entry(self, value: Any, pointer: str, namespace: Entry | None, deferred: bool) -> Entry:
        kind: Any = value.get("type") if isinstance(value, dict) else None
        known = isinstance(kind, str) and kind in (CALLABLE if namespace else ENTRY)
        entry = Entry(value, kind if known else "unknown", pointer, self.limits, namespace)
        if not known:
            return entry
        if isinstance(name := value.get("name"), str):
            entry.name = name
            if not SECRET.search(name[:256]):
                entry.path = printable(join_path(namespace.path if namespace else None, name[:256]))
        if kind != "namespace":
            stated = value.get("defer_loading")
            entry.eager = stated is False or (stated is None and not deferred)
        elif isinstance(value.get("tools"), list):
            entry.members = self.listed(value["tools"], f"{pointer}/tools", entry)
        return entry

    def findings_in(self, entries: list[Entry], elsewhere: Sequence[tuple[str, bool]]) -> list[Finding]:
        everything = [each for entry in entries for each in (entry, *entry.members)]
        namespaces = [entry for entry in entries if entry.scope == "namespace"]
        functions = [entry for entry in everything if not entry.members]
        if len(functions) + len(elsewhere) > self.limits.max_functions:
            self.check_catalog(Catalog([], functions, elsewhere, self.limits), [RULES["catalog-too-large"]])
            return self.findings
        for entry in everything:
            self.check_entry(entry)
        functions = [entry for entry in functions if entry.scope in CALLABLE]
        self.check_catalog(Catalog(namespaces, functions, elsewhere, self.limits), self.rules["catalog"])
        return self.findings

    def check_catalog(self, catalog: Catalog, rules: list[Rule]) -> None:
        for rule in rules:
            for entry, pointer, message in rule.check(catalog):
                self.report(rule, entry, "", iter([(pointer, message)]))

    def check_entry(self, entry: Entry) -> None:
        if entry.scope == "unknown":
            self.apply("unknown", entry, entry)
            return
        value = entry.value | {"tools": []} if entry.members else entry.value
        text, plain = stored_form(value)
        entry.size_bytes = len(text)
        if plain is None or b"\\u0000" in text:
            self.apply("unstorable", entry, value)
        if plain is None:
            return
        if entry.scope == "function" and entry.size_bytes <= self.limits.max_function_bytes:
            filled = filled_in(plain)
            entry.schemas = {
                key: Schema(schema)
                for key in ("parameters", "output_schema")
                if isinstance(schema := filled.get(key), dict)
            }
        self.apply(entry.scope, entry, entry)
        if parameters := entry.schemas.get("parameters"):
            self.apply("parameters", entry, parameters, "/parameters")
            if plain.get("strict") is True:
                self.apply("strict", entry, parameters, "/parameters")
        if output := entry.schemas.get("output_schema"):
            self.apply("output_schema", entry, output, "/output_schema")
        entry.schemas.clear()

    def apply(self, scope: Scope, entry: Entry, subject: Any, base: str = "") -> None:
        too_large = entry.size_bytes > self.limits.max_function_bytes
        for rule in self.rules.get(scope, ()):
            if too_large and rule.severity == "warning":
                continue
            faults = rule.check(subject)
            for first in faults:
                self.report(rule, entry, base, iter([first, *islice(faults, MAX_REPEATS)]))
                break

    def report(self, rule: Rule, entry: Entry, base: str, faults: Iterator[tuple[str, str]]) -> None:
        severity = self.severity(rule, entry)
        if severity is None:
            return
        for count, (pointer, message) in enumerate(faults):
            if count == MAX_REPEATS:
                message += f" This entry has over {MAX_REPEATS} of these; the rest are not listed."
            self.findings.append(
                Finding(rule.code, severity, message, entry.pointer + base + pointer, entry.path)
            )

    def severity(self, rule: Rule, entry: Entry) -> Severity | None:
        if rule.severity == "error" or rule.target in self.targets:
            return "error"
        level = self.levels_of(entry).get(rule.code)
        return "warning" if level and not self.allows_fatal else level

    def levels_of(self, entry: Entry | None) -> Levels:
        if entry is None:
            return self.levels
        settings = entry.ours.get("lint")
        if settings is None:
            return self.levels_of(entry.namespace)
        if entry not in self.levels_by_entry:
            inherited = self.levels_of(entry.namespace)
            self.levels_by_entry[entry] = (
                inherited if any(faults_in(settings)) else adjusted(inherited, settings)
            )
        return self.levels_by_entry[entry]
