"""Warnings: what the API takes, but makes a function hard to find, costly or easy to call wrongly."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator

from toolsearch.definitions.entries import EXTENSION
from toolsearch.definitions.jsontext import Json, dumps, estimate_tokens
from toolsearch.definitions.limits import MAX_PER_NAMESPACE
from toolsearch.definitions.names import split_path
from toolsearch.definitions.pointers import pointer_to
from toolsearch.definitions.schema import UNIONS, Schema, properties_of, required_of
from toolsearch.definitions.values import without
from toolsearch.lint.findings import listed, shown
from toolsearch.lint.registry import CALLABLE, ENTRY, Catalog, CatalogFaults, Entry, Faults, rule
from toolsearch.lint.rules.entries import RESERVED

LARGE_TOKENS = 2000  # A quarter of an answer's default budget.

_WORD = re.compile(r"[^\s!-/:-@\[-`{-~。、，]+")
_FILLER = frozenset(
    {"a", "an", "the", "this", "tool", "function", "given", "specific", "specified", "provided"}
)


@rule("large-namespace", "warning", "catalog")
def large_namespace(catalog: Catalog) -> CatalogFaults:
    """A namespace has ten functions or more.

    It is stored and searched whole, but one answer holds at most nine of its functions, as OpenAI advises.
    """
    stored = Counter(split_path(path)[0] for path, _ in catalog.elsewhere)
    for entry in catalog.namespaces:
        if (count := len(entry.members) + stored[entry.name or ""]) > MAX_PER_NAMESPACE:
            what = f"It has {count:,} functions, and an answer holds at most {MAX_PER_NAMESPACE} of them."
            yield entry, "/name", f"{what} Split it by subject."


@rule("missing-description", "warning", *CALLABLE)
def missing_description(entry: Entry) -> Faults:
    """A function has no description, or an empty one, so search and the model go by its name.

    Bad:  {"description": ""}
    Good: {"description": "Cancel an unpaid invoice."}
    """
    if not entry.description.strip():
        pointer = "/description" * ("description" in entry.value)
        yield pointer, "The function has no description. Say what it does and when to use it."


@rule("undescribed-argument", "warning", "parameters")
def undescribed_argument(schema: Schema) -> Faults:
    """An argument has no description, so the model must guess its meaning, unit or format.

    A description in the definition that it refers to, or in a branch of its union, counts. Only top-level
    arguments are checked, and one finding lists them all.

    Bad:  {"properties": {"delay": {"type": "integer"}}}
    Good: {"properties": {"delay": {"type": "integer", "description": "Seconds to wait."}}}
    """
    bare = [name for name, argument in properties_of(schema.root).items() if not _described(schema, argument)]
    if bare:
        yield pointer_to("properties", bare[0]), f"Add a description to {listed(bare)}."


def _described(schema: Schema, argument: Json | bool) -> bool:
    nearby = [argument]
    for index, each in enumerate(nearby):  # It grows as we go.
        if index > 16:
            break
        if isinstance(each, dict):
            if isinstance(text := each.get("description"), str) and text.strip():
                return True
            nearby.append(schema.target(each) or False)
            nearby += [b for key in UNIONS if isinstance(each.get(key), list) for b in each[key][:16]]
    return False


@rule("indistinct-functions", "warning", "catalog")
def indistinct_functions(catalog: Catalog) -> CatalogFaults:
    """Two functions cannot be told apart by what search and the model read.

    Their descriptions have the same words, less case, punctuation, plurals and filler, or they are in one
    namespace and their names differ only in case, `_` and `-`. Functions whose namespaces are described
    differently are not compared.

    Bad:  [{"name": "find", "description": "Find a user."}, {"name": "get", "description": "find user"}]
    Good: [{"name": "find", "description": "Find a user."}, {"name": "get", "description": "Find a team."}]
    """
    contexts = {entry: _words(entry.description) for entry in catalog.namespaces}
    reported = set()
    for entry, first in _repeats(catalog, lambda e: _words(e.description), lambda e: contexts.get(e, "")):
        reported.add(entry)
        yield entry, "/description", f"It is described like {shown(first.path)}. Say how they differ."
    for entry, first in _repeats(catalog, lambda e: re.sub("[_-]", "", e.name or "").lower(), id):
        if entry not in reported:
            yield entry, "/name", f"It is named almost like {shown(first.path)}. Rename or remove one."


def _words(text: str) -> str:
    return " ".join(
        [
            word.removesuffix("s") if len(word) > 3 else word
            for word in _WORD.findall(text.casefold())
            if word not in _FILLER
        ]
    )


def _repeats(
    catalog: Catalog, text_of: Callable[[Entry], str], context_of: Callable[[Entry], Hashable]
) -> Iterator[tuple[Entry, Entry]]:
    """Each function whose text an earlier one has in the same context, with that one."""
    seen: dict[tuple[Hashable, str], Entry] = {}
    for entry in catalog.functions:
        if text := text_of(entry):
            first = seen.setdefault((entry.namespace and context_of(entry.namespace), text), entry)
            if first.path != entry.path:
                yield entry, first


@rule("large-definition", "warning", *CALLABLE)
def large_definition(entry: Entry) -> Faults:
    """A definition is over 2,000 tokens, a quarter of an answer's default budget, and crowds out others."""
    if estimate_tokens(entry.size_bytes) > LARGE_TOKENS:
        tokens = estimate_tokens(len(dumps(without(entry.value, EXTENSION))))
        if tokens > LARGE_TOKENS:
            message = (
                f"The definition is about {tokens:,} tokens. Split it, or drop what callers do not need."
            )
            yield "", message


