"""The number of rows that stands behind a matrix of pairwise correlations."""

import numpy as np

from pybootnet.resampling.batch import Batch

# How the pairs' row counts are pooled, and how often a column's own count enters beside each pair's two.
PAIRWISE_RULES = {
    "pairwise_average": (np.mean, 0),
    "pairwise_average_mantar": (np.mean, 2),
    "pairwise_maximum": (np.max, 0),
    "pairwise_minimum": (np.min, 0),
    "pairwise_average_v1.5": (np.mean, 1),
    "pairwise_maximum_v1.5": (np.max, 1),
    "pairwise_minimum_v1.5": (np.min, 1),
}
RULES = (*PAIRWISE_RULES, "maximum", "minimum")


def sample_sizes(rule: str | float, batch: Batch, pair_counts: np.ndarray, original_rows: int) -> np.ndarray:
    """The n of each sample. A number is the n of the original data, and shrinks with the share of rows drawn."""
    if not isinstance(rule, str):
        return rule * batch.sizes / original_rows
    if rule not in PAIRWISE_RULES:
        observed = ~np.isnan(batch.values)
        return batch.tally.per_sample(observed.any(axis=1) if rule == "maximum" else observed.all(axis=1))
    pool, own_weight = PAIRWISE_RULES[rule]
    p = pair_counts.shape[-1]
    cells = np.repeat(np.arange(p * p), np.where(np.eye(p), own_weight, 1).ravel())
    return pool(pair_counts.reshape(len(batch), -1)[:, cells], axis=1)  # type: ignore[operator]
