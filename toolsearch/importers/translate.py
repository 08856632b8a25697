"""Any supported document as Responses entries. Its faults stay in, for `lint` and `import` to find."""

import re
from typing import Any

from toolsearch.definitions.entries import EXTENSION
from toolsearch.definitions.files import Document
from toolsearch.definitions.jsontext import Json
from toolsearch.definitions.values import mapping, picked, without
from toolsearch.importers.naming import file_label, label_from
from toolsearch.importers.openapi import is_openapi, translate_openapi
from toolsearch.importers.servers import configured_servers
from toolsearch.importers.translated import Translated

ENTRY_TYPES = ("namespace", "function", "custom")
_DATED_TYPE = re.compile(r".*_\d{8}")  # Anthropic's built-in tools, which have names.


def translate(document: Document, *, label: str | None = None, namespace: str | None = None) -> Translated:
    """The format is told from the content. `label` names the source, and `namespace` takes all its tools."""
    value = document.value
    if is_openapi(value):
        title = mapping(value.get("info")).get("title")
        translated = Translated(document, label or file_label(document.name, title), namespace)
        translate_openapi(translated)
        return translated
    if configured_servers(value) is not None:
        return Translated(document, file_label(document.name))  # It holds no definitions.

    pointer = ""
    if isinstance(value, dict) and isinstance(value.get("result"), dict):  # A whole JSON-RPC response.
        pointer, value = "/result", value["result"]
    wrapper = mapping(value)
    if not label:
        server = mapping(wrapper.get("serverInfo")).get("name")
        label = label_from(server) if server and isinstance(server, str) else file_label(document.name)
    translated = Translated(document, label, namespace)
    translated.describe(None, wrapper.get("instructions"))
    if wrapper.get("nextCursor"):
        translated.notes.append(
            "This is one page of a longer list; import the live server to get every tool."
        )

    if wrapper.get("type") in ENTRY_TYPES or "inputSchema" in wrapper or "input_schema" in wrapper:
        _add(translated, value, pointer, among_mcp=False)
    elif isinstance(value, list) or "tools" in wrapper:
        tools, pointer = (wrapper["tools"], f"{pointer}/tools") if wrapper else (value, pointer)
        translated.origins[""] = pointer
        if not isinstance(tools, list):
            translated.entries = tools
            return translated
        among_mcp = pointer.startswith("/result") or "serverInfo" in wrapper or any(map(_is_mcp, tools))
        translated.kind = "mcp" if (among_mcp or not tools) and not wrapper.get("nextCursor") else None
        for index, entry in enumerate(tools):
            _add(translated, entry, f"{pointer}/{index}", among_mcp)
    else:
        raise document.error(
            "",
            "This is not a catalog, a tool list, an MCP `tools/list` result or an OpenAPI "
            "document. Expected a list, or an object with `tools`, `openapi` or `swagger`.",
        )
    return translated


def is_built_in(entry: Any) -> bool:
    """Whether the vendor runs this tool. An unknown type with a name is more likely a slip of the pen."""
    kind = entry.get("type") if isinstance(entry, dict) else None
    if not isinstance(kind, str) or kind in (*ENTRY_TYPES, "mcp"):
        return False
    return (
        bool(_DATED_TYPE.fullmatch(kind))
        or kind.startswith("tool_search")
        or not {"name", "function"} & set(entry)
    )


def _is_mcp(entry: Any) -> bool:
    """The Python SDK's dumps spell the schema's key as Anthropic does, but have annotations."""
    return isinstance(entry, dict) and (
        "inputSchema" in entry or {"input_schema", "annotations"} <= entry.keys()
    )


def _add(translated: Translated, entry: Any, pointer: str, among_mcp: bool) -> None:
    if not isinstance(entry, dict):
        translated.add(entry, {"": pointer})
        return
    kind = entry.get("type")
    has_schema = "input_schema" in entry or "parameters" in entry
    if "type" not in entry and (_is_mcp(entry) or (among_mcp and not has_schema)):
        _add_mcp(translated, entry, pointer)
    elif kind in (None, "custom") and "input_schema" in entry:
        _add_anthropic(translated, entry, pointer)
    elif kind in ("function", "custom") and isinstance(entry.get(kind), dict):
        _add_chat(translated, entry, pointer)
    else:
        translated.add(entry, {"": pointer})


def _add_mcp(translated: Translated, tool: Json, pointer: str) -> None:
    hints = mapping(tool.get("annotations"))
    entry = {"type": "function", **picked(tool, "name", "description")}
    if not entry.get("description") and isinstance(title := tool.get("title") or hints.get("title"), str):
        entry["description"] = title
    origins = {"": pointer}
    for key, spellings in {
        "parameters": ("inputSchema", "input_schema"),
        "output_schema": ("outputSchema", "output_schema"),
    }.items():
        for spelling, schema in picked(tool, *spellings).items():
            entry[key] = schema
            origins[f"/{key}"] = f"{pointer}/{spelling}"
    ours: Json = {"source": {"type": "mcp", "server": translated.label, "tool": tool.get("name")}}
    if hints.get("readOnlyHint", hints.get("read_only_hint")) is True:
        # The source keeps the hint, so that a later import can tell it from the author's own word.
        ours = {"read_only": True, "source": ours["source"] | {"read_only_hint": True}}
    translated.add_member(None, entry | {"strict": False, EXTENSION: ours}, origins)


def _add_anthropic(translated: Translated, tool: Json, pointer: str) -> None:
    entry = {"type": "function", **picked(tool, "name", "description"), "parameters": tool["input_schema"]}
    entry |= {"strict": False, **picked(tool, "defer_loading", "allowed_callers", EXTENSION)}
    if isinstance(callers := entry.get("allowed_callers"), list):
        ours = ["programmatic" if str(caller).startswith("code_execution") else caller for caller in callers]
        entry["allowed_callers"] = [caller for index, caller in enumerate(ours) if caller not in ours[:index]]
    kept = {*entry, "input_schema"} - {"strict", "parameters"}
    if dropped := [key for key in tool if key not in kept and tool[key]]:
        translated.notes.append(
            f"{tool.get('name')}: left out what only Anthropic reads: {', '.join(dropped)}."
        )
    translated.add(entry, {"": pointer, "/parameters": f"{pointer}/input_schema"})


def _add_chat(translated: Translated, tool: Json, pointer: str) -> None:
    kind = tool["type"]
    outer = without(tool, kind)
    entry = {"type": kind} | tool[kind] | outer
    if kind == "function" and entry.get("strict") is None:
        entry["strict"] = False  # The default there.
    text_format = entry.get("format")
    if isinstance(text_format, dict) and isinstance(text_format.get("grammar"), dict):
        entry["format"] = {"type": "grammar", **text_format["grammar"]}
    translated.add(entry, {"": f"{pointer}/{kind}"} | {f"/{key}": f"{pointer}/{key}" for key in outer})
