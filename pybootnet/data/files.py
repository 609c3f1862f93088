"""Reading a data file of any supported kind."""

import pkgutil
from collections import Counter
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from pybootnet.data.cells import stray_words, with_numbers
from pybootnet.data.expansion import reading
from pybootnet.data.selection import Codes, Columns, codes_by_column, select_columns, without_codes
from pybootnet.data.tables import Format, Table
from pybootnet.errors import InputError, caution, check_choice, check_count, check_flag, listing


class Kind(NamedTuple):
    name: str
    reader: str
    """Imported on first use."""
    options: tuple[str, ...]
    suffixes: tuple[str, ...]


TEXT_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".dat", ".gz", ".bz2", ".xz", ".zip", "")
KINDS = (
    Kind("a text table", "text_files:read_text", ("encoding", "separator", "decimal", "header"), TEXT_SUFFIXES),
    Kind("an Excel workbook", "workbooks:read_xlsx", ("table", "decimal", "header"), (".xlsx", ".xlsm")),
    Kind("an Excel workbook", "workbooks:read_xls", ("table", "decimal", "header"), (".xls",)),
    Kind("an SPSS file", "labelled_files:read_spss", ("encoding", "decimal"), (".sav", ".zsav")),
    Kind("a Stata file", "labelled_files:read_stata", ("decimal",), (".dta",)),
    Kind("an R file", "r_files:read_r_table", ("table", "encoding", "decimal"), (".rds", ".rdata", ".rda")),
)


def read_data(
    path: str | PathLike[str],
    *,
    columns: Columns | None = None,
    exclude: Columns = (),
    missing_codes: Codes = (),
    table: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header: int | None = None,
    keep_blank_rows: bool = False,
) -> pd.DataFrame:
    """Read a CSV, TSV, Excel, SPSS, Stata, .rds or .RData file; docs/reading-files.md has the details.

    A title, further headings, blank rows and row names are left out. So are closing totals, with a warning.

    Parameters
    ----------
    columns, exclude : str or list of str
        The columns to keep, and to leave out: names, ranges such as "A1:A5", and patterns such as "phq*".
    missing_codes : list or dict
        Numbers or words that mean missing, for all columns, or by selection as in `{"phq*": [9]}`.
    table : str, optional
        The sheet of a workbook or the object of an R workspace, if there are several.
    encoding : str, optional
        Text is UTF-8 unless you say otherwise.
    separator, decimal : str, optional
        Needed only where the file leaves them in doubt.
    header : int, optional
        The row that holds the names, counting from 1; 0 if there is none.
    keep_blank_rows : bool
        Keep blank rows between the data as missing, as a time series needs.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import pybootnet as pb
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "answers.csv")
    ...     _ = path.write_text("id;sad;sleep\\n1;2;7,5\\n2;99;6,0\\n")
    ...     pb.read_data(path, exclude="id", missing_codes=[99])
       sad  sleep
    0  2.0    7.5
    1  NaN    6.0
    """
    given = Format(table, encoding, separator, decimal, header)
    found = choose_from(read_table(Path(path), given, keep_blank_rows), columns, exclude, missing_codes)
    for note in found.cautions:
        caution(note)
    return found.frame


def read_table(path: Path, given: Format, keep_blank_rows: bool = False) -> Table:
    """All of a file's columns, with any text still as text."""
    kind = _kind_of(path, given)
    with reading(path, kind.name):
        table: Table = pkgutil.resolve_name(f"{__package__}.{kind.reader}")(path, given)
    table.decimal = given.decimal
    if not check_flag("keep_blank_rows", keep_blank_rows) and table.blank_rows:
        table.frame = table.frame.drop(index=table.blank_rows).reset_index(drop=True)
        table.notes.append(f"Blank rows left out: {len(table.blank_rows)}.")
    return table


def choose_from(table: Table, columns: Columns | None, exclude: Columns, missing_codes: Codes) -> Table:
    """The chosen columns as numbers and gaps. The others are not converted, so they cannot be in the way."""
    names = list(table.frame.columns)
    chosen, codes = _chosen(names, columns, exclude), codes_by_column(names, missing_codes)
    frame = with_numbers(table.frame[chosen], codes, table.decimal, table.separator)
    frame = pd.DataFrame({name: without_codes(frame[name], codes[name]) for name in chosen})
    left_out = [name for name in names if name not in frame]
    return replace(table, frame=frame, left_out=left_out, cautions=[*table.cautions, *stray_words(frame)])


def _kind_of(path: Path, given: Format) -> Kind:
    kind = next((kind for kind in KINDS if path.suffix.lower() in kind.suffixes), None)
    if kind is None:
        known = ", ".join(suffix for kind in KINDS for suffix in kind.suffixes if suffix)
        raise InputError(f"Files that end in {path.suffix!r} cannot be read. Save the data as one of {known}.")
    for name, value in vars(given).items():
        if value is not None and name not in kind.options:
            raise InputError(f"{name} does not apply to {kind.name}. Leave it out.")
    if given.decimal is not None:
        check_choice("decimal", given.decimal, (".", ","))
    if given.header is not None:
        check_count("header", given.header, 0)
    return kind


def _chosen(names: list[str], columns: Columns | None, exclude: Columns) -> list[str]:
    unwanted, counts = select_columns(names, exclude), Counter(names)
    chosen = [name for name in (counts if columns is None else select_columns(names, columns)) if name not in unwanted]
    if repeated := [name for name in chosen if counts[name] > 1]:
        raise InputError(f"More than one column is called {listing(repeated)}. Rename them, or leave them out.")
    if not chosen:
        raise InputError("No column is left. Choose some, or exclude fewer.")
    return chosen
