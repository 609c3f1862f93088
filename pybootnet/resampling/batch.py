"""Draws, and the batch in which an estimator receives them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from pybootnet.kernels.moments import tally_rows


@dataclass(slots=True)
class Draw:
    """One resample: rows of the data in the order drawn, or a simulated table."""

    rows: np.ndarray | None = None
    nodes: np.ndarray | None = None
    """The columns kept, where some are dropped."""
    values: np.ndarray | None = None
    extra: Any = None
    """What the estimator itself drew from the stream."""


class Tally(NamedTuple):
    """Sample b holds the distinct rows rows[offsets[b]:offsets[b + 1]], each as often as its weight."""

    rows: np.ndarray
    weights: np.ndarray
    offsets: np.ndarray

    def per_sample(self, of_row: np.ndarray) -> np.ndarray:
        """The weighted sum of a quantity (table rows) over each sample."""
        running = np.concatenate([[0], np.cumsum(self.weights * of_row[self.rows])])
        return np.diff(running[self.offsets])

    def span(self, b: int) -> slice:
        return slice(self.offsets[b], self.offsets[b + 1])


@dataclass(frozen=True, eq=False)
class Batch:
    """Samples with the same number of columns. Sample b is values[rows[b]]."""

    values: np.ndarray
    """The estimator's own `data.values`, unless the draws simulate tables or drop columns."""
    rows: Sequence[np.ndarray]
    nodes: np.ndarray
    """(samples, columns): where each column stands in the original data. Index per-node settings with it."""
    extras: Sequence[Any]
    is_original: bool = False
    """True for the one fit to the data as given, which reports in full."""

    @classmethod
    def gather(cls, values: np.ndarray, draws: Sequence[Draw]) -> "Batch":
        """Collect draws of one scheme, and with equally many nodes, from a table."""
        extras, everything = [draw.extra for draw in draws], np.arange(values.shape[1])
        nodes = np.array([everything if draw.nodes is None else draw.nodes for draw in draws])
        if draws[0].rows is not None:
            return cls(values, [np.asarray(draw.rows, np.int32) for draw in draws], nodes, extras)
        tables = [values.take(nodes[b], 1) if draw.values is None else draw.values for b, draw in enumerate(draws)]
        ends = np.cumsum([len(table) for table in tables])
        rows = np.split(np.arange(ends[-1], dtype=np.int32), ends[:-1])
        return cls(np.concatenate(tables) if len(tables) > 1 else np.ascontiguousarray(tables[0]), rows, nodes, extras)

    @classmethod
    def original(cls, values: np.ndarray, extra: Any = None) -> "Batch":
        """The table itself, as a batch of one."""
        return replace(cls.gather(values, [Draw(np.arange(len(values)), extra=extra)]), is_original=True)

    def __len__(self) -> int:
        return len(self.rows)

    def table(self, b: int) -> np.ndarray:
        return self.values[self.rows[b]]

    def complete_rows(self) -> "Batch":
        """The same samples without the rows that have a gap."""
        complete = ~np.isnan(self.values).any(axis=1)
        return self if complete.all() else replace(self, rows=[rows[complete[rows]] for rows in self.rows])

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.array([len(rows) for rows in self.rows])

    @cached_property
    def tally(self) -> Tally:
        room = self.sizes.sum() + 1
        rows, weights, offsets = np.empty(room, np.int32), np.empty(room), np.zeros(len(self) + 1, np.int64)
        counts = np.zeros(len(self.values), np.int32)
        for b, drawn in enumerate(self.rows):
            offsets[b + 1] = tally_rows(drawn, counts, rows, weights, offsets[b])
        return Tally(rows[: offsets[-1]], weights[: offsets[-1]], offsets)
