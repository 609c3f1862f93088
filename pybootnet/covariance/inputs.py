"""Reading and checking what the estimators are given: tables, covariance matrices and penalties."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import issymmetric
from sklearn.utils import check_array

from pybootnet.data.checks import constant_columns, refuse_text
from pybootnet.data.dataset import as_dataset, default_labels
from pybootnet.errors import InputError, listing
from pybootnet.kernels.linalg import symmetrised
from pybootnet.networks.precision_models import sample_covariances
from pybootnet.resampling.batch import Batch


@dataclass(frozen=True, eq=False)
class Populations:
    """One table or covariance matrix for each population, with the same columns."""

    tables: list[np.ndarray]
    names: list[str] | None

    @classmethod
    def read(cls, X: Any, joint: bool) -> "Populations":
        """Check the argument of `fit`: a list of tables for a joint estimator, else one table."""
        if not joint:
            return cls([_read_table(X, "X")], names_of(X))
        if not isinstance(X, list | tuple) or not X:
            raise InputError(f"A joint estimator needs a list with a table for each group, not {type(X).__name__}.")
        tables = [_read_table(table, f"group {k}") for k, table in enumerate(X)]
        if len(widths := {table.shape[1] for table in tables}) > 1:
            raise InputError(f"The groups have {listing(sorted(widths))} columns. Give each the same variables.")
        labels = labels_of_groups(X)
        first = next(filter(None, labels), [])
        for k, own in enumerate(labels):
            if own and own != first:
                order = _positions(first, own, f"group {k}")
                tables[k] = tables[k][np.ix_(order, order)] if is_covariance(tables[k]) else tables[k][:, order]
        return cls(tables, first_names(X))

    @property
    def n_features(self) -> int:
        return self.tables[0].shape[1]

    def covariances(self, assume_centered: bool) -> np.ndarray:
        """(K, p, p): each matrix as given, or computed from its table with the divisor n."""
        return np.array([_covariance(table, assume_centered) for table in self.tables])

    def sizes(self, given: Any, name: str) -> np.ndarray:
        """The number of rows behind each population, from the tables or else from the argument `name`."""
        known = np.array([np.nan if is_covariance(table) else len(table) for table in self.tables])
        if given is None:
            if np.isnan(known).any():
                raise InputError(f"A covariance matrix does not tell its sample size. Give it as {name}=.")
            return known
        sizes = per_group(name, given, len(known), positive=True)
        if (np.abs(sizes - known) > 0).any():
            raise InputError(f"{name}={given!r} conflicts with the number of rows in the data. Leave it out.")
        return sizes

    def describe(self, model: Any, joint: bool) -> None:
        """Set the attributes by which a fitted estimator describes its data."""
        for stale in ("feature_names_in_", "n_populations_"):
            vars(model).pop(stale, None)
        model.n_features_in_ = self.n_features
        if self.names is not None:
            model.feature_names_in_ = np.array(self.names, object)
        if joint:
            model.n_populations_ = len(self.tables)


def _covariance(table: np.ndarray, assume_centered: bool) -> np.ndarray:
    if not is_covariance(table):
        return sample_covariances(Batch.original(table), assume_centered)[0]
    return table if issymmetric(table) else symmetrised(table)


def is_covariance(table: np.ndarray) -> bool:
    """Whether a table is square and symmetric, whatever its units."""
    if table.shape[0] != table.shape[1]:
        return False
    if issymmetric(table):
        return True
    # Measured against the range, since raw data with a large mean are nearly symmetric beside their size.
    return bool(np.abs(table - table.T).max() <= 1e-5 * np.ptp(table) + 1e-12 * np.abs(table).max())


def names_of(X: Any) -> list[str] | None:
    names = list(getattr(X, "columns", ()))
    return names if names and all(isinstance(name, str) for name in names) else None


def first_names(groups: Collection[Any]) -> list[str] | None:
    """The column names of the first group that has any."""
    return next(filter(None, map(names_of, groups)), None)


def labels_of_groups(groups: Collection[Any]) -> list[list[str] | None]:
    """What matches the groups' columns: their names or, if no group has any, other labels such as numbers."""
    names = list(map(names_of, groups))
    return names if any(names) else [list(map(str, getattr(group, "columns", ()))) or None for group in groups]


