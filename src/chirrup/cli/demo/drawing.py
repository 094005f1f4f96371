"""The demo's pictures: the SVG templates in art/, coloured to order."""

import math
import random

import jinja2
import msgspec
import pyvips

_ART = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__, "art"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
)


class Drawing(msgspec.Struct, forbid_unknown_fields=True):
    art: str
    colours: str = ""  # in hex, between spaces
    traits: str = ""  # of a portrait
    alt: str = ""
    size: tuple[int, int] = (1020, 680)  # in a post


def draw(drawing: Drawing, size: tuple[int, int]) -> bytes:
    """As a JPEG. The same drawing always comes out the same."""
    chance = random.Random(drawing.art + drawing.colours)
    svg = _ART.get_template(f"{drawing.art}.svg").render(
        width=size[0],
        height=size[1],
        colours=[f"#{colour}" for colour in drawing.colours.split()],
        traits=drawing.traits.split(),
        any=chance.uniform,
        pick=chance.sample,
        sin=math.sin,
        mix=_mix,
    )
    image = pyvips.Image.svgload_buffer(svg.encode())
    return bytes(image[:3].jpegsave_buffer(Q=95))


def _mix(first: str, second: str, share: float) -> str:
    pairs = zip(bytes.fromhex(first[1:]), bytes.fromhex(second[1:]), strict=True)
    return "#" + bytes(round(a + (b - a) * share) for a, b in pairs).hex()
