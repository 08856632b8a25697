import dataclasses
import http.server
import json
import os
import platform
import pty
import shutil
import subprocess
import sys
import termios
import threading
import time
from contextlib import suppress
from importlib.util import find_spec

import numpy as np
import pytest
from huggingface_hub import hf_hub_download

from tests.encoders.reference import SHORT, TEXTS, stored_vectors, worst_cosine
from toolsearch.errors import ToolsearchError
from toolsearch.search.encoders import load_encoder
from toolsearch.search.encoders.sources import CONFIG, MODULES, POOLING, PRESETS, PROMPTS, WEIGHTS

EMBED = f"""
import json, sys
from toolsearch.search.encoders import load_encoder
vector = load_encoder(sys.argv[1]).embed([{SHORT[0]!r}])[0]
print(json.dumps({{"vector": vector.tolist(), "modules": list(sys.modules)}}))
"""
without_extra = pytest.mark.skipif(bool(find_spec("sentence_transformers")), reason="The extra would run it.")


def start(choice, before=(), stderr=subprocess.PIPE, **env):
    command = [*before, sys.executable, "-c", EMBED, choice]
    return subprocess.Popen(command, env=os.environ | env, stdout=subprocess.PIPE, stderr=stderr, text=True)


def finish(process):
    out, err = process.communicate()
    assert process.returncode == 0, err
    return json.loads(out) | {"err": err}


def refusal(choice):
    with pytest.raises(ToolsearchError) as caught:
        load_encoder(str(choice))
    assert caught.value.code == "model_unavailable"
    for word in ("`default`", "`fast`", "folder", "`none`", "sentence-transformers"):
        assert word in caught.value.message
    return caught.value.message


@pytest.fixture
def hub(fast_files):
    """A hub on loopback that has the `fast` model while `.is_up`, and lists the `.requests` it got."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.requests.append(self.path)
            self.file = fast_files / self.path.partition(f"{PRESETS['fast'].revision}/")[2]
            if not (server.is_up and self.file.is_file()):
                return self.send_error(403)
            self.send_response(200)
            self.send_header("X-Repo-Commit", PRESETS["fast"].revision)
            self.send_header("ETag", self.file.resolve().name)
            self.send_header("Content-Length", str(self.file.stat().st_size))
            return self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            if server.is_up and self.file.is_file():
                self.wfile.write(self.file.read_bytes())

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.is_up, server.url = [], True, f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_the_environment_chooses_unless_the_caller_does(monkeypatch, encoders):
    monkeypatch.setenv("TOOLSEARCH_MODEL", " None ")
    assert load_encoder() is None
    assert load_encoder("FAST").id == encoders["fast"].id != encoders["default"].id


def test_the_first_start_downloads_and_later_ones_need_no_network(hub, cache, tmp_path, encoders):
    env = {"HF_ENDPOINT": hub.url, "HF_HUB_CACHE": str(tmp_path / "hub")}
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    process = start("fast", stderr=terminal, **env)
    os.close(terminal)
    shown = b""
    with (
        os.fdopen(screen, "rb", buffering=0) as lines,
        suppress(OSError),
    ):  # Linux ends a terminal with an error.
        for line in lines:
            shown += line
    first = finish(process)
    assert b"model.safetensors: 100%" in shown
    assert all("/resolve/" in path for path in hub.requests)

    hub.requests.clear()
    shutil.rmtree(tmp_path / "hub")
    later = finish(start("fast", **env))
    assert (hub.requests, later["err"]) == ([], "")
    assert not {"onnx", "huggingface_hub", "torch"} & set(later["modules"])
    assert first["vector"] == later["vector"] == encoders["fast"].embed(SHORT[:1])[0].tolist()


def test_a_model_that_cannot_be_downloaded_stops_the_start(hub, cache, tmp_path):
    hub.is_up = False
    process = start("fast", HF_ENDPOINT=hub.url, HF_HUB_CACHE=str(tmp_path / "hub"))
    last_line = process.communicate()[1].splitlines()[-1]
    assert "'fast' cannot be loaded" in last_line
    assert "`none`" in last_line


def test_files_with_another_hash_are_refused(cache, monkeypatch):
    monkeypatch.setitem(PRESETS, "fast", dataclasses.replace(PRESETS["fast"], fingerprint="0" * 64))
    assert "wrong SHA-256" in refusal("fast")


def test_after_a_killed_start_simultaneous_ones_prepare_once(cache):
    killed = start("fast")
    while not list(cache.glob("models/*.partial/*")):
        assert killed.poll() is None
        time.sleep(0.005)
    killed.kill()
    killed.communicate()
    results = [finish(process) for process in [start("fast") for _ in range(3)]]
    assert sum("Preparing" in result["err"] for result in results) == 1
    assert results[0]["vector"] == results[1]["vector"] == results[2]["vector"]


def test_damaged_files_are_prepared_again(cache, encoders):
    folder = cache / "models" / load_encoder("fast").id
    os.truncate(folder / "graph.onnx", 1000)
    assert np.array_equal(load_encoder("fast").embed(SHORT), encoders["fast"].embed(SHORT))


def test_a_cache_that_cannot_be_written_is_named(cache):
    cache.touch()
    message = refusal("fast")
    assert str(cache) in message
    assert "TOOLSEARCH_CACHE_DIR" in message


@pytest.mark.skipif(platform.machine() != "x86_64" or not shutil.which("valgrind"), reason="Needs Valgrind.")
def test_vectors_are_right_on_a_cpu_without_vnni(encoders):
    """Valgrind's virtual CPU ends at AVX2. With signed weights, the cosine there is 0.98."""
    vector = finish(start("default", before=["valgrind", "--tool=none", "--quiet"]))["vector"]
    assert worst_cosine(np.array([vector]), stored_vectors("default", "embed")[:1]) >= 0.999


