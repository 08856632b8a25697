"""OpenAPI 3 and Swagger 2.0: one function for each operation."""

from typing import Any

from toolsearch.definitions.entries import EXTENSION
from toolsearch.definitions.jsontext import Json, dumps
from toolsearch.definitions.limits import limit_named, limits_from_environment
from toolsearch.definitions.pointers import pointer_to
from toolsearch.definitions.values import mapping, sequence
from toolsearch.importers import openapi_arguments as arguments
from toolsearch.importers.http_source import FORM, MULTIPART, ROUTE_VARIABLE, is_json, is_managed_header
from toolsearch.importers.naming import renamed
from toolsearch.importers.openapi_arguments import Argument, Body
from toolsearch.importers.openapi_credentials import is_credential, withheld_in
from toolsearch.importers.openapi_schemas import DEFS, Schemas
from toolsearch.importers.schema_editing import add_description
from toolsearch.importers.translated import Translated

METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace", "query")
# Of two with one name, the earlier keeps it.
_PLACES = ("path", "query", "header", "cookie", "formData", "body")
_PARAMETER = "a parameter with a `name`, and an `in` of `path`, `query`, `header` or `cookie`"
_ROOM = 0.9  # The share of a function's size that its parameters may take.
_FILE_HINT = "A file's content: text, or data:TYPE;base64,DATA."


def is_openapi(value: Any) -> bool:
    return isinstance(value, dict) and ("openapi" in value or "swagger" in value)


def translate_openapi(translated: Translated) -> None:
    document = translated.document.value
    version = str(document.get("openapi", document.get("swagger")))
    if not version.startswith(("2", "3")):
        raise translated.document.error(
            "", f"Version {version} is not supported; OpenAPI 3 and Swagger 2.0 are."
        )
    if not isinstance(document.get("paths") or {}, dict):
        raise translated.document.error("/paths", "`paths` must be an object.")
    translated.kind = "http"
    info = mapping(document.get("info"))
    translated.describe(None, _prose(info.get("title"), info.get("summary") or info.get("description")))
    for tag in map(mapping, sequence(document.get("tags"))):
        translated.describe(str(tag.get("name")), tag.get("description"))

    reader = _Reader(translated)
    for route, item in mapping(document.get("paths")).items():
        if route.startswith("x-") or item is None:
            continue
        item, pointer = reader.schemas.follow(item, "/paths" + pointer_to(route))
        if not isinstance(item, dict) or "$ref" in item:
            reader.add_broken(route, item, pointer)
            continue
        for method in (key for key in item if key.lower() in METHODS):
            reader.add_operation(route, method, item, pointer)
    if reader.credentials:
        names = ", ".join(sorted(reader.credentials))
        translated.notes.append(f"Credentials are no arguments; the application supplies them: {names}.")
    if reader.managed_headers:
        names = ", ".join(sorted(reader.managed_headers))
        translated.notes.append(f"Left out headers that the HTTP client sets: {names}.")


def _prose(heading: Any, text: Any) -> str:
    heading, text = (part.strip() if isinstance(part, str) else "" for part in (heading, text))
    if text.lower().startswith(heading.lower().rstrip(".")):
        return str(text)
    return f"{heading}\n\n{text}".strip()


