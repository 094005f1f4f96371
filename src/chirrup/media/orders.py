"""What a child process is asked, and what it answers: one line of JSON each."""

from typing import Literal

import msgspec

from chirrup.model.media import Purpose, Rendition


class Order(msgspec.Struct):
    """`take` finishes a picture, but only checks what moves or sounds. `convert` finishes that."""

    task: Literal["take", "convert"]
    source: str
    folder: str  # for the files made
    seconds: int
    purpose: Purpose = "post"


class Result(msgspec.Struct):
    rendition: Rendition
    is_slow: bool = False  # converting it will take a while


class Answer(msgspec.Struct):
    result: Result | None = None
    refusal: str = ""
    fault: str = ""  # the decoder's own words, for the log
    disk_trouble: str = ""
