"""How well a statistic's order survives dropping cases or nodes (Epskamp, Borsboom and Fried 2018)."""

import numpy as np

REQUIRED_SHARE = 0.95
# Values that differ by less than this share of their size have no order. Normalised in-strengths are such.
ROUNDING = 1e-10


def correlations_with_sample(values: np.ndarray, sample: np.ndarray, used: np.ndarray) -> np.ndarray:
    """Each replicate's correlation with the sample over the `used` items; NaN where it does not exist."""
    count = used.sum(axis=1, keepdims=True)
    with np.errstate(invalid="ignore", divide="ignore"):
        x, y = (np.where(used, side, 0) for side in (values, sample))
        x, y = (np.where(used, side - side.sum(axis=1, keepdims=True) / count, 0) for side in (x, y))
        xy, xx, yy = (np.einsum("ij,ij->i", *pair) for pair in ((x, y), (x, x), (y, y)))
        return np.where(is_flat(values, used) | is_flat(sample, used), np.nan, xy / np.sqrt(xx * yy))


def is_flat(values: np.ndarray, used: np.ndarray | bool = True) -> np.ndarray:
    """Whether the `used` items along the last axis are equal but for rounding."""
    values, used = np.broadcast_arrays(values, used)
    highest = values.max(axis=-1, where=used, initial=-np.inf)
    lowest = values.min(axis=-1, where=used, initial=np.inf)
    return np.isclose(lowest, highest, rtol=ROUNDING, atol=0)


def share_stable(
    values: np.ndarray, sample: np.ndarray, present: np.ndarray | None, level: np.ndarray, cor: float
) -> np.ndarray:
    """For each level 0, 1, ..., the share of its replicates that correlate above `cor` with the sample.

    As in R, a replicate whose values are all equal counts as unstable, and one with a value that is not finite,
    or with a single item, does not count.
    """
    used = np.ones(values.shape, bool) if present is None else present
    counts = ((np.isfinite(values) & np.isfinite(sample)) | ~used).all(axis=1) & (used.sum(axis=1) > 1)
    stable = counts & (correlations_with_sample(values, sample, used) > cor)
    with np.errstate(invalid="ignore"):
        return np.bincount(level, stable) / np.bincount(level, counts)


def why_undefined(sample: np.ndarray) -> str | None:
    """The reason why nothing can be correlated with the sample's values, if there is one."""
    if not np.isfinite(sample).all():
        return "it is not finite everywhere in the sample network"
    return "it has the same value everywhere in the sample network" if is_flat(sample) else None


def cs_coefficient(dropped: np.ndarray, shares: np.ndarray) -> float:
    """The largest share dropped at which enough replicates are stable, even if a smaller one fails."""
    return float(dropped[shares > REQUIRED_SHARE].max(initial=0))
