"""The README's snippets, run as they stand."""

import re
import shlex
from pathlib import Path

from openai import OpenAI

from tests.support.entries import demo_entries
from tests.support.scripted_model import search
from tests.support.server import paths_in
from tests.support.services import library_app
from toolsearch.definitions.jsontext import dumps

README = (Path(__file__).parents[2] / "README.md").read_text()


def test_the_loop(server, model):
    demo = server.new_project("demo", "demo")
    demo.publish(demo_entries())
    model.play([search("when will my parcel arrive")])
    history = [{"role": "user", "content": "Where is my parcel?"}]
    [snippet] = re.findall(r"```python\n(.*?)```", README, re.DOTALL)
    names = {"key": demo.key, "history": history, "openai": OpenAI(base_url=model.url, api_key="scripted")}
    exec(snippet.replace("http://127.0.0.1:8000", server.url), names)
    assert paths_in(history[-1]["tools"])[0] == "shipping.get_shipping_eta"


def test_the_commands(server, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("openapi.json").write_bytes(dumps(library_app().openapi()))
    printed = {}
    for line in re.findall(r"^toolsearch (\w+ .*)", README.partition("## Your own")[2], re.MULTILINE):
        arguments = shlex.split(line, comments=True)
        ran = cli(*arguments, env={"TOOLSEARCH_URL": server.url, "TOOLSEARCH_KEY": server.root_key})
        assert ran.code == 0, (line, ran.err)
        printed[arguments[0]] = ran.out
    assert "books.get_book" in printed["search"]
    assert "tsk_" in printed["keys"]
