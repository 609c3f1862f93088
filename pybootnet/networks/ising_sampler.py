"""default="IsingSampler": the unregularised Ising estimators of Epskamp et al. (2018)."""

from dataclasses import dataclass
from itertools import combinations
from statistics import NormalDist

import numpy as np

from pybootnet.data.dataset import Dataset
from pybootnet.errors import InputError
from pybootnet.kernels.glm_loss import MULTINOMIAL
from pybootnet.networks.binary import BinaryEstimator, BinaryOptions, Patterns, separation
from pybootnet.networks.ising_joint import fit_log_linear, fit_pseudo_likelihood
from pybootnet.networks.nodewise import Fit, join_directions
from pybootnet.networks.regressions import Regression
from pybootnet.options import choice, flag, number

# The likelihood sums over all 2^p states, and the pseudo-likelihood's Hessian has about p^4 / 4 entries.
MOST_ITEMS = {"ll": 22, "pl": 100}


@dataclass(frozen=True, eq=False)
class IsingSamplerOptions(BinaryOptions):
    method: str = choice("method", "uni", "ll", "pl", "bi")
    threshold: bool = flag("threshold")
    alpha: float = number("alpha", 0.01, 0, 1, exclusive=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.method != "uni" and (self.threshold or self.min_sum):
            raise InputError(f"threshold and min_sum need method='uni', not {self.method!r}.")
        if not self.threshold and (self.alpha != IsingSamplerOptions.alpha or self.rule != "AND"):
            raise InputError("alpha and rule decide which edges are kept. Add threshold=True, or leave them out.")

    def check_size(self, n_items: int) -> None:
        if n_items > MOST_ITEMS.get(self.method, n_items):
            raise InputError(
                f"method={self.method!r} is limited to {MOST_ITEMS[self.method]} items, and there are {n_items}. "
                "Use method='uni'."
            )


def _fit_univariate(patterns: Patterns, options: IsingSamplerOptions) -> Fit:
    """A logistic regression for each item."""
    p, critical = len(patterns.items), -NormalDist().inv_cdf(options.alpha / 2)
    slopes, thresholds = np.zeros((p, p)), np.zeros(p)
    for item, counts in enumerate(patterns.informative_counts(options.min_sum)):
        regression = patterns.regression(item, counts, 1)
        fit = regression.by_likelihood()
        if not fit.is_finite:
            raise separation(patterns, [item, *regression.predictors[fit.undetermined()]])
        thresholds[item], estimates = fit.coefficients[0, 0], fit.coefficients[0, 1:]
        kept = np.abs(fit.z_values()) > critical if options.threshold else True
        slopes[item, regression.predictors] = np.where(kept, estimates, 0)
    graph = join_directions(slopes, options.rule if options.threshold else "OR")
    return Fit(graph, thresholds, details={"asymm_weights": slopes})


def _fit_bivariate(patterns: Patterns) -> Fit:
    """A multinomial regression for each pair. Its intercepts are the two thresholds, and their sum with the edge."""
    items, p = patterns.items, len(patterns.items)
    alone, together = np.zeros(p), np.zeros((p, p))
    for i, j in combinations(range(p), 2):
        cells, rest = (items[i] + 2 * items[j] == np.array([[1], [2], [3], [0]])) * 1.0, np.delete(np.arange(p), [i, j])
        if not cells.any(axis=1).all():
            raise separation(patterns, [i, j])
        regression = Regression(MULTINOMIAL, items, rest, cells, patterns.counts)
        fit = regression.by_likelihood()
        if not regression.intercepts_are_finite(fit):
            raise separation(patterns, [i, j, *rest[fit.undetermined()]])
        alone[[i, j]] += fit.coefficients[:2, 0]
        together[i, j] = together[j, i] = fit.coefficients[2, 0]
    thresholds = alone / (p - 1)
    graph = together - np.add.outer(thresholds, thresholds)
    np.fill_diagonal(graph, 0)
    return Fit(graph, thresholds)


def fit_unregularised(patterns: Patterns, options: IsingSamplerOptions) -> Fit:
    """Raises `Unfittable` where an estimate would be infinite."""
    patterns.refuse_constants()
    if options.method == "uni":
        return _fit_univariate(patterns, options)
    return {"bi": _fit_bivariate, "pl": fit_pseudo_likelihood, "ll": fit_log_linear}[options.method](patterns)


class IsingSampler(BinaryEstimator):
    options_type = IsingSamplerOptions

    def __init__(self, data: Dataset, options: IsingSamplerOptions) -> None:
        options.check_size(len(data.columns))
        super().__init__(data, options)
        self.selects_edges = options.threshold
        if options.method != "uni" and len(data.columns) > 12:
            self.largest_chunk = 1

    def fit_patterns(self, patterns: Patterns, is_original: bool) -> Fit:
        return fit_unregularised(patterns, self.options)
