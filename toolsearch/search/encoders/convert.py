"""Turns a model's folder into a graph, and an input table that stays outside it to be memory-mapped."""

import json
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  Teaches NumPy the bfloat16 that weights come in.
import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper
from safetensors import SafetensorError, safe_open

from toolsearch.search.encoders.architectures import ARCHITECTURES
from toolsearch.search.encoders.base import Floats
from toolsearch.search.encoders.graph import Graph
from toolsearch.search.encoders.sources import (
    CONFIG,
    MODULES,
    POOLING,
    PROMPTS,
    WEIGHTS,
    Precision,
    UnusableModel,
    weights_file,
)

Converted = tuple[onnx.ModelProto, NDArray[np.float16]]


def convert(folder: Path, precision: Precision) -> Converted:
    """A graph whose first output is the token states to average, and the input table."""
    _refuse_other_steps(folder)
    first_only = _pools_first_token(folder)
    weights = weights_file(folder)
    if weights.name == WEIGHTS:
        return _build(weights, _settings(folder, CONFIG), precision, first_only)
    return _adopt(weights, first_only)


def _settings(folder: Path, name: str) -> Any:
    return json.loads((folder / name).read_bytes()) if (folder / name).is_file() else {}


def _refuse_other_steps(folder: Path) -> None:
    """Skipping a step around the model would give other vectors, and nobody would know."""
    steps = {module["type"].rpartition(".")[2] for module in _settings(folder, MODULES)}
    if others := steps - {"Transformer", "Pooling", "Normalize"}:
        raise UnusableModel(f"it has a {min(others)} module")
    if any((_settings(folder, PROMPTS).get("prompts") or {}).values()):
        raise UnusableModel("it takes prompts")
    if _settings(folder, "sentence_bert_config.json").get("do_lower_case"):
        raise UnusableModel("it lowers the case outside its tokenizer")


def _pools_first_token(folder: Path) -> bool:
    pooling = _settings(folder, POOLING)
    flags = [key.removeprefix("pooling_mode_") for key in pooling if "_mode_" in key and pooling[key]]
    mode = pooling.get("pooling_mode") or "+".join(flags) or "mean"
    if mode not in ("cls", "cls_token", "mean", "mean_tokens"):
        raise UnusableModel(f"its pooling is {mode}")
    return mode.startswith("cls")


def _build(path: Path, config: Any, precision: Precision, first_only: bool) -> Converted:
    architecture = ARCHITECTURES.get(config.get("model_type"))
    if architecture is None:
        raise UnusableModel(f"its architecture is {config.get('model_type')}")
    with safe_open(path, "numpy") as file:

        def weights(name: str) -> Floats:
            try:
                return np.asarray(file.get_tensor(name), np.float32)
            except SafetensorError:
                raise UnusableModel(f"its weights have no {name}") from None

        graph = Graph(config["hidden_size"], precision)
        states = architecture.build(graph, config, weights, first_only)
        return graph.model(states), file.get_tensor(architecture.input_table).astype(np.float16)


def _adopt(path: Path, first_only: bool) -> Converted:
    """Someone else's export of a transformer, which takes `input_ids` and gives each token's state."""
    model = onnx.load(path)
    graph = model.graph
    looked_up = {node.input[0] for node in graph.node if node.op_type == "Gather"}
    tables = [each for each in graph.initializer if each.name in looked_up and len(each.dims) == 2]
    table = numpy_helper.to_array(max(tables, key=lambda each: each.dims[0])) if tables else None
    if table is None or table.dtype.kind != "f":
        raise UnusableModel("its ONNX graph has no input table in floats")
    if first_only:
        graph.initializer.append(numpy_helper.from_array(np.array([0]), "first_place"))
        graph.node.append(
            helper.make_node("Gather", [graph.output[0].name, "first_place"], ["first"], axis=1)
        )
        graph.output.insert(0, helper.make_tensor_value_info("first", onnx.TensorProto.FLOAT, None))
    return model, table.astype(np.float16)
