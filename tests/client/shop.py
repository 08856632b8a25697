"""A small catalog, and items as a model would make them."""

from tests.support.entries import namespace, taking
from toolsearch.client.history import definitions_in

READ_ONLY = {"x-toolsearch": {"read_only": True}}
BILLING = namespace(
    "billing",
    taking("void_invoice", "Cancel an unpaid invoice.", {"number": "string"}),
    taking("refund_payment", "Refund a card payment to the customer.", {"cents": "integer"}),
    taking("list_debts", "List overdue debts.", allowed_callers=["programmatic"], **READ_ONLY),
    description="Invoices and refunds.",
)
SHIPPING = namespace(
    "shipping",
    taking("track_parcel", "Track where a parcel is.", {"code": "string"}, **READ_ONLY),
    {"type": "custom", "name": "print_label", "description": "Print a sticker from ZPL source text."},
    description="Parcels in transit.",
)
WEATHER = taking("get_weather", "Get the weather forecast for a city.", {"city": "string"})
CLOCK = taking("get_time", "Tell the time.", defer_loading=False)
SHOP = [BILLING, SHIPPING, WEATHER, CLOCK]


def search_call(call_id="call_1", **arguments):
    return {"type": "tool_search_call", "execution": "client", "call_id": call_id, "arguments": arguments}


def function_call(path, arguments="{}", call_id="call_f", **keys):
    namespace, _, name = path.rpartition(".")
    call = {"type": "function_call", "call_id": call_id, "name": name, "arguments": arguments, **keys}
    return call | {"namespace": namespace} if namespace else call


def loaded(*items):
    return [name for item in items for name, _ in definitions_in(item)]
