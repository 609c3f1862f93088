"""Tests of whether two variables correlate differently with a third.

Throughout, `a` and `b` are the two correlations with the third variable, `c` is the one between the two, and `n`
is the sample size. The methods go by their names in R's cocor (Diedenhofen and Musch 2015).
"""

from collections.abc import Callable

import numpy as np
from scipy.special import ndtri, stdtrit

Test = Callable[[np.ndarray, np.ndarray, np.ndarray, np.ndarray, float], np.ndarray]
"""From a, b, c, n and the level, the test statistic as a multiple of its two-sided critical value."""


def _determinant(a: np.ndarray, b: np.ndarray, c: np.ndarray) -> np.ndarray:
    return 1 - a**2 - b**2 - c**2 + 2 * a * b * c


def _covariance(a: np.ndarray, b: np.ndarray, c: np.ndarray) -> np.ndarray:
    """n times the asymptotic covariance of the estimates of a and b (Pearson and Filon 1898)."""
    return c**3 + (c - a * b / 2) * (1 - a**2 - b**2 - c**2)


def _dependence(a: np.ndarray, b: np.ndarray, c: np.ndarray) -> np.ndarray:
    """The correlation between the estimates of a and b."""
    return _covariance(a, b, c) / ((1 - a**2) * (1 - b**2))


def _pearson(a: np.ndarray, b: np.ndarray, c: np.ndarray, n: np.ndarray, level: float) -> np.ndarray:
    variance = ((1 - a**2) ** 2 + (1 - b**2) ** 2 - 2 * _covariance(a, b, c)) / n
    return (a - b) / np.sqrt(variance) / ndtri(level / 2)


def _student(correction: Callable[..., np.ndarray | float]) -> Test:
    """Hotelling's t, with a term added to its variance."""

    def test(a: np.ndarray, b: np.ndarray, c: np.ndarray, n: np.ndarray, level: float) -> np.ndarray:
        variance = (2 * _determinant(a, b, c) / (n - 3) + correction(a, b, n) * (1 - c) ** 3 / (4 * (n - 1))) / (1 + c)
        sizes, size_of = np.unique(n, return_inverse=True)
        return (a - b) / np.sqrt(variance) / stdtrit(sizes - 3, level / 2)[size_of].reshape(n.shape)

    return test


def _fisher(variance: Callable[..., np.ndarray]) -> Test:
    """A test of Fisher's z, given n - 3 times the variance of the difference."""
    return lambda a, b, c, n, level: (
        (np.arctanh(a) - np.arctanh(b)) / np.sqrt(variance(a, b, c) / (n - 3)) / ndtri(level / 2)
    )


def _variance_at(pooled: np.ndarray, c: np.ndarray) -> np.ndarray:
    return 2 - 2 * _dependence(pooled, pooled, c)


def _meng_variance(a: np.ndarray, b: np.ndarray, c: np.ndarray) -> np.ndarray:
    explained = (a**2 + b**2) / 2
    share = np.minimum((1 - c) / (2 - 2 * explained), 1)
    return 2 * (1 - c) * (1 - share * explained) / (1 - explained)


def _zou(a: np.ndarray, b: np.ndarray, c: np.ndarray, n: np.ndarray, level: float) -> np.ndarray:
    """The difference, over the arm of its confidence interval that points to zero."""
    high, low, margin = np.maximum(a, b), np.minimum(a, b), -ndtri(level / 2) / np.sqrt(n - 3)
    down, up = high - np.tanh(np.arctanh(high) - margin), np.tanh(np.arctanh(low) + margin) - low
    return (high - low) / np.sqrt(down**2 + up**2 - 2 * _dependence(a, b, c) * down * up)


TESTS: dict[str, Test] = {
    "hittner2003": _fisher(lambda a, b, c: _variance_at(np.tanh((np.arctanh(a) + np.arctanh(b)) / 2), c)),
    "steiger1980": _fisher(lambda a, b, c: _variance_at((a + b) / 2, c)),
    "dunn1969": _fisher(lambda a, b, c: 2 - 2 * _dependence(a, b, c)),
    "meng1992": _fisher(_meng_variance),
    "pearson1898": _pearson,
    "olkin1967": _pearson,
    "hotelling1940": _student(lambda a, b, n: 0.0),
    "williams1959": _student(lambda a, b, n: (a + b) ** 2),
    "hendrickson1970": _student(lambda a, b, n: (a - b) ** 2 / (n - 3)),
    "zou2007": _zou,
}


def shares_different(R: np.ndarray, pair_counts: np.ndarray, method: str, level: float) -> np.ndarray:
    """For each pair, the share of the other variables with which the two correlate differently; NaN on the diagonal.

    A test's n is the mean of the row counts behind its three correlations.
    """
    shares, others = np.full(R.shape, np.nan), ~np.eye(len(R), dtype=bool)
    with np.errstate(invalid="ignore", divide="ignore"):
        for i in range(1, len(R)):
            n = (pair_counts[i] + pair_counts[:i] + pair_counts[:i, i, None]) / 3
            ratios = np.abs(TESTS[method](R[i], R[:i], R[:i, i, None], n, level))
            tested = others[i] & others[:i] & ~np.isnan(ratios)
            shares[i, :i] = shares[:i, i] = (tested & (ratios > 1)).sum(axis=1) / tested.sum(axis=1)
    return shares
