"""Answers a model's `tool_search_call` with the few functions it needs."""

TYPE_CHECKING = False  # Importing `typing` would cost more than all of this module.
if TYPE_CHECKING:
    from toolsearch.client.catalog_source import handlers_of as handlers_of
    from toolsearch.client.dispatch import AsyncDispatcher as AsyncDispatcher
    from toolsearch.client.dispatch import Dispatcher as Dispatcher
    from toolsearch.client.failures import Refused as Refused
    from toolsearch.client.failures import ToolError as ToolError
    from toolsearch.client.failures import Unreachable as Unreachable
    from toolsearch.client.http import AsyncClient as AsyncClient
    from toolsearch.client.http import Client as Client
    from toolsearch.client.local import LocalCatalog as LocalCatalog
    from toolsearch.client.loop import AsyncConversation as AsyncConversation
    from toolsearch.client.loop import Conversation as Conversation
    from toolsearch.client.python_functions import function as function
    from toolsearch.client.python_functions import namespace as namespace
    from toolsearch.client.sources import http_handler as http_handler
    from toolsearch.client.sources import mcp_handler as mcp_handler
    from toolsearch.errors import ToolsearchError as ToolsearchError
else:
    # Every command passes through this module, so each name is imported on first use.
    _HOMES = {
        "AsyncClient": "client.http",
        "AsyncConversation": "client.loop",
        "AsyncDispatcher": "client.dispatch",
        "Client": "client.http",
        "Conversation": "client.loop",
        "Dispatcher": "client.dispatch",
        "LocalCatalog": "client.local",
        "Refused": "client.failures",
        "ToolError": "client.failures",
        "ToolsearchError": "errors",
        "Unreachable": "client.failures",
        "function": "client.python_functions",
        "handlers_of": "client.catalog_source",
        "http_handler": "client.sources",
        "mcp_handler": "client.sources",
        "namespace": "client.python_functions",
    }
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> object:
        from importlib import import_module

        if name not in _HOMES:
            raise AttributeError(f"module 'toolsearch' has no attribute {name!r}")
        return getattr(import_module(f"toolsearch.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return [*globals(), *_HOMES]
