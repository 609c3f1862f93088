"""Correlations of ordinal data, for plain arrays."""

from typing import Any

import numpy as np

from pybootnet.errors import InputError, caution, check_choice, check_count, listing
from pybootnet.kernels.latent import MOST_CATEGORIES, Conventions, LatentTable
from pybootnet.kernels.ranks import encode

UNCORRECTED = Conventions(
    1 - 1e-6, 1 - 1e-6, 1e-12, 1e-12, 0.0, corrects_empty_cells=False, ddof=1.0, two_step_pearson=False
)


def polychoric_correlation(X: Any, *, missing: str = "pairwise") -> np.ndarray:
    """The polychoric correlations of ordinal columns, by two-step maximum likelihood (Olsson 1979).

    Thresholds come from all of a column's observed values. Unlike in `cor_auto`, empty cells get no correction.
    The matrix need not be positive definite.

    Parameters
    ----------
    X : array of shape (n, p)
        Any numbers that order the categories. NaN is a missing answer.
    missing : {"pairwise", "listwise"}

    Returns
    -------
    array of shape (p, p)
        NaN, with a warning, for a constant column or a pair that shares fewer than 2 rows.

    Examples
    --------
    >>> import pybootnet as pb
    >>> pb.polychoric_correlation([[0, 0], [0, 0], [0, 1], [1, 0], [1, 1], [1, 1]]).round(3)
    array([[1. , 0.5],
           [0.5, 1. ]])
    """
    values = _table(X)
    return _reported(_correlations(values, np.ones(values.shape[1], bool), missing))


def polyserial_correlation(X_ord: Any, Y_cont: Any) -> float | np.ndarray:
    """The polyserial correlations of ordinal with continuous columns (Olsson, Drasgow and Dorans 1982).

    Parameters
    ----------
    X_ord : array of shape (n,) or (n, p_ord)
    Y_cont : array of shape (n,) or (n, p_cont)
        NaN is a missing answer in both.

    Returns
    -------
    float, or array with an axis for each argument that has columns
        NaN, with a warning, for a constant column or a pair that shares fewer than 3 rows.

    Examples
    --------
    >>> import numpy as np, pybootnet as pb
    >>> x, noise = np.random.default_rng(1).normal(size=(2, 20_000))
    >>> round(pb.polyserial_correlation(x > 0.5, 0.6 * x + 0.8 * noise), 1)
    0.6
    """
    first, second = _numbers("X_ord", X_ord), _numbers("Y_cont", Y_cont)
    if len(first) != len(second):
        raise InputError(f"X_ord has {len(first)} rows and Y_cont has {len(second)}. Give both for the same people.")
    values, count = np.column_stack([first, second]), first[0].size
    matrix = _correlations(values, np.arange(values.shape[1]) < count, "pairwise")
    block = _reported(matrix[:count, count:]).reshape(first.shape[1:] + second.shape[1:])
    return block if block.ndim else float(block)


def polychoric_covariance_matrix(
    X: Any, *, continuous_mask: Any = None, ordinal_levels_cutoff: int = 10, missing: str = "pairwise"
) -> np.ndarray:
    """A correlation matrix of mixed data: polychoric, polyserial or Pearson by each pair's kinds.

    Parameters
    ----------
    X : array of shape (n, p)
        NaN is a missing answer.
    continuous_mask : array of p booleans, optional
        Which columns are continuous. It replaces the cutoff.
    ordinal_levels_cutoff : int
        A column with more distinct values is continuous.
    missing : {"pairwise", "listwise"}

    Returns
    -------
    array of shape (p, p)
        It need not be positive definite. A correlation that does not exist is NaN, with a warning.

    Examples
    --------
    >>> import pybootnet as pb
    >>> pb.polychoric_covariance_matrix(pb.example_data()).shape
    (12, 12)
    """
    values, cutoff = _table(X), check_count("ordinal_levels_cutoff", ordinal_levels_cutoff, 0)
    continuous = encode(values)[1] > cutoff if continuous_mask is None else np.asarray(continuous_mask)
    if continuous.shape != values.shape[1:] or not np.isin(continuous, (0, 1)).all():
        raise InputError(f"continuous_mask must hold True or False for each of the {values.shape[1]} columns.")
    return _reported(_correlations(values, continuous == 0, missing))


def _numbers(name: str, given: Any) -> np.ndarray:
    try:
        values = given.to_numpy(float, na_value=np.nan) if hasattr(given, "iloc") else np.asarray(given, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold numbers ({error}). Recode text, or use cor_auto().") from None
    if values.ndim not in (1, 2) or not values.size:
        raise InputError(f"{name} must have a row for each person, not the shape {values.shape}.")
    if np.isinf(values).any():
        raise InputError(f"{name} has infinite values. Correct them, or set them to NaN.")
    return values


def _table(given: Any) -> np.ndarray:
    values = _numbers("X", given)
    if values.ndim != 2 or values.shape[1] < 2:
        raise InputError(f"X must have at least 2 columns, not the shape {values.shape}.")
    return values


def _correlations(values: np.ndarray, ordinal: np.ndarray, missing: str) -> np.ndarray:
    if check_choice("missing", missing, ("pairwise", "listwise")) == "listwise":
        values = values[~np.isnan(values).any(axis=1)]
    table, n = LatentTable(values, ordinal), len(values)
    if table.most_categories > MOST_CATEGORIES:
        raise InputError(
            f"An ordinal column may have {MOST_CATEGORIES} categories, and there are more in column "
            f"{listing(np.flatnonzero(ordinal)[table.levels > MOST_CATEGORIES])}. "
            "For continuous columns use polychoric_covariance_matrix()."
        )
    matrix = table.correlations(np.arange(n, dtype=np.int32), np.ones(n), np.array([0, n]), UNCORRECTED)[0][0]
    np.fill_diagonal(matrix, 1)
    return matrix


def _reported(matrix: np.ndarray) -> np.ndarray:
    if np.isnan(matrix).any():
        position = tuple(np.argwhere(np.isnan(matrix))[0].tolist())
        caution(f"Some correlations are NaN, the first at {position}: a column is constant, or shares too few rows.")
    return matrix
