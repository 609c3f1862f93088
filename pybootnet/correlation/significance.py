"""Tests of (partial) correlations: the t test, and the local false discovery rate (Strimmer 2008)."""

import numpy as np

SMALLEST_PVALUE = np.finfo(float).eps


def correlation_pvalues(correlations: np.ndarray | float, freedom: np.ndarray | float) -> np.ndarray:
    """Two-sided p-values of the t test for a (partial) correlation."""
    from scipy.special import betainc

    return betainc(freedom / 2, 0.5, 1 - correlations**2)


def local_fdr(correlations: np.ndarray) -> np.ndarray:
    """The probability that each of a vector of correlations is null, as R's fdrtool gives with cutoff "locfdr".

    All are NaN if they are too few or too alike to show a null distribution.
    """
    limit = _null_limit(correlations)
    central = correlations[np.abs(correlations) <= limit]
    if not (0 < limit < 1 and central.any()):
        return np.full(len(correlations), np.nan)
    freedom = _null_freedom(central, limit)
    null_share = min(1.0, len(central) / len(correlations) / (1 - correlation_pvalues(limit, freedom)))
    pvalues = np.maximum(correlation_pvalues(correlations, freedom), SMALLEST_PVALUE)
    return np.minimum(null_share / _decreasing_density(pvalues, null_share), 1)


def _null_limit(correlations: np.ndarray) -> float:
    """Efron's rule for the size below which correlations are taken to be null."""
    from scipy.special import ndtri

    lower, upper = np.quantile(np.arctanh(correlations.clip(-1 + 1e-15, 1 - 1e-15)), [0.25, 0.75])
    deviations = 1.0 if len(correlations) > 500_000 else 4.3 * np.exp(-0.26 * np.log10(len(correlations)))
    return float(np.tanh(deviations * (upper - lower) / (2 * ndtri(0.75))))


def _null_freedom(central: np.ndarray, limit: float) -> float:
    """The most likely degrees of freedom of a null distribution that is seen only within the limit."""
    from scipy.optimize import minimize_scalar
    from scipy.special import betainc, betaln

    mean_log = np.log1p(-(central**2)).mean()

    def misfit(log_freedom: float) -> float:
        half = np.exp(log_freedom) / 2
        return np.log(betainc(0.5, half, limit**2)) + betaln(0.5, half) - (half - 1) * mean_log

    return float(np.exp(minimize_scalar(misfit, bounds=np.log([2, 1e9]), options={"xatol": 1e-8}).x))


def _decreasing_density(pvalues: np.ndarray, null_share: float) -> np.ndarray:
    """Grenander's estimate just above each p-value, from a distribution function that the null share allows."""
    from scipy.optimize import isotonic_regression

    knots, counts = np.unique(pvalues[pvalues < 1], return_counts=True)
    highest = 1 - null_share * (1 - knots)
    cumulative = np.clip(counts.cumsum() / len(pvalues), null_share * knots, highest)
    cumulative[-1] = highest[-1]
    knots, cumulative = np.r_[0, knots, 1], np.r_[0, cumulative, 1]
    slopes = isotonic_regression(np.diff(cumulative) / np.diff(knots), weights=np.diff(knots), increasing=False).x
    return slopes[np.searchsorted(knots[1:-1], np.where(pvalues > SMALLEST_PVALUE, pvalues, 0), "right")]
