"""default="pcor" and "cor": partial or plain correlations, with an optional threshold."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pybootnet.correlation.correlator import Correlations
from pybootnet.correlation.options import CorrelationOptions
from pybootnet.data.dataset import Dataset
from pybootnet.errors import InputError, check_choice, check_number
from pybootnet.kernels import multiplicity
from pybootnet.kernels.glasso import fit_structure
from pybootnet.kernels.linalg import partial_correlations, submatrices, symmetrised
from pybootnet.networks.estimator import ONLY_GRAPH, Fits
from pybootnet.networks.from_correlations import NOT_CONVERGED, CorrelationEstimator, node_matrix
from pybootnet.options import number, option
from pybootnet.resampling.batch import Batch


def _check_threshold(name: str, value: Any) -> str | float:
    if isinstance(value, str):
        return 0.0 if value == "none" else check_choice(name, value, ("sig", *multiplicity.METHODS))
    return 0.0 if value is False else check_number(name, value, 0, 1)


@dataclass(frozen=True, eq=False)
class ThresholdOptions(CorrelationOptions):
    threshold: str | float = option("threshold", 0.0, _check_threshold)
    alpha: float = number("alpha", 0.05, 0, 1, exclusive=True)

    def __post_init__(self) -> None:
        if self.alpha != ThresholdOptions.alpha and not isinstance(self.threshold, str):
            raise InputError("alpha is the level of a significance test. Add threshold='sig', or leave alpha out.")


@dataclass(frozen=True, eq=False)
class PartialOptions(ThresholdOptions):
    adjacency: Any = option("adjacency", None)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.adjacency is not None and self.threshold != 0:
            raise InputError("adjacency fixes which edges are present, so it conflicts with threshold. Give one.")


def correlation_pvalues(correlations: np.ndarray, freedom: np.ndarray) -> np.ndarray:
    """Two-sided p-values of the t test for a (partial) correlation."""
    from scipy.special import betainc

    return betainc(freedom / 2, 0.5, 1 - correlations**2)


def _thresholded(weights: np.ndarray, freedom: np.ndarray, options: ThresholdOptions) -> Fits:
    if not isinstance(options.threshold, str):
        return Fits({ONLY_GRAPH: np.where(np.abs(weights) > options.threshold, weights, 0)})
    first, second = np.triu_indices(weights.shape[-1], 1)
    pvalues = correlation_pvalues(weights[:, first, second], freedom[:, None])
    adjusted = multiplicity.adjust_pvalues(pvalues, "none" if options.threshold == "sig" else options.threshold)
    kept = np.zeros(weights.shape, bool)
    kept[:, first, second] = kept[:, second, first] = adjusted < options.alpha
    too_few = "The sample size leaves the significance test no degrees of freedom. Use fewer columns."
    return Fits(
        {ONLY_GRAPH: np.where(kept, weights, 0)},
        failures=dict.fromkeys(np.flatnonzero(freedom <= 0).tolist(), too_few),
    )


class PlainCorrelation(CorrelationEstimator):
    options_type = ThresholdOptions
    needs_inverse = False
    model = None

    def __init__(self, data: Dataset, options: ThresholdOptions) -> None:
        super().__init__(data, options)
        self.selects_edges = options.threshold != 0

    def fit_correlations(self, correlations: Correlations, batch: Batch) -> Fits:
        weights = correlations.matrices - np.eye(batch.nodes.shape[1])
        return _thresholded(weights, correlations.n - 2, self.options)


class PartialCorrelation(CorrelationEstimator):
    options_type = PartialOptions

    def __init__(self, data: Dataset, options: PartialOptions) -> None:
        super().__init__(data, options)
        self.selects_edges = options.threshold != 0
        self.edges = None if options.adjacency is None else node_matrix("adjacency", options.adjacency, self.nodes) != 0

    def fit_correlations(self, correlations: Correlations, batch: Batch) -> Fits:
        if self.edges is None:
            weights = partial_correlations(symmetrised(np.linalg.inv(correlations.matrices)))
            return _thresholded(weights, correlations.n - batch.nodes.shape[1], self.options)
        fit = fit_structure(correlations.matrices, submatrices(self.edges, batch.nodes))
        fit.precision[~fit.converged] = np.eye(batch.nodes.shape[1])
        failures = dict.fromkeys(np.flatnonzero(~fit.converged).tolist(), NOT_CONVERGED)
        return Fits(
            {ONLY_GRAPH: partial_correlations(fit.precision)},
            failures=failures,
            diagnostics={"residual": fit.residual},
        )
