"""The centralities of Opsahl, Agneessens and Skvoretz (2010), and expected influence. Each is (graphs, nodes)."""

import numpy as np

from pybootnet.kernels import paths
from pybootnet.statistics.graph_stack import GraphStack

OUTGOING, INCOMING = 2, 1


def strength(stack: GraphStack, direction: int = OUTGOING) -> np.ndarray:
    total, alpha = np.abs(stack.without_loops).sum(axis=direction), stack.settings.alpha
    if alpha == 1:
        return total
    degree = np.count_nonzero(stack.without_loops, axis=direction)
    return degree * (total / np.maximum(degree, 1)) ** alpha


def expected_influence(stack: GraphStack, direction: int = OUTGOING) -> np.ndarray:
    return stack.signed.sum(axis=direction)


def closeness(stack: GraphStack) -> np.ndarray:
    """Zero for a node that cannot reach all others."""
    return 1 / stack.distances.sum(axis=OUTGOING)


def betweenness(stack: GraphStack) -> np.ndarray:
    """Both directions of an undirected path count, as in qgraph."""
    return paths.betweenness(stack.lengths, stack.distances).nodes


def betweenness_of_pairs(stack: GraphStack) -> np.ndarray:
    """An undirected path counts once, as in qgraph's centrality_auto."""
    return betweenness(stack) / (1 if stack.directed else 2)


def undirected_distances(stack: GraphStack) -> np.ndarray:
    """The distances if every edge can be walked both ways."""
    if not stack.directed:
        return stack.distances
    return paths.shortest_distances(np.minimum(stack.lengths, stack.lengths.swapaxes(1, 2)))


def closeness_in_largest_component(stack: GraphStack) -> np.ndarray:
    """NaN for the nodes outside it, and zero in a graph without edges. Of equal components the first counts."""
    connected = np.isfinite(undirected_distances(stack))
    inside = connected[np.arange(len(connected)), connected.sum(axis=OUTGOING).argmax(axis=1)]
    inside |= inside.sum(axis=1, keepdims=True) == 1
    return np.where(inside, 1 / np.where(inside[:, None], stack.distances, 0).sum(axis=OUTGOING), np.nan)
