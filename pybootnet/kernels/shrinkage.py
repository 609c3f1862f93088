"""Proximal steps of the penalties on several precision matrices at once."""

import numpy as np

from pybootnet.kernels.compiler import allocating_helper, helper

NEWTON_STEPS = 50


@helper
def _soft(value: float, level: float) -> float:
    return value - max(min(value, level), -level)


@helper
def _shrink_together(values: np.ndarray, units: np.ndarray, level: float) -> None:
    """The proximal step of level * |units * values|, in place."""
    norm = dual = widest = 0.0
    for k in range(len(values)):
        norm += (units[k] * values[k]) ** 2
        dual += (values[k] / units[k]) ** 2
        widest = max(widest, units[k] ** 2)
    if dual <= level * level:
        for k in range(len(values)):
            values[k] = 0
        return
    # Newton's method rises to the norm of the result from this bound, which is exact for equal units.
    norm = max(np.sqrt(norm) - level * widest, 0.0)
    for _ in range(NEWTON_STEPS):
        total = slope = 0.0
        for k in range(len(values)):
            reciprocal = 1 / (norm + level * units[k] ** 2)
            term = (units[k] * values[k] * reciprocal) ** 2
            total += term
            slope += term * reciprocal
        norm += max(total * (np.sqrt(total) - 1) / slope, 0.0)
        if total < 1 + 1e-7:
            break
    for k in range(len(values)):
        values[k] *= norm / (norm + level * units[k] ** 2)


@helper
def _fuse_neighbours(values: np.ndarray, level: float) -> None:
    """The proximal step of level * sum |values[k] - values[k - 1]|, in place.

    A run of equal results grows while one value can keep the running sum of residuals within the level.
    """
    first, carried = 0, 0.0
    while first < len(values):
        total, low, high = carried, -np.inf, np.inf
        last = low_at = high_at = first
        value = 0.0
        for k in range(first, len(values)):
            total += values[k]
            slack = level if k + 1 < len(values) else 0.0
            least, most = (total - slack) / (k - first + 1), (total + slack) / (k - first + 1)
            if least > high:
                value, last, carried = high, high_at, -level
                break
            if most < low:
                value, last, carried = low, low_at, level
                break
            if least >= low:
                low, low_at = least, k
            if most <= high:
                high, high_at = most, k
            value, last = least, k
        for k in range(first, last + 1):
            values[k] = value
        first = last + 1


@allocating_helper
def shrink_sparse(
    point: np.ndarray,
    step: float,
    lasso: np.ndarray,
    members: np.ndarray,
    levels: np.ndarray,
    units: np.ndarray,
    fused: bool,
    result: np.ndarray,
) -> None:
    """The proximal step of the lasso plus a group or fused penalty, from the upper triangles of (K, p, p).

    Row l of `members` holds the flat positions of the entries that levels[l] ties together; -1 is no entry.
    """
    K, p, _ = point.shape
    source, bounds, target = point.reshape(-1), lasso.reshape(-1), result.reshape(-1)
    for at in range(len(source)):
        target[at] = _soft(source[at], step * bounds[at])
    values = np.empty(K)
    for row in range(len(members)):
        if levels[row] == 0:
            continue
        # Fusing comes before the lasso's threshold, and group shrinkage after it (Danaher, Wang and Witten 2014).
        if fused:
            for k in range(K):
                values[k] = source[members[row, k]]
            _fuse_neighbours(values, step * levels[row] * units[row, 0])
            for k in range(K):
                target[members[row, k]] = _soft(values[k], step * bounds[members[row, k]])
        else:
            for k in range(K):
                values[k] = target[members[row, k]] if members[row, k] >= 0 else 0.0
            _shrink_together(values, units[row], step * levels[row])
            for k in range(K):
                if members[row, k] >= 0:
                    target[members[row, k]] = values[k]
    for k in range(K):
        for i in range(p):
            for j in range(i):
                result[k, i, j] = result[k, j, i]


@allocating_helper
def from_spectrum(values: np.ndarray, vectors: np.ndarray, result: np.ndarray) -> None:
    """Write the matrix with these eigenvalues, none negative, and these eigenvectors in rows."""
    p = len(values)
    roots = np.empty((p, p))
    for i in range(p):
        for j in range(p):
            roots[i, j] = np.sqrt(values[i]) * vectors[i, j]
    np.dot(roots.T, roots, result)


@allocating_helper
def spectrum(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The eigenvalues, and the eigenvectors in rows."""
    values, vectors = np.linalg.eigh(matrix)
    return values, vectors.T


@allocating_helper
def shrink_low_rank(point: np.ndarray, step: float, costs: np.ndarray, result: np.ndarray) -> None:
    """The proximal step of sum costs[i] L[i, i] over positive semidefinite L."""
    p = len(point)
    for i in range(p):
        for j in range(p):
            result[i, j] = point[i, j]
        result[i, i] -= step * costs[i]
    values, vectors = spectrum(result)
    for i in range(p):
        values[i] = max(values[i], 0.0)
    from_spectrum(values, vectors, result)
