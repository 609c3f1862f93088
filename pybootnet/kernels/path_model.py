"""Maximum likelihood for path models with independent errors, in which effects may form cycles.

S is the covariance of p outcomes followed by the predictors. Row i of a model marks the causes of outcome i,
and row i of W holds 1 for the outcome itself and minus the coefficients, so that W times the data is the errors.
"""

import numpy as np

from pybootnet.kernels.compiler import helper, kernel
from pybootnet.kernels.linalg import cholesky, cholesky_solve

TOLERANCE = 1e-9
MAX_SWEEPS = 20_000


@helper
def _factorise_equations(S: np.ndarray, model: np.ndarray, members: np.ndarray, factors: np.ndarray) -> None:
    """List each equation's variables, its outcome first and their count last, and factorise their covariance."""
    for i in range(len(model)):
        members[i, 0], size = i, 1
        for j in range(len(S)):
            if model[i, j]:
                members[i, size] = j
                size += 1
        members[i, -1] = size
        for a in range(size):
            for b in range(size):
                factors[i, a, b] = S[members[i, a], members[i, b]]
        cholesky(factors[i], size)


@helper
def _update_equation(
    i: int, members: np.ndarray, factor: np.ndarray, W: np.ndarray, inverse: np.ndarray, room: np.ndarray
) -> tuple[float, float, float]:
    """Maximise over row i of W. Returns the largest step, the change in log |det W| and the error variance.

    The determinant is linear in the row, with column i of the inverse as its slope, so the best row is
    proportional to that column solved against the covariance (Drton, Fox and Wang 2019).
    """
    p, size, row, shift = len(W), members[-1], room[0], room[1]
    for a in range(size):
        row[a] = inverse[members[a], i] if members[a] < p else 0.0
    cholesky_solve(factor, row, size)
    largest, ratio = 0.0, 1.0
    for k in range(p):
        shift[k] = 0
    for a in range(1, size):
        j = members[a]
        step = row[a] / row[0] - W[i, j]
        W[i, j] += step
        largest = max(largest, abs(step))
        for k in range(p if j < p else 0):
            shift[k] += step * inverse[j, k]
    ratio += shift[i]
    for j in range(p):
        entry = inverse[j, i] / ratio
        for k in range(p):
            inverse[j, k] -= entry * shift[k]
    return largest, np.log(abs(ratio)), ratio / row[0]


@kernel
def _descend(
    S: np.ndarray,
    models: np.ndarray,
    W: np.ndarray,
    inverses: np.ndarray,
    members: np.ndarray,
    factors: np.ndarray,
    room: np.ndarray,
    out: np.ndarray,
) -> None:
    for m in range(len(models)):
        _factorise_equations(S, models[m], members, factors)
        log_det = 0.0
        for _ in range(MAX_SWEEPS):
            largest, misfit = 0.0, 0.0
            for i in range(W.shape[1]):
                step, change, variance = _update_equation(i, members[i], factors[i], W[m], inverses[m], room)
                largest, log_det, misfit = max(largest, step), log_det + change, misfit + np.log(variance)
            out[0, m], out[1, m] = misfit - 2 * log_det, largest
            if not largest > TOLERANCE:
                break


def fit_path_models(S: np.ndarray, models: np.ndarray, start: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Fit models (count, p, variables) that all contain the one whose W is `start`.

    Returns each W, its misfit (-2 / n times the log likelihood, up to a constant) and its last step.
    """
    count, p, size = models.shape
    W, inverses = np.tile(start, (count, 1, 1)), np.tile(np.linalg.inv(start[:, :p]), (count, 1, 1))
    room, out = (
        (np.empty((p, size + 1), np.int64), np.empty((p, size, size)), np.empty((2, size))),
        np.empty((2, count)),
    )
    _descend(np.ascontiguousarray(S), models, W, inverses, *room, out)
    misfit = out[0] - 2 * np.linalg.slogdet(start[:, :p])[1]
    return W, np.where(np.isfinite(misfit), misfit, np.inf), out[1]


def score_tests(S: np.ndarray, model: np.ndarray, W: np.ndarray) -> np.ndarray:
    """The modification index, divided by n, of the effect of each variable (column) on each other (row).

    As in lavaan, it uses the expected information, and covers effects on the predictors, whose covariance stays
    fixed. It is zero for an effect that is in the model already, or that could not be identified.
    """
    p, size = W.shape
    whole, errors = np.eye(size), S.copy()
    whole[:p], errors[:p], errors[p:, :p] = W, 0, 0
    errors[range(p), range(p)] = np.einsum("ij,jk,ik->i", W, S, W)
    total, weights = np.linalg.inv(whole), np.linalg.inv(errors)
    implied = total @ errors @ total.T

    def information(i: np.ndarray, j: np.ndarray, k: np.ndarray, m: np.ndarray) -> np.ndarray:
        """Between the effects j -> i and m -> k, given that the outcomes' error variances are estimated too."""
        shared = 2 * ((i == k) & (i < p)) * total[j, i] * total[m, i]
        return total[j, k] * total[m, i] + weights[i, k] * implied[j, m] - shared

    (targets, sources), free = np.indices((size, size)).reshape(2, -1), np.nonzero(model)
    overlap = information(free[0][:, None], free[1][:, None], targets, sources)
    explained = overlap * (np.linalg.pinv(overlap[:, free[0] * size + free[1]], hermitian=True) @ overlap)
    left = information(targets, sources, targets, sources) - explained.sum(axis=0)
    score = (weights @ whole @ S - total.T).ravel()
    testable = (left > np.finfo(float).eps ** (1 / 3)) & (targets != sources)
    return np.divide(score**2, left, out=np.zeros(size * size), where=testable).reshape(size, size)
