"""Series of figures as the paths of an SVG that is stretched over any width."""

import math
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

_SIZE = 1000  # of the view box, both ways

Series = Sequence[float | None]  # None leaves a gap


class Line(NamedTuple):
    label: str
    tone: str
    path: str
    area: str


class Plot(NamedTuple):
    title: str
    figure: str
    caption: str
    unit: str
    top: str
    peak: str
    lines: list[Line]


def plot(
    title: str, figure: str, caption: str, unit: str, *series: tuple[str, str, Series], least: float
) -> Plot:
    """Each series has a label and a tone. The axis ends at a round number, `least` or more."""
    peak = max((value or 0 for *_, values in series for value in values), default=0)
    top = _round_above(max(peak, least))
    lines = [Line(label, tone, *_paths(values, top)) for label, tone, values in series]
    return Plot(title, figure, caption, unit, number(top), number(peak), lines)


def number(value: float) -> str:
    """To about three figures."""
    return f"{value:,.0f}" if value >= 100 else f"{round(value, 1 if value >= 10 else 2):g}"


def _round_above(value: float) -> float:
    power = 10.0 ** math.floor(math.log10(value))
    return next(step * power for step in (1, 2, 5, 10) if step * power >= value)


def _paths(values: Series, top: float) -> tuple[str, str]:
    line = area = ""
    for is_gap, run in groupby(enumerate(values), lambda each: each[1] is None):
        if not is_gap:
            points = [
                (round(place * _SIZE / (len(values) - 1)), round(_SIZE * (1 - (value or 0) / top)))
                for place, value in run
            ]
            through = "M" + " ".join(f"{x},{y}" for x, y in points)
            line += f"{through}h0"  # which makes a lone point a dot
            area += f"{through}V{_SIZE}H{points[0][0]}Z"
    return line, area
