"""Runs a prepared model on ONNX Runtime, on one thread."""

from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from chirrup.backends.inference import open_session
from chirrup.model.errors import Invalid
from chirrup.model.extras import require_extra
from chirrup.moderation.classifiers.ngrams import Floats
from chirrup.moderation.classifiers.regression import chance

MODEL, RECIPE, TOKENIZER = "model.onnx", "recipe.json", "tokenizer.json"


class Recipe(msgspec.Struct, frozen=True):
    """How to feed a model, and how to read its answer."""

    harmful: tuple[int, ...]  # the labels that count
    is_multi_label: bool
    most_tokens: int = 0
    width: int = 0
    height: int = 0
    mean: tuple[float, ...] = ()  # of each channel, from 0 to 255
    deviation: tuple[float, ...] = ()


def require_packages() -> None:
    packages = "huggingface_hub", "onnx", "onnxruntime", "safetensors", "tokenizers"
    require_extra("moderation", "A pretrained classifier", *packages)


class _Network:
    def __init__(self, folder: Path) -> None:
        require_packages()
        self._recipe = msgspec.json.decode((folder / RECIPE).read_bytes(), type=Recipe)
        self._session = open_session(folder / MODEL)
        self._inputs = [each.name for each in self._session.get_inputs()]
        outputs = [each.name for each in self._session.get_outputs()]
        self._outputs = [name for name in ("logits", "features") if name in outputs]
        if "logits" not in outputs:
            raise Invalid(f"The model is no classifier: it gives {outputs[0]}, and no logits")

    def _run(self, given: dict[str, Any]) -> tuple[float, Floats]:
        """The log-odds of harm, and what the model shows of its inner state."""
        results = self._session.run(self._outputs, {name: given[name] for name in self._inputs})
        logits = results[0][0]
        if not np.isfinite(logits).all():
            raise ValueError("The model's answer is not a number")
        harmful = logits[list(self._recipe.harmful)]
        if self._recipe.is_multi_label:
            odds = harmful.max()
        else:
            others = np.delete(logits, self._recipe.harmful)
            odds = np.logaddexp.reduce(harmful) - np.logaddexp.reduce(others)
        return float(odds), np.concatenate([each[0] for each in results])


class TextNetwork(_Network):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        import tokenizers

        tokenizers.set_max_threads(1)
        tokenizer = tokenizers.Tokenizer.from_file(str(folder / TOKENIZER))
        tokenizer.padding = None
        tokenizer.truncation = tokenizers.Truncation(self._recipe.most_tokens)
        self._tokenizer = tokenizer.compile()

    def read(self, text: str) -> tuple[float, Floats]:
        ids = np.array([self._tokenizer.encode(text, encode_special_tokens=True).ids], np.int64)
        ones, zeros = np.ones_like(ids), np.zeros_like(ids)
        return self._run({"input_ids": ids, "attention_mask": ones, "token_type_ids": zeros})


class PictureNetwork(_Network):
    def score(self, path: str) -> float:
        """Of a file that this server has made, so one that is upright and of a modest size."""
        import pyvips

        image = pyvips.Image.new_from_buffer(Path(path).read_bytes(), "").colourspace("srgb")
        return self.judge((image.flatten(background=255) if image.hasalpha() else image).numpy())

    def judge(self, rgb: NDArray[np.uint8]) -> float:
        """The whole picture is squeezed to the model's size, so that no edge goes unseen."""
        import pyvips

        recipe, (height, width, _) = self._recipe, rgb.shape
        image = pyvips.Image.new_from_array(rgb).resize(
            recipe.width / width, vscale=recipe.height / height, kernel="linear", gap=0
        )
        pixels = (image.numpy() - np.array(recipe.mean)) / recipe.deviation
        odds, _ = self._run({"pixel_values": pixels.transpose(2, 0, 1)[None].astype(np.float32)})
        return float(chance(odds))
