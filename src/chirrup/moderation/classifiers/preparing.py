"""Fetches a model from Hugging Face or finds it in a folder, and makes it ready to run.

Only weights, ONNX graphs and JSON are read: never a pickle, and none of a repository's code.
"""

import contextlib
import shutil
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from chirrup.model.errors import Invalid
from chirrup.model.moderation.classifiers import Name
from chirrup.moderation.classifiers.networks import (
    MODEL,
    RECIPE,
    TOKENIZER,
    PictureNetwork,
    Recipe,
    TextNetwork,
    require_packages,
)

DEFAULTS: dict[Name, str] = {
    "toxicity": "unitary/toxic-bert",
    "nudity": "Falconsai/nsfw_image_detection",
}
_HARMFUL_LABELS = {
    "toxicity": "toxic toxicity severe_toxic severe_toxicity obscene threat insult identity_hate "
    "identity_attack offensive hate hateful abusive",
    "nudity": "nsfw porn hentai explicit unsafe nude nudity",
}
_SMALL_ONNX = ("model_quantized.onnx", "onnx/model_quantized.onnx")
_FULL_ONNX = ("model.onnx", "onnx/model.onnx")
_WEIGHTS = "model.safetensors"
_MOST_TOKENS = 512

Json = dict[str, Any]


