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
