"""Times `toolsearch lint` against `check-jsonschema --check-metaschema`, on the same schemas, in one run.

python benchmarks/lint/run.py [--check-jsonschema PROGRAM] [--catalog PATH] [--functions 10000]
"""

import argparse
import compileall
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import yaml

import toolsearch
from toolsearch.lint import load_functions

WORDS = [
    "account",
    "booking",
    "customer",
    "date",
    "invoice",
    "list",
    "order",
    "payment",
    "refund",
    "room",
    "status",
    "ticket",
    "update",
    "user",
]
DRAFT = "https://json-schema.org/draft/2020-12/schema"


def made_up_functions():
    """Two to eight described arguments: scalars, enums, arrays and nested objects."""
    rng = random.Random(1)

    def sentence(words):
        return " ".join(rng.choices(WORDS, k=words)).capitalize() + "."

    def object_of(count, nested):
        properties = {
            name: argument(nested) | {"description": sentence(8)} for name in rng.sample(WORDS, count)
        }
        return {"type": "object", "properties": properties, "required": list(properties)[:1]}

    def argument(nested):
        scalars = [{"type": "string"}, {"type": "integer", "minimum": 0}, {"enum": rng.sample(WORDS, 3)}]
        if nested and rng.random() < 0.2:
            return rng.choice([object_of(3, False), {"type": "array", "items": {"type": "string"}}])
        return rng.choice(scalars)

    while True:
        yield {
            "type": "function",
            "description": sentence(18),
            "parameters": object_of(rng.randint(2, 8), True),
        }


def write_inputs(folder, functions):
    """A catalog as JSON and as YAML, and for the peer its schemas: one a file, and all in one file."""
    named = [function | {"name": f"function_{index}"} for index, function in enumerate(functions)]
    tools = [
        {
            "type": "namespace",
            "name": f"group_{at}",
            "description": f"Group {at}.",
            "tools": named[at : at + 8],
        }
        for at in range(0, len(named), 8)
    ]
    text = json.dumps({"tools": tools}, indent=2)
    (folder / "catalog.json").write_text(text)
    (folder / "catalog.yaml").write_text(
        yaml.dump(json.loads(text), Dumper=yaml.CSafeDumper, sort_keys=False)
    )
    schemas = {f"{index}.json": each["parameters"] | {"$schema": DRAFT} for index, each in enumerate(named)}
    for name, schema in schemas.items():
        (folder / name).write_text(json.dumps(schema))
    (folder / "all.json").write_text(json.dumps({"$schema": DRAFT, "$defs": schemas}))
    return list(schemas)


def seconds(command, folder, runs):
    """Median wall and CPU time of the whole process."""
    samples = []
    for _ in range(runs):
        start, before = time.perf_counter(), os.times()
        subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, check=True)
        after = os.times()
        cpu = after.children_user + after.children_system - before.children_user - before.children_system
        samples.append((time.perf_counter() - start, cpu))
    return [statistics.median(column) for column in zip(*samples, strict=True)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check-jsonschema", default="check-jsonschema", help="the peer's program")
    parser.add_argument(
        "--catalog", type=Path, help="repeat this catalog's functions instead of made-up ones"
    )
    parser.add_argument("--functions", type=int, default=10_000)
    options = parser.parse_args()
    peer = shutil.which(options.check_jsonschema)
    if peer is None:
        parser.error("pip install check-jsonschema, or name its program with --check-jsonschema")
    # As pip does for the peer; a source tree may have no bytecode.
    compileall.compile_dir(Path(toolsearch.__file__).parent, quiet=1)
    lint, check = [sys.executable, "-m", "toolsearch", "lint"], [Path(peer).absolute(), "--check-metaschema"]

    print("| Functions | Command | Wall s | CPU s | Times lint's wall time on JSON |\n|---|---|---|---|---|")
    for count, peer_runs in ((5, 5), (options.functions, 1)):
        source = (
            cycle(f.entry for f in load_functions(options.catalog))
            if options.catalog
            else made_up_functions()
        )
        with tempfile.TemporaryDirectory() as folder:
            files = write_inputs(Path(folder), islice(source, count))
            timings = {
                "`lint`, JSON": seconds([*lint, "catalog.json"], folder, 5),
                "`lint`, YAML": seconds([*lint, "catalog.yaml"], folder, 3),
                "`check-jsonschema`, a file a schema": seconds([*check, *files], folder, peer_runs),
                "`check-jsonschema`, one file": seconds([*check, "all.json"], folder, peer_runs),
            }
        for name, (wall, cpu) in timings.items():
            print(
                f"| {count:,} | {name} | {wall:.2f} | {cpu:.2f} | {wall / timings['`lint`, JSON'][0]:.1f} |"
            )


if __name__ == "__main__":
    main()
