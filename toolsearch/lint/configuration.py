"""The `[tool.toolsearch.lint]` table of a `pyproject.toml`."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, get_args

from toolsearch.definitions.files import decode, read_bytes
from toolsearch.errors import ToolsearchError
from toolsearch.lint.policy import Levels, adjusted, all_warnings, faults_in
from toolsearch.lint.registry import Target

TARGETS: tuple[Target, ...] = get_args(Target)


class Configuration(NamedTuple):
    levels: Levels
    targets: Sequence[Target]

    def under(self, settings: Any, source: str) -> "Configuration":
        """With one more layer of settings, which `source` names in an error."""
        targets = []
        if isinstance(settings, dict):
            settings = dict(settings)
            stated = settings.pop("target", [])
            targets = stated if isinstance(stated, list) else [stated]
        faults = [message for _, message in faults_in(settings)]
        if not all(target in TARGETS for target in targets):
            faults.append(f"A target is {' or '.join(f'`{target}`' for target in TARGETS)}.")
        if faults:
            raise ToolsearchError("invalid_request", f"{source}: {' '.join(faults)}")
        return Configuration(adjusted(self.levels, settings), [*self.targets, *targets])


def configuration_for(path: Path, chosen: Path | None = None) -> Configuration:
    """From `chosen`, or the nearest `pyproject.toml` with the table: above `path`, else above here."""
    defaults = Configuration(all_warnings(), [])
    folders = [folder for start in (path.resolve(), Path.cwd()) for folder in (start, *start.parents)]
    for file in [chosen] if chosen else [folder / "pyproject.toml" for folder in folders]:
        if (chosen or file.is_file()) and (table := _table(file)) is not None:
            return defaults.under(table, f"{file}: [tool.toolsearch.lint]")
    if chosen:
        raise ToolsearchError("invalid_file", f"{chosen}: there is no [tool.toolsearch.lint] table")
    return defaults


def _table(file: Path) -> Any:
    try:
        table: Any = tomllib.loads(decode(read_bytes(file), str(file)))
    except tomllib.TOMLDecodeError as error:
        raise ToolsearchError("invalid_file", f"{file}: not valid TOML: {error}") from None
    for key in ("tool", "toolsearch", "lint"):
        table = table.get(key) if isinstance(table, dict) else None
    return table
