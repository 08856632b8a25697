"""What `toolsearch serve --demo` does once it listens. It goes through the public API, as any client would."""

import json
import shlex
from pathlib import Path

from toolsearch import Client
from toolsearch.api.bootstrap import DEMO
from toolsearch.definitions.jsontext import Json

CATALOG = Path(__file__).with_name("demo.yaml")


def run_demo(url: str, key: str) -> None:
    call = _call("Find the shipping ETA tool for order_42.")
    with Client(url, key=key, tenant=DEMO, project=DEMO) as catalog:
        if not catalog.get_project()["revision"]:  # What someone has published here since is theirs.
            catalog.publish(CATALOG, wait=True)
        output = catalog.answer(call)
    next_call = shlex.quote(json.dumps(_call("when will my parcel arrive")))
    route = f"{url}/v1/tenants/{DEMO}/projects/{DEMO}/tool_search"
    print(
        f"\nThe model asks:\n{json.dumps(call)}",
        f"toolsearch answers:\n{json.dumps(output, indent=2)}",
        f"Try next:\ncurl {route} -H 'Authorization: Bearer {key}' -H 'Content-Type: application/json' -d {next_call}",
        f"Or open the console:\n{url}/console/#key={key}",
        "Still serving; Ctrl+C stops it.",
        sep="\n\n",
        flush=True,
    )


def _call(goal: str) -> Json:
    return {
        "type": "tool_search_call",
        "call_id": "call_1",
        "execution": "client",
        "arguments": {"goal": goal},
    }