def _positions(wanted: Sequence[str], found: Sequence[str], what: str) -> list[int]:
    if differing := set(wanted) ^ set(found):
        raise InputError(f"The columns of {what} differ from the data's in {listing(sorted(differing))}. Match them.")
    return [found.index(name) for name in wanted]


def _read_table(X: Any, what: str) -> np.ndarray:
    labels = None
    if isinstance(X, pd.DataFrame):
        refuse_text(data := as_dataset(X))
        X, labels = data.values, data.labels
    try:
        table = check_array(X, dtype=float, ensure_all_finite=False, ensure_min_samples=2, ensure_min_features=2)
    except ValueError as error:
        raise InputError(f"Cannot use {what} as a table of numbers. {error}") from None

    def refuse(faulty: np.ndarray, problem: str, remedy: str) -> None:
        if faulty.any():
            columns = listing(labels[j] if labels else j for j in np.flatnonzero(faulty))
            raise InputError(f"{problem} in column {columns} of {what}. {remedy}")

    refuse(~np.isfinite(table).all(axis=0), "NaN or infinite values", "Drop or impute them.")
    if is_covariance(table):
        refuse(np.diag(table) <= 0, "No positive variance", "Leave such variables out.")
    else:
        refuse(constant_columns(table), "Only one value", "Leave constant columns out.")
    return table


def as_numbers(name: str, value: Any) -> np.ndarray:
    """A finite array of floats, copied from the argument `name`."""
    try:
        array = np.array(value, float)
    except (TypeError, ValueError):
        raise InputError(f"{name} must hold numbers, in rows of equal length.") from None
    if not np.isfinite(array).all():
        raise InputError(f"{name} must hold finite numbers, without NaN or None.")
    return array


def _check_sign(name: str, array: np.ndarray, positive: bool) -> np.ndarray:
    if array.min() < 0 or (positive and array.min() == 0):
        raise InputError(f"{name} must be {'above' if positive else 'at least'} 0, not {array.min():g}.")
    return array


def per_group(name: str, value: Any, K: int, *, positive: bool = False) -> np.ndarray:
    """One number for each of K groups, from one number or K of them."""
    array = as_numbers(name, value)
    if array.shape not in ((), (K,)):
        raise InputError(f"{name} has the shape {array.shape}. Give one number, or one for each of {K} group(s).")
    return _check_sign(name, np.full(K, array), positive)


def penalty_grid(name: str, values: Any, *, positive: bool) -> np.ndarray:
    """A checked sequence of penalties."""
    grid = as_numbers(name, values)
    if grid.ndim != 1 or not grid.size:
        raise InputError(f"{name} must be a sequence of at least one penalty, not of the shape {grid.shape}.")
    return _check_sign(name, grid, positive)


def pair_weights(name: str, weights: Any, p: int, names: Sequence[str] | None = None) -> np.ndarray:
    """A checked (p, p) matrix of penalty factors; ones for None. A labelled one is aligned with `names`."""
    if weights is None:
        return np.broadcast_to(1.0, (p, p))
    matrix = as_numbers(name, weights)
    if matrix.shape != (p, p) or not is_covariance(matrix):
        raise InputError(f"{name} must be a symmetric matrix of the shape {(p, p)}; its shape is {matrix.shape}.")
    if names is not None and (own := names_of(weights)) is not None:
        order = _positions(names, own, name)
        matrix = matrix[np.ix_(order, order)]
    return _check_sign(name, symmetrised(matrix), positive=False)


def edge_frame(model: Any, columns: dict[str, np.ndarray]) -> pd.DataFrame:
    """A row for each pair i < j of a fitted model, and for each group of a joint one, from (..., p, p) arrays."""
    p, K = model.n_features_in_, getattr(model, "n_populations_", 1)
    labels = np.asarray(getattr(model, "feature_names_in_", default_labels(p)))
    first, second = np.triu_indices(p, 1)
    keys = {"group": np.repeat(np.arange(K), len(first))} if hasattr(model, "n_populations_") else {}
    keys |= {"node1": np.tile(labels[first], K), "node2": np.tile(labels[second], K)}
    return pd.DataFrame(keys | {name: array[..., first, second].ravel() for name, array in columns.items()})
