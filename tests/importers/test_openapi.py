import json

from jsonschema import Draft202012Validator

from tests.importers.building import NUMBER, TEXT, body, by_path, obj, openapi, parameter, ref


def only(functions):
    [entry] = functions.values()
    return entry["parameters"], entry["x-toolsearch"]["source"]


def test_the_first_tag_is_the_namespace_and_reads_are_marked(imported):
    paths = {
        "/beds": {
            "get": {"operationId": "list", "tags": ["beds", "other"]},
            "head": {"operationId": "probe", "tags": ["Raised Beds"]},
            "post": {"operationId": "add"},
            "put": {"operationId": "view", "tags": ["browser"]},
        }
    }
    read_only = {
        path: "read_only" in entry["x-toolsearch"] for path, entry in imported(openapi(paths)).items()
    }
    assert read_only == {
        "beds.list": True,
        "Raised_Beds.probe": True,
        "garden.add": False,
        "browser_tools.view": False,
    }
    assert {path.split(".")[0] for path in imported(openapi(paths), "--namespace", "all")} == {"all"}


def test_arguments_of_one_name_in_four_places_stay_apart(imported):
    item = {
        "parameters": [parameter("id", "path"), parameter("id", "query")],
        "put": {
            "parameters": [parameter("id", "query", NUMBER), parameter("id", "header")],
            "requestBody": body(obj(["id"], id=TEXT, body_id=TEXT)),
        },
    }
    parameters, source = only(imported(openapi({"/beds/{id}": item})))
    assert source["arguments"] == {
        "id": {"in": "path"},
        "query_id": {"in": "query", "name": "id"},
        "header_id": {"in": "header", "name": "id"},
        "body_body_id": {"in": "body", "name": "id"},
        "body_id": {"in": "body"},
    }
    assert (parameters["required"], parameters["properties"]["query_id"]) == (["id", "body_body_id"], NUMBER)


def test_only_reached_definitions_are_carried_and_recursion_ends(imported):
    schemas = {
        "Bed": {
            "allOf": [ref("Base"), obj(["name"], name=TEXT, parts={"type": "array", "items": ref("Bed")})]
        },
        "Base": obj(["id"], id=NUMBER | {"readOnly": True}, soil=ref("Soil") | {"nullable": True}),
        "Soil": {"type": "string", "enum": ["clay"], "xml": {}, "x-ui": 1},
        "Unused": TEXT,
    }
    parameters, _ = only(
        imported(openapi({"/beds": {"post": {"requestBody": body(ref("Bed"))}}}, schemas=schemas))
    )
    assert list(parameters["properties"]) == ["soil", "name", "parts"]
    assert sorted(parameters["$defs"]) == ["Base", "Bed", "Soil"]
    validator = Draft202012Validator(parameters)
    assert validator.is_valid({"name": "a", "soil": None, "parts": [{"name": "b", "soil": "clay"}]})
    assert not validator.is_valid({"name": "a", "parts": [{}]})


def test_an_optional_body_needs_its_required_fields_only_when_it_is_sent(imported):
    operation = {"requestBody": body(obj(["a"], a=TEXT, b=TEXT), required=False)}
    validator = Draft202012Validator(only(imported(openapi({"/beds": {"post": operation}})))[0])
    assert [validator.is_valid(each) for each in ({}, {"a": "x"}, {"b": "x"})] == [True, True, False]


def test_credentials_never_become_arguments(imported):
    secret = [("sig", "query"), ("Authorization", "header"), ("X-Api-Key", "header"), ("token", "header")]
    secret += [("access_token", "query"), ("session", "cookie"), ("Host", "header"), ("x-own", "header")]
    kept = [parameter("page_token", "query"), parameter("token", "query", description="Of the next page.")]
    operation = {
        "parameters": [parameter(*each, required=True) for each in secret] + kept,
        "requestBody": body(obj(["client_secret"], client_secret=TEXT, key=TEXT)),
    }
    schemes = {
        "a": {"type": "apiKey", "in": "query", "name": "sig"},
        "b": {"type": "apiKey", "in": "header", "name": "X-Own"},
    }
    document = openapi({"/beds": {"post": operation}}, securitySchemes=schemes)
    functions = imported(document | {"servers": [{"url": "https://ada:hunter2@example.com"}]})
    parameters, _ = only(functions)
    assert list(parameters["properties"]) == ["page_token", "token", "key"]
    assert "required" not in parameters and "hunter2" not in json.dumps(functions)


