"""Errors in one entry's type, keys and name."""

from collections.abc import Callable
from typing import Any, NamedTuple

from toolsearch.definitions.entries import CALLERS, EXTENSION
from toolsearch.definitions.limits import MAX_NAME_CHARS
from toolsearch.definitions.names import NAME
from toolsearch.definitions.pointers import pointer_to
from toolsearch.lint.findings import kind_of, shown, suggestion
from toolsearch.lint.policy import faults_in
from toolsearch.lint.registry import ENTRY, Entry, Faults, rule

MAX_DESCRIPTION_CHARS = 1024
# Namespaces that models keep for their own tools. The set grows with new models.
RESERVED = frozenset(
    {"api_tool", "browser", "collaboration", "computer", "container", "file_search", "functions", "image_gen"}
    | {"multi_tool_use", "python", "python_user_visible", "submodel_delegator", "terminal"}
    | {"tool_search", "web"}
)


class Shape(NamedTuple):
    wording: str
    fits: Callable[[Any], bool]


def _list_of(fits: Callable[[str], Any]) -> Callable[[Any], bool]:
    return lambda value: (
        isinstance(value, list) and all(isinstance(each, str) and fits(each) for each in value)
    )


def _is_format(value: Any) -> bool:
    return value == {"type": "text"} or (
        isinstance(value, dict)
        and value.keys() == {"type", "syntax", "definition"}
        and value["type"] == "grammar"
        and value["syntax"] in ("lark", "regex")
        and isinstance(value["definition"], str)
        and bool(value["definition"].strip())
    )


_are_callers = _list_of(lambda caller: caller in CALLERS)
_TEXT = Shape("text", lambda value: isinstance(value, str))
_FLAG = Shape("true or false", lambda value: isinstance(value, bool))
_OBJECT = Shape("an object", lambda value: isinstance(value, dict))
_OWN_RULE = Shape("", lambda value: True)
_COMMON = {"type": _OWN_RULE, "name": _OWN_RULE, "description": _TEXT, EXTENSION: _OBJECT}
_CALLABLE = _COMMON | {
    "defer_loading": _FLAG,
    "async": _FLAG,
    "allowed_callers": Shape(
        'a list of "direct", "programmatic" or both', lambda value: _are_callers(value) and bool(value)
    ),
}
_FORMATS = '{"type": "text"} or {"type": "grammar", "syntax": "lark" or "regex", "definition": "..."}'
KEYS: dict[str, dict[str, Shape]] = {
    "namespace": _COMMON | {"tools": _OWN_RULE},
    "function": _CALLABLE | {"parameters": _OBJECT, "strict": _FLAG, "output_schema": _OBJECT},
    "custom": _CALLABLE | {"format": Shape(_FORMATS, _is_format)},
}
OUR_KEYS = {
    "examples": Shape("a list of goals, each some text", _list_of(str.strip)),
    "read_only": _FLAG,
    "requires": Shape("a list of paths", _list_of(str.strip)),
    "source": _OBJECT,
    "lint": _OWN_RULE,
}
_CONVERT = "Convert the file with `toolsearch import`."
_MISPLACED = (
    dict.fromkeys(("function", "custom", "input_schema", "inputSchema"), f"It is another API's. {_CONVERT}")
    | dict.fromkeys(OUR_KEYS, f"Move it under `{EXTENSION}`.")
    | dict.fromkeys(("defer_loading", "allowed_callers"), "Set it on each function.")
)


@rule("invalid-entry", "error", "unknown")
def invalid_entry(entry: Entry) -> Faults:
    """An entry is not a `namespace`, a `function` or a `custom` tool, or a namespace is inside another.

    Built-in tools such as `web_search` belong in the model request. An `mcp` entry has no functions to search
    and can hold secrets: `toolsearch import URL` lists that server's tools instead.

    Bad:  [{"type": "mcp", "server_label": "docs", "server_url": "https://example.com/mcp"}]
    Good: [{"type": "function", "name": "search_docs", "description": "Search the manual."}]
    """
    if not isinstance(entry.value, dict):
        yield "", f"An entry must be an object, not {kind_of(entry.value)}."
        return
    kind = entry.value.get("type")
    if kind is None:
        yield "", f'The entry has no `type`. Add "type": "function". If it is in another format: {_CONVERT}'
    elif kind == "namespace":
        yield "/type", "A namespace cannot hold another. Move this one to the top level."
    elif kind == "mcp":
        why = "An `mcp` entry has no functions to search, and can hold secrets."
        yield "/type", f"{why} List the live server's tools with `toolsearch import URL`."
    else:
        advice = (
            suggestion(kind, KEYS)
            or " Built-in tools go in the request; `toolsearch import` leaves them out."
        )
        yield "/type", f"The type is {shown(kind)}, not `namespace`, `function` or `custom`.{advice}"


