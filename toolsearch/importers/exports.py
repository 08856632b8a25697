"""One flat-named Responses entry as another API's tool, and a call's arguments back again."""

from typing import Any, Literal

from toolsearch.definitions.entries import filled_in
from toolsearch.definitions.jsontext import Json
from toolsearch.definitions.values import picked, without
from toolsearch.importers.key_renames import with_legal_keys, with_original_keys

TEXT_ARGUMENT = "input"


def as_function(definition: Json) -> Json:
    """A `function` entry, filled in. A `custom` tool's text becomes the one argument `input`."""
    if definition["type"] == "function":
        return filled_in(definition, deferred=False)
    text: Json = {"type": "string", "description": "The tool's whole input, as free text."}
    if (grammar := definition.get("format") or {}).get("type") == "grammar":
        text["description"] = (
            f"The tool's whole input. It must fit this {grammar['syntax']} grammar:\n{grammar['definition']}"
        )
    parameters = {"type": "object", "properties": {TEXT_ARGUMENT: text}, "required": [TEXT_ARGUMENT]}
    kept = without(definition, "format")
    return filled_in(kept | {"type": "function", "parameters": parameters}, deferred=False)


def _named(function: Json) -> Json:
    return {key: function[key] for key in ("name", "description") if function.get(key)}


def to_chat(definition: Json) -> Json:
    """A Chat Completions tool. Few compatible providers have custom tools, so each is a function."""
    function = as_function(definition)
    stated = {"parameters": function["parameters"], "strict": function["strict"]}
    return {"type": "function", "function": _named(function) | stated}


def to_anthropic(definition: Json) -> Json:
    """An Anthropic tool. `strict` and `allowed_callers` mean other things there, and are left out."""
    function = as_function(definition)
    deferred = {"defer_loading": True} if function["defer_loading"] else {}
    return _named(function) | {"input_schema": with_legal_keys(function["parameters"])} | deferred


def to_agents(definition: Json) -> Json:
    """A function for the Agents API, which requires a description."""
    function = as_function(definition)
    described = {"description": function.get("description") or function["name"].replace("_", " ")}
    kept = picked(function, "parameters", "defer_loading", "async")
    return {"type": "function", "name": function["name"]} | described | kept


def original_input(definition: Json, arguments: Any, target: Literal["chat", "anthropic", "agents"]) -> Any:
    """A call's parsed arguments as the unconverted `definition` takes them: for a `custom` tool, its text.

    Arguments of the wrong shape come back as they are, for the caller's validation to refuse.
    """
    if definition["type"] == "custom":
        text = arguments.get(TEXT_ARGUMENT) if isinstance(arguments, dict) else None
        return text if isinstance(text, str) else arguments
    if target == "anthropic":
        return with_original_keys(definition.get("parameters") or {}, arguments)
    return arguments
