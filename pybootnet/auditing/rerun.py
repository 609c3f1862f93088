"""A stored network estimated again, and the means to fit resamples of its data."""

import copy
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from pybootnet.correlation.correlator import Correlations
from pybootnet.data.dataset import Dataset
from pybootnet.errors import InputError
from pybootnet.facade.estimate import fit_network
from pybootnet.facade.replication import estimator_of
from pybootnet.networks.catalog import Recipe
from pybootnet.networks.estimator import ONLY_GRAPH, Estimator, Fits
from pybootnet.networks.from_correlations import CorrelationEstimator
from pybootnet.networks.replicates import Replicates, chunk_size, fit_draws, make_draw
from pybootnet.resampling.batch import Batch, Draw
from pybootnet.resampling.runner import Outcome, run
from pybootnet.resampling.schemes import Scheme
from pybootnet.resampling.stream import RStream
from pybootnet.results.network import Network
from pybootnet.statistics.measures import pair_positions

# R's solvers stop at about 1e-4 and glmnet's a little earlier; ours agree between machines to far below 1e-5.
R_TOLERANCE, OWN_TOLERANCE = 2e-3, 1e-5
R_SOLVER_ERROR, SHAKEN_FITS = 1e-4, 32
TUNING_NUDGES = (-0.05, -0.01, 0.01, 0.05)
NOT_A_NUMBER = 1e6
"""Stands for a stored weight that is not finite, so that it differs from every other."""


@dataclass(frozen=True, eq=False)
class Refits:
    """The fits of consecutive draws, failed ones included."""

    replicates: Replicates
    failed: np.ndarray
    draws: "Draws"


class Draws:
    """Makes a scheme's draws in order. It keeps the stream's states, so that it can make any of them again."""

    def __init__(self, estimator: Estimator, scheme: Scheme, stream: RStream) -> None:
        self.make, self.stream = partial(make_draw, estimator, scheme), copy.deepcopy(stream)
        self.states = [stream.state.copy()]

    def __call__(self, number: int) -> Draw:
        draw = self.make(self.stream, number)
        self.states.append(self.stream.state.copy())
        return draw

    def stream_before(self, number: int) -> RStream:
        return RStream.from_state(self.states[number], self.stream.sample_kind)

    def again(self, number: int) -> Draw:
        return self.make(self.stream_before(number), number)


