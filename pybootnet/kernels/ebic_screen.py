"""Two quick passes down the graphical lasso's path in float32, which bracket the EBIC of every penalty."""

from typing import Any

import numpy as np

from pybootnet.kernels import lanes
from pybootnet.kernels.compiler import helper, kernel
from pybootnet.kernels.glasso_lanes import assemble_precision, factorise, sweep, sweep_room
from pybootnet.kernels.lanes import any_lane, filled, load, multiply_add, store, where

MAX_SWEEPS = 25
# The coarse pass visits levels about this far apart; the fine pass visits all that it leaves in the running.
COARSE_RATIO = 0.8
# Sweeps end when nothing moves by this share of the level, or of LARGEST_SCALE if that is less.
COARSE_PRECISION, FINE_PRECISION = 0.08, 0.01
LARGEST_SCALE = 0.1
SMALLEST_LEVEL = 1e-9
# The error left in any entry, as a share of the last sweep's largest move times the mean variance inflation:
# the more the items overlap, the slower the sweeps converge.
SAFETY = 0.35
# In units of the EBIC. It covers large penalties on few rows, and costs little beside the price of one edge.
LEAST_MARGIN = 0.1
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
            entry = load(Theta, j, k) - where(size < cut, load(Theta, j, k), 0)
            store(Theta, j, k, entry)
            slack = load(penalty, j, k) * level - abs(load(W, j, k) - load(S, j, k))
            trace = multiply_add(entry + entry, load(S, j, k), trace)
            certain = where(abs(entry) > doubt * load(Theta, k, k), certain + 1, certain)
            possible = where((entry != 0) | ((slack < error) & (cut == 0)), possible + 1, possible)
            near_cut = where((abs(size - cut) < doubt) & (cut > 0), near_cut + 1, near_cut)
        trace += diagonal
    return trace, certain, possible, near_cut


@kernel
def _descend_path(
    S: np.ndarray,
    penalty: np.ndarray,
    levels: np.ndarray,
    scoring: np.ndarray,
    precision: float,
    room: tuple[np.ndarray, np.ndarray, np.ndarray],
    work: np.ndarray,
    log_det: np.ndarray,
    found: np.ndarray,
) -> None:
    """Follow falling levels, each to `precision` times its size, until no later one can win.

    `levels` has a second row: a floor under the EBIC of that level and all later ones.
    `found` gets, for each level, a floor under the misfit, the certain edges and a ceiling on the EBIC.
    """
    p = len(S)
    W, B, last_W, last_B, Theta, factor = work[0], work[1], work[2], work[3], work[4], work[5]
    n, edge_cost, cut, largest_level = (
        load(scoring, 0, 0),
        load(scoring, 0, 1),
        load(scoring, 0, 2),
        load(scoring, 0, 3),
    )
    shrinkage = 1 - load(levels, 0, 0) / largest_level
    for j in range(p):
        for k in range(p):
            store(W, j, k, load(S, j, k) * shrinkage)
            store(B, j, k, 0)
            store(last_W, j, k, 0)
            store(last_B, j, k, 0)
        store(W, j, j, 1)
    factorise(S, factor, log_det[0, 0])
    perfect_fit = n * (p + load(log_det, 0, 0))
    best, floor = filled(S, np.inf), filled(S, -np.inf)
    live, turn = n > 0, np.intp(0)
    for step in range(levels.shape[1]):
        level = load(levels, 0, step)
        live = live & (level > 0) & (max(floor, load(levels, 1, step)) <= best)
        if not any_lane(live):
            return
        if step > 0:
            above = load(levels, 0, step - 1)
            ratio = where(live, (above - level) / (load(levels, 0, step - 2) - above), 0) if step > 1 else filled(S, 0)
            _extrapolate(W, last_W, ratio, step < 0)
            _extrapolate(B, last_B, ratio, step > 0)
        tol = change = precision * min(level, LARGEST_SCALE)
        for _ in range(MAX_SWEEPS):
            change = sweep(S, penalty, level, W, B, room, turn, live, tol)
            turn += 1
            if not any_lane(change > tol):
                break
        assemble_precision(W, B, Theta)
        inflation = filled(S, 0)
        for j in range(p):
            inflation += load(Theta, j, j) / p
        error = SAFETY * max(change, tol / 4) * inflation
        trace, certain, possible, near_cut = _tally(S, penalty, level, W, Theta, cut, error)
        factorise(Theta, factor, log_det[0, 0])
        misfit = n * (trace - load(log_det, 0, 0))
        # An error in W reaches Theta through two factors of Theta, and rounding grows alike.
        margin = LEAST_MARGIN + n * inflation * (error * level * trace + inflation * p * 1e-6)
        trusted = (change <= tol) & (near_cut == 0) & (misfit == misfit)
        ceiling = where(live & trusted, misfit + margin + edge_cost * possible, np.inf)
        store(found, 0, step, where(live, where(trusted, misfit - margin, -np.inf), np.inf))
        store(found, 1, step, where(trusted, certain, 0))
        store(found, 2, step, ceiling)
        best = min(best, ceiling)
        staying = EDGES_THAT_STAY * certain - EDGES_THAT_LEAVE
        floor = where(trusted & (perfect_fit == perfect_fit), perfect_fit - margin + edge_cost * staying, -np.inf)


