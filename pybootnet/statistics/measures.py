"""A statistic's values over replicates: one row for each replicate, one column for each node or pair."""

from dataclasses import dataclass

import numpy as np

from pybootnet.kernels.linalg import submatrices
from pybootnet.kernels.ranks import tie_ranges
from pybootnet.networks.replicates import Replicates
from pybootnet.statistics.catalog import STATISTICS
from pybootnet.statistics.communities import community_codes, is_bridge
from pybootnet.statistics.graph_stack import GraphStack, Settings

NO_NODE = -1
ENTRIES_PER_STACK = 200_000


@dataclass(frozen=True, eq=False)
class Measure:
    name: str
    directed: bool
    first: np.ndarray
    second: np.ndarray
    """Node positions of each column; `second` is NO_NODE for a statistic of nodes."""
    values: np.ndarray
    present: np.ndarray | None
    """Like values; False (and the value NaN) where a node was dropped. None if none was."""

    def ranks(self) -> tuple[np.ndarray, np.ndarray]:
        """The lowest and highest rank of each value within its replicate."""
        return tie_ranges(self.values)


def pair_positions(p: int, directed: bool, include_diagonal: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """The pairs of a graph in R's order, which runs down one column after another."""
    second, first = np.divmod(np.arange(p * p), p)
    kept = (first != second) | include_diagonal if directed else first < second
    return first[kept], second[kept]


def measure(name: str, replicates: Replicates, graph: str, directed: bool, settings: Settings) -> Measure:
    """Compute one statistic for one of the replicates' graphs."""
    statistic, (count, p) = STATISTICS[name], replicates.present.shape
    if statistic.of_pairs:
        first, second = pair_positions(p, directed, settings.include_diagonal)
    else:
        first = np.flatnonzero(community_codes(settings.bridge)[1]) if is_bridge(name) else np.arange(p)
        second = np.full(len(first), NO_NODE)
    values, sizes = np.empty((count, len(first))), replicates.n_nodes
    for size in np.unique(sizes):
        members = np.flatnonzero(sizes == size)
        for block in np.array_split(members, min(len(members), len(members) * p * p // ENTRIES_PER_STACK + 1)):
            stack = _stack(replicates, block, graph, directed, settings)
            whole = _over_all_nodes(statistic.compute(stack), stack.nodes, p)
            values[block] = whole.reshape(len(block), -1)[:, first * p + second if statistic.of_pairs else first]
    present = None
    if (sizes < p).any():
        present = replicates.present[:, first] & (replicates.present[:, second] | (second == NO_NODE))
    return Measure(name, directed, first, second, values, present)


def _stack(replicates: Replicates, block: np.ndarray, graph: str, directed: bool, settings: Settings) -> GraphStack:
    present, weights = replicates.present[block], replicates.graphs[graph][block]
    nodes = np.nonzero(present)[1].reshape(len(block), -1)
    intercepts = None if replicates.intercepts is None else np.take_along_axis(replicates.intercepts[block], nodes, 1)
    return GraphStack(weights if present.all() else submatrices(weights, nodes), directed, nodes, settings, intercepts)


def _over_all_nodes(values: np.ndarray, nodes: np.ndarray, p: int) -> np.ndarray:
    if nodes.shape[1] == p:
        return values
    whole = np.full((len(values), *(p,) * (values.ndim - 1)), np.nan)
    rows = np.arange(len(values))[:, None]
    whole[(rows, nodes) if values.ndim == 2 else (rows[:, None], nodes[:, :, None], nodes[:, None])] = values
    return whole
