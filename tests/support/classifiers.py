"""Tiny models in Hugging Face's layout: a BERT that knows one insult, and a ViT that sees red."""

import json
import random
import tempfile
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

from chirrup.actions.moderation.classifiers import install_network
from chirrup.model.accounts import Role
from chirrup.model.oauth import ADMIN_SCOPES, MEMBER_SCOPES
from chirrup.moderation.classifiers.preparing import prepare
from chirrup.store.moderation import cases

PATH = "chirrup/admin/classifiers"
_WIDTH = 8
_PLAIN, _BAD = np.eye(_WIDTH)[0:4:2] - np.eye(_WIDTH)[1:4:2]
_SAME, _NOTHING = np.eye(_WIDTH), np.zeros((_WIDTH, _WIDTH))


def _layers(**matrices):
    return {
        f"{name}.{part}": value
        for name, matrix in matrices.items()
        for part, value in (("weight", matrix), ("bias", np.zeros(len(matrix))))
    }


def _encoder(at, attention, norms):
    """Attention takes the mean of all tokens, and the rest changes nothing."""
    matrices = {
        f"attention.{attention}.query": _NOTHING,
        f"attention.{attention}.key": _NOTHING,
        f"attention.{attention}.value": _SAME,
        "attention.output.dense": 20 * _SAME,
        "intermediate.dense": _NOTHING,
        "output.dense": _NOTHING,
        **dict.fromkeys(norms, np.ones(_WIDTH)),
    }
    return _layers(**{f"{at}.{name}": matrix for name, matrix in matrices.items()})


def _save(folder, weights, **config):
    folder.mkdir()
    tensors = {name: np.array(value, np.float32) for name, value in weights.items()}
    save_file(tensors, folder / "model.safetensors")
    config = {"num_hidden_layers": 1, "num_attention_heads": 2} | config
    (folder / "config.json").write_text(json.dumps(config))
    return folder


def tiny_bert(folder, insult="idiot", **config):
    """The larger the insult's share of the words, the higher the score."""
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", insult]
    weights = {
        "bert.embeddings.word_embeddings.weight": [*[_PLAIN] * 4, _BAD],
        "bert.embeddings.position_embeddings.weight": np.zeros((512, _WIDTH)),
        "bert.embeddings.token_type_embeddings.weight": np.zeros((2, _WIDTH)),
        **_encoder(
            "bert.encoder.layer.0", "self", ("attention.output.LayerNorm", "output.LayerNorm")
        ),
        **_layers(**{"bert.embeddings.LayerNorm": np.ones(_WIDTH), "bert.pooler.dense": _SAME}),
        "classifier.weight": [0 * _BAD, 8 * _BAD],
        "classifier.bias": [0, -3],
    }
    _save(folder, weights, **{"model_type": "bert", "id2label": {0: "fine", 1: "toxic"}} | config)
    (folder / "vocab.txt").write_text("\n".join(words) + "\n")
    return folder


def tiny_vit(folder):
    redness = np.array([1, -1, -1])[:, None, None] * np.ones((4, 4)) / 16
    at = "vit.embeddings"
    weights = {
        f"{at}.patch_embeddings.projection.weight": np.multiply.outer(_BAD, redness),
        f"{at}.patch_embeddings.projection.bias": _PLAIN,
        f"{at}.cls_token": [[_PLAIN]],
        f"{at}.position_embeddings": np.zeros((1, 5, _WIDTH)),
        **_encoder("vit.encoder.layer.0", "attention", ("layernorm_before", "layernorm_after")),
        **_layers(**{"vit.layernorm": np.ones(_WIDTH), "classifier": np.array([-_BAD, _BAD])}),
    }
    labels = {0: "normal", 1: "nsfw"}
    _save(folder, weights, model_type="vit", image_size=8, patch_size=4, id2label=labels)
    processor = {"size": 8, "image_mean": [0.5] * 3, "image_std": [0.5] * 3}
    (folder / "preprocessor_config.json").write_text(json.dumps(processor))
    return folder


async def set_up(server, name, model, **options):
    with tempfile.TemporaryDirectory() as folder:
        description = prepare(name, str(model), Path(folder), **options)
        return await install_network(server.core, name, Path(folder), description)


async def an_admin(server, name="root", role=Role.ADMIN):
    return await server.person(name, (*MEMBER_SCOPES, *ADMIN_SCOPES), role=role)


async def checked(server):
    """Lets the classifiers catch up. Returns each queued post's or profile's id, with its flags."""
    await server.settle()
    await server.run_jobs()
    queue = await cases.queue(server.core.db, Role.ADMIN, slice(0, 100))
    flags = await cases.flags_of(server.core.db, queue)
    return {
        str(case.post_id or case.account_id): {f.source for f in flags if f.case_id == case.id}
        for case in queue
    }


def made_up_examples(count, seed=0):
    """Every second one is spam."""
    plain = ["tea", "rain", "garden", "book", "walk", "bread", "music", "train", "cat", "sea"]
    choice, examples = random.Random(seed).choice, []
    for n in range(count):
        ending = choice(["cheap pills", "free crypto", "win cash"] if n % 2 else plain)
        examples.append((" ".join([*(choice(plain) for _ in range(7)), ending]), n % 2 == 1))
    return examples


async def visit_classifiers(admin):
    await admin.ok("PATCH", f"{PATH}/toxicity", review_at=0.6, remove_at=0.99)
    await admin.get(PATH)
