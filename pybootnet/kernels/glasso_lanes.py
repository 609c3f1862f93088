"""The graphical lasso for many small matrices, one in each lane.

Block coordinate descent (Friedman, Hastie and Tibshirani 2008) on matrices with a unit diagonal. S is the
sample matrix, W the fitted covariance and Theta its inverse. Row j of B holds the lasso coefficients of
variable j on the others. All arrays are packed as `lanes` describes.
"""

from typing import Any

import numpy as np

from pybootnet.kernels.compiler import helper, kernel
from pybootnet.kernels.lanes import any_lane, filled, load, multiply_add, store, where

MAX_PASSES = 30
MAX_SWEEPS = 150


@helper
def sweep(
    S: np.ndarray,
    penalty: np.ndarray,
    level: Any,
    W: np.ndarray,
    B: np.ndarray,
    fitted: np.ndarray,
    live: Any,
    inner_tol: Any,
) -> Any:
    """Update every row of B and W once in the live lanes, and return each lane's largest move."""
    p = len(S)
    largest = filled(S, 0)
    for j in range(p):
        for i in range(p):
            store(fitted, 0, i, 0)
        for k in range(p):
            coefficient = load(B, j, k)
            if any_lane(coefficient != 0):
                for i in range(p):
                    store(fitted, 0, i, multiply_add(coefficient, load(W, k, i), load(fitted, 0, i)))
        moving = live
        for _ in range(MAX_PASSES):
            moved = filled(S, 0)
            for k in range(p):
                if k == j:
                    continue
                old = load(B, j, k)
                pull = load(S, j, k) + old - load(fitted, 0, k)
                bound = load(penalty, j, k) * level
                new = where(moving, pull - max(min(pull, bound), 0 - bound), old)
                step = new - old
                if any_lane(step != 0):
                    store(B, j, k, new)
                    moved = max(moved, abs(step))
                    for i in range(p):
                        store(fitted, 0, i, multiply_add(step, load(W, k, i), load(fitted, 0, i)))
            largest = max(largest, moved)
            moving = moved > inner_tol
            if not any_lane(moving):
                break
        store(fitted, 0, j, 1)
        for i in range(p):
            old = load(W, j, i)
            new = where(live, load(fitted, 0, i), old)
            largest = max(largest, abs(new - old))
            store(W, j, i, new)
            store(W, i, j, new)
    return largest


@helper
def assemble_precision(W: np.ndarray, B: np.ndarray, Theta: np.ndarray) -> None:
    """Fill the lower triangle of Theta. An entry is zero if either of its two coefficients is."""
    p = len(W)
    for j in range(p):
        explained = filled(W, 0)
        for k in range(p):
            explained = multiply_add(load(W, j, k), load(B, j, k), explained)
        diagonal = 1 / (1 - explained)
        store(Theta, j, j, diagonal)
        for k in range(j):
            one, other = load(B, j, k) * diagonal, load(B, k, j) * load(Theta, k, k)
            store(Theta, j, k, where(one * other > 0, -0.5 * (one + other), 0))


@helper
def factorise(Theta: np.ndarray, factor: np.ndarray, log_det: np.ndarray) -> None:
    """Write Theta as L D L', and its log determinant (NaN unless positive definite) to log_det[lane].

    `factor` gets L below the diagonal, 1 / D on it and D L' above it.
    """
    p = len(Theta)
    for j in range(p):
        for i in range(j, p):
            entry = filled(Theta, 0)
            for k in range(j):
                entry = multiply_add(load(factor, j, k), load(factor, k, i), entry)
            store(factor, j, i, load(Theta, i, j) - entry)
        pivot = load(factor, j, j)
        reciprocal = where(pivot > 0, 1 / pivot, np.nan)
        store(factor, j, j, reciprocal)
        for i in range(j + 1, p):
            store(factor, i, j, load(factor, j, i) * reciprocal)
    for lane in range(len(log_det)):
        product = 1.0
        for j in range(p):
            product *= factor[j, j, lane]
        log_det[lane] = -np.log(product)


@helper
def _invert(factor: np.ndarray, inverse: np.ndarray) -> None:
    p = len(factor)
    for j in range(p - 1, -1, -1):
        for i in range(p - 1, j - 1, -1):
            entry = filled(factor, 0)
            for k in range(j + 1, p):
                entry = multiply_add(load(factor, k, j), load(inverse, i, k), entry)
            entry = load(factor, j, j) - entry if i == j else 0 - entry
            store(inverse, i, j, entry)
            store(inverse, j, i, entry)


@kernel
def descend_in_lanes(
    S: np.ndarray,
    penalty: np.ndarray,
    W: np.ndarray,
    B: np.ndarray,
    tol: float,
    work: np.ndarray,
    log_det: np.ndarray,
) -> None:
    """Solve each group of problems from the start (W, B). Leaves Theta in B and its exact inverse in W."""
    p = S.shape[1]
    Theta, factor = work[0], work[1]
    for group in range(len(S)):
        change = filled(S, 0.1)
        for _ in range(MAX_SWEEPS):
            live = change > tol
            if not any_lane(live):
                break
            change = sweep(S[group], penalty[group], filled(S, 1), W[group], B[group], factor, live, 0.2 * change)
        assemble_precision(W[group], B[group], Theta)
        factorise(Theta, factor, log_det[group])
        _invert(factor, W[group])
        result = B[group]
        for j in range(p):
            for k in range(j + 1):
                store(result, j, k, load(Theta, j, k))
                store(result, k, j, load(Theta, j, k))
