"""Models as ONNX: written for the registry, and run by ONNX Runtime. Both are imported late."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any

import numpy as np

from chirrup.backends.inference import open_session
from chirrup.model.errors import Invalid
from chirrup.model.extras import require_extra
from chirrup.ranking.features import FEATURES
from chirrup.ranking.prediction import ACTIONS, Predictor
from chirrup.ranking.rows import Floats

_SIGNATURE = {"features": " ".join(FEATURES)}
_OPSET, _IR_VERSION = 17, 8  # old enough for every ONNX Runtime that the extra allows


class Unusable(Invalid):
    """No fault of the model's: this installation cannot run it."""


def library(name: str) -> Any:
    try:
        require_extra("ranking", "A ranking model", name)
    except Invalid as error:
        raise Unusable(str(error)) from error
    return import_module(name)


def export(layers: Sequence[tuple[Floats, Floats]]) -> bytes:
    onnx = library("onnx")
    node = onnx.helper.make_node
    nodes, constants, given = [], {}, "inputs"
    for n, layer in enumerate(layers, 1):
        constants[f"weights{n}"], constants[f"biases{n}"] = layer
        activation, result = ("Sigmoid", "chances") if n == len(layers) else ("Relu", f"layer{n}")
        nodes += [
            node("Gemm", [f"weights{n}", given, f"biases{n}"], [f"sum{n}"]),
            node(activation, [f"sum{n}"], [result]),
        ]
        given = result
    return as_model(nodes, constants)


def as_model(nodes: Sequence[Any], constants: dict[str, Any]) -> bytes:
    """The nodes lead from `inputs` to `chances`."""
    onnx = library("onnx")
    helper, real = onnx.helper, onnx.TensorProto.FLOAT
    graph = helper.make_graph(
        nodes,
        "engagement",
        [helper.make_tensor_value_info("inputs", real, [len(FEATURES), "posts"])],
        [helper.make_tensor_value_info("chances", real, [len(ACTIONS), "posts"])],
        [onnx.numpy_helper.from_array(value, name) for name, value in constants.items()],
    )
    opsets = [helper.make_opsetid("", _OPSET)]
    model = helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION)
    helper.set_model_props(model, _SIGNATURE)
    return bytes(model.SerializeToString())


def load(model: bytes) -> Predictor:
    library("onnxruntime")
    session = open_session(model)
    if session.get_modelmeta().custom_metadata_map != _SIGNATURE:
        raise Unusable("The model was trained on other features. Run: chirrup model train")

    def predict(inputs: Floats) -> Floats:
        chances: Floats = session.run(["chances"], {"inputs": inputs})[0]
        is_whole = chances.shape == (len(ACTIONS), inputs.shape[1])
        # Written so that NaN fails too.
        if not (is_whole and np.count_nonzero(abs(chances - 0.5) <= 0.5001) == chances.size):
            raise ValueError("The model's answers are not probabilities")
        return chances

    return predict
