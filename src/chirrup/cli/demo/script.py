"""What the TOML files of this folder say."""

import tomllib
from importlib import resources
from typing import Any

import msgspec

from chirrup.cli.demo.drawing import Drawing
from chirrup.model.posts import VisibilityName
from chirrup.model.site import DocumentKind

LOGIN = "demo"


class Person(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    display_name: str
    circle: str
    note: str
    avatar: Drawing
    header: Drawing
    language: str = "en"
    fields: tuple[tuple[str, str], ...] = ()
    bot: bool = False
    is_stranger: bool = False


class Line(msgspec.Struct, forbid_unknown_fields=True):
    """One post."""

    by: str
    text: str
    hours: float = 0
    key: str = ""
    answers: str | None = None
    quotes: str | None = None
    warning: str = ""
    language: str | None = None
    visibility: VisibilityName = "public"
    pinned: bool = False
    is_bookmarked: bool = False
    reach: int = 1
    poll: tuple[str, ...] = ()
    poll_hours: int = 0
    pictures: tuple[Drawing, ...] = ()


class Script(msgspec.Struct, forbid_unknown_fields=True):
    accounts: list[Person]
    posts: list[Line]
    later: list[Line]
    replies: list[Line]
    announcement: str
    rules: list[tuple[str, str]]
    documents: dict[DocumentKind, str]

    @property
    def crowd(self) -> list[str]:
        """Those who like, boost and vote."""
        return [each.name for each in self.accounts if not each.bot and each.name != LOGIN]


def read_script() -> Script:
    parts: dict[str, Any] = {}
    for name in "people", "past", "future", "site":
        file = resources.files(__package__) / f"{name}.toml"
        parts |= tomllib.loads(file.read_text(encoding="utf-8"))
    return msgspec.convert(parts, Script)
