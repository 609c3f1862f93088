"""The columns of R's summary tables, for one statistic at a time."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pybootnet.networks.replicates import Replicates
from pybootnet.results.tables import item_columns
from pybootnet.statistics.intervals import mean_and_variance, quantiles, without_zeros
from pybootnet.statistics.measures import Measure
from pybootnet.statistics.stability import correlations_with_sample

PERCENTS = (1, 2.5, 5, 25, 50, 75, 95, 97.5, 99)


class Values(NamedTuple):
    """What is summarised. With ranks, interval ends take the lowest and highest rank of a tie."""

    middle: np.ndarray
    low: np.ndarray
    high: np.ndarray

    @classmethod
    def of(cls, measure: Measure, rank: bool) -> "Values":
        if not rank:
            return cls(measure.values, measure.values, measure.values)
        low, high = (
            np.where(True if measure.present is None else measure.present, side, np.nan) for side in measure.ranks()
        )
        return cls((low + high) / 2, low, high)


def _zero_if_missing(values: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(values), 0, values)


def _interval(low: np.ndarray, high: np.ndarray) -> np.ndarray:
    if low is high:
        return _zero_if_missing(quantiles(low, [0.025, 0.975]))
    return _zero_if_missing(np.vstack([quantiles(low, [0.025]), quantiles(high, [0.975])]))


def _non_zero_columns(values: Values, tol: float) -> dict[str, np.ndarray]:
    kept = without_zeros(values.middle, tol)
    lower, upper = _interval(kept, kept) if values.low is values.high else _interval(values.low, values.high)
    mean, variance = map(_zero_if_missing, mean_and_variance(kept))
    return {
        "q2.5_non0": lower,
        "mean_non0": mean,
        "q97.5_non0": upper,
        "var_non0": variance,
        "sd_non0": np.sqrt(variance),
    }


def _spread_columns(values: np.ndarray) -> dict[str, np.ndarray]:
    mean, variance = mean_and_variance(values)
    points = _zero_if_missing(quantiles(values, np.divide(PERCENTS, 100)))
    columns = {"mean": mean, "var": variance, "sd": np.sqrt(variance)}
    return columns | {f"q{percent:g}": point for percent, point in zip(PERCENTS, points, strict=True)}


def _two_deviations(centre: np.ndarray, deviation: np.ndarray, suffix: str = "") -> dict[str, np.ndarray]:
    with np.errstate(invalid="ignore"):
        return {f"CIlower{suffix}": centre - 2 * deviation, f"CIupper{suffix}": centre + 2 * deviation}


def accuracy(values: Values, sample: np.ndarray, tol: float) -> dict[str, np.ndarray]:
    """For the nonparametric and parametric bootstrap."""
    mean, variance = mean_and_variance(values.middle)
    lower, upper = _interval(values.low, values.high)
    return {
        "sample": sample,
        "mean": mean,
        "sd": np.sqrt(variance),
        **_two_deviations(sample, np.sqrt(variance)),
        "q2.5": lower,
        "q97.5": upper,
        **_non_zero_columns(values, tol),
        "prop0": (np.abs(values.middle) < tol).mean(axis=0),
    }


def jackknife(values: np.ndarray, sample: np.ndarray) -> dict[str, np.ndarray]:
    """Tukey's standard error around the estimate, and the bias-corrected estimate."""
    n = len(values)
    mean, variance = mean_and_variance(values)
    with np.errstate(invalid="ignore"):
        corrected = n * sample - (n - 1) * mean
    return {
        "sample": sample,
        "mean": mean,
        **_two_deviations(sample, (n - 1) * np.sqrt(variance / n)),
        "corrected": corrected,
    }


def _levels(replicates: Replicates) -> list[tuple[dict[str, Any], np.ndarray]]:
    sizes, level = np.unique(np.column_stack([replicates.n_nodes, replicates.n_rows]), axis=0, return_inverse=True)
    return [({"nNode": nodes, "nPerson": rows}, level.ravel() == k) for k, (nodes, rows) in enumerate(sizes)]


def stability(name: str, values: np.ndarray, sample: np.ndarray, replicates: Replicates) -> pd.DataFrame:
    """For each level of dropping, the spread of the replicates' correlations with the sample."""
    correlations = correlations_with_sample(values, sample, ~np.isnan(values) & ~np.isnan(sample))
    levels = _levels(replicates)
    by_level = np.column_stack([np.where(members, correlations, np.nan) for _, members in levels])
    return pd.DataFrame([size for size, _ in levels]).assign(type=name, **_spread_columns(by_level))


def stability_per_item(
    measure: Measure, values: np.ndarray, replicates: Replicates, labels: Sequence[str], tol: float
) -> pd.DataFrame:
    """For each level of dropping, the spread of each node's or pair's own values."""
    items, parts = item_columns(measure, labels), []
    for size, members in _levels(replicates):
        own = values[members]
        seen = np.full(own.shape[1], len(own)) if measure.present is None else measure.present[members].sum(axis=0)
        columns = _spread_columns(own) | {"prop0": (np.abs(own) < tol).sum(axis=0) / np.maximum(seen, 1)}
        columns |= _non_zero_columns(Values(own, own, own), tol)
        columns |= _two_deviations(columns["mean"], columns["sd"])
        columns |= _two_deviations(columns["mean_non0"], columns["sd_non0"], "_non0")
        parts.append(pd.DataFrame({"id": items["id"], "type": measure.name, **size, **columns})[seen > 0])
    return pd.concat(parts)
