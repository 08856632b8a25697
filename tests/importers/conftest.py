import json

import pytest

from tests.importers.building import by_path


@pytest.fixture
def save(tmp_path):
    """Writes a value as JSON, or text as it is, and returns the file's path."""

    def write(name, value):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes((value if isinstance(value, str) else json.dumps(value, indent=1)).encode())
        return str(path)

    return write


@pytest.fixture
def imported(cli, save):
    """Imports a value, which must succeed, and returns its functions by path."""

    def run(value, *options, name="garden.json"):
        result = cli("import", save(name, value), *options)
        assert result.code == 0, result.err
        return by_path(json.loads(result.out))

    return run
