"""Writes a transformer's weights as an ONNX graph, so that no deep-learning framework is needed.

A graph scores one text or picture at a time. It has no padding and no mask, so a score never
depends on what else was posted at that moment.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray

from chirrup.model.errors import Invalid

Weights = Callable[[str], NDArray[np.float32]]
Config = Mapping[str, Any]

_OPSET, _IR_VERSION = 20, 9
# Seven bits, as pairs of eight-bit products overflow on x86 processors that lack VNNI.
_LARGEST_WEIGHT = 63


class _Graph:
    """Each method adds nodes, and returns the name of their result."""

    def __init__(self, config: Config, weights: Weights, int8: bool) -> None:
        self.config, self.weights, self._int8 = config, weights, int8
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def op(self, kind: str, *given: Any, results: int = 1, **attributes: Any) -> Any:
        inputs = [each if isinstance(each, str) else self._constant(each) for each in given]
        names = [f"n{len(self._nodes)}_{n}" for n in range(results)]
        self._nodes.append(onnx.helper.make_node(kind, inputs, names, **attributes))
        return names if results > 1 else names[0]

    def dense(self, x: str, *layers: str, exact: bool = False) -> Any:
        """Several layers give their results side by side."""
        matrix = np.concatenate([self.weights(f"{layer}.weight") for layer in layers]).T
        bias = np.concatenate([self.weights(f"{layer}.bias") for layer in layers])
        if exact or not self._int8:
            return self.op("Add", self.op("MatMul", x, matrix), bias)
        small, scales = _quantized(matrix, _LARGEST_WEIGHT, axis=0)
        # A scale for each token, or the few with huge activations would flatten the rest.
        peak = self.op("ReduceMax", self.op("Abs", x), [-1])
        step = self.op("Max", self.op("Mul", peak, np.float32(1 / 127)), np.float32(1e-12))
        middle = np.uint8(128)
        steps = self.op("QuantizeLinear", self.op("Div", x, step), np.float32(1), middle)
        sums = self.op("Cast", self.op("MatMulInteger", steps, small, middle), to=1)
        return self.op("Add", self.op("Mul", self.op("Mul", sums, scales[0]), step), bias)

    def norm(self, x: str, layer: str) -> Any:
        scale, bias = self.weights(f"{layer}.weight"), self.weights(f"{layer}.bias")
        epsilon = self.config.get("layer_norm_eps", 1e-12)
        return self.op("LayerNormalization", x, scale, bias, epsilon=epsilon)

    def attention(self, x: str, heads: int, *layers: str) -> Any:
        size = len(self.weights(f"{layers[0]}.bias")) // heads
        joined = self.op("Reshape", self.dense(x, *layers), [-1, 3 * heads, size])
        by_head = self.op("Transpose", joined, perm=[1, 0, 2])
        query, key, value = self.op("Split", by_head, num_outputs=3, results=3)
        affinity = self.op("MatMul", query, self.op("Transpose", key, perm=[0, 2, 1]))
        shares = self.op("Softmax", self.op("Mul", affinity, np.float32(size**-0.5)))
        mixed = self.op("Transpose", self.op("MatMul", shares, value), perm=[1, 0, 2])
        return self.op("Reshape", mixed, [-1, heads * size])

    def feed_forward(self, x: str, widen: str, narrow: str) -> Any:
        return self.dense(self.op("Gelu", self.dense(x, widen)), narrow)

    def look_up(self, layer: str, ids: str) -> Any:
        table = self.weights(f"{layer}.weight")
        if not self._int8:
            return self.op("Gather", table, ids)
        small, scales = _quantized(table, 127, axis=1)
        rows = self.op("Cast", self.op("Gather", small, ids), to=1)
        return self.op("Mul", rows, self.op("Gather", scales, ids))

    def first(self, x: str) -> Any:
        return self.op("Gather", x, [0])

    def model(self, given: onnx.ValueInfoProto, **results: str) -> bytes:
        helper = onnx.helper
        named = [helper.make_node("Identity", [x], [name]) for name, x in results.items()]
        outputs = [helper.make_tensor_value_info(name, 1, None) for name in results]
        graph = helper.make_graph(
            self._nodes + named, "classifier", [given], outputs, self._constants
        )
        opsets = [helper.make_opsetid("", _OPSET)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION)
        return bytes(model.SerializeToString())

    def _constant(self, value: Any) -> str:
        name = f"c{len(self._constants)}"
        self._constants.append(onnx.numpy_helper.from_array(np.asarray(value), name))
        return name


def _quantized(matrix: NDArray[np.float32], largest: int, axis: int) -> tuple[Any, Any]:
    scales = np.maximum(abs(matrix).max(axis, keepdims=True), 1e-12) / np.float32(largest)
    return np.rint(matrix / scales).astype(np.int8), scales


def _bert(graph: _Graph) -> bytes:
    """RoBERTa differs in the names of its head, and in where its positions start."""
    config, op = graph.config, graph.op
    is_bert = config["model_type"] == "bert"
    root = "bert" if is_bert else "roberta"
    ids = op("Reshape", "input_ids", [-1])
    places = graph.weights(f"{root}.embeddings.position_embeddings.weight")
    places = places[0 if is_bert else config["pad_token_id"] + 1 :]
    places = places + graph.weights(f"{root}.embeddings.token_type_embeddings.weight")[0]
    words = graph.look_up(f"{root}.embeddings.word_embeddings", ids)
    x = op("Add", words, op("Slice", places, [0], op("Shape", ids)))
    x = graph.norm(x, f"{root}.embeddings.LayerNorm")
    for n in range(config["num_hidden_layers"]):
        at = f"{root}.encoder.layer.{n}"
        parts = (f"{at}.attention.self.{part}" for part in ("query", "key", "value"))
        mixed = graph.attention(x, config["num_attention_heads"], *parts)
        x = op("Add", x, graph.dense(mixed, f"{at}.attention.output.dense"))
        x = graph.norm(x, f"{at}.attention.output.LayerNorm")
        x = op("Add", x, graph.feed_forward(x, f"{at}.intermediate.dense", f"{at}.output.dense"))
        x = graph.norm(x, f"{at}.output.LayerNorm")
    pool, head = (
        ("bert.pooler.dense", "classifier")
        if is_bert
        else ("classifier.dense", "classifier.out_proj")
    )
    pooled = op("Tanh", graph.dense(graph.first(x), pool, exact=True))
    return graph.model(
        onnx.helper.make_tensor_value_info("input_ids", onnx.TensorProto.INT64, [1, "tokens"]),
        logits=graph.dense(pooled, head, exact=True),
        features=op("ReduceMean", x, [0]),
    )


def _vit(graph: _Graph) -> bytes:
    config, op = graph.config, graph.op
    side, patch = config["image_size"], config["patch_size"]
    at = "vit.embeddings.patch_embeddings.projection"
    kernel, bias = graph.weights(f"{at}.weight"), graph.weights(f"{at}.bias")
    patches = op("Conv", "pixel_values", kernel, bias, strides=[patch, patch])
    patches = op("Transpose", op("Reshape", patches, [len(bias), -1]))
    x = op("Concat", graph.weights("vit.embeddings.cls_token")[0], patches, axis=0)
    x = op("Add", x, graph.weights("vit.embeddings.position_embeddings")[0])
    for n in range(config["num_hidden_layers"]):
        at = f"vit.encoder.layer.{n}"
        parts = (f"{at}.attention.attention.{part}" for part in ("query", "key", "value"))
        normal = graph.norm(x, f"{at}.layernorm_before")
        mixed = graph.attention(normal, config["num_attention_heads"], *parts)
        x = op("Add", x, graph.dense(mixed, f"{at}.attention.output.dense"))
        normal = graph.norm(x, f"{at}.layernorm_after")
        change = graph.feed_forward(normal, f"{at}.intermediate.dense", f"{at}.output.dense")
        x = op("Add", x, change)
    return graph.model(
        onnx.helper.make_tensor_value_info("pixel_values", 1, [1, 3, side, side]),
        logits=graph.dense(graph.norm(graph.first(x), "vit.layernorm"), "classifier", exact=True),
    )


_BUILDERS = {"bert": _bert, "roberta": _bert, "xlm-roberta": _bert, "vit": _vit}
_ASSUMED = {"hidden_act": "gelu", "position_embedding_type": "absolute"}


def convert(config: Config, weights: Weights, *, int8: bool) -> bytes:
    advice = "Export it to ONNX first, for instance with: optimum-cli export onnx"
    if (kind := config.get("model_type")) not in _BUILDERS:
        raise Invalid(f"Only {', '.join(_BUILDERS)} models are converted, not {kind}. {advice}")
    for key, assumed in _ASSUMED.items():
        if config.get(key, assumed) != assumed:
            raise Invalid(f"A model whose {key} is {config[key]} is not converted. {advice}")
    return _BUILDERS[kind](_Graph(config, weights, int8))
