"""Excel workbooks."""

import contextlib
import warnings
from pathlib import Path
from typing import Any

import pandas as pd

from pybootnet.data.expansion import check_archive, check_cells
from pybootnet.data.grids import Row, is_blank, table_in
from pybootnet.data.tables import Format, Table, choose_table


def read_xlsx(path: Path, given: Format) -> Table:
    import openpyxl

    check_archive(path)
    with warnings.catch_warnings():
        # openpyxl warns about styles and extensions that it would lose on saving.
        warnings.filterwarnings("ignore", module="openpyxl")
        with contextlib.closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book:
            sheets = {sheet.title: sheet for sheet in book.worksheets}
            if given.table is None:
                sheets = {name: sheet for name, sheet in sheets.items() if _shows_cells(sheet)}
            rows = _rows(sheets[choose_table(sheets, given.table, path.name)], path)
    return table_in(rows, given.header, path.name)


def read_xls(path: Path, given: Format) -> Table:
    sheets = pd.read_excel(path, sheet_name=None, header=None, dtype=object, na_filter=False, engine="xlrd")
    name = choose_table([name for name, sheet in sheets.items() if not sheet.empty], given.table, path.name)
    return table_in([_as_text(row) for row in sheets[name].to_numpy()], given.header, path.name)


def _as_text(cells: Any) -> Row:
    return ["" if cell is None else str(cell) for cell in cells]


def _values(sheet: Any) -> Any:
    # The size that a sheet declares is often wrong.
    sheet.reset_dimensions()
    return sheet.iter_rows(values_only=True)


def _shows_cells(sheet: Any) -> bool:
    return sheet.sheet_state == "visible" and not all(is_blank(_as_text(row)) for row in _values(sheet))


def _rows(sheet: Any, path: Path) -> list[Row]:
    rows, width = [], 0
    for cells in _values(sheet):
        rows.append(_as_text(cells))
        width = max(width, len(cells))
        check_cells(path, len(rows), width)
    return [row + [""] * (width - len(row)) for row in rows]
