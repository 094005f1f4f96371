"""Reads the items of a JSON list one at a time, from a file of any size."""

import io
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, TypeVar

import msgspec

from chirrup.archives.containers import Members
from chirrup.model.errors import Invalid, TooLarge
from chirrup.model.transfers import (
    MAX_ENTRIES,
    MAX_ENTRY_CHARACTERS,
    MAX_JSON_BYTES,
    Progress,
)

T = TypeVar("T")

_CHUNK = 2**18
_ASSIGNMENT = re.compile(r"\s*(?:var\s+)?[A-Za-z_][\w.]*\s*=")
_SPACE = re.compile(r"[ \t\r\n]*")
_decode = json.JSONDecoder(strict=False).raw_decode


def items_in(
    members: Members, name: str, key: str | None = None, progress: Progress | None = None
) -> Iterator[Any]:
    """Of the list that is the file, or that is under `key` in it. A missing file has none."""
    if name in members:
        with _scanning(members, name, progress) as scanner:
            if key is None or scanner.find(key):
                yield from scanner.items()


def value_in(members: Members, name: str) -> Any:
    with _scanning(members, name, None) as scanner:
        return scanner.value()


def shaped(value: Any, shape: type[T]) -> T | None:
    """None if it has another shape."""
    try:
        return msgspec.convert(value, shape, strict=False)
    except (msgspec.ValidationError, UnicodeError):
        return None


@contextmanager
def _scanning(members: Members, name: str, progress: Progress | None) -> Iterator["_Scanner"]:
    if members[name].size > MAX_JSON_BYTES:
        raise TooLarge(f"{name} is over the limit of {MAX_JSON_BYTES >> 30} GiB")
    with io.TextIOWrapper(members[name].open(), "utf-8-sig", newline="") as text:
        try:
            yield _Scanner(text, name, progress or Progress())
        except UnicodeDecodeError:
            raise Invalid(f"{name} is not UTF-8. Save it in that encoding") from None


class _Scanner:
    def __init__(self, text: IO[str], name: str, progress: Progress) -> None:
        self._text, self._name, self._progress = text, name, progress
        self._buffer, self._at, self._lines_before = "", 0, 0
        self._read_more()
        if assignment := _ASSIGNMENT.match(self._buffer):  # X's files are scripts
            self._at = assignment.end()

    def find(self, key: str) -> bool:
        """Goes to the value of this key of the object."""
        self._take("{")
        for _ in self._until("}"):
            found = self.value()
            self._take(":")
            if found == key:
                return True
            self.value()
        return False

    def items(self) -> Iterator[Any]:
        self._take("[")
        for _ in self._until("]"):
            yield self.value()

    def value(self) -> Any:
        self._peek()
        while True:
            try:
                value, end = _decode(self._buffer, self._at)
            except json.JSONDecodeError as error:
                if not self._read_more():
                    raise self._fault(error.msg, error.pos) from None
            except RecursionError:
                raise self._fault("it is nested too deeply", self._at) from None
            except ValueError:
                raise self._fault("a number is too long", self._at) from None
            else:
                if end < len(self._buffer) or not self._read_more():  # or a number may go on
                    self._at = end
                    return value

    def _until(self, closing: str) -> Iterator[None]:
        if self._peek() == closing:
            return
        for _ in range(MAX_ENTRIES):
            yield
            if self._peek() == closing:
                return
            self._take(",")
        raise TooLarge(f"{self._name} has more than {MAX_ENTRIES:,} entries")

    def _take(self, expected: str) -> None:
        if (found := self._peek()) != expected:
            cause = f"{expected!r} should stand at {found!r}" if found else "it ends too soon"
            raise self._fault(cause, self._at)
        self._at += 1

    def _peek(self) -> str:
        while True:
            at = _SPACE.match(self._buffer, self._at).end()  # type: ignore[union-attr]
            if at < len(self._buffer) or not self._read_more():
                self._at = at
                return self._buffer[at : at + 1]

    def _read_more(self) -> bool:
        if len(self._buffer) - self._at > MAX_ENTRY_CHARACTERS:
            raise self._fault(
                f"the entry is broken, or over {MAX_ENTRY_CHARACTERS:,} characters long", self._at
            )
        if more := self._text.read(_CHUNK):
            self._lines_before += self._buffer.count("\n", 0, self._at)
            self._buffer, self._at = self._buffer[self._at :] + more, 0
            self._progress.done += len(more)
        return bool(more)

    def _fault(self, cause: str, at: int) -> Invalid:
        line = self._lines_before + self._buffer.count("\n", 0, at) + 1
        return Invalid(f"{self._name}, line {line}: Not valid JSON ({cause.removesuffix(' at')})")