def _bracket(
    R: np.ndarray, weights: np.ndarray, levels: np.ndarray, floors: np.ndarray, scoring: np.ndarray, precision: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The three results of `_descend_path`, each shaped like the levels. A level not reached has an infinite misfit.

    `floors` are known to lie under the levels' EBIC. Levels of zero pad a short path.
    """
    count, p, _ = R.shape
    path = np.stack([levels, np.minimum.accumulate(floors[:, ::-1], axis=1)[:, ::-1]], axis=1)
    # Problems that take a like number of steps share a group.
    order = np.lexsort([scoring[:, 0], np.count_nonzero(levels, axis=1)])
    inputs = [lanes.pack(part[order], np.float32) for part in (R, weights, path, scoring[:, None])]
    work, log_det = lanes.allocate(6, p, p, dtype=np.float32), lanes.allocate(1, 1, dtype=np.float32)
    room, found = sweep_room(p, np.float32), lanes.allocate(len(inputs[0]), 3, levels.shape[1], dtype=np.float32)
    found[:] = np.inf
    for *group, result in zip(*inputs, found, strict=True):
        _descend_path(*group, precision, room, work, log_det, result)
    misfit, certain, ceiling = lanes.unpack(found, count)[np.argsort(order)].astype(float).swapaxes(0, 1)
    return misfit, certain, ceiling


def _coarse_floors(R: np.ndarray, weights: np.ndarray, levels: np.ndarray, scoring: np.ndarray) -> np.ndarray:
    """Visit every few of the falling levels, and put a floor under each, visited or between; inf if it cannot win."""
    steps = np.arange(levels.shape[1])
    stride = max(1, round(np.log(COARSE_RATIO) / np.log(levels[0, 1] / levels[0, 0])))
    visited = np.union1d(steps[::stride], steps[-1])
    unknown = np.full((len(R), len(visited)), -np.inf)
    misfit, certain, ceiling = _bracket(R, weights, levels[:, visited], unknown, scoring, COARSE_PRECISION)
    below = np.searchsorted(visited, steps)
    above = np.where(visited[below] == steps, below, below - 1)
    # The misfit rises with the level about as its square does, which this curve stays under.
    share = ((visited[below] - steps) / np.maximum(visited[below] - visited[above], 1)) ** 2
    with np.errstate(invalid="ignore"):
        rise = np.nan_to_num(share * (misfit[:, above] - misfit[:, below]), nan=0, posinf=0, neginf=0)
        edges = np.minimum(certain[:, above], certain[:, below]) - EDGES_THAT_LEAVE * (above != below)
        floor = misfit[:, below] + rise + scoring[:, 1:2] * edges
    return _unless_beaten(floor, ceiling)


def _unless_beaten(floors: np.ndarray, ceilings: np.ndarray) -> np.ndarray:
    return np.where(floors <= ceilings.min(axis=1, keepdims=True), floors, np.inf)


def ebic_floors(
    R: np.ndarray, weights: np.ndarray, levels: np.ndarray, n: np.ndarray, edge_cost: np.ndarray, cut: np.ndarray
) -> np.ndarray:
    """A floor under the EBIC of each penalty that could have the lowest, and inf for the others.

    R and the penalty's weights are (problems, p, p), and levels (problems, penalties) rise geometrically.
    Entries of the precision below `cut` count as zero. A penalty that the passes cannot settle gets -inf.
    """
    falling = np.maximum(levels[:, ::-1], SMALLEST_LEVEL * np.linspace(2, 1, levels.shape[1]))
    scoring = np.stack([n, edge_cost, cut, falling[:, 0]], axis=-1)
    # With a cut, the EBIC jumps about too much to be judged from a few levels.
    coarse = np.full(levels.shape, -np.inf) if cut.any() else _coarse_floors(R, weights, falling, scoring)
    promising = coarse < np.inf
    first, last = promising.argmax(axis=1), levels.shape[1] - 1 - promising[:, ::-1].argmax(axis=1)
    steps = first[:, None] + np.arange((last - first).max() + 1)
    problems, offsets = np.nonzero(steps <= last[:, None])
    on_path = problems, steps[problems, offsets]
    window, known = np.zeros(steps.shape), np.full(steps.shape, np.inf)
    window[problems, offsets], known[problems, offsets] = falling[on_path], coarse[on_path]
    # Edges in doubt grow with the number of pairs, and each may cost an exact solution.
    precision = FINE_PRECISION * min(1, (25 / R.shape[1]) ** 2)
    misfit, certain, ceiling = _bracket(R, weights, window, known, scoring, precision)
    floors = np.full(levels.shape, np.inf)
    floors[on_path] = _unless_beaten(misfit + edge_cost[:, None] * certain, ceiling)[problems, offsets]
    return floors[:, ::-1]
