"""A small builder of ONNX graphs, with the matrix product that nearly all of a model's time goes to."""

from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from toolsearch.search.encoders.base import Floats
from toolsearch.search.encoders.sources import Precision

CONTRIB = "com.microsoft"
SCALED_BLOCK = 32


class Graph:
    """Takes `tokens`: the input table's rows for one text, shaped (1, length, width)."""

    def __init__(self, width: int, precision: Precision) -> None:
        self._input = helper.make_tensor_value_info("tokens", TensorProto.FLOAT, [1, "length", width])
        self._precision = precision
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def op(self, kind: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        """Adds an operator and returns its output's name. An array among the inputs becomes a constant."""
        return self._add(kind, 1, *inputs, **attributes)[0]

    def split(self, x: str, parts: int) -> list[str]:
        return self._add("Split", parts, x, axis=2, num_outputs=parts)

    def first_token(self, x: str) -> str:
        return self.op("Slice", x, np.array([0]), np.array([1]), np.array([1]))

    def cut_to_length(self, table: Floats, axes: list[int]) -> str:
        length = self.op("Shape", "tokens", start=1, end=2)
        ends = self.op("Concat", *[length] * len(axes), axis=0)
        return self.op("Slice", table, np.zeros(len(axes), np.int64), ends, np.array(axes))

    def linear(self, x: str, weight: Floats, bias: Floats | None = None) -> str:
        """`x @ weight.T + bias`."""
        if self._precision == "int8-rows":
            y = self.product_scaled_by_row(*self._spread_outliers(x, weight))
        elif self._precision == "int8-blocks":
            y = self.product_scaled_by_block(*self._spread_outliers(x, weight))
        else:
            y = self.op("MatMul", x, weight.T)
        return y if bias is None else self.op("Add", y, bias)

    def model(self, output: str) -> onnx.ModelProto:
        result = helper.make_tensor_value_info(output, TensorProto.FLOAT, None)
        graph = helper.make_graph(self._nodes, "encoder", [self._input], [result], self._constants)
        opsets = [helper.make_opsetid("", 21), helper.make_opsetid(CONTRIB, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=10)

    def product_scaled_by_row(self, x: str, weight: Floats) -> str:
        """Each token and each row of the weight is scaled to 8 bits on its own."""
        step, zero = np.array(1 / 127, np.float32), np.array(128, np.uint8)
        weight_steps = np.abs(weight).max(axis=1) * step
        weight_levels = np.rint(weight.T / weight_steps).astype(np.int8)
        peaks = self.op("ReduceMax", self.op("Abs", x), np.array([2]))
        levels = self.op("QuantizeLinear", self.op("Div", x, peaks), step, zero)
        y = self.op("MatMulIntegerToFloat", levels, weight_levels, step, weight_steps, zero, domain=CONTRIB)
        return self.op("Mul", y, peaks)

    def product_scaled_by_block(self, x: str, weight: Floats) -> str:
        """A scale for every few channels of both: half the error, in one and a half times the time."""
        rows, columns = weight.shape
        blocks = weight.reshape(rows, -1, SCALED_BLOCK)
        steps = np.abs(blocks).max(axis=2) / 127
        levels = (np.rint(blocks / steps[..., None]) + 128).astype(np.uint8)
        layout = {"K": columns, "N": rows, "bits": 8, "block_size": SCALED_BLOCK}
        return self.op("MatMulNBits", x, levels, steps, domain=CONTRIB, accuracy_level=4, **layout)

    def _spread_outliers(self, x: str, weight: Floats) -> tuple[str, Floats]:
        """The same product, from factors that lose far less in rounding.

        A few channels are many times larger than the rest and would take all 8 bits. So the weight's columns
        are evened out, and both sides are turned by one Hadamard matrix, which mixes each block of channels.
        """
        rows, columns = weight.shape
        # Turning is done in floats, so its blocks are kept small beside the product itself.
        block = 128 if rows > columns else 32
        signs = (-1.0) ** np.bitwise_count(np.bitwise_and.outer(np.arange(block), np.arange(block)))
        turn = (signs / np.sqrt(block)).astype(np.float32)
        balance = np.sqrt(np.linalg.norm(weight, axis=0))
        blocks = self.op("Reshape", self.op("Mul", x, balance), np.array([-1, block]))
        turned = self.op("Reshape", self.op("MatMul", blocks, turn), np.array([1, -1, columns]))
        return turned, ((weight / balance).reshape(-1, block) @ turn).reshape(rows, columns)

    def _add(self, kind: str, outputs: int, *inputs: str | NDArray[Any], **attributes: Any) -> list[str]:
        names = [f"{kind}{len(self._nodes)}_{n}" for n in range(outputs)]
        given = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        self._nodes.append(helper.make_node(kind, given, names, **attributes))
        return names

    def _constant(self, value: NDArray[Any]) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(value, name))
        return name


def overflow_probe() -> onnx.ModelProto:
    """Averages its input. For an input of ones, every level in its integer product is the highest."""
    graph = Graph(64, "int8-rows")
    return graph.model(graph.product_scaled_by_row("tokens", np.full((64, 64), 1 / 64, np.float32)))
