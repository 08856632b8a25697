"""Turns a sentence-transformers folder into the three files that `OnnxEncoder` runs."""

import json
import shutil
from pathlib import Path

import ml_dtypes  # noqa: F401  Teaches NumPy the bfloat16 that weights come in.
import numpy as np
import onnx
from safetensors import safe_open

from toolsearch.search.encoders.architectures import ARCHITECTURES
from toolsearch.search.encoders.graph import Graph
from toolsearch.search.encoders.sources import CONFIGS, TOKENIZER, WEIGHTS, UnusableModel


def convert(source: Path, target: Path) -> None:
    config, modules, pooling = (json.loads((source / name).read_bytes()) for name in CONFIGS)
    architecture = ARCHITECTURES.get(config.get("model_type"))
    if architecture is None:
        raise UnusableModel(f"its architecture is {config.get('model_type')!r}")
    with safe_open(source / WEIGHTS, "numpy") as file:
        graph = Graph(config["hidden_size"])
        first_only = pooling["pooling_mode_cls_token"]
        states = architecture.build(
            graph, config, lambda n: file.get_tensor(n).astype(np.float32), first_only
        )
        pooled = graph.op("ReduceMean", states, np.array([1]), keepdims=0)
        onnx.save(graph.model(graph.op("LpNormalization", pooled)), target / "graph.onnx")
        np.save(target / "table.npy", file.get_tensor(architecture.input_table).astype(np.float16))
    shutil.copyfile(source / TOKENIZER, target / TOKENIZER)
