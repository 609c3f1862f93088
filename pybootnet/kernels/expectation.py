"""The EM algorithm for the covariance of incomplete normal data (Dempster, Laird and Rubin 1977).

Each row ends in a constant 1. The inverse K of the second moments then gives a row's missing part M the covariance
inv(K_MM) and the mean -inv(K_MM) K_MO x_O, so the work grows with the number of gaps, not with the number of rows.
"""

import numpy as np

from pybootnet.kernels.compiler import kernel
from pybootnet.kernels.linalg import cholesky, cholesky_solve

TOLERANCE = 1e-9
MOST_ITERATIONS = 5000
# The likelihood has no maximum once the other columns leave one less than this share of its variance.
LEAST_RESIDUAL = 1e-8


@kernel
def _add_expected_products(
    rows: np.ndarray, gaps: np.ndarray, weights: np.ndarray, precision: np.ndarray, half: np.ndarray
) -> bool:
    """Add to `half` what the gaps, which are 0 in `rows`, are expected to add to the products: half + half'."""
    size = len(precision)
    missing, block = np.empty(size, np.int64), np.empty((size, size))
    mean, spread = np.empty(size), np.empty(size)
    for r in range(len(rows)):
        count = 0
        for j in range(size - 1):
            missing[count] = j
            count += gaps[r, j]
        for a in range(count):
            total = 0.0
            for j in range(size):
                total -= precision[missing[a], j] * rows[r, j]
            mean[a] = total
            for b in range(count):
                block[a, b] = precision[missing[a], missing[b]]
        if not cholesky(block, count):
            return False
        cholesky_solve(block, mean, count)
        for a in range(count):
            for b in range(count):
                spread[b] = a == b
            cholesky_solve(block, spread, count)
            for j in range(size):
                half[missing[a], j] += weights[r] * mean[a] * rows[r, j]
            for b in range(count):
                half[missing[a], missing[b]] += weights[r] * (spread[b] + mean[a] * mean[b]) / 2
    return True


def standardised_with_constant(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """z-scores with 0 in the gaps, followed by a column of ones. Every column must vary."""
    seen = ~np.isnan(values)
    counts = weights @ seen
    centred = np.where(seen, values - weights @ np.where(seen, values, 0) / counts, 0)
    return np.column_stack([centred / np.sqrt(weights @ centred**2 / counts), np.ones(len(values))])


def normal_covariance(values: np.ndarray, weights: np.ndarray) -> np.ndarray | None:
    """The most likely covariance of weighted rows with gaps, up to each column's scale; None if EM finds none."""
    answered = ~np.isnan(values).all(axis=1)
    values, weights = values[answered], weights[answered] / weights[answered].sum()
    rows, gaps = standardised_with_constant(values, weights), np.isnan(values)
    observed = rows.T * weights @ rows
    incomplete = gaps.any(axis=1)
    rows, gaps, weights = (np.ascontiguousarray(array[incomplete]) for array in (rows, gaps, weights))
    moments = np.eye(len(observed))
    for _ in range(MOST_ITERATIONS):
        try:
            precision = np.linalg.inv(moments)
        except np.linalg.LinAlgError:
            return None
        half = np.zeros_like(observed)
        if np.abs(precision).max() * LEAST_RESIDUAL > 1 or not _add_expected_products(
            rows, gaps, weights, precision, half
        ):
            return None
        previous, moments = moments, observed + half + half.T
        # Near a singular matrix, changes count in proportion to what is left of the variances.
        if np.abs(moments - previous).max() * np.sqrt(precision.max()) < TOLERANCE:
            return moments[:-1, :-1] - np.outer(moments[-1, :-1], moments[-1, :-1])
    return None