@dataclass(frozen=True, eq=False)
class Rerun:
    stored: Network
    network: Network
    workers: int | None = None
    verbose: bool = False

    @classmethod
    def of(
        cls, stored: Network, arguments: Mapping[str, Any], data: Dataset | None = None, **execution: Any
    ) -> "Rerun":
        """Estimate with these arguments, from the stored data unless others are given."""
        data = data or stored.dataset
        assert data is not None
        network = fit_network(data, Recipe(stored.default, arguments), RStream(stored.seed or 0))
        if (list(network.weights), network.nNode) != (list(stored.weights), stored.nNode):
            raise InputError(f"The stored data give {network.nNode} nodes, and the stored graph has {stored.nNode}.")
        return cls(stored, network, **execution)

    @property
    def estimator(self) -> Estimator:
        return estimator_of(self.network)

    @property
    def from_r(self) -> bool:
        return not self.stored.versions

    @cached_property
    def scale(self) -> float:
        """1 for correlations; more for weights without a bound, such as an Ising model's."""
        return max(1.0, *(float(np.abs(weights).max()) for weights in self.network.weights.values()))

    @property
    def tolerance(self) -> float:
        return self.scale * (R_TOLERANCE if self.from_r else OWN_TOLERANCE)

    @cached_property
    def pairs(self) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        directed = self.network.is_directed
        return {graph: pair_positions(self.network.nNode, directed[graph], True) for graph in directed}

    @cached_property
    def edge_names(self) -> np.ndarray:
        labels, names = self.stored.labels, []
        for graph, pairs in self.pairs.items():
            link, suffix = "->" if self.network.is_directed[graph] else "--", f" ({graph})" * (graph != ONLY_GRAPH)
            names += [labels[i] + link + labels[j] + suffix for i, j in zip(*pairs, strict=True)]
        return np.array(names, object)

    def edges(self, replicates: Replicates) -> np.ndarray:
        """(replicates, edges), over all graphs."""
        values = np.hstack([replicates.graphs[graph][:, i, j] for graph, (i, j) in self.pairs.items()])
        return np.where(np.isfinite(values), values, NOT_A_NUMBER)

    def fit(self, scheme: Scheme, stream: RStream, count: int) -> Refits:
        """Fit exactly `count` draws. The stream is left as it is."""
        estimator = self.estimator
        draws = Draws(estimator, scheme, stream)
        done = run(
            draws,
            partial(_fit_keeping_failures, estimator),
            count,
            chunk_size=chunk_size(estimator),
            workers=self.workers or estimator.default_workers,
            progress="Running it again" if self.verbose else None,
        )
        return Refits(Replicates.from_arrays(done.arrays), done.arrays["failed"], draws)

    def whole_sample(self, stream: RStream, number: int) -> Draw:
        """The scheme that draws every row once."""
        return Draw(rows=np.arange(self.estimator.data.n_rows, dtype=np.int32))

    def under_other_seeds(self, count: int) -> np.ndarray:
        """The sample's edges with other random numbers inside the estimator."""
        refits = self.fit(self.whole_sample, RStream(1), count)
        return self.edges(refits.replicates)[~refits.failed]

    @cached_property
    def is_random(self) -> bool:
        """Whether random numbers change the fit, as those of cross-validation do."""
        if self.network.seed is None:
            return False
        return bool(np.abs(self.under_other_seeds(6) - self.edges(self.network.as_replicates())).max(initial=0) > 1e-6)

    def is_near_tie(self, draw: Draw, edges: np.ndarray) -> bool:
        """Whether an error as small as that of R's solver can turn the fit of a draw into these edges."""
        if not (self.from_r and self.estimator.selects_edges):
            return False
        explained = np.zeros(len(edges), bool)
        for estimator, count in self._disturbed():
            outcome = _fit_keeping_failures(estimator, [draw] * count)
            fits = self.edges(Replicates.from_arrays(outcome.arrays))[~outcome.arrays["failed"]]
            explained |= (np.abs(fits - edges) <= self.tolerance).any(axis=0)
        return bool(explained.all())

    def _disturbed(self) -> Iterator[tuple[Estimator, int]]:
        """Estimators that settle near ties otherwise, and how many fits each is worth."""
        estimator, recipe, data = self.estimator, self.network.recipe, self.network.dataset
        if isinstance(estimator, CorrelationEstimator):
            shaken: Any = copy.copy(estimator)
            shaken.fit_correlations = partial(_fit_shaken, estimator)
            yield shaken, SHAKEN_FITS
        elif data is not None and isinstance(tuning := estimator.options.arguments().get("tuning"), float):
            for nudge in TUNING_NUDGES:
                with suppress(InputError):
                    yield replace(recipe, arguments={**recipe.arguments, "tuning": tuning + nudge}).bind(data), 1


def _fit_shaken(estimator: CorrelationEstimator, correlations: Correlations, batch: Batch) -> Fits:
    noise = np.triu(np.random.default_rng(0).normal(0, R_SOLVER_ERROR, correlations.matrices.shape), 1)
    shaken = replace(correlations, matrices=correlations.matrices + noise + noise.swapaxes(1, 2))
    return estimator.fit_correlations(shaken, batch)


def _fit_keeping_failures(estimator: Estimator, draws: list[Draw]) -> Outcome:
    outcome = fit_draws(estimator, draws)
    return Outcome(outcome.arrays | {"failed": np.isin(np.arange(len(draws)), list(outcome.failures))})


def selected(replicates: Replicates, which: np.ndarray) -> Replicates:
    """Some of the replicates."""
    return Replicates.from_arrays({name: array[which] for name, array in replicates.to_arrays().items()})
