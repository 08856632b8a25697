import json
import shutil

import pytest

from toolsearch.search.encoders import load_encoder
from toolsearch.search.encoders.sources import PRESETS


@pytest.fixture(scope="session")
def encoders():
    return {name: load_encoder(name) for name in PRESETS}


@pytest.fixture(params=list(PRESETS))
def encoder(request, encoders):
    return encoders[request.param]


@pytest.fixture(scope="session")
def fast_files():
    return PRESETS["fast"].fetch()


@pytest.fixture
def cache(encoders, tmp_path, monkeypatch):
    """An empty cache folder. The hub client's own cache stays, so nothing is downloaded again."""
    monkeypatch.setenv("TOOLSEARCH_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def model_folder(fast_files, tmp_path, cache):
    """Makes a folder that holds the `fast` model, with some JSON files replaced."""

    def make(replaced=None):
        folder = shutil.copytree(
            fast_files,
            tmp_path / "model",
            copy_function=lambda file, link: tmp_path.joinpath(link).symlink_to(file),
        )
        for name, value in (replaced or {}).items():
            (folder / name).unlink()
            (folder / name).write_text(json.dumps(value))
        return folder

    return make
