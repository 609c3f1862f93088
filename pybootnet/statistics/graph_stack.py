"""A stack of graphs, with the quantities that several statistics share."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from pybootnet.kernels import paths
from pybootnet.kernels.linalg import diagonals, submatrices


def simplified(weights: np.ndarray, weighted: bool, signed: bool) -> np.ndarray:
    """Weights without their size, or their sign, or both."""
    weights = weights if weighted else np.sign(weights)
    return weights if signed else np.abs(weights)


@dataclass(frozen=True, eq=False)
class Settings:
    """What statistics depend on, besides the graphs."""

    alpha: float = 1.0
    """Opsahl's exponent: at 0 only the presence of an edge counts, at 1 only its weight."""
    include_diagonal: bool = False
    bridge: dict[str, Any] = field(default_factory=dict)
    """What `bridge_settings` returns; empty if there are no communities."""
    unsigned: list[list[bool]] | None = None
    """Nodes by nodes: the edges that have a size but no sign, as those of a categorical node do."""


@dataclass(frozen=True, eq=False)
class GraphStack:
    weights: np.ndarray
    """(graphs, nodes, nodes)"""
    directed: bool
    nodes: np.ndarray
    """(graphs, nodes): the position of each node in the whole network."""
    settings: Settings = field(default_factory=Settings)
    intercepts: np.ndarray | None = None

    @cached_property
    def without_loops(self) -> np.ndarray:
        if not diagonals(self.weights).any():
            return self.weights
        return np.where(np.eye(self.weights.shape[-1], dtype=bool), 0, self.weights)

    @property
    def is_empty(self) -> np.ndarray:
        """(graphs, 1): whether every weight is zero."""
        return np.count_nonzero(self.weights, axis=(1, 2))[:, None] == 0

    @cached_property
    def signed(self) -> np.ndarray:
        """The edges between different nodes that have a sign."""
        if self.settings.unsigned is None:
            return self.without_loops
        return np.where(submatrices(np.array(self.settings.unsigned, bool), self.nodes), 0, self.without_loops)

    @cached_property
    def lengths(self) -> np.ndarray:
        """Strong edges are short, and absent ones infinitely long."""
        sizes = np.abs(self.without_loops)
        with np.errstate(divide="ignore"):
            return np.where(sizes > 0, 1 / sizes**self.settings.alpha, np.inf)

    @cached_property
    def distances(self) -> np.ndarray:
        return paths.shortest_distances(self.lengths)

    def with_weights(self, weights: np.ndarray) -> "GraphStack":
        """Other graphs over the same nodes, in which an edge's length is plainly the inverse of its size."""
        return replace(self, weights=weights, settings=replace(self.settings, alpha=1.0))
