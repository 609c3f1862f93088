"""The graphical lasso with its penalty chosen by the extended BIC (Foygel and Drton 2010)."""

from dataclasses import dataclass

import numpy as np

from pybootnet.kernels.ebic_screen import EDGES_THAT_LEAVE, EDGES_THAT_STAY, ebic_floors
from pybootnet.kernels.glasso import LARGEST_IN_LANES, GlassoFit, graphical_lasso
from pybootnet.kernels.linalg import diagonals

# Problems are solved this many matrix entries at a time, which keeps the work in the processor's cache.
ENTRIES_PER_CALL = 40_000
# Beyond this many variables, one call of the screen keeps Ctrl-C waiting, and gains little on a search.
LARGEST_SCREENED = 140
# The search first visits about this many of the penalties.
FIRST_VISITS = 12
# Between two solved penalties, the edges do not dip below this share of the fewer.
EDGES_THAT_STAY_BETWEEN = 0.99


def penalty_path(R: np.ndarray, count: int, smallest_ratio: float) -> np.ndarray:
    """Rising penalties (problems, count), evenly spaced in logs up to each largest absolute correlation."""
    largest = np.abs(R - np.eye(R.shape[-1])).max(axis=(-1, -2))
    return largest[:, None] * np.geomspace(smallest_ratio, 1, count)


def cost_per_edge(n: np.ndarray | float, p: int, gamma: float) -> np.ndarray:
    """What the EBIC charges for one edge."""
    return np.log(n) + 4 * gamma * np.log(p)


def count_edges(precision: np.ndarray) -> np.ndarray:
    """The number of pairs with an entry other than zero."""
    return (np.count_nonzero(precision, axis=(-1, -2)) - np.count_nonzero(diagonals(precision), axis=-1)) // 2


def ebic(S: np.ndarray, precision: np.ndarray, log_det: np.ndarray, n: np.ndarray | float, gamma: float) -> np.ndarray:
    """n (tr(S Theta) - log det Theta) + edges (log n + 4 gamma log p), or inf where that is not defined."""
    misfit = np.einsum("...ij,...ij->...", S, precision) - log_det
    score = n * misfit + count_edges(precision) * cost_per_edge(n, S.shape[-1], gamma)
    return np.where(np.isnan(score), np.inf, score)


@dataclass
class Selection:
    """The winner of each problem."""

    precision: np.ndarray
    index: np.ndarray
    ebic: np.ndarray
    """(problems, penalties); inf where screening ruled a penalty out."""
    residual: np.ndarray
    solved: np.ndarray
    """Whether every contender converged and one had a finite EBIC."""


