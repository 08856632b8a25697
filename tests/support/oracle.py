"""What the model API refuses, written apart from `toolsearch.lint` and on another validator, to check it."""

import re
from urllib.parse import unquote

from jsonschema import Draft202012Validator

RESERVED = {
    *(
        "api_tool",
        "browser",
        "computer",
        "container",
        "file_search",
        "functions",
        "image_gen",
        "multi_tool_use",
    ),
    *(
        "python",
        "python_user_visible",
        "submodel_delegator",
        "terminal",
        "tool_search",
        "web",
        "collaboration",
    ),
}
_SHARED_KEYS = {"type", "name", "description", "defer_loading", "allowed_callers", "async"}
_KEYS = {
    "function": _SHARED_KEYS | {"parameters", "strict", "output_schema"},
    "custom": _SHARED_KEYS | {"format"},
    "namespace": {"type", "name", "description", "tools"},
}
_NOT_STRICT = {
    *(
        "allOf",
        "not",
        "if",
        "then",
        "else",
        "dependentRequired",
        "dependentSchemas",
        "oneOf",
        "propertyNames",
    ),
    *("patternProperties", "minProperties", "maxProperties", "unevaluatedProperties", "unevaluatedItems"),
    *("contains", "minContains", "maxContains", "uniqueItems"),
}
_STRICT_FORMATS = {"date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"}
_MAPS = ("properties", "patternProperties", "$defs", "definitions", "dependentSchemas")
_LISTS = ("anyOf", "oneOf", "allOf", "prefixItems")
_SINGLES = ("items", "additionalProperties", "not", "if", "then", "else", "contains", "propertyNames")
_META = Draft202012Validator(Draft202012Validator.META_SCHEMA)


def output_refusals(item):
    """For a whole `tool_search_output`."""
    faults = refusals(item["tools"])
    if set(item) != {"type", "execution", "call_id", "status", "tools"}:
        faults.append(f"the item has the keys {sorted(item)}")
    if (item["type"], item["execution"], item["status"]) != ("tool_search_output", "client", "completed"):
        faults.append("it is no completed client output")
    members = [member for entry in item["tools"] for member in entry.get("tools", [entry])]
    return faults + [f"{m['name']}: not deferred" for m in members if m.get("defer_loading") is not True]


def refusals(tools, namespace=None):
    """For a list of namespaces, functions and custom tools."""
    names = [entry.get("name") for entry in tools]
    faults = [f"{name}: repeated" for name in set(names) if names.count(name) > 1]
    for entry in tools:
        faults += (f"{entry.get('name')}: {fault}" for fault in _entry(entry, namespace))
    return faults


def _entry(entry, namespace):
    kind, name = entry.get("type"), entry.get("name")
    if kind not in _KEYS or (namespace and kind == "namespace"):
        yield f"the type {kind} cannot stand here"
        return
    yield from (f"unknown key {key}" for key in set(entry) - _KEYS[kind])
    if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name):
        yield "bad name"
    if name == namespace or (namespace is None and name in RESERVED):
        yield "reserved name"
    callers = entry.get("allowed_callers")
    if callers is not None and not (callers and set(callers) <= {"direct", "programmatic"}):
        yield "bad allowed_callers"
    if kind == "namespace":
        if not 0 < len((entry.get("description") or "").strip()) <= 1024:
            yield "bad description"
        if not 0 < len(entry.get("tools") or []) <= 9:
            yield "it needs one to nine members"
        yield from refusals(entry.get("tools") or [], name)
    elif kind == "function":
        if not isinstance(entry.get("strict"), bool):
            yield "strict is not stated"
        yield from _parameters(entry.get("parameters"), entry.get("strict"))


def _parameters(root, strict):
    if (
        not isinstance(root, dict)
        or root.get("type") != "object"
        or not isinstance(root.get("properties"), dict)
    ):
        yield "the root is no object with properties"
        return
    if not _META.is_valid(root):
        yield "the schema is not valid"
        return
    yield from (
        f"{key} at the root" for key in ("anyOf", "oneOf", "allOf", "enum", "const", "not") if key in root
    )
    for node, depth in _nodes(root, 1):
        types = node.get("type") if isinstance(node.get("type"), list) else [node.get("type")]
        if "array" in types and "items" not in node:
            yield "an array has no items"
        if any(re.search("[ <>]", node.get(key, "")) for key in ("$id", "$ref")):
            yield "a reference is no URI"
        if "$ref" in node and not _resolves(root, node["$ref"]):
            yield "a reference does not resolve"
        for pattern in [node.get("pattern", ""), *node.get("patternProperties", {})]:
            try:
                re.compile(pattern)
            except re.error:
                yield "a pattern does not compile"
        if strict:
            yield from _strict(node, types, depth)


def _strict(node, types, depth):
    yield from (f"strict refuses {key}" for key in _NOT_STRICT & set(node))
    if "object" in types or "properties" in node:
        if node.get("additionalProperties") is not False:
            yield "strict refuses an open object"
        if set(node.get("required", [])) != set(node.get("properties", {})):
            yield "strict requires every property"
        if depth > 10:
            yield "strict refuses this depth"
    if "array" in types and node.get("items") in ({}, True, None):
        yield "strict needs typed items"
    if node.get("format", "date") not in _STRICT_FORMATS:
        yield "strict refuses the format"
    if "$ref" in node and (
        len(node) > 1 or not re.fullmatch(r"#(/(\$defs|definitions)/[^/]+)?", node["$ref"])
    ):
        yield "strict refuses the reference"
    if re.search(r"\(\?<?[=!]", node.get("pattern", "")):
        yield "strict refuses lookarounds"


def _nodes(schema, depth):
    if not isinstance(schema, dict):
        return
    yield schema, depth
    for key in _MAPS:
        for child in schema.get(key, {}).values():
            yield from _nodes(child, 1 if key in ("$defs", "definitions") else depth + 1)
    for child in [*(item for key in _LISTS for item in schema.get(key, [])), *map(schema.get, _SINGLES)]:
        yield from _nodes(child, depth)


def _resolves(root, reference):
    if not reference.startswith("#/"):
        anchors = {f"#{node['$anchor']}" for node, _ in _nodes(root, 1) if "$anchor" in node}
        return reference == "#" or reference in anchors
    try:
        for step in unquote(reference[2:]).split("/"):
            root = root[int(step) if isinstance(root, list) else step.replace("~1", "/").replace("~0", "~")]
    except (LookupError, TypeError, ValueError):
        return False
    return True
