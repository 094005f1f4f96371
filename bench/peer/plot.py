"""Draws two servers' costs as an SVG, on a logarithmic scale."""

from html import escape
from math import ceil, log10

_LEFT, _WIDTH, _ROW = 170, 720, 46
_COLOURS = ("#0b7a75", "#9aa3ad")


def plot(names, rows):
    """Each row is a label, and each server's CPU in microseconds."""
    decades = ceil(log10(max(max(costs) for _, *costs in rows))) - 1
    height = 70 + _ROW * len(rows)

    def length(microseconds):
        return (log10(microseconds) - 1) / decades * (_WIDTH - _LEFT - 70)

    def text(x, y, words, anchor="start"):
        return f'<text x="{x:.0f}" y="{y}" text-anchor="{anchor}">{escape(words)}</text>'

    def bar(x, y, width, colour):
        return f'<rect x="{x}" y="{y}" width="{width:.0f}" height="15" rx="3" fill="{colour}"/>'

    parts = [text(12, 24, "CPU for one request")]
    for place, (name, colour) in enumerate(zip(names, _COLOURS, strict=True)):
        x = _LEFT + 120 * place
        parts += [bar(x, 12, 15, colour), text(x + 22, 24, name)]
    for power in range(1, decades + 2):
        x = _LEFT + length(10**power)
        parts.append(f'<path d="M{x:.0f} 38V{height - 28}" stroke="#e3e6ea"/>')
        parts.append(text(x, height - 10, duration(10**power), "middle"))
    for number, (label, *costs) in enumerate(rows):
        y = 44 + _ROW * number
        parts.append(text(_LEFT - 10, y + 21, label, "end"))
        for place, (cost, colour) in enumerate(zip(costs, _COLOURS, strict=True)):
            top, width = y + 17 * place, length(cost)
            parts += [
                bar(_LEFT, top, width, colour),
                text(_LEFT + width + 6, top + 12, duration(cost)),
            ]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {height}" '
        'font-family="sans-serif" font-size="13" fill="#1c2127">\n'
        '<rect width="100%" height="100%" fill="#fff"/>\n' + "\n".join(parts) + "\n</svg>\n"
    )


def duration(microseconds):
    for unit, size in (("s", 1e6), ("ms", 1e3)):
        if microseconds >= size:
            return f"{microseconds / size:.3g} {unit}"
    return f"{microseconds:.0f} µs"
