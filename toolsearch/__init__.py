"""Answers a model's `tool_search_call` with the few functions it needs."""

from importlib import import_module

TYPE_CHECKING = False  # Importing `typing` would cost more than all of this module.
if TYPE_CHECKING:
    from toolsearch.client.failures import Refused as Refused
    from toolsearch.client.failures import Unreachable as Unreachable
    from toolsearch.client.http import AsyncClient as AsyncClient
    from toolsearch.client.http import Client as Client
    from toolsearch.client.local import LocalCatalog as LocalCatalog
    from toolsearch.errors import ToolsearchError as ToolsearchError
else:
    # Every command passes through this module, so each name is imported on first use.
    _HOMES = {
        "AsyncClient": "client.http",
        "Client": "client.http",
        "LocalCatalog": "client.local",
        "Refused": "client.failures",
        "ToolsearchError": "errors",
        "Unreachable": "client.failures",
    }
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'toolsearch' has no attribute {name!r}")
        return getattr(import_module(f"toolsearch.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return [*globals(), *_HOMES]
