import asyncio
import json
from email import message_from_bytes

import httpx2
import mcp
import pytest

from tests.importers.building import NUMBER, TEXT, body, import_value, obj, openapi, parameter
from tests.support.services import LIBRARY_KEY, library_app, pantry_server, serving
from toolsearch.client.sources import http_handler, mcp_handler
from toolsearch.definitions.entries import functions_of

LIST, MAP = ["a b", "c,d"], {"x": 1, "y": True}


def functions_in(document):
    entries, report = import_value(document)
    assert not report.problems
    return {each.name: each for each in functions_of(entries)}


def call(operation, arguments, route="/beds", answer=None, options=None, **client):
    """The handler's result, and the requests that it made."""
    sent = []

    def service(request):
        sent.append(request)
        return answer or httpx2.Response(204)

    function = functions_in(openapi({route: {"post": {"operationId": "f"} | operation}}))["f"]
    http = httpx2.Client(base_url="http://garden.test/v1", transport=httpx2.MockTransport(service), **client)
    return http_handler(http, **options or {})(function, arguments), sent


def test_a_real_service_is_called_by_both_kinds_of_client():
    app = library_app()
    functions = functions_in(app.openapi())
    with serving(app) as url, httpx2.Client(base_url=url, headers={"X-API-Key": LIBRARY_KEY}) as client:
        handler = http_handler({"garden": client})
        assert json.loads(handler(functions["add_book"], {"title": "Emma", "genres": ["love"]}))["id"] == 2
        assert len(json.loads(handler(functions["list_books"], {"genre": ["love", "war"]}))) == 1
        missing = handler(functions["get_book"], {"book_id": 9.0})["error"]
        assert missing["status"] == 404 and "No such book" in missing["body"]
        assert not http_handler({"other": client}).handles(functions["get_book"])

        async def lend():
            async with httpx2.AsyncClient(base_url=url, headers=client.headers) as other:
                return await http_handler(other)(functions["lend_book"], {"book_id": 2, "reader": "A & B"})

        assert json.loads(asyncio.run(lend())) == {"title": "Emma", "reader": "A & B"}


def test_a_real_mcp_server_is_called_by_the_original_names():
    async def converse():
        async with mcp.Client(pantry_server()) as session:
            listing = (await session.list_tools()).model_dump(by_alias=True, mode="json")
            count, _, use = functions_in(listing).values()
            handler = mcp_handler({"garden": session})
            assert handler.handles(count) and not mcp_handler({"other": session}).handles(count)
            return await handler(count, {"item": "rice"}), await handler(use, {"item": "tea"})

    counted, failed = asyncio.run(converse())
    assert counted == {"result": 3}
    assert "There is no tea left." in failed["error"]["message"]


@pytest.mark.parametrize(
    ("place", "how", "value", "target"),
    [
        ("query", {}, LIST, "?p=a%20b&p=c%2Cd"),
        ("query", {}, MAP, "?x=1&y=true"),
        ("query", {}, "a&b=c#d", "?p=a%26b%3Dc%23d"),
        ("query", {}, None, ""),
        ("query", {"explode": False}, LIST, "?p=a%20b,c%2Cd"),
        ("query", {"explode": "false"}, [1, 2], "?p=1,2"),
        ("query", {"explode": False}, MAP, "?p=x,1,y,true"),
        ("query", {"style": "pipeDelimited"}, [1, 2], "?p=1%7C2"),
        ("query", {"style": "spaceDelimited"}, [1, 2], "?p=1%202"),
        ("query", {"style": "deepObject"}, {"x": {"y": 1}}, "?p%5Bx%5D%5By%5D=1"),
        ("path", {}, "a?b#c é", "/a%3Fb%23c%20%C3%A9"),
        ("path", {}, "50%", "/50%25"),
        ("path", {}, 0, "/0"),
        ("path", {"explode": True}, MAP, "/x=1,y=true"),
        ("path", {"style": "label", "explode": True}, [1, 2], "/.1.2"),
        ("path", {"style": "matrix"}, [1, 2], "/;p=1,2"),
        ("path", {"style": "matrix", "explode": True}, [1, 2], "/;p=1;p=2"),
    ],
)
def test_styles(place, how, value, target):
    route = "/beds/{p}" if place == "path" else "/beds"
    _, [request] = call({"parameters": [parameter("p", place, {}, **how)]}, {"p": value}, route)
    assert str(request.url) == f"http://garden.test/v1/beds{target}"


@pytest.mark.parametrize(
    "value",
    [
        "..",
        ".",
        "",
        " ",
        None,
        [],
        "../x",
        "a/b",
        "//other.test",
        "a\\b",
        "%2e%2e",
        "%252e%252e",
        "a%2Fb",
        "..;x",
        "a\n",
    ],
)
def test_a_path_argument_cannot_leave_its_segment(value):
    result, sent = call({}, {"p": value}, "/{p}/beds")
    assert (result["error"]["code"], sent) == ("invalid_arguments", [])


