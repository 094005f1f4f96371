"""The process that holds the models."""

from collections.abc import Callable
from pathlib import Path

from chirrup.backends.children import serve
from chirrup.model.errors import Invalid
from chirrup.model.moderation.classifiers import Name
from chirrup.moderation.classifiers.cascade import Cascade, Screener
from chirrup.moderation.classifiers.networks import PictureNetwork, TextNetwork
from chirrup.moderation.classifiers.scoring import Answer, Order

Scorer = Callable[[str], float]

_loaded: dict[Name, tuple[object, Scorer]] = {}


def _answer(order: Order) -> Answer:
    """A model that does not load is reported. An input that fails ends the process."""
    version = order.network, order.screener
    if order.name not in _loaded or _loaded[order.name][0] != version:
        _loaded.pop(order.name, None)  # first, so that both are never in memory
        try:
            _loaded[order.name] = version, _load(order)
        except Invalid as error:
            return Answer(problem=str(error))
        except Exception as error:  # ONNX Runtime's errors share no base class
            return Answer(problem=f"The model cannot be loaded: {error!r:.300}")
    return Answer(list(map(_loaded[order.name][1], order.inputs)))


def _load(order: Order) -> Scorer:
    if order.network and order.name == "nudity":
        return PictureNetwork(Path(order.network)).score
    network = TextNetwork(Path(order.network)) if order.network else None
    return Cascade(Screener.load(Path(order.screener)) if order.screener else None, network).score


if __name__ == "__main__":
    serve(Order, _answer)
