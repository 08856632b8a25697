"""What the Responses API refuses in a request's items. `oracle` holds the rules for definitions."""

from collections import Counter

from tests.support.oracle import refusals

_CALL_KEYS = {"type", "id", "call_id", "name", "namespace", "caller", "async", "status"}
_RESULT_KEYS = {"type", "id", "call_id", "output", "caller", "status"}
_SEARCH_KEYS = {"type", "id", "call_id", "execution", "status"}
_KEYS = {
    "message": {"type", "id", "role", "content", "status", "phase"},
    "reasoning": {"type", "id", "summary", "content", "encrypted_content", "status"},
    "compaction": {"type", "id", "encrypted_content"},
    "tool_search_call": _SEARCH_KEYS | {"arguments"},
    "tool_search_output": _SEARCH_KEYS | {"tools"},
    "additional_tools": {"type", "id", "role", "tools"},
    "function_call": _CALL_KEYS | {"arguments"},
    "custom_tool_call": _CALL_KEYS | {"input"},
    "function_call_output": _RESULT_KEYS | {"name", "namespace"},
    "custom_tool_call_output": _RESULT_KEYS,
    "program": {"type", "id", "call_id", "code", "fingerprint"},
    "program_output": {"type", "id", "call_id", "result", "status"},
}
_ANSWERS = {
    "tool_search_output": "tool_search_call",
    "function_call_output": "function_call",
    "custom_tool_call_output": "custom_tool_call",
}
_ID_PREFIXES = {"tool_search_call": "tsc_", "function_call": "fc_"}
_LOADERS = ("tool_search_output", "additional_tools")


class Refusal(Exception):
    def __init__(self, message, code=None):
        super().__init__(message)
        self.message = message
        self.code = code


def loaded_entries(items):
    return [entry for item in items if item.get("type") in _LOADERS for entry in item["tools"]]


def check_request(tools, items, issued, refuse_repeated_namespace):
    """Raises for the first fault, as the API does. `issued` holds the model's own calls by `call_id`."""
    for fault in _faults(tools, items, issued):
        raise Refusal(fault)
    if refuse_repeated_namespace:
        names = Counter(
            entry["name"] for entry in tools + loaded_entries(items) if entry["type"] == "namespace"
        )
        if repeated := [name for name, uses in names.items() if uses > 1]:
            raise Refusal(f"Duplicate namespace name '{repeated[0]}'.")


def _faults(tools, items, issued):
    yield from _declaration_faults(tools)
    for number, item in enumerate(items):
        for fault in _item_faults(item, issued.get(item.get("call_id"), {})):
            yield f"input[{number}]: {fault}"
    yield from _pairing_faults(items)


def _declaration_faults(tools):
    searches = [tool for tool in tools if tool["type"] == "tool_search"]
    entries = [tool for tool in tools if tool["type"] in ("function", "custom", "namespace")]
    deferred = any(member.get("defer_loading") for entry in entries for member in entry.get("tools", [entry]))
    if len(searches) > 1:
        yield "Only one tool_search may be declared."
    if deferred and not searches:
        yield "Deferred tools require tools.tool_search."
    for search in searches:
        if unknown := search.keys() - {"type", "execution", "description", "parameters"}:
            yield f"Unknown parameter: {sorted(unknown)} in tool_search."
        if search.get("execution") == "client" and not (
            search.get("description") and search.get("parameters")
        ):
            yield "A client-executed tool_search needs a description and parameters."
        if search.get("execution") != "client" and not deferred:
            yield "A hosted tool_search requires a deferred tool."
    yield from refusals(entries)


def _item_faults(item, original):
    kind = item.get("type", "message")
    if unknown := item.keys() - _KEYS.get(kind, item.keys()):
        yield f"Unknown parameter: {sorted(unknown)}."
    if item.get("id") and not item["id"].startswith(_ID_PREFIXES.get(kind, "")):
        yield f"Invalid id '{item['id']}' for a {kind}."
    if kind in _LOADERS:
        yield from refusals(item["tools"])
    if kind == "additional_tools" and not item["tools"]:
        yield "additional_tools must load something."
    if kind == "program" and not item.get("fingerprint"):
        yield "A program needs its fingerprint."
    if kind in ("function_call", "custom_tool_call"):
        if original and item.get("namespace") != original.get("namespace"):
            yield f"Missing namespace for {kind} '{item['name']}'."
    elif kind in ("function_call_output", "custom_tool_call_output"):
        if not isinstance(item.get("output"), str | list):
            yield "output must be a string or a list."
        if original and item.get("caller") != original.get("caller"):
            yield "The output's caller differs from its call's."


def _pairing_faults(items):
    waiting, programs = set(), set()
    for item in items:
        kind, call_id = item.get("type"), item.get("call_id")
        if item.get("execution") == "server":
            continue
        if kind == "program":
            programs.add(call_id)
        elif kind in _ANSWERS.values():
            waiting.add((kind, call_id))
        elif kind in _ANSWERS:
            if (_ANSWERS[kind], call_id) not in waiting:
                yield f"No {_ANSWERS[kind]} is waiting for the output {call_id}."
            waiting.discard((_ANSWERS[kind], call_id))
        caller = item.get("caller") or {}
        if caller.get("type") == "program" and caller["caller_id"] not in programs:
            yield f"No program found for {caller['caller_id']}."
    for kind, call_id in sorted(waiting):
        yield f"No tool output found for {kind.replace('_', ' ')} {call_id}."
