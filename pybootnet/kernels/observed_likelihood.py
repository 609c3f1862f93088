"""The Gaussian likelihood of rows with gaps, each row counted on the variables that it has."""

import numpy as np

from pybootnet.kernels.compiler import kernel
from pybootnet.kernels.linalg import cholesky, cholesky_solve


@kernel
def _marginalise(
    Theta: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    gap_offsets: np.ndarray,
    gap_columns: np.ndarray,
    work: np.ndarray,
) -> float:
    """What integrating out each row's gaps M adds: log det Theta_MM - g' inv(Theta_MM) g, with g = (Theta x)_M."""
    p = len(Theta)
    block, pull, solved = work[:p], work[p], work[p + 1]
    total = 0.0
    for r in range(len(rows)):
        first, size = gap_offsets[r], gap_offsets[r + 1] - gap_offsets[r]
        for a in range(size):
            j, product = gap_columns[first + a], 0.0
            for k in range(p):
                product += Theta[j, k] * rows[r, k]
            pull[a] = solved[a] = product
            for k in range(a, size):
                block[a, k] = Theta[j, gap_columns[first + k]]
        cholesky(block, size)
        cholesky_solve(block, solved, size)
        for a in range(size):
            total += weights[r] * (2 * np.log(block[a, a]) - pull[a] * solved[a])
    return total


class IncompleteSample:
    """Weighted rows of deviations from the means, where NaN is a gap."""

    def __init__(self, deviations: np.ndarray, weights: np.ndarray) -> None:
        gaps = np.isnan(deviations)
        filled, incomplete = np.where(gaps, 0, deviations), gaps.any(axis=1)
        self.size, self.products = weights.sum(), filled.T * weights @ filled
        self.rows, self.weights = np.ascontiguousarray(filled[incomplete]), weights[incomplete]
        self.gap_offsets = np.concatenate([[0], gaps[incomplete].sum(axis=1).cumsum()])
        self.gap_columns = np.ascontiguousarray(np.nonzero(gaps)[1])

    def deviance(self, precision: np.ndarray, log_det: float) -> float:
        """Minus twice the log-likelihood, up to a constant."""
        work = np.empty((len(precision) + 2, len(precision)))
        lost = _marginalise(precision, self.rows, self.weights, self.gap_offsets, self.gap_columns, work)
        return np.vdot(precision, self.products) - self.size * log_det + lost


def likeliest_means(values: np.ndarray, weights: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    """The maximum-likelihood means of weighted rows with gaps, given their covariance."""
    observed = ~np.isnan(values)
    _, first, pattern = np.unique(np.packbits(observed, axis=1), axis=0, return_index=True, return_inverse=True)
    pattern, sums = pattern.ravel(), np.zeros((len(first), values.shape[1]))
    np.add.at(sums, pattern, np.where(observed, values, 0) * weights[:, None])
    information, score = np.zeros_like(covariance), np.zeros(len(covariance))
    for seen, total, size in zip(observed[first], sums, np.bincount(pattern, weights), strict=True):
        block = np.ix_(seen, seen)
        inverse = np.linalg.inv(covariance[block])
        information[block] += size * inverse
        score[seen] += inverse @ total[seen]
    return np.linalg.solve(information, score)
