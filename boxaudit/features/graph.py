"""DINOv2 as an ONNX graph, built from its weights, so that running it needs no PyTorch.

Its output is (1, 1 + rows * columns, width): the class token, then the patches row by row.
"""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from boxaudit.boxes import Floats
from boxaudit.features.patches import PATCH_PIXELS

POSITIONS_A_SIDE = 37

_MEAN = np.array([0.485, 0.456, 0.406]) * 255
_DEVIATION = np.array([0.229, 0.224, 0.225]) * 255
_HEAD_WIDTH = 64
# On processors without VNNI, sums of two 8-bit products saturate unless weights keep to 7 bits.
_WEIGHT_STEPS = 63


def build(weights: Mapping[str, Floats], *, int8: bool) -> bytes:
    """The serialised model, from weights named as in the transformers library."""
    graph = _Graph(weights, int8)
    tokens = graph.embed()
    layer = 0
    while f"encoder.layer.{layer}.norm1.weight" in weights:
        tokens = graph.block(tokens, f"encoder.layer.{layer}")
        layer += 1
    return graph.finish(graph.norm(tokens, "layernorm"))


def inputs(pixels: np.ndarray) -> dict[str, Floats]:
    """What the model takes for (height, width, 3) RGB bytes, a whole number of patches a side."""
    rows, columns = (side // PATCH_PIXELS for side in pixels.shape[:2])
    patches = pixels.reshape(rows, PATCH_PIXELS, columns, -1).swapaxes(1, 2)
    return {
        "pixels": patches.reshape(rows, columns, -1).astype(np.float32),
        "down": _bicubic(rows),
        "across": _bicubic(columns),
    }


@cache
def _bicubic(size: int) -> Floats:
    """(size, POSITIONS_A_SIDE) weights of PyTorch's bicubic interpolation, where a is -0.75."""
    centres = (np.arange(size)[:, None] + 0.5) * POSITIONS_A_SIDE / size - 0.5
    taps = np.floor(centres).astype(int) + np.arange(-1, 3)
    far = np.abs(taps - centres)
    weights = np.where(
        far <= 1, 1.25 * far**3 - 2.25 * far**2 + 1, -0.75 * (far - 1) * (far - 2) ** 2
    )
    matrix = np.zeros((size, POSITIONS_A_SIDE), np.float32)
    np.add.at(matrix, (np.arange(size)[:, None], taps.clip(0, POSITIONS_A_SIDE - 1)), weights)
    return matrix


class _Graph:
    def __init__(self, weights: Mapping[str, Floats], int8: bool) -> None:
        self.weights = weights
        self.int8 = int8
        self.width = len(weights["layernorm.weight"])
        self.nodes: list[Any] = []
        self.constants: list[TensorProto] = []

    def embed(self) -> str:
        kernel, bias = self.pair("embeddings.patch_embeddings.projection")
        kernel = kernel.transpose(0, 2, 3, 1) / _DEVIATION
        bias = bias - (kernel * _MEAN).sum(axis=(1, 2, 3))
        patches = self.op("MatMul", "pixels", kernel.reshape(self.width, -1).T)
        (positions,) = self.weights["embeddings.position_embeddings"]
        # Two small products resize the table of positions many times faster than Resize does.
        tall = self.op("MatMul", "down", (positions[1:] + bias).reshape(POSITIONS_A_SIDE, -1))
        table = self.op("Reshape", tall, np.array([-1, POSITIONS_A_SIDE, self.width]))
        placed = self.op("Add", patches, self.op("MatMul", "across", table))
        first = self.weights["embeddings.cls_token"] + positions[0]
        rest = self.op("Reshape", placed, np.array([1, -1, self.width]))
        return self.op("Concat", first, rest, axis=1)

    def block(self, tokens: str, name: str) -> str:
        normed = self.norm(tokens, f"{name}.norm1")
        parts = [
            self.linear(normed, *self.pair(f"{name}.attention.attention.{part}"))
            for part in ("query", "key", "value")
        ]
        heads = self.width // _HEAD_WIDTH
        attended = self.op("Attention", *parts, q_num_heads=heads, kv_num_heads=heads)
        output = self.scaled(f"{name}.attention.output.dense", f"{name}.layer_scale1")
        tokens = self.op("Add", tokens, self.linear(attended, *output))
        hidden = self.linear(self.norm(tokens, f"{name}.norm2"), *self.pair(f"{name}.mlp.fc1"))
        output = self.scaled(f"{name}.mlp.fc2", f"{name}.layer_scale2")
        return self.op("Add", tokens, self.linear(self.op("Gelu", hidden), *output))

    def norm(self, tokens: str, name: str) -> str:
        return self.op("LayerNormalization", tokens, *self.pair(name), epsilon=1e-6)

    def linear(self, tokens: str, matrix: Floats, bias: Floats) -> str:
        if not self.int8:
            return self.op("Add", self.op("MatMul", tokens, matrix.T), bias)
        step = np.abs(matrix).max(axis=1).clip(min=1e-12) / _WEIGHT_STEPS
        whole = np.rint(matrix.T / step).astype(np.int8)
        zero = np.zeros(len(step), np.int8)
        return self.op(
            "DynamicQuantizeMatMul", tokens, whole, step, zero, bias, domain="com.microsoft"
        )

    def pair(self, name: str) -> tuple[Floats, Floats]:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]

    def scaled(self, name: str, layer_scale: str) -> tuple[Floats, Floats]:
        """A linear layer with the layer scale that follows it folded in."""
        (matrix, bias), scale = self.pair(name), self.weights[f"{layer_scale}.lambda1"]
        return matrix * scale[:, None], bias * scale

    def op(self, kind: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        """Add a node and return the name of its output. Arrays become constants."""
        names = [given if isinstance(given, str) else self.constant(given) for given in inputs]
        output = f"{kind}{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def constant(self, array: np.ndarray) -> str:
        name = f"constant{len(self.constants)}"
        array = array.astype(np.float32) if array.dtype.kind == "f" else array
        self.constants.append(numpy_helper.from_array(array, name))
        return name

    def finish(self, tokens: str) -> bytes:
        self.nodes.append(helper.make_node("Identity", [tokens], ["tokens"]))
        given = [
            helper.make_tensor_value_info(name, TensorProto.FLOAT, [None] * axes)
            for name, axes in [("pixels", 3), ("down", 2), ("across", 2)]
        ]
        output = helper.make_tensor_value_info("tokens", TensorProto.FLOAT, [1, None, self.width])
        graph = helper.make_graph(self.nodes, "dinov2", given, [output], self.constants)
        opsets = [helper.make_opsetid("", 23), helper.make_opsetid("com.microsoft", 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=11)
        return bytes(model.SerializeToString())
