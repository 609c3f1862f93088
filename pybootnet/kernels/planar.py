"""The triangulated maximally filtered graph (Massara, Di Matteo and Aste 2016)."""

import numpy as np

from pybootnet.kernels.compiler import helper, kernel

CLIQUE = 4


@helper
def _best_outsider(weights: np.ndarray, face: np.ndarray, placed: np.ndarray) -> tuple[int, float]:
    """The node outside the graph with the most weight to a face's three corners, and that weight."""
    best, most = 0, -1.0
    for node in range(len(weights)):
        gain = weights[face[0], node] + weights[face[1], node] + weights[face[2], node]
        if gain > most and not placed[node]:
            best, most = node, gain
    return best, most


@kernel
def _grow(
    weights: np.ndarray,
    faces: np.ndarray,
    placed: np.ndarray,
    suitors: np.ndarray,
    gains: np.ndarray,
    cliques: np.ndarray,
) -> None:
    """Put each further node into the face where it gains most, which splits that face in three."""
    for b in range(len(weights)):
        for step in range(1, cliques.shape[1]):
            count, chosen = 2 * step + 2, 0
            for f in range(count):
                # A face that was just split has a placed suitor too, so it is looked at again.
                if step == 1 or f >= count - 2 or placed[b, suitors[f]]:
                    suitors[f], gains[f] = _best_outsider(weights[b], faces[b, f], placed[b])
                if gains[f] > gains[chosen]:
                    chosen = f
            node, face = suitors[chosen], faces[b, chosen]
            placed[b, node] = True
            for corner in range(3):
                cliques[b, step, corner] = face[corner]
            cliques[b, step, 3] = node
            for new in range(2):
                faces[b, count + new, 0], faces[b, count + new, 1] = face[new], face[2]
                faces[b, count + new, 2] = node
            face[2] = node


def planar_cliques(matrices: np.ndarray) -> np.ndarray:
    """The cliques (matrices, p - 3, 4) of each matrix's graph, in the order in which they arise.

    Every clique but the first is a face followed by the node put into it. Up to four nodes make a single clique.
    """
    weights = np.abs(matrices, order="C")
    count, p, _ = weights.shape
    strong = weights > weights.reshape(count, -1).mean(axis=1)[:, None, None]
    seed = np.argsort(-(weights * strong).sum(axis=2), axis=1, kind="stable")[:, :CLIQUE]
    if p <= CLIQUE:
        return seed[:, None]
    cliques, faces = np.empty((count, p - 3, CLIQUE), np.int64), np.empty((count, 2 * p - 4, 3), np.int64)
    cliques[:, 0], faces[:, :4] = seed, seed[:, [[0, 1, 2], [1, 2, 3], [0, 1, 3], [0, 2, 3]]]
    placed = np.zeros((count, p), bool)
    np.put_along_axis(placed, seed, True, axis=1)
    _grow(weights, faces, placed, np.empty(2 * p, np.int64), np.empty(2 * p), cliques)
    return cliques