def test_swagger_parameters_forms_and_bodies(imported):
    upload = [
        {"name": "tags", "in": "query", "type": "array", "items": TEXT, "collectionFormat": "pipes"},
        {"name": "photo", "in": "formData", "type": "file", "required": True},
    ]
    put = [
        {"name": "beds", "in": "body", "schema": {"type": "array", "items": {"$ref": "#/definitions/Bed"}}}
    ]
    item = {
        "post": {"operationId": "upload", "parameters": upload},
        "put": {"operationId": "put", "parameters": put},
    }
    functions = imported({"swagger": "2.0", "paths": {"/beds": item}, "definitions": {"Bed": obj(a=TEXT)}})
    source = functions["garden.upload"]["x-toolsearch"]["source"]
    assert source["content_type"] == "multipart/form-data"
    assert source["arguments"] == {
        "tags": {"in": "query", "style": "pipeDelimited", "explode": False},
        "photo": {"in": "body", "file": True},
    }
    assert functions["garden.put"]["parameters"] == obj(
        body={"type": "array", "items": {"$ref": "#/$defs/Bed"}}
    ) | {"$defs": {"Bed": obj(a=TEXT)}}


def test_a_broken_reference_refuses_its_operation_at_its_line(cli, save):
    text = """openapi: 3.1.0
paths:
  /a:
    get:
      parameters:
        - $ref: other.yaml#/Limit
    put:
      requestBody: {$ref: '#/components/requestBodies/Loop'}
    post: {operationId: fine}
components:
  requestBodies:
    Loop: {$ref: '#/components/requestBodies/Loop'}
"""
    result = cli("import", path := save("api.yaml", text), "--skip-invalid")
    assert list(by_path(json.loads(result.out))) == ["api.fine"]
    assert f"{path}:6:" in result.err and f"{path}:12:" in result.err
    assert cli("lint", path).code == 1


def test_definitions_copied_past_the_catalog_limit_are_refused(cli, save, monkeypatch):
    monkeypatch.setenv("TOOLSEARCH_MAX_CATALOG_BYTES", "50000")
    chain = {f"S{index}": obj(next=ref(f"S{(index + 1) % 50}")) for index in range(50)}
    paths = {f"/{index}": {"put": {"requestBody": body(ref("S0"))}} for index in range(50)}
    result = cli("import", save("a.json", openapi(paths, schemas=chain)))
    assert result.code == 2 and "TOOLSEARCH_MAX_CATALOG_BYTES" in result.err


def test_credentials_are_taken_out_at_any_depth(imported):
    def post(name, schema):
        return {"post": {"operationId": name, "requestBody": body(schema)}}

    login = {"oneOf": [obj(["api_key"], api_key=TEXT), obj(["client_secret"], client_secret=TEXT, id=TEXT)]}
    hooks = obj(hooks={"type": "array", "items": ref("Hook")}, revoke_access_token={"type": "boolean"})
    hook = obj(["url", "accessToken"], url=TEXT, accessToken=TEXT, key=TEXT, next=ref("Hook"))
    functions = imported(
        openapi({"/a": post("login", login), "/b": post("add", hooks)}, schemas={"Hook": hook})
    )
    login, add = functions["garden.login"], functions["garden.add"]
    assert login["parameters"]["properties"]["body"] == {
        "anyOf": [obj() | {"required": []}, obj(id=TEXT) | {"required": []}]
    }
    assert [each["name"] for each in login["x-toolsearch"]["source"]["credentials"]] == [
        "api_key",
        "client_secret",
    ]
    assert list(add["parameters"]["properties"]) == ["hooks", "revoke_access_token"]
    assert add["parameters"]["$defs"]["Hook"] == obj(
        ["url"], url=TEXT, key=TEXT, next={"$ref": "#/$defs/Hook"}
    )
    assert add["x-toolsearch"]["source"]["nested_credentials"] == ["/hooks/*/accessToken"]


