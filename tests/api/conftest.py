"""These tests run on SQLite and on PostgreSQL alike."""

import pytest

from tests.support.entries import demo_entries
from tests.support.postgres import Postgres
from tests.support.server import Server


@pytest.fixture(scope="session")
def postgres():
    cluster = Postgres()
    yield cluster
    cluster.remove()


@pytest.fixture(scope="session", params=["sqlite", "postgres"])
def new_database(request, tmp_path_factory):
    if request.param == "postgres":
        return request.getfixturevalue("postgres").new_database
    return lambda: f"sqlite:///{tmp_path_factory.mktemp('database')}/toolsearch.db"


@pytest.fixture(scope="session")
def server(new_database):
    with Server(new_database()) as running:
        yield running


@pytest.fixture
def shop(project):
    """A project that holds the demo catalog."""
    project.publish(demo_entries())
    return project
