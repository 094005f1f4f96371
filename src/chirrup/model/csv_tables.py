"""Reads CSV and TSV files, plain or gzip, as people and spreadsheets save them."""

import csv
import gzip
import io
import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from operator import itemgetter

from chirrup.model.errors import Invalid
from chirrup.model.normal_forms import compatible

_GZIP = b"\x1f\x8b"
_DELIMITERS = "\t,;|"
_MOST_TITLE_LINES = 50
_LONGEST_CELL = 2**21  # above the longest post that any setting allows
_LONGEST_LINE = _LONGEST_CELL
_LINES_LOOKED_AT = 2000
# With no tab inside, or a stray quote mark in one row could pair with one in a later row.
_QUOTED_CELL = re.compile(r'(?<![^\t\r\n])"((?:[^"\t]|"")*+)"(?![^\t\r\n])')
_GROUPED = re.compile(r"[1-9]\d{0,2}([,. '’])\d{3}(?:\1\d{3})*", re.ASCII)
_WHOLE = re.compile(r"(\d+)(?:[.,]0+)?", re.ASCII)
_SCIENTIFIC = re.compile(r"(\d)[.,](\d+)[Ee]\+?(\d\d?)", re.ASCII)
_SPACING = re.compile(r"[\s_-]+")


Fits = Callable[[Sequence[str]], bool]  # whether these cells look like a row of data


class TableReader:
    """Yields the cells of the columns, in the order asked for, from each row with any.

    The header decides the delimiter. Tab-separated cells are taken as they stand, quote marks
    and all, unless the file is plainly quoted. Bytes that are not UTF-8 arrive as surrogates,
    so that `clean_text` can refuse them with their line. An optional column that is missing
    is blank.
    """

    def __init__(
        self, text: Iterator[str], columns: Sequence[str], optional: Sequence[str]
    ) -> None:
        self._text = text
        self._columns, self._optional = columns, optional
        self.titles: list[str] = []  # as `plain_title` spells them; none if there is no header
        self.line = 0  # on which the current row starts

    def begin(self, fits: Fits | None) -> None:
        """With `fits`, the file need have no header."""
        self._lines = list(islice(self._text, _MOST_TITLE_LINES))
        missing = self._find_header()
        if missing and not (fits and self._find_rows(fits)):
            raise Invalid(
                f"No header names the column {missing[0]}. Save the file as CSV or TSV in "
                f"UTF-8, starting with the line: {','.join(self._columns)}"
            )

    def __iter__(self) -> Iterator[tuple[str, ...]]:
        return self._under_header() if self.titles else self._in_order()

    def _under_header(self) -> Iterator[tuple[str, ...]]:
        names, width = self.titles, len(self.titles)
        needed = [names.index(plain_title(column)) for column in self._columns]
        others = [names.index(n) if n in names else width for n in map(plain_title, self._optional)]
        places = needed + others
        pick = itemgetter(*places) if len(places) > 1 else lambda row: (row[places[0]],)
        first, first_title = places[0], self._header[places[0]]
        for row in self._rows():
            if len(row) != width:
                _check_width(row, width, max(needed), self._delimiter)
            if others:
                row += [""] * (width + 1 - len(row))
            # Files that were joined repeat their header.
            if row[first] != first_title or any(row[n] != self._header[n] for n in needed):
                yield pick(row)

    def _in_order(self) -> Iterator[tuple[str, ...]]:
        """Further cells are left out, as under a header."""
        width = len(self._columns) + len(self._optional)
        for row in self._rows():
            cells = [""] if "".join(row[: self._margin]).strip() else row[self._margin :]
            yield tuple((cells + [""] * width)[:width])

    def _rows(self) -> Iterator[list[str]]:
        header_line = self.line
        first_lines = self._lines[header_line:] + list(islice(self._text, _LINES_LOOKED_AT))
        quoting = self._is_quoted or _is_quoted_tsv("".join(first_lines))
        reader = csv.reader(
            chain(first_lines, self._text),
            delimiter=self._delimiter,
            quoting=csv.QUOTE_MINIMAL if quoting else csv.QUOTE_NONE,
            skipinitialspace=quoting,
            strict=True,
        )
        self.line = header_line + 1
        for row in reader:
            if (row and row[0].strip()) or "".join(row).strip():
                yield row
            self.line = header_line + reader.line_num + 1

    def _find_header(self) -> list[str]:
        """Returns the columns that the likeliest line lacks."""
        missing = list(self._columns)
        for number, line in enumerate(self._lines, 1):
            found = {delimiter: _cells(line, delimiter) for delimiter in _DELIMITERS}
            # A lone title fits any delimiter, and the comma is the usual one.
            for delimiter in sorted(found, key=lambda each: (len(found[each]) < 2, each != ",")):
                names = [plain_title(cell) for cell in found[delimiter]]
                absent = [column for column in self._columns if plain_title(column) not in names]
                if not absent:
                    self.line, self.titles, self._header = number, names, found[delimiter]
                    self._delimiter = delimiter
                    self._is_quoted = delimiter != "\t" or line.startswith('"')
                    for name in map(plain_title, (*self._columns, *self._optional)):
                        if names.count(name) > 1:
                            raise Invalid(f"The header has two columns named {name}")
                    return []
                missing = min(missing, absent, key=len)
        return missing

    def _find_rows(self, fits: Fits) -> bool:
        """Takes the delimiter, and the number of empty columns before, that most lines fit."""
        votes: Counter[tuple[str, int]] = Counter()
        for line in self._lines:
            for delimiter in sorted(_DELIMITERS, key=lambda each: each != ","):
                cells = _cells(line, delimiter)
                margin = next((at for at, cell in enumerate(cells) if cell.strip()), 0)
                if fits(cells[margin:]):
                    votes[delimiter, margin] += 1
        self._delimiter, self._margin = max(votes, key=votes.__getitem__, default=(",", 0))
        self._is_quoted = self._delimiter != "\t" or any(ln.startswith('"') for ln in self._lines)
        return bool(votes) or not "".join(self._lines).strip()


