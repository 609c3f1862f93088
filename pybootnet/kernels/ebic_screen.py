"""A quick pass down the graphical lasso's path in float32, which brackets the EBIC of every penalty."""

from typing import Any

import numpy as np

from pybootnet.kernels import lanes
from pybootnet.kernels.compiler import helper, kernel
from pybootnet.kernels.glasso_lanes import assemble_precision, factorise, sweep
from pybootnet.kernels.lanes import any_lane, filled, load, multiply_add, store, where

MAX_SWEEPS = 25
# Edge counts rise as the penalty falls, but for the odd edge that leaves again. The pass stops where even a
# perfect fit with this share of the present edges, less a few, would lose.
EDGES_THAT_STAY = 0.9
EDGES_THAT_LEAVE = 3


@helper
def _extrapolate(now: np.ndarray, before: np.ndarray, ratio: Any, keep_signs: bool) -> None:
    """Continue the line from `before` through `now`, which then becomes `before`."""
    for j in range(len(now)):
        for k in range(len(now)):
            value = load(now, j, k)
            guess = multiply_add(ratio, value - load(before, j, k), value)
            store(before, j, k, value)
            store(now, j, k, where(guess * value > 0, guess, 0) if keep_signs else guess)


@helper
def _tally(
    S: np.ndarray, penalty: np.ndarray, level: Any, W: np.ndarray, Theta: np.ndarray, cut: Any, error: Any
) -> tuple[Any, Any, Any, Any]:
    """Apply the cut to Theta. Returns tr(S Theta), the certain and the possible edges, and entries near the cut."""
    trace = certain = possible = near_cut = filled(S, 0)
    for j in range(len(S)):
        diagonal = load(Theta, j, j)
        doubt = error * diagonal
        for k in range(j):
            size = abs(load(Theta, j, k))
            entry = where(size < cut, 0, load(Theta, j, k))
            store(Theta, j, k, entry)
            slack = load(penalty, j, k) * level - abs(load(W, j, k) - load(S, j, k))
            trace = multiply_add(entry + entry, load(S, j, k), trace)
            certain = where(abs(entry) > doubt * load(Theta, k, k), certain + 1, certain)
            possible = where((entry != 0) | ((slack < error) & (cut == 0)), possible + 1, possible)
            near_cut = where((abs(size - cut) < doubt) & (cut > 0), near_cut + 1, near_cut)
        trace += diagonal
    return trace, certain, possible, near_cut


@kernel
def _screen(
    S: np.ndarray,
    penalty: np.ndarray,
    levels: np.ndarray,
    scoring: np.ndarray,
    work: np.ndarray,
    log_det: np.ndarray,
    brackets: np.ndarray,
    tol: float,
    safety: float,
) -> None:
    p = len(S)
    W, B, last_W, last_B, Theta, factor = work[0], work[1], work[2], work[3], work[4], work[5]
    n, edge_cost, cut = load(scoring, 0, 0), load(scoring, 0, 1), load(scoring, 0, 2)
    for j in range(p):
        for k in range(p):
            store(Theta, j, k, load(S, j, k))
            store(W, j, k, j == k)
            store(B, j, k, 0)
    factorise(Theta, factor, log_det[0, 0])
    perfect_fit = n * (p + load(log_det, 0, 0))
    best = filled(S, np.inf)
    live = n > 0
    for step in range(levels.shape[1]):
        level = load(levels, 0, step)
        if step > 0:
            ratio = level / load(levels, 0, step - 1) if step > 1 else filled(S, 0)
            _extrapolate(W, last_W, ratio, step < 0)
            _extrapolate(B, last_B, ratio, step > 0)
        change = filled(S, 0)
        for _ in range(MAX_SWEEPS):
            change = sweep(S, penalty, level, W, B, factor, live, filled(S, tol))
            if not any_lane(change > tol):
                break
        error = safety * max(change, tol / 4)
        assemble_precision(W, B, Theta)
        trace, certain, possible, near_cut = _tally(S, penalty, level, W, Theta, cut, error)
        factorise(Theta, factor, log_det[0, 0])
        misfit = n * (trace - load(log_det, 0, 0))
        margin = n * p * (error * level + 1e-6)
        trusted = (change <= tol) & (near_cut == 0) & (misfit == misfit)
        lowest = where(trusted, misfit - margin + edge_cost * certain, -np.inf)
        store(brackets, 0, step, where(live, lowest, np.inf))
        best = where(live & trusted, min(best, misfit + margin + edge_cost * possible), best)
        floor = perfect_fit - margin + edge_cost * (EDGES_THAT_STAY * certain - EDGES_THAT_LEAVE)
        live = live & (where(trusted & (floor > best), 0, n) > 0)
        if not any_lane(live):
            for rest in range(step + 1, levels.shape[1]):
                store(brackets, 0, rest, np.inf)
            break
    store(brackets, 1, 0, best)


def contenders(
    R: np.ndarray,
    weights: np.ndarray,
    levels: np.ndarray,
    n: np.ndarray,
    edge_cost: np.ndarray,
    cut: np.ndarray,
    tol: float = 3e-4,
    safety: float = 0.75,
) -> np.ndarray:
    """Mark the penalties that could have the lowest EBIC.

    R and the penalty's weights are (problems, p, p), and levels (problems, penalties) in rising order.
    Entries of the precision below `cut` count as zero. A penalty that the pass cannot settle is marked too.
    """
    count, p, _ = R.shape
    # Problems of a like size stop at a like penalty, so they share a group.
    order = np.argsort(n, kind="stable")
    scoring = np.stack([n, edge_cost, cut], axis=-1)
    inputs = [lanes.pack(part[order], np.float32) for part in (R, weights, levels[:, None, ::-1], scoring[:, None])]
    work, log_det = lanes.allocate(6, p, p, dtype=np.float32), lanes.allocate(1, 1, dtype=np.float32)
    brackets = lanes.allocate(len(inputs[0]), 2, levels.shape[1], dtype=np.float32)
    for *group, result in zip(*inputs, brackets, strict=True):
        _screen(*group, work, log_det, result, tol, safety)
    found = lanes.unpack(brackets, count)
    marked = np.empty(levels.shape, bool)
    marked[order] = found[:, 0, ::-1] <= found[:, 1, :1]
    return marked
