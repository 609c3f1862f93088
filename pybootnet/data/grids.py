"""Finding the table in a grid of cells: its header, and the rows and columns around it that are not data."""

import re
from itertools import islice

import numpy as np
import pandas as pd

from pybootnet.data.cells import is_number, is_word
from pybootnet.data.dataset import default_labels
from pybootnet.data.tables import Table, how_to_set
from pybootnet.errors import InputError, listing

Row = list[str]
ROWS_EXAMINED = 100
TOTAL = re.compile(r"((grand |sub)?totals?|sum|mean|average|sd)\W*", re.IGNORECASE)


def is_blank(row: Row) -> bool:
    return not any(map(str.strip, row))


def table_in(rows: list[Row], header: int | None, where: str) -> Table:
    """The table among a file's rows. `header` is the 1-based row of the names, or 0 if there are none."""
    filled = ((k, [cell.strip() for cell in row]) for k, row in enumerate(rows) if not is_blank(row))
    top = dict(islice(filled, (header or 0) + ROWS_EXAMINED))
    if not top:
        raise InputError(f"{where} is empty.")
    at = _find_header(top, where) if header is None else header - 1
    if at >= 0 and at not in top:
        raise InputError(f"Row {header} of {where} is empty. Give the row that holds the names as header.")
    below = {k: row for k, row in top.items() if k > at}
    if not below:
        raise InputError(f"{where} has no rows of data under its header.")
    names = top[at] if at >= 0 else default_labels(max(map(len, below.values())))
    descriptions = _description_rows(below)
    start = max([at, *descriptions]) + 1
    end = _end_of_data(rows, start)
    table = _labelled(names, rows[start:end], start, where)
    if headings := [k for k in top if k < at] + descriptions:
        table.notes.append(f"Left out as a title or further headings: {_numbered(headings)}.")
    if closing := [k for k in range(end, len(rows)) if not is_blank(rows[k])]:
        table.cautions.append(f"Left out as totals or notes under the table: {_numbered(closing)} of {where}.")
    return table


def _numbered(positions: list[int]) -> str:
    shown = ", ".join(str(k + 1) for k in positions[:10])
    return f"row{'s' * (len(positions) > 1)} {shown}{', ...' * (len(positions) > 10)}"


def _count_filled(row: Row) -> int:
    return sum(map(bool, row))


def _first_data_row(top: dict[int, Row]) -> int | None:
    """The first row that has a number and, unlike a title, fills over half of the table's width."""
    width = max(map(_count_filled, top.values()))
    return next((k for k, row in top.items() if 2 * _count_filled(row) > width and any(map(is_number, row))), None)


def _find_header(top: dict[int, Row], where: str) -> int:
    """The fullest row above the data. One cell is allowed for row names, which have no heading."""
    first = _first_data_row(top)
    above = {
        k: _count_filled(row) for k, row in top.items() if (first is None or k < first) and not any(map(is_number, row))
    }
    width = max(map(_count_filled, top.values()))
    if not above or (first is not None and 2 * (max(above.values(), default=-1) + 1) <= width + (width <= 3)):
        first = min(top) if first is None else first
        raise InputError(
            f"Row {first + 1} of {where} holds numbers, and no row of names comes before it. If these are the names, "
            f"give {how_to_set('header', first + 1)}; if the file has none, {how_to_set('header', 0)}."
        )
    most = max(above.values())
    return next(k for k, count in above.items() if count == most or (count == most - 1 and count > 2))


def _description_rows(below: dict[int, Row]) -> list[int]:
    """Rows under the names with words where the data have numbers: question texts, units, Qualtrics' ImportId."""
    first = _first_data_row(below)
    numeric = [] if first is None else [j for j, cell in enumerate(below[first]) if is_number(cell)]
    found, answers = [], [row for row in below.values() if any(map(is_number, row))]
    for k, row in below.items():
        described = sum(is_word(row[j]) for j in numeric if j < len(row))
        if any(map(is_number, row)) or 2 * described <= len(numeric) or _shares_an_answer(row, answers):
            break
        found.append(k)
    return found


def _shares_an_answer(row: Row, others: list[Row]) -> bool:
    """Whether a word of the row stands in the same column of another, as a category does and a heading does not."""
    return any(cell == own and is_word(own) for other in others for own, cell in zip(row, other, strict=False))


def _end_of_data(rows: list[Row], start: int) -> int:
    """Where the data stop: before closing totals, and before notes that fill a single cell."""
    end = len(rows)
    while end > start:
        first, *others = [cell.strip() for cell in rows[end - 1] if cell.strip()] or [""]
        is_note = not others and is_word(first) and (" " in first or len(rows[end - 1]) == 1 or is_blank(rows[end - 2]))
        is_total = TOTAL.fullmatch(first) and not any(first in row for row in rows[start : end - 1])
        if first and not (is_note or is_total):
            break
        end -= 1
    return end


def _labelled(names: Row, body: list[Row], start: int, where: str) -> Table:
    """Put the names over the rows, and leave out row names and columns with neither a name nor a value."""
    notes, cautions = [], []
    lengths = {k: len(row) for k, row in enumerate(body, start) if not is_blank(row)}
    if not lengths:
        raise InputError(f"{where} has no rows of data under its header.")
    grid = np.full((len(body), max(len(names), *lengths.values())), None)
    for k, length in lengths.items():
        grid[k - start, :length] = body[k - start]
    frame = pd.DataFrame(grid, dtype=object, copy=False)
    used = [any(cell and cell.strip() for cell in cells) for _, cells in frame.items()]
    if set(lengths.values()) == {len(names) + 1} and used[-1] and _names_rows(frame[0]):
        # R's write.table gives the row names no cell in the header.
        names = ["", *names]
    for k, length in lengths.items():
        if length > len(names) and not is_blank(body[k - start][len(names) :]):
            raise InputError(
                f"Row {k + 1} of {where} has {length} cells under a header of {len(names)}. Correct the row, or "
                "quote any cell that holds the separator."
            )
    width = max(j for j, name in enumerate(names) if name) + 1
    if short := [k for k, length in lengths.items() if length < width]:
        cautions.append(f"Shorter than the header, so the last cells count as missing: {_numbered(short)} of {where}.")
    kept = [j for j, name in enumerate(names) if name or used[j]]
    if not names[kept[0]] and _names_rows(frame[kept[0]]):
        notes.append("Left out the first column, which has no heading and names the rows.")
        kept.pop(0)
    labels = [names[j] or default_labels(j + 1)[j] for j in kept]
    if unnamed := [label for j, label in zip(kept, labels, strict=True) if not names[j]]:
        cautions.append(f"Columns of {where} that have values but no heading are called {listing(unnamed)}.")
    blank = [k for k in range(len(body)) if k + start not in lengths]
    return Table(frame[kept].set_axis(labels, axis=1), notes, cautions, blank)


def _names_rows(cells: pd.Series) -> bool:
    return cells.dropna().is_unique
