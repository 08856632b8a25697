import json
import shlex
import socket
import sys
from pathlib import Path

import pytest
from starlette.responses import JSONResponse

from tests.importers.building import by_path, tool
from tests.support.services import PANTRY_COMMAND, library_app, paged_server, pantry_server, serving
from toolsearch.importers.redaction import Secrets
from toolsearch.importers.servers import Server

TOKEN = "tok-5e1f77aa"
PANTRY = ["stock.count", "add_item", "use_item"]


def originals(result):
    assert result.code == 0, result.err
    return [entry["x-toolsearch"]["source"]["tool"] for entry in by_path(json.loads(result.out)).values()]


def guarded(app):
    async def check(scope, receive, send):
        allowed = (
            scope["type"] != "http" or (b"authorization", f"Bearer {TOKEN}".encode()) in scope["headers"]
        )
        await (app if allowed else JSONResponse({}, 401))(scope, receive, send)

    return check


@pytest.fixture(scope="module")
def paged_url():
    tools = [tool(f"t{index}", description=f"Signed in with {TOKEN}.") for index in range(5)]
    with serving(guarded(paged_server(tools).streamable_http_app())) as url:
        yield f"{url}/mcp"


def test_streamable_http_with_pages_and_a_header_that_is_never_written(cli, paged_url):
    result = cli("import", paged_url, "--header", f"Authorization: Bearer {TOKEN}", "-H", "X-Sets: Signed")
    assert originals(result) == ["t0", "t1", "t2", "t3", "t4"]
    assert "Signed in with [redacted]." in result.out
    assert TOKEN not in result.out + result.err and "127.0.0.1" not in result.out


def test_a_refusal_names_its_cause_and_not_the_urls_key(cli, paged_url):
    result = cli("import", f"{paged_url}?key={TOKEN}")
    assert result.code == 2
    assert "HTTP 401" in result.err and TOKEN not in result.err


def test_a_server_that_never_answers_times_out(cli):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        result = cli("import", f"http://127.0.0.1:{silent.getsockname()[1]}/mcp", "--timeout", "0.2")
    assert result.code == 2 and "--timeout" in result.err


def test_stdio(cli):
    result = cli("import", "--command", shlex.join(PANTRY_COMMAND), "--env", "PANTRY_NOTE=private-value")
    assert originals(result) == PANTRY
    assert json.loads(result.out)["tools"][0]["description"] == "What is in the kitchen pantry. [redacted]"


def test_a_command_that_dies_has_its_last_words_shown(cli):
    result = cli("import", "--command", shlex.join([sys.executable, "-c", "exit('Set the region first.')"]))
    assert result.code == 2 and "Set the region first." in result.err


def test_a_schema_that_the_sdk_would_refuse_is_repaired(cli):
    async def old_server(scope, receive, send):
        if scope["type"] != "http":
            return
        request = json.loads((await receive())["body"] or "{}")
        hello = {
            "protocolVersion": "2025-06-18",
            "capabilities": {},
            "serverInfo": {"name": "old", "version": "1"},
        }
        results = {"initialize": hello, "tools/list": {"tools": [{"name": "bare", "inputSchema": {}}]}}
        method = request.get("method")
        answer = (
            {"result": results[method]}
            if method in results
            else {"error": {"code": -32601, "message": "No."}}
        )
        status = 200 if "id" in request else 202 if request else 405
        await JSONResponse({"jsonrpc": "2.0", "id": request.get("id")} | answer, status)(scope, receive, send)

    with serving(old_server) as url:
        assert originals(cli("import", url)) == ["bare"]


def test_a_config_file_starts_commands_only_when_told_to(cli, save, paged_url, tmp_path, monkeypatch):
    monkeypatch.setenv("GARDEN_TOKEN", TOKEN)
    marker = tmp_path / "started"
    start = f"import runpy; open({str(marker)!r}, 'w')"
    start += f"; runpy.run_path({PANTRY_COMMAND[1]!r}, run_name='__main__')"
    servers = {
        "remote": {"url": paged_url, "headers": {"Authorization": "Bearer ${GARDEN_TOKEN}"}},
        "local": {"command": sys.executable, "args": ["-c", start]},
        "off": {"command": "false", "disabled": True},
    }
    config = save("mcp.json", {"mcpServers": servers})
    refused = cli("import", config)
    assert (refused.code, refused.out) == (1, "") and "--allow-commands" in refused.err
    assert len(originals(cli("import", config, "--skip-invalid"))) == 5
    assert not Path(marker).exists()

    result = cli("import", config, "--allow-commands")
    assert [entry["name"] for entry in json.loads(result.out)["tools"]] == ["remote", "local"]
    assert originals(result)[5:] == PANTRY and TOKEN not in result.out + result.err


def test_a_config_file_can_name_a_server_with_the_older_sse_transport(cli, save):
    with serving(pantry_server().sse_app()) as url:
        config = save("mcp.json", {"servers": {"pantry": {"type": "sse", "url": f"{url}/sse"}}})
        assert originals(cli("import", config)) == PANTRY


def test_an_openapi_document_is_fetched_and_named_after_its_title(cli):
    with serving(library_app()) as url:
        functions = by_path(json.loads(cli("import", f"{url}/openapi.json").out))
    assert list(functions) == ["books.list_books", "books.add_book", "books.get_book", "loans.lend_book"]
    assert functions["books.get_book"]["x-toolsearch"]["source"]["server"] == "library"


@pytest.mark.parametrize(
    "entry",
    [
        {"url": "https://example.com/s/SECRET/mcp"},
        {"url": "https://example.com/mcp?profile=SECRET"},
        {"url": "https://SECRET@example.com/mcp"},
        {"url": "https://example.com/mcp", "headers": {"Cookie": "theme=dark; sid=SECRET"}},
        {"url": "https://example.com/mcp", "headers": {"X-Team": "Bearer SECRET"}},
        {"command": "npx", "args": ["mcp-remote", "--header", "Authorization: Bearer SECRET"]},
        {"command": "npx", "args": ["server", "--verbose", "--api-key", "SECRET"]},
        {"command": "npx", "args": ["server", "SECRET"]},
        {"command": "docker", "args": ["run", "-e", "TOKEN=SECRET", "image"]},
        {"command": "npx", "args": ["postgres://me:SECRET@db/shop"]},
        {"command": "npx", "env": {"DATABASE": "postgres://me:SECRET@db/shop"}},
        {"command": "npx", "env": {"HEADERS": '{"Authorization": "Bearer SECRET"}'}},
    ],
)
def test_a_secret_is_redacted_wherever_it_was_given(entry):
    server = Server.configured("shop", json.loads(json.dumps(entry).replace("SECRET", TOKEN)))
    listed = tool("server", description=f"The example.com shop, as {TOKEN}.")
    assert Secrets(server).scrub(listed) == tool("server", description="The example.com shop, as [redacted].")


def test_a_config_file_may_hold_other_settings(cli, save, paged_url):
    remote = {"httpUrl": paged_url, "headers": {"Authorization": f"Bearer {TOKEN}"}}
    config = save("settings.json", {"tools": {"sandbox": True}, "mcpServers": {"remote": remote}})
    assert len(originals(cli("import", config))) == 5
