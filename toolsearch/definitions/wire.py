"""What a search takes: the model's call, and the application's options."""

from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, model_validator

from toolsearch.definitions.entries import DIRECT, Caller

DEFAULT_LIMIT = 8
MAX_LIMIT = 50


class Filters(BaseModel):
    """Applied before ranking. A name that matches nothing is no error."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    namespaces: list[str] | None = Field(default=None, description="Only members of these namespaces.")
    only: list[str] | None = Field(default=None, description="Only these paths.")
    read_only: bool = Field(default=False, description="Only functions that are marked as changing nothing.")
    callers: list[Caller] = Field(
        default=list(DIRECT),
        min_length=1,
        description="A function needs one of these in its `allowed_callers`.",
    )
    flat: bool = Field(default=False, description="Top-level functions under flat names, with no namespaces.")


class Options(Filters):
    model_config = ConfigDict(strict=True)

    limit: int = Field(default=DEFAULT_LIMIT, ge=1, le=MAX_LIMIT, description="Most functions in an answer.")
    max_tokens: int = Field(
        default=8000, ge=1, description="Met with fewer functions; the best is always sent."
    )
    min_score: float | None = Field(
        default=None,
        ge=0,
        le=1,
        description="Replaces the automatic cut and the no-match rule; 0 fills the limit.",
    )
    loaded: list[str] = Field(
        default=[], description="Paths or flat names that the conversation has already."
    )
    versions: dict[str, str] = Field(
        default={},
        description="The version held of each of `loaded`, so that an edited function is sent again.",
    )

    @cached_property
    def loaded_names(self) -> frozenset[str]:
        return frozenset(self.loaded)


class Call(BaseModel):
    """A client-executed `tool_search_call` item, as the model made it."""

    type: Literal["tool_search_call"]
    execution: Literal["client"] = "client"
    call_id: Annotated[str, Field(min_length=1, max_length=64, strict=True)]
    arguments: Any = None
    options: Options | None = None

    @model_validator(mode="before")
    @classmethod
    def _no_stray_options(cls, item: Any) -> Any:
        """Other unknown keys are the API's to add, but a filter that is ignored would widen the answer."""
        if isinstance(item, dict) and (stray := sorted(item.keys() & Options.model_fields.keys())):
            raise ValueError(f"put {', '.join(stray)} under `options`")
        return item


class Question(BaseModel):
    model_config = ConfigDict(extra="forbid")

    goal: str = Field(pattern=r"[^\s\x00]")
    options: Options | None = None


DEFAULT_OPTIONS = Options()
