"""Simulation from a Gaussian graphical model."""

import numpy as np

from pybootnet.errors import InputError
from pybootnet.kernels.linalg import eigenvalues_exceed
from pybootnet.resampling.stream import RStream


def implied_covariance(graph: np.ndarray) -> np.ndarray:
    """The covariance of the model that has these partial correlations and a unit diagonal in its precision."""
    precision = np.where(np.eye(len(graph), dtype=bool), 1, -graph)
    if not (np.allclose(precision, precision.T) and eigenvalues_exceed(precision[None], 0)[0]):
        raise InputError(
            "No Gaussian model has this graph as its partial correlations: the identity minus the graph must be "
            "symmetric and positive definite. Use type='nonparametric', or another graph."
        )
    return np.linalg.inv(precision)


class GaussianSampler:
    """Draws what R's `mvtnorm::rmvnorm` draws, which uses the symmetric square root."""

    def __init__(self, covariance: np.ndarray) -> None:
        eigenvalues, vectors = np.linalg.eigh(covariance)
        self.root = vectors * np.sqrt(np.maximum(eigenvalues, 0)) @ vectors.T

    def __call__(self, stream: RStream, size: int) -> np.ndarray:
        return stream.normal(size * len(self.root)).reshape(size, -1) @ self.root
