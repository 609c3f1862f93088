"""default="adalasso": partial correlations from adaptive lasso regressions (Krämer, Schäfer and Boulesteix 2009).

A cross-validated lasso weighs the predictors of a second one. The second's penalty comes from an outer
cross-validation, in each fold of which the first is tuned anew.
"""

from dataclasses import dataclass, replace

import numpy as np

from pybootnet.correlation.correlator import principal_signs
from pybootnet.data.dataset import Dataset
from pybootnet.kernels.glm_loss import GAUSSIAN
from pybootnet.networks.nodewise import (
    Fit,
    NodewiseEstimator,
    NodewiseOptions,
    Sample,
    check_folds,
    complete_cases,
    count_folds,
    others,
    standardised,
)
from pybootnet.networks.regressions import Path, Regression
from pybootnet.options import choice, count, flag
from pybootnet.resampling.schemes import Sampler
from pybootnet.resampling.stream import RStream


@dataclass(frozen=True, eq=False)
class AdaptiveLassoOptions(NodewiseOptions):
    n_folds: int = count("nFolds", 10, 2)
    principal_direction: bool = flag("principalDirection")
    transform: str = choice("transform", "none", "rank", "quantile")


def _deal(shuffle: np.ndarray, n_rows: int, n_folds: int) -> np.ndarray:
    """Each row's fold, when the rows are dealt out in shuffled order."""
    labels = np.empty(n_rows, int)
    labels[shuffle[shuffle < n_rows]] = np.arange(n_rows) % n_folds
    return labels


def _first_stage(
    regression: Regression, rows: np.ndarray, shuffle: np.ndarray, n_folds: int
) -> tuple[Path, np.ndarray]:
    """A lasso path on these rows, and its coefficients with the least mean squared error over the folds."""
    folds = count_folds(rows, _deal(shuffle, len(rows), n_folds), n_folds, len(regression.counts))
    path = regression.path()
    errors = (1 / folds.sum(axis=1)) @ regression.fold_deviances(folds, path.penalties)
    return path, path.coefficients[errors.argmin()]


def _second_stage(regression: Regression, first: np.ndarray, penalties: np.ndarray) -> np.ndarray:
    """Coefficients at these penalties, each divided by the first stage's size. A lone predictor is not refitted."""
    coefficients, kept = np.tile(first, (len(penalties), 1, 1)), np.flatnonzero(first[0, 1:])
    if len(kept) > 1:
        sizes = np.abs(first[0, 1 + kept])
        features = regression.features[regression.predictors[kept]] * sizes[:, None]
        path = replace(regression, features=features, predictors=np.arange(len(kept)), standardise=False).path()
        coefficients[..., np.r_[0, 1 + kept]] = path.at(penalties) * np.r_[1, sizes]
    return coefficients


def _adaptive_slopes(regression: Regression, rows: np.ndarray, shuffles: list[np.ndarray]) -> np.ndarray:
    whole, outer, *inner = shuffles
    path, first = _first_stage(regression, rows, whole, len(inner))
    labels, errors = _deal(outer, len(rows), len(inner)), np.zeros(len(path.penalties))
    for label, fold in enumerate(count_folds(rows, labels, len(inner), len(regression.counts))):
        training = regression.without(fold)
        _, weights = _first_stage(training, rows[labels != label], inner[label], len(inner))
        errors += regression.deviances(_second_stage(training, weights, path.penalties), fold) / fold.sum()
    return _second_stage(regression, first, path.penalties[[errors.argmin()]])[0, 0, 1:]


class AdaptiveLasso(NodewiseEstimator):
    options_type = AdaptiveLassoOptions
    draws_for_complete_rows = True
    selects_edges = shrinks_edges = True
    fewest_nodes = 3
    largest_chunk = 1

    def __init__(self, data: Dataset, options: AdaptiveLassoOptions) -> None:
        super().__init__(data, options)
        values = complete_cases(data).values
        self.signs = np.ones(len(data.columns))
        if options.principal_direction:
            scores = standardised(values.T, np.ones(len(values)))
            self.signs = principal_signs(scores @ scores.T)

    def draw_extra(self, stream: RStream, n_rows: int, n_nodes: int) -> list[list[np.ndarray]]:
        """For each node, shuffles for the first stage, the outer folds, and the first stage within each of those."""
        n_folds = min(self.options.n_folds, n_rows)
        sizes = [n_rows, n_rows, *(n_rows - len(range(fold, n_rows, n_folds)) for fold in range(n_folds))]
        return [[stream.sample(size, size) for size in sizes] for _ in range(n_nodes)]

    def fit_sample(self, sample: Sample) -> Fit:
        check_folds(self.options.n_folds, len(sample.rows) - len(range(0, len(sample.rows), self.options.n_folds)))
        table, counts = sample.distinct(self.options.transform)
        self.refuse_constants(table, sample.nodes)
        scores, p = standardised((table * self.signs[sample.nodes]).T, counts), len(sample.nodes)
        slopes, rows = np.zeros((p, p)), sample.positions()
        for node, shuffles in enumerate(sample.extra):
            regression = Regression(GAUSSIAN, scores, others(node, p), scores[node : node + 1], counts)
            slopes[node, regression.predictors] = _adaptive_slopes(regression, rows, shuffles)
        # A partial correlation is the geometric mean of its two slopes, and zero if their signs differ.
        graph = np.sign(slopes) * np.sqrt(np.clip(slopes * slopes.T, 0, 1)) + 0.0
        signs = {"signs": self.signs} if self.options.principal_direction else {}
        return Fit(graph, details={"asymm_weights": slopes} | signs)

    def sampler(self, graph: np.ndarray, intercepts: np.ndarray | None) -> Sampler:
        return super().sampler(graph * np.outer(self.signs, self.signs), intercepts)