@contextmanager
def opened_table(
    file: io.BufferedReader,
    name: str,
    columns: Sequence[str],
    optional: Sequence[str] = (),
    fits: Fits | None = None,
    most_characters: int | None = None,
) -> Iterator[TableReader]:
    """Any `Invalid` raised inside the block is given the file's name and the current line."""
    csv.field_size_limit(_LONGEST_CELL)
    binary = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP) else file
    text = io.TextIOWrapper(binary, "utf-8-sig", "surrogateescape", newline="")
    lines = _bounded_lines(text, most_characters) if most_characters else text
    table = TableReader(lines, columns, optional)
    try:
        table.begin(fits)
        yield table
    except Invalid as error:
        raise problem(name, table.line, str(error)) from error
    except csv.Error as error:
        advice = 'A quoted cell ends with a quote mark, and one inside it is written twice ("")'
        raise problem(name, table.line, f"Not valid CSV ({error}). {advice}") from error
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise problem(name, 0, f"The gzip file is damaged or cut short ({error})") from error
    finally:
        text.detach()


def problem(name: str, line: int, message: str) -> Invalid:
    return Invalid(f"{name}, line {line}: {message}" if line else f"{name}: {message}")


def clean_text(cell: str) -> str:
    if "\0" in cell:
        raise Invalid("The text holds a NUL character")
    try:
        cell.encode()
    except UnicodeEncodeError:
        raise Invalid("The text is not UTF-8. Save the file in that encoding") from None
    return cell.replace("\r\n", "\n").replace("\r", "\n").strip()


def clean_id(cell: str) -> str:
    """The same for a number however a spreadsheet has dressed it, or it would count as new."""
    id = clean_text(cell)
    if id.isascii() and id.isalnum():
        return id
    plain = compatible(id)
    if _GROUPED.fullmatch(plain):
        return re.sub(r"\D", "", plain)
    if whole := _WHOLE.fullmatch(plain):
        return whole[1]
    if scientific := _SCIENTIFIC.fullmatch(plain):
        digits, length = scientific[1] + scientific[2], int(scientific[3]) + 1
        if len(digits) < length:
            raise Invalid(f"A spreadsheet may have rounded the id {id}. Format its column as text")
        if not digits[length:].strip("0"):
            return digits[:length]
    return id


def _is_quoted_tsv(text: str) -> bool:
    """As a spreadsheet saves it: some cell needs its quoting, and no quote mark is outside one."""
    is_needed = any('"' in cell or "\n" in cell for cell in _QUOTED_CELL.findall(text))
    return is_needed and '"' not in _QUOTED_CELL.sub("", text)


def _bounded_lines(text: io.TextIOBase, most: int) -> Iterator[str]:
    """A small gzip file can hold a line of gigabytes."""
    size = 0
    while line := text.readline(_LONGEST_LINE):
        if (size := size + len(line)) > most:
            raise Invalid(f"The file holds more than {most:,} characters")
        if len(line) == _LONGEST_LINE:
            raise Invalid(f"A line is longer than {_LONGEST_LINE:,} characters")
        yield line


def _cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])


def plain_title(title: str) -> str:
    return _SPACING.sub("", title.removeprefix("#")).casefold()


def _check_width(row: list[str], width: int, last_needed: int, delimiter: str) -> None:
    found = f"The header has {width} cells and this row has {len(row)}"
    if len(row) <= last_needed:
        raise Invalid(f"{found}. A cell with a line break must be quoted, in a CSV file")
    if "".join(row[width:]).strip():
        advice = (
            "Take out the tab" if delimiter == "\t" else f"Quote a cell that holds {delimiter!r}"
        )
        raise Invalid(f"{found}. {advice}")
