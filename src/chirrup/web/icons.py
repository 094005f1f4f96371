"""The icons: each one stroked path on a grid of 24."""

from functools import cache

from markupsafe import Markup


def _circle(x: float, y: float, radius: float) -> str:
    arc = f"a{radius} {radius} 0 1 0 "
    return f"M{x - radius:g} {y}{arc}{2 * radius:g} 0{arc}{-2 * radius:g} 0"


_RING = _circle(12, 12, 9)
PATHS = {
    "home": "M4 10.5 12 4l8 6.5V20h-5.5v-6h-5v6H4z",
    "explore": f"{_RING}M15.5 8.5l-2 5-5 2 2-5z",
    "search": f"{_circle(11, 11, 7)}M16 16l5 5",
    "bell": "M4.5 17.5 6 14v-4a6 6 0 0 1 12 0v4l1.5 3.5zM10 21h4",
    "mail": "M3.5 5.5h17v13h-17zM4 7l8 6 8-6",
    "bookmark": "M6.5 4h11v16.5L12 16.5l-5.5 4z",
    "list": "M9 6h11M9 12h11M9 18h11M4 6h.5M4 12h.5M4 18h.5",
    "person": f"{_circle(12, 8, 4)}M4.5 20.5c1-7.5 14-7.5 15 0",
    "people": f"{_circle(9, 8, 3.5)}M2.5 20c1-7 12-7 13 0M16 4.5c4 1 4 6 0 7M18.5 15q2.5 1.5 3 5",
    "sliders": f"M4 7h8M18 7h2M4 17h2M12 17h8{_circle(15, 7, 2.5)}{_circle(9, 17, 2.5)}",
    "shield": "M12 3l7.5 3v6c0 4.5-3.5 7.5-7.5 9-4-1.5-7.5-4.5-7.5-9V6z",
    "pen": "M4 20l1-4.5L16.5 4 20 7.5 8.5 19zM14 6.5l3.5 3.5",
    "menu": "M4 7h16M4 12h16M4 17h16",
    "more": _circle(5, 12, 0.8) + _circle(12, 12, 0.8) + _circle(19, 12, 0.8),
    "reply": "M7 4.5h10a4 4 0 0 1 4 4V13a4 4 0 0 1-4 4h-5l-5 4v-4a4 4 0 0 1-4-4V8.5a4 4 0 0 1 4-4z",
    "boost": "M4 11.5V10a3 3 0 0 1 3-3h13l-3.5-3.5M20 12.5V14a3 3 0 0 1-3 3H4l3.5 3.5",
    "like": "M12 20C6 16 3 12.5 3 9a4.7 4.7 0 0 1 9-1.8A4.7 4.7 0 0 1 21 9c0 3.5-3 7-9 11z",
    "quote": "M10 12H4.5V6H10v6q0 5-4.5 6M19.5 12H14V6h5.5v6q0 5-4.5 6",
    "globe": f"{_RING}M3 12h18M12 3c-5.5 5-5.5 13 0 18 5.5-5 5.5-13 0-18",
    "moon": "M20 14.5A8.5 8.5 0 1 1 9.5 4 7.5 7.5 0 0 0 20 14.5z",
    "lock": "M5.5 10.5h13V20h-13zM8 10.5V8a4 4 0 0 1 8 0v2.5",
    "pin": "M8 4h8l-1 6 3 4.5H6L9 10zM12 14.5V21",
    "tag": "M10 4 8 20M16 4l-2 16M4.5 9h16M3.5 15h16",
    "picture": f"M3.5 4.5h17v15h-17zM4 17l5-5 4 4 2.5-2.5L20 18{_circle(15.5, 9, 1)}",
    "chart": "M5 20v-8M12 20V4M19 20V9",
    "trend": "M3 17l6-6 4 4 8-8M15.5 7H21v5.5",
    "warning": "M12 4l9.5 16h-19zM12 10v4.5M12 17.3v.2",
    "info": f"{_RING}M12 11v5.5M12 7.7v.2",
    "clock": f"{_RING}M12 7v5l3.5 2",
    "flag": "M5.5 21V4H19l-3 4.5 3 4.5H5.5",
    "mute": "M3.5 9.5H7L12 5v14l-5-4.5H3.5zM16 9.5l5 5M21 9.5l-5 5",
    "block": f"{_RING}M5.7 5.7l12.6 12.6",
    "trash": "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
    "link": "M9 15l6-6M11 6l1-1a5 5 0 0 1 7 7l-1 1M13 18l-1 1a5 5 0 0 1-7-7l1-1",
    "check": "M5 12.5l4.5 4.5L19 7.5",
    "close": "M6 6l12 12M18 6 6 18",
    "plus": "M12 5v14M5 12h14",
    "back": "M19 12H5l6-6M5 12l6 6",
    "download": "M12 4v11M7.5 10.5 12 15l4.5-4.5M5 20h14",
    "enter": "M14 4h6v16h-6M3 12h11M10 8l4 4-4 4",
    "exit": "M10 4H4v16h6M10 12h11M17 8l4 4-4 4",
}
# A page of posts repeats these, so the layout holds them once and posts refer to them.
_REPEATED = ("reply", "boost", "like", "more")
SPRITE = Markup("<svg hidden>{}</svg>").format(
    Markup().join(
        Markup('<symbol id="i-{}" viewBox="0 0 24 24"><path d="{}"/></symbol>').format(
            name, PATHS[name]
        )
        for name in _REPEATED
    )
)


@cache
def icon(name: str) -> Markup:
    """Decoration: whatever holds it has a name of its own."""
    if name in _REPEATED:
        return Markup('<svg class="icon"><use href="#i-{}"/></svg>').format(name)
    return Markup('<svg class="icon" viewBox="0 0 24 24"><path d="{}"/></svg>').format(PATHS[name])
