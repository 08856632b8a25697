"""Checks a model's arguments against a function's schema, in words that the model can act on."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import Any

import jsonschema_rs

from toolsearch.client.failures import ToolError
from toolsearch.definitions.entries import Function
from toolsearch.definitions.jsontext import Json, loads
from toolsearch.definitions.schema import properties_of, required_of

_MAX_FAULTS = 8
_MAX_FAULT_CHARS = 300
_OPENS_THE_ROOT = {"additionalProperties", "patternProperties", "unevaluatedProperties", "$ref"}


def checked_arguments(function: Function, arguments: Any, *, declared_only: bool) -> Json:
    """`arguments`, given as JSON text or already parsed, if they fit. Otherwise it raises `ToolError`.

    With `declared_only`, a schema that is silent on other arguments refuses them: as keywords they could
    reach a handler's parameter that the model was never meant to set.
    """
    try:
        value = loads(arguments.strip().encode() or b"{}") if isinstance(arguments, str) else arguments
        faults = list(islice(_checker(function.definition, declared_only)(value), _MAX_FAULTS))
    except ValueError as error:
        faults = [f"they are not JSON ({error})"]
    if faults:
        raise ToolError(f"Invalid arguments: {'; '.join(faults)}. Fix them and call again.")
    checked: Json = value
    return checked


@lru_cache(maxsize=512)
def _checker(definition: bytes, declared_only: bool) -> Callable[[Any], Iterator[str]]:
    schema = loads(definition)["parameters"] | {"type": "object"}
    if declared_only and _OPENS_THE_ROOT.isdisjoint(schema):
        declared: Json = {name: {} for name in required_of(schema)} | properties_of(schema)
        schema |= {"properties": declared, "unevaluatedProperties": False}
    schema.pop("$schema", None)  # The model API reads every schema as draft 2020-12.
    with suppress(ValueError, jsonschema_rs.ReferencingError):
        quick = jsonschema_rs.Draft202012Validator(schema, offline=True, validate_formats=False)
        return lambda value: (
            _fault(error.instance_path, error.message) for error in quick.iter_errors(value)
        )

    # The model API takes any pattern that Python compiles, such as one with `\Z`; JSON Schema does not.
    import jsonschema
    import referencing

    slow = jsonschema.Draft202012Validator(schema, registry=referencing.Registry())  # It fetches nothing.
    return lambda value: (_fault(error.absolute_path, error.message) for error in slow.iter_errors(value))


def _fault(place: Iterable[str | int], message: str) -> str:
    if len(message) > _MAX_FAULT_CHARS:  # It opens with the value and ends with what is wrong.
        message = f"{message[: _MAX_FAULT_CHARS // 2]} … {message[-_MAX_FAULT_CHARS // 2 :]}"
    where = ".".join(map(str, place))[:_MAX_FAULT_CHARS]
    return f"{where}: {message}" if where else message
