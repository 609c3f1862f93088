"""default="EBICglasso": the graphical lasso, with the penalty that minimises the extended BIC."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pybootnet.correlation.correlator import Correlations
from pybootnet.correlation.options import CorrelationOptions
from pybootnet.data.dataset import Dataset
from pybootnet.errors import InputError
from pybootnet.kernels.ebic import cost_per_edge, penalty_path, select_by_ebic
from pybootnet.kernels.glasso import fit_structure
from pybootnet.kernels.linalg import submatrices
from pybootnet.networks.estimator import ONLY_GRAPH, Fits
from pybootnet.networks.from_correlations import CorrelationEstimator, fits_from_precision, node_matrix
from pybootnet.options import Options, count, flag, number, option
from pybootnet.resampling.batch import Batch


@dataclass(frozen=True, eq=False)
class PathOptions(Options):
    gamma: float = number("tuning", 0.5, 0)
    n_penalties: int = count("nlambda", 100, 2)
    smallest_ratio: float = number("lambda_min_ratio", 0.01, 0, 1, exclusive=True)
    threshold: bool = flag("threshold")
    refit: bool = flag("refit")
    penalise_diagonal: bool = flag("penalize_diagonal")
    penalty_weights: Any = option("penalizeMatrix", None)
    count_diagonal: bool = flag("countDiagonal")


@dataclass(frozen=True, eq=False)
class EbicGlassoOptions(PathOptions, CorrelationOptions):
    pass


def penalty_weights(options: PathOptions, data: Dataset) -> np.ndarray | None:
    """The checked penalizeMatrix."""
    if options.penalty_weights is None:
        return None
    weights = node_matrix("penalizeMatrix", options.penalty_weights, data)
    if (weights < 0).any():
        raise InputError("penalizeMatrix has negative entries. Use 0 for an edge that is not penalised.")
    return weights


def fit_ebic_glasso(
    R: np.ndarray,
    n: np.ndarray,
    options: PathOptions,
    weights: np.ndarray | None = None,
    detailed: bool = False,
) -> Fits:
    """Fit a stack of positive definite correlation matrices. `detailed` reports the whole path of the first."""
    p = R.shape[-1]
    levels = penalty_path(R, options.n_penalties, options.smallest_ratio)
    # Janková and van de Geer (2018) give this bound for an entry that is zero in the population.
    cut = np.log(p * (p - 1) / 2) / np.sqrt(n) if options.threshold else None
    best = select_by_ebic(
        R, n, levels, options.gamma,
        weights=weights, cut=cut, penalise_diagonal=options.penalise_diagonal, score_all=detailed,
    )  # fmt: skip
    precision, residual, solved = best.precision, best.residual, best.solved
    if options.refit:
        refit = fit_structure(R, precision != 0)
        precision, residual, solved = refit.precision, refit.residual, solved & refit.converged
    chosen = levels[np.arange(len(R)), best.index]
    fits = fits_from_precision(precision, solved)
    fits.diagnostics = {"optlambda": chosen, "residual": residual}
    if detailed:
        graph, scores = fits.graphs[ONLY_GRAPH][0], best.ebic[0]
        if options.count_diagonal:
            scores = scores + p * cost_per_edge(n[0], p, options.gamma)
        fits.details = {"optnet": graph, "optwi": precision[0], "lambda": levels[0], "ebic": scores}
        fits.remarks = _remarks(graph, chosen[0], levels[0], options)
    return fits


def _remarks(graph: np.ndarray, chosen: float, levels: np.ndarray, options: PathOptions) -> list[str]:
    if not graph.any():
        return ["The empty network fits best. A lower tuning finds more edges, false ones included."]
    remarks = []
    if chosen == levels[0]:
        remarks.append("The smallest penalty was chosen, so the network may not be sparse.")
    if chosen < 0.1 * levels[-1] and not options.threshold:
        remarks.append("The network is dense, so its smallest edges may be false. threshold=True removes most.")
    return remarks


class EbicGlasso(CorrelationEstimator):
    options_type = EbicGlassoOptions
    selects_edges = True

    def __init__(self, data: Dataset, options: EbicGlassoOptions) -> None:
        super().__init__(data, options)
        self.weights = penalty_weights(options, self.nodes)
        self.shrinks_edges = not options.refit

    def fit_correlations(self, correlations: Correlations, batch: Batch) -> Fits:
        weights = None if self.weights is None else submatrices(self.weights, batch.nodes)
        return fit_ebic_glasso(correlations.matrices, correlations.n, self.options, weights, batch.is_original)
