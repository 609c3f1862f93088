"""SPSS and Stata files. Labelled items keep their codes, and values declared as missing are missing."""

from pathlib import Path

import pandas as pd

from pybootnet.data import expansion
from pybootnet.data.tables import Format, Table
from pybootnet.errors import listing


def read_spss(path: Path, given: Format) -> Table:
    import pyreadstat

    _, about = pyreadstat.read_sav(str(path), metadataonly=True, user_missing=True, encoding=given.encoding)
    row_bytes = sum(max(width, expansion.BYTES_PER_CELL) for width in about.variable_storage_width.values())
    expansion.check_size(path, (about.number_rows or 0) * row_bytes)
    # A file need not declare its number of rows.
    limit = 0 if about.number_rows else expansion.LARGEST_BYTES // row_bytes + 1
    frame, _ = pyreadstat.read_sav(str(path), row_limit=limit, encoding=given.encoding)
    expansion.check_size(path, len(frame) * row_bytes)
    notes = [f"Applied the file's missing-value codes to {listing(about.missing_ranges)}."]
    return Table(frame, notes if about.missing_ranges else [])


def read_stata(path: Path, given: Format) -> Table:
    return Table(pd.read_stata(path, convert_categoricals=False))
