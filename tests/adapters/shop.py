"""A small catalog with each kind of entry that an adapter must carry, and its handlers."""

from tests.support.entries import namespace, taking
from toolsearch import ToolError

LONG_NAME = "export_the_yearly_ledger_of_every_warehouse_as_a_spreadsheet"
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="


SHIPPING = namespace(
    "shipping",
    taking("get_shipping_eta", "Say when a parcel will arrive.", {"order": "string"}),
    taking("photograph_doorstep", "Show the courier's photo of the doorstep."),
    description="Parcels and deliveries.",
)
BILLING = namespace(
    "billing",
    taking("void_invoice", "Cancel an unpaid invoice.", {"number": "string"}),
    taking(LONG_NAME, "Export the yearly ledger as a spreadsheet.", {"page[size]": "string"}),
    description="Invoices and refunds.",
)
LOOSE = [
    taking("convert_currency", "Convert money to another currency.", {"amount": "string"}),
    taking("whoami", "Name the customer.", defer_loading=False),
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
