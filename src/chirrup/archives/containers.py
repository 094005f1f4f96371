"""Opens a ZIP, a tar or a folder as files by name.

Nothing is ever written under a name that an archive gives. What must be unpacked goes into
temporary files without names, which not even `kill -9` leaves behind.
"""

import gzip
import io
import os
import re
import shutil
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

from chirrup.archives.tars import tar_entries
from chirrup.model.errors import Invalid, TooLarge
from chirrup.model.transfers import MAX_FILES, MAX_UNPACKED_BYTES, MAX_WRAPPINGS

NewFile = Callable[[], AbstractContextManager[IO[bytes]]]

_MARKER = re.compile(r"(.*?/)??(outbox\.json|(?:data/)?tweets?(?:-part\d+)?\.js)", re.DOTALL)
_PACKED = (".zip", ".tar.gz", ".tgz", ".tar")
DAMAGE = (
    zipfile.BadZipFile,
    tarfile.TarError,
    gzip.BadGzipFile,
    zlib.error,
    EOFError,
    NotImplementedError,
    UnicodeDecodeError,
)
_CHUNK = 2**20
_LONGEST_NAME = 1024
_LARGEST_LISTING = 24 * 2**20
_FREELY_UNPACKED = 2**30
_MOST_GROWTH = 100
_ENCRYPTED = 1


class Member(NamedTuple):
    size: int
    open: Callable[[], IO[bytes]]


Members = dict[str, Member]  # by lower-case path


@contextmanager
def opened_archive(
    source: Path | IO[bytes], new_file: NewFile, spare_bytes: int
) -> Iterator[Members]:
    """The files from the archive's own top down, whatever it was wrapped in since."""
    with ExitStack() as stack:
        try:
            yield _Opener(stack, new_file, spare_bytes).open(source)
        except DAMAGE as error:
            raise Invalid(
                f"The archive is damaged or cut short ({str(error)[:200]}). Download it again"
            ) from error


def packing_of(head: bytes) -> str:
    if head.startswith(b"PK"):
        return "ZIP"
    if head.startswith(b"\x1f\x8b"):
        return "tar.gz"
    if head[257:262] == b"ustar":
        return "tar"
    raise Invalid("The file is not a ZIP or tar.gz archive" if head else "The file is empty")


