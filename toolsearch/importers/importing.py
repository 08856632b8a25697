"""An import from end to end: sources in, a catalog that passes the error rules out."""

from collections.abc import Sequence

from toolsearch import lint
from toolsearch.definitions.jsontext import Json
from toolsearch.definitions.limits import DEFAULT_LIMITS, Limits
from toolsearch.definitions.pointers import steps_of
from toolsearch.errors import ToolsearchError
from toolsearch.importers import merging
from toolsearch.importers.repairs import Item, Report, repaired_items
from toolsearch.importers.translated import Translated


def import_catalog(
    sources: Sequence[Translated],
    report: Report,
    existing: Sequence[Json] = (),
    *,
    replace: bool = False,
    limits: Limits = DEFAULT_LIMITS,
) -> list[Json]:
    """The entries of `existing` with the sources merged in, less what `report.problems` names."""
    before = list(merging.existing_items(existing))
    imported = [item for source in sources for item in repaired_items(source, limits, report)]
    if not replace:
        _refuse_strangers(sources, imported, before)
    merging.separate_namespaces(imported, before, report)
    merging.refuse_duplicates(imported, before, report)
    originals = {(id(item.translated), item.pointer): item for item in imported}
    while True:  # Only rules about the whole catalog can still fail, and each round refuses a function.
        notes: list[str] = []
        groups = merging.merged(imported, before, sources, notes)
        entries = merging.entries_in(groups)
        errors = lint.check(entries, limits=limits, warnings=False, prefix="")
        if not errors:
            report.notes += notes
            return entries
        blamed = [(item, error) for error in errors for item in _blamed(error, groups) if item.translated]
        if not blamed or any(error.code == "catalog-too-large" for error in errors):
            lint.refuse_errors(errors)
        for item, error in blamed:
            report.refuse(originals[id(item.translated), item.pointer], "", f"{error.message} [{error.code}]")


def _blamed(error: lint.Finding, groups: list[list[Item]]) -> list[Item]:
    index, *rest = steps_of(error.pointer) or ["0"]
    group = groups[int(index)]
    if error.code == "name-clash" and not group[0].translated:
        return [item for other in groups for item in other if item.key[0] == error.path]
    return [group[int(rest[1])]] if rest[:1] == ["tools"] and len(rest) > 1 else group


def _refuse_strangers(sources: Sequence[Translated], imported: list[Item], before: list[Item]) -> None:
    """Unrelated files are often called alike, and the second must not wipe out the first."""
    for source in sources:
        held = {
            merging.identity(item) for item in before if merging.owner(item) == (source.kind, source.label)
        }
        if len(held) > 1 and held.isdisjoint(merging.identity(i) for i in imported if i.translated is source):
            raise ToolsearchError(
                "invalid_request",
                f"{source.document.name}: the catalog has {len(held):,} functions from a source called "
                f"{source.label}, and this one has none of them. If it is another source, name it with "
                "--namespace; if it is the same, pass --replace.",
            )
