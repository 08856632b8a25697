"""Functions as the model API takes them. Their stored bytes are joined, not parsed and written again."""

from collections.abc import Iterable, Mapping

from toolsearch.definitions.entries import Function, Namespace, grouped
from toolsearch.definitions.jsontext import array, dumps, loads, with_tools


def flat_definition(function: Function, flat_names: Mapping[str, str]) -> bytes:
    return dumps(loads(function.definition) | {"name": flat_names[function.path]})


def render_namespace(namespace: Namespace, members: Iterable[bytes]) -> bytes:
    return namespace.opening + array(members) + b"}"


def render_entries(functions: Iterable[Function], flat_names: Mapping[str, str] | None) -> list[bytes]:
    if flat_names is not None:
        return [flat_definition(function, flat_names) for function in functions]
    return [
        render_namespace(namespace, [member.definition for member in members])
        if namespace
        else members[0].definition
        for namespace, members in grouped(functions)
    ]


def render_output(call_id: str, entries: Iterable[bytes]) -> bytes:
    head = {"type": "tool_search_output", "execution": "client", "call_id": call_id, "status": "completed"}
    return with_tools(head, array(entries))
