"""What the Ising estimators share: data as patterns of 0 and 1, and parameters in the data's own coding."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from pybootnet.correlation.correlator import principal_signs
from pybootnet.data.checks import constant_columns, refuse_text
from pybootnet.data.dataset import Dataset
from pybootnet.data.recoding import Split, dichotomise, split_points, two_valued
from pybootnet.errors import InputError, check_number
from pybootnet.kernels.glm_loss import BINOMIAL
from pybootnet.networks.nodewise import Fit, NodewiseEstimator, NodewiseOptions, Sample, complete_cases, others
from pybootnet.networks.regressions import Regression, Unfittable
from pybootnet.options import choice, flag, option
from pybootnet.resampling.ising import ExactIsingSampler
from pybootnet.resampling.schemes import Sampler
from pybootnet.resampling.stream import RStream

MOST_SCREENING_ROUNDS = 1000


def _check_min_sum(name: str, value: Any) -> int:
    return 0 if isinstance(value, float) and value == -math.inf else max(math.ceil(check_number(name, value)), 0)


@dataclass(frozen=True, eq=False)
class BinaryOptions(NodewiseOptions):
    rule: str = choice("rule", "AND", "OR")
    split: Split = option("split", "median")
    principal_direction: bool = flag("principalDirection")
    min_sum: int = option("min_sum", 0, _check_min_sum)

    def __post_init__(self) -> None:
        if self.min_sum and self.principal_direction:
            raise InputError("principalDirection reverses items, which changes the sums that min_sum is about.")


class Patterns(NamedTuple):
    """The distinct rows of a binary table."""

    items: np.ndarray
    """(items, patterns) of 0.0 and 1.0, contiguous."""
    counts: np.ndarray
    columns: Dataset
    nodes: np.ndarray
    """Where each item stands in `columns`."""

    def named(self, which: Any) -> str:
        return self.columns.named(self.nodes[which])

    def part(self, items: Any, patterns: Any = slice(None)) -> "Patterns":
        kept = np.ascontiguousarray(self.items[items][:, patterns])
        return Patterns(kept, self.counts[patterns], self.columns, self.nodes[items])

    def refuse_constants(self) -> None:
        if (constant := constant_columns(self.items.T)).any():
            raise Unfittable(f"Only one value in {self.named(constant)} among the rows in use. Leave it out.")

    def informative_counts(self, min_sum: int) -> np.ndarray:
        """(items, patterns): the counts, less the rows in which min_sum forces the item to be 1."""
        if not min_sum:
            return np.broadcast_to(self.counts, self.items.shape)
        sums = self.items.sum(axis=0)
        if (sums < min_sum).any():
            raise Unfittable(
                f"{self.counts[sums < min_sum].sum():.0f} rows have a sum score below min_sum={min_sum}. "
                "Leave them out, or lower min_sum."
            )
        return self.counts * (sums - self.items != min_sum - 1)

    def regression(self, item: int, counts: np.ndarray, fewest: int) -> Regression:
        """Of one item on the others. Each of its responses must occur `fewest` times."""
        regression = Regression(
            BINOMIAL, self.items, others(item, len(self.items)), self.items[item : item + 1], counts
        )
        if not fewest <= counts @ self.items[item] <= regression.n - fewest:
            raise Unfittable(f"Too little variance in {self.named([item])} among the rows in use. Leave it out.")
        return regression


def separation(patterns: Patterns, items: Any) -> Unfittable:
    """The failure of an unregularised fit whose estimates run off to infinity."""
    return Unfittable(
        f"The items {patterns.named(items)} are separated: some combination of their responses never occurs, so "
        "the estimate is not finite. Leave one of them out, or use default='IsingFit'."
    )


def tabulate(table: np.ndarray, columns: Dataset, nodes: np.ndarray) -> Patterns:
    """Count the distinct rows of a boolean table."""
    packed = np.packbits(table, axis=1)
    order = np.lexsort(packed.T)
    starts = np.flatnonzero(np.r_[True, (packed[order[1:]] != packed[order[:-1]]).any(axis=1)])
    items = np.ascontiguousarray(table[order[starts]].T).astype(float)
    return Patterns(items, np.diff(starts, append=len(table)).astype(float), columns, nodes)


def common_responses(data: Dataset) -> tuple[float, float]:
    """The two numbers in which all columns are coded, or else 0 and 1."""
    seen = np.unique(data.values[~np.isnan(data.values)])
    is_coded = len(seen) == 2 and all(column.categories is None for column in data.columns)
    return (seen[0], seen[1]) if is_coded else (0.0, 1.0)


class BinaryEstimator(NodewiseEstimator):
    """Subclasses write `fit_patterns`, for items coded 0 and 1."""

    model: str | None = "Ising"
    has_intercepts = True
    accepts_constants = False

    def __init__(self, data: Dataset, options: Any) -> None:
        refuse_text(data)
        self.responses = common_responses(data)
        super().__init__(self._columns_to_check(data), options)
        complete = complete_cases(data)
        self.data, values = data, complete.values
        self.is_split = ~two_valued(values)
        self.points = np.where(constant_columns(values), self.responses[1], split_points(values, options.split))
        binary = dichotomise(complete, options.split)
        self.reversed = np.zeros(len(self.points), bool)
        if options.principal_direction:
            varies = ~constant_columns(binary)
            self.reversed[varies] = principal_signs(np.atleast_2d(np.corrcoef(binary[:, varies].T))) < 0
        if self.is_split.any():
            rule = getattr(options.split, "__name__", options.split)
            self.cautions.append(f"Splitting {data.named(np.flatnonzero(self.is_split))} in two, by {rule}.")

    def _columns_to_check(self, data: Dataset) -> Dataset:
        """All but the items that nobody or everybody endorses, where those are accepted."""
        if not (self.accepts_constants and data.n_rows):
            return data
        lowest = np.fmin.reduce(data.values, axis=0)
        checked = np.flatnonzero(~(constant_columns(data.values) & np.isin(lowest, self.responses)))
        return data.select(checked) if len(checked) >= self.fewest_nodes else data

    def fit_patterns(self, patterns: Patterns, is_original: bool) -> Fit:
        raise NotImplementedError

    def fit_sample(self, sample: Sample) -> Fit:
        table = self._endorsed(sample.values[sample.rows], sample.nodes) ^ self.reversed[sample.nodes]
        fit = self.fit_patterns(tabulate(table, self.data, sample.nodes), sample.is_original)
        low, span = self.responses[0], self.responses[1] - self.responses[0]
        fit.graph = fit.graph / span**2
        if fit.intercepts is not None:
            fit.intercepts = fit.intercepts / span - low * fit.graph.sum(axis=1)
        fit.details["responses"] = np.array(self.responses)
        if self.options.principal_direction:
            fit.details["signs"] = np.where(self.reversed, -1.0, 1.0)
        return fit

    def _endorsed(self, table: np.ndarray, nodes: np.ndarray) -> np.ndarray:
        """Each sample has its own median or mean, unless that would leave a column constant."""
        points, split, rule = self.points[nodes], self.is_split[nodes], self.options.split
        if split.any() and (isinstance(rule, str) or callable(rule)):
            columns = table[:, split]
            own = split_points(columns, rule)
            points[split] = np.where((own > columns.min(axis=0)) & (own <= columns.max(axis=0)), own, points[split])
        return table >= points

    def sampler(self, graph: np.ndarray, intercepts: np.ndarray | None) -> Sampler:
        model, values = ExactIsingSampler(graph, intercepts, self.responses), complete_cases(self.data).values
        ends = np.array([values.min(axis=0), values.max(axis=0)])
        lowest, highest = np.where(constant_columns(values), np.array(self.responses)[:, None], ends)
        min_sum = self.options.min_sum

        def simulate(stream: RStream, size: int) -> np.ndarray:
            kept = np.zeros((0, len(graph)), bool)
            for _ in range(MOST_SCREENING_ROUNDS):
                endorsed = model(stream, size) == self.responses[1]
                kept = np.concatenate([kept, endorsed[endorsed.sum(axis=1) >= min_sum]])
                if len(kept) >= size:
                    return np.where(kept[:size] ^ self.reversed, highest, lowest)
            raise InputError(f"This network hardly ever reaches min_sum={min_sum}. Use type='nonparametric'.")

        return simulate
