"""Checks a model's arguments against a function's schema, in words that the model can act on."""

import re
from contextlib import suppress
from functools import lru_cache, partial
from itertools import islice
from typing import Any

import jsonschema_rs

from toolsearch.client.failures import ToolError
from toolsearch.definitions.entries import Function
from toolsearch.definitions.jsontext import Json, loads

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
        validator = _validator(function.definition, declared_only)
        faults = [_fault(error) for error in islice(validator.iter_errors(value), _MAX_FAULTS)]
    except ValueError as error:
        faults = [f"they are not JSON ({error})"]
    if faults:
        raise ToolError(f"Invalid arguments: {'; '.join(faults)}. Fix them and call again.")
    checked: Json = value
    return checked


class _PythonPattern:
    """The model API takes any pattern that Python compiles, such as one with `\\Z`; JSON Schema does not."""

    def __init__(self, parent_schema: Json, value: Any, schema_path: list[str | int]) -> None:
        self._pattern = re.compile(value)

    def validate(self, instance: Any) -> None:
        if isinstance(instance, str) and not self._pattern.search(instance):
            raise ValueError(f"it does not match {self._pattern.pattern}")


@lru_cache(maxsize=512)
def _validator(definition: bytes, declared_only: bool) -> jsonschema_rs.Validator:
    schema = loads(definition)["parameters"] | {"type": "object"}
    if declared_only and _OPENS_THE_ROOT.isdisjoint(schema):
        declared = {name: {} for name in schema.get("required") or ()} | (schema.get("properties") or {})
        schema |= {"properties": declared, "unevaluatedProperties": False}
    schema.pop("$schema", None)  # The model API reads every schema as draft 2020-12.
    build = partial(jsonschema_rs.Draft202012Validator, schema, offline=True, validate_formats=False)
    with suppress(ValueError, jsonschema_rs.ReferencingError):
        return build()
    try:
        return build(keywords={"pattern": _PythonPattern})
    except (ValueError, jsonschema_rs.ReferencingError) as error:
        raise RuntimeError(
            f"Its schema cannot be compiled, so no arguments can be checked: {error}"
        ) from None


def _fault(error: jsonschema_rs.ValidationError) -> str:
    message = error.message
    if len(message) > _MAX_FAULT_CHARS:  # It opens with the value and ends with what is wrong.
        message = f"{message[: _MAX_FAULT_CHARS // 2]} … {message[-_MAX_FAULT_CHARS // 2 :]}"
    where = ".".join(map(str, error.instance_path))[:_MAX_FAULT_CHARS]
    return f"{where}: {message}" if where else message
