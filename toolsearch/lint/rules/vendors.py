"""Warnings about what other APIs refuse, or some deployments may. `--target` makes an API's own errors."""

import re

from toolsearch.definitions.limits import MAX_CHAT_TOOLS
from toolsearch.definitions.pointers import pointer_to
from toolsearch.definitions.schema import Schema, properties_of
from toolsearch.lint.findings import shown
from toolsearch.lint.registry import CALLABLE, Catalog, CatalogFaults, Entry, Faults, rule
from toolsearch.lint.rules.entries import MAX_DESCRIPTION_CHARS
from toolsearch.lint.rules.schemas import patterns_in
from toolsearch.lint.rules.strict import TYPING

ANTHROPIC_KEY = re.compile(r"[A-Za-z0-9_.-]{1,64}")


@rule("anthropic-property-name", "warning", "parameters", target="anthropic")
def anthropic_property_name(schema: Schema) -> Faults:
    """A property's name is not 1 to 64 ASCII letters, digits, `_`, `.` and `-`, which Anthropic requires.

    Bad:  {"properties": {"page[size]": {"type": "integer"}}}
    Good: {"properties": {"page_size": {"type": "integer"}}}
    """
    for node in schema.having("properties"):
        for name in properties_of(node.schema):
            if not ANTHROPIC_KEY.fullmatch(name):
                advice = "Use 1 to 64 ASCII letters, digits, `_`, `.` and `-`."
                pointer = node.pointer + pointer_to("properties", name)
                yield pointer, f"Anthropic refuses the property name {shown(name)}. {advice}"


@rule("anthropic-custom-tool", "warning", "custom", target="anthropic")
def anthropic_custom_tool(entry: Entry) -> Faults:
    """A `custom` entry takes free text, and Anthropic's tools take only JSON objects.

    Bad:  [{"type": "custom", "name": "run_sql"}]
    Good: [{"type": "function", "name": "run_sql"}]
    """
    yield "/type", "Anthropic has no free-text tools. To use it there, make it a function of one string."


@rule("long-description", "warning", *CALLABLE, target="chat")
def long_description(entry: Entry) -> Faults:
    """A function's description is over 1,024 characters, which older Chat Completions deployments refuse."""
    if (length := len(entry.description)) > MAX_DESCRIPTION_CHARS:
        what = f"The description has {length:,} characters; older Chat Completions deployments take"
        yield "/description", f"{what} {MAX_DESCRIPTION_CHARS:,}. Move detail to the arguments' descriptions."


@rule("chat-too-many-tools", "warning", "catalog", target="chat")
def chat_too_many_tools(catalog: Catalog) -> CatalogFaults:
    """The eager functions and the search tool are more than the 128 tools of a Chat Completions request."""
    eager = [entry for entry in catalog.functions if entry.eager]
    room = max(MAX_CHAT_TOOLS - 1 - sum(eager for _, eager in catalog.elsewhere), 0)
    if len(eager) > room:
        what = f"With this eager function a request is past Chat Completions' {MAX_CHAT_TOOLS} tools."
        yield eager[room], "", f"{what} Set `defer_loading: true` on more of them."


@rule("lookaround", "warning", "function")
def lookaround(entry: Entry) -> Faults:
    """A pattern has a lookahead or lookbehind. Strict mode refuses them, and other modes may.

    Bad:  {"type": "string", "pattern": "^(?!admin)[a-z]+$"}
    Good: {"type": "string", "pattern": "^[a-z]+$"}
    """
    if (schema := entry.schemas.get("parameters")) and entry.value.get("strict") is not True:
        for node, steps, verdict in patterns_in(schema):
            if verdict.looks_around:
                message = "Some models refuse lookahead and lookbehind. Rewrite the pattern without them."
                yield f"/parameters{node.pointer}{pointer_to(*steps)}", message


@rule("strict-untyped", "warning", "strict")
def strict_untyped(schema: Schema) -> Faults:
    """With `strict`, a property states no type, which strict mode may refuse as it does for `items`.

    Bad:  {"description": "Any value."}
    Good: {"type": ["string", "number"], "description": "Any value."}
    """
    for node in schema.having("properties"):
        for name, member in properties_of(node.schema).items():
            if member is True or (isinstance(member, dict) and TYPING.isdisjoint(member)):
                message = f"{shown(name)} has no type. Give it one, or set `strict: false`."
                yield node.pointer + pointer_to("properties", name), message
