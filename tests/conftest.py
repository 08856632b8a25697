import io
import sys
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple

import pytest

from tests.support.server import Server


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with Server(f"sqlite:///{tmp_path_factory.mktemp('server')}/toolsearch.db") as running:
        yield running


@pytest.fixture
def project(server):
    return server.new_project()


@pytest.fixture(scope="session")
def fast_encoder():
    from toolsearch.search.encoders import load_encoder

    return load_encoder("fast")


class Ran(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def cli():
    """Runs the command line in this process, with the `fast` model unless `env` names another."""
    from toolsearch.cli.main import main

    def run(*arguments, env=None, input=None):
        out, err = (io.TextIOWrapper(io.BytesIO(), encoding="utf-8", write_through=True) for _ in range(2))
        code = 0
        with pytest.MonkeyPatch.context() as patch, redirect_stdout(out), redirect_stderr(err):
            for name, value in ({"TOOLSEARCH_MODEL": "fast"} | (env or {})).items():
                patch.setenv(name, value)
            patch.setattr(
                sys, "stdin", io.TextIOWrapper(io.BytesIO((input or "").encode()), encoding="utf-8")
            )
            try:
                main([str(argument) for argument in arguments])
            except SystemExit as stop:
                code = stop.code or 0
        return Ran(code, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())

    return run
