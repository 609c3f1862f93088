"""Fitting simulated tables, each of which is a study of its own."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from pybootnet.correlation.methods import ProductMoment
from pybootnet.data.dataset import Dataset, as_dataset
from pybootnet.errors import InputError, listing
from pybootnet.networks.catalog import Recipe
from pybootnet.networks.custom import CustomEstimator
from pybootnet.networks.estimator import Estimator
from pybootnet.networks.from_correlations import CorrelationEstimator
from pybootnet.resampling.batch import Batch, Draw
from pybootnet.resampling.stream import RStream


class Task(NamedTuple):
    """A table that is ready to be fitted."""

    estimator: Estimator
    table: Draw | None
    """None if the estimator is bound to the table itself."""
    extra: Any = None


class Estimate(NamedTuple):
    graph: np.ndarray
    directed: bool


@dataclass(eq=False)
class Analysis:
    """One recipe, applied to many tables. Where it can, one estimator serves them all and fits them in batches."""

    recipe: Recipe
    shared: Estimator | None = None

    def prepare(self, table: Any, stream: RStream) -> Task | str:
        """Check a table and take its fit's random numbers. Returns the cause if it cannot be fitted."""
        if self.shared is not None and _is_like(table, self.shared.data):
            return Task(self.shared, Draw(values=table, extra=self.shared.extra_for(stream, Draw(values=table))))
        data = as_dataset(table)
        try:
            estimator = self.recipe.bind(data)
        except InputError as error:
            return str(error)
        extra = estimator.extra_for(stream)
        if not _settles_nothing(estimator):
            return Task(estimator, None, extra)
        self.shared = estimator
        return Task(estimator, Draw(values=data.values, extra=extra))


def _is_like(table: Any, data: Dataset) -> bool:
    is_array = isinstance(table, np.ndarray) and table.dtype == float
    return is_array and table.shape == data.values.shape and not np.isinf(table).any()


def _settles_nothing(estimator: Estimator) -> bool:
    """Whether an estimator fits another table as one bound to that table would."""
    return (
        isinstance(estimator, CorrelationEstimator)
        and type(estimator.correlator.method) is ProductMoment
        and estimator.options.missing in ("pairwise", "listwise")
        and not estimator.options.principal_direction
    )


def fit_tasks(tasks: Sequence[Task | str]) -> list[Estimate | str]:
    """Each task's network, or the cause of its failure."""
    results: list[Any] = list(tasks)
    by_estimator = defaultdict(list)
    for position, task in enumerate(tasks):
        if isinstance(task, Task):
            by_estimator[id(task.estimator)].append((position, task))
    for members in by_estimator.values():
        positions, group = zip(*members, strict=True)
        for position, result in zip(positions, _fit_together(group), strict=True):
            results[position] = result
    return results


def _fit_together(tasks: Sequence[Task]) -> list[Estimate | str]:
    estimator, tables = tasks[0].estimator, [task.table for task in tasks if task.table is not None]
    values = estimator.data.values
    try:
        fits = estimator.fit(Batch.gather(values, tables) if tables else Batch.original(values, tasks[0].extra))
    except Exception as error:
        # A user's own function has no other way to say that it cannot fit a table.
        if not isinstance(estimator, CustomEstimator):
            raise
        return [f"fun raised {type(error).__name__}: {error}"]
    if len(fits.graphs) > 1:
        raise InputError(f"The estimator gives the graphs {listing(fits.graphs)}. Use a fun that returns one of them.")
    ((name, graphs),) = fits.graphs.items()
    return [fits.failures.get(b) or Estimate(graphs[b], estimator.directed[name]) for b in range(len(tasks))]
