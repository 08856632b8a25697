"""A small catalog, and items as a model would make them."""

from toolsearch.client.history import definitions_in


def entry(name, description, properties=None, **keys):
    properties = {name: {"type": kind} for name, kind in (properties or {}).items()}
    parameters = {"type": "object", "properties": properties, "required": list(properties)}
    return {"type": "function", "name": name, "description": description, "parameters": parameters, **keys}


def group(name, description, *tools):
    return {"type": "namespace", "name": name, "description": description, "tools": list(tools)}


READ_ONLY = {"x-toolsearch": {"read_only": True}}
BILLING = group(
    "billing",
    "Invoices and refunds.",
    entry("void_invoice", "Cancel an unpaid invoice.", {"number": "string"}),
    entry("refund_payment", "Refund a card payment to the customer.", {"cents": "integer"}),
    entry("list_debts", "List overdue debts.", allowed_callers=["programmatic"], **READ_ONLY),
)
SHIPPING = group(
    "shipping",
    "Parcels in transit.",
    entry("track_parcel", "Track where a parcel is.", {"code": "string"}, **READ_ONLY),
    {"type": "custom", "name": "print_label", "description": "Print a sticker from ZPL source text."},
)
WEATHER = entry("get_weather", "Get the weather forecast for a city.", {"city": "string"})
CLOCK = entry("get_time", "Tell the time.", defer_loading=False)
SHOP = [BILLING, SHIPPING, WEATHER, CLOCK]


def search_call(call_id="call_1", **arguments):
    return {"type": "tool_search_call", "execution": "client", "call_id": call_id, "arguments": arguments}


def function_call(path, arguments="{}", call_id="call_f", **keys):
    namespace, _, name = path.rpartition(".")
    call = {"type": "function_call", "call_id": call_id, "name": name, "arguments": arguments, **keys}
    return call | {"namespace": namespace} if namespace else call


def loaded(*items):
    return [name for item in items for name, _ in definitions_in(item)]
