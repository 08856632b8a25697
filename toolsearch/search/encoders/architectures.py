"""BERT and ModernBERT as ONNX graphs of one text, so with no padding and no mask for it."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from toolsearch.search.encoders.base import MAX_TOKENS, Floats
from toolsearch.search.encoders.graph import CONTRIB, Graph
from toolsearch.search.encoders.sources import UnusableModel

Config = Mapping[str, Any]
Weights = Callable[[str], Floats]


def activate(graph: Graph, x: str, function: str) -> str:
    if function == "gelu":
        return graph.op("Gelu", x)
    if function == "silu":
        return graph.op("QuickGelu", x, domain=CONTRIB, alpha=1.0)
    raise UnusableModel(f"its activation is {function!r}")


def leading(graph: Graph, table: Floats, axes: list[int]) -> str:
    """`table` cut to the text's length along `axes`."""
    length = graph.op("Shape", "tokens", start=1, end=2)
    ends = graph.op("Concat", *[length] * len(axes), axis=0)
    return graph.op("Slice", table, np.zeros(len(axes), np.int64), ends, np.array(axes))


def bert(graph: Graph, config: Config, weights: Weights, first_only: bool) -> str:
    def dense(x: str, name: str) -> str:
        return graph.linear(x, weights(f"{name}.weight"), weights(f"{name}.bias"))

    def add_and_norm(x: str, other: str, name: str) -> str:
        scale, shift = weights(f"{name}.LayerNorm.weight"), weights(f"{name}.LayerNorm.bias")
        total = graph.op("Add", x, other)
        return graph.op("LayerNormalization", total, scale, shift, epsilon=config["layer_norm_eps"])

    if config.get("position_embedding_type", "absolute") != "absolute":
        raise UnusableModel("its positions are relative")
    positions = weights("embeddings.position_embeddings.weight")[:MAX_TOKENS]
    positions = positions + weights("embeddings.token_type_embeddings.weight")[0]
    x = add_and_norm("tokens", leading(graph, positions, [0]), "embeddings")
    for number in range(config["num_hidden_layers"]):
        layer = f"encoder.layer.{number}"
        query, key, value = (dense(x, f"{layer}.attention.self.{n}") for n in ("query", "key", "value"))
        heads = config["num_attention_heads"]
        mixed = graph.op("MultiHeadAttention", query, key, value, domain=CONTRIB, num_heads=heads)
        x = add_and_norm(dense(mixed, f"{layer}.attention.output.dense"), x, f"{layer}.attention.output")
        inner = activate(graph, dense(x, f"{layer}.intermediate.dense"), config["hidden_act"])
        x = add_and_norm(dense(inner, f"{layer}.output.dense"), x, f"{layer}.output")
    return graph.first_token(x) if first_only else x


def modernbert(graph: Graph, config: Config, weights: Weights, first_only: bool) -> str:
    heads, layers = config["num_attention_heads"], config["num_hidden_layers"]
    head_width = config["hidden_size"] // heads

    def norm(x: str, name: str) -> str:
        return graph.op("LayerNormalization", x, weights(f"{name}.weight"), epsilon=config["norm_eps"])

    def rotate(x: str, theta: float) -> str:
        angles = np.outer(np.arange(MAX_TOKENS), theta ** -(np.arange(0, head_width, 2) / head_width))
        cos, sin = np.cos(angles).astype(np.float32), np.sin(angles).astype(np.float32)
        return graph.op("RotaryEmbedding", x, np.array([0]), cos, sin, domain=CONTRIB, num_heads=heads)

    distances = np.abs(np.subtract.outer(np.arange(MAX_TOKENS), np.arange(MAX_TOKENS)))
    window = np.where(distances <= config["local_attention"] // 2, 0, -1e9).astype(np.float32)[None, None]
    nearby = leading(graph, window, [2, 3])
    x = norm("tokens", "embeddings.norm")
    for number in range(layers):
        layer = f"layers.{number}"
        is_global = number % config["global_attn_every_n_layers"] == 0
        theta = config["global_rope_theta" if is_global else "local_rope_theta"]
        normed = norm(x, f"{layer}.attn_norm") if number else x
        query, key, value = (
            graph.linear(normed, w) for w in np.split(weights(f"{layer}.attn.Wqkv.weight"), 3)
        )
        inputs = (rotate(query, theta), rotate(key, theta), value, *(() if is_global else ("", "", nearby)))
        mixed = graph.op("MultiHeadAttention", *inputs, domain=CONTRIB, num_heads=heads)
        if first_only and number == layers - 1:
            x, mixed = graph.first_token(x), graph.first_token(mixed)
        x = graph.op("Add", x, graph.linear(mixed, weights(f"{layer}.attn.Wo.weight")))
        normed = norm(x, f"{layer}.mlp_norm")
        inner, gate = (graph.linear(normed, w) for w in np.split(weights(f"{layer}.mlp.Wi.weight"), 2))
        gated = graph.op("Mul", activate(graph, inner, config["hidden_activation"]), gate)
        x = graph.op("Add", x, graph.linear(gated, weights(f"{layer}.mlp.Wo.weight")))
    return norm(x, "final_norm")


class Architecture(NamedTuple):
    build: Callable[[Graph, Config, Weights, bool], str]
    input_table: str


ARCHITECTURES = {
    "bert": Architecture(bert, "embeddings.word_embeddings.weight"),
    "modernbert": Architecture(modernbert, "embeddings.tok_embeddings.weight"),
}
