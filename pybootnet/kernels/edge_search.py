"""Stepwise search among unpenalised Gaussian graphical models, one edge at a time.

S is a correlation matrix, W the covariance that a graph fits to it, and Theta the inverse of W. A graph's score is
log det W + price * edges, which is its information criterion divided by n, up to a constant.

W has the largest determinant of all matrices that equal S on the edges (Dempster 1972). Any such matrix therefore
bounds the score from below, and any precision with the graph's zeros bounds it from above. Most changes are settled
by these bounds alone. The rest are refitted by steps that only raise the lower bound, until they are out of the
running or have converged. The change that is chosen is thus the one that refitting them all would choose.
"""

import numpy as np

from pybootnet.kernels.compiler import helper, kernel
from pybootnet.kernels.linalg import cholesky, cholesky_solve

TOLERANCE = 1e-9
MAX_SWEEPS = 20_000
# The rises die away geometrically, so all that are to come add up to less than this many of the last.
SWEEPS_AHEAD = 1000
# The upper bound takes W to be exact, so it is widened by far more than W's error.
SLACK = 1e-6
# A smaller gain may be rounding error, and could send the search round in circles.
LEAST_GAIN = 1e-11


@helper
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    for j in range(len(source)):
        for k in range(len(source)):
            target[j, k] = source[j, k]


@helper
def _log_det(W: np.ndarray, factor: np.ndarray) -> float:
    """Also leaves the Cholesky factor of W in `factor`."""
    _copy(W, factor)
    if not cholesky(factor, len(W)):
        return np.nan
    total = 0.0
    for j in range(len(W)):
        total += 2 * np.log(factor[j, j])
    return total


@helper
def _sweep(
    S: np.ndarray, edges: np.ndarray, W: np.ndarray, first: int, work: np.ndarray, neighbours: np.ndarray
) -> float:
    """Refill each row of W from a regression on the node's neighbours. Returns the largest move, or NaN if stuck."""
    p = len(S)
    block, beta, fitted = work[0], work[1, 0], work[1, 1]
    largest = 0.0
    for turn in range(p):
        j, size = (first + turn) % p, 0
        for k in range(p):
            neighbours[size] = k
            size += edges[j, k]
            fitted[k] = 0
        for a in range(size):
            beta[a] = S[j, neighbours[a]]
            for k in range(a, size):
                block[a, k] = W[neighbours[a], neighbours[k]]
        if not cholesky(block, size):
            return np.nan
        cholesky_solve(block, beta, size)
        explained = 0.0
        for a in range(size):
            source, coefficient = neighbours[a], beta[a]
            explained += coefficient * S[j, source]
            for k in range(p):
                fitted[k] += coefficient * W[source, k]
        if not explained < 1:
            return np.nan
        fitted[j] = 1
        for k in range(p):
            largest = max(largest, abs(fitted[k] - W[j, k]))
            W[j, k] = W[k, j] = fitted[k]
    return largest


@helper
def _refit(
    S: np.ndarray,
    edges: np.ndarray,
    W: np.ndarray,
    first: int,
    record: float,
    ceiling: float,
    work: np.ndarray,
    neighbours: np.ndarray,
) -> float:
    """Fit W to the graph and return its log determinant, which rises with every sweep.

    Once that is above `record`, all that matters is on which side of `ceiling` it will end.
    """
    log_det = np.inf
    for _ in range(MAX_SWEEPS):
        moved = _sweep(S, edges, W, first, work, neighbours)
        if np.isnan(moved):
            _copy(S, W)  # The start could not take the new edge. S suits every graph.
            continue
        before, log_det = log_det, _log_det(W, work[0])
        stays_below = log_det + SWEEPS_AHEAD * abs(log_det - before) < ceiling
        if log_det > ceiling or (log_det > record and stays_below) or moved < TOLERANCE:
            break
    return log_det


@helper
def _bracket(S: np.ndarray, W: np.ndarray, Theta: np.ndarray, i: int, j: int, present: bool) -> tuple[float, float]:
    """Bounds on what toggling an edge adds to log det W: from moving W[i, j] alone, and Theta's 2 x 2 block alone."""
    s, w, theta, diagonal = S[i, j], W[i, j], Theta[i, j], Theta[i, i] * Theta[j, j]
    if present:
        lowest = -np.log(1 - theta * theta / diagonal)
        off = -w / (1 - w * w) - theta
        on = 0.5 + np.sqrt(0.25 + off * off)
        highest = 2 * (on + off * w - 1) - np.log(on * (1 - w * w))
    else:
        ratio = (1 + (s - w) * theta) ** 2 - (s - w) ** 2 * diagonal
        lowest = np.log(ratio) if ratio > 0 else -np.inf
        highest = 2 - 2 * (1 - s * w) / (1 - w * w) + np.log((1 - s * s) / (1 - w * w))
    return lowest, highest + SLACK


@kernel
def _make_best_change(
    S: np.ndarray,
    edges: np.ndarray,
    W: np.ndarray,
    considered: np.ndarray,
    narrow: bool,
    price: float,
    least_gain: float,
    work: np.ndarray,
    neighbours: np.ndarray,
) -> bool:
    """Toggle the considered pair that lowers the score most, and return whether there was one.

    That pair leaves `considered`; with `narrow`, so does every pair that would not lower the score.
    """
    p = len(S)
    Theta, trial, best_W = work[2], work[3], work[4]
    now = _log_det(W, trial)
    for j in range(p):
        for k in range(p):
            Theta[j, k] = j == k
        cholesky_solve(trial, Theta[j], p)
    best, best_i, best_j = -least_gain, 0, 0
    for j in range(p):
        for i in range(j):
            if considered[i, j]:
                best = min(best, _bracket(S, W, Theta, i, j, edges[i, j])[1] + (-price if edges[i, j] else price))
    for j in range(p):
        for i in range(j):
            if not considered[i, j]:
                continue
            present = edges[i, j]
            charge = -price if present else price
            lowest, highest = _bracket(S, W, Theta, i, j, present)
            in_doubt = narrow and highest + charge >= -least_gain
            bar, change = -least_gain if in_doubt else best, lowest + charge
            if change < bar:
                _copy(W, trial)
                edges[i, j] = edges[j, i] = not present
                even = now - charge
                change = _refit(S, edges, trial, i, even + best, even + bar, work, neighbours) - even
                edges[i, j] = edges[j, i] = present
                if change < best:
                    best, best_i, best_j = change, i, j
                    _copy(trial, best_W)
            if in_doubt:
                considered[i, j] = change < -least_gain
    if best_j == 0:
        return False
    edges[best_i, best_j] = edges[best_j, best_i] = not edges[best_i, best_j]
    considered[best_i, best_j] = False
    _copy(best_W, W)
    return True


def search_edges(
    S: np.ndarray, edges: np.ndarray, W: np.ndarray, price: float, *, narrow: bool, first_gain: float = 0.0
) -> int:
    """Change `edges` and their fit `W` in place until no single change lowers the score. Returns the number made.

    After a change, that pair is passed over; with `narrow`, so are those that did not help. All pairs come back
    when none of the rest helps. The first change must lower the score by `first_gain`.
    """
    p = len(S)
    pairs = np.triu(np.ones((p, p), bool), 1)
    work, neighbours = np.empty((5, p, p)), np.empty(p, np.int64)
    steps = 0
    while True:
        considered, before = pairs.copy(), steps
        while _make_best_change(
            S, edges, W, considered, narrow, price, LEAST_GAIN + (0 if steps else first_gain), work, neighbours
        ):
            steps += 1
        if steps == before:
            return steps
