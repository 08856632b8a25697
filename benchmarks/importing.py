"""How `import` and `export` scale: python benchmarks/importing.py OPENAPI.json

Each figure is the CPU time of a whole command, for one operation, the document, and ten copies of its paths.
The yardstick is `python -m json.tool` on the catalog that the import made: reading it and writing it again.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

TOOLSEARCH = [sys.executable, "-m", "toolsearch"]


def measure(*command: object) -> tuple[float, float]:
    """CPU seconds and peak MiB."""
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {command}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def copy_of(paths: dict[str, object], number: int) -> dict[str, object]:
    text = json.dumps(paths).replace('"operationId": "', f'"operationId": "{number}')
    return {f"/{number}{route}": item for route, item in json.loads(text).items()}


def main(source: Path, folder: Path) -> None:
    document = json.loads(source.read_bytes())
    paths = document["paths"]
    sizes = {
        "one path": dict([next(iter(paths.items()))]),
        "document": paths,
        "ten times": {route: item for number in range(10) for route, item in copy_of(paths, number).items()},
    }
    for index, (size, chosen) in enumerate(sizes.items()):
        api, catalog = folder / "service.json", folder / f"catalog{index}.json"
        api.write_text(json.dumps(document | {"paths": chosen}))
        costs = {
            "import": measure(*TOOLSEARCH, "import", api, "-o", catalog),
            "import again": measure(*TOOLSEARCH, "import", api, "-o", catalog),
            "export hosted": measure(*TOOLSEARCH, "export", catalog, "--format", "hosted"),
            "export anthropic": measure(*TOOLSEARCH, "export", catalog, "--format", "anthropic"),
        }
        yardstick_s, _ = measure(sys.executable, "-m", "json.tool", catalog)
        for name, (cpu_s, peak_mib) in costs.items():
            print(
                f"{size:10} {name:17} {cpu_s:6.2f} s {peak_mib:5.0f} MiB {cpu_s / yardstick_s:5.1f} x json.tool"
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))
