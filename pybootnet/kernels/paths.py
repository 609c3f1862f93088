"""Shortest paths in stacks of weighted graphs. An absent edge has infinite length."""

from typing import NamedTuple

import numpy as np

from pybootnet.kernels.compiler import kernel

# Paths whose lengths agree to this relative precision are tied, as in igraph.
TIE = 1e-10


@kernel
def _floyd_warshall(distances: np.ndarray) -> None:
    p = distances.shape[1]
    onward = np.empty(p)
    for b in range(len(distances)):
        for i in range(p):
            distances[b, i, i] = 0
        for via in range(p):
            for j in range(p):
                onward[j] = distances[b, via, j]
            for i in range(p):
                first_leg = distances[b, i, via]
                for j in range(p):
                    distances[b, i, j] = min(distances[b, i, j], first_leg + onward[j])


def shortest_distances(lengths: np.ndarray) -> np.ndarray:
    """The length of the shortest path from each node (row) to each other node."""
    distances = np.array(lengths, float, order="C")
    _floyd_warshall(distances)
    return distances


@kernel
def _accumulate_dependencies(
    lengths: np.ndarray,
    distances: np.ndarray,
    order: np.ndarray,
    pairs: np.ndarray,
    share_ties: bool,
    through: np.ndarray,
    along: np.ndarray,
) -> None:
    p = lengths.shape[1]
    n_paths, dependency = np.empty(p), np.empty(p)
    tails, starts = np.empty(p * p + 1, np.int64), np.empty(p + 1, np.int64)
    steps = np.empty((p * p + 1, 2), np.int64)
    for b in range(len(lengths)):
        # Only an edge that is itself a shortest path can lie on one, and few are.
        count = starts[0] = 0
        for head in range(p):
            for tail in range(p):
                tails[count] = tail
                count += tail != head and lengths[b, tail, head] <= distances[b, tail, head] * (1 + TIE) < np.inf
            starts[head + 1] = count
        for source in range(p):
            reach = distances[b, source]
            count = 0
            for head in order[b, source]:
                n_paths[head], dependency[head] = head == source, 0
                for tail in tails[starts[head] : starts[head + 1]]:
                    if (
                        reach[tail] < reach[head]
                        and reach[tail] + lengths[b, tail, head] <= reach[head] * (1 + TIE) < np.inf
                    ):
                        n_paths[head] += n_paths[tail]
                        steps[count, 0], steps[count, 1] = tail, head
                        count += 1
            for step in range(count - 1, -1, -1):
                tail, head = steps[step, 0], steps[step, 1]
                ending = pairs[b, source, head] * (1.0 if share_ties else n_paths[head])
                flow = n_paths[tail] / n_paths[head] * (ending + dependency[head])
                dependency[tail] += flow
                along[b, tail, head] += flow
            for node in range(p):
                through[b, node] += dependency[node] if node != source else 0.0


class Betweenness(NamedTuple):
    nodes: np.ndarray
    """(graphs, nodes): the paths through each node, its own left out."""
    edges: np.ndarray
    """(graphs, nodes, nodes): the paths along each edge, from the row to the column."""


def betweenness(
    lengths: np.ndarray, distances: np.ndarray, pairs: np.ndarray | None = None, *, share_ties: bool = True
) -> Betweenness:
    """Count shortest paths (Brandes 2001), summed over ordered pairs.

    `pairs`, shaped like the lengths, marks the (source, target) pairs that count; by default all do.
    The tied paths of a pair share one count, or without `share_ties` each counts in full.
    """
    counted = (
        np.ones(lengths.shape, bool) if pairs is None else np.array(np.broadcast_to(pairs, lengths.shape), order="C")
    )
    result, order = Betweenness(np.zeros(lengths.shape[:2]), np.zeros(lengths.shape)), np.argsort(distances, axis=-1)
    _accumulate_dependencies(np.ascontiguousarray(lengths), distances, order, counted, share_ties, *result)
    return result


def paths_from(source: int, lengths: np.ndarray, distances: np.ndarray) -> list[list[list[int]]]:
    """For each node of one graph, all the shortest paths to it from the source; none to the source itself."""
    reach = distances[source]
    found: list[list[list[int]]] = [[] for _ in reach]
    found[source] = [[source]]
    for head in np.argsort(reach)[1 : np.isfinite(reach).sum()].tolist():
        tails = np.flatnonzero((reach < reach[head]) & (reach + lengths[:, head] <= reach[head] * (1 + TIE)))
        found[head] = [[*path, head] for tail in tails for path in found[tail]]
    found[source] = []
    return found
