"""BlurHash: a picture's first cosine components, as a short text that apps paint while loading."""

from math import copysign, cos, pi
from operator import mul

SIDE = 16  # of the square of pixels that it is made from

_COMPONENTS = 4
_DIGITS = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz#$%*+,-.:;=?@[]^_{|}~"
_LINEAR = [
    level / 12.92 if level <= 0.04045 else ((level + 0.055) / 1.055) ** 2.4
    for level in (byte / 255 for byte in range(256))
]
_WAVES = [
    [cos(pi * n * (at + 0.5) / SIDE) / SIDE for at in range(SIDE)] for n in range(_COMPONENTS)
]


def encode(rgb: bytes) -> str:
    (red, *reds), (green, *greens), (blue, *blues) = (_spectrum(rgb[band::3]) for band in range(3))
    strongest = max(map(abs, (*reds, *greens, *blues)))
    scale = max(0, min(82, int(strongest * 166 - 0.5)))

    def level(value: float) -> int:
        root = copysign(abs(value * 166 / (scale + 1)) ** 0.5, value)
        return max(0, min(18, int(root * 9 + 9.5)))

    numbers = [
        ((_COMPONENTS - 1) * 10, 1),
        (scale, 1),
        (_byte(red) << 16 | _byte(green) << 8 | _byte(blue), 4),
        *(
            (level(r) * 361 + level(g) * 19 + level(b), 2)
            for r, g, b in zip(reds, greens, blues, strict=True)
        ),
    ]
    return "".join(
        _DIGITS[number // 83**place % 83]
        for number, length in numbers
        for place in reversed(range(length))
    )


def _spectrum(band: bytes) -> list[float]:
    rows = [[_LINEAR[byte] for byte in band[at : at + SIDE]] for at in range(0, len(band), SIDE)]
    across = [[sum(map(mul, row, wave)) for row in rows] for wave in _WAVES]
    mean, *rest = (sum(map(mul, column, wave)) for wave in _WAVES for column in across)
    return [mean, *(2 * value for value in rest)]


def _byte(value: float) -> int:
    level = value * 12.92 if value <= 0.0031308 else 1.055 * value ** (1 / 2.4) - 0.055
    return max(0, min(255, round(level * 255)))
