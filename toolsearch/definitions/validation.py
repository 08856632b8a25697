"""Turns a wrong request into one error, the same from the server and from `LocalCatalog`."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from toolsearch.definitions.pointers import pointer_to
from toolsearch.definitions.text import well_formed
from toolsearch.errors import ToolsearchError

Model = TypeVar("Model", bound=BaseModel)

_MAX_FAULTS = 20
_MAX_FAULTS_READ = 1000  # Pydantic lists all or none, and a megabyte can hold enough to take seconds.


def validate(model: type[Model], value: Any) -> Model:
    try:
        return model.model_validate(value)
    except ValidationError as error:
        if (count := error.error_count()) > _MAX_FAULTS_READ:
            fault = {"loc": (), "msg": f"{count:,} of its keys or values are unknown or of the wrong type"}
            raise invalid_request([fault]) from None
        raise invalid_request(error.errors(include_input=False, include_url=False)) from None


def invalid_request(faults: Iterable[Mapping[str, Any]]) -> ToolsearchError:
    findings = [
        {"pointer": _pointer(fault["loc"]), "message": fault["msg"]} for fault in islice(faults, _MAX_FAULTS)
    ]
    message = " ".join(f"{finding['pointer'] or 'The body'}: {finding['message']}." for finding in findings)
    return ToolsearchError("invalid_request", message, findings=findings)


def _pointer(steps: Iterable[object]) -> str:
    return pointer_to(*(well_formed(str(step)[:100]) for step in steps))