def test_a_copy_of_a_preset_is_that_model(model_folder, encoders):
    encoder = load_encoder(str(model_folder()))
    assert encoder.id == encoders["fast"].id
    assert np.array_equal(encoder.embed(SHORT), encoders["fast"].embed(SHORT))


def test_any_other_folder_has_its_own_id_and_is_not_rounded(model_folder, encoders):
    encoder = load_encoder(str(model_folder({POOLING: {"pooling_mode": "mean"}})))
    assert encoder.id != encoders["fast"].id
    assert worst_cosine(encoder.embed(TEXTS), stored_vectors("fast", "embed")) >= 0.99999


def test_a_folder_with_an_onnx_export_is_run_as_it_is(model_folder, encoders):
    folder = model_folder()
    (folder / WEIGHTS).unlink()
    (folder / "model.onnx").symlink_to(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"))
    exported = load_encoder(str(folder))
    assert worst_cosine(exported.embed(TEXTS), stored_vectors("fast", "embed")) >= 0.99999
    assert np.array_equal(exported.word_vectors(["parcel"]), encoders["fast"].word_vectors(["parcel"]))

    (folder / POOLING).unlink()
    (folder / POOLING).write_text('{"pooling_mode_cls_token": true}')
    first_token = load_encoder(str(folder)).embed(SHORT)
    (folder / WEIGHTS).symlink_to(PRESETS["fast"].fetch() / WEIGHTS)
    assert worst_cosine(first_token, load_encoder(str(folder)).embed(SHORT)) >= 0.99999
    assert worst_cosine(first_token, exported.embed(SHORT)) < 0.9


@without_extra
@pytest.mark.parametrize(
    ("replaced", "cause"),
    [
        ({CONFIG: {"model_type": "mpnet"}}, "its architecture is mpnet"),
        ({POOLING: {"pooling_mode_max_tokens": True}}, "its pooling is max_tokens"),
        ({MODULES: [{"type": "sentence_transformers.models.Dense"}]}, "it has a Dense module"),
        ({PROMPTS: {"prompts": {"query": "query: "}}}, "it takes prompts"),
    ],
)
def test_a_folder_that_we_would_run_wrongly_is_refused(model_folder, replaced, cause):
    assert f"{cause}, so it needs the sentence-transformers extra" in refusal(model_folder(replaced))


@without_extra
def test_what_is_no_model_is_refused_with_the_cause(tmp_path):
    assert "neither model.safetensors nor model.onnx" in refusal(tmp_path)
    assert "is not a folder" in refusal(tmp_path / "missing")
    assert "needs the sentence-transformers extra" in refusal("intfloat/e5-small-v2")
