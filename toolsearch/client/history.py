"""Reads a Responses conversation, whose items are dicts or the SDK's objects."""

from collections.abc import Container, Iterable, Iterator, Sequence
from typing import Any, TypeAlias

from toolsearch.definitions.entries import version_of, without
from toolsearch.definitions.jsontext import Json
from toolsearch.definitions.names import join_path

# A dict that goes to a model's SDK, whose typed dicts would not take a `dict[str, Any]`.
Item: TypeAlias = Any

SEARCH_CALL = "tool_search_call"
FUNCTION_CALLS = ("function_call", "custom_tool_call")
_LOADERS = ("tool_search_output", "additional_tools")
_MAX_REMEMBERED = 4096


def field(item: Any, name: str) -> Any:
    return item.get(name) if isinstance(item, dict) else getattr(item, name, None)


def as_input(item: Any) -> Json:
    """An item as the API takes it back."""
    if not isinstance(item, dict):
        item = item.model_dump(mode="json", by_alias=True, exclude_unset=True, warnings=False)
    return without(item, "created_by", "parsed_arguments")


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
        if call_id := field(item, "call_id"):
            kind = field(item, "type") or ""
            if kind.endswith("_output"):
                calls.pop(call_id, None)
            elif kind.endswith("_call") and field(item, "execution") != "server":
                calls[call_id] = item
    return list(calls.values())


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
    """Works out what a history has loaded. Comparing a definition is far cheaper than hashing it again."""

    def __init__(self) -> None:
        self._known: dict[str, tuple[Json, str]] = {}

    def held(self, history: Sequence[Any]) -> dict[str, str]:
        """The version of each loaded function, by path or flat name."""
        latest: dict[str, Json] = {}
        for item in history:
            kind = field(item, "type")
            if kind in _LOADERS:
                latest.update(definitions_in(item))
            elif kind == "compaction":  # It may have dropped them, and to send one again is harmless.
                latest.clear()
        if len(self._known) > _MAX_REMEMBERED + len(latest):
            self._known = {}
        return {name: self._version(name, definition) for name, definition in latest.items()}

    def _version(self, name: str, definition: Json) -> str:
        known = self._known.get(name)
        if known is None or (known[0] is not definition and known[0] != definition):
            known = self._known[name] = (definition, version_of(definition))
        return known[1]
