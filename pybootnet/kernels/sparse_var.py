"""Sparse regression with a sparse residual precision (Rothman, Levina and Zhu 2010), for many pairs of penalties.

Each lane minimises tr(S Theta) - log det Theta + lambda_kappa |Theta| + 2 lambda_beta |B| for its own pair,
where S is the covariance of the residuals Y - X B. The problem is convex in B and in Theta but not in both, so
every pair starts from B = 0 and alternates between the two. XX, XY and YY are the covariances of the data.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pybootnet.kernels import lanes
from pybootnet.kernels.compiler import helper, kernel
from pybootnet.kernels.glasso_lanes import descend_in_lanes, factorise, sweep_room
from pybootnet.kernels.lanes import any_lane, filled, load, multiply_add, store, where

# A call handles about this many pairs times the cube of the number of variables, so that it can be interrupted.
WORK_PER_CALL = 2_000_000
# The planes of the array in which the graphical lasso works.
CORRELATION, BOUND, FITTED, SOLUTION, SCALE, THETA = range(6)
# The rows of a result.
MISFIT, EDGES, LAST_STEP = range(3)


@helper
def _correlate_residuals(
    XY: np.ndarray, YY: np.ndarray, B: np.ndarray, E: np.ndarray, ridge: np.ndarray, level: Any, work: np.ndarray
) -> None:
    """Fill the planes CORRELATION and SCALE. E is XY - XX B, and level * ridge is added to the variances."""
    q, p = XY.shape
    R, scale = work[CORRELATION], work[SCALE]
    for i in range(p):
        for j in range(i + 1):
            explained = filled(B, 0)
            for r in range(q):
                explained = multiply_add(XY[r, i], load(B, r, j), multiply_add(load(B, r, i), load(E, r, j), explained))
            store(R, i, j, YY[i, j] - explained)
        store(scale, i, i, load(R, i, i) + level * ridge[i])
        for lane in range(scale.shape[2]):
            scale[i, i, lane] = 1 / np.sqrt(scale[i, i, lane])
        for j in range(i):
            both = load(scale, i, i) * load(scale, j, j)
            store(scale, i, j, both)
            store(scale, j, i, both)
            store(R, i, j, load(R, i, j) * both)
            store(R, j, i, load(R, i, j))
        store(R, i, i, 1)
    for i in range(p):
        store(scale, i, i, load(scale, i, i) * load(scale, i, i))


@helper
def _solve_glasso(work: np.ndarray, warm: bool, tol: float, room: Any) -> None:
    """Leave the precision of the correlations in SOLUTION. A warm start is from the one that is there."""
    R, W, solution = work[CORRELATION], work[FITTED], work[SOLUTION]
    for j in range(len(R)):
        factor = -1 / load(solution, j, j)
        for k in range(len(R)):
            if warm:
                store(solution, j, k, load(solution, j, k) * factor)
            else:
                store(solution, j, k, 0)
                store(W, j, k, load(R, j, k))
        store(solution, j, j, 0)
    descend_in_lanes(work[:1], work[1:2], work[2:3], work[3:4], tol, room[0], room[1], room[2])


@helper
def _sweep_coefficients(
    XX: np.ndarray, Theta: np.ndarray, weights: np.ndarray, level: Any, B: np.ndarray, E: np.ndarray
) -> Any:
    """Update each coefficient once, and return the square of the largest standardised step."""
    q, p = weights.shape
    largest = filled(B, 0)
    for r in range(q):
        for c in range(p):
            old, curvature = load(B, r, c), load(Theta, c, c) * XX[r, r]
            pull, bound = old * curvature, level * weights[r, c]
            for k in range(p):
                pull = multiply_add(load(E, r, k), load(Theta, c, k), pull)
            new = (pull - max(min(pull, bound), 0 - bound)) / curvature
            step = old - new
            if any_lane(step != 0):
                store(B, r, c, new)
                largest = max(largest, step * step * curvature)
                for k in range(q):
                    store(E, k, c, multiply_add(XX[r, k], step, load(E, k, c)))
    return largest


@helper
def _score(
    XY: np.ndarray,
    YY: np.ndarray,
    B: np.ndarray,
    E: np.ndarray,
    counted: np.ndarray,
    refit: bool,
    work: np.ndarray,
    room: Any,
    result: np.ndarray,
) -> None:
    """Write tr(S Theta) - log det Theta, optionally for the unpenalised Theta with the same zeros, and the edges."""
    q, p = XY.shape
    R, scale, Theta, solution = work[CORRELATION], work[SCALE], work[THETA], work[SOLUTION]
    _correlate_residuals(XY, YY, B, E, YY[0], filled(B, 0), work)
    edges, misfit, log_det = filled(B, 0), filled(B, 0), room[2]
    for i in range(p):
        for r in range(q):
            edges += where((load(B, r, i) != 0) & (filled(B, counted[r, i]) > 0), filled(B, 1), 0)
        for j in range(p):
            linked = load(Theta, i, j) != 0
            edges += where(linked, filled(B, i > j), 0)
            store(work[BOUND], i, j, where(linked, filled(B, 0), np.inf))
            store(solution, i, j, load(Theta, i, j) / load(scale, i, j))
    if refit:
        _solve_glasso(work, np.bool_(False), 1e-6, room)
    else:
        factorise(solution, room[1][0], log_det[0])
    for i in range(p):
        for j in range(p):
            misfit = multiply_add(load(R, i, j), load(solution, i, j), misfit)
    store(result, MISFIT, 0, misfit)
    store(result, EDGES, 0, edges)
    for lane in range(log_det.shape[1]):
        result[MISFIT, 0, lane] -= log_det[0, lane]
        for i in range(p):
            result[MISFIT, 0, lane] -= np.log(scale[i, i, lane])


@kernel
def _alternate(
    XX: np.ndarray,
    XY: np.ndarray,
    YY: np.ndarray,
    beta_weights: np.ndarray,
    kappa_weights: np.ndarray,
    ridge: np.ndarray,
    levels: np.ndarray,
    tol: float,
    most_sweeps: int,
    most_rounds: int,
    refit: bool,
    regression: np.ndarray,
    work: np.ndarray,
    room: Any,
    results: np.ndarray,
) -> None:
    q, p = XY.shape
    B, E, Theta, scale = regression[0], regression[1], work[THETA], work[SCALE]
    for group in range(len(levels)):
        kappa, beta = load(levels[group], 0, 0), load(levels[group], 1, 0)
        for r in range(q):
            for c in range(p):
                store(B, r, c, 0)
                store(E, r, c, XY[r, c])
        moved = filled(B, 1)
        for _ in range(most_rounds):
            _correlate_residuals(XY, YY, B, E, ridge, kappa, work)
            for i in range(p):
                for j in range(p):
                    store(work[BOUND], i, j, kappa * kappa_weights[i, j] * load(scale, i, j))
            # After a large step the last solution may be no valid start.
            _solve_glasso(work, any_lane(moved < 1e-4) and not any_lane(moved >= 1e-4), tol, room)
            for i in range(p):
                for j in range(p):
                    store(Theta, i, j, load(work[SOLUTION], i, j) * load(scale, i, j))
            for sweep in range(most_sweeps):
                step = _sweep_coefficients(XX, Theta, beta_weights, beta, B, E)
                if sweep == 0:
                    moved = step
                if not any_lane(step > max(1e-4 * moved, 0.01 * tol * tol)):
                    break
            if not any_lane(moved > tol * tol):
                break
        _score(XY, YY, B, E, beta_weights, refit, work, room, results[group])
        store(results[group], LAST_STEP, 0, moved)


@dataclass(frozen=True, eq=False)
class VarFits:
    """Three numbers for each pair of penalties, and the matrices of the last pair."""

    misfit: np.ndarray
    """tr(S Theta) - log det Theta; NaN where no positive definite Theta was found."""
    edges: np.ndarray
    """The penalised coefficients and the pairs in Theta that are not zero."""
    last_step: np.ndarray
    coefficients: np.ndarray
    precision: np.ndarray


def sparse_var(
    covariance: np.ndarray,
    beta_weights: np.ndarray,
    kappa_weights: np.ndarray,
    levels: np.ndarray,
    *,
    tol: float,
    most_sweeps: int,
    most_rounds: int,
    refit: bool,
) -> VarFits:
    """Fit each row (lambda_kappa, lambda_beta) of `levels`.

    `covariance` has the p outcomes first and then the q predictors. The weights, (q, p) and (p, p), multiply the
    penalties. A fit ends when no standardised coefficient moves by `tol` after Theta was solved again.
    """
    q, p = beta_weights.shape
    parts = (
        covariance[p:, p:],
        covariance[p:, :p],
        covariance[:p, :p],
        beta_weights,
        kappa_weights,
        np.diag(kappa_weights),
    )
    problem = [np.array(part, float, order="C") for part in parts]
    packed = lanes.pack(levels[:, :, None])
    regression, work, results = lanes.allocate(2, q, p), lanes.allocate(6, p, p), lanes.allocate(len(packed), 3, 1)
    room = sweep_room(p, float), lanes.allocate(2, p, p), lanes.allocate(1)
    per_call = max(1, WORK_PER_CALL // (lanes.width(float) * p * p * q))
    for first in range(0, len(packed), per_call):
        span = slice(first, first + per_call)
        _alternate(*problem, packed[span], tol, most_sweeps, most_rounds, refit, regression, work, room, results[span])
    misfit, edges, squared_step = lanes.unpack(results, len(levels))[..., 0].T
    return VarFits(misfit, edges, np.sqrt(squared_step), regression[0, ..., -1].copy(), work[THETA, ..., -1].copy())
