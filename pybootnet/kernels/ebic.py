"""The graphical lasso with its penalty chosen by the extended BIC (Foygel and Drton 2010)."""

from dataclasses import dataclass

import numpy as np

from pybootnet.kernels.ebic_screen import contenders
from pybootnet.kernels.glasso import LARGEST_IN_LANES, graphical_lasso
from pybootnet.kernels.linalg import diagonals

# Problems are solved this many matrix entries at a time, which keeps the work in the processor's cache.
ENTRIES_PER_CALL = 40_000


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
    cut = np.zeros(count) if cut is None else cut
    if score_all or penalise_diagonal or p > LARGEST_IN_LANES:
        marked = np.ones(levels.shape, bool)
    else:
        marked = contenders(R, weights, levels, n, cost_per_edge(n, p, gamma), cut)
    best = Selection(
        np.zeros_like(R),
        np.zeros(count, int),
        np.full(levels.shape, np.inf),
        np.zeros(count),
        np.ones(count, bool),
    )
    problems, steps = (positions[::-1] for positions in np.nonzero(marked))
    per_call = 8 * max(1, ENTRIES_PER_CALL // (8 * p * p)) if p <= LARGEST_IN_LANES else 1
    start = None
    for first in range(0, len(problems), per_call):
        b, step = problems[first : first + per_call], steps[first : first + per_call]
        S, penalty = R[b], weights[b] * levels[b, step, None, None]
        fit = graphical_lasso(S + penalty * np.eye(p) if penalise_diagonal else S, penalty, start=start)
        # A large matrix is solved one penalty at a time, each starting from the one above.
        start = (fit.precision, fit.covariance) if per_call == 1 and step[0] > 0 and fit.converged[0] else None
        precision, log_det = _apply_cut(fit.precision, cut[b]) if cut.any() else (fit.precision, fit.log_det)
        best.ebic[b, step] = ebic(S, precision, log_det, n[b], gamma)
        best.solved[b[~fit.converged]] = False
        leads = best.ebic[b].argmin(axis=1) == step
        best.precision[b[leads]], best.index[b[leads]] = precision[leads], step[leads]
        best.residual[b[leads]] = fit.residual[leads]
    best.solved &= np.isfinite(best.ebic).any(axis=1)
    return best


def _apply_cut(precision: np.ndarray, cut: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    small = (np.abs(precision) < cut[:, None, None]) & ~np.eye(precision.shape[-1], dtype=bool)
    kept = np.where(small | np.isnan(precision), 0, precision)
    with np.errstate(invalid="ignore", divide="ignore"):
        return kept, np.log(np.linalg.eigvalsh(kept)).sum(axis=-1)
