"""From the bytes of a catalog or namespace to a revision or a plan. Large ones are worked on apart."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from toolsearch.api.isolation import in_own_process
from toolsearch.catalog import edits
from toolsearch.catalog.publishing import Edit, Published, Publisher
from toolsearch.definitions.files import parse_document
from toolsearch.definitions.jsontext import Json, parse_body
from toolsearch.definitions.limits import Limits
from toolsearch.errors import ToolsearchError

T = TypeVar("T")

_LARGE_BYTES = 2 * 2**20  # From here, starting a process costs less than the work.
_LEAST_BYTES_PER_VALUE = 8
_VALUES_ALWAYS_ALLOWED = 2**20


def parse_entries(body: bytes, is_yaml: bool, limits: Limits) -> Any:
    """Parsed, a body of tiny values such as `[[],[],...]` would take thirty times its size."""
    most = max(limits.max_catalog_bytes // _LEAST_BYTES_PER_VALUE, _VALUES_ALWAYS_ALLOWED)
    if len(body) > most and sum(body.count(mark) for mark in b",[{\n") > most:
        message = f"The body has more than {most:,} values, an eighth of TOOLSEARCH_MAX_CATALOG_BYTES."
        raise ToolsearchError("too_large", message)
    return parse_document(body, "body.yaml").value if is_yaml else parse_body(body)


@dataclass(frozen=True)
class Upload:
    publisher: Publisher
    limits: Limits
    body: bytes
    is_yaml: bool
    namespace: str | None  # None for a whole catalog.

    def publish(self) -> Published:
        return self._run(self._publish)

    def plan(self) -> Json:
        return self._run(self._plan)

    def _run(self, work: Callable[[], T]) -> T:
        return in_own_process(work) if len(self.body) > _LARGE_BYTES else work()

    def _publish(self) -> Published:
        return self.publisher.publish(self._edit())

    def _plan(self) -> Json:
        changes, findings = self.publisher.plan(self._edit())
        return {
            "revision": self.publisher.access.project.revision,
            "changes": [change._asdict() for change in changes],
            "findings": [finding._asdict() for finding in findings],
        }

    def _edit(self) -> Edit:
        grant, value = self.publisher.access.key.grant, parse_entries(self.body, self.is_yaml, self.limits)
        if self.namespace is not None:
            return edits.put_namespace(grant, self.namespace, value, self.limits)
        if isinstance(value, list):
            return edits.replace_catalog(grant, value, "", self.limits)
        # Anything but a list under `tools` is an error, so only a real list can empty a catalog.
        entries = value.get("tools") if isinstance(value, dict) else None
        return edits.replace_catalog(grant, entries, "/tools", self.limits)
