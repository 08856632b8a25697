"""A small catalog with each kind of entry that an adapter must carry, and its handlers."""

from toolsearch import ToolError

LONG_NAME = "export_the_yearly_ledger_of_every_warehouse_as_a_spreadsheet"
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="


def function(name, description, *arguments, **more):
    properties = {argument: {"type": "string"} for argument in arguments}
    parameters = {"type": "object", "properties": properties, "required": [*arguments]}
    return {"type": "function", "name": name, "description": description, "parameters": parameters} | more


def namespace(name, description, *members):
    return {"type": "namespace", "name": name, "description": description, "tools": [*members]}


SHIPPING = namespace(
    "shipping",
    "Parcels and deliveries.",
    function("get_shipping_eta", "Say when a parcel will arrive.", "order"),
    function("photograph_doorstep", "Show the courier's photo of the doorstep."),
)
BILLING = namespace(
    "billing",
    "Invoices and refunds.",
    function("void_invoice", "Cancel an unpaid invoice.", "number"),
    function(LONG_NAME, "Export the yearly ledger as a spreadsheet.", "page[size]"),
)
LOOSE = [
    function("convert_currency", "Convert money to another currency.", "amount"),
    function("whoami", "Name the customer.", defer_loading=False),
    {"type": "custom", "name": "run_sql", "description": "Run a SQL query on the database."},
]
CATALOG = [SHIPPING, BILLING, *LOOSE]


def void_invoice(number):
    if number == "paid":
        raise ToolError("That invoice is paid.")
    return f"voided {number}"


HANDLERS = {
    "shipping.get_shipping_eta": lambda order: f"{order} arrives on Friday",
    "shipping.photograph_doorstep": lambda: [
        {"type": "input_text", "text": "The doorstep."},
        {"type": "input_image", "image_url": f"data:image/png;base64,{PIXEL}"},
    ],
    "billing.void_invoice": void_invoice,
    f"billing.{LONG_NAME}": lambda **arguments: f"exported {arguments}",
    "convert_currency": lambda amount: f"{amount} is 9 euros",
    "whoami": lambda: "Ada",
    "run_sql": lambda text: f"ran {text}",
}
