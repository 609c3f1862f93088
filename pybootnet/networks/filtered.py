"""default="TMFG" and "LoGo": a planar filter of the correlations, and the Gaussian model on that graph."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from pybootnet.correlation.correlator import Correlations
from pybootnet.data.dataset import Dataset
from pybootnet.kernels.linalg import outer, partial_correlations, submatrices, symmetrised
from pybootnet.kernels.planar import planar_cliques
from pybootnet.networks.estimator import ONLY_GRAPH, Fits
from pybootnet.networks.from_correlations import CorrelationEstimator
from pybootnet.networks.gaussian import GaussianOptions
from pybootnet.options import choice
from pybootnet.resampling.batch import Batch


@dataclass(frozen=True, eq=False)
class FilterOptions(GaussianOptions):
    withheld: ClassVar[tuple[str, ...]] = ("sampleSize",)


@dataclass(frozen=True, eq=False)
class TmfgOptions(FilterOptions):
    graph_type: str = choice("graphType", "cor", "pcor")


def _associations(correlations: Correlations) -> np.ndarray:
    """The correlations, or with corMethod='cov' the covariances."""
    return correlations.matrices * outer(np.sqrt(correlations.variances))


def _blocks(nodes: np.ndarray) -> tuple[np.ndarray, ...]:
    """Index the rows and columns nodes[b] of each matrix b."""
    return np.arange(len(nodes))[:, None, None], nodes[:, :, None], nodes[:, None]


def _filtered_fits(graphs: np.ndarray, cliques: np.ndarray, batch: Batch) -> Fits:
    details = {"cliques": cliques[0] + 1, "separators": cliques[0, 1:, :3] + 1} if batch.is_original else {}
    return Fits({ONLY_GRAPH: graphs}, details=details)


class Tmfg(CorrelationEstimator):
    options_type = TmfgOptions
    selects_edges = True

    def __init__(self, data: Dataset, options: TmfgOptions) -> None:
        self.needs_inverse = options.graph_type == "pcor"
        self.model = "GGM" if self.needs_inverse else None
        super().__init__(data, options)

    def fit_correlations(self, correlations: Correlations, batch: Batch) -> Fits:
        if self.needs_inverse:
            weights = partial_correlations(symmetrised(np.linalg.inv(correlations.matrices)))
        else:
            weights = _associations(correlations)
        cliques, kept = planar_cliques(weights), np.zeros(weights.shape, bool)
        for clique in cliques.swapaxes(0, 1):
            kept[_blocks(clique)] = True
        return _filtered_fits(np.where(kept, weights, 0), cliques, batch)


class LoGo(CorrelationEstimator):
    """The graph is chordal, so its maximum-likelihood precision is a sum of local inverses (Barfuss et al. 2016)."""

    options_type = FilterOptions
    selects_edges = True

    def fit_correlations(self, correlations: Correlations, batch: Batch) -> Fits:
        R, cliques = correlations.matrices, planar_cliques(_associations(correlations))
        precision = np.zeros_like(R)
        for sign, groups in ((1, cliques), (-1, cliques[:, 1:, :3])):
            for nodes in groups.swapaxes(0, 1):
                precision[_blocks(nodes)] += sign * np.linalg.inv(submatrices(R, nodes))
        return _filtered_fits(partial_correlations(symmetrised(precision)), cliques, batch)
