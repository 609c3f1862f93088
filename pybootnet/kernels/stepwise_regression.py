"""Stepwise regression of every variable on the others, from a correlation matrix."""

import numpy as np

from pybootnet.kernels.compiler import helper, kernel

# A smaller gain may be rounding error, and could send the search round in circles.
LEAST_GAIN = 1e-9


@helper
def _pivot(A: np.ndarray, k: int) -> None:
    """The sweep operator (Goodnight 1979): enter predictor k, or take it out again."""
    scale = 1 / A[k, k]
    for j in range(len(A)):
        A[k, j] *= scale
    for i in range(len(A)):
        if i != k:
            factor = A[i, k]
            for j in range(len(A)):
                A[i, j] -= factor * A[k, j]
            A[i, k] = -factor * scale
    A[k, k] = scale


@kernel
def _search(R: np.ndarray, n: np.ndarray, charges: np.ndarray, A: np.ndarray, betas: np.ndarray) -> None:
    p = len(R)
    for target in range(p):
        for i in range(p):
            for j in range(p):
                A[i, j] = R[i, j]
        entered, charge, size = betas[target], charges[target], 0
        while True:
            best, chosen = -LEAST_GAIN, target
            for k in range(p):
                if k != target:
                    kept_share = 1 - A[target, k] * A[k, target] / (A[k, k] * A[target, target])
                    change = n[target] * np.log(kept_share) + charge[size + 1 - 2 * int(entered[k])] - charge[size]
                    if change < best:
                        best, chosen = change, k
            if chosen == target:
                break
            _pivot(A, chosen)
            size += 1 - 2 * int(entered[chosen])
            entered[chosen] = 1 - entered[chosen]
        for k in range(p):
            entered[k] = A[k, target] if entered[k] else 0.0


def stepwise_coefficients(R: np.ndarray, n: np.ndarray, charges: np.ndarray) -> np.ndarray:
    """Row j of each result holds the coefficients of variable j on the predictors that were selected for it.

    From no predictors, each step adds or drops the one that most lowers n[j] log(residual variance) +
    charges[j, number of predictors]. R and charges are (problems, p, p), and n is (problems, p).
    """
    betas, work = np.zeros(R.shape), np.empty(R.shape[1:])
    for problem in zip(*(np.ascontiguousarray(part, float) for part in (R, n, charges)), betas, strict=True):
        _search(*problem[:3], work, problem[3])
    return betas