@rule("missing-output-schema", "warning", "function")
def missing_output_schema(entry: Entry) -> Faults:
    """A function that programs may call has no `output_schema`, so their code must guess at its result.

    Bad:  {"allowed_callers": ["programmatic"]}
    Good: {"allowed_callers": ["programmatic"], "output_schema": {"type": "object"}}
    """
    callers = entry.value.get("allowed_callers")
    if isinstance(callers, list) and "programmatic" in callers and not entry.value.get("output_schema"):
        yield "/allowed_callers", "Programs may call this function. Describe its result in `output_schema`."


@rule("undeclared-required", "warning", "parameters")
def undeclared_required(schema: Schema) -> Faults:
    """An object requires a name that is not among its `properties`, which is most often a typo.

    Bad:  {"properties": {"city": {"type": "string"}}, "required": ["town"]}
    Good: {"properties": {"city": {"type": "string"}}, "required": ["city"]}
    """
    for node in schema.having("required"):
        composed = (node.steps and node.steps[0] in (*UNIONS, "not", "if", "then", "else")) or any(
            keyword in node.schema for keyword in ("$ref", "patternProperties", *UNIONS)
        )
        if "properties" in node.schema and not composed:
            properties = properties_of(node.schema)
            if missing := [name for name in required_of(node.schema) if name not in properties]:
                message = f"Declare {listed(missing)} in `properties`, or stop requiring it."
                yield f"{node.pointer}/required", message


@rule("implicitly-eager", "warning", *CALLABLE)
def implicitly_eager(entry: Entry) -> Faults:
    """A function leaves out `defer_loading` where a sibling sets it to true, which makes it eager.

    As in the Responses API, it then goes in every request and is never a search result.

    Bad:  [{"name": "book", "defer_loading": true}, {"name": "cancel"}]
    Good: [{"name": "book", "defer_loading": true}, {"name": "cancel", "defer_loading": false}]
    """
    if entry.eager and entry.value.get("defer_loading") is None:
        what = "This function is eager, because a sibling sets `defer_loading: true` and it sets nothing."
        yield "", f"{what} Set `defer_loading` to true, or to false to keep it so."


@rule("unknown-requires", "warning", "catalog")
def unknown_requires(catalog: Catalog) -> CatalogFaults:
    """`requires` has a path that is not in the catalog, so nothing is loaded for it.

    Bad:  [{"name": "book", "x-toolsearch": {"requires": ["list_rooms"]}}]
    Good: [{"name": "book", "x-toolsearch": {"requires": ["list_rooms"]}}, {"name": "list_rooms"}]
    """
    paths = {entry.path for entry in catalog.functions} | {path for path, _ in catalog.elsewhere}
    for entry in catalog.namespaces + catalog.functions:
        if isinstance(requires := entry.ours.get("requires"), list):
            for index, path in enumerate(requires):
                if isinstance(path, str) and path not in paths:
                    advice = "Write `namespace.name`, or `name` for a top-level function."
                    yield entry, f"/{EXTENSION}/requires/{index}", f"No function is {shown(path)}. {advice}"


@rule("maybe-reserved-name", "warning", *ENTRY)
def maybe_reserved_name(entry: Entry) -> Faults:
    """A namespace or top-level function is named `notes`, or like a reserved name in other letter case.

    Whether the API refuses these is unconfirmed.

    Bad:  {"name": "Browser"}
    Good: {"name": "open_browser"}
    """
    name = entry.name or ""
    if entry.namespace is None and name not in RESERVED and (name.lower() in RESERVED or name == "notes"):
        yield "/name", f"Some models may reserve the name {shown(name)}. Another is safer."