class _Reader:
    def __init__(self, translated: Translated) -> None:
        self.translated = translated
        self.document: Json = translated.document.value
        self.limits = limits_from_environment()
        self.schemas = Schemas(self.document, self.limits.max_function_bytes)
        self.carried_bytes = 0  # Of definitions, over all operations: each has its own copy.
        self.credentials: set[str] = set()
        self.managed_headers: set[str] = set()
        schemes = mapping(self.document.get("components")).get("securitySchemes")
        declared = mapping(schemes or self.document.get("securityDefinitions")).values()
        self.api_keys = {
            (str(scheme.get("in")), str(scheme.get("name")).lower())
            for scheme in (mapping(self.schemas.follow(scheme, "")[0]) for scheme in declared)
            if scheme.get("type") == "apiKey"
        }

    def _unreadable(self, value: Any, pointer: str, expected: str) -> Argument:
        """Stands for a part that cannot be read, so that `lint` refuses the operation and points at the part."""
        reference = mapping(value).get("$ref")
        if isinstance(reference, str) and reference != "#":
            return Argument("unreadable", "query", {"$ref": reference}, pointer, False)
        self.translated.reasons[pointer] = f"OpenAPI expects {expected} here."
        return Argument("unreadable", "query", [value], pointer, False)

    def add_broken(self, route: str, value: Any, pointer: str, method: str = "") -> None:
        parameters = {
            "type": "object",
            "properties": {"unreadable": self._unreadable(value, pointer, "an object").schema},
        }
        ours = {"source": {"type": "http", "server": self.translated.label, "method": method, "route": route}}
        entry = {
            "type": "function",
            "name": renamed(f"{method} {route}"),
            "parameters": parameters,
            EXTENSION: ours,
        }
        self.translated.add_member(None, entry, {"": pointer, "/parameters/properties/unreadable": pointer})

    def add_operation(self, route: str, method: str, item: Json, item_pointer: str) -> None:
        operation, pointer = self.schemas.follow(item[method], f"{item_pointer}/{method}")
        method = method.upper()
        if not isinstance(operation, dict) or "$ref" in operation:
            self.add_broken(route, operation, pointer, method)
            return
        found, body = self._arguments(route, [(item, item_pointer), (operation, pointer)])
        source: Json = {"type": "http", "server": self.translated.label, "method": method, "route": route}
        if body:
            source |= {"content_type": body.media_type} | ({"body_required": True} if body.required else {})
        secret = [argument for argument in found if self._is_credential(argument)]
        found = [argument for argument in found if argument not in secret]
        managed = [each for each in found if each.place == "header" and is_managed_header(each.name)]
        self.managed_headers.update(argument.name for argument in managed)
        named = _named([argument for argument in found if argument not in managed])
        source["arguments"] = {
            name: {"in": argument.place}
            | ({"name": argument.name} if name != argument.name else {})
            | argument.how
            for name, argument in named.items()
        }
        parameters = self._parameters(named, body, f"{method} {route}")
        source |= self._withheld(secret, named, parameters)
        if self.carried_bytes > self.limits.max_catalog_bytes:
            limit = limit_named(self.limits, "max_catalog_bytes")
            raise self.translated.document.error(
                pointer,
                f"With the definitions that each reaches, the operations up to here are past {limit}.",
            )
        origins = {"": pointer, "/name": f"{pointer}/operationId", "/parameters": pointer}
        origins |= {
            "/parameters/properties" + pointer_to(name): argument.origin for name, argument in named.items()
        }
        origins |= {
            f"/parameters/$defs/{name}": self.schemas.origins[name] for name in parameters.get("$defs", ())
        }
        name = operation.get("operationId") or renamed(f"{method} {route}".lower(), f"{method} {route}")
        entry = {"type": "function", "name": str(name) if isinstance(name, int) else name}
        description = _prose(operation.get("summary") or item.get("summary"), operation.get("description"))
        if description:
            mark = "Deprecated. " if operation.get("deprecated") is True else ""
            entry["description"] = mark + description
        ours = ({"read_only": True} if method in ("GET", "HEAD") else {}) | {"source": source}
        entry |= {"parameters": parameters, "strict": False, EXTENSION: ours}
        tag = next((str(tag) for tag in sequence(operation.get("tags")) if isinstance(tag, str | int)), None)
        self.translated.add_member(tag, entry, origins)

    def _is_credential(self, argument: Argument) -> bool:
        return (
            argument.place == "cookie"
            or (argument.place, argument.name.lower()) in self.api_keys
            or is_credential(argument.name, argument.place, argument.schema)
        )

    def _withheld(self, secret: list[Argument], named: dict[str, Argument], parameters: Json) -> Json:
        """What `source` says of the credentials that the application must supply."""
        supplied = [(argument.place, argument.name) for argument in secret]
        nested = []
        if self.schemas.withheld:
            definitions = {DEFS + name: schema for name, schema in parameters.get("$defs", {}).items()}
            for name, argument in named.items():
                for keys in withheld_in(argument.schema, definitions, self.schemas.withheld):
                    if argument.place == "payload" and len(keys) == 1:
                        supplied.append(("body", keys[0]))
                    else:
                        nested.append(pointer_to(name, *keys))
        self.credentials.update([name for _, name in supplied], nested)
        places = [{"in": place, "name": name} for place, name in dict.fromkeys(supplied) if place != "cookie"]
        stated = {"credentials": places, "nested_credentials": list(dict.fromkeys(nested))}
        return {key: value for key, value in stated.items() if value}

    def _arguments(self, route: str, holders: list[tuple[Json, str]]) -> tuple[list[Argument], Body | None]:
        unreadable: list[Argument] = []
        declared: dict[tuple[str, str], tuple[Json, str]] = {}  # An operation's own replace its path's.
        for holder, pointer in holders:
            if not isinstance(holder.get("parameters") or [], list):
                unreadable.append(self._unreadable(holder["parameters"], f"{pointer}/parameters", "a list"))
            for index, parameter in enumerate(sequence(holder.get("parameters"))):
                parameter, place = self.schemas.follow(parameter, f"{pointer}/parameters/{index}")
                if mapping(parameter).get("in") in _PLACES and isinstance(name := parameter.get("name"), str):
                    name = name.lower() if parameter["in"] == "header" else name
                    declared[parameter["in"], name] = (parameter, place)
                else:
                    unreadable.append(self._unreadable(parameter, place, _PARAMETER))
        variables = ROUTE_VARIABLE.findall(route.partition("#")[0])
        operation, pointer = holders[-1]
        for name in variables:
            declared.setdefault(("path", name), ({"name": name, "in": "path", "type": "string"}, pointer))

        found: list[Argument] = []
        form: list[Argument] = []
        body = None
        consumes = [
            str(kind) for kind in sequence(operation.get("consumes") or self.document.get("consumes"))
        ]
        for place, name in sorted(declared, key=lambda key: _PLACES.index(key[0])):
            parameter, origin = declared[place, name]
            if place == "body":
                media_type = arguments.preferred(consumes or ["application/json"])
                schema = parameter.get("schema", {})
                body = arguments.body_of(parameter, schema, f"{origin}/schema", media_type, self.schemas)
            elif place != "path" or name in variables:
                argument = arguments.parameter_argument(parameter, origin, self.schemas)
                (form if place == "formData" else found).append(argument)
        if form:
            has_file = any("file" in field.how for field in form)
            multipart = has_file or (MULTIPART in consumes and FORM not in consumes)
            body = Body(MULTIPART if multipart else FORM, any(field.required for field in form), form)
        if operation.get("requestBody") is not None:
            stated, origin = self.schemas.follow(operation["requestBody"], f"{pointer}/requestBody")
            if isinstance(stated, dict) and "$ref" not in stated:
                body = arguments.request_body(stated, origin, self.schemas)
            else:
                unreadable.append(self._unreadable(stated, origin, "an object"))
        for field in body.arguments if body else ():
            if body and (is_json(body.media_type) or body.media_type == FORM):
                field.how.pop("file", None)
            elif "file" in field.how and isinstance(field.schema, dict):
                add_description(field.schema, _FILE_HINT)
        return found + (body.arguments if body else []) + unreadable, body

    def _parameters(self, named: dict[str, Argument], body: Body | None, called: str) -> Json:
        parameters: Json = {"type": "object", "properties": {name: a.schema for name, a in named.items()}}
        # A body that may be left out needs its required fields only once it has any field.
        optional = [name for name, a in named.items() if a.place == "body" and body and not body.required]
        if required := [name for name, a in named.items() if a.required and name not in optional]:
            parameters["required"] = required
        together = [name for name in optional if named[name].required]
        if together and len(optional) > 1:
            first, *rest = together
            needs = {name: [first] for name in optional if name != first}
            parameters["dependentRequired"] = needs | ({first: rest} if rest else {})
        definitions, size_bytes = self.schemas.reached(parameters)
        if size_bytes and size_bytes + len(dumps(parameters)) > self.limits.max_function_bytes * _ROOM:
            definitions, size_bytes = self.schemas.reached(parameters, with_prose=False)
            self.translated.notes.append(f"{called}: Left out the descriptions in `$defs`, for their size.")
        self.carried_bytes += size_bytes
        return parameters | ({"$defs": definitions} if definitions else {})


def _named(found: list[Argument]) -> dict[str, Argument]:
    """Where names collide, the later argument takes its place as a prefix."""
    named: dict[str, Argument] = {}
    taken = {argument.name for argument in found}
    for argument in found:
        name = argument.name
        if name in named:
            while name in taken:
                name = f"{'request' if argument.place == 'payload' else argument.place}_{name}"
            taken.add(name)
        named[name] = argument
    return named
