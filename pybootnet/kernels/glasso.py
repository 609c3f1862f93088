"""The graphical lasso for a stack of matrices, with checked optimality."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from pybootnet.kernels import lanes
from pybootnet.kernels.glasso_lanes import descend_in_lanes, sweep_room
from pybootnet.kernels.glasso_single import sweep_single
from pybootnet.kernels.linalg import diagonals, outer

TOLERANCE = 1e-7
MAX_SWEEPS = 2000
# Beyond this many variables a group of lanes no longer fits the processor's cache.
LARGEST_IN_LANES = 120


@dataclass
class GlassoFit:
    """Solutions for a stack of problems. Every field has one entry for each problem."""

    precision: np.ndarray
    covariance: np.ndarray
    log_det: np.ndarray
    """Of the precision."""
    residual: np.ndarray
    """The largest violation of the optimality conditions, on the scale of correlations; inf if not solved."""
    converged: np.ndarray


def graphical_lasso(
    S: np.ndarray,
    penalty: ArrayLike,
    *,
    start: tuple[np.ndarray, np.ndarray] | None = None,
    tol: float = TOLERANCE,
    max_sweeps: int = MAX_SWEEPS,
) -> GlassoFit:
    """Minimise tr(S Theta) - log det Theta + sum over i != j of penalty[i, j] |Theta[i, j]|.

    Parameters
    ----------
    S : (problems, p, p)
        Covariance matrices with a positive diagonal. To penalise the diagonal, add the penalty to that of S.
    penalty : broadcastable to S
        Symmetric and not negative; inf forces an entry to zero. The diagonal is ignored.
    start : (precision, covariance), optional
        Solutions of nearby problems.
    tol : float
        The optimality residual to reach.
    max_sweeps : int
        The limit for problems that the lanes leave unsolved.

    Each result is the same, bit for bit, whatever else is in the stack.
    """
    deviations = np.sqrt(diagonals(S))
    scale = outer(deviations)
    R, bound = S / scale, penalty / scale
    diagonals(R)[...], diagonals(bound)[...] = 1, 0
    count, p, _ = R.shape
    if start is None:
        W, B = _feasible(R, bound, np.eye(p)), np.zeros_like(R)
    else:
        W, B = start[1] / scale, _coefficients(start[0] * scale)
    if p <= LARGEST_IN_LANES:
        precision, covariance, log_det, residual = _solve_in_lanes(R, bound, W, B, tol)
        # On strongly correlated items, small moves do not yet mean a small residual.
        if (close := np.flatnonzero((residual > tol) & (residual < 1000 * tol))).size:
            resumed = covariance[close], _coefficients(precision[close])
            again = _solve_in_lanes(R[close], bound[close], *resumed, tol / 200)
            precision[close], covariance[close], log_det[close], residual[close] = again
    else:
        precision, covariance = np.empty_like(R), np.empty_like(R)
        log_det, residual = np.empty(count), np.full(count, np.inf)
    for b in np.flatnonzero(residual > tol):
        solution = _solve_by_components(R[b], bound[b], W[b], B[b], tol, max_sweeps)
        precision[b], covariance[b], log_det[b], residual[b] = solution
    log_det -= 2 * np.log(deviations).sum(axis=-1)
    return GlassoFit(precision / scale, covariance * scale, log_det, residual, residual <= tol)


def fit_structure(S: np.ndarray, edges: np.ndarray, *, tol: float = TOLERANCE) -> GlassoFit:
    """The unpenalised maximum-likelihood fit in which only `edges` may differ from zero."""
    return graphical_lasso(S, np.where(edges, 0.0, np.inf), tol=tol)


def optimality_residual(
    S: np.ndarray, penalty: np.ndarray, precision: np.ndarray, covariance: np.ndarray
) -> np.ndarray:
    """How far covariance - S lies from the penalty's subgradient at the precision; inf for a failed fit."""
    gap = covariance - S
    subgradient = np.where(precision == 0, np.clip(gap, -penalty, penalty), np.copysign(penalty, precision))
    residual = np.abs(gap - subgradient).max(axis=(-1, -2))
    return np.where(np.isnan(residual), np.inf, residual)


