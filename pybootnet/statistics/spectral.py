"""Centralities that come from linear algebra on the whole graph, rounded as in NetworkToolbox.

Each is (graphs, nodes). Self-loops count, and the exponent alpha does not apply.
"""

import numpy as np

from pybootnet.kernels.linalg import diagonals
from pybootnet.kernels.ranks import tie_ranges
from pybootnet.statistics.centrality import INCOMING, OUTGOING
from pybootnet.statistics.graph_stack import GraphStack

# The inverse temperature of the walk: near 0 it is a random walk, and a high one keeps to shortest paths.
BETA = 0.01
# Eigenvalues that agree to this relative precision are one repeated eigenvalue.
REPEATED = 1e-10


def _rounded(values: np.ndarray, digits: int) -> np.ndarray:
    """The nearer of the two decimals as doubles, and at a tie the even one, as R documents its `round`."""
    scale = 10**digits
    steps = np.floor(values * scale)
    below, above = steps / scale, (steps + 1) / scale
    down, up = values - below, above - values
    return np.where((down < up) | ((down == up) & (steps % 2 == 0)), below, above)


def eigenvector(stack: GraphStack) -> np.ndarray:
    """The size of each node's entry in the leading eigenvector of the signed weights; zero in an empty graph."""
    if stack.directed:
        values, vectors = np.linalg.eig(stack.weights)
        # Of eigenvalues with one modulus, as in a cycle, the positive one leads.
        leading = (np.abs(values) + REPEATED * values.real).argmax(axis=1)
        sizes = np.abs(vectors[np.arange(len(values)), :, leading])
    else:
        values, vectors = np.linalg.eigh(stack.weights)
        # Where several vectors lead, their mean square does not depend on which ones LAPACK picks.
        leading = values >= values[:, -1:] - REPEATED * np.abs(values[:, -1:])
        sizes = np.sqrt(np.mean(vectors**2, axis=2, where=leading[:, None]))
    return np.where(stack.is_empty, 0, _rounded(sizes, 3))


def random_walk_betweenness(stack: GraphStack) -> np.ndarray:
    """Randomised shortest paths betweenness (Kivimäki et al. 2016), in whole numbers from 1.

    It is NaN throughout a graph in which some node has no edge to leave by.
    """
    sizes, p = np.abs(stack.weights), stack.weights.shape[-1]
    totals = sizes.sum(axis=OUTGOING, keepdims=True)
    with np.errstate(divide="ignore"):
        steps = sizes / np.where(totals > 0, totals, 1) * np.exp(-BETA / sizes)
    fundamental = np.linalg.inv(np.eye(p) - steps)
    reachable = np.isfinite(stack.distances) & (fundamental > 0)
    inverted = np.divide(1, fundamental, out=np.zeros_like(fundamental), where=reachable)
    diagonals(inverted)[...] *= 1 - p
    visits = np.round(np.einsum("bij,bji->bi", fundamental @ inverted.swapaxes(1, 2), fundamental))
    return np.where(totals.all(axis=1), visits - visits.min(axis=1, keepdims=True) + 1, np.nan)


def hybrid(stack: GraphStack) -> np.ndarray:
    """The mean rank on eight centralities, scaled from 0 to 1 (Pozzi, Di Matteo and Aste 2013).

    They are random-walk betweenness, closeness, strength and eigenvector centrality, with and without weights.
    """
    sizes, p = np.abs(stack.weights), stack.weights.shape[-1]
    parts = np.array([part for weights in (sizes, np.sign(sizes)) for part in _parts(stack.with_weights(weights))])
    highest_ranks = tie_ranges(parts.reshape(-1, p))[1].reshape(parts.shape)
    scaled = (highest_ranks - 1).sum(axis=0) / (len(parts) * (p - 1))
    return np.where(np.isnan(parts).any(axis=0), np.nan, _rounded(scaled, 3))


def _parts(stack: GraphStack) -> list[np.ndarray]:
    """Rounding decides the ties, and so the ranks."""
    farness = np.where(np.isfinite(stack.distances), stack.distances, 0).sum(axis=INCOMING)
    strength = stack.weights.sum(axis=OUTGOING)
    with np.errstate(divide="ignore", invalid="ignore"):
        closeness = _rounded(100 / farness, 3)
    return [
        random_walk_betweenness(stack),
        closeness,
        strength if stack.directed else _rounded(strength, 2),
        eigenvector(stack),
    ]