@pytest.mark.parametrize("route", ["http://other.test/x", "//other.test/x", "@other.test/x"])
def test_not_even_a_route_changes_the_host(route):
    _, [request] = call({}, {}, route)
    assert request.url.host == "garden.test" and request.url.path.startswith("/v1/")


@pytest.mark.parametrize(
    "arguments",
    [
        {"X-Note": "a\r\nHost: b"},
        {"X-Team": "theirs"},
        {"account": "theirs"},
        {"filter": {"Account": 2}},
        {"other": 1},
    ],
)
def test_arguments_cannot_override_what_the_application_sets(arguments):
    declared = [parameter(name, "header") for name in ("X-Note", "X-Team")]
    declared += [parameter("account", "query"), parameter("filter", "query", obj())]
    result, sent = call(
        {"parameters": declared}, arguments, headers={"x-team": "ours"}, params={"account": "1"}
    )
    assert (result["error"]["code"], sent) == ("invalid_arguments", [])


def test_a_required_argument_that_the_application_sets_has_the_applications_value():
    declared = [parameter("X-Team", "header", required=True), parameter("v", "query", required=True)]
    arguments = {"X-Team": "theirs", "v": "1"}
    _, [request] = call({"parameters": declared}, arguments, headers={"x-team": "ours"}, params={"v": "2"})
    assert (request.headers["x-team"], request.url.query) == ("ours", b"v=2")


def test_the_applications_credentials_go_where_the_operation_takes_them():
    form = body(obj(access_token=TEXT, a={}, b={}), "application/x-www-form-urlencoded")
    options = {"credentials": {"access_token": "s3"}}
    _, [request] = call(
        {"requestBody": form}, {"a": [1, 2], "b": {"c": 1}}, options=options, params={"key": "k"}
    )
    assert (request.url.query, request.content) == (b"key=k", b"a=1&a=2&b=%7B%22c%22%3A1%7D&access_token=s3")


@pytest.mark.parametrize(
    ("stated", "arguments", "content"),
    [
        (body(obj(a=NUMBER, b={})), {"a": 1, "b": None}, b'{"a":1,"b":null}'),
        (body(obj(a=NUMBER)), {}, b"{}"),
        (body(obj(a=NUMBER), required=False), {}, b""),
        (body({"type": "array", "items": {}}, "application/json-patch+json"), {"body": [1]}, b"[1]"),
        (body(TEXT, "text/plain"), {"body": "é"}, "é".encode()),
        (body({}, "image/png"), {"body": "data:image/png;base64,AAE="}, b"\0\1"),
    ],
)
def test_bodies(stated, arguments, content):
    _, [request] = call({"requestBody": stated}, arguments)
    assert request.content == content
    assert request.headers.get("content-type") == (next(iter(stated["content"])) if content else None)


def test_multipart():
    stated = body(obj(photo=TEXT | {"format": "binary"}, meta=obj(), n=NUMBER), "multipart/form-data")
    arguments = {"photo": "data:image/png;name=a.png;base64,AAE=", "meta": {"a": 1}, "n": 2}
    _, [request] = call({"requestBody": stated}, arguments, headers={"Content-Type": "application/json"})
    message = message_from_bytes(
        f"Content-Type: {request.headers['content-type']}\r\n\r\n".encode() + request.read()
    )
    parts = [
        (p.get_filename(), p.get_content_type(), p.get_payload(decode=True)) for p in message.get_payload()
    ]
    assert parts == [
        ("a.png", "image/png", b"\0\1"),
        (None, "application/json", b'{"a":1}'),
        (None, "text/plain", b"2"),
    ]


def test_a_redirect_is_not_followed():
    answer = httpx2.Response(307, headers={"Location": "http://other.test/"})
    result, sent = call({}, {}, answer=answer, follow_redirects=True)
    assert (result["error"]["status"], len(sent)) == (307, 1)


def test_an_oversized_result_is_an_error_that_says_the_call_succeeded():
    result, _ = call({}, {}, answer=httpx2.Response(200, text="x" * 11), options={"max_result_bytes": 10})
    assert result["error"]["code"] == "result_too_large"


def test_a_lost_connection_is_an_error_result_without_the_url():
    def drop(request):
        raise httpx2.ReadTimeout(str(request.url))

    client = httpx2.Client(
        base_url="http://garden.test", params={"key": "s3"}, transport=httpx2.MockTransport(drop)
    )
    [function] = functions_in(openapi({"/beds": {"post": {}}})).values()
    message = http_handler(client)(function, {})["error"]["message"]
    assert "may have taken effect" in message and "s3" not in message
