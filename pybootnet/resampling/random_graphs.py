"""Random graph structures, and weights that make one a Gaussian graphical model."""

from collections.abc import Sequence

import numpy as np

from pybootnet.kernels.linalg import partial_correlations, symmetrised
from pybootnet.resampling.stream import RStream

NODES_PER_GROUP = 20


def small_world(stream: RStream, size: int, reach: int, rewiring: float) -> np.ndarray:
    """A ring in which each end of each edge moves with a probability (Watts and Strogatz 1998)."""
    steps = np.abs(np.subtract.outer(np.arange(size), np.arange(size)))
    linked = (steps > 0) & (np.minimum(steps, size - steps) <= reach)
    edges = np.argwhere(np.triu(linked))
    for end in (1, 0) if rewiring else ():
        for edge in np.flatnonzero(stream.uniform(len(edges)) < rewiring):
            moved, kept = edges[edge, end], edges[edge, 1 - end]
            linked[kept, moved] = linked[moved, kept] = False
            free = np.flatnonzero(~linked[kept] & (np.arange(size) != kept))
            moved = edges[edge, end] = free[stream.sample(len(free), 1)[0]]
            linked[kept, moved] = linked[moved, kept] = True
    return linked


def clustered(stream: RStream, size: int, densities: Sequence[float]) -> np.ndarray:
    """Separate groups of nearly equal size, in each of which every edge has that group's probability."""
    count = len(densities)
    group = np.repeat(np.arange(count), (size + np.arange(count)) // count)
    chance = np.where(group[:, None] == group, np.array(densities)[group], 0)
    linked = np.triu(stream.uniform(size * size).reshape(size, size) < chance, 1)
    return linked | linked.T


def scale_free(stream: RStream, size: int) -> np.ndarray:
    """A tree in which each new node joins an old one in proportion to its degree (Barabási and Albert 1999)."""
    linked, ends = np.zeros((size, size), bool), [0, 1]
    for node in range(2, size):
        ends += [ends[stream.sample(len(ends), 1)[0]], node]
    linked[ends[::2], ends[1::2]] = True
    return linked | linked.T


def hubs(stream: RStream, size: int) -> np.ndarray:
    """One node in every twenty is linked to all others."""
    is_hub = np.isin(np.arange(size), stream.sample(size, -(-size // NODES_PER_GROUP)))
    return (is_hub[:, None] | is_hub) & ~np.eye(size, dtype=bool)


def gaussian_weights(
    stream: RStream, linked: np.ndarray, sizes: tuple[float, float], dominance: float, share_positive: float
) -> np.ndarray:
    """Partial correlations for a structure, from a precision with a dominant diagonal (Yin and Li 2011)."""
    second, first = np.tril_indices(len(linked), -1)
    # R's weighted sample() gives the low numbers to the likelier outcome, and to the second one in a tie.
    chance = stream.uniform(len(first))
    is_positive = chance <= share_positive if share_positive > 0.5 else chance > 1 - share_positive
    low, high = sizes
    magnitudes = low + (high - low) * stream.uniform(len(first)) if high > low else low
    precision = np.zeros(linked.shape)
    precision[first, second] = precision[second, first] = np.where(is_positive, -1, 1) * magnitudes
    precision *= linked
    totals = dominance * np.abs(precision).sum(axis=1, keepdims=True)
    return partial_correlations(symmetrised(precision / np.where(totals > 0, totals, 1)) + np.eye(len(linked)))
