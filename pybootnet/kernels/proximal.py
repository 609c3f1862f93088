"""The one solver for group, fused and latent-variable graphical lassos, with checked optimality."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pybootnet.kernels.glasso import TOLERANCE
from pybootnet.kernels.linalg import diagonals, eigenvalues_exceed, outer, to_correlation
from pybootnet.kernels.splitting import iterate

MAX_STEPS = 10_000
STEPS_PER_ROUND = 25
# A variable that the others explain to within this share of its variance marks a problem without a minimum.
LEAST_UNEXPLAINED = 1e-10


@dataclass(frozen=True, eq=False)
class Penalty:
    """What is added to the likelihood of K precision matrices Theta - L. Sums run over both triangles."""

    lasso: ArrayLike = 0.0
    """Times |Theta|. Broadcasts to (K, p, p), diagonal included."""
    members: np.ndarray = field(default_factory=lambda: np.empty((0, 1), np.int64))
    """(ties, K): flat positions, in the upper triangles of Theta, of entries that are tied; -1 is no entry."""
    levels: ArrayLike = 0.0
    """For each tie: times the Euclidean norm of its entries or, if fused, the distances between neighbours."""
    fused: bool = False
    trace: ArrayLike | None = None
    """For each group: times the trace of L, which is positive semidefinite. None for a model without L."""


@dataclass
class ProximalFit:
    sparse: np.ndarray
    low_rank: np.ndarray
    residual: float
    """The largest violation of the optimality conditions, on the scale of correlations; inf if not solved."""
    steps: int = 0

    @classmethod
    def of_sparse(cls, sparse: np.ndarray, residual: float = np.inf) -> "ProximalFit":
        return cls(sparse, np.zeros_like(sparse), residual)


def is_bounded(S: np.ndarray, precision: np.ndarray) -> np.ndarray:
    """Whether each precision is a minimum, as opposed to running off along a direction in which S is singular."""
    return np.abs(diagonals(S) * diagonals(precision)).max(axis=-1) < 1 / LEAST_UNEXPLAINED


def lacks_minimum(S: np.ndarray, penalty: np.ndarray) -> np.ndarray:
    """Mark the problems that are singular and have no penalty, on which a solver would only use up its steps."""
    free = np.count_nonzero(penalty, axis=(-1, -2)) == 0
    if free.any():
        free[free] = ~eigenvalues_exceed(to_correlation(S[free]), LEAST_UNEXPLAINED)
    return free


def tie_all_pairs(K: int, p: int) -> np.ndarray:
    """The `members` that tie each pair i < j across all groups, in row-major order."""
    rows, columns = np.triu_indices(p, 1)
    return (rows * p + columns)[:, None] + p * p * np.arange(K)


def solve_proximal(
    S: np.ndarray,
    penalty: Penalty,
    *,
    weights: ArrayLike = 1.0,
    start: ProximalFit | None = None,
    tol: float = TOLERANCE,
    max_steps: int = MAX_STEPS,
) -> ProximalFit:
    """Minimise sum_k weights[k] (tr(S[k] Omega[k]) - log det Omega[k]) + the penalty, where Omega = Theta - L.

    S is (K, p, p) with a positive diagonal. The problem is scaled to unit variances, so units do not matter.
    `start` is the fit of a nearby problem, with a positive definite Omega.
    """
    K, p, _ = S.shape
    weights = np.full(K, weights, float)
    # Fused entries must stay on one scale.
    variances = np.tile(diagonals(S).mean(axis=0), (K, 1)) if penalty.fused else diagonals(S)
    scale = outer(np.sqrt(variances))
    R, penalties = np.ascontiguousarray(S / scale), _scaled(penalty, scale, weights.mean())
    weights /= weights.mean()
    if not np.any(penalty.levels) and lacks_minimum(R, penalties[0]).any():
        return ProximalFit.of_sparse(np.full_like(R, np.nan))
    x = np.zeros((1 if penalty.trace is None else 2, K, p, p))
    if start is None:
        diagonals(x[0])[...] = 1 / diagonals(R)
    else:
        x[0], x[1:] = start.sparse * scale, start.low_rank * scale

    def advance(rho: float, dual: np.ndarray, limit: int) -> tuple[np.ndarray, np.ndarray, float, int]:
        z, estimate = x + dual / rho, np.empty_like(x)
        residual, steps = iterate(R, weights, penalties, rho, z, estimate, tol, limit)
        return estimate, rho * (z - estimate), residual, steps

    descent = weights[:, None, None] * (np.linalg.inv(x[0] - x[1:].sum(axis=0)) - R)
    # Of the steepest descent, the part that the penalties can absorb.
    dual = advance(1.0, np.stack([descent, -descent][: len(x)]), 0)[1]
    rho, taken = _first_rho(x, dual), 0
    while True:
        estimate, new_dual, residual, steps = advance(rho, dual, min(STEPS_PER_ROUND, max_steps - taken))
        taken += steps
        if not is_bounded(R, estimate[0]).all():
            return ProximalFit.of_sparse(np.full_like(R, np.nan))
        if residual <= tol or taken >= max_steps:
            return ProximalFit(estimate[0] / scale, estimate[1:].sum(axis=0) / scale, residual, taken)
        rho = _next_rho(rho, estimate - x, new_dual - dual)
        x, dual = estimate, new_dual


def _scaled(penalty: Penalty, scale: np.ndarray, weight: float) -> tuple[Any, ...]:
    """The penalty on Theta * scale, for a likelihood divided by the weight, as the kernel takes it."""
    trace = np.full(len(scale), 0.0 if penalty.trace is None else penalty.trace)
    return (
        np.ascontiguousarray(np.divide(penalty.lasso, weight * scale)),
        np.ascontiguousarray(penalty.members),
        np.full(len(penalty.members), penalty.levels, float) / weight,
        np.ascontiguousarray(1 / scale.ravel()[penalty.members]),
        penalty.fused,
        np.ascontiguousarray(trace[:, None] / (weight * diagonals(scale))),
    )


def _first_rho(x: np.ndarray, dual: np.ndarray) -> float:
    """Light penalties call for a small rho. The form was fitted to sparse, dense, wide and latent problems."""
    return float(np.clip(2 * np.sqrt(np.linalg.norm(dual) / np.linalg.norm(x)), 1e-6, 1))


def _next_rho(rho: float, moved: np.ndarray, dual_moved: np.ndarray) -> float:
    """Go half way, in logs, to the value at which estimate and subgradient move equally far."""
    balance = np.linalg.norm(dual_moved) / np.maximum(np.linalg.norm(moved), 1e-150)
    return float(np.clip(np.sqrt(rho * np.clip(balance, rho / 100, rho * 100)), 1e-12, 1e6))
