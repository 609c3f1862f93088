"""Excel workbooks."""

import contextlib
import io
import warnings
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from pybootnet.data.cells import is_number
from pybootnet.data.expansion import CELLS_PER_ROW, check_archive, check_cells
from pybootnet.data.grids import ROWS_EXAMINED, Row, table_in
from pybootnet.data.tables import Format, Table, choose_table


def read_xlsx(path: Path, given: Format) -> Table:
    import openpyxl

    check_archive(path)
    with warnings.catch_warnings():
        # openpyxl warns about styles and extensions that it would lose on saving.
        warnings.filterwarnings("ignore", module="openpyxl")
        with contextlib.closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book:
            sheets = {sheet.title: sheet for sheet in book.worksheets if given.table or sheet.sheet_state == "visible"}
            return _table_among(
                {name: partial(_rows, sheet, path, given.decimal) for name, sheet in sheets.items()}, given, path
            )


def read_xls(path: Path, given: Format) -> Table:
    import xlrd

    def rows(sheet: Any) -> Iterator[Row]:
        return (_as_text(map(value_of, row), given.decimal) for row in sheet.get_rows())

    def value_of(cell: Any) -> Any:
        """xlrd gives errors, dates and whole numbers alike as numbers."""
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell.value]
        if cell.ctype == xlrd.XL_CELL_DATE:
            return xlrd.xldate_as_datetime(cell.value, book.datemode)
        return int(cell.value) if cell.ctype == xlrd.XL_CELL_NUMBER and cell.value.is_integer() else cell.value

    with xlrd.open_workbook(path, logfile=io.StringIO()) as book:
        sheets = [sheet for sheet in book.sheets() if given.table or not sheet.visibility]
        return _table_among({sheet.name: partial(rows, sheet) for sheet in sheets}, given, path)


def _table_among(sheets: Mapping[str, Callable[[], Iterator[Row]]], given: Format, path: Path) -> Table:
    """The table in the named sheet, or in the only one with rows of numbers: others hold notes or a codebook."""
    with_data = [] if given.table else [name for name, rows in sheets.items() if _has_numbers(rows())]
    name = choose_table(with_data or sheets, given.table, path.name)
    rows = list(sheets[name]())
    width = max(map(len, rows), default=0)
    table = table_in([row + [""] * (width - len(row)) for row in rows], given.header, path.name)
    if len(sheets) > 1:
        table.notes.insert(0, f"Read the sheet {name!r}.")
    return table


def _has_numbers(rows: Iterator[Row]) -> bool:
    return any(sum(is_number(cell.strip()) for cell in row) > 1 for row in islice(rows, ROWS_EXAMINED))


def _as_text(cells: Any, decimal: str | None) -> Row:
    """True numbers are written with the decimal mark by which the sheet's text will be read."""
    mark = decimal or "."
    return [
        str(cell).replace(".", mark) if isinstance(cell, float) else "" if cell is None else str(cell) for cell in cells
    ]


def _rows(sheet: Any, path: Path, decimal: str | None) -> Iterator[Row]:
    # The size that a sheet declares is often wrong.
    sheet.reset_dimensions()
    width = 0
    for n_rows, cells in enumerate(sheet.iter_rows(values_only=True), 1):
        width = max(width, len(cells))
        check_cells(path, n_rows, max(width, CELLS_PER_ROW))
        yield _as_text(cells, decimal)
