"""The base of estimators that regress each node on the others, one complete sample at a time."""

import functools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from pybootnet.correlation.samples import Samples, Table
from pybootnet.data.checks import constant_columns, refuse_gaps
from pybootnet.data.dataset import Dataset
from pybootnet.errors import InputError
from pybootnet.networks.estimator import ONLY_GRAPH, Estimator, Fits
from pybootnet.networks.regressions import Unfittable
from pybootnet.options import Options, choice
from pybootnet.resampling.batch import Batch

FEWEST_ROWS = 3


@dataclass(frozen=True, eq=False)
class NodewiseOptions(Options):
    missing: str = choice("missing", "listwise", "stop")


class Sample(NamedTuple):
    """The complete rows of one draw, in the order drawn."""

    values: np.ndarray
    rows: np.ndarray
    nodes: np.ndarray
    extra: Any
    is_original: bool

    def distinct(self, transform: str = "none", scored: Any = True) -> tuple[np.ndarray, np.ndarray]:
        """The distinct rows, with the `scored` columns transformed, and how often each was drawn."""
        tally = Batch(self.values, [self.rows], self.nodes[None], [None]).tally
        table = self.values[tally.rows]
        if transform != "none":
            compact = tally._replace(rows=np.arange(len(table), dtype=np.int32))
            scores = Samples(Table(table), compact, self.nodes[None]).transformed(transform).table.values
            table = np.where(scored, scores, table)
        return table, tally.weights

    def positions(self) -> np.ndarray:
        """Where each drawn row stands among the distinct ones."""
        return np.unique(self.rows, return_inverse=True)[1]


@dataclass
class Fit:
    """One sample's entries of `Fits`."""

    graph: np.ndarray
    intercepts: np.ndarray | None = None
    diagnostics: dict[str, float] = field(default_factory=dict)
    details: dict[str, Any] = field(default_factory=dict)


class NodewiseEstimator(Estimator):
    """Subclasses write `fit_sample`, which raises `Unfittable` for a sample that gives no network."""

    largest_chunk = 16
    has_intercepts = False
    diagnostics: tuple[str, ...] = ()

    def __init__(self, data: Dataset, options: Any) -> None:
        super().__init__(data, options)
        if options.missing == "stop":
            refuse_gaps(data, "Use missing='listwise'.")
        complete_cases(data)

    def fit_sample(self, sample: Sample) -> Fit:
        raise NotImplementedError

    def fit(self, batch: Batch) -> Fits:
        size, p = batch.nodes.shape
        fits = Fits({ONLY_GRAPH: np.zeros((size, p, p))}, np.zeros((size, p)) if self.has_intercepts else None)
        fits.diagnostics = {name: np.zeros(size) for name in ("sampleSize", *self.diagnostics)}
        for b, sample in enumerate(_samples(batch)):
            try:
                if len(sample.rows) < FEWEST_ROWS:
                    raise Unfittable("Too few rows are complete. Leave out the columns with the most gaps.")
                fit = self.fit_sample(sample)
            except Unfittable as cause:
                fits.failures[b] = str(cause)
                continue
            fits.graphs[ONLY_GRAPH][b] = fit.graph
            if fits.intercepts is not None:
                fits.intercepts[b] = fit.intercepts
            for name, value in (fit.diagnostics | {"sampleSize": len(sample.rows)}).items():
                fits.diagnostics[name][b] = value
            if batch.is_original:
                fits.details = fit.details
        return fits

    def cautions_for(self, diagnostics: Mapping[str, np.ndarray]) -> list[str]:
        separated = diagnostics.get("nSeparated", np.zeros(1))
        if not separated.any():
            return []
        where = "the nodes in .results['separated']"
        if len(separated) > 1:
            where = f"{np.count_nonzero(separated)} of {len(separated)} replicates"
        return [
            f"For {where}, some combination of responses never occurs and the smallest penalty won. The size of the "
            "edges involved depends on where the lasso path ends. Merge rare categories, or raise tuning."
        ]

    def refuse_constants(self, table: np.ndarray, nodes: np.ndarray) -> None:
        if (constant := constant_columns(table)).any():
            raise Unfittable(
                f"Only one value in the complete rows of {self.data.named(nodes[constant])}. Leave it out."
            )


def _samples(batch: Batch) -> Iterator[Sample]:
    for rows, nodes, extra in zip(batch.complete_rows().rows, batch.nodes, batch.extras, strict=True):
        yield Sample(batch.values, rows, nodes, extra, batch.is_original)


def complete_cases(data: Dataset) -> Dataset:
    """The rows without a gap. Too few are refused."""
    gaps = np.isnan(data.values)
    complete = replace(data, values=data.values[~gaps.any(axis=1)])
    if gaps.any() and complete.n_rows < FEWEST_ROWS:
        worst = np.argsort(-gaps.sum(axis=0), kind="stable")[: min(3, gaps.any(axis=0).sum())]
        raise InputError(
            f"This estimator uses complete rows, and there are {complete.n_rows}. "
            f"Leave out the columns with the most gaps: {data.named(worst)}."
        )
    return complete


@functools.lru_cache(1024)
def others(node: int, count: int) -> np.ndarray:
    """All positions but one. The array is shared, and must not be changed."""
    return np.delete(np.arange(count), node)


def join_directions(slopes: np.ndarray, rule: str) -> np.ndarray:
    """The mean of the two estimates of each edge. Under the AND rule, neither may be zero."""
    mean = (slopes + slopes.T) / 2
    return np.where((slopes != 0) & (slopes.T != 0), mean, 0) if rule == "AND" else mean


def check_folds(n_folds: int, n_rows: int) -> None:
    """Refuse folds that would be empty, or that would leave too little to fit."""
    if n_rows < max(n_folds, 2 * FEWEST_ROWS):
        raise Unfittable(f"Cross-validation has only {n_rows} rows to divide with nFolds={n_folds}. Use fewer folds.")


def count_folds(positions: np.ndarray, labels: np.ndarray, n_folds: int, n_distinct: int) -> np.ndarray:
    """(folds, distinct rows): how often each row falls in each fold."""
    return np.bincount(labels * n_distinct + positions, minlength=n_folds * n_distinct).reshape(n_folds, -1) * 1.0


def standardised(features: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """What R's `scale` gives for each feature, with the rows repeated by their counts."""
    centred = features - (features @ counts / counts.sum())[:, None]
    deviations = np.sqrt(centred**2 @ counts / (counts.sum() - 1))
    return np.ascontiguousarray(centred / np.where(deviations > 0, deviations, 1)[:, None])
