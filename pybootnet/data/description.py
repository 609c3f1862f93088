"""What each column of a dataset holds."""

from typing import Any

import numpy as np
import pandas as pd

from pybootnet.data.dataset import Column, Dataset
from pybootnet.errors import listing


def describe_columns(data: Dataset) -> pd.DataFrame:
    """One row for each column. Ordered categories count by their position, as they do in a network."""
    return pd.DataFrame([_describe(column, values) for column, values in zip(data.columns, data.values.T, strict=True)])


def _describe(column: Column, values: np.ndarray) -> dict[str, Any]:
    seen = pd.Series(values).dropna()
    kind = "numbers"
    if column.categories is not None:
        kind = f"{'ordered' if column.ordered else 'text'}: {listing((name[:20] for name in column.categories), 3)}"
    numbers = seen.iloc[:0] if column.nominal else seen
    with np.errstate(invalid="ignore"):
        spread = {"min": numbers.min(), "max": numbers.max(), "mean": numbers.mean(), "sd": numbers.std()}
    return {
        "column": column.name,
        "holds": kind,
        "missing": len(values) - len(seen),
        "distinct": seen.nunique(),
    } | spread
