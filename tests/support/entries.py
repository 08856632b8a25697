"""Short ways to write catalog entries."""

from importlib.resources import files

from toolsearch.definitions.files import read_catalog


def function(name, description=None, ours=None, **keys):
    entry = {"type": "function", "name": name, "description": description or f"{name.replace('_', ' ')}."}
    return entry | keys | ({"x-toolsearch": ours} if ours else {})


def namespace(name, *members, description=None):
    tools = [function(member) if isinstance(member, str) else member for member in members]
    return {"type": "namespace", "name": name, "description": description or f"About {name}.", "tools": tools}


def taking(name, description, arguments=None, **keys):
    """A function whose arguments, given as names with their types, are all required."""
    properties = {argument: {"type": kind} for argument, kind in (arguments or {}).items()}
    parameters = {"type": "object", "properties": properties, "required": list(properties)}
    return function(name, description, parameters=parameters, **keys)


def demo_entries():
    return read_catalog(files("toolsearch.cli") / "demo.yaml")
