"""Small dense linear algebra over stacks of matrices."""

import numpy as np

from pybootnet.kernels.compiler import helper, kernel


@helper
def cholesky(matrix: np.ndarray, size: int) -> bool:
    """Overwrite the upper triangle of the leading block with U, where U'U is that block.

    Returns False if the block is not positive definite.
    """
    for j in range(size):
        if not matrix[j, j] > 0:
            return False
        scale = 1 / np.sqrt(matrix[j, j])
        for k in range(j, size):
            matrix[j, k] *= scale
        for i in range(j + 1, size):
            factor = matrix[j, i]
            # Unsigned indices spare numba the test for negative ones, which would block vectorisation.
            for k in range(np.uint64(i), np.uint64(size)):
                matrix[i, k] -= factor * matrix[j, k]
    return True


@helper
def cholesky_solve(upper: np.ndarray, vector: np.ndarray, size: int) -> None:
    """Overwrite the vector with the solution of U'U x = vector."""
    for j in range(size):
        vector[j] /= upper[j, j]
        for k in range(j + 1, size):
            vector[k] -= vector[j] * upper[j, k]
    for j in range(size - 1, -1, -1):
        for k in range(j + 1, size):
            vector[j] -= upper[j, k] * vector[k]
        vector[j] /= upper[j, j]


@helper
def nonzero_positions(vector: np.ndarray, positions: np.ndarray) -> int:
    """List where a vector differs from zero, and return the count."""
    size = 0
    for k in range(len(vector)):
        if vector[k] != 0:
            positions[size] = k
            size += 1
    return size


@helper
def combine_rows(matrix: np.ndarray, rows: np.ndarray, weights: np.ndarray, size: int, out: np.ndarray) -> None:
    """Set `out` to the weighted sum of the first `size` rows listed. Taking four at once spares three stores."""
    for k in range(len(out)):
        out[k] = 0
    for first in range(0, size, 4):
        second, third, fourth = min(first + 1, size - 1), min(first + 2, size - 1), min(first + 3, size - 1)
        i, j, m, n = rows[first], rows[second], rows[third], rows[fourth]
        a, b = weights[first], weights[second] * (second > first)
        c, d = weights[third] * (third > second), weights[fourth] * (fourth > third)
        for k in range(len(out)):
            out[k] += (a * matrix[i, k] + b * matrix[j, k]) + (c * matrix[m, k] + d * matrix[n, k])


@kernel
def _factorise_each(stack: np.ndarray, succeeded: np.ndarray) -> None:
    for index in range(len(stack)):
        succeeded[index] = cholesky(stack[index], stack.shape[1])


def eigenvalues_exceed(stack: np.ndarray, floor: float) -> np.ndarray:
    """For each symmetric matrix, whether all its eigenvalues lie above the floor."""
    succeeded = np.empty(len(stack), bool)
    _factorise_each(np.ascontiguousarray(stack - floor * np.eye(stack.shape[-1])), succeeded)
    return succeeded


def diagonals(stack: np.ndarray) -> np.ndarray:
    """A writable view of the diagonal of each matrix."""
    return np.einsum("...ii->...i", stack)


def outer(vectors: np.ndarray) -> np.ndarray:
    """The outer product of each vector with itself."""
    return vectors[..., :, None] * vectors[..., None, :]


def symmetrised(stack: np.ndarray) -> np.ndarray:
    """The mean of each matrix and its transpose."""
    return (stack + stack.swapaxes(-1, -2)) / 2


def to_correlation(covariance: np.ndarray) -> np.ndarray:
    """Scale each matrix to a unit diagonal."""
    correlation = covariance / outer(np.sqrt(diagonals(covariance)))
    diagonals(correlation)[...] = 1
    return correlation


def partial_correlations(precision: np.ndarray) -> np.ndarray:
    """The partial correlations of each precision matrix, with a zero diagonal."""
    weights = to_correlation(precision)
    np.subtract(0.0, weights, out=weights)
    diagonals(weights)[...] = 0
    return weights


def submatrices(stack: np.ndarray, nodes: np.ndarray) -> np.ndarray:
    """The rows and columns nodes[b] of matrix b, or of one matrix shared by all b."""
    rows, columns = nodes[:, :, None], nodes[:, None, :]
    return stack[rows, columns] if stack.ndim == 2 else stack[np.arange(len(stack))[:, None, None], rows, columns]
