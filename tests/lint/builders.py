"""Valid entries to vary."""


def function(**keys):
    return {"type": "function", "name": "f", "description": "Does it."} | keys


def namespace(**keys):
    return {"type": "namespace", "name": "n", "description": "Some things.", "tools": [function()]} | keys


def with_parameters(schema, **keys):
    return function(parameters={"type": "object", "properties": {}} | schema, **keys)


def with_argument(schema, **keys):
    return with_parameters({"properties": {"a": schema}}, **keys)


def closed(properties):
    return {
        "type": "object",
        "properties": properties,
        "required": [*properties],
        "additionalProperties": False,
    }


def strict(schema):
    return function(strict=True, parameters=closed({"a": schema}))


def members(count, **keys):
    return [function(name=f"f{index}", description=f"Does thing {index}.", **keys) for index in range(count)]
