"""Turns a wrong request into one error, the same from the server and from `LocalCatalog`."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from toolsearch.definitions.wire import Options
from toolsearch.errors import ToolsearchError

Model = TypeVar("Model", bound=BaseModel)

_MAX_FAULTS = 20
_MAX_FAULTS_READ = 1000  # Pydantic lists all or none, and a megabyte can hold enough to take seconds.


class Question(BaseModel):
    model_config = ConfigDict(extra="forbid")

    goal: str = Field(pattern=r"[^\s\x00]")
    options: Options | None = None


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
        {"pointer": "".join(f"/{_printable(part)}" for part in fault["loc"]), "message": fault["msg"]}
        for fault in islice(faults, _MAX_FAULTS)
    ]
    message = " ".join(f"{finding['pointer'] or 'The body'}: {finding['message']}." for finding in findings)
    return ToolsearchError("invalid_request", message, findings=findings)


def _printable(part: object) -> str:
    return str(part)[:100].encode(errors="replace").decode().replace("~", "~0").replace("/", "~1")