class _Source:
    """A folder, or a repository from which only the files that are asked for are fetched."""

    def __init__(self, name: str) -> None:
        from huggingface_hub import HfApi

        self.name = name
        self._get: Callable[[str], str | Path]
        if (folder := Path(name).expanduser()).is_dir():
            self._files = {str(path.relative_to(folder)) for path in folder.rglob("*")}
            self._get = folder.joinpath
        elif folder.exists() or name.startswith(("/", ".", "~")):
            raise Invalid(f"{name} is not a folder")
        else:
            hub = HfApi()
            with self._fetching():
                self._files = set(hub.list_repo_files(name))
            self._get = lambda file: hub.hf_hub_download(name, file)

    def find(self, *files: str) -> Path | None:
        """The first of these that it has."""
        for file in files:
            if file in self._files:
                with self._fetching():
                    return Path(self._get(file))
        return None

    def need(self, *files: str) -> Path:
        if found := self.find(*files):
            return found
        raise Invalid(f"{self.name} has no {' or '.join(files)}")

    def json(self, file: str) -> Json:
        return msgspec.json.decode(self.need(file).read_bytes(), type=Json)

    @contextlib.contextmanager
    def _fetching(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # those of its HTTP client, which changes between releases
            reason = str(error).strip().partition("\n")[0]
            raise Invalid(
                f"Cannot fetch {self.name} from Hugging Face: {reason}\n"
                "Check the name and the network, set HF_TOKEN if the model is gated, "
                "or give the path of a folder that holds it"
            ) from error


def prepare(
    name: Name, model: str, folder: Path, *, labels: Sequence[str] = (), int8: bool = True
) -> str:
    """Fills `folder`, tries the result once, and describes it."""
    require_packages()
    source = _Source(model)
    try:
        config = source.json("config.json")
        harmful = _harmful_labels(name, config, labels)
        is_multi_label = config.get("problem_type") == "multi_label_classification"
        recipe = Recipe(tuple(harmful), is_multi_label or len(config["id2label"]) == 1)
        if len(harmful) == len(config["id2label"]) and not recipe.is_multi_label:
            raise Invalid(f"Every label of {model} counts as harmful. Choose with --{name}-label")
        if name == "nudity":
            recipe = _for_pictures(recipe, source.json("preprocessor_config.json"))
        else:
            _write_tokenizer(source, folder / TOKENIZER)
            most = min(config.get("max_position_embeddings", _MOST_TOKENS) - 2, _MOST_TOKENS)
            recipe = msgspec.structs.replace(recipe, most_tokens=most)
        (folder / RECIPE).write_bytes(msgspec.json.encode(recipe))
        form = _write_model(source, config, folder / MODEL, int8)
        _try_out(name, folder)
    except (Invalid, OSError):
        raise
    except Exception as error:  # four libraries read these files, each with errors of its own
        raise Invalid(f"{model} is damaged, or no {name} classifier: {error!r:.300}") from error
    return f"{model} ({form}; counts {', '.join(harmful.values())})"


def _harmful_labels(name: Name, config: Json, chosen: Sequence[str]) -> dict[int, str]:
    labels = {int(number): str(label) for number, label in config.get("id2label", {}).items()}
    if not labels:
        raise Invalid("The model is no classifier: its config.json has no id2label")
    wanted = {label.casefold() for label in chosen or _HARMFUL_LABELS[name].split()}
    harmful = {number: label for number, label in labels.items() if label.casefold() in wanted}
    if len(harmful) < (len(wanted) if chosen else 1):
        listed = ", ".join(map(repr, list(labels.values())[:12])) + ", …" * (len(labels) > 12)
        raise Invalid(f"Say with --{name}-label which of the model's labels mean harm: {listed}")
    return harmful


def _for_pictures(recipe: Recipe, processor: Json) -> Recipe:
    size = processor.get("crop_size") or processor["size"]
    if isinstance(size, int):
        width = height = size
    else:
        width, height = (size.get(side) or size["shortest_edge"] for side in ("width", "height"))
    scale = processor.get("rescale_factor", 1 / 255) if processor.get("do_rescale", True) else 1
    mean, deviation = [0] * 3, [1] * 3
    if processor.get("do_normalize", True):
        mean, deviation = processor["image_mean"], processor["image_std"]
    return msgspec.structs.replace(
        recipe,
        width=width,
        height=height,
        mean=tuple(each / scale for each in mean),
        deviation=tuple(each / scale for each in deviation),
    )


def _write_tokenizer(source: _Source, target: Path) -> None:
    """Older BERT repositories hold only the vocabulary."""
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

    found = source.need(TOKENIZER, "vocab.txt")
    if found.name == TOKENIZER:
        shutil.copyfile(found, target)
        return
    options = source.json("tokenizer_config.json") if source.find("tokenizer_config.json") else {}
    ids = {word: id for id, word in enumerate(found.read_text("utf-8").rstrip("\n").split("\n"))}
    tokenizer = Tokenizer(models.WordPiece(ids, max_input_chars_per_word=100))
    tokenizer.normalizer = normalizers.BertNormalizer(
        lowercase=options.get("do_lower_case", True), strip_accents=options.get("strip_accents")
    )
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.TemplateProcessing(
        [{"ids": [ids["[CLS]"]]}, {"seq": "A"}, {"ids": [ids["[SEP]"]]}]
    )
    tokenizer.save(str(target))


def _write_model(source: _Source, config: Json, target: Path, int8: bool) -> str:
    from safetensors import safe_open

    from chirrup.moderation.classifiers.graphs import convert

    found = source.need(*(_SMALL_ONNX if int8 else ()), *_FULL_ONNX, _WEIGHTS)
    if found.name != _WEIGHTS:
        shutil.copyfile(found, target)
        return f"its own {found.name}"
    with safe_open(found, "np") as file:
        # The first BERT checkpoints name a normalization's parameters as TensorFlow did.
        keys = {
            key.replace(".gamma", ".weight").replace(".beta", ".bias"): key
            for key in file.keys()  # noqa: SIM118
        }

        def weights(name: str) -> Any:
            return file.get_tensor(keys[name]).astype(np.float32, copy=False)

        target.write_bytes(convert(config, weights, int8=int8))
    return "int8" if int8 else "float32"


def _try_out(name: Name, folder: Path) -> None:
    if name == "nudity":
        PictureNetwork(folder).judge(np.zeros((8, 8, 3), np.uint8))
    else:
        TextNetwork(folder).read("Good morning")
