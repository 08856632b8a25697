"""The baseline: `rank-bm25`, sentence-transformers in float32 and reciprocal rank fusion, behind FastAPI.

It imports nothing of toolsearch, so its start time and memory are its own.

    python -m benchmarks.plain_stack CATALOG --model default --port 8001 --vectors kept.npy
"""

import argparse
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import uvicorn
from fastapi import FastAPI
from rank_bm25 import BM25Okapi
from sentence_transformers import SentenceTransformer

MODELS = {
    "default": "ibm-granite/granite-embedding-97m-multilingual-r2",
    "fast": "sentence-transformers/all-MiniLM-L6-v2",
}
RRF_K = 60
LIMIT = 5

Json = dict[str, Any]


def load_model(preset: str) -> SentenceTransformer:
    model = SentenceTransformer(MODELS[preset], device="cpu", model_kwargs={"dtype": torch.float32})
    model.max_seq_length = 256
    return model


def text_of(namespace: str, entry: Json) -> str:
    """A function's names, its description, and each argument's name and description."""
    parts = [namespace, entry["name"], entry.get("description") or ""]
    for name, schema in ((entry.get("parameters") or {}).get("properties") or {}).items():
        parts += [name, str(schema.get("description", "")) if isinstance(schema, dict) else ""]
    return " ".join(parts).replace("_", " ").strip()


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


class PlainStack:
    def __init__(
        self, texts: Sequence[str], model: SentenceTransformer, vectors: np.ndarray | None = None
    ) -> None:
        self.model = model
        self.bm25 = BM25Okapi([words_of(text) for text in texts])
        self.vectors = model.encode(list(texts), normalize_embeddings=True) if vectors is None else vectors

    def rank(self, goal: str, limit: int = LIMIT) -> list[int]:
        """Positions in `texts`, best first."""
        by_meaning = self.vectors @ self.model.encode(goal, normalize_embeddings=True)
        fused = np.zeros(len(self.vectors))
        for scores in (self.bm25.get_scores(words_of(goal)), by_meaning):
            fused[np.argsort(-scores)] += 1 / (RRF_K + np.arange(1, len(fused) + 1))
        return np.argsort(-fused)[:limit].tolist()


def members_of(entries: Sequence[Json]) -> list[tuple[str, Json]]:
    """Each function, after its namespace's name or an empty one."""
    return [
        (entry["name"] if entry["type"] == "namespace" else "", member)
        for entry in entries
        for member in entry.get("tools", [entry])
    ]


def create_app(catalog: Path, preset: str, vectors: Path | None) -> FastAPI:
    members = members_of(json.loads(catalog.read_bytes())["tools"])
    texts = [text_of(*member) for member in members]
    stack = PlainStack(texts, load_model(preset), np.load(vectors) if vectors else None)
    app = FastAPI()

    @app.post("/tool_search")
    def tool_search(call: Json) -> Json:
        tools = [members[position][1] for position in stack.rank(call["arguments"]["goal"])]
        return {
            "type": "tool_search_output",
            "execution": "client",
            "call_id": call["call_id"],
            "tools": tools,
        }

    return app


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Serves POST /tool_search from one catalog file.")
    parser.add_argument("catalog", type=Path)
    parser.add_argument("--model", choices=MODELS, default="default")
    parser.add_argument("--port", type=int, default=8001)
    parser.add_argument("--vectors", type=Path, help="a row for each function, in place of embedding them")
    given = parser.parse_args()
    uvicorn.run(create_app(given.catalog, given.model, given.vectors), port=given.port, log_level="warning")
