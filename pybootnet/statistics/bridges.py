"""The bridge centralities of Jones, Ma and McNally (2021). Each is (graphs, nodes).

A node outside the communities in use is removed from the graph first, and gets NaN.
"""

import numpy as np

from pybootnet.kernels import paths
from pybootnet.kernels.linalg import diagonals, outer
from pybootnet.statistics.centrality import INCOMING, OUTGOING, undirected_distances
from pybootnet.statistics.communities import community_codes
from pybootnet.statistics.graph_stack import GraphStack


class _Partition:
    """The communities as they fall on the nodes of each graph, some of which may have been dropped."""

    def __init__(self, stack: GraphStack) -> None:
        codes, used = (of_node[stack.nodes] for of_node in community_codes(stack.settings.bridge))
        apart = codes[:, :, None] != codes[:, None]
        self.stack = stack
        self.kept = outer(used)
        self.across = apart & self.kept
        self.outsiders = apart.sum(axis=OUTGOING)

    def total(self, weights: np.ndarray, direction: int = OUTGOING) -> np.ndarray:
        return (weights * self.across).sum(axis=direction)

    def positive_graphs(self) -> GraphStack:
        """A negative edge is no path."""
        return self.stack.with_weights(np.maximum(self.stack.without_loops, 0) * self.kept)

    def finished(self, values: np.ndarray, *, two_steps: bool = False) -> np.ndarray:
        """Normalised if that is asked for, and NaN for a node with no other community to bridge to."""
        if self.stack.settings.bridge["normalize"]:
            values = values / np.maximum(self.outsiders, 1) / (values.shape[1] - 1 if two_steps else 1)
        return np.where(self.across.any(axis=OUTGOING), values, np.nan)


def in_degree(stack: GraphStack) -> np.ndarray:
    partition = _Partition(stack)
    return partition.finished(partition.total(np.abs(stack.weights), INCOMING))


def out_degree(stack: GraphStack) -> np.ndarray:
    partition = _Partition(stack)
    return partition.finished(partition.total(np.abs(stack.weights)))


def strength(stack: GraphStack) -> np.ndarray:
    return in_degree(stack) + out_degree(stack) if stack.directed else out_degree(stack)


def betweenness(stack: GraphStack) -> np.ndarray:
    """The number of shortest paths between communities that pass a node. Tied paths each count in full."""
    partition = _Partition(stack)
    graphs = partition.positive_graphs()
    counts = paths.betweenness(graphs.lengths, graphs.distances, partition.across, share_ties=False).nodes
    return partition.finished(np.round(counts) / (1 if stack.directed else 2), two_steps=True)


def closeness(stack: GraphStack) -> np.ndarray:
    """The inverse of the mean distance to the nodes of other communities within reach; NaN if none is."""
    partition = _Partition(stack)
    distances = undirected_distances(partition.positive_graphs())
    reached = partition.across & np.isfinite(distances)
    with np.errstate(invalid="ignore"):
        return reached.sum(axis=OUTGOING) / np.where(reached, distances, 0).sum(axis=OUTGOING)


def expected_influence(stack: GraphStack) -> np.ndarray:
    partition = _Partition(stack)
    return partition.finished(partition.total(stack.signed))


def two_step_influence(stack: GraphStack) -> np.ndarray:
    """Adds what reaches other communities through one more node. In a directed graph the first step may be a loop."""
    partition = _Partition(stack)
    edges = stack.signed * partition.kept
    reach = edges + edges @ edges
    if stack.directed:
        reach += diagonals(stack.weights)[:, :, None] * edges
    return partition.finished(partition.total(reach), two_steps=True)


def by_title(stack: GraphStack) -> dict[str, np.ndarray]:
    """Every bridge statistic, under networktools' names and in its order."""
    degrees = {"Bridge Indegree": in_degree, "Bridge Outdegree": out_degree} if stack.directed else {}
    measures = degrees | {
        "Bridge Strength": strength,
        "Bridge Betweenness": betweenness,
        "Bridge Closeness": closeness,
        "Bridge Expected Influence (1-step)": expected_influence,
        "Bridge Expected Influence (2-step)": two_step_influence,
    }
    return {title: compute(stack) for title, compute in measures.items()}
