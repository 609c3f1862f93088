"""The graphical lasso for one matrix that is large or badly conditioned.

The symbols are those of `glasso_lanes`. Each row's lasso is solved on its active set alone, with Newton steps
where coordinate descent crawls. Accurate rows keep W positive definite.
"""

import numpy as np

from pybootnet.kernels.compiler import helper, kernel
from pybootnet.kernels.linalg import cholesky, cholesky_solve

PASSES_PER_NEWTON_STEP = 12
MAX_PASSES = 2000


@helper
def _newton_step(gram: np.ndarray, slope: np.ndarray, bound: np.ndarray, beta: np.ndarray) -> None:
    """Move towards the exact solution for the present signs, as far as the first coefficient that vanishes."""
    support = np.empty(len(beta), np.int64)
    size = 0
    for a in range(len(beta)):
        support[size] = a
        size += beta[a] != 0
    block, step = np.empty((size, size)), np.empty(size)
    for i in range(size):
        a = support[i]
        step[i] = slope[a] - (bound[a] if beta[a] > 0 else -bound[a])
        for k in range(i, size):
            block[i, k] = gram[a, support[k]]
    if not cholesky(block, size):
        return
    cholesky_solve(block, step, size)
    length = 1.0
    for i in range(size):
        a = support[i]
        if bound[a] > 0 and beta[a] * (beta[a] + length * step[i]) < 0:
            length = -beta[a] / step[i]
    for i in range(size):
        beta[support[i]] += length * step[i]
        for k in range(len(beta)):
            slope[k] -= length * step[i] * gram[support[i], k]


@helper
def _lasso(gram: np.ndarray, slope: np.ndarray, bound: np.ndarray, beta: np.ndarray, tol: float) -> None:
    """Solve a lasso with a unit-diagonal Gram matrix. `slope` is the target minus gram @ beta throughout."""
    size = len(beta)
    for count in range(1, MAX_PASSES):
        moved = 0.0
        for a in range(size):
            pull = slope[a] + beta[a]
            new = pull - max(min(pull, bound[a]), -bound[a])
            step = new - beta[a]
            if step != 0:
                beta[a] = new
                moved = max(moved, abs(step))
                for k in range(size):
                    slope[k] -= step * gram[a, k]
        if not moved > tol:
            return
        if count % (PASSES_PER_NEWTON_STEP + size // 8) == 0:
            _newton_step(gram, slope, bound, beta)


@helper
def _solve_row(
    target: np.ndarray,
    penalty: np.ndarray,
    W: np.ndarray,
    row: np.ndarray,
    j: int,
    fitted: np.ndarray,
    tol: float,
) -> None:
    """Solve the lasso of variable j in `row`, growing the active set until no other variable wants in."""
    p = len(W)
    active = np.empty(p, np.int64)
    size = 0
    for k in range(p):
        active[size] = k
        size += row[k] != 0
    while True:
        gram, slope, bound, beta = np.empty((size, size)), np.empty(size), np.empty(size), np.empty(size)
        for a in range(size):
            slope[a], bound[a], beta[a] = target[active[a]], penalty[active[a]], row[active[a]]
        for a in range(size):
            for k in range(size):
                gram[a, k] = W[active[a], active[k]]
            for k in range(size):
                slope[k] -= beta[a] * gram[a, k]
        _lasso(gram, slope, bound, beta, tol)
        for k in range(p):
            fitted[k] = 0
        for a in range(size):
            source, coefficient = active[a], beta[a]
            row[source] = coefficient
            if coefficient != 0:
                for k in range(p):
                    fitted[k] += coefficient * W[source, k]
        entered = size = 0
        for k in range(p):
            enters = row[k] == 0 and k != j and abs(target[k] - fitted[k]) > penalty[k] + 10 * tol
            active[size] = k
            size += enters or row[k] != 0
            entered += enters
        if entered == 0:
            return
        tol *= 1.05  # A variable on the very boundary cannot then enter and leave for ever.


@kernel
def sweep_single(S: np.ndarray, penalty: np.ndarray, W: np.ndarray, B: np.ndarray, inner_tol: float) -> float:
    """Update every row of B and W once, and return the largest move in W."""
    p = len(S)
    fitted = np.empty(p)
    largest = 0.0
    for j in range(p):
        _solve_row(S[j], penalty[j], W, B[j], j, fitted, inner_tol)
        fitted[j] = 1
        for k in range(p):
            largest = max(largest, abs(fitted[k] - W[j, k]))
            W[j, k] = W[k, j] = fitted[k]
    return largest