def _coefficients(precision: np.ndarray) -> np.ndarray:
    """The regression of each variable (row) on the others."""
    B = precision / -diagonals(precision)[..., None]
    diagonals(B)[...] = 0
    return B


def _feasible(R: np.ndarray, bound: np.ndarray, guess: np.ndarray) -> np.ndarray:
    """Go from R towards a positive definite guess as far as the penalties allow, which keeps definiteness."""
    direction = guess - R
    with np.errstate(divide="ignore", invalid="ignore"):
        share = np.fmin.reduce(bound / np.abs(direction), axis=(-1, -2), keepdims=True, initial=1.0)
    return R + share * direction


def _solve_in_lanes(
    R: np.ndarray, bound: np.ndarray, W: np.ndarray, B: np.ndarray, tol: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    count, p, _ = R.shape
    W, B = lanes.pack(W), lanes.pack(B)
    log_det = lanes.allocate(len(W))
    descend_in_lanes(
        lanes.pack(R), lanes.pack(bound), W, B, tol / 8, sweep_room(p, float), lanes.allocate(2, p, p), log_det
    )
    precision, covariance = lanes.unpack(B, count), lanes.unpack(W, count)
    return precision, covariance, lanes.unpack(log_det, count), optimality_residual(R, bound, precision, covariance)


def _solve_by_components(
    R: np.ndarray, bound: np.ndarray, W: np.ndarray, B: np.ndarray, tol: float, max_sweeps: int
) -> tuple[np.ndarray, np.ndarray, float, float]:
    """Variables that no correlation above its penalty links are independent (Witten, Friedman and Simon 2011)."""
    from scipy.sparse.csgraph import connected_components

    precision, covariance = np.eye(len(R)), np.eye(len(R))
    log_det = residual = 0.0
    _, component = connected_components(np.abs(R) > bound, directed=False)
    for label in np.flatnonzero(np.bincount(component) > 1):
        block = np.ix_(component == label, component == label)
        solution = _solve_connected(R[block], bound[block], W[block], B[block], tol, max_sweeps)
        precision[block], covariance[block] = solution[:2]
        log_det, residual = log_det + solution[2], max(residual, solution[3])
    return precision, covariance, log_det, residual


def _solve_connected(
    R: np.ndarray, bound: np.ndarray, W: np.ndarray, B: np.ndarray, tol: float, max_sweeps: int
) -> tuple[np.ndarray, np.ndarray, float, float]:
    np.fill_diagonal(W, 1)
    W = _feasible(R, bound, W)
    change, target = 0.01, tol
    for remaining in reversed(range(max_sweeps)):
        # Rows must be more accurate than the least unexplained variance, or W may lose definiteness.
        unexplained = max((1 - np.einsum("jk,jk->j", W, B)).min(), 1e-4) if B.any() else 1e-3
        change = sweep_single(R, bound, W, B, max(0.01 * change * unexplained, 1e-15))
        if change > target and remaining:
            continue
        precision, covariance, log_det = _assemble(W, B)
        residual = float(optimality_residual(R, bound, precision, covariance))
        if residual <= tol or not change > 1e-14:
            break
        target = change * max(tol / residual, 0.01) / 2
    return precision, covariance, log_det, residual


def _assemble(W: np.ndarray, B: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """The precision that the coefficients imply, with its exact inverse and log determinant."""
    from scipy.linalg import lapack

    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        diagonal = 1 / (1 - np.einsum("jk,jk->j", W, B))
        rows = B * diagonal[:, None]
        precision = np.where(rows * rows.T > 0, -0.5 * (rows + rows.T), 0)
    np.fill_diagonal(precision, diagonal)
    factor, failed = lapack.dpotrf(precision)
    if failed:
        return precision, np.full_like(W, np.nan), np.nan
    upper, _ = lapack.dpotri(factor)
    return precision, upper + np.triu(upper, 1).T, 2 * float(np.log(np.diag(factor)).sum())
