"""Adjustment of p-values for multiple tests, with the methods of R's p.adjust."""

import numpy as np

METHODS = ("none", "bonferroni", "holm", "hochberg", "hommel", "BH", "fdr", "BY")


def adjust_pvalues(pvalues: np.ndarray, method: str) -> np.ndarray:
    """Adjust each family, which runs along the last axis."""
    m = pvalues.shape[-1]
    if method == "none":
        return pvalues
    if method == "bonferroni":
        return np.minimum(m * pvalues, 1)
    order = np.argsort(pvalues, axis=-1)
    rising, rank = np.take_along_axis(pvalues, order, -1), np.arange(1, m + 1)
    if method == "holm":
        adjusted = np.maximum.accumulate((m + 1 - rank) * rising, axis=-1)
    elif method == "hommel":
        adjusted = _hommel(rising)
    else:
        factor = {
            "hochberg": m + 1 - rank,
            "BH": m / rank,
            "fdr": m / rank,
            "BY": (1 / rank).sum() * m / rank,
        }
        adjusted = np.minimum.accumulate((factor[method] * rising)[..., ::-1], axis=-1)[..., ::-1]
    result = np.empty_like(rising)
    np.put_along_axis(result, order, np.minimum(adjusted, 1), -1)
    return result


def _hommel(rising: np.ndarray) -> np.ndarray:
    """Closed testing with Simes' test: of each size, the hardest set joins a hypothesis to the largest p-values."""
    adjusted = rising.copy()
    for size in range(2, rising.shape[-1] + 1):
        simes = (size * rising[..., -size:] / np.arange(1, size + 1)).min(axis=-1, keepdims=True)
        np.maximum(adjusted, np.minimum(size * rising, simes), out=adjusted)
    return adjusted
