"""The permutation test of van Borkulo et al. (2023) for a difference between two networks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pybootnet.kernels.multiplicity import adjust_pvalues
from pybootnet.networks.estimator import Estimator
from pybootnet.networks.replicates import Replicates, fit_draws
from pybootnet.resampling.batch import Draw
from pybootnet.resampling.runner import Outcome
from pybootnet.resampling.stream import RStream
from pybootnet.statistics import bridges, centrality
from pybootnet.statistics.catalog import STATISTICS
from pybootnet.statistics.graph_stack import GraphStack, Settings
from pybootnet.statistics.measures import pair_positions

Split = tuple[Draw, Draw]
"""The rows of the pooled data that go to either group."""

# The test follows qgraph's centrality_auto and networktools, where the bootstrap's statistics differ from them.
CENTRALITIES = {name: one.compute for name, one in STATISTICS.items() if one.is_centrality and not one.of_pairs} | {
    "closeness": centrality.closeness_in_largest_component,
    "betweenness": centrality.betweenness_of_pairs,
    "bridgeCloseness": bridges.closeness,
}
# A difference that equals the observed one but for rounding is as extreme as it.
TIE = 1e-12
TOO_RARE = "A group has fewer than 2 of one answer to a binary item. Leave out the items that hardly vary."


@dataclass(frozen=True, eq=False)
class Splitter:
    """Divides the pooled rows, of which the first `n_first` are the first group's, as R's NCT does."""

    estimator: Estimator
    n_first: int
    paired: bool
    stream: RStream

    def observed(self) -> Split:
        rows = np.arange(self.estimator.data.n_rows, dtype=np.int32)
        return self._draw(rows[: self.n_first]), self._draw(rows[self.n_first :])

    def __call__(self, number: int) -> Split:
        n = self.n_first
        if self.paired:
            swaps = self.stream.sample(2, n, replace=True)
            stay, move = np.flatnonzero(swaps == 0), np.flatnonzero(swaps)
            return self._draw(np.concatenate([stay, move + n])), self._draw(np.concatenate([stay + n, move]))
        first = self.stream.sample(self.estimator.data.n_rows, n)
        left = np.ones(self.estimator.data.n_rows, bool)
        left[first] = False
        return self._draw(first), self._draw(np.flatnonzero(left))

    def _draw(self, rows: np.ndarray) -> Draw:
        return Draw(rows, extra=self.estimator.extra_for(self.stream, Draw(rows)))


@dataclass(frozen=True, eq=False)
class Contrast:
    """Fits both groups of each split, and keeps only the differences that are tested."""

    estimator: Estimator
    settings: Settings
    weighted: bool
    absolute: bool
    edges: tuple[np.ndarray, np.ndarray] | None
    centralities: Sequence[str]
    nodes: Sequence[int]
    highs: np.ndarray | None = None
    """Of binary data, (rows, nodes): the cells with the higher answer. Each group needs two of either answer."""

    @property
    def directed(self) -> bool:
        return next(iter(self.estimator.directed.values()))

    def __call__(self, splits: Sequence[Split]) -> Outcome:
        graphs, failures = self.fit(splits)
        return Outcome(self.differences(graphs), {b // 2: cause for b, cause in failures.items()})

    def fit(self, splits: Sequence[Split]) -> tuple[GraphStack, dict[int, str]]:
        """The graphs of both groups in turn, and the causes of failure by position among them."""
        draws = [draw for split in splits for draw in split]
        outcome = fit_draws(self.estimator, draws)
        (weights,) = Replicates.from_arrays(outcome.arrays).graphs.values()
        failures = self._too_rare(draws) | outcome.failures
        weights[list(failures)] = 0
        nodes = np.broadcast_to(np.arange(weights.shape[1]), weights.shape[:2])
        return GraphStack(
            weights if self.weighted else 1.0 * (weights != 0), self.directed, nodes, self.settings
        ), failures

    def global_strength(self, graphs: GraphStack) -> np.ndarray:
        """The sum of the edges' sizes, or of their signed weights."""
        edges = np.abs(graphs.without_loops) if self.absolute else graphs.signed
        return edges.sum(axis=(1, 2)) / (1 if self.directed else 2)

    def differences(self, graphs: GraphStack) -> dict[str, np.ndarray]:
        gaps = np.abs(_first_minus_second(graphs.without_loops))
        found = {
            "strength": np.abs(_first_minus_second(self.global_strength(graphs))),
            "network": gaps.max(axis=(1, 2)),
        }
        if self.edges is not None:
            found["edge"] = gaps[:, *self.edges]
        if self.centralities:
            values = [CENTRALITIES[name](graphs)[:, self.nodes] for name in self.centralities]
            found["centrality"] = _first_minus_second(np.hstack(values))
        return found

    def _too_rare(self, draws: Sequence[Draw]) -> dict[int, str]:
        if self.highs is None:
            return {}
        groups = (self.highs[draw.rows] for draw in draws)
        return {b: TOO_RARE for b, group in enumerate(groups) if rarest_counts(group).min() < 2}


def rarest_counts(highs: np.ndarray) -> np.ndarray:
    """How often each binary column has its rarer answer."""
    counts = np.count_nonzero(highs, axis=0)
    return np.minimum(counts, len(highs) - counts)


def all_edges(estimator: Estimator) -> tuple[np.ndarray, np.ndarray]:
    """Every pair of nodes, in R's order."""
    return pair_positions(len(estimator.nodes.columns), any(estimator.directed.values()))


def _first_minus_second(values: np.ndarray) -> np.ndarray:
    return values[0::2] - values[1::2]


def pvalues(observed: np.ndarray, permuted: np.ndarray, adjustment: str = "none") -> np.ndarray:
    """Two-sided p-values for (tests) observed and (permutations, tests) permuted differences.

    The observed split counts as one more permutation. One in which a difference is NaN is left out of that test.
    """
    extreme = np.count_nonzero(np.abs(permuted) >= np.abs(observed) - TIE, axis=0)
    result = (extreme + 1) / (np.count_nonzero(~np.isnan(permuted), axis=0) + 1)
    defined = ~np.isnan(observed)
    result[defined] = adjust_pvalues(result[defined], adjustment)
    return np.where(defined, result, np.nan)
