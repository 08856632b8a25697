import pytest

from tests.client.shop import SHOP
from tests.support.scripted_model import ScriptedModel
from toolsearch import Client, LocalCatalog


@pytest.fixture(scope="session")
def local():
    return LocalCatalog(SHOP, model="fast")


@pytest.fixture
def client(project):
    with Client(project.url, project.key, project.tenant, project.name) as client:
        client.publish(SHOP, wait=True)
        yield client


@pytest.fixture(params=["local", "client"])
def catalog(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def endpoint():
    with ScriptedModel() as endpoint:
        yield endpoint


@pytest.fixture
def model(endpoint):
    endpoint.refuse_repeated_namespace = False
    return endpoint.play([])


@pytest.fixture(scope="session")
def openai(endpoint):
    return endpoint.openai()
