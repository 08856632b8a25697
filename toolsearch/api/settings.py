"""The server's settings. Each is read from the environment, as `TOOLSEARCH_` and its name in capitals."""

from pydantic import Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from toolsearch.definitions.limits import DEFAULT_LIMITS, Limits, limit_named
from toolsearch.errors import ToolsearchError

PREFIX = "TOOLSEARCH_"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True)

    database_url: str = Field(
        default="sqlite:///toolsearch.db",
        repr=False,
        description="`sqlite:///FILE` or `postgresql://USER:PASSWORD@HOST/NAME`.",
    )
    root_key: SecretStr | None = Field(
        default=None, description="The root key. Left out, the first start makes one and prints it once."
    )
    model: str = Field(default="default", description="`default`, `fast`, `none`, a folder or a hub name.")
    metrics_token: SecretStr | None = Field(
        default=None, description="A bearer token that opens `/metrics` and nothing else."
    )
    log_requests: bool = Field(default=True, description="Write a log line for each request.")
    record_searches: bool = Field(default=True, description="Keep the tallies that insights are made from.")
    insights_days: int = Field(
        default=14, ge=1, le=3650, description="How long those tallies, and their goals, are kept."
    )
    embedding_wait_s: float = Field(
        default=3, ge=0, description="How long a write waits for embedding before it answers 202."
    )
    database_timeout_s: float = Field(
        default=10, gt=0, description="How long to wait for a connection, a lock or a key's check before 503."
    )
    body_timeout_s: float = Field(
        default=30, gt=0, description="How long each MiB of a request body may take to arrive before 408."
    )
    cache_mib: int = Field(
        default=1024, ge=1, description="Memory for snapshots in each worker. The newest always stays."
    )
    max_body_bytes: int = Field(
        default=2**20, ge=1, description="Limit on a request body, other than a catalog or namespace."
    )
    max_catalog_bytes: int = Field(
        default=DEFAULT_LIMITS.max_catalog_bytes,
        ge=1,
        description="Limit on the body of a catalog or namespace.",
    )
    max_function_bytes: int = Field(
        default=DEFAULT_LIMITS.max_function_bytes, ge=1, description="Limit on one function."
    )
    max_schema_depth: int = Field(
        default=DEFAULT_LIMITS.max_schema_depth, ge=1, description="Limit on a schema's nesting."
    )
    max_functions: int = Field(
        default=DEFAULT_LIMITS.max_functions, ge=1, description="Limit on a project's functions."
    )
    max_goal_chars: int = Field(
        default=DEFAULT_LIMITS.max_goal_chars,
        ge=1,
        description="Limit on a goal. A model's is cut; any other is refused.",
    )
    max_searches_per_s: int = Field(
        default=1000, ge=1, description="Limit on one key's searches in each worker; then 429."
    )
    max_pending: int = Field(
        default=256,
        ge=1,
        description="Limit on requests under way in each worker, half for one tenant; then 503.",
    )

    @property
    def limits(self) -> Limits:
        return Limits(*(getattr(self, field) for field in Limits._fields))

    def past(self, limit: str, subject: str) -> str:
        """A sentence that names the limit, for an error."""
        return f"{subject} is past {limit_named(self, limit)}."


def read_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        faults = (f"{PREFIX}{str(fault['loc'][0]).upper()}: {fault['msg']}." for fault in error.errors())
        raise ToolsearchError("invalid_request", " ".join(faults)) from None
