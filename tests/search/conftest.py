import pytest

from tests.search.catalogs import WORKPLACE, Searcher
from toolsearch.search.encoders import load_encoder


@pytest.fixture(scope="session")
def default_encoder():
    return load_encoder("default")


@pytest.fixture(scope="session", params=["fast", "default"])
def encoder(request):
    return request.getfixturevalue(f"{request.param}_encoder")


@pytest.fixture(scope="session", params=["none", "fast", "default"])
def any_encoder(request):
    return None if request.param == "none" else request.getfixturevalue(f"{request.param}_encoder")


@pytest.fixture(scope="session")
def workplace(encoder):
    return Searcher(WORKPLACE, encoder)


@pytest.fixture(scope="session")
def any_workplace(any_encoder):
    return Searcher(WORKPLACE, any_encoder)