def test_other_files_are_read_only_when_allowed_and_only_in_the_folder(cli, save, tmp_path):
    def post(reference):
        return {"operationId": "add", "requestBody": body(obj(bed={"$ref": reference}))}

    top = save(
        "api/garden.json", openapi({"/beds": {"post": {"$ref": "parts/add.json"}}}, schemas={"N": NUMBER})
    )
    save("api/parts/add.json", post("my%20bed.yaml#/Bed"))
    bed = "Bed: {properties: {size: {$ref: '../garden.json#/components/schemas/N'}, next: {$ref: '#/Bed'}}}"
    save("api/parts/my bed.yaml", bed)
    refused = cli("import", top)
    assert refused.code == 1 and "--allow-files" in refused.err
    [function] = by_path(json.loads(cli("import", top, "--allow-files").out)).values()
    accepts = Draft202012Validator(function["parameters"]).is_valid
    assert accepts({"bed": {"next": {"size": 1}}}) and not accepts({"bed": {"next": {"size": "x"}}})

    (tmp_path / "api/link.json").symlink_to(save("outside.json", TEXT))
    save("api/.hidden.json", TEXT)
    for reference in (
        "../../outside.json",
        "../link.json",
        "../.hidden.json",
        str(tmp_path / "outside.json"),
    ):
        save("api/parts/add.json", post(reference))
        assert "unresolved-ref" in cli("import", top, "--allow-files").err


def test_a_subtypes_fields_are_arguments_and_a_base_stays_whole(imported):
    schemas = {"Plant": obj(kind=TEXT) | {"discriminator": {"propertyName": "kind"}}}
    schemas["Tree"] = {"allOf": [ref("Plant"), obj(height=NUMBER)]}
    paths = {f"/{name}": {"post": {"operationId": name, "requestBody": body(ref(name))}} for name in schemas}
    functions = imported(openapi(paths, schemas=schemas)).values()
    assert [list(each["parameters"]["properties"]) for each in functions] == [["body"], ["kind", "height"]]


def test_flags_may_be_written_as_yaml_1_1_does(imported):
    size = parameter("size", "query", NUMBER | {"nullable": "True"}, required="yes")
    parameters, _ = only(imported(openapi({"/a": {"get": {"parameters": [size]}}})))
    assert parameters == obj(["size"], size={"type": ["integer", "null"]})


def test_a_malformed_parameter_is_named_as_one(cli, save):
    path = save("garden.json", openapi({"/a": {"get": {"parameters": [parameter("size", "url")]}}}))
    for result in (cli("import", path), cli("lint", path)):
        assert result.code == 1 and "OpenAPI expects a parameter with a `name`" in result.out + result.err


def test_definitions_too_large_with_their_prose_are_carried_without_it(imported):
    schemas = {"Bed": obj(description=TEXT | {"description": "Long. " * 50_000})}
    operation = {"requestBody": body(obj(bed=ref("Bed") | {"description": "Kept."}))}
    parameters, _ = only(imported(openapi({"/a": {"post": operation}}, schemas=schemas)))
    assert parameters["$defs"] == {"Bed": obj(description=TEXT)}
    assert parameters["properties"]["bed"]["description"] == "Kept."


def test_data_that_is_named_like_a_credential_stays(imported):
    key = TEXT | {"description": "A public key; see https://example.com/authentication."}
    operation = {"parameters": [parameter("token", "query", description="The invite to accept.")]}
    operation["requestBody"] = body(obj(key=key, password=TEXT))
    parameters, _ = only(imported(openapi({"/cards/{authorization}": {"post": operation}})))
    assert list(parameters["properties"]) == ["authorization", "token", "key", "password"]