def select_by_ebic(
    R: np.ndarray,
    n: np.ndarray,
    levels: np.ndarray,
    gamma: float,
    *,
    weights: np.ndarray | None = None,
    cut: np.ndarray | None = None,
    penalise_diagonal: bool = False,
    score_all: bool = False,
) -> Selection:
    """Choose among the penalties `levels` for each correlation matrix; ties go to the smallest.

    `weights` (problems, p, p) multiply the penalty. Entries of the precision below `cut` (problems) become
    zero before scoring. Unless `score_all`, only the penalties that survive screening are solved exactly.
    """
    count, p, _ = R.shape
    weights = np.ones_like(R) if weights is None else weights
    paths = _Paths(R, n, levels, gamma, weights, np.zeros(count) if cut is None else cut, penalise_diagonal)
    score_all = score_all or penalise_diagonal
    if p > (LARGEST_IN_LANES if score_all else LARGEST_SCREENED):
        stride = max(1, levels.shape[1] // FIRST_VISITS)
        for b in range(count):
            # With a cut, the EBIC jumps about too much to be judged from a few levels.
            paths.search(b, 1 if score_all or paths.cut[b] else stride)
    elif score_all:
        paths.solve_marked(np.ones(levels.shape, bool))
    else:
        paths.solve_contenders(ebic_floors(R, weights, levels, n, cost_per_edge(n, p, gamma), paths.cut))
    paths.best.solved &= np.isfinite(paths.best.ebic).any(axis=1)
    return paths.best


@dataclass
class _Paths:
    """The problems of `select_by_ebic`, and the best of the penalties solved so far."""

    R: np.ndarray
    n: np.ndarray
    levels: np.ndarray
    gamma: float
    weights: np.ndarray
    cut: np.ndarray
    penalise_diagonal: bool

    def __post_init__(self) -> None:
        count, scores = len(self.R), np.full(self.levels.shape, np.inf)
        self.best = Selection(
            np.zeros_like(self.R), np.zeros(count, int), scores, np.zeros(count), np.ones(count, bool)
        )

    def solve(self, b: np.ndarray, step: np.ndarray, start: tuple[np.ndarray, np.ndarray] | None = None) -> GlassoFit:
        """Solve and score problems b at these steps."""
        best, S, penalty = self.best, self.R[b], self.weights[b] * self.levels[b, step, None, None]
        fit = graphical_lasso(S + penalty * np.eye(S.shape[-1]) if self.penalise_diagonal else S, penalty, start=start)
        precision, log_det = _apply_cut(fit.precision, self.cut[b]) if self.cut.any() else (fit.precision, fit.log_det)
        best.ebic[b, step] = ebic(S, precision, log_det, self.n[b], self.gamma)
        best.solved[b[~fit.converged]] = False
        leads = best.ebic[b].argmin(axis=1) == step
        best.precision[b[leads]], best.index[b[leads]] = precision[leads], step[leads]
        best.residual[b[leads]] = fit.residual[leads]
        return fit

    def solve_marked(self, marked: np.ndarray) -> None:
        """Solve the marked (problems, penalties), several at a time."""
        problems, steps = (positions[::-1] for positions in np.nonzero(marked))
        per_call = 8 * max(1, ENTRIES_PER_CALL // (8 * self.R[0].size))
        for first in range(0, len(problems), per_call):
            self.solve(problems[first : first + per_call], steps[first : first + per_call])

    def solve_contenders(self, floors: np.ndarray) -> None:
        """Solve each problem where its floor is lowest, then wherever a floor is still under its best.

        A warm start would let the screen, which depends on a problem's neighbours, change its last bits.
        """
        likeliest = floors.argmin(axis=1)[:, None] == np.arange(floors.shape[1])
        self.solve_marked(likeliest)
        self.solve_marked(~likeliest & (floors < np.inf) & (floors <= self.best.ebic.min(axis=1, keepdims=True)))

    def search(self, b: int, stride: int) -> None:
        """Solve a large problem at every `stride`th penalty, then at the others that could still win."""
        p, scores = len(self.R[b]), self.best.ebic[b]
        edge_cost, edges = float(cost_per_edge(self.n[b], p, self.gamma)), np.full(len(scores), -1)
        sign, log_det = np.linalg.slogdet(self.R[b])
        perfect_fit = self.n[b] * (p + log_det) if sign > 0 else -np.inf
        pending = np.union1d(np.arange(0, len(scores), stride), len(scores) - 1)
        while len(pending):
            start = None
            for step in pending[::-1]:
                if stride > 1 and _floors(scores, edges, edge_cost, perfect_fit)[step] > scores.min():
                    continue
                fit = self.solve(np.array([b]), np.array([step]), start)
                start = (fit.precision, fit.covariance) if fit.converged[0] else None
                edges[step] = count_edges(fit.precision[0])
            could_win = (edges < 0) & ~(_floors(scores, edges, edge_cost, perfect_fit) > scores.min())
            runs = np.split(np.arange(len(scores)), np.flatnonzero(np.diff(could_win)) + 1)
            pending = np.array([run[len(run) // 2] for run in runs if could_win[run[0]]])


def _floors(scores: np.ndarray, edges: np.ndarray, edge_cost: float, perfect_fit: float) -> np.ndarray:
    """A floor under the EBIC of each unsolved step (edges < 0), from the solved ones next below and above it.

    The misfit rises with the penalty. Edges fall with it, but for the few that leave again.
    """
    steps, solved = np.arange(len(scores)), np.flatnonzero(edges >= 0)
    if not len(solved) or np.isinf(scores[solved]).any():
        return np.full(len(scores), -np.inf)
    position = np.searchsorted(solved, steps)
    below, above = solved[np.maximum(position - 1, 0)], solved[np.minimum(position, len(solved) - 1)]
    misfit = scores - edge_cost * edges
    # The misfit rises about as the square of the penalty does, which this curve stays under.
    share = ((steps - below) / np.maximum(above - below, 1)) ** 2
    between = misfit[below] + share * (misfit[above] - misfit[below])
    between += edge_cost * (EDGES_THAT_STAY_BETWEEN * np.minimum(edges[below], edges[above]) - EDGES_THAT_LEAVE)
    beyond = perfect_fit + edge_cost * (EDGES_THAT_STAY * edges[above] - EDGES_THAT_LEAVE)
    return np.where(position > 0, between, beyond)


def _apply_cut(precision: np.ndarray, cut: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    small = (np.abs(precision) < cut[:, None, None]) & ~np.eye(precision.shape[-1], dtype=bool)
    kept = np.where(small | np.isnan(precision), 0, precision)
    with np.errstate(invalid="ignore", divide="ignore"):
        return kept, np.log(np.linalg.eigvalsh(kept)).sum(axis=-1)
