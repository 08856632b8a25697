"""A small builder of ONNX graphs, with the 8-bit matrix product that nearly all the time goes to."""

from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from toolsearch.search.encoders.base import Floats

CONTRIB = "com.microsoft"
BLOCK = 128


class Graph:
    """Takes `tokens`, the input table's rows for one text, shaped (1, length, width)."""

    def __init__(self, width: int) -> None:
        self._input = helper.make_tensor_value_info("tokens", TensorProto.FLOAT, [1, "length", width])
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def constant(self, value: NDArray[Any]) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(value, name))
        return name

    def ops(self, kind: str, outputs: int, *inputs: str | NDArray[Any], **attributes: Any) -> list[str]:
        names = [f"{kind}{len(self._nodes)}_{n}" for n in range(outputs)]
        given = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        self._nodes.append(helper.make_node(kind, given, names, **attributes))
        return names

    def op(self, kind: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        return self.ops(kind, 1, *inputs, **attributes)[0]

    def first_token(self, x: str) -> str:
        return self.op("Slice", x, np.array([0]), np.array([1]), np.array([1]))

    def linear(self, x: str, weight: Floats, bias: Floats | None = None) -> str:
        """`x @ weight.T + bias`. Each block of a row, of `x` and `weight` alike, has its own 8-bit scale."""
        rows, columns = weight.shape
        blocks = weight.reshape(rows, -1, BLOCK)
        scales = np.maximum(np.abs(blocks).max(axis=2), 1e-12) / 127
        levels = (np.rint(blocks / scales[..., None]) + 128).astype(np.uint8)
        return self.op(
            "MatMulNBits",
            *(x, levels, scales, *(() if bias is None else ("", "", bias))),
            domain=CONTRIB,
            K=columns,
            N=rows,
            bits=8,
            block_size=BLOCK,
            accuracy_level=4,
        )

    def model(self, output: str) -> onnx.ModelProto:
        result = helper.make_tensor_value_info(output, TensorProto.FLOAT, None)
        graph = helper.make_graph(self._nodes, "encoder", [self._input], [result], self._constants)
        opsets = [helper.make_opsetid("", 21), helper.make_opsetid(CONTRIB, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=10)
