import socket

import agents
import pytest

from tests.adapters.shop import CATALOG
from tests.support.scripted_providers import ScriptedProviders


@pytest.fixture(scope="module")
def endpoint():
    agents.set_tracing_disabled(True)
    with pytest.MonkeyPatch.context() as patch, ScriptedProviders() as endpoint:
        patch.setenv("OPENAI_AGENTS_DISABLE_TRACING", "1")
        patch.setenv("LANGSMITH_TRACING", "false")
        yield endpoint


@pytest.fixture(scope="module")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="module")
async def one_loop():
    """Keeps the event loop, and the connections made on it, for a whole module."""
    from tests.adapters.drivers import ASYNC_HTTP

    yield
    await ASYNC_HTTP._transport.aclose()


@pytest.fixture(scope="module")
def shop(server):
    """A project with the catalog, for tests that do not change it."""
    project = server.new_project()
    project.publish(CATALOG)
    return project


@pytest.fixture
def closed_url():
    """A port of our own on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"
