"""The base of estimators that start from a correlation matrix."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from pybootnet.correlation.correlator import Correlations, Correlator
from pybootnet.data.dataset import Dataset
from pybootnet.errors import InputError
from pybootnet.networks.estimator import Estimator, Fits
from pybootnet.resampling.batch import Batch
from pybootnet.resampling.gaussian import GaussianSampler, implied_covariance
from pybootnet.resampling.schemes import Sampler

NOT_CONVERGED = "The graphical lasso did not converge: the data are nearly singular. Leave out redundant columns."


class CorrelationEstimator(Estimator):
    """Subclasses turn a stack of checked correlation matrices into graphs."""

    needs_inverse = True

    def __init__(self, data: Dataset, options: Any) -> None:
        super().__init__(data, options)
        self.correlator = Correlator(data, options, needs_inverse=self.needs_inverse)
        self.cautions += self.correlator.method.cautions

    def fit_correlations(self, correlations: Correlations, batch: Batch) -> Fits:
        raise NotImplementedError

    def fit(self, batch: Batch) -> Fits:
        correlations = self.correlator(batch)
        fits = self.fit_correlations(correlations, batch)
        fits.failures |= correlations.failures
        fits.diagnostics |= {"sampleSize": correlations.n, "repair": correlations.repair}
        if batch.is_original:
            fits.details["corMat"] = correlations.matrices[0]
            if self.options.principal_direction:
                fits.details["signs"] = self.correlator.signs
        return fits

    def cautions_for(self, diagnostics: Mapping[str, np.ndarray]) -> list[str]:
        repair = diagnostics["repair"]
        if not repair.any():
            return []
        which = "The correlation matrix" if len(repair) == 1 else f"In {np.count_nonzero(repair)} replicates the matrix"
        return [f"{which} was not positive definite. The repair changed correlations by up to {repair.max():.2g}."]

    def sampler(self, graph: np.ndarray, intercepts: np.ndarray | None) -> Sampler:
        covariance, correlator = implied_covariance(graph), self.correlator
        gaussian, deviations = GaussianSampler(covariance), np.sqrt(np.diag(covariance))
        # The graph is of the reversed items, and each fit will reverse them again.
        return lambda stream, size: correlator.method.coarsen(gaussian(stream, size) * correlator.signs, deviations)


def node_matrix(name: str, value: Any, data: Dataset) -> np.ndarray:
    """A user's symmetric matrix with a row and a column for each node. A labelled one is aligned by name."""
    names, p = [column.name for column in data.columns], len(data.columns)
    if hasattr(value, "reindex"):
        value = value.rename(index=str, columns=str)
        for order in (names, data.labels):
            if set(value.columns) == set(order):
                value = (
                    value.loc[order, order]
                    if set(value.index) == set(order)
                    else value.set_axis(value.columns).loc[order, order]
                )
                break
    matrix = np.array(value, float)
    if matrix.shape != (p, p) or not np.isfinite(matrix).all() or not np.allclose(matrix, matrix.T):
        raise InputError(f"{name} must be a symmetric {p} x {p} matrix of numbers, with a row for each node.")
    return matrix
