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

    As in lavaan, it covers effects on the predictors too, and uses the expected information without the
    predictors' own covariances. It is zero for an effect that is in the model, or that could not be identified.
    """
    p, size = W.shape
    whole, errors = np.eye(size), S.copy()
    whole[:p], errors[:p], errors[p:, :p] = W, 0, 0
    errors[range(p), range(p)] = np.einsum("ij,jk,ik->i", W, S, W)
    total = np.linalg.inv(whole)
    implied = total @ errors @ total.T
    # A parameter moves the implied covariance along u v' + v u', where u and v are two of these vectors.
    vectors = np.hstack([total, implied])
    vectors = np.hstack([vectors, vectors * (np.arange(size) >= p)[:, None]])
    products = vectors.T @ np.linalg.solve(implied, vectors)

    def information(one: np.ndarray, other: np.ndarray) -> np.ndarray:
        (u, v), (w, z) = one, other
        return products[u, w] * products[v, z] + products[u, z] * products[v, w]

    effects = np.indices((size, size)).reshape(2, -1) + np.array([[0], [size]])
    among_predictors = effects + 2 * size
    free = np.hstack([effects[:, np.flatnonzero(model)], np.tile(np.arange(p), (2, 1))])
    overlap = information(free[..., None], effects) - information(free[..., None], among_predictors)
    own = information(effects, effects) - 2 * information(effects, among_predictors)
    own += information(among_predictors, among_predictors)
    left = own - (overlap * (np.linalg.pinv(information(free[..., None], free), hermitian=True) @ overlap)).sum(axis=0)
    score = (np.linalg.solve(errors, whole @ S) - total.T).ravel()
    testable = (left > np.finfo(float).eps ** (1 / 3)) & ~np.eye(size, dtype=bool).ravel()
    return np.divide(score**2, left, out=np.zeros(size * size), where=testable).reshape(size, size)