@rule("unknown-key", "error", *ENTRY)
def unknown_key(entry: Entry) -> Faults:
    """An entry has a key that the API refuses, or `x-toolsearch` has one that means nothing.

    Bad:  {"read_only": true}
    Good: {"x-toolsearch": {"read_only": true}}
    """
    known = KEYS[entry.scope]
    for key in entry.value:
        if key not in known:
            advice = _MISPLACED.get(key) or suggestion(key, known).strip() or "Remove it."
            yield pointer_to(key), f"A {entry.scope} entry has no key {shown(key)}. {advice}"
    for key in entry.ours:
        if key not in OUR_KEYS:
            advice = suggestion(key, OUR_KEYS) or " Data of your own can go under `source`."
            yield pointer_to(EXTENSION, key), f"`{EXTENSION}` has no key {shown(key)}.{advice}"


@rule("invalid-value", "error", *ENTRY)
def invalid_value(entry: Entry) -> Faults:
    """A key of an entry or of its `x-toolsearch` has the wrong kind of value.

    An entry's optional keys may be null, which SDKs write for what is left out.

    Bad:  {"allowed_callers": []}
    Good: {"allowed_callers": ["direct"]}
    """
    shapes = KEYS[entry.scope]
    for key, value in entry.value.items():
        if value is not None and key in shapes and not shapes[key].fits(value):
            yield f"/{key}", f"`{key}` must be {shapes[key].wording}."
    for key, value in entry.ours.items():
        if key in OUR_KEYS and not OUR_KEYS[key].fits(value):
            yield f"/{EXTENSION}/{key}", f"`{key}` must be {OUR_KEYS[key].wording}."
        elif key == "lint":
            for steps, message in faults_in(value):
                yield pointer_to(EXTENSION, key, *steps), message


@rule("invalid-name", "error", *ENTRY)
def invalid_name(entry: Entry) -> Faults:
    """A name is missing, or is not 1 to 64 ASCII letters, digits, `_` and `-`.

    Bad:  {"name": "stock.count"}
    Good: {"name": "stock_count"}
    """
    allowed = f"1 to {MAX_NAME_CHARS} ASCII letters, digits, `_` and `-`"
    if entry.name is None:
        yield "/name" * ("name" in entry.value), f"Give the entry a `name`: text of {allowed}."
    elif not NAME.fullmatch(entry.name):
        yield "/name", f"The name {shown(entry.name)} is refused. Use {allowed}."


@rule("reserved-name", "error", *ENTRY)
def reserved_name(entry: Entry) -> Faults:
    """A namespace or top-level function has a name that models keep for their own tools.

    These are `api_tool`, `browser`, `collaboration`, `computer`, `container`, `file_search`, `functions`,
    `image_gen`, `multi_tool_use`, `python`, `python_user_visible`, `submodel_delegator`, `terminal`,
    `tool_search` and `web`. A function inside a namespace may have any of them.

    Bad:  {"name": "browser"}
    Good: {"name": "open_browser"}
    """
    if entry.namespace is None and entry.name in RESERVED:
        message = f"`{entry.name}` is a reserved namespace name. Choose another name for this {entry.scope}."
        yield "/name", message


@rule("empty-namespace", "error", "namespace")
def empty_namespace(entry: Entry) -> Faults:
    """A namespace has no members.

    Bad:  {"tools": []}
    Good: {"tools": [{"type": "function", "name": "book", "description": "Book a room."}]}
    """
    if not entry.members:
        message = "List at least one function in `tools`, or remove the namespace."
        yield "/tools" * ("tools" in entry.value), message


@rule("namespace-description", "error", "namespace")
def namespace_description(entry: Entry) -> Faults:
    """A namespace's description is missing, empty, or longer than 1,024 characters.

    Bad:  {"description": ""}
    Good: {"description": "Meeting rooms and their bookings."}
    """
    pointer, length = "/description" * ("description" in entry.value), len(entry.description)
    if not entry.description.strip():
        yield pointer, "The namespace's description is empty. Say in a sentence what its functions cover."
    elif length > MAX_DESCRIPTION_CHARS:
        yield pointer, f"The description has {length:,} characters. Shorten it to {MAX_DESCRIPTION_CHARS:,}."
