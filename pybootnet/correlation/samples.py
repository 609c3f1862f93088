"""Weighted samples of a table, and their rank transformations."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pybootnet.kernels.latent import LatentTable
from pybootnet.kernels.moments import MomentTable
from pybootnet.kernels.ranks import encode, rank_samples
from pybootnet.resampling.batch import Tally


class Table:
    """Values with the layouts that kernels read, each made once however many samples are drawn."""

    def __init__(self, values: np.ndarray) -> None:
        self.values = values
        self._latent: dict[bytes, LatentTable] = {}

    @cached_property
    def complete(self) -> np.ndarray:
        return ~np.isnan(self.values).any(axis=1)

    @cached_property
    def for_moments(self) -> MomentTable:
        return MomentTable(self.values)

    @cached_property
    def encoded(self) -> tuple[np.ndarray, np.ndarray]:
        return encode(self.values)

    def for_latent(self, ordinal: np.ndarray) -> LatentTable:
        key = ordinal.tobytes()
        if key not in self._latent:
            self._latent[key] = LatentTable(self.values, ordinal)
        return self._latent[key]


@dataclass(frozen=True, eq=False)
class Samples:
    table: Table
    tally: Tally
    nodes: np.ndarray
    """As in `Batch`."""
    seed: int = 0
    """For a method that draws random numbers, which gets one sample at a time."""

    @classmethod
    def of(cls, values: np.ndarray, weights: np.ndarray, nodes: np.ndarray, seed: int = 0) -> "Samples":
        """One sample that holds every row of a table."""
        tally = Tally(np.arange(len(values), dtype=np.int32), weights, np.array([0, len(values)]))
        return cls(Table(values), tally, nodes, seed)

    def __len__(self) -> int:
        return len(self.nodes)

    @property
    def has_gaps(self) -> bool:
        return not (self.table.complete.all() or self.table.complete[self.tally.rows].all())

    def moments(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Pairwise correlations, covariances and row counts."""
        return self.table.for_moments.moments(*self.tally)

    def expanded(self, b: int = 0) -> np.ndarray:
        """One sample as a table, with each row as often as it was drawn."""
        span = self.tally.span(b)
        return self.table.values[np.repeat(self.tally.rows[span], self.tally.weights[span].astype(int))]

    def complete_rows(self) -> "Samples":
        """The same samples without the rows that have a gap."""
        rows, weights, offsets = self.tally
        kept = self.table.complete[rows]
        kept_before = np.concatenate([[0], kept.cumsum()])
        return replace(self, tally=Tally(rows[kept], weights[kept], kept_before[offsets]))

    def with_values(self, values: np.ndarray) -> "Samples":
        """The same samples with new values, one row for each entry of the tally."""
        return replace(
            self, table=Table(values), tally=self.tally._replace(rows=np.arange(len(values), dtype=np.int32))
        )

    def ranks(self, tie_share: float = 0.5) -> np.ndarray:
        """Each tallied row's ranks among its sample's observed values. At share 0, ties take the lowest."""
        out = np.empty((len(self.tally.rows), self.nodes.shape[1]))
        rank_samples(*self.table.encoded, *self.tally, tie_share, out)
        return out

    def quantile_scores(self) -> np.ndarray:
        """Normal scores of the ranks, as in bootnet's quantile_transformation."""
        from scipy.special import ndtri

        ranks, offsets = self.ranks(tie_share=0.0), self.tally.offsets
        highest = np.fmax.reduceat(ranks, offsets[:-1], axis=0)
        return ndtri(ranks / np.repeat(highest + 1, np.diff(offsets), axis=0))

    def normal_scores(self) -> np.ndarray:
        """The nonparanormal transformation (Liu, Lafferty and Wasserman 2009) of each sample's observed values."""
        from scipy.special import ndtri

        ranks, offsets = self.ranks(), self.tally.offsets
        observed = np.add.reduceat(~np.isnan(ranks) * self.tally.weights[:, None], offsets[:-1], axis=0)
        return ndtri(ranks / np.repeat(observed + 1, np.diff(offsets), axis=0))

    def transformed(self, transform: str) -> "Samples":
        if transform == "none":
            return self
        return self.with_values(self.ranks() if transform == "rank" else self.quantile_scores())
