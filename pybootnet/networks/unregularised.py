"""default="pcor" and "cor": partial or plain correlations, with an optional threshold."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pybootnet.correlation.correlator import Correlations
from pybootnet.correlation.options import CorrelationOptions
from pybootnet.correlation.significance import correlation_pvalues, local_fdr
from pybootnet.data.dataset import Dataset
from pybootnet.errors import InputError, check_choice, check_number
from pybootnet.kernels import multiplicity
from pybootnet.kernels.glasso import fit_structure
from pybootnet.kernels.linalg import partial_correlations, submatrices, symmetrised
from pybootnet.networks.estimator import ONLY_GRAPH, Fits
from pybootnet.networks.from_correlations import CorrelationEstimator, fits_from_precision, node_matrix
from pybootnet.options import number, option
from pybootnet.resampling.batch import Batch

# As in qgraph, an edge goes only if it is more likely than this to be null.
LARGEST_LOCAL_FDR = 0.9
EDGES_FOR_LOCAL_FDR = 200


def _check_threshold(name: str, value: Any) -> str | float:
    if isinstance(value, str):
        return 0.0 if value == "none" else check_choice(name, value, ("sig", "locfdr", *multiplicity.METHODS))
    return 0.0 if value is False else check_number(name, value, 0, 1)


@dataclass(frozen=True, eq=False)
class ThresholdOptions(CorrelationOptions):
    threshold: str | float = option("threshold", 0.0, _check_threshold)
    alpha: float = number("alpha", 0.05, 0, 1, exclusive=True)

    def __post_init__(self) -> None:
        if self.alpha != ThresholdOptions.alpha and (self.threshold == "locfdr" or not isinstance(self.threshold, str)):
            raise InputError("alpha is the level of a significance test. Use threshold='sig', or leave alpha out.")


@dataclass(frozen=True, eq=False)
class PartialOptions(ThresholdOptions):
    adjacency: Any = option("adjacency", None)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.adjacency is not None and self.threshold != 0:
            raise InputError("adjacency fixes which edges are present, so it conflicts with threshold. Give one.")


def _thresholded(weights: np.ndarray, freedom: np.ndarray, options: ThresholdOptions) -> Fits:
    if not isinstance(options.threshold, str):
        return Fits({ONLY_GRAPH: np.where(np.abs(weights) > options.threshold, weights, 0)})
    first, second = np.triu_indices(weights.shape[-1], 1)
    edges = weights[:, first, second]
    if options.threshold == "locfdr":
        rates = np.array([local_fdr(sample) for sample in edges])
        passed, failed = rates <= LARGEST_LOCAL_FDR, np.isnan(rates[:, 0])
        cause = "threshold='locfdr' finds no cluster of edges near zero to call null. Use threshold='BH'."
    else:
        pvalues = correlation_pvalues(edges, freedom[:, None])
        adjusted = multiplicity.adjust_pvalues(pvalues, "none" if options.threshold == "sig" else options.threshold)
        passed, failed = adjusted < options.alpha, freedom <= 0
        cause = "The sample size leaves the significance test no degrees of freedom. Use fewer columns."
    kept = np.zeros(weights.shape, bool)
    kept[:, first, second] = kept[:, second, first] = passed
    failures = dict.fromkeys(np.flatnonzero(failed).tolist(), cause)
    return Fits({ONLY_GRAPH: np.where(kept, weights, 0)}, failures=failures)


class _Unregularised(CorrelationEstimator):
    def __init__(self, data: Dataset, options: ThresholdOptions) -> None:
        super().__init__(data, options)
        self.selects_edges = options.threshold != 0
        pairs = math.comb(len(self.nodes.columns), 2)
        if options.threshold == "locfdr" and pairs < EDGES_FOR_LOCAL_FDR:
            self.cautions.append(
                f"threshold='locfdr' learns from the edges themselves, and {pairs} are few for that: it wants "
                f"{EDGES_FOR_LOCAL_FDR}. Consider threshold='BH'."
            )


class PlainCorrelation(_Unregularised):
    options_type = ThresholdOptions
    needs_inverse = False
    model = None

    def fit_correlations(self, correlations: Correlations, batch: Batch) -> Fits:
        weights = correlations.matrices - np.eye(batch.nodes.shape[1])
        return _thresholded(weights, correlations.n - 2, self.options)


class PartialCorrelation(_Unregularised):
    options_type = PartialOptions

    def __init__(self, data: Dataset, options: PartialOptions) -> None:
        super().__init__(data, options)
        self.edges = None if options.adjacency is None else node_matrix("adjacency", options.adjacency, self.nodes) != 0

    def fit_correlations(self, correlations: Correlations, batch: Batch) -> Fits:
        if self.edges is None:
            weights = partial_correlations(symmetrised(np.linalg.inv(correlations.matrices)))
            return _thresholded(weights, correlations.n - batch.nodes.shape[1], self.options)
        fit = fit_structure(correlations.matrices, submatrices(self.edges, batch.nodes))
        return replace(fits_from_precision(fit.precision, fit.converged), diagnostics={"residual": fit.residual})
