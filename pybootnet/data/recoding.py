"""Splitting columns into two values."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from pybootnet.data.checks import constant_columns
from pybootnet.data.dataset import Dataset
from pybootnet.errors import InputError, check_choice, check_number

Split = str | float | Sequence[float] | Callable[[np.ndarray], float]


def two_valued(values: np.ndarray) -> np.ndarray:
    """Mark the columns that hold nothing but their own lowest and highest value."""
    ends = (values == np.fmin.reduce(values, axis=0)) | (values == np.fmax.reduce(values, axis=0))
    return (ends | np.isnan(values)).all(axis=0)


def split_points(values: np.ndarray, split: Split) -> np.ndarray:
    """For each column, the value from which it counts as 1. A two-valued column keeps its two values apart."""
    rule: Any = split
    if isinstance(split, str):
        rule = {"median": np.median, "mean": np.mean}[check_choice("split", split, ("median", "mean"))]
    if callable(rule):
        points = [rule(column[~np.isnan(column)]) for column in values.T]
    else:
        points = [check_number("split", point) for point in np.atleast_1d(rule).tolist()]
        if len(points) not in (1, values.shape[1]):
            raise InputError(f"split has {len(points)} values for {values.shape[1]} columns. Give one, or one each.")
    highest = np.fmax.reduce(values, axis=0)
    is_binary = ((values == 0) | (values == 1) | np.isnan(values)).all(axis=0)
    return np.where(is_binary, 1, np.where(two_valued(values), highest, points))


def dichotomise(data: Dataset, split: Split) -> np.ndarray:
    """The values as 0, 1 or NaN. A split that leaves a column constant is refused."""
    binary = np.where(np.isnan(data.values), np.nan, data.values >= split_points(data.values, split))
    if (flattened := constant_columns(binary) & ~constant_columns(data.values)).any():
        raise InputError(
            f"The split leaves only one value in {data.named(np.flatnonzero(flattened))}, because values equal to "
            "the split point become 1. Choose another split, or recode these columns yourself."
        )
    return binary
