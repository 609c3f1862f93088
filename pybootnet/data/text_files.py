"""CSV, TSV and their kin."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from pybootnet.data.expansion import CELLS_PER_ROW, check_cells, expanded_bytes, only_member
from pybootnet.data.grids import ROWS_EXAMINED, Row, is_blank, table_in
from pybootnet.data.tables import Format, Table, how_to_set
from pybootnet.errors import InputError

# In order of preference: a comma may be a decimal mark, and a space part of a name.
SEPARATORS = "\t;|, "
SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}
BLOCK = 2**20


def read_text(path: Path, given: Format) -> Table:
    rows, separator = _cells(path, given)
    check_cells(path, len(rows), max(map(len, rows), default=0))
    table = table_in(rows, given.header, path.name)
    table.separator = separator
    return table


def _cells(path: Path, given: Format) -> tuple[list[Row], str]:
    """The file's rows, and the separator that cut them."""
    text = _decode(only_member(path) if path.suffix.lower() == ".zip" else expanded_bytes(path), path, given.encoding)
    separator = _separator(text, path) if given.separator is None else _checked_separator(given.separator)
    n_lines = max(text.count("\n"), text.count("\r"))
    check_cells(path, 1, text.count(separator) + CELLS_PER_ROW * n_lines)
    return _rows(text, separator, path), separator


def _decode(content: bytes, path: Path, encoding: str | None) -> str:
    remedy = (
        f"Save it as UTF-8, or name its encoding: {how_to_set('encoding', 'cp1252')} for Excel on Western Windows, "
        "'utf-16' for Unicode text."
    )
    try:
        text = content.decode(encoding or "utf-8")
    except UnicodeError as error:
        raise InputError(f"{path.name} is not {encoding or 'UTF-8'} text ({error}). {remedy}") from None
    except LookupError:
        raise InputError(f"{encoding!r} is not the name of an encoding. Try 'cp1252' or 'utf-16'.") from None
    if "\0" in text:
        raise InputError(f"{path.name} is not {encoding or 'UTF-8'} text (it holds zero bytes). {remedy}")
    return text.removeprefix("\N{BYTE ORDER MARK}")


def _checked_separator(given: str) -> str:
    separator = SEPARATOR_NAMES.get(given, given)
    if not isinstance(separator, str) or len(separator) != 1 or separator in '"\r\n':
        raise InputError(f"separator must be one character, 'tab' or 'space', not {given!r}.")
    return separator


def _lines(text: str) -> Iterator[str]:
    """A block at a time, because StringIO takes four bytes for each character."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + BLOCK) + 1 or len(text)
        yield from io.StringIO(text[start:end], newline=None)
        start = end


def _reader(text: str, separator: str, *, strict: bool) -> Any:
    lines = _lines(text)
    return csv.reader(
        map(str.strip, lines) if separator == " " else lines, delimiter=separator, skipinitialspace=True, strict=strict
    )


def _separator(text: str, path: Path) -> str:
    """The separator that cuts the most rows into the same number of cells."""
    start = text[:BLOCK]
    if declared := re.match(r'"?sep=(.)"?[\r\n]', start):
        return declared[1]

    def regular_rows(separator: str) -> int:
        rows = islice((row for row in _reader(start, separator, strict=False) if not is_blank(row)), ROWS_EXAMINED)
        return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)

    counts = {}
    for separator in SEPARATORS:
        try:
            counts[separator] = regular_rows(separator)
        except csv.Error:
            counts[separator] = 0
    if not any(counts.values()) and text.strip():
        raise InputError(f"{path.name} seems to have one column. Name its separator: {how_to_set('separator', ':')}.")
    return next(separator for separator, count in counts.items() if 2 * count >= max(counts.values()))


def _rows(text: str, separator: str, path: Path) -> list[Row]:
    rows: list[Row] = []
    try:
        rows.extend(_reader(text, separator, strict=True))
    except csv.Error as error:
        raise InputError(
            f"Row {len(rows) + 1} of {path.name} cannot be split into cells ({error}). Look for a stray quote in it."
        ) from None
    return rows
