"""Reads CSV and TSV files, plain or gzip, as people and spreadsheets save them."""

import csv
import gzip
import io
import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from operator import itemgetter

from chirrup.model.errors import Invalid

_GZIP = b"\x1f\x8b"
_DELIMITERS = "\t,;|"
_MOST_TITLE_LINES = 50
_LONGEST_CELL = 2**21  # above the longest post that any setting allows
_LINES_LOOKED_AT = 2000
# With no tab inside, or a stray quote mark in one row could pair with one in a later row.
_QUOTED_CELL = re.compile(r'(?<![^\t\r\n])"((?:[^"\t]|"")*+)"(?![^\t\r\n])')
_SPACING = re.compile(r"[\s_-]+")


class TableReader:
    """Yields the cells of two or more columns, in the order asked for, from each row with any.

    The header decides the delimiter. Tab-separated cells are taken as they stand, quote marks
    and all, unless the file is plainly quoted. Bytes that are not UTF-8 arrive as surrogates,
    so that `clean_text` can refuse them with their line.
    """

    def __init__(self, text: io.TextIOBase, columns: Sequence[str]) -> None:
        self._text = text
        self._columns = columns
        self.line = 0  # on which the current row starts

    def __iter__(self) -> Iterator[tuple[str, ...]]:
        header_line, header, delimiter, quoting = self._find_header()
        names = [_plain(cell) for cell in header]
        places = [names.index(_plain(column)) for column in self._columns]
        pick, width = itemgetter(*places), len(header)
        titles = pick(header)
        first_lines = list(islice(self._text, _LINES_LOOKED_AT))
        quoting = quoting or _is_quoted_tsv("".join(first_lines))
        reader = csv.reader(
            chain(first_lines, self._text),
            delimiter=delimiter,
            quoting=csv.QUOTE_MINIMAL if quoting else csv.QUOTE_NONE,
            skipinitialspace=quoting,
            strict=True,
        )
        self.line = header_line + 1
        for row in reader:
            if (row and row[0].strip()) or "".join(row).strip():
                if len(row) != width:
                    _check_width(row, width, max(places), delimiter)
                cells = pick(row)
                if cells != titles:  # files that were joined repeat their header
                    yield cells
            self.line = header_line + reader.line_num + 1

    def _find_header(self) -> tuple[int, list[str], str, bool]:
        wanted = [_plain(column) for column in self._columns]
        missing = list(self._columns)
        for number, line in enumerate(islice(self._text, _MOST_TITLE_LINES), 1):
            for delimiter in _DELIMITERS:
                header = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
                names = [_plain(cell) for cell in header]
                absent = [column for column in self._columns if _plain(column) not in names]
                if not absent:
                    self.line = number
                    if repeated := [name for name in wanted if names.count(name) > 1]:
                        raise Invalid(f"The header has two columns named {repeated[0]}")
                    return number, header, delimiter, delimiter != "\t" or line.startswith('"')
                missing = min(missing, absent, key=len)
        raise Invalid(
            f"No header names the column {missing[0]}. Save the file as CSV or TSV in "
            f"UTF-8, starting with the line: {','.join(self._columns)}"
        )


@contextmanager
def opened_table(
    file: io.BufferedReader, name: str, columns: Sequence[str]
) -> Iterator[TableReader]:
    """Any `Invalid` raised inside the block is given the file's name and the current line."""
    csv.field_size_limit(_LONGEST_CELL)
    binary = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP) else file
    text = io.TextIOWrapper(binary, "utf-8-sig", "surrogateescape", newline="")
    table = TableReader(text, columns)
    try:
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


def _is_quoted_tsv(text: str) -> bool:
    """As a spreadsheet saves it: some cell needs its quoting, and no quote mark is outside one."""
    is_needed = any('"' in cell or "\n" in cell for cell in _QUOTED_CELL.findall(text))
    return is_needed and '"' not in _QUOTED_CELL.sub("", text)


def _plain(title: str) -> str:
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
