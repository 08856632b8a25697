import pytest

from tests.support.browser import Console, chromium
from tests.support.entries import demo_entries
from tests.support.server import Server


# Not for the session: Playwright keeps an event loop running, and other tests start their own.
@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def console(browser):
    """A fresh tab. Any test fails if a script throws, the policy blocks something, or a request strays."""
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    tab = Console(context)
    faults, urls = [], []
    tab.page.on("pageerror", lambda error: faults.append(str(error)))
    tab.page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    tab.page.on("request", lambda request: urls.append(request.url.partition("#")[0]))
    yield tab
    context.close()
    assert [fault for fault in faults if not fault.startswith("Failed to load resource")] == []
    assert [url for url in urls if not url.startswith("http://127.0.0.1:") or "tsk_" in url] == []


@pytest.fixture
def tools():
    return demo_entries()


@pytest.fixture
def shop(project, tools):
    project.publish(tools)
    return project


@pytest.fixture
def new_server(tmp_path):
    with Server(f"sqlite:///{tmp_path}/toolsearch.db", model="none") as running:
        yield running
