"""Small catalogs to rank, and a short way to search them."""

from toolsearch.definitions.entries import functions_of
from toolsearch.definitions.wire import Options
from toolsearch.search.snapshot import Snapshot


def function(name, description, examples=None, **properties):
    schemas = {
        key: {"type": "string", "description": v} if isinstance(v, str) else v
        for key, v in properties.items()
    }
    entry = {"type": "function", "name": name, "description": description}
    entry["parameters"] = {"type": "object", "properties": schemas}
    return entry | ({"x-toolsearch": {"examples": examples}} if examples else {})


def namespace(name, description, *members):
    return {"type": "namespace", "name": name, "description": description, "tools": list(members)}


def tracker(name, description):
    return namespace(
        name,
        description,
        function("create_issue", "Create an issue.", title="One line"),
        function("list_issues", "List the open issues."),
        function("add_comment", "Add a comment to an issue.", body="Markdown"),
        function("close_issue", "Close an issue."),
    )


WORKPLACE = [
    tracker("forge", "Code hosting."),
    tracker("pinboard", "Planning boards by Quillsoft."),
    namespace(
        "calendar",
        "Meetings and rooms.",
        function("create_event", "Put a meeting in the calendar.", start="When it begins"),
        function("delete_event", "Cancel a meeting."),
        function("findFreeSlots", "Find times when all attendees are free."),
        function("findFreeSlotsBatch", "Find free times for many groups of attendees at once."),
    ),
    namespace(
        "shop",
        "Orders and deliveries.",
        function("get_shipping_eta", "Get the estimated delivery date of an order.", order_id="The order"),
        function("get_order", "Get an order's items and status.", order_id="The order"),
        function("cancel_order", "Cancel an order that has not shipped.", order_id="The order"),
        function("refund_payment", "Give a customer their money back.", payment_id="The payment"),
        function("export_report", "Export the sales report.", format={"enum": ["csv", "xlsx", "parquet"]}),
    ),
    function("get_weather", "Look up the weather for a city.", city="Its name"),
    function("query_docs", "Read a software library's documentation and API reference.", library="Its name"),
    function("send_email", "Send an email.", to="An address", subject="One line"),
    function("translate_text", "Translate text into another language."),
    function("search", "Search the company wiki."),
    function("search_flights", "Search for flights between two airports."),
    function("merge_pull_request", "Merge a pull request into its base branch."),
    function("sequentialthinking", "Work through a hard problem."),
]


class Searcher:
    def __init__(self, entries, encoder):
        self.snapshot = Snapshot.local(list(functions_of(entries)), encoder)

    def paths(self, goal, **options):
        arguments = {"queries": goal} if isinstance(goal, list) else {"goal": goal}
        return [
            found.path for found in self.snapshot.answer("call_1", arguments, Options(**options)).functions
        ]

    def hits(self, goal, **options):
        return self.snapshot.explain(goal, Options(**options))["hits"]

    def reasons(self, goal, path):
        """Each kind's sentences, joined."""
        (hit,) = (hit for hit in self.hits(goal) if hit["path"] == path)
        kinds = {reason["kind"] for reason in hit["reasons"]}
        return {kind: " ".join(r["text"] for r in hit["reasons"] if r["kind"] == kind) for kind in kinds}
