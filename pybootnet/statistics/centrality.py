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
    return stack.without_loops.sum(axis=direction)


def closeness(stack: GraphStack) -> np.ndarray:
    """Zero for a node that cannot reach all others."""
    return 1 / stack.distances.sum(axis=OUTGOING)


def betweenness(stack: GraphStack) -> np.ndarray:
    """Both directions of an undirected path count, as in qgraph."""
    return paths.betweenness(stack.lengths, stack.distances)
