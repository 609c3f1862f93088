"""Summaries of the columns of a (replicates, items) array. NaN is left out, as with R's na.rm."""

import numpy as np
from numpy.typing import ArrayLike

ZERO = float(np.sqrt(np.finfo(float).eps))
"""R's bootnet counts anything smaller as zero."""


def quantiles(values: np.ndarray, probabilities: ArrayLike, rule: int = 6) -> np.ndarray:
    """(probabilities, items) by R's quantile type 6 or 7; NaN for a column without values."""
    ordered = np.array(values.T, float, order="C")
    ordered.sort(axis=1)
    count = np.count_nonzero(ordered == ordered, axis=1)
    probability = np.asarray(probabilities, float)[:, None]
    position = probability * (count + 1) - 1 if rule == 6 else probability * (count - 1)
    # A position that is whole but for rounding must not mix in its neighbour, which may be infinite.
    position = np.clip(np.round(position, 10), 0, np.maximum(count - 1, 0))
    items = np.arange(len(ordered))
    below, above = (
        ordered[items, np.floor(position).astype(int)],
        ordered[items, np.ceil(position).astype(int)],
    )
    share = position % 1
    with np.errstate(invalid="ignore"):
        return np.where(below == above, below, (1 - share) * below + share * above)


def mean_and_variance(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The variance divides by n - 1. Either is NaN where too few values are left."""
    seen = values == values
    count = seen.sum(axis=0)
    with np.errstate(invalid="ignore", divide="ignore"):
        mean = np.where(seen, values, 0).sum(axis=0) / count
        deviations = np.where(seen, values - mean, 0)
        return mean, np.where(count > 1, np.einsum("ij,ij->j", deviations, deviations) / (count - 1), np.nan)


def without_zeros(values: np.ndarray, tol: float = ZERO) -> np.ndarray:
    return np.where(np.abs(values) < tol, np.nan, values)


def attained_level(alpha: float, replicates: int, rule: int = 6) -> float:
    """The expected share of a continuous distribution outside the interval between two sample quantiles."""
    rank = max(1, (replicates + 1) * alpha / 2) if rule == 6 else 1 + (replicates - 1) * alpha / 2
    return 2 * rank / (replicates + 1)


def difference_intervals(
    values: np.ndarray, first: np.ndarray, second: np.ndarray, alpha: float, rule: int = 6
) -> np.ndarray:
    """(2, pairs): the lower and upper bound of column second[k] minus column first[k]."""
    by_item, bounds = np.ascontiguousarray(values.T), np.empty((2, len(first)))
    step = 100_000 // len(values) + 1
    for start in range(0, len(first), step):
        block = slice(start, start + step)
        with np.errstate(invalid="ignore"):
            differences = by_item[second[block]] - by_item[first[block]]
        bounds[:, block] = quantiles(differences.T, [alpha / 2, 1 - alpha / 2], rule)
    return bounds
