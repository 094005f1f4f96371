import json
import sys

import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper

from chirrup.model.errors import Invalid
from chirrup.moderation.classifiers.cascade import Cascade
from chirrup.moderation.classifiers.networks import TextNetwork
from chirrup.moderation.classifiers.preparing import prepare
from tests.support.classifiers import tiny_bert, tiny_vit


@pytest.fixture
def prepared(tmp_path_factory):
    def scorer(model, **options):
        folder = tmp_path_factory.mktemp("prepared")
        prepare("toxicity", str(model), folder, **options)
        return Cascade(None, TextNetwork(folder)).score

    return scorer


def ship_onnx(folder, output="logits"):
    """Its one logit is the number of tokens, less four."""
    mask = helper.make_tensor_value_info("attention_mask", TensorProto.INT64, ["n", "tokens"])
    nodes = [
        helper.make_node("Cast", ["attention_mask"], ["ones"], to=TensorProto.FLOAT),
        helper.make_node("ReduceSum", ["ones"], ["tokens"]),
        helper.make_node("Sub", ["tokens", "four"], [output]),
    ]
    result = helper.make_tensor_value_info(output, TensorProto.FLOAT, None)
    four = numpy_helper.from_array(np.float32(4), "four")
    graph = helper.make_graph(nodes, "counter", [mask], [result], [four])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    (folder / "onnx").mkdir()
    (folder / "onnx/model.onnx").write_bytes(model.SerializeToString())
    return folder


def test_eight_bits_score_as_full_precision_does(tmp_path, prepared):
    model = tiny_bert(tmp_path / "bert")
    small, full = prepared(model), prepared(model, int8=False)

    # Softmax over logits of 0 and -3.
    assert full("hello") == pytest.approx(1 / (1 + np.exp(3)))
    for text in "hello", "that was a bit of an idiot", "Ídiot!":
        assert small(text) == pytest.approx(full(text), abs=0.02)


def test_an_insult_is_found_at_the_end_of_a_long_post(tmp_path, prepared):
    score = prepared(tiny_bert(tmp_path / "bert"))

    assert score("fine " * 2000) < 0.1 < 0.9 < score("fine " * 2000 + "idiot")
    assert score("\u200b") == 0


def test_a_model_that_ships_onnx_is_used_as_it_is(tmp_path, prepared):
    model = tiny_bert(tmp_path / "own", model_type="deberta", id2label={0: "toxic"})

    assert prepared(ship_onnx(model))("two words") == pytest.approx(0.5)


def test_labels_can_be_named(tmp_path, prepared):
    model = tiny_bert(tmp_path / "bert", id2label={0: "LABEL_0", 1: "LABEL_1"})

    for labels in (), ["LABEL_1", "LABEL_2"]:
        with pytest.raises(Invalid, match=r"--toxicity-label .* 'LABEL_0', 'LABEL_1'"):
            prepared(model, labels=labels)
    with pytest.raises(Invalid, match="Every label"):
        prepared(model, labels=["LABEL_0", "LABEL_1"])
    assert prepared(model, labels=["label_1"])("idiot") > 0.9


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda at: (at / "model.safetensors").unlink(), "has no .*model.safetensors"),
        (lambda at: (at / "model.safetensors").write_text("version 1"), "is damaged"),
        (lambda at: (at / "vocab.txt").unlink(), "has no tokenizer.json or vocab.txt"),
        (lambda at: (at / "config.json").write_text("{"), "is damaged"),
        (lambda at: (at / "config.json").write_text(json.dumps({})), "no classifier"),
        (lambda at: ship_onnx(at, "last_hidden_state"), "gives last_hidden_state, and no logits"),
        (lambda at: at.rename(at.with_name("moved")), "is not a folder"),
    ],
)
def test_a_bad_model_is_refused_with_the_cause(tmp_path, prepared, spoil, cause):
    spoil(model := tiny_bert(tmp_path / "bert"))

    with pytest.raises(Invalid, match=cause):
        prepared(model)


@pytest.mark.parametrize("config", [{"model_type": "deberta"}, {"hidden_act": "relu"}])
def test_a_design_that_would_be_converted_wrongly_is_refused(tmp_path, prepared, config):
    with pytest.raises(Invalid, match="Export it to ONNX first"):
        prepared(tiny_bert(tmp_path / "bert", **config))


def test_a_missing_package_is_named_with_its_install_command(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)

    with pytest.raises(Invalid, match=r"moderation extra, as onnxruntime .* pip install"):
        prepare("nudity", str(tiny_vit(tmp_path / "vit")), tmp_path)
