"""Each predictor's share of a regression's explained variance, by the metrics of Grömping's relaimpo."""

import math
from collections.abc import Callable

import numpy as np

from pybootnet.kernels.compiler import kernel
from pybootnet.kernels.linalg import diagonals, outer


@kernel
def _visit_subsets(
    partial: np.ndarray, weights: np.ndarray, path: np.ndarray, sums: np.ndarray, shares: np.ndarray
) -> None:
    """Walk depth first through all subsets of the predictors, with one step of elimination for each.

    A predictor's share is the weighted sum of the residual variances under the subsets that lack it, less that
    under those that have it. The subsets that have it are the branches that begin with it, so it is enough to keep
    one sum for each branch. `partial[depth]` holds the predictors' rows of the partial covariance matrix.
    """
    k, m = shares.shape
    residual, branch, everywhere = sums[0], sums[1], sums[2, 0]
    depth = entering = 0
    while entering < k or depth > 0:
        if entering < k:
            scale = 1 / partial[depth, entering, entering]
            lacking, having = weights[depth + 1], weights[depth]
            for j in range(m):
                left = residual[depth, j] - scale * partial[depth, entering, j] ** 2
                residual[depth + 1, j], branch[depth + 1, j] = left, (lacking + having) * left
                everywhere[j] += lacking * left
            for row in range(entering + 1, k):
                factor = scale * partial[depth, row, entering]
                for j in range(m):
                    partial[depth + 1, row, j] = partial[depth, row, j] - factor * partial[depth, entering, j]
            path[depth] = entering
            depth += 1
        else:
            depth -= 1
            entering = path[depth]
            for j in range(m):
                shares[entering, j] -= branch[depth + 1, j]
                branch[depth, j] += branch[depth + 1, j]
        entering += 1
    for row in range(k):
        for j in range(m):
            shares[row, j] += everywhere[j] + weights[0]


def _average_over_orders(R: np.ndarray, k: int) -> np.ndarray:
    """The shares (k, variables) of the first k variables of R in each variable's regression on all the others."""
    m = len(R)
    weights, sums = np.zeros(m + 1), np.zeros((3, k + 1, m))
    weights[: m - 1] = [1 / ((m - 1) * math.comb(m - 2, size)) for size in range(m - 1)]
    partial, shares = np.empty((k + 1, k, m)), np.zeros((k, m))
    partial[0], sums[0, 0] = R[:k], 1
    _visit_subsets(partial, weights, np.empty(k, np.int64), sums, shares)
    return shares


def _lmg(R: np.ndarray, predictors: np.ndarray) -> np.ndarray:
    """Lindeman, Merenda and Gold's metric for one matrix. Without a structure, one walk serves every regression."""
    p = len(R)
    if predictors.sum() == p * (p - 1):
        return _average_over_orders(R, p) * predictors
    shares = np.zeros((p, p))
    for target in np.flatnonzero(predictors.any(axis=0)):
        order = np.append(np.flatnonzero(predictors[:, target]), target)
        shares[order[:-1], target] = _average_over_orders(R[order[:, None], order], len(order) - 1)[:, -1]
    return shares


def _times(matrices: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    return (matrices * vectors[:, None]).sum(axis=-1)


def _power(matrices: np.ndarray, exponent: float) -> np.ndarray:
    eigenvalues, vectors = np.linalg.eigh(matrices)
    return vectors * eigenvalues[:, None] ** exponent @ vectors.swapaxes(1, 2)


def _last(among: np.ndarray, r: np.ndarray) -> np.ndarray:
    inverse = np.linalg.inv(among)
    return _times(inverse, r) ** 2 / diagonals(inverse)


def _car(among: np.ndarray, r: np.ndarray) -> np.ndarray:
    return _times(_power(among, -0.5), r) ** 2


# Each takes the correlations among the predictors, and theirs with the target.
CLOSED_FORMS: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "last": _last,
    "first": lambda among, r: r**2,
    "betasq": lambda among, r: _times(np.linalg.inv(among), r) ** 2,
    "pratt": lambda among, r: _times(np.linalg.inv(among), r) * r,
    "genizi": lambda among, r: _times(_power(among, 0.5) ** 2, _car(among, r)),
    "car": _car,
}
METRICS = ("lmg", *CLOSED_FORMS)


def variance_shares(R: np.ndarray, predictors: np.ndarray, metric: str) -> np.ndarray:
    """Entry [b, i, j] is the share of the variance of j that goes to i, among the predictors[b, :, j] of j."""
    if metric == "lmg":
        return np.array([_lmg(*problem) for problem in zip(R, predictors, strict=True)])
    shares = np.zeros(R.shape)
    for target in range(R.shape[-1]):
        used = predictors[:, :, target]
        # A variable that is left out becomes one that is unrelated to all the rest.
        among = np.where(outer(used), R, np.eye(R.shape[-1]))
        shares[:, :, target] = CLOSED_FORMS[metric](among, R[:, :, target] * used) * used
    return shares
