"""The base of estimators that start from a correlation matrix."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from pybootnet.correlation.correlator import Correlations, Correlator
from pybootnet.correlation.definiteness import repair_cautions
from pybootnet.correlation.roles import assign_roles
from pybootnet.data.dataset import Dataset
from pybootnet.errors import InputError, listing
from pybootnet.kernels.linalg import partial_correlations
from pybootnet.networks.estimator import ONLY_GRAPH, Estimator, Fits
from pybootnet.resampling.batch import Batch
from pybootnet.resampling.gaussian import GaussianSampler, implied_covariance
from pybootnet.resampling.schemes import Sampler
from pybootnet.resampling.stream import RStream

NOT_CONVERGED = "The graphical lasso did not converge: the data are nearly singular. Leave out redundant columns."


def fits_from_precision(precision: np.ndarray, solved: np.ndarray) -> Fits:
    """The partial correlations of the solved problems; the others have failed."""
    usable = np.where(solved[:, None, None], precision, np.eye(precision.shape[-1]))
    failures = dict.fromkeys(np.flatnonzero(~solved).tolist(), NOT_CONVERGED)
    return Fits({ONLY_GRAPH: partial_correlations(usable)}, failures=failures)


class CorrelationEstimator(Estimator):
    """Subclasses turn a stack of checked correlation matrices into graphs."""

    needs_inverse = True

    def __init__(self, data: Dataset, options: Any) -> None:
        roles = assign_roles(data, options)
        super().__init__(roles.data, options)
        self.correlator = Correlator(
            roles.data, roles.options, needs_inverse=self.needs_inverse, n_auxiliary=roles.n_auxiliary
        )
        self.cautions += self.correlator.method.cautions
        if self.correlator.method.is_random:
            self.largest_chunk = 1

    @cached_property
    def nodes(self) -> Dataset:
        n_auxiliary = self.correlator.n_auxiliary
        return self.data.select(np.arange(len(self.data.columns) - n_auxiliary)) if n_auxiliary else self.data

    def draw_extra(self, stream: RStream, n_rows: int, n_nodes: int) -> Any:
        """The seed of the imputations, if there are any."""
        return int(stream.uniform(1)[0] * 2**32) if self.correlator.method.is_random else None

    def fit_correlations(self, correlations: Correlations, batch: Batch) -> Fits:
        raise NotImplementedError

    def fit(self, batch: Batch) -> Fits:
        correlations = self.correlator(batch, penalised=self.shrinks_edges)
        fits = self.fit_correlations(correlations, self.correlator.nodes_only(batch))
        fits.failures |= correlations.failures
        fits.diagnostics |= {"sampleSize": correlations.n, "repair": correlations.repair}
        if batch.is_original:
            method, matrix = self.correlator.method, correlations.matrices[0]
            fits.details["corMat"] = matrix
            fits.remarks = [*method.remarks, *method.remarks_on(matrix), *fits.remarks]
            if self.options.principal_direction:
                fits.details["signs"] = self.correlator.signs
        return fits

    def cautions_for(self, diagnostics: Mapping[str, np.ndarray]) -> list[str]:
        return repair_cautions(diagnostics["repair"])

    def sampler(self, graph: np.ndarray, intercepts: np.ndarray | None) -> Sampler:
        if self.correlator.n_auxiliary:
            raise InputError("The network says nothing of how to simulate auxiliary_vars. Use type='nonparametric'.")
        covariance, correlator = implied_covariance(graph), self.correlator
        gaussian, deviations = GaussianSampler(covariance), np.sqrt(np.diag(covariance))
        # The graph is of the reversed items, and each fit will reverse them again.
        return lambda stream, size: correlator.method.coarsen(gaussian(stream, size) * correlator.signs, deviations)


def node_matrix(name: str, value: Any, data: Dataset) -> np.ndarray:
    """A user's symmetric matrix with a row and a column for each node. A labelled one is aligned by name."""
    p = len(data.columns)
    if isinstance(value, pd.DataFrame) and value.shape == (p, p):
        value = _aligned(name, value.rename(index=str, columns=str), data)
    try:
        matrix = np.array(value, float)
    except (TypeError, ValueError):
        matrix = np.empty(0)
    if matrix.shape != (p, p) or not np.isfinite(matrix).all() or not np.allclose(matrix, matrix.T):
        raise InputError(f"{name} must be a symmetric {p} x {p} matrix of numbers, with a row for each node.")
    return matrix


def _aligned(name: str, matrix: pd.DataFrame, data: Dataset) -> pd.DataFrame:
    """In the order of the nodes. A matrix whose names are those of no node is taken by position."""
    names, given = [column.name for column in data.columns], set(matrix.columns)
    for order in (names, data.labels):
        if given == set(order):
            return (matrix if set(matrix.index) == given else matrix.set_axis(matrix.columns)).loc[order, order]
    if given & set(names):
        absent = [one for one in names if one not in given]
        raise InputError(f"{name} names some nodes, but not {listing(absent)}. Use the column names, or an array.")
    return matrix
