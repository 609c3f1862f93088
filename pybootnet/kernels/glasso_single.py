"""Block coordinate descent for the graphical lasso of one matrix.

The symbols are those of `glasso_lanes`. Each row's lasso is solved on its active set alone, with Newton steps
where coordinate descent crawls. Accurate rows keep W positive definite.
"""

from typing import Any

import numpy as np

from pybootnet.kernels.compiler import allocating_helper, helper, kernel
from pybootnet.kernels.linalg import cholesky, cholesky_solve, combine_rows, nonzero_positions

PASSES_PER_NEWTON_STEP = 12
MAX_PASSES = 2000
# Columns of W are written this many at a time, since one alone touches a cache line for each entry.
COLUMNS_PER_WRITE = 16


@allocating_helper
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


@allocating_helper
def _lasso(gram: np.ndarray, slope: np.ndarray, bound: np.ndarray, beta: np.ndarray, tol: float) -> None:
    """Solve a lasso with a unit-diagonal Gram matrix. `slope` is the target minus gram @ beta throughout."""
    size = len(beta)
    order, random = np.empty(size, np.uint64), 1
    for a in range(size):
        order[a] = a
    for count in range(1, MAX_PASSES):
        moved = 0.0
        for position in range(size):
            # One fixed order needs many more passes on items that share a factor.
            random = (69069 * random + 1) & 0xFFFFFFFF
            other = position + (random * (size - position) >> 32)
            a = order[other]
            order[other], order[position] = order[position], a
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
def _count_violations(target: np.ndarray, penalty: np.ndarray, fitted: np.ndarray, slack: float) -> int:
    """Count the variables whose slope exceeds their penalty. Unlike a search, this is vectorised."""
    count = 0
    for k in range(len(target)):
        count += abs(target[k] - fitted[k]) > penalty[k] + slack
    return count


@allocating_helper
def _solve_row(
    target: np.ndarray,
    penalty: np.ndarray,
    W: np.ndarray,
    row: np.ndarray,
    unwritten: int,
    j: int,
    active: np.ndarray,
    fitted: np.ndarray,
    tol: float,
) -> float:
    """Solve the lasso of variable j in `row`, growing the active set until no other variable wants in.

    The columns of W from `unwritten` up to j lag behind their rows. Returns the variance left unexplained.
    """
    size = nonzero_positions(row, active)
    while True:
        gram, slope, bound, beta = np.empty((size, size)), np.empty(size), np.empty(size), np.empty(size)
        for a in range(size):
            source = active[a]
            slope[a], bound[a], beta[a] = target[source], penalty[source], row[source]
            for k in range(unwritten, j):
                W[source, k] = W[k, source]
            for k in range(a + 1):
                gram[a, k] = gram[k, a] = W[source, active[k]]
        for a in range(size):
            for k in range(size):
                slope[k] -= beta[a] * gram[a, k]
        _lasso(gram, slope, bound, beta, tol)
        kept = 0
        for a in range(size):
            row[active[a]] = beta[a]
            active[kept], beta[kept] = active[a], beta[a]
            kept += beta[a] != 0
        combine_rows(W, active, beta, kept, fitted)
        fitted[j], size = 1, kept
        if _count_violations(target, penalty, fitted, 10 * tol):
            for k in range(len(W)):
                if abs(target[k] - fitted[k]) > penalty[k] + 10 * tol and row[k] == 0:
                    active[size] = k
                    size += 1
        if size == kept:
            unexplained = 1.0
            for a in range(size):
                unexplained -= beta[a] * fitted[active[a]]
            return unexplained
        tol *= 1.05  # A variable on the very boundary cannot then enter and leave for ever.


@kernel
def sweep_single(
    S: np.ndarray,
    penalty: np.ndarray,
    W: np.ndarray,
    B: np.ndarray,
    unexplained: np.ndarray,
    start: int,
    stop: int,
    inner_tol: float,
) -> float:
    """Update these rows of B, W and `unexplained` once, and return the largest move in W."""
    p = len(S)
    active, fitted = np.empty(p, np.uint64), np.empty(p)
    # Sizes are ordered as their bits are, and only a maximum of integers is vectorised.
    largest: Any = 0
    for first in range(start, stop, COLUMNS_PER_WRITE):
        end = min(first + COLUMNS_PER_WRITE, stop)
        for j in range(first, end):
            unexplained[j] = _solve_row(S[j], penalty[j], W, B[j], first, j, active, fitted, inner_tol)
            for k in range(p):
                largest = max(largest, np.float64(abs(fitted[k] - W[j, k])).view(np.int64))
                W[j, k] = fitted[k]
            for k in range(first, end):
                W[k, j] = fitted[k]
        for k in range(p):
            for j in range(np.uint64(first), np.uint64(end)):
                W[k, j] = W[j, k]
    return np.int64(largest).view(np.float64)


@kernel
def assemble_single(B: np.ndarray, unexplained: np.ndarray, Theta: np.ndarray) -> None:
    """Fill Theta, which is zero. An entry stays so if either of its two coefficients is."""
    for j in range(len(B)):
        Theta[j, j] = 1 / unexplained[j]
        for k in range(j):
            if B[j, k] != 0 and B[j, k] * B[k, j] > 0:
                Theta[j, k] = Theta[k, j] = -0.5 * (B[j, k] / unexplained[j] + B[k, j] / unexplained[k])
