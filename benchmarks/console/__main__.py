"""Times the console in Chromium on a small and a large catalog: python -m benchmarks.console DATA"""

import argparse
import json
import statistics
import tempfile
from pathlib import Path

from benchmarks.speed.inputs import Inputs
from tests.support.browser import Console, chromium
from tests.support.server import Server

SMALL = 100

# From the last input event to the frame that shows a new element of this kind.
WATCH = """selector => {
  const old = document.querySelector(selector);
  let started;
  for (const type of ["click", "input", "submit"]) addEventListener(type, (e) => (started = e.timeStamp), true);
  window.shown = new Promise((resolve) => {
    const look = () => [null, old].includes(document.querySelector(selector))
      ? requestAnimationFrame(look) : setTimeout(() => resolve(performance.now() - started));
    look();
  });
}"""


def steps(console, file):
    """Each as its name, what a person does, and what they wait for."""
    page = console.page
    return [
        ("Search", lambda: console.search("get the weather forecast"), "[aria-label=Hits]"),
        ("Open the catalog", lambda: console.visit("Catalog"), "a.row"),
        ("Filter it", lambda: page.get_by_label("Filter functions").fill("get a"), "a.row"),
        ("Open a function", lambda: page.locator("a.row").first.click(), "[aria-label=Entry]"),
        ("Open insights", lambda: console.visit("Insights"), ".tiles"),
        ("Open revisions", lambda: console.visit("Revisions"), "a[href$='/1']"),
        ("Open publishing", lambda: console.visit("Publish"), ".drop"),
        ("Plan a file", lambda: page.locator("input[type=file]").set_input_files(file), "[aria-label^=Plan]"),
    ]


def measure(server, browser, entries, file, rounds):
    project = server.new_project()
    project.publish(entries)
    project.ask("get the weather forecast")
    file.write_text(json.dumps(entries[1:]))
    times = {}
    for _ in range(rounds):
        with browser.new_context() as context:
            console = Console(context).open(project.url, project.key)
            for name, act, selector in steps(console, file):
                console.page.evaluate(WATCH, selector)
                act()
                times.setdefault(name, []).append(console.page.evaluate("window.shown"))
    return {name: statistics.median(each) for name, each in times.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="The folder with sets/*/catalog.json.")
    parser.add_argument("--functions", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    inputs = Inputs(options.data)
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(f"sqlite:///{folder}/toolsearch.db", model="none") as server,
        chromium() as browser,
    ):
        small, large = (
            measure(server, browser, inputs.catalog(size), Path(folder, "catalog.json"), options.rounds)
            for size in (SMALL, options.functions)
        )
    print(f"| Step | {SMALL} functions | {options.functions:,} | Ratio |\n|---|--:|--:|--:|")
    for name in small:
        print(f"| {name} | {small[name]:,.0f} ms | {large[name]:,.0f} ms | {large[name] / small[name]:.1f} |")


if __name__ == "__main__":
    main()
