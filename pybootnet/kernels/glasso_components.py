"""The graphical lasso for one matrix that is large or badly conditioned.

Variables that no covariance above its penalty links are independent (Witten, Friedman and Simon 2011), so each
connected component is scaled to a unit diagonal and solved by itself.
"""

from collections.abc import Iterator

import numpy as np

from pybootnet.kernels.compiler import kernel
from pybootnet.kernels.glasso_conditions import coefficients, feasible, optimality_residual
from pybootnet.kernels.glasso_single import assemble_single, sweep_single
from pybootnet.kernels.linalg import outer
from pybootnet.kernels.sparse_inverse import invert

# Small components share a block of about this size, which spares calls from Python.
SMALLEST_BLOCK = 48
# Ctrl-C is heard between calls.
ROWS_PER_CALL = 256


@kernel
def _label_components(S: np.ndarray, penalty: np.ndarray, labels: np.ndarray) -> None:
    """Replace the labels, all -1, by the first variable of each one's component."""
    pending = np.empty(len(S), np.int64)
    for first in range(len(S)):
        if labels[first] >= 0:
            continue
        labels[first], pending[0], size = first, first, 1
        while size:
            size -= 1
            j = pending[size]
            for k in range(first, len(S)):
                if abs(S[j, k]) > penalty[j, k] and labels[k] < 0:
                    labels[k], pending[size] = first, k
                    size += 1


@kernel
def _gather(
    S: np.ndarray,
    penalty: np.ndarray,
    members: np.ndarray,
    labels: np.ndarray,
    deviations: np.ndarray,
    R: np.ndarray,
    bound: np.ndarray,
) -> None:
    """The block's problem on the scale of correlations. `labels` and `deviations` are those of its members."""
    for a in range(len(members)):
        for c in range(len(members)):
            scale = 1 / (deviations[a] * deviations[c])
            R[a, c] = S[members[a], members[c]] * scale * (labels[a] == labels[c])
            bound[a, c] = penalty[members[a], members[c]] * scale
        R[a, a], bound[a, a] = 1, 0


@kernel
def _scatter(block: np.ndarray, members: np.ndarray, units: np.ndarray, whole: np.ndarray) -> None:
    for a in range(len(members)):
        for c in range(len(members)):
            whole[members[a], members[c]] = block[a, c] * (units[a] * units[c])


def _blocks(labels: np.ndarray) -> Iterator[np.ndarray]:
    """The members of whole components, leaving out variables that stand alone."""
    sizes = np.bincount(labels)
    linked = np.flatnonzero(sizes[labels] > 1)
    linked = linked[np.lexsort([labels[linked], sizes[labels[linked]]])].astype(np.uint64)
    first = 0
    for end in np.sort(sizes[sizes > 1]).cumsum():
        if end - first >= SMALLEST_BLOCK or end == len(linked):
            yield linked[first:end]
            first = end


def solve_by_components(
    S: np.ndarray,
    penalty: np.ndarray,
    start: tuple[np.ndarray, np.ndarray] | None,
    tol: float,
    max_sweeps: int,
    precision: np.ndarray,
    covariance: np.ndarray,
) -> tuple[float, float]:
    """Fill `precision` and `covariance`, which are zero. Returns the log determinant and the residual."""
    S, penalty = (np.require(matrix, float, ("C", "W")) for matrix in (S, penalty))
    variances, labels = S.diagonal(), np.full(len(S), -1)
    _label_components(S, penalty, labels)
    np.fill_diagonal(precision, 1 / variances)
    np.fill_diagonal(covariance, variances)
    log_det, residual = -np.log(variances).sum(), 0.0
    for members in _blocks(labels):
        deviations, shape = np.sqrt(variances[members]), (len(members), len(members))
        R, bound = np.empty(shape), np.empty(shape)
        _gather(S, penalty, members, labels[members], deviations, R, bound)
        if start is None:
            W, B = np.zeros(shape), np.zeros(shape)
        else:
            scale, together = outer(deviations), labels[members, None] == labels[members]
            Theta, Sigma = (matrix.take(members, 0).take(members, 1) * together for matrix in start)
            W, B = Sigma / scale, coefficients(Theta * scale)
        Theta, Sigma, own_log_det, own_residual = _solve_block(R, bound, feasible(R, bound, W), B, tol, max_sweeps)
        _scatter(Theta, members, 1 / deviations, precision)
        _scatter(Sigma, members, deviations, covariance)
        log_det, residual = log_det + own_log_det, max(residual, own_residual)
    return log_det, residual


def _solve_block(
    R: np.ndarray, bound: np.ndarray, W: np.ndarray, B: np.ndarray, tol: float, max_sweeps: int
) -> tuple[np.ndarray, np.ndarray, float, float]:
    p = len(R)
    unexplained = np.where(B.any(), 1 - np.einsum("jk,jk->j", W, B), 1e-3)
    change, target = 0.01, tol
    for remaining in reversed(range(max_sweeps)):
        # Rows must be more accurate than the least unexplained variance, or W may lose definiteness.
        inner_tol = max(0.01 * change * max(unexplained.min(), 1e-4), 1e-15)
        change = max(
            sweep_single(R, bound, W, B, unexplained, first, min(first + ROWS_PER_CALL, p), inner_tol)
            for first in range(0, p, ROWS_PER_CALL)
        )
        if change > target and remaining:
            continue
        precision = np.zeros((p, p))
        assemble_single(B, unexplained, precision)
        covariance, log_det = invert(precision)
        residual = float(optimality_residual(R, bound, precision, covariance))
        if residual <= tol or not change > 1e-14:
            break
        target = change * max(tol / residual, 0.01) / 2
    return precision, covariance, log_det, residual
