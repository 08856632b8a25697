"""Mixed reads and writes against a server on loopback. Fails on any error, or if memory keeps growing.

python -m benchmarks.soak [--minutes 10] [--db URL]
"""

import argparse
import os
import random
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

from benchmarks.speed.inputs import brand
from benchmarks.speed.servers import ROOT_KEY, Server, call_of, running
from toolsearch.definitions.jsontext import Json, loads

ACTIONS = ["get", "list", "create", "delete", "update", "send", "cancel", "find"]
THINGS = ["order", "invoice", "parcel", "ticket", "customer", "refund", "report", "meeting", "file", "price"]
PROJECTS = [f"/v1/tenants/soak/projects/p{number}" for number in range(4)]
MAX_GROWTH = 1.05


def function(chance: random.Random, name: str) -> Json:
    description = f"{name.replace('_', ' ')} for {brand(chance.randrange(300_000))} {chance.choice(THINGS)}s."
    return {"type": "function", "name": name, "description": description}


def namespace(chance: random.Random, number: int) -> Json:
    members = [function(chance, f"{action}_{THINGS[number % len(THINGS)]}") for action in ACTIONS]
    return {"type": "namespace", "name": brand(number), "description": "A service.", "tools": members}


def read(server: Server, chance: random.Random) -> None:
    project = chance.choice(PROJECTS)
    goal = f"{chance.choice(ACTIONS)} the {chance.choice(THINGS)} of {brand(chance.randrange(300_000))}"
    server.send("POST", f"{project}/tool_search", call_of(goal))
    if chance.random() < 0.02:
        server.send("GET", project + chance.choice(["/tools", "/definitions", "/insights", "/revisions"]))


def write(server: Server, chance: random.Random) -> None:
    project, number = chance.choice(PROJECTS), chance.randrange(60)
    revision = loads(server.send("PUT", f"{project}/namespaces/{brand(number)}", namespace(chance, number)))
    server.send("PUT", f"{project}/functions/extra", function(chance, "extra"))
    example = loads(server.send("POST", f"{project}/examples", {"goal": brand(number), "path": "extra"}))
    server.send("DELETE", f"{project}/examples/{example['id']}")
    server.send("POST", f"{project}/revisions/{revision['revision'] - 1}/restore")
    passing = "/v1/tenants/soak/projects/passing"
    server.send("PUT", passing)
    server.send("PUT", f"{passing}/catalog", [namespace(chance, number)])
    server.send("POST", f"{passing}/tool_search", call_of("find an order"))
    server.send("DELETE", passing)


def soak(server: Server, seconds: float) -> bool:
    server.send("PUT", "/v1/tenants/soak")
    for project in PROJECTS:
        server.send("PUT", project)
        chance = random.Random(project)
        server.send(
            "PUT", f"{project}/catalog?wait=true", [namespace(chance, number) for number in range(60)]
        )
    end = time.monotonic() + seconds

    def repeat(seed: int) -> None:
        chance = random.Random(seed)
        while time.monotonic() < end:
            (read if seed else write)(server, chance)

    memory_mib = []
    with ThreadPoolExecutor(5) as pool:
        clients = [pool.submit(repeat, seed) for seed in range(5)]
        while not any(client.done() for client in clients):
            memory_mib.append(server.memory_mib())
            time.sleep(seconds / 200)
        end = 0
        for client in clients:
            client.result()
    fifth = len(memory_mib) // 5
    fifths = [statistics.median(memory_mib[start * fifth :][:fifth]) for start in range(5)]
    print(
        f"{server.metric('requests'):,.0f} requests with no error, {server.metric('searches'):,.0f} of them searches."
    )
    print("Resident MiB in each fifth:", ", ".join(f"{mib:.0f}" for mib in fifths))
    return fifths[-1] <= MAX_GROWTH * fifths[1]  # Caches fill in the first.


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--db", help="An empty database; by default a temporary SQLite file.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        env = os.environ | {"TOOLSEARCH_ROOT_KEY": ROOT_KEY, "TOOLSEARCH_MAX_SEARCHES_PER_S": "100000"}
        database = arguments.db or f"sqlite:///{folder}/soak.db"
        with running([sys.executable, "-m", "toolsearch", "serve", "--db", database], env) as started:
            sys.exit(0 if soak(started, arguments.minutes * 60) else "Memory grew.")
