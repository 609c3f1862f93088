"""How well a node is predicted by its neighbours."""

import numpy as np

from pybootnet.errors import InputError
from pybootnet.kernels.linalg import eigenvalues_exceed, outer


def standardised_precision(partial_correlations: np.ndarray) -> np.ndarray:
    """The inverse of the correlation matrix that a Gaussian graphical model implies."""
    unit = np.where(np.eye(len(partial_correlations)), 1, -partial_correlations)
    if not np.allclose(unit, unit.T) or not eigenvalues_exceed(unit[None], 0)[0]:
        raise InputError("R2 needs a network of partial correlations, and no normal distribution has these weights.")
    return unit * outer(np.sqrt(np.diag(np.linalg.inv(unit))))


def implied_r_squared(partial_correlations: np.ndarray) -> np.ndarray:
    """The share of each node's variance that the others explain, if the model is true."""
    return 1 - 1 / np.diag(standardised_precision(partial_correlations))


def gaussian_errors(partial_correlations: np.ndarray, R: np.ndarray) -> dict[str, np.ndarray]:
    """How the regressions that a network implies do on standardised data with the correlations R."""
    precision = standardised_precision(partial_correlations)
    # Row i, applied to a person's scores, gives the residual of node i.
    to_residuals = precision / np.diag(precision)[:, None]
    unexplained = (to_residuals @ R * to_residuals).sum(axis=1)
    return {"RMSE": np.sqrt(unexplained), "R2": 1 - unexplained}


def ising_mistakes(weights: np.ndarray, thresholds: np.ndarray, answers: np.ndarray, high: float) -> np.ndarray:
    """(rows, nodes): where the answer that is likelier, given all others, is not the one given."""
    return (thresholds + answers @ weights > 0) != (answers == high)


def mixed_errors(values: np.ndarray, residuals: np.ndarray, kinds: np.ndarray) -> dict[str, np.ndarray]:
    """The error measures of Haslbeck and Waldorp (2018); NaN for those that do not suit a node's kind.

    A Gaussian node's residuals are in standard deviations, and a categorical node's are 0 where it is predicted.
    """
    is_categorical = kinds == "c"
    variance = np.where(kinds == "p", values.var(axis=0, ddof=1), 1)
    continuous = {"RMSE": np.sqrt(np.mean(residuals**2, axis=0)), "R2": 1 - residuals.var(axis=0, ddof=1) / variance}
    correct = np.mean(residuals == 0, axis=0)
    commonest = np.array([np.unique(column, return_counts=True)[1].max() for column in values.T]) / len(values)
    gain = (correct - commonest) / np.where(commonest < 1, 1 - commonest, np.nan)
    categorical = {"CC": correct, "nCC": gain, "CCmarg": commonest}
    return {
        name: np.where(suits, measure, np.nan)
        for measures, suits in ((continuous, ~is_categorical), (categorical, is_categorical))
        if suits.any()
        for name, measure in measures.items()
    }
