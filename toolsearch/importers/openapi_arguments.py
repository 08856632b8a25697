"""One operation's path, query, header and body arguments."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from toolsearch.definitions.jsontext import Json
from toolsearch.definitions.pointers import pointer_to
from toolsearch.definitions.schema import properties_of
from toolsearch.definitions.values import mapping, sequence, without
from toolsearch.importers.http_source import FORM, MULTIPART, is_json
from toolsearch.importers.openapi_schemas import Schemas
from toolsearch.importers.schema_editing import ANNOTATIONS, is_true

_SWAGGER_STYLES: dict[str, Json] = {
    "csv": {"explode": False},
    "ssv": {"style": "spaceDelimited", "explode": False},
    "tsv": {"style": "tabDelimited", "explode": False},
    "pipes": {"style": "pipeDelimited", "explode": False},
}
_NOT_SCHEMA = {"name", "in", "required", "description", "examples"}
_NOT_SCHEMA |= {"style", "explode", "allowEmptyValue", "allowReserved"}
_PLAIN_OBJECT = {"type", "properties", "required", "additionalProperties", "nullable", "xml", "externalDocs"}
_PLAIN_OBJECT |= {"$id", "$schema"}


@dataclass
class Argument:
    name: str  # On the wire.
    place: str  # path, query, header, cookie, body (one of its fields) or payload (all of it).
    schema: Any
    origin: str
    required: bool
    how: Json = field(default_factory=dict)  # `style`, `explode` and `file`, where they are not the default.


@dataclass
class Body:
    media_type: str
    required: bool
    arguments: list[Argument]


def parameter_argument(parameter: Json, pointer: str, schemas: Schemas) -> Argument:
    place = "body" if parameter["in"] == "formData" else parameter["in"]
    how = _serialisation(parameter)
    if "schema" in parameter:
        schema, origin = parameter["schema"], f"{pointer}/schema"
    elif content := mapping(parameter.get("content")):
        media_type = next(iter(content))
        schema = mapping(content[media_type]).get("schema", {})
        origin = pointer + pointer_to("content", media_type, "schema")
        how = {"style": "json"} if is_json(media_type) else {}
    else:  # Swagger 2.0 puts the schema's keywords on the parameter.
        schema, origin = without(parameter, *_NOT_SCHEMA), pointer
        if schema.get("type") == "array":
            how = dict(_SWAGGER_STYLES.get(str(parameter.get("collectionFormat", "csv")), {}))
    required = place == "path" or is_true(parameter.get("required"))
    return _argument(
        parameter["name"], place, schema, origin, required, how, parameter.get("description"), schemas
    )


def request_body(body: Json, pointer: str, schemas: Schemas) -> Body | None:
    """OpenAPI 3: of the media types on offer, the one that a model fills in most easily."""
    if not (content := mapping(body.get("content"))):
        return None
    media_type = preferred(list(content))
    media = mapping(content[media_type])
    origin = pointer + pointer_to("content", media_type, "schema")
    found = body_of(body, media.get("schema", {}), origin, media_type, schemas)
    for argument in found.arguments:
        encoding = mapping(mapping(media.get("encoding")).get(argument.name))
        argument.how |= _serialisation(encoding)
        if is_json(str(encoding.get("contentType"))) and not argument.how:
            argument.how = {"style": "json"}
    return found


def preferred(media_types: list[str]) -> str:
    def rank(media_type: str) -> tuple[bool, ...]:
        bare = _bare(media_type)
        return bare == "application/json", is_json(bare), bare == FORM, bare == MULTIPART

    return max(media_types, key=rank)


def body_of(holder: Json, schema: Any, pointer: str, media_type: str, schemas: Schemas) -> Body:
    """A plain object's fields become arguments. Anything else is the one argument `body`."""
    media_type, required = _bare(media_type), is_true(holder.get("required"))
    has_fields = is_json(media_type) or media_type in (FORM, MULTIPART)
    parts = list(schemas.conjuncts(schema, pointer))
    if sum(bool(properties_of(mapping(part))) for part, _ in parts) > 1:
        # A subtype inherits it. On a base alone, it says that the body may have a subtype's fields.
        parts = [
            (without(part, "discriminator") if isinstance(part, dict) else part, at) for part, at in parts
        ]
    is_plain = has_fields and all(_is_plain_object(part) for part, _ in parts)
    if is_plain and (fields := list(_fields(parts, schemas))):
        return Body(media_type, required, fields)
    if not has_fields and not _is_file(schema, schemas):
        binary = not re.search(r"^text/|xml|ya?ml|json|graphql", media_type)
        schema = {"type": "string", "contentMediaType": media_type} | ({"format": "binary"} if binary else {})
    payload = _argument("body", "payload", schema, pointer, required, {}, holder.get("description"), schemas)
    return Body(media_type, required, [payload])


def _serialisation(holder: Json) -> Json:
    style = {"style": holder["style"]} if isinstance(holder.get("style"), str) else {}
    return style | ({"explode": is_true(holder["explode"])} if holder.get("explode") is not None else {})


def _bare(media_type: str) -> str:
    bare = media_type.partition(";")[0].strip().lower()
    if "*" in bare or not re.fullmatch(r"[\w.+-]+/[\w.+-]+", bare, re.ASCII):
        return "application/json" if bare.startswith(("*", "application/*")) else "application/octet-stream"
    return bare


def _is_plain_object(schema: Any) -> bool:
    return (
        isinstance(schema, dict)
        and all(key in _PLAIN_OBJECT or key in ANNOTATIONS or key.startswith("x-") for key in schema)
        and schema.get("type", "object") == "object"
        and isinstance(schema.get("properties", {}), dict)
        and isinstance(schema.get("required", []), list)
        and schema.get("additionalProperties", True) in (True, False, "true", "false", {})
    )


def _fields(parts: list[tuple[Any, str]], schemas: Schemas) -> Iterator[Argument]:
    required = [name for part, _ in parts for name in sequence(part.get("required")) if isinstance(name, str)]
    declared: dict[str, list[tuple[Any, str]]] = {}
    for part, pointer in parts:
        for name, schema in part.get("properties", {}).items():
            declared.setdefault(name, []).append((schema, pointer + pointer_to("properties", name)))
    for name in required if declared else ():
        declared.setdefault(name, [({}, parts[0][1])])
    for name, found in declared.items():
        if not any(schemas.is_read_only(schema) for schema, _ in found):
            schema = found[0][0] if len(found) == 1 else {"allOf": [schema for schema, _ in found]}
            yield _argument(name, "body", schema, found[0][1], name in required, {}, None, schemas)


def _is_file(schema: Any, schemas: Schemas) -> bool:
    schema = mapping(schemas.follow(schema, "")[0])
    if schema.get("type") == "array":
        schema = mapping(schemas.follow(schema.get("items"), "")[0])
    if "contentMediaType" in schema and "contentEncoding" not in schema:
        return not re.search(r"^text/|json|xml", str(schema["contentMediaType"]))
    return schema.get("type") == "file" or "binary" in (schema.get("format"), schema.get("contentEncoding"))


def _argument(
    name: str,
    place: str,
    schema: Any,
    origin: str,
    required: bool,
    how: Json,
    description: Any,
    schemas: Schemas,
) -> Argument:
    converted = schemas.convert(schema)
    if isinstance(converted, dict) and isinstance(description, str) and description.strip():
        converted["description"] = description.strip()
    if place in ("body", "payload") and _is_file(schema, schemas):
        how = how | {"file": True}
    return Argument(name, place, converted, origin, required, how)
