"""A simulation study on the one runner: its conditions, its draws and its table."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pybootnet.errors import InputError
from pybootnet.facade.generators import drawing_from, genGGM, read_model
from pybootnet.networks.catalog import Recipe, estimator_type
from pybootnet.networks.simulated import Analysis, Estimate, Task, fit_tasks
from pybootnet.resampling.runner import Outcome, chunk_size_for, run
from pybootnet.resampling.stream import RStream
from pybootnet.statistics.graph_stack import GraphStack

Comparison = Callable[[GraphStack, GraphStack], dict[str, np.ndarray]]
USUAL_NODES = 10


class Condition(NamedTuple):
    levels: dict[str, Any]
    """Its columns in the table."""
    generator: Callable[[int, Any], Any]
    recipe: Recipe


class Repetition(NamedTuple):
    truth: np.ndarray
    tasks: list[Task | str]


def cross(factors: Mapping[str, Sequence[Any]]) -> Iterable[dict[str, Any]]:
    """Every combination of levels, with the first factor changing fastest, as in R's expand.grid."""
    for levels in itertools.product(*reversed(list(factors.values()))):
        yield dict(zip(factors, reversed(levels), strict=True))


@dataclass(frozen=True, eq=False)
class Scoring:
    """Compares one estimate with the truth, or two estimates with each other."""

    compare: Comparison
    n_tables: int
    more_output: Mapping[str, Callable[[np.ndarray, np.ndarray], Any]] = field(default_factory=dict)

    def __call__(self, repetitions: list[Repetition]) -> Outcome:
        estimates = iter(fit_tasks([task for one in repetitions for task in one.tasks]))
        columns: dict[str, np.ndarray] = defaultdict(lambda: np.full(len(repetitions), np.nan))
        causes, alike = np.full(len(repetitions), "", object), defaultdict(list)
        for position, one in enumerate(repetitions):
            results = [Estimate(one.truth, False), *itertools.islice(estimates, self.n_tables)]
            first, second = results[-2:]
            if isinstance(first, str) or isinstance(second, str):
                causes[position] = first if isinstance(first, str) else second
                continue
            if first.graph.shape != second.graph.shape:
                raise InputError(f"dataGenerator made {len(second.graph)} columns for {len(first.graph)} nodes.")
            alike[len(first.graph), second.directed].append((position, first.graph, second.graph))
        for (p, directed), members in alike.items():
            positions, firsts, seconds = map(np.array, zip(*members, strict=True))
            nodes = np.tile(np.arange(p), (len(positions), 1))
            scores = self.compare(GraphStack(firsts, directed, nodes), GraphStack(seconds, directed, nodes))
            for name, function in self.more_output.items():
                scores[name] = _own_measure(name, function, seconds, firsts, taken=scores)
            for name, values in scores.items():
                columns[name][positions] = values
        return Outcome({**columns, "errorMessage": causes[:, None]})


def _own_measure(
    name: str, function: Callable[..., Any], estimates: np.ndarray, truths: np.ndarray, taken: Iterable[str]
) -> np.ndarray:
    if name in taken:
        raise InputError(f"moreOutput uses the name {name!r}, which the table has already. Choose another.")
    values = [function(estimate.copy(), truth.copy()) for estimate, truth in zip(estimates, truths, strict=True)]
    if any(np.size(value) != 1 or np.asarray(value).dtype.kind not in "fiub" for value in values):
        raise InputError(f"moreOutput[{name!r}] must return one number for the estimated and the true matrix.")
    return np.array([np.asarray(value).item() for value in values], float)


def run_study(
    model: Any,
    conditions: Sequence[Condition],
    repetitions: int,
    scoring: Scoring,
    stream: RStream,
    workers: int | None,
    progress: str | None,
) -> pd.DataFrame:
    """Run every condition so many times, in the random order in which R does, and return R's table."""
    total = len(conditions) * repetitions
    reps, order = np.divmod(stream.sample(total, total) if total > 1 else np.zeros(1, int), len(conditions))
    model = genGGM(USUAL_NODES, seed=stream) if model is None else model
    analyses = [Analysis(condition.recipe) for condition in conditions]
    draw = partial(_draw, model, [(conditions[k], analyses[k]) for k in order], scoring.n_tables, stream)
    size = _chunk_size(model, conditions, scoring.n_tables)
    scores = run(draw, scoring, total, chunk_size=size, workers=workers, progress=progress).arrays
    levels = pd.DataFrame([condition.levels for condition in conditions]).iloc[order].reset_index(drop=True)
    causes = scores.pop("errorMessage")[:, 0]
    failed = causes != ""
    measures = {name: np.where(failed, np.nan, values) for name, values in scores.items()}
    return levels.assign(rep=reps + 1, id=np.arange(total) + 1, **measures, error=failed, errorMessage=causes)


def _draw(
    model: Any, schedule: Sequence[tuple[Condition, Analysis]], n_tables: int, stream: RStream, number: int
) -> Repetition:
    condition, analysis = schedule[number]
    with drawing_from(stream):
        given = model() if callable(model) else model
        truth = read_model(given).graph
        tables = [condition.generator(condition.levels["nCases"], given) for _ in range(n_tables)]
    return Repetition(truth, [analysis.prepare(table, stream) for table in tables])


def _chunk_size(model: Any, conditions: Sequence[Condition], n_tables: int) -> int:
    p = 2 * USUAL_NODES if callable(model) else len(read_model(model).graph)
    rows = np.mean([condition.levels["nCases"] for condition in conditions])
    recipes = [condition.recipe for condition in conditions]
    largest = min(8 if recipe.fun else estimator_type(recipe.default).largest_chunk for recipe in recipes)
    # Each condition is a batch of its own within a chunk.
    return chunk_size_for(int(n_tables * (8 * rows * p + 80 * p * p)), largest * min(len(conditions), 2))
