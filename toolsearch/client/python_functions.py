"""A catalog entry and a handler from a typed Python function."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from typing import Any

import docstring_parser
from pydantic import PydanticUserError, TypeAdapter, ValidationError
from pydantic.json_schema import GenerateJsonSchema

from toolsearch.client.catalog_source import Entry, PythonFunction
from toolsearch.client.failures import Refused, ToolError
from toolsearch.definitions.entries import EXTENSION
from toolsearch.definitions.jsontext import Json, dumps

_BY_POSITION = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.VAR_POSITIONAL)


class _ForModels(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False  # A title would only repeat the name, in tokens that every turn pays for.

    def tuple_schema(self, schema: Any) -> Json:
        return {"items": {}} | super().tuple_schema(schema)  # The API refuses an array without `items`.


def function(
    target: Callable[..., Any],
    *,
    name: str | None = None,
    description: str | None = None,
    read_only: bool = False,
    examples: Sequence[str] = (),
    requires: Sequence[str] = (),
    **entry_keys: Any,
) -> PythonFunction:
    """Describes `target` by its signature and docstring. A bare function in a catalog is read the same way.

    Other keywords, such as `defer_loading` or `allowed_callers`, go on the entry.
    """
    arguments, parameters = _arguments_of(target)
    docstring = docstring_parser.parse(inspect.getdoc(target) or "")
    for documented in docstring.params:
        if documented.description and documented.arg_name in parameters["properties"]:
            parameters["properties"][documented.arg_name].setdefault("description", documented.description)
    entry = {"type": "function", "name": name or target.__name__}
    if summary := description or (docstring.description or "").strip():
        entry["description"] = summary
    ours = {"read_only": read_only, "examples": examples, "requires": requires}
    ours = {key: value for key, value in ours.items() if value}

    def handler(**given: Any) -> Any:
        try:
            typed = arguments.validate_json(dumps(given))
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
            raise ToolError(f"Invalid arguments: {'; '.join(faults)}. Fix them and call again.") from None
        return target(**typed)

    extension = {EXTENSION: ours} if ours else {}
    return PythonFunction(entry | {"parameters": parameters} | entry_keys | extension, handler)


def namespace(name: str, description: str, tools: Iterable[Entry]) -> Json:
    """A namespace of Python functions or entries."""
    return {"type": "namespace", "name": name, "description": description, "tools": list(tools)}


def _arguments_of(target: Callable[..., Any]) -> tuple[TypeAdapter[Json], Json]:
    """What turns JSON into its keyword arguments, without calling it, and their schema."""
    if not inspect.isroutine(target):  # The model could override what a `partial` has bound.
        raise Refused("invalid_catalog", f"A {type(target).__name__} is not a function or a method.")
    if any(parameter.kind in _BY_POSITION for parameter in inspect.signature(target).parameters.values()):
        raise Refused("invalid_catalog", f"{target.__name__} must take all its arguments by keyword.")

    @wraps(target)
    def collect(**typed: Any) -> Json:
        return typed

    try:
        arguments: TypeAdapter[Json] = TypeAdapter(collect, module=target.__module__)  # type: ignore[arg-type]
        schema = arguments.json_schema(schema_generator=_ForModels)
    except (PydanticUserError, NameError) as error:
        reason = str(error).splitlines()[0]
        raise Refused("invalid_catalog", f"{target.__name__} has no JSON schema: {reason}") from None
    return arguments, schema
