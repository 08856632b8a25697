"""Reads a Responses conversation, whose items are dicts or the SDK's objects."""

from collections.abc import Container, Iterable, Iterator, Sequence
from typing import Any, TypeAlias

from toolsearch.client.failures import Refused
from toolsearch.definitions.entries import version_of
from toolsearch.definitions.jsontext import Json
from toolsearch.definitions.names import join_path

# A dict that goes to a model's SDK, whose typed dicts would not take a `dict[str, Any]`.
Item: TypeAlias = Any

SEARCH_CALL = "tool_search_call"
FUNCTION_CALLS = ("function_call", "custom_tool_call")
_LOADERS = ("tool_search_output", "additional_tools")
_ABOUT_SEARCH = {SEARCH_CALL, *_LOADERS, "compaction"}
_MAX_REMEMBERED_ITEMS = 512
# What the SDK's objects, or a plain `model_dump()` of them, hold and the API does not take back.
_NOT_INPUT = ("created_by", "parsed", "parsed_arguments")
_NEVER_NULL = ("async_", "caller", "id", "logprobs", "namespace", "status")


def field(item: Any, name: str) -> Any:
    return item.get(name) if isinstance(item, dict) else getattr(item, name, None)


def items_of(history: str | Iterable[Any]) -> list[Any]:
    """A new list. Text is a user's message, as it is to the API."""
    if isinstance(history, str):
        return [{"role": "user", "content": history}]
    if is_item(history):
        raise Refused("invalid_request", "A history is a list of items, such as a response's `output`.")
    items = list(history)
    if list in set(map(type, items)):
        raise Refused("invalid_request", "The history holds a list: add items with += and not with append.")
    return items


def is_item(value: Any) -> bool:
    return isinstance(value, dict) or hasattr(value, "model_dump")


def as_input(item: Any) -> Json:
    """An item as the API takes it back."""
    if not isinstance(item, dict):
        item = item.model_dump(mode="json", by_alias=True, exclude_unset=True, warnings=False)
    taken = {
        "async" if key == "async_" else key: value
        for key, value in item.items()
        if key not in _NOT_INPUT and (value is not None or key not in _NEVER_NULL)
    }
    if isinstance(taken.get("content"), list):
        taken["content"] = [as_input(part) for part in taken["content"]]
    return taken


def path_of(call: Any) -> str:
    """The path, or the flat name, that a `function_call` or `custom_tool_call` names."""
    return join_path(field(call, "namespace"), field(call, "name"))


def result_item(call: Any, output: str | list[Json]) -> Json:
    """The item that answers a `function_call` or `custom_tool_call`."""
    call = as_input(call)
    item = {"type": f"{call['type']}_output", "call_id": call["call_id"], "output": output}
    return item | {"caller": call["caller"]} if call.get("caller") else item


def unanswered(history: Iterable[Any]) -> list[Any]:
    """Calls that wait for the application. Ids can recur, so an output only answers what precedes it."""
    calls: dict[str, Any] = {}
    for item in history:
        kind = field(item, "type") or ""
        if kind.endswith("_output"):
            calls.pop(field(item, "call_id"), None)
        elif kind.endswith("_call") and field(item, "execution") != "server":
            calls[field(item, "call_id")] = item
    return [call for call_id, call in calls.items() if call_id]


def search_items(history: str | Iterable[Any]) -> list[Any]:
    """All that bears on a search. It spells out `field`, whose calls would be most of the client's time."""
    return [
        item
        for item in items_of(history)
        if (item.get("type") if isinstance(item, dict) else getattr(item, "type", None)) in _ABOUT_SEARCH
    ]


def definitions_in(item: Any) -> Iterator[tuple[str, Json]]:
    """The functions that an item loads, each with its path or flat name."""
    for entry in as_input(item).get("tools") or ():
        if entry.get("type") == "namespace":
            for member in entry["tools"]:
                yield f"{entry['name']}.{member['name']}", member
        elif "name" in entry:
            yield entry["name"], entry


def loads_ours(item: Any) -> bool:
    """What hosted search loaded came from the request's `tools`, not from a catalog."""
    return field(item, "type") in _LOADERS and field(item, "execution") != "server"


def withdrawn_from(item: Any, gone: Container[str]) -> Any:
    """The item less those functions, or the very same object if it has none of them."""
    if not loads_ours(item) or not any(name in gone for name, _ in definitions_in(item)):
        return item
    item = as_input(item)
    kept = []
    for entry in item["tools"]:
        if entry.get("type") != "namespace":
            if entry.get("name") not in gone:
                kept.append(entry)
        elif members := [m for m in entry["tools"] if f"{entry['name']}.{m['name']}" not in gone]:
            kept.append(entry | {"tools": members})
    return item | {"tools": kept}


class Versions:
    """Works out what a history has loaded. Comparing an item is far cheaper than hashing it again."""

    def __init__(self) -> None:
        self._known: dict[str | int, tuple[list[Json], dict[str, str]]] = {}

    def held(self, history: Sequence[Any]) -> dict[str, str]:
        """The version of each loaded function, by path or flat name."""
        if len(self._known) > _MAX_REMEMBERED_ITEMS + len(history):
            self._known = {}
        held: dict[str, str] = {}
        for item in history:
            kind = field(item, "type")
            if kind in _LOADERS:
                held |= self._versions_in(item)
            elif kind == "compaction":  # It may have dropped them, and to send one again is harmless.
                held.clear()
        return held

    def _versions_in(self, item: Any) -> dict[str, str]:
        key = field(item, "call_id") or id(item)
        tools = (item if isinstance(item, dict) else as_input(item)).get("tools") or []
        known = self._known.get(key)
        if known is None or known[0] != tools:
            # The lists are copied, since an application may withdraw a function in place.
            copied = [entry | {"tools": [*entry["tools"]]} if "tools" in entry else entry for entry in tools]
            versions = {name: version_of(definition) for name, definition in definitions_in(item)}
            known = self._known[key] = (copied, versions)
        return known[1]
