"""The HTTP request for an imported operation. No argument can change its host, route or credentials."""

import base64
import re
import secrets
from collections.abc import Collection, Iterator, Mapping
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlsplit

import httpx2

from toolsearch.definitions.jsontext import Json, dumps
from toolsearch.definitions.values import as_text
from toolsearch.importers.http_source import FORM, MULTIPART, ROUTE_VARIABLE, is_json, is_managed_header

_DELIMITERS = {"spaceDelimited": "%20", "pipeDelimited": "%7C", "tabDelimited": "%09"}
_HEADER_VALUE = re.compile(r"[\t\x20-\x7e]*")
_DATA_URL = re.compile(r"data:([\w.+-]+/[\w.+-]+)(?:;name=([\w. -]+))?;base64,(.*)", re.DOTALL | re.ASCII)

Field = tuple[str, Any, Json]  # A parameter's name on the wire, its value and its place.


class UnsafeArgument(ValueError):
    """The call is not sent; the message tells the model what to change."""


def build_request(
    client: httpx2.Client | httpx2.AsyncClient,
    source: Json,
    arguments: Json,
    required: Collection[str],
    credentials: Mapping[str, str],
) -> httpx2.Request:
    places: Json = source.get("arguments", {})
    if unknown := [name for name in arguments if name not in places]:
        raise UnsafeArgument(
            f"Unknown arguments: {', '.join(unknown)}. It takes: {', '.join(places) or 'none'}."
        )
    fields: dict[str, list[Field]] = {"path": [], "query": [], "header": [], "body": [], "payload": []}
    for name, value in arguments.items():
        place = places[name]
        preset = {"header": client.headers, "query": client.params}.get(place["in"], ())
        if name in required and place.get("name", name) in preset:
            continue  # The model cannot leave it out, so the application's value just stands.
        if value is not None or place["in"] in ("body", "payload"):
            fields[place["in"]].append((place.get("name", name), value, place))

    secret_places = source.get("credentials", [])
    owned = {place["name"].lower() for place in secret_places}
    _refuse_owned(fields["query"], owned | {name.lower() for name in client.params})
    _refuse_owned(fields["body"] + fields["payload"], owned)
    for name, _, _ in fields["header"]:
        if name in client.headers or name.lower() in owned or is_managed_header(name):
            raise UnsafeArgument(f"The application sets the {name} header. Leave it out.")
    for place in secret_places:
        if place["name"] in credentials:
            fields[place["in"]].append((place["name"], credentials[place["name"]], place))

    # A route may carry a fixed query, or a fragment that only keeps it apart from another.
    route, _, fixed_query = source["route"].partition("#")[0].partition("?")
    _refuse_owned(fields["query"], {name.lower() for name, _ in parse_qsl(fixed_query)})
    query = [fixed_query, *_form_pairs(fields["query"]), str(client.params)]
    headers = {name: _header(name, value, place) for name, value, place in fields["header"]}
    try:
        body = _body(source, fields["body"], fields["payload"], headers)
        request = client.build_request(source["method"], "", headers=headers, **body)
        target = urlsplit(str(client.base_url)).path.rstrip("/") + _path(route, fields["path"])
        target += "?" + "&".join(filter(None, query)) if any(query) else ""
        request.url = client.base_url.copy_with(raw_path=target.encode())
    except httpx2.InvalidURL as error:
        raise UnsafeArgument("The arguments make no valid URL; they may be too long.") from error
    return request


def _refuse_owned(fields: list[Field], owned: set[str]) -> None:
    """An object spread into parameters brings names of the model's choosing."""
    for name, value, place in fields:
        is_deep = place.get("style") == "deepObject"
        spread = place["in"] == "payload" or (place["in"] == "query" and not is_deep)
        for key in [name, *(value if spread and isinstance(value, dict) else ())]:
            if key.partition("[")[0].lower() in owned:
                raise UnsafeArgument(f"The application sets {key}. Leave it out.")


def _text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)  # JSON Schema takes 7.0 for an integer, and services do not.
    return as_text(value)


def _encoded(value: Any) -> str:
    return quote(_text(value), safe="")


def _parts(value: Any, place: Json, explode: bool, encode: Any = _encoded) -> list[str]:
    """A value's pieces, before its style joins them."""
    if place.get("style") == "json":
        return [encode(dumps(value).decode())]
    if isinstance(value, dict):
        pairs = [(encode(key), encode(item)) for key, item in value.items()]
        return ["=".join(pair) for pair in pairs] if explode else [part for pair in pairs for part in pair]
    return [encode(item) for item in (value if isinstance(value, list) else [value])]


