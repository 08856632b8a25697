"""Short ways to write catalog entries."""

from importlib.resources import files

from toolsearch.definitions.files import read_catalog


def function(name, description=None, ours=None, **keys):
    entry = {"type": "function", "name": name, "description": description or f"{name.replace('_', ' ')}."}
    return entry | keys | ({"x-toolsearch": ours} if ours else {})


def namespace(name, *members, description=None):
    tools = [function(member) if isinstance(member, str) else member for member in members]
    return {"type": "namespace", "name": name, "description": description or f"About {name}.", "tools": tools}


def demo_entries():
    return read_catalog(files("toolsearch.cli") / "demo.yaml")
