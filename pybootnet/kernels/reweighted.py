"""Non-convex graphical lassos, by weighted lassos repeated until the weights settle (Fan, Feng and Wu 2009)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from pybootnet.kernels.glasso import TOLERANCE, GlassoFit, graphical_lasso
from pybootnet.kernels.linalg import diagonals, outer
from pybootnet.kernels.proximal import (
    STEPS_PER_ROUND,
    Penalty,
    is_bounded,
    lacks_minimum,
    solve_proximal,
    tie_all_pairs,
)

Slope = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""The penalty's derivative, from the sizes of entries and their penalty levels."""

# Rounding error keeps the residual of a moderately conditioned problem near this.
FINEST_TOLERANCE = 1e-11


@dataclass
class Precisions:
    """Solutions for a stack of problems. Every field has one entry for each problem."""

    precision: np.ndarray
    residual: np.ndarray
    """The largest violation of stationarity, on the scale of correlations; inf if there is no solution."""
    converged: np.ndarray
    iterations: np.ndarray
    covariance: np.ndarray | None = None
    """The inverses, where the solver has them at hand."""


def bounded_lasso(S: np.ndarray, penalty: np.ndarray, **options: Any) -> GlassoFit:
    """`graphical_lasso`, with an infinite residual for each problem that has no minimum."""
    is_penalised = penalty != 0
    diagonals(is_penalised)[...] = False
    if (hopeless := lacks_minimum(S, is_penalised)).any():
        S = np.where(hopeless[:, None, None], np.eye(S.shape[-1]), S)
    fit = graphical_lasso(S, penalty, **options)
    failed = hopeless | ~is_bounded(S, fit.precision)
    fit.residual[failed], fit.converged[failed] = np.inf, False
    return fit


def reweighted_lasso(S: np.ndarray, levels: np.ndarray, slope: Slope | None, tol: float, max_rounds: int) -> Precisions:
    """Find a stationary point for each S (problems, p, p), starting at the lasso with penalties `levels`.

    Without a slope, the lasso is the answer. No round can raise the objective or leave the definite matrices.
    """
    count, p, _ = S.shape
    tol = max(tol, FINEST_TOLERANCE)
    if slope is None:
        fit = bounded_lasso(S, levels, tol=min(tol, TOLERANCE))
        return Precisions(fit.precision, fit.residual, fit.converged, np.ones(count, int), fit.covariance)
    result = Precisions(np.empty_like(S), np.empty(count), np.empty(count, bool), np.zeros(count, int))
    units = (1 - np.eye(p)) / outer(np.sqrt(diagonals(S)))
    live, weights, start = np.arange(count), levels, None
    for rounds in range(1, max_rounds + 1):
        fit = bounded_lasso(S, weights, start=start, tol=tol / 2)
        used, weights = weights, slope(fit.precision, levels)
        residual = fit.residual + np.fmax.reduce(np.abs(weights - used) * units, axis=(1, 2), initial=0)
        result.precision[live], result.residual[live], result.iterations[live] = fit.precision, residual, rounds
        going = fit.converged & (residual > tol)
        if not going.any():
            break
        start = fit.precision[going], fit.covariance[going]
        live, S, weights, levels, units = live[going], S[going], weights[going], levels[going], units[going]
    result.converged = result.residual <= tol
    return result


def reweighted_group_lasso(
    S: np.ndarray, sizes: np.ndarray, levels: np.ndarray, slope: Slope | None, tol: float, max_rounds: int
) -> Precisions:
    """The same for S (problems, K, p, p), with likelihoods times `sizes` and a penalty on each pair's norm."""
    tol = max(min(tol, TOLERANCE), FINEST_TOLERANCE)
    count, K, p, _ = S.shape
    result = Precisions(np.empty_like(S), np.empty(count), np.empty(count, bool), np.zeros(count, int))
    members, pairs = tie_all_pairs(K, p), np.triu_indices(p, 1)
    for b in range(count):
        level = levels[b][pairs]
        units = 1 / (sizes[:, None] * outer(np.sqrt(diagonals(S[b]))).ravel()[members.T]).min(axis=0)
        weights, fit = level, None
        for _ in range(max_rounds):
            fit = solve_proximal(
                S[b], Penalty(members=members, levels=weights),
                weights=sizes, start=fit, tol=tol / 2, max_steps=STEPS_PER_ROUND * max_rounds,
            )  # fmt: skip
            residual = fit.residual
            if slope:
                used, weights = weights, slope(np.linalg.norm(fit.sparse.ravel()[members], axis=1), level)
                residual += np.fmax.reduce(np.abs(weights - used) * units, initial=0)
            result.precision[b], result.residual[b] = fit.sparse, residual
            result.iterations[b] += fit.steps
            if residual <= tol or fit.residual > tol / 2:
                break
    result.converged = result.residual <= tol
    return result