def _path(route: str, fields: list[Field]) -> str:
    values = {name: _path_value(name, value, place) for name, value, place in fields}
    segments = []
    for template in route.lstrip("/").split("/"):
        pieces = ROUTE_VARIABLE.split(template)
        names = pieces[1::2]
        if missing := [name for name in names if not values.get(name)]:
            raise UnsafeArgument(f"{missing[0]} is part of the path and needs a value that is not empty.")
        segment = "".join(
            values[piece] if index % 2 else quote(piece, safe="%:@!$&'()*+,;=")
            for index, piece in enumerate(pieces)
        )
        if names and _leaves_segment(segment):
            raise UnsafeArgument(
                f"{names[0]} is one segment of a path: it cannot be '.' or '..', or hold a slash."
            )
        segments.append(segment)
    return "/" + "/".join(segments)


def _leaves_segment(segment: str) -> bool:
    """Proxies and frameworks decode before they route, some of them twice, so encoding is not enough."""
    for _ in range(4):
        segment = unquote(segment)
        if not segment.partition(";")[0].strip(". ") and not segment.startswith(";"):
            return True
        if re.search(r"[/\\\x00-\x1f\x7f]", segment):
            return True
    return unquote(segment) != segment


def _path_value(name: str, value: Any, place: Json) -> str:
    style, explode = place.get("style", "simple"), place.get("explode", False)
    parts = _parts(value, place, explode)
    if not any(parts):
        return ""
    if style == "label":
        return "." + ("." if explode else ",").join(parts)
    if style == "matrix":
        prefix = ";" if explode and isinstance(value, dict) else f";{_encoded(name)}="
        return prefix + (prefix if explode else ",").join(parts)
    return _DELIMITERS.get(style, ",").join(parts)


def _form_pairs(fields: list[Field]) -> Iterator[str]:
    for name, value, place in fields:
        style = place.get("style", "form")
        explode = place.get("explode", style == "form")
        if value is None:
            continue
        if style == "deepObject":
            yield from _deep_pairs(name, value)
        elif explode and isinstance(value, dict):
            yield from _parts(value, place, explode)
        elif parts := _parts(value, place, explode):
            prefix = f"{_encoded(name)}="
            yield prefix + (f"&{prefix}" if explode else _DELIMITERS.get(style, ",")).join(parts)


def _deep_pairs(name: str, value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _deep_pairs(f"{name}[{key}]", item)
    elif value is not None:
        yield f"{_encoded(name)}={_encoded(value)}"


def _header(name: str, value: Any, place: Json) -> str:
    delimiter = unquote(_DELIMITERS.get(place.get("style", ""), ","))
    text = delimiter.join(_parts(value, place, place.get("explode", False), _text))
    if not _HEADER_VALUE.fullmatch(text):
        raise UnsafeArgument(f"{name} is sent as a header: use printable ASCII on one line.")
    return text.strip()


def _body(source: Json, fields: list[Field], payloads: list[Field], headers: dict[str, str]) -> Json:
    """The keywords of `build_request` that carry the body. Its media type is added to `headers`."""
    media_type = source.get("content_type")
    if not media_type or not (fields or payloads or source.get("body_required")):
        return {}
    whole: Any = {name: value for name, value, _ in fields}
    if payloads:
        _, payload, place = payloads[0]
        whole = payload | whole if isinstance(payload, dict) else payload
        if isinstance(payload, dict):
            fields = [(name, value, {}) for name, value in payload.items()] + fields
    if media_type == MULTIPART:
        # Stated, so that a Content-Type among the client's defaults does not stand.
        headers["Content-Type"] = f"{MULTIPART}; boundary={secrets.token_hex(16)}"
        return {"files": [part for field in fields for part in _multipart(*field)]}
    headers["Content-Type"] = media_type
    if is_json(media_type):
        return {"content": dumps(whole)}
    if media_type == FORM and isinstance(whole, dict):
        return {"content": "&".join(_form_pairs([_as_form_field(*field) for field in fields]))}
    return {"content": _file("body", whole)[1] if payloads and place.get("file") else _text(whole)}


def _as_form_field(name: str, value: Any, place: Json) -> Field:
    """With no style stated, an object in a form is JSON text."""
    plain = isinstance(value, dict) and "style" not in place and "explode" not in place
    return name, value, ({"style": "json"} if plain else place)


def _multipart(name: str, value: Any, place: Json) -> Iterator[tuple[str, tuple[Any, ...]]]:
    if isinstance(value, list) and place.get("explode") is False:
        delimiter = unquote(_DELIMITERS.get(place.get("style", ""), ","))
        value = delimiter.join(map(_text, value))
    for item in value if isinstance(value, list) and place.get("style") != "json" else [value]:
        if item is not None and place.get("file"):
            yield name, _file(name, item)
        elif item is not None:
            media_type = "application/json" if isinstance(item, dict | list) else None
            yield name, (None, _text(item).encode(), media_type)


def _file(name: str, value: Any) -> tuple[str, bytes, str]:
    """A file's name, content and media type, from its text or a `data:` URL. Nothing is read or fetched."""
    if not (match := _DATA_URL.fullmatch(_text(value))):
        return name, _text(value).encode(), "text/plain"
    try:
        return match[2] or name, base64.b64decode(match[3], validate=True), match[1]
    except ValueError as error:
        raise UnsafeArgument(f"{name} is a data: URL whose content is not base64.") from error
