"""The graphical lasso for many small matrices, one in each lane.

Block coordinate descent (Friedman, Hastie and Tibshirani 2008) on matrices with a unit diagonal. S is the
sample matrix, W the fitted covariance and Theta its inverse. Row j of B holds the lasso coefficients of
variable j on the others. All arrays are packed as `lanes` describes.
"""

import functools
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from pybootnet.kernels.compiler import helper, kernel
from pybootnet.kernels.lanes import allocate, any_lane, filled, load, multiply_add, store, where

MAX_PASSES = 40
MAX_SWEEPS = 100
N_ORDERS = 61
FITTED, BETA, TARGET, BOUND = range(4)


@functools.cache
def visiting_orders(p: int) -> np.ndarray:
    """Shuffled orders of the coordinates. One fixed order needs ten times the passes on one-factor data."""
    generator = np.random.RandomState(0)
    return np.array([generator.permutation(p) for _ in range(N_ORDERS)])


@helper
def _add_four_rows(W: np.ndarray, rows: Any, a: Any, b: Any, c: Any, d: Any, scratch: np.ndarray) -> None:
    """Add multiples of four rows of W to the fitted row at once, which spares three stores in four."""
    for i in range(len(W)):
        total = multiply_add(a, load(W, rows[0], i), load(scratch, FITTED, i))
        total = multiply_add(b, load(W, rows[1], i), total)
        total = multiply_add(c, load(W, rows[2], i), total)
        store(scratch, FITTED, i, multiply_add(d, load(W, rows[3], i), total))


@helper
def _update(scratch: np.ndarray, k: int, fitted: Any, moving: Any) -> Any:
    """Soft-threshold coefficient k, and return its step."""
    old, bound = load(scratch, BETA, k), load(scratch, BOUND, k)
    pull = load(scratch, TARGET, k) + old - fitted
    step = where(moving, pull - max(min(pull, bound), 0 - bound) - old, 0)
    store(scratch, BETA, k, old + step)
    return step


@helper
def _descend_once(W: np.ndarray, queue: np.ndarray, size: int, scratch: np.ndarray, moving: Any) -> Any:
    """One pass over the queued coefficients, four at a time. Returns the largest step."""
    moved = filled(W, 0)
    for first in range(0, size, 4):
        i, j, k, m = queue[first], queue[first + 1], queue[first + 2], queue[first + 3]
        a = _update(scratch, i, load(scratch, FITTED, i), moving)
        b = _update(scratch, j, multiply_add(a, load(W, i, j), load(scratch, FITTED, j)), moving)
        fitted = multiply_add(b, load(W, j, k), multiply_add(a, load(W, i, k), load(scratch, FITTED, k)))
        c = _update(scratch, k, fitted, moving)
        fitted = multiply_add(b, load(W, j, m), multiply_add(a, load(W, i, m), load(scratch, FITTED, m)))
        d = _update(scratch, m, multiply_add(c, load(W, k, m), fitted), moving)
        moved = max(max(moved, max(abs(a), abs(b))), max(abs(c), abs(d)))
        _add_four_rows(W, (i, j, k, m), a, b, c, d, scratch)
    return moved


@helper
def sweep(
    S: np.ndarray,
    penalty: np.ndarray,
    level: Any,
    W: np.ndarray,
    B: np.ndarray,
    room: tuple[np.ndarray, np.ndarray, np.ndarray],
    turn: int | np.intp,
    live: Any,
    inner_tol: Any,
) -> Any:
    """Update every row of B and W once in the live lanes, and return each lane's largest move.

    `turn` counts the sweeps, and varies the order. Coefficient j of row j never moves, so it pads the queues.
    """
    p = len(S)
    scratch, orders, lists = room
    queue, wanted = lists[0], lists[1]
    largest = filled(S, 0)
    for j in range(p):
        size = 0
        for k in range(p):
            store(scratch, FITTED, k, 0)
            queue[size] = k
            size += any_lane(load(B, j, k) != 0)
        queue[size] = queue[size + 1] = queue[size + 2] = j
        for first in range(0, size, 4):
            rows = queue[first], queue[first + 1], queue[first + 2], queue[first + 3]
            a, b, c, d = load(B, j, rows[0]), load(B, j, rows[1]), load(B, j, rows[2]), load(B, j, rows[3])
            _add_four_rows(W, rows, a, b, c, d, scratch)
        # A zero that is content now sits this sweep out, whether or not other lanes visit it.
        for k in range(p):
            beta, bound = load(B, j, k), load(penalty, j, k) * level
            awake = (beta != 0) | (abs(load(S, j, k) - load(scratch, FITTED, k)) > bound)
            store(scratch, BETA, k, beta)
            store(scratch, TARGET, k, load(S, j, k))
            store(scratch, BOUND, k, where(awake, bound, np.inf))
            wanted[k] = any_lane(awake & live)
        store(scratch, BOUND, j, np.inf)
        wanted[j] = 0
        moving = live
        for count in range(MAX_PASSES):
            size, order = 0, np.uint64(7 * turn + count + j) % np.uint64(N_ORDERS)
            for position in range(p):
                queue[size] = orders[order, position]
                size += wanted[orders[order, position]]
            queue[size] = queue[size + 1] = queue[size + 2] = j
            moved = _descend_once(W, queue, size, scratch, moving)
            largest = max(largest, moved)
            moving = moved > inner_tol
            if not any_lane(moving):
                break
        store(scratch, FITTED, j, 1)
        for i in range(p):
            old = load(W, j, i)
            step = where(live, load(scratch, FITTED, i) - old, 0)
            new, largest = old + step, max(largest, abs(step))
            store(B, j, i, load(scratch, BETA, i))
            store(W, j, i, new)
            store(W, i, j, new)
    return largest


def sweep_room(p: int, dtype: DTypeLike) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The working memory of `sweep`."""
    return allocate(4, p, dtype=dtype), visiting_orders(p), np.zeros((2, p + 4), np.int64)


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
    room: tuple[np.ndarray, np.ndarray, np.ndarray],
    work: np.ndarray,
    log_det: np.ndarray,
) -> None:
    """Solve each group of problems from the start (W, B). Leaves Theta in B and its exact inverse in W."""
    p = S.shape[1]
    Theta, factor = work[0], work[1]
    for group in range(len(S)):
        change = filled(S, 0.1)
        for j in range(p):
            store(W[group], j, j, 1)
        for turn in range(MAX_SWEEPS):
            live = change > tol
            if not any_lane(live):
                break
            change = sweep(S[group], penalty[group], filled(S, 1), W[group], B[group], room, turn, live, 0.1 * change)
        assemble_precision(W[group], B[group], Theta)
        factorise(Theta, factor, log_det[group])
        _invert(factor, W[group])
        result = B[group]
        for j in range(p):
            for k in range(j + 1):
                store(result, j, k, load(Theta, j, k))
                store(result, k, j, load(Theta, j, k))
