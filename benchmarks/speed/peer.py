"""Measurements made in the peers' environment: `python -m benchmarks.speed.peer TASK`, arguments on stdin."""

import asyncio
import json
import sys
import time
from importlib import metadata
from pathlib import Path

MODEL_FILES = ["*.json", "model.safetensors", "vocab.txt"]


def fetch(repository: str) -> str:
    from huggingface_hub import snapshot_download

    return snapshot_download(repository, allow_patterns=MODEL_FILES)


def functions_embedded_per_s(catalog: str, preset: str) -> float:
    from benchmarks.plain_stack import load_model, members_of, text_of

    texts = [text_of(*member) for member in members_of(json.loads(Path(catalog).read_bytes())["tools"])]
    model = load_model(preset)
    model.encode(texts[:8])
    start = time.perf_counter()
    model.encode(texts)
    return len(texts) / (time.perf_counter() - start)


def ratel_ms(catalog: str, goals: list[str]) -> list[float]:
    from ratel_ai import ExecutableTool, ToolCatalog

    from benchmarks.plain_stack import MODELS, members_of

    async def measure() -> list[float]:
        peer = ToolCatalog(method="hybrid", embedding={"local": fetch(MODELS["fast"])})
        await peer.register(
            ExecutableTool(
                id=f"{namespace}__{entry['name']}",
                name=f"{namespace}__{entry['name']}",
                description=entry.get("description") or "",
                input_schema=entry["parameters"],
                execute=lambda _: None,
            )
            for namespace, entry in members_of(json.loads(Path(catalog).read_bytes())["tools"])
        )
        times = []
        for goal in goals:
            start = time.perf_counter()
            await peer.search_async(goal, 5)
            times.append((time.perf_counter() - start) * 1000)
        return times

    return asyncio.run(measure())


def installed_mib(*wanted: str) -> float:
    """The files of these packages and of all that they require, without compiled bytecode."""
    from packaging.requirements import Requirement

    files: set[Path] = set()
    seen: set[tuple[str, str]] = set()
    queue = [Requirement(each) for each in wanted]
    while queue:
        requirement = queue.pop()
        package = metadata.distribution(requirement.name)
        for extra in {"", *requirement.extras}:
            if (package.name, extra) not in seen:
                seen.add((package.name, extra))
                files |= {Path(file.locate()) for file in package.files or () if file.suffix != ".pyc"}
                needs = map(Requirement, package.requires or ())
                queue += [need for need in needs if not need.marker or need.marker.evaluate({"extra": extra})]
    return sum(file.stat().st_size for file in files if file.is_file()) / 2**20


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*json.load(sys.stdin))))