class _Opener:
    def __init__(self, stack: ExitStack, new_file: NewFile, spare_bytes: int) -> None:
        self._stack = stack
        self._new_file = new_file
        self._members: Members = {}
        self._files = self._bytes = 0
        self._room, self._spare_bytes = _FREELY_UNPACKED, spare_bytes

    def open(self, source: Path | IO[bytes]) -> Members:
        if isinstance(source, Path) and source.is_dir():
            self._list_folder(source)
        else:
            file = (
                self._stack.enter_context(source.open("rb")) if isinstance(source, Path) else source
            )
            self._list_file(file)
        for wrappings in range(MAX_WRAPPINGS + 1):
            if found := _from_top(self._members):
                return found
            inner = [name for name in self._members if name.endswith(_PACKED)]
            if len(inner) > 1:
                raise _several(inner)
            if not inner:
                raise Invalid(
                    "This is neither a Mastodon archive, which has outbox.json, "
                    "nor an X archive, which has data/tweets.js"
                )
            if wrappings < MAX_WRAPPINGS:
                self._list_inner(self._members[inner[0]])
        raise Invalid(f"The archive is packed inside more than {MAX_WRAPPINGS} others. Unpack it")

    def _list_inner(self, member: Member) -> None:
        self._take_room(member.size)
        copy = self._stack.enter_context(self._new_file())
        with member.open() as file:
            shutil.copyfileobj(file, copy, _CHUNK)
        self._members, self._files, self._bytes = {}, 0, 0
        self._list_file(copy, is_original=False)

    def _list_file(self, file: IO[bytes], *, is_original: bool = True) -> None:
        size = file.seek(0, os.SEEK_END)
        self._room += _MOST_GROWTH * size * is_original
        file.seek(0)
        packing = packing_of(file.read(512))
        file.seek(0)
        if packing == "ZIP":
            self._list_zip(file, size)
        else:
            self._list_tar(file if packing == "tar" else gzip.GzipFile(fileobj=file, mode="rb"))

    def _list_folder(self, top: Path) -> None:
        waiting = [top]
        while waiting:
            for path in waiting.pop().iterdir():
                name, found = path.relative_to(top).as_posix(), path.lstat()
                self._add(name, found.st_mode, Member(found.st_size, partial(_opened, path)))
                if stat.S_ISDIR(found.st_mode):
                    waiting.append(path)
        self._room += _MOST_GROWTH * self._bytes

    def _list_zip(self, file: IO[bytes], size: int) -> None:
        sparing: Any = _Sparing(file)
        archive = self._stack.enter_context(zipfile.ZipFile(sparing))
        for each in archive.infolist():
            if each.flag_bits & _ENCRYPTED:
                raise Invalid("The archive has a password. Unpack it, and pack it without one")
            # Python unpacks the other methods with no bound on memory.
            if each.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise Invalid("The archive's compression is unusual. Pack it as an ordinary ZIP")
            if not 0 <= each.header_offset < size:
                raise zipfile.BadZipFile("a file begins outside the archive")
            mode = stat.S_IFMT(each.external_attr >> 16) or stat.S_IFREG
            mode = stat.S_IFDIR if each.filename.endswith(("/", "\\")) else mode
            self._add(each.filename, mode, Member(each.file_size, partial(archive.open, each)))

    def _list_tar(self, file: Any) -> None:
        """It can be read only from front to back, so its files are copied out as they pass."""
        heap = self._stack.enter_context(self._new_file())
        for each, content in tar_entries(file):
            is_plain = each.isfile() and not each.issparse()
            mode = stat.S_IFREG if is_plain else stat.S_IFDIR if each.isdir() else stat.S_IFLNK
            part = partial(_part_of, heap, heap.tell(), each.size)
            self._add(each.name, mode, Member(each.size, part))
            self._take_room(each.size)
            if content:
                shutil.copyfileobj(content, heap, _CHUNK)
        heap.flush()

    def _add(self, name: str, mode: int, member: Member) -> None:
        parts = name.replace("\\", "/").split("/")
        if ".." in parts or re.match(r"[/\\]|[A-Za-z]:", name):
            raise Invalid(f"The path {name[:100]!r} leads out of the archive")
        if len(name) > _LONGEST_NAME:
            raise Invalid(f"A path in the archive is longer than {_LONGEST_NAME} characters")
        if not (stat.S_ISREG(mode) or stat.S_ISDIR(mode)):
            raise Invalid(f"{name[:100]!r} is a link or a special file, which no archive may hold")
        self._files += 1
        self._bytes += member.size
        if self._files > MAX_FILES:
            raise TooLarge(f"The archive holds more than {MAX_FILES:,} files")
        if self._bytes > MAX_UNPACKED_BYTES:
            raise TooLarge(f"The archive unpacks to more than {MAX_UNPACKED_BYTES >> 30} GiB")
        if stat.S_ISREG(mode) and "__MACOSX" not in parts and not parts[-1].startswith("._"):
            self._members["/".join(part for part in parts if part not in ("", ".")).lower()] = (
                member
            )

    def _take_room(self, size: int) -> None:
        self._room -= size
        if self._room < 0:
            raise TooLarge(f"The archive unpacks to more than {_MOST_GROWTH} times its size")
        self._spare_bytes -= size
        if self._spare_bytes < 0:
            raise TooLarge("The server's disk has no room to unpack it. A plain ZIP needs none")


def _from_top(members: Members) -> Members | None:
    markers = {found[1] or "": name for name in members if (found := _MARKER.fullmatch(name))}
    if not markers:
        return None
    top = min(markers, key=len)
    if not all(other.startswith(top) for other in markers):
        raise _several(list(markers.values()))
    return {name.removeprefix(top): each for name, each in members.items() if name.startswith(top)}


def _opened(path: Path) -> IO[bytes]:
    return path.open("rb")


def _several(names: list[str]) -> Invalid:
    one, other = (name[:100] for name in sorted(names)[:2])
    return Invalid(f"There are several archives here, {one!r} and {other!r}. Import each alone")


class _Sparing:
    """`zipfile` reads a listing whole, however large it says that it is."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.seek, self.tell, self.seekable = file.seek, file.tell, file.seekable

    def read(self, size: int = -1) -> bytes:
        if size > _LARGEST_LISTING:
            raise TooLarge(f"The archive's list of files is over {_LARGEST_LISTING >> 20} MiB")
        return self._file.read(size if size >= 0 else _LARGEST_LISTING)


class _Part(io.RawIOBase):
    def __init__(self, descriptor: int, start: int, end: int) -> None:
        self._descriptor, self._at, self._end = descriptor, start, end

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = os.preadv(self._descriptor, [memoryview(buffer)[: self._end - self._at]], self._at)
        self._at += count
        return count


def _part_of(heap: IO[bytes], start: int, size: int) -> IO[bytes]:
    return io.BufferedReader(_Part(heap.fileno(), start, start + size))
