"""The example programs and the manual's snippets, as a user would run them."""

import gc
import re
import runpy
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support.scripted_model import say_results
from tests.support.scripted_providers import call, find
from toolsearch import Client
from toolsearch.cli.demo import CATALOG

ROOT = Path(__file__).parents[2]
PARCEL = [find("when will my parcel arrive"), call("shipping.get_shipping_eta", order_id="order_42")]
INVOICE = [find("cancel an invoice"), call("billing.void_invoice", number="F-19"), say_results]
SETUP, *SNIPPETS = re.findall(r"```python\n(.*?)```", (ROOT / "docs/adapters.md").read_text(), re.DOTALL)


@pytest.fixture(scope="module", autouse=True)
def environment(server, endpoint):
    with Client(server.url, server.root_key, "demo", "demo") as root, pytest.MonkeyPatch.context() as patch:
        root.put_tenant()
        root.put_project()
        root.publish(CATALOG, wait=True)
        patch.setenv("TOOLSEARCH_URL", server.url)
        patch.setenv("TOOLSEARCH_KEY", root.create_key("search", project="demo")["key"])
        patch.setenv("OPENAI_BASE_URL", endpoint.url)
        patch.setenv("OPENAI_API_BASE", endpoint.url)
        patch.setenv("ANTHROPIC_BASE_URL", endpoint.url.removesuffix("/v1"))
        patch.setenv("OPENAI_API_KEY", "scripted")
        patch.setenv("ANTHROPIC_API_KEY", "scripted")
        yield
    gc.collect()  # Collected later, their SDK clients would try to close on another test's event loop.


def in_own_thread(program, *arguments):
    """`run_sync` leaves an event loop behind in the thread that calls it."""
    with ThreadPoolExecutor(1) as pool:
        pool.submit(program, *arguments).result()


@pytest.mark.parametrize(
    "name", ["agents_sdk", "pydantic_ai_agent", "langchain_agent", "anthropic_messages", "chat_completions"]
)
def test_example(name, endpoint, capsys):
    endpoint.play(PARCEL + INVOICE)
    in_own_thread(runpy.run_path, str(ROOT / "examples" / f"{name}.py"))
    said = capsys.readouterr().out
    assert '"arrives":"Friday"' in said and said.endswith("F-19 is void.\n")
    assert endpoint.finished
    assert endpoint.only_grows if name == "chat_completions" else endpoint.prefix_is_stable


@pytest.mark.parametrize("snippet", SNIPPETS, ids=lambda snippet: snippet.split()[1])
def test_snippet(snippet, endpoint):
    endpoint.play(INVOICE)
    in_own_thread(exec, SETUP + snippet, {})
    assert endpoint.finished and endpoint.contexts[-1].results[-1] == "F-19 is void."
