"""BERT and ModernBERT as graphs of one text, so with no padding and no mask for it.

Each returns the states to average: every token's or, with `first_only`, the first one's.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from toolsearch.search.encoders.base import GOAL_TOKENS, Floats
from toolsearch.search.encoders.graph import CONTRIB, Graph
from toolsearch.search.encoders.sources import UnusableModel

Config = Mapping[str, Any]
Weights = Callable[[str], Floats]


def bert(graph: Graph, config: Config, weights: Weights, first_only: bool) -> str:
    def dense(x: str, name: str, parts: tuple[str, ...] = ("dense",)) -> str:
        weight = np.concatenate([weights(f"{name}.{part}.weight") for part in parts])
        bias = np.concatenate([weights(f"{name}.{part}.bias") for part in parts])
        return graph.linear(x, weight, bias)

    def add_and_norm(x: str, other: str, name: str) -> str:
        scale, shift = weights(f"{name}.LayerNorm.weight"), weights(f"{name}.LayerNorm.bias")
        total = graph.op("Add", x, other)
        return graph.op("LayerNormalization", total, scale, shift, epsilon=config["layer_norm_eps"])

    if config.get("position_embedding_type", "absolute") != "absolute":
        raise UnusableModel("its positions are relative")
    positions = weights("embeddings.position_embeddings.weight")[:GOAL_TOKENS]
    if len(positions) < GOAL_TOKENS:
        raise UnusableModel(f"it reads fewer than {GOAL_TOKENS} tokens")
    positions = positions + weights("embeddings.token_type_embeddings.weight")[0]
    x = add_and_norm("tokens", graph.cut_to_length(positions, [0]), "embeddings")
    for number in range(config["num_hidden_layers"]):
        layer = f"encoder.layer.{number}"
        inputs = graph.split(dense(x, f"{layer}.attention.self", ("query", "key", "value")), 3)
        mixed = graph.op(
            "MultiHeadAttention", *inputs, domain=CONTRIB, num_heads=config["num_attention_heads"]
        )
        x = add_and_norm(dense(mixed, f"{layer}.attention.output"), x, f"{layer}.attention.output")
        inner = _activate(graph, dense(x, f"{layer}.intermediate"), config["hidden_act"])
        x = add_and_norm(dense(inner, f"{layer}.output"), x, f"{layer}.output")
    return graph.first_token(x) if first_only else x


def modernbert(graph: Graph, config: Config, weights: Weights, first_only: bool) -> str:
    heads, layers = config["num_attention_heads"], config["num_hidden_layers"]
    head_width = config["hidden_size"] // heads
    places = np.arange(GOAL_TOKENS)

    def dense(x: str, name: str) -> str:
        return graph.linear(x, weights(f"{name}.weight"))

    def norm(x: str, name: str) -> str:
        return graph.op("LayerNormalization", x, weights(f"{name}.weight"), epsilon=config["norm_eps"])

    def rotate(x: str, theta: float) -> str:
        angles = np.outer(places, theta ** -(np.arange(0, head_width, 2) / head_width))
        cos, sin = np.cos(angles).astype(np.float32), np.sin(angles).astype(np.float32)
        return graph.op("RotaryEmbedding", x, np.array([0]), cos, sin, domain=CONTRIB, num_heads=heads)

    if any(config.get(f"{part}_bias") for part in ("attention", "mlp", "norm")):
        raise UnusableModel("its layers have biases")
    is_near = np.abs(np.subtract.outer(places, places)) <= config["local_attention"] // 2
    window = graph.cut_to_length(np.where(is_near, 0, -1e9).astype(np.float32)[None, None], [2, 3])
    x = norm("tokens", "embeddings.norm")
    for number, (is_global, theta) in enumerate(_attention_kinds(config)):
        layer = f"layers.{number}"
        normed = norm(x, f"{layer}.attn_norm") if number else x
        query, key, value = graph.split(dense(normed, f"{layer}.attn.Wqkv"), 3)
        inputs = (rotate(query, theta), rotate(key, theta), value, *(() if is_global else ("", "", window)))
        mixed = graph.op("MultiHeadAttention", *inputs, domain=CONTRIB, num_heads=heads)
        if first_only and number == layers - 1:
            x, mixed = graph.first_token(x), graph.first_token(mixed)
        x = graph.op("Add", x, dense(mixed, f"{layer}.attn.Wo"))
        inner, gate = graph.split(dense(norm(x, f"{layer}.mlp_norm"), f"{layer}.mlp.Wi"), 2)
        gated = graph.op("Mul", _activate(graph, inner, config["hidden_activation"]), gate)
        x = graph.op("Add", x, dense(gated, f"{layer}.mlp.Wo"))
    return norm(x, "final_norm")


def _attention_kinds(config: Config) -> list[tuple[bool, float]]:
    """For each ModernBERT layer: whether it sees the whole text, and the base of its rotary angles."""
    if rotary := config.get("rope_parameters"):  # As transformers 5 saves it.
        if any(each.get("rope_type", "default") != "default" for each in rotary.values()):
            raise UnusableModel("its rotary positions are scaled")
        return [(kind == "full_attention", rotary[kind]["rope_theta"]) for kind in config["layer_types"]]
    every = config["global_attn_every_n_layers"]
    return [
        (False, config["local_rope_theta"]) if number % every else (True, config["global_rope_theta"])
        for number in range(config["num_hidden_layers"])
    ]


def _activate(graph: Graph, x: str, function: str) -> str:
    if function == "gelu":
        return graph.op("Gelu", x)
    if function == "silu":
        return graph.op("QuickGelu", x, domain=CONTRIB, alpha=1.0)
    raise UnusableModel(f"its activation is {function!r}")


class Architecture(NamedTuple):
    build: Callable[[Graph, Config, Weights, bool], str]
    input_table: str


ARCHITECTURES = {
    "bert": Architecture(bert, "embeddings.word_embeddings.weight"),
    "modernbert": Architecture(modernbert, "embeddings.tok_embeddings.weight"),
}
