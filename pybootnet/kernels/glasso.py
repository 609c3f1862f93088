"""The graphical lasso for a stack of matrices, with checked optimality."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from pybootnet.kernels import lanes
from pybootnet.kernels.glasso_components import solve_by_components
from pybootnet.kernels.glasso_conditions import coefficients, feasible, optimality_residual
from pybootnet.kernels.glasso_lanes import descend_in_lanes, sweep_room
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
    count, p, _ = S.shape
    penalties = np.asarray(penalty) if np.shape(penalty) == S.shape else np.broadcast_to(penalty, S.shape)
    if p <= LARGEST_IN_LANES:
        precision, covariance, log_det, residual = _solve_small(S, penalties, start, tol)
        precision[residual > tol] = covariance[residual > tol] = 0
    else:
        precision, covariance = np.zeros(S.shape), np.zeros(S.shape)
        log_det, residual = np.empty(count), np.full(count, np.inf)
    for b in np.flatnonzero(residual > tol):
        own_start = None if start is None else (start[0][b], start[1][b])
        log_det[b], residual[b] = solve_by_components(
            S[b], penalties[b], own_start, tol, max_sweeps, precision[b], covariance[b]
        )
    return GlassoFit(precision, covariance, log_det, residual, residual <= tol)


def fit_structure(S: np.ndarray, edges: np.ndarray, *, tol: float = TOLERANCE) -> GlassoFit:
    """The unpenalised maximum-likelihood fit in which only `edges` may differ from zero."""
    return graphical_lasso(S, np.where(edges, 0.0, np.inf), tol=tol)


def _solve_small(
    S: np.ndarray, penalty: np.ndarray, start: tuple[np.ndarray, np.ndarray] | None, tol: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    deviations = np.sqrt(diagonals(S))
    scale = outer(deviations)
    R, bound = S / scale, penalty / scale
    diagonals(R)[...], diagonals(bound)[...] = 1, 0
    if start is None:
        W, B = feasible(R, bound, np.zeros(R.shape)), np.zeros(R.shape)
    else:
        W, B = start[1] / scale, coefficients(start[0] * scale)
    precision, covariance, log_det, residual = _solve_in_lanes(R, bound, W, B, tol)
    # On strongly correlated items, small moves do not yet mean a small residual.
    if (close := np.flatnonzero((residual > tol) & (residual < 1000 * tol))).size:
        resumed = covariance[close], coefficients(precision[close])
        again = _solve_in_lanes(R[close], bound[close], *resumed, tol / 200)
        precision[close], covariance[close], log_det[close], residual[close] = again
    precision /= scale
    covariance *= scale
    return precision, covariance, log_det - 2 * np.log(deviations).sum(axis=-1), residual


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
