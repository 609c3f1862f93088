"""The inverse of a precision matrix, at a cost that falls with its number of edges.

Variables with few neighbours are eliminated one by one, LAPACK inverts the dense core that is left, and the
eliminated rows follow from their regressions (Takahashi, Fagan and Chin 1973).
"""

import numpy as np

from pybootnet.kernels.compiler import kernel
from pybootnet.kernels.linalg import combine_rows, nonzero_positions

# LAPACK is quicker on a core of this size, or where every variable has this share of the others as neighbours.
SMALL_CORE = 128
DENSE_SHARE = 0.04


@kernel
def _eliminate(matrix: np.ndarray, degrees: np.ndarray, order: np.ndarray) -> int:
    """Eliminate by least degree, and return how many went into `order`. Their rows stay as they were then."""
    p = len(matrix)
    neighbours = np.empty(p, np.uint64)
    for count in range(p):
        j, least = 0, p + 1
        for k in range(p):
            if degrees[k] < least:
                j, least = k, degrees[k]
        if p - count <= SMALL_CORE or least > DENSE_SHARE * (p - count) or not matrix[j, j] > 0:
            return count
        size = nonzero_positions(matrix[j], neighbours)
        for i in neighbours[:size]:
            if i != j:
                for k in neighbours[:size]:
                    degrees[i] += matrix[i, k] == 0
                    matrix[i, k] -= matrix[j, i] * matrix[j, k] / matrix[j, j]
                matrix[i, j] = 0
                degrees[i] -= 1
        order[count], degrees[j] = j, p + 1
    return p


@kernel
def _restore(matrix: np.ndarray, order: np.ndarray, count: int, core_inverse: np.ndarray, inverse: np.ndarray) -> None:
    """Fill the inverse from the lower triangle of the core's. `order` lists `count` eliminated variables, then it."""
    p = len(matrix)
    core = order[count:]
    for a in range(len(core)):
        for c in range(a + 1):
            inverse[core[a], core[c]] = inverse[core[c], core[a]] = core_inverse[a, c]
    neighbours, weights, row = np.empty(p, np.uint64), np.empty(p), np.empty(p)
    for position in range(count - 1, -1, -1):
        j = order[position]
        size = nonzero_positions(matrix[j], neighbours)
        for a in range(size):
            weights[a] = -matrix[j, neighbours[a]] / matrix[j, j]
        # Row j of the inverse is still zero, so it does no harm among its neighbours.
        combine_rows(inverse, neighbours, weights, size, row)
        variance = 1 / matrix[j, j]
        for a in range(size):
            variance += weights[a] * row[neighbours[a]]
        for k in order[position + 1 :]:
            inverse[j, k] = inverse[k, j] = row[k]
        inverse[j, j] = variance


def invert(precision: np.ndarray) -> tuple[np.ndarray, float]:
    """The inverse and the log determinant of a symmetric matrix; both are NaN unless it is positive definite."""
    from scipy.linalg import lapack

    p = len(precision)
    matrix, order, count = precision.copy(), np.arange(p), 0
    if p > SMALL_CORE:
        count = _eliminate(matrix, np.count_nonzero(matrix, axis=1), order)
        order[count:] = np.delete(np.arange(p), order[:count])
    core = matrix.take(order[count:], 0).take(order[count:], 1) if count else matrix
    # LAPACK works in place on the transpose, whose upper triangle is our lower one.
    factor, failed = lapack.dpotrf(core.T, overwrite_a=True, clean=False)
    if failed:
        return np.full((p, p), np.nan), np.nan
    log_det = 2 * np.log(factor.diagonal()).sum() + np.log(matrix.diagonal()[order[:count]]).sum()
    inverse = np.zeros((p, p))
    _restore(matrix, order, count, lapack.dpotri(factor, overwrite_c=True)[0].T, inverse)
    return inverse, float(log_det)
