"""A small dense network, fitted with NumPy alone."""

from itertools import pairwise

import numpy as np

from chirrup.ranking.rows import Floats

Layers = list[tuple[Floats, Floats]]  # weights and biases, for inputs in columns

_HIDDEN = (24, 12)
_STEPS = 4000
_BATCH = 512
_RATE = 0.01
_DECAY = 0.02


def fit(inputs: Floats, labels: Floats, random: np.random.Generator) -> Layers:
    """Minimises log loss with AdamW. The layers take inputs as given, and give log-odds."""
    centre, spread = inputs.mean(1, keepdims=True), inputs.std(1, keepdims=True)
    # Of a feature that never varied nothing was learned, so it must do nothing when it does.
    scale = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 1e-3)
    examples, labels = ((inputs - centre) * scale).T.copy(), labels.T.copy()
    layers: Layers = [
        (
            random.normal(0, before**-0.5, (after, before)).astype(np.float32),
            np.zeros((after, 1), np.float32),
        )
        for before, after in pairwise((len(inputs), *_HIDDEN, labels.shape[1]))
    ]
    usual = (labels.sum(0) + 0.01) / (len(labels) + 1)
    layers[-1][1][:, 0] = np.log(usual / (1 - usual))

    parameters = [each for layer in layers for each in layer]
    moments = [(np.zeros_like(each), np.zeros_like(each)) for each in parameters]
    steps = min(_STEPS, 100 + 15 * len(examples) // _BATCH)
    for step in range(1, steps + 1):
        batch = random.integers(len(examples), size=_BATCH)
        slopes = _gradients(layers, examples[batch].T, labels[batch].T)
        rate = _RATE * (1 - step / (steps + 1))
        for parameter, slope, (mean, square) in zip(parameters, slopes, moments, strict=True):
            mean += 0.1 * (slope - mean)
            square += 0.001 * (slope * slope - square)
            size = np.sqrt(square / (1 - 0.999**step)) + 1e-8
            parameter -= rate * (mean / (1 - 0.9**step) / size + _DECAY * parameter)

    weights, biases = layers[0]
    weights = weights * scale.T
    return [(weights, biases - weights @ centre), *layers[1:]]


def _gradients(layers: Layers, inputs: Floats, labels: Floats) -> list[Floats]:
    seen = [inputs]
    for weights, biases in layers[:-1]:
        seen.append(np.maximum(weights @ seen[-1] + biases, 0))
    weights, biases = layers[-1]
    chances = 0.5 + 0.5 * np.tanh(0.5 * (weights @ seen[-1] + biases))
    error = (chances - labels) / labels.shape[1]
    slopes: list[Floats] = []
    for (weights, _), given in zip(layers[::-1], seen[::-1], strict=True):
        slopes[:0] = error @ given.T, error.sum(1, keepdims=True)
        error = weights.T @ error * (given > 0)
    return slopes
