"""default="ggmModSelect": the unregularised Gaussian graphical model with the best information criterion."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pybootnet.correlation.correlator import Correlations
from pybootnet.correlation.options import CorrelationOptions
from pybootnet.data.dataset import Dataset
from pybootnet.errors import InputError, check_choice
from pybootnet.kernels.ebic import cost_per_edge, count_edges, penalty_path
from pybootnet.kernels.edge_search import search_edges
from pybootnet.kernels.glasso import fit_structure
from pybootnet.kernels.glasso_path import follow_path, misfit
from pybootnet.kernels.linalg import submatrices
from pybootnet.networks.estimator import Fits
from pybootnet.networks.from_correlations import CorrelationEstimator, fits_from_precision, node_matrix
from pybootnet.options import Options, choice, count, flag, number, option
from pybootnet.resampling.batch import Batch

# qgraph fixes the path that gives the starting model.
PENALTIES, SMALLEST_RATIO = 100, 0.01


def _check_start(name: str, value: Any) -> Any:
    return check_choice(name, value, ("glasso", "empty", "full")) if isinstance(value, str) else value


@dataclass(frozen=True, eq=False)
class SearchOptions(Options):
    gamma: float = number("tuning", 0.0, 0)
    start: Any = option("start", "glasso", _check_start)
    stepwise: bool = flag("stepwise", True)
    consider: str = choice("considerPerStep", "subset", "all")
    criterion: str = choice("criterion", "ebic", "bic", "bic2", "aic.ll")
    # Scripts for R often set it. It changes no result, and bootnet too fits each network on one core.
    cores: int = count("nCores", 1)

    def __post_init__(self) -> None:
        if self.gamma and self.criterion != "ebic":
            raise InputError(f"criterion={self.criterion!r} has no tuning parameter. Use 'ebic', or leave it out.")
        if self.consider != "subset" and not self.stepwise:
            raise InputError("considerPerStep has no effect with stepwise=False. Leave it out.")

    def cost_per_parameter(self, n: np.ndarray, p: int) -> np.ndarray:
        if self.criterion == "aic.ll":
            return np.full(len(n), 2.0)
        return cost_per_edge((n + 2) / 24 if self.criterion == "bic2" else n, p, self.gamma)


@dataclass(frozen=True, eq=False)
class ModelSearchOptions(SearchOptions, CorrelationOptions):
    pass


def given_start(options: SearchOptions, data: Dataset) -> np.ndarray | None:
    """The edges from which the search starts; None if the graphical lasso is to find them."""
    if not isinstance(options.start, str):
        return node_matrix("start", options.start, data) != 0
    return None if options.start == "glasso" else np.full((len(data.columns),) * 2, options.start == "full")


def _best_on_path(R: np.ndarray, price: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of the graphs on the graphical lasso's path, the one whose refit scores best; and whether all converged."""
    levels = penalty_path(R, PENALTIES, SMALLEST_RATIO)
    perfect_fit = np.linalg.slogdet(R)[1]
    best, previous = np.zeros(R.shape, bool), np.zeros(R.shape, bool)
    lowest, solved = np.full(len(R), np.inf), np.ones(len(R), bool)
    for fit in follow_path(R, levels.T[::-1, :, None, None]):
        edges, charge = fit.precision != 0, price * count_edges(fit.precision)
        open_ = np.flatnonzero((edges != previous).any(axis=(1, 2)) & (perfect_fit + charge < lowest))
        previous = edges
        solved &= fit.converged
        if open_.size:
            refit = fit_structure(R[open_], edges[open_])
            solved[open_] &= refit.converged
            scores = charge[open_] - refit.log_det
            leads = scores < lowest[open_]
            best[open_[leads]], lowest[open_[leads]] = edges[open_[leads]], scores[leads]
    return best, solved


def fit_model_search(R: np.ndarray, n: np.ndarray, options: SearchOptions, start: np.ndarray | None) -> Fits:
    """Fit a stack of positive definite correlation matrices. `start` holds the first edges of each, if given."""
    p = R.shape[-1]
    cost = options.cost_per_parameter(n, p)
    edges, solved = _best_on_path(R, cost / n) if start is None else (start, np.ones(len(R), bool))
    edges = np.ascontiguousarray(edges & ~np.eye(p, dtype=bool))
    fit, steps = fit_structure(R, edges), np.zeros(len(R), int)
    if options.stepwise:
        # qgraph rescales the starting model by (n - 1) / n but not its rivals, which gives it this small lead.
        lead = -p * (np.log1p(-1 / n) + 1 / n)
        for b in np.flatnonzero(solved & fit.converged):
            S, W, narrow = np.ascontiguousarray(R[b]), fit.covariance[b].copy(), options.consider == "subset"
            steps[b] = search_edges(S, edges[b], W, cost[b] / n[b], narrow=narrow, first_gain=lead[b])
        solved &= fit.converged
        fit = fit_structure(R, edges)
    fits = fits_from_precision(fit.precision, solved & fit.converged)
    deviance = n * (misfit(R, fit) + p * np.log(2 * np.pi * (n - 1) / n))
    criterion = deviance + cost * (p + count_edges(edges))
    fits.diagnostics = {"criterion": criterion, "steps": steps, "residual": fit.residual}
    return fits


class ModelSearch(CorrelationEstimator):
    options_type = ModelSearchOptions
    selects_edges = True

    def __init__(self, data: Dataset, options: ModelSearchOptions) -> None:
        super().__init__(data, options)
        self.start = given_start(options, self.nodes)
        self.largest_chunk = min(self.largest_chunk, 64 if len(self.nodes.columns) <= 25 and self.start is None else 8)

    def fit_correlations(self, correlations: Correlations, batch: Batch) -> Fits:
        start = None if self.start is None else submatrices(self.start, batch.nodes)
        return fit_model_search(correlations.matrices, correlations.n, self.options, start)
