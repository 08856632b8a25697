"""Short ways to write the inputs of these tests."""

from tests.support import entries
from toolsearch import lint
from toolsearch.definitions.entries import functions_of
from toolsearch.definitions.files import Document
from toolsearch.importers.importing import import_catalog
from toolsearch.importers.repairs import Report
from toolsearch.importers.translate import translate

TEXT = {"type": "string"}
NUMBER = {"type": "integer"}


def obj(required=(), /, **properties):
    return {"type": "object", "properties": properties} | ({"required": list(required)} if required else {})


def tool(name, schema=None, **more):
    return {"name": name, "description": f"Does {name}.", "inputSchema": schema or obj()} | more


def function(name, schema=None, **more):
    return entries.function(name, f"Does {name}.", parameters=schema or obj()) | more


def namespace(name, *members, **more):
    return entries.namespace(name, *members, description=f"All of {name}.") | more


def openapi(paths, version="3.0.3", **components):
    return {"openapi": version, "info": {"title": "Garden"}, "paths": paths, "components": components}


def parameter(name, place, schema=TEXT, **more):
    return {"name": name, "in": place, "schema": schema} | more


def body(schema, media_type="application/json", required=True, **media):
    return {"required": required, "content": {media_type: {"schema": schema, **media}}}


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def by_path(catalog):
    lint.require_valid(catalog["tools"], warnings=False)
    return {each.path: each.entry for each in functions_of(catalog["tools"])}


def import_value(value, existing=()):
    report = Report()
    return import_catalog([translate(Document(value, "garden.json"))], report, existing), report
