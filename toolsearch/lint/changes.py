"""What differs between two valid catalogs, and whether it breaks what relied on the first."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from toolsearch.definitions.entries import EXTENSION, ChangeKind, Function, grouped
from toolsearch.definitions.jsontext import Json, dumps
from toolsearch.definitions.schema import Schema
from toolsearch.definitions.values import as_text
from toolsearch.lint.findings import listed, shown
from toolsearch.lint.narrowing import Loss, TooIntricate, losses

Differences = Iterator[tuple[bool, str]]  # Whether it breaks, and what it is.

# How a loss reads from the old schema to the new, and from the new to the old.
_ARGUMENTS = {
    "absent": ("{it} was removed.", "{it} was added, and is optional."),
    "required": ("{it} is now required.", "{it} is now optional."),
    "type": ("{it} no longer accepts the type {detail}.", "{it} now also accepts the type {detail}."),
    "values": ("{it} no longer accepts {detail}.", "{it} now also accepts {detail}."),
    "rule": ("{it} is narrowed by a new or changed {detail}.", "{it} has a looser {detail}, or none."),
}
_RESULTS = {
    "absent": ("{it} was removed.", "{it} was added."),
    "required": ("{it} is now always there.", "{it} may now be missing."),
    "type": ("{it} no longer has the type {detail}.", "{it} may now have the type {detail}."),
    "values": ("{it} is no longer {detail}.", "{it} may now be {detail}."),
    "rule": ("{it} is narrowed by a new or changed {detail}.", "{it} has a looser {detail}, or none."),
}


class Change(NamedTuple):
    path: str  # A function's, or a namespace's name. One function can have several changes.
    kind: ChangeKind
    breaking: bool
    message: str


def compare(before: Sequence[Function], after: Sequence[Function]) -> list[Change]:
    """Removals, then changes to namespaces, then the rest in the order of `after`."""
    old = {function.path: function for function in before}
    kept = {function.path for function in after}
    changes = [Change(path, "removed", True, "The function was removed.") for path in old if path not in kept]
    changes += _namespace_changes(before, after)
    for function in after:
        previous = old.get(function.path)
        if previous is None:
            changes.append(Change(function.path, "added", False, "The function was added."))
        elif previous != function:
            changes += [Change(function.path, "changed", *each) for each in _differences(previous, function)]
    return changes


def _namespace_changes(before: Sequence[Function], after: Sequence[Function]) -> Iterator[Change]:
    old = {namespace.name: (namespace, members) for namespace, members in grouped(before) if namespace}
    for namespace, members in grouped(after):
        if namespace is None or namespace.name not in old:
            continue
        previous, previous_members = old[namespace.name]
        orders = [[member.name for member in each] for each in (previous_members, members)]
        common = set(orders[0]) & set(orders[1])
        first, second = ([name for name in order if name in common] for order in orders)
        for differs, what in (
            (previous.description != namespace.description, "description"),
            (previous.entry.get(EXTENSION) != namespace.entry.get(EXTENSION), f"`{EXTENSION}`"),
            (first != second, "order of functions"),
        ):
            if differs:
                yield Change(namespace.name, "changed", False, f"The namespace's {what} changed.")


def _differences(old: Function, new: Function) -> Differences:
    found = list(_stated_differences(old, new, old.entry, new.entry))
    if not found and old.text != new.text:
        found = [(False, "The entry is written differently, with the same meaning.")]
    return iter(sorted(found, key=lambda difference: not difference[0]))


def _stated_differences(old: Function, new: Function, was: Json, now: Json) -> Differences:
    if was["type"] != now["type"]:
        yield True, f"It was a `{was['type']}` entry and is now a `{now['type']}` one."
        return
    if was.get("description") != now.get("description"):
        yield False, "The description changed."
    if lost := [caller for caller in old.callers if caller not in new.callers]:
        yield True, f"It no longer allows {listed(lost)} callers."
    if gained := [caller for caller in new.callers if caller not in old.callers]:
        yield False, f"It now allows {listed(gained)} callers."
    if old.eager != new.eager:
        message = (
            "It is now eager, in every request." if new.eager else "It is now deferred, found by search."
        )
        yield False, message
    if old.read_only != new.read_only:
        yield old.read_only, "It is now read-only." if new.read_only else "It is no longer read-only."
    for key in ("strict", "async"):
        if bool(was.get(key)) != bool(now.get(key)):
            yield False, f"`{key}` is now {'on' if now.get(key) else 'off'}."
    if was.get("format") != now.get("format"):
        yield "definition" in (now.get("format") or {}), "The input's `format` changed."
    ours = [entry.get(EXTENSION) or {} for entry in (was, now)]
    for key in ("examples", "requires", "source", "lint"):
        if ours[0].get(key) != ours[1].get(key):
            yield False, f"Its `{key}` changed."
    max_steps = 10_000 + 4 * (len(old.text) + len(new.text))
    for key in ("parameters", "output_schema"):
        if was.get(key) is None or now.get(key) is None:
            if was.get(key) != now.get(key):
                yield now.get(key) is None, f"`{key}` was {'removed' if now.get(key) is None else 'added'}."
        elif dumps(was[key]) != dumps(now[key]):
            found = list(_schema_differences(key, Schema(was[key]), Schema(now[key]), max_steps))
            yield from found or [(False, f"`{key}` changed in wording, defaults or layout only.")]


def _schema_differences(key: str, old: Schema, new: Schema, max_steps: int) -> Differences:
    """Callers break when arguments narrow, and when results widen or lose a field."""
    try:
        narrowed, widened = losses(old, new, max_steps), losses(new, old, max_steps)
    except TooIntricate:
        yield True, f"`{key}` changed, and has too many alternatives to compare. Check it yourself."
        return
    arguments = key == "parameters"
    wordings = _ARGUMENTS if arguments else _RESULTS
    removed, added = ({loss.where for loss in each if loss.kind == "absent"} for each in (narrowed, widened))
    demanded = {loss.where for loss in narrowed if loss.kind == "required"}
    for loss in narrowed:
        if not arguments and loss.kind == "required" and loss.where in added:
            continue
        new_and_required = arguments and loss.kind == "required" and loss.where in added
        wording = "{it} was added, and is required." if new_and_required else wordings[loss.kind][0]
        yield arguments or loss.kind == "absent", _worded(wording, loss, arguments)
    for loss in widened:
        said = loss.where in {"required": removed, "absent": demanded if arguments else ()}.get(loss.kind, ())
        if not said and not (arguments and loss.kind == "rule" and loss in narrowed):
            yield not arguments and loss.kind != "absent", _worded(wordings[loss.kind][1], loss, arguments)


def _worded(wording: str, loss: Loss, arguments: bool) -> str:
    whole, part = ("The argument object", "Argument") if arguments else ("The result", "Result field")
    it = f"{part} {shown(loss.where.removeprefix('.'))}" if loss.where else whole
    return wording.format(it=it, detail=listed([as_text(value) for value in loss.detail]))
