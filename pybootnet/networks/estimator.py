"""What every network estimator provides."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from pybootnet.data.checks import check_dataset, suspicions
from pybootnet.data.dataset import Dataset
from pybootnet.errors import InputError
from pybootnet.options import Options
from pybootnet.resampling.batch import Batch, Draw
from pybootnet.resampling.gaussian import GaussianSampler, implied_covariance
from pybootnet.resampling.plan import FEWEST_ROWS
from pybootnet.resampling.runner import LARGEST_CHUNK
from pybootnet.resampling.schemes import Sampler
from pybootnet.resampling.stream import RStream

ONLY_GRAPH = "1"
"""R's name for the graph of a network that has just one."""


@dataclass
class Fits:
    """The networks of one batch. Each array has an entry for every sample; a failed one's is not read."""

    graphs: dict[str, np.ndarray]
    """(samples, nodes, nodes) by name. Entry [i, j] of a directed graph is the edge from i to j."""
    intercepts: np.ndarray | None = None
    failures: dict[int, str] = field(default_factory=dict)
    """The cause and its remedy, by sample."""
    diagnostics: dict[str, np.ndarray] = field(default_factory=dict)
    """One number for each sample, kept for every replicate."""
    details: dict[str, Any] = field(default_factory=dict)
    """For the original data only: the network's `.results`. Arrays, numbers, text, and lists or dicts of them."""
    remarks: list[str] = field(default_factory=list)
    """For the original data only: notes that are printed with the network."""


class Estimator:
    """An estimator bound to its data. The constructor checks them and settles what replicates must share.

    `fit` is called from several threads at once, so it must not change the estimator.
    """

    options_type: ClassVar[type[Options]] = Options
    directed: Mapping[str, bool] = {ONLY_GRAPH: False}
    """The graphs that a fit returns, and whether each is directed."""
    model: str | None = "GGM"
    """What the parametric bootstrap simulates from; None if the graph defines no such model."""
    selects_edges: bool = False
    shrinks_edges: bool = False
    accepts_nominal: bool = False
    draws_for_complete_rows: bool = False
    fewest_nodes: int = 2
    largest_chunk: int = LARGEST_CHUNK
    """Slow estimators lower this, so that workers share the load and progress shows."""
    default_workers: int | None = None
    unsigned: np.ndarray | None = None
    """(nodes, nodes): the edges that have no sign, which signed statistics leave out."""

    def __init__(self, data: Dataset, options: Any) -> None:
        check_dataset(data, nominal=self.accepts_nominal)
        if len(data.columns) < self.fewest_nodes:
            raise InputError(f"This estimator needs at least {self.fewest_nodes} columns, not {len(data.columns)}.")
        self.data = data
        """What is resampled: one row for each case, and one column for each node."""
        self.options = options
        self.cautions = suspicions(data)

    @property
    def nodes(self) -> Dataset:
        """The columns of `data` that are nodes. They come first; any others accompany every draw."""
        return self.data

    def fit(self, batch: Batch) -> Fits:
        raise NotImplementedError

    def size_of(self, draw: Draw) -> tuple[int, int]:
        """A draw's numbers of rows and of nodes."""
        rows = draw.rows if draw.rows is not None else draw.values if draw.values is not None else self.data.values
        return len(rows), len(self.nodes.columns if draw.nodes is None else draw.nodes)

    def extra_for(self, stream: RStream, draw: Draw | None = None) -> Any:
        """`draw_extra` for the rows that the fit of a draw, or of the original data, will use."""
        draw = draw or Draw(np.arange(self.data.n_rows))
        n_rows, n_nodes = self.size_of(draw)
        if self.draws_for_complete_rows:
            # Fewer rows than this fail anyway.
            n_rows = max(int(Batch.gather(self.data.values, [draw]).complete_rows().sizes[0]), FEWEST_ROWS)
        return self.draw_extra(stream, n_rows, n_nodes)

    def draw_extra(self, stream: RStream, n_rows: int, n_nodes: int) -> Any:
        """Take the random numbers that one fit needs; they reach it in `batch.extras`."""
        return None

    def cautions_for(self, diagnostics: Mapping[str, np.ndarray]) -> list[str]:
        """Warnings that the diagnostics of the original fit, or of all replicates, call for."""
        return []

    def sampler(self, graph: np.ndarray, intercepts: np.ndarray | None) -> Sampler:
        """Simulates data like the original from a network, for the parametric bootstrap."""
        return GaussianSampler(implied_covariance(graph))
