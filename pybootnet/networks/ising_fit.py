"""default="IsingFit": a logistic lasso for each item, tuned by EBIC (van Borkulo et al. 2014)."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from pybootnet.data.dataset import Dataset
from pybootnet.networks.binary import BinaryEstimator, BinaryOptions, Patterns
from pybootnet.networks.nodewise import Fit, complete_cases, join_directions
from pybootnet.networks.regressions import Unfittable
from pybootnet.options import number

FEWEST_OF_EACH_RESPONSE = 2
FEWEST_ITEMS = 3


@dataclass(frozen=True, eq=False)
class IsingFitOptions(BinaryOptions):
    gamma: float = number("tuning", 0.25, 0)


def _too_rare(ones: np.ndarray, n: float) -> np.ndarray:
    return np.minimum(ones, n - ones) < FEWEST_OF_EACH_RESPONSE


def fit_lasso(patterns: Patterns, options: IsingFitOptions, is_original: bool = False) -> Fit:
    """An item without enough variance gets no edges, and an infinite threshold on the side of its usual response."""
    p, n, ones = len(patterns.items), patterns.counts.sum(), patterns.items @ patterns.counts
    degenerate = _too_rare(ones, n)
    usable = np.flatnonzero(~degenerate)
    if len(usable) < FEWEST_ITEMS:
        raise Unfittable(
            f"IsingFit needs {FEWEST_ITEMS} items with both responses at least twice, and "
            f"{patterns.named(degenerate)} have too little variance. Use more rows or other items."
        )
    counts, varying = patterns.informative_counts(options.min_sum), patterns.part(usable)
    slopes, thresholds, penalties = np.zeros((p, p)), np.where(ones > n / 2, np.inf, -np.inf), np.full(p, np.nan)
    separated = np.zeros(p, bool)
    for position, item in enumerate(usable):
        regression = varying.regression(position, counts[item], FEWEST_OF_EACH_RESPONSE)
        (coefficients,), penalties[item], separated[item] = regression.by_ebic(options.gamma, screen=not is_original)
        thresholds[item], slopes[item, usable[regression.predictors]] = coefficients[0], coefficients[1:]
    details = {"asymm_weights": slopes, "lambda_values": penalties, "separated": separated}
    diagnostics = {"degenerate": degenerate.sum(), "nSeparated": separated.sum()}
    return Fit(join_directions(slopes, options.rule), thresholds, diagnostics, details)


class IsingFit(BinaryEstimator):
    options_type = IsingFitOptions
    selects_edges = shrinks_edges = accepts_constants = True
    fewest_nodes = FEWEST_ITEMS
    diagnostics = ("degenerate", "nSeparated")

    def __init__(self, data: Dataset, options: IsingFitOptions) -> None:
        super().__init__(data, options)
        endorsed = complete_cases(data).values >= self.points
        if (rare := np.flatnonzero(_too_rare(endorsed.sum(axis=0), len(endorsed)))).size:
            self.cautions.append(f"Too little variance in {data.named(rare)}: no edges, and an infinite threshold.")

    def fit_patterns(self, patterns: Patterns, is_original: bool) -> Fit:
        return fit_lasso(patterns, self.options, is_original)

    def cautions_for(self, diagnostics: Mapping[str, np.ndarray]) -> list[str]:
        degenerate, messages = diagnostics["degenerate"], super().cautions_for(diagnostics)
        if len(degenerate) > 1 and degenerate.any():
            messages.append(
                f"In {np.count_nonzero(degenerate)} of {len(degenerate)} replicates an item had too little variance, "
                "and so no edges and an infinite threshold."
            )
        return messages
