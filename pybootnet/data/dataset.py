"""A table of numbers with labelled columns: the form in which every estimator gets its data."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from pybootnet.errors import InputError, listing


@dataclass(frozen=True)
class Column:
    """What a column was before it became numbers."""

    label: str
    name: str
    """Its name in the user's table, which `labels=` does not change."""
    categories: tuple[str, ...] | None = None
    """Of a categorical or text column, whose values are then the positions 1, 2, ... in this list."""
    ordered: bool = False

    @property
    def nominal(self) -> bool:
        return self.categories is not None and not self.ordered


@dataclass(frozen=True, eq=False)
class Dataset:
    """Rows by columns of float64, where NaN is a gap."""

    values: np.ndarray
    columns: tuple[Column, ...]

    @property
    def labels(self) -> list[str]:
        return [column.label for column in self.columns]

    @property
    def n_rows(self) -> int:
        return len(self.values)

    def named(self, positions: Iterable[Any]) -> str:
        """Columns quoted for a message, by their names in the user's table."""
        return listing(self.columns[j].name for j in positions)

    def select(self, positions: Sequence[int] | np.ndarray) -> "Dataset":
        return Dataset(self.values[:, positions], tuple(self.columns[j] for j in positions))

    def relabelled(self, labels: Any) -> "Dataset":
        pairs = zip(self.columns, check_labels(labels, len(self.columns)), strict=True)
        return replace(self, columns=tuple(replace(column, label=label) for column, label in pairs))

    def to_frame(self) -> pd.DataFrame:
        """A copy as a DataFrame, with the original names and categories."""
        frame = pd.DataFrame(self.values, columns=[column.name for column in self.columns], copy=True)
        for j, column in enumerate(self.columns):
            if column.categories is not None:
                codes = np.nan_to_num(self.values[:, j]).astype(int) - 1
                frame.isetitem(j, pd.Categorical.from_codes(codes, column.categories, column.ordered))
        return frame


def check_labels(labels: Any, count: int) -> list[str]:
    """Labels as text: one for each node, all different."""
    if isinstance(labels, str | dict | set | frozenset) or not isinstance(labels, Iterable):
        raise InputError(f"labels must be a list of {count} names, in the order of the columns, not {labels!r}.")
    texts = [str(label) for label in labels]
    if len(texts) != count:
        raise InputError(f"labels has {len(texts)} names for {count} nodes. Give one for each.")
    if repeated := [text for text, times in Counter(texts).items() if times > 1]:
        raise InputError(f"More than one node is called {listing(repeated)}. Give each column or label its own name.")
    return texts


def default_labels(count: int) -> list[str]:
    """R's names for columns that have none."""
    return [f"V{j + 1}" for j in range(count)]


def as_frame(data: Any) -> pd.DataFrame:
    """A DataFrame from anything tabular."""
    if isinstance(data, pd.DataFrame):
        return data
    if isinstance(data, pd.Series):
        return data.to_frame()
    if isinstance(data, str | os.PathLike):
        raise InputError("data must be a table, not the name of a file. Open it with read_data().")
    try:
        if isinstance(data, dict) or hasattr(data, "to_dict"):
            return pd.DataFrame(data if isinstance(data, dict) else data.to_dict())
        is_table = isinstance(data, np.ndarray | list) and np.ndim(data) == 2
    except ValueError as error:
        raise InputError("data is not a rectangular table. Give every column one value for each person.") from error
    if not is_table:
        raise InputError(
            f"data must be a DataFrame or a 2-D array with one row for each person, not {type(data).__name__}."
        )
    return pd.DataFrame(data, columns=default_labels(np.shape(data)[1]))


def as_dataset(data: Any) -> Dataset:
    """Turn a table into numbers. Which columns an estimator can use is for `checks` to say."""
    if isinstance(data, Dataset):
        return data
    frame = as_frame(data)
    names = check_labels(frame.columns, frame.shape[1])
    values, columns = np.empty(frame.shape), []
    for j, name in enumerate(names):
        values[:, j], column = _convert(frame.iloc[:, j].infer_objects(), name)
        columns.append(column)
    return Dataset(values, tuple(columns))


def _convert(series: pd.Series, name: str) -> tuple[np.ndarray, Column]:
    kind = pd.api.types.infer_dtype(series, skipna=True)
    if kind in ("floating", "integer", "mixed-integer-float", "boolean", "decimal", "empty"):
        return series.to_numpy(float, na_value=np.nan), Column(name, name)
    try:
        categorical = pd.Categorical(series)
    except TypeError as error:
        raise InputError(f"The cells of {name!r} are not single values. Leave that column out.") from error
    codes = np.where(categorical.codes < 0, np.nan, categorical.codes + 1.0)
    return codes, Column(name, name, tuple(map(str, categorical.categories)), bool(categorical.ordered))
