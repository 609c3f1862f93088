"""default="mgm": a mixed graphical model of Gaussian, count and categorical nodes (Haslbeck and Waldorp 2020)."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pybootnet.data.dataset import Dataset
from pybootnet.errors import InputError, suggestion
from pybootnet.kernels.glm_loss import BINOMIAL, GAUSSIAN, MULTINOMIAL, POISSON
from pybootnet.networks.mixed_design import Design, check_levels, check_size, settle_kinds
from pybootnet.networks.nodewise import (
    Fit,
    NodewiseEstimator,
    NodewiseOptions,
    Sample,
    check_folds,
    complete_cases,
    count_folds,
    standardised,
)
from pybootnet.networks.regressions import Regression, Tuned, Unfittable
from pybootnet.options import choice, count, flag, number, option
from pybootnet.resampling.stream import RStream

FEWEST_PER_CATEGORY = 2
UNUSED_FOLDS = 10
"""R draws this many folds for each node to tune the elastic net, even when it fits a lasso."""


@dataclass(frozen=True, eq=False)
class MgmOptions(NodewiseOptions):
    kinds: Any = option("type", None)
    levels: Any = option("level", None)
    criterion: str = choice("criterion", "EBIC", "CV")
    gamma: float = number("tuning", 0.25, 0)
    n_folds: int = count("nFolds", 10, 3)
    order: int = count("order", 2, 2)
    moderators: Any = option("moderators", None)
    rule: str = choice("rule", "AND", "OR")
    threshold: str = choice("threshold", "LW", "HW", "none")
    binary_sign: bool = flag("binarySign", True)
    transform: str = choice("transform", "none", "rank", "quantile")

    def __post_init__(self) -> None:
        if self.criterion == "CV" and self.gamma != MgmOptions.gamma:
            raise InputError("tuning belongs to criterion='EBIC'. Leave it out with criterion='CV'.")
        if self.criterion == "EBIC" and self.n_folds != MgmOptions.n_folds:
            raise InputError("nFolds belongs to cross-validation. Add criterion='CV', or leave it out.")
        if self.moderators is not None and self.order > 2:
            raise InputError("moderators conflicts with an order above 2, in which every node moderates. Give one.")


def _mark_moderators(moderators: Any, data: Dataset) -> np.ndarray:
    names = [column.name for column in data.columns]
    if moderators is None:
        return np.ones(len(names), bool)
    if np.ndim(moderators) > 1 or not np.size(moderators):
        raise InputError("moderators must be a list of column names or numbers.")
    positions: dict[Any, int] = {key: j for j, name in enumerate(names) for key in (name, j + 1)}
    marked = np.zeros(len(names), bool)
    for moderator in np.ravel(np.array(moderators, object)):
        if moderator not in positions:
            raise InputError(f"moderators has {moderator!r}, which is no column. {suggestion(moderator, names)}")
        marked[positions[moderator]] = True
    return marked


class Mgm(NodewiseEstimator):
    options_type = MgmOptions
    draws_for_complete_rows = True
    model = None
    unsigned: np.ndarray
    diagnostics = ("nSeparated",)
    selects_edges = shrinks_edges = accepts_nominal = True

    def __init__(self, data: Dataset, options: MgmOptions) -> None:
        self.order = options.order if options.moderators is None else 3
        self.fewest_nodes = max(3, self.order)
        super().__init__(data, options)
        complete = complete_cases(data)
        self.kinds = settle_kinds(complete, options.kinds)
        self.categories = {j: np.unique(complete.values[:, j]) for j in np.flatnonzero(self.kinds == "c").tolist()}
        self.levels = np.array([len(self.categories.get(j, [0])) for j in range(len(self.kinds))])
        for j in self.categories:
            if cause := self._rare_category(j, np.unique(complete.values[:, j], return_counts=True)[1]):
                raise InputError(cause)
        if options.levels is not None:
            check_levels(data, options.levels, self.levels)
        check_size(self.levels, self.order, complete.n_rows)
        self.is_moderator = _mark_moderators(options.moderators, data)
        self.design = Design(self.kinds, self.levels, self.order, self.is_moderator)
        self.has_sign = self.levels <= (2 if options.binary_sign else 1)
        self.unsigned = ~np.outer(self.has_sign, self.has_sign) & ~np.eye(len(self.kinds), dtype=bool)
        if options.criterion == "CV" or self.order > 2:
            self.largest_chunk = 2

    def draw_extra(self, stream: RStream, n_rows: int, n_nodes: int) -> list[np.ndarray]:
        shuffles = []
        for _ in range(n_nodes):
            stream.sample(UNUSED_FOLDS, n_rows, replace=True)
            if self.options.criterion == "CV":
                shuffles.append(stream.sample(n_rows, n_rows))
        return shuffles

    def fit_sample(self, sample: Sample) -> Fit:
        nodes, design = sample.nodes, self.design
        if len(nodes) < len(self.kinds):
            design = Design(self.kinds[nodes], self.levels[nodes], self.order, self.is_moderator[nodes])
        table, counts = sample.distinct(self.options.transform, self.kinds[nodes] == "g")
        self.refuse_constants(table, nodes)
        responses = [self._response(node, column, counts) for node, column in zip(nodes, table.T, strict=True)]
        features, tuned, residuals = design.features(responses, counts), [], []
        for position, (node, response) in enumerate(zip(nodes, responses, strict=True)):
            family = {1: POISSON if self.kinds[node] == "p" else GAUSSIAN, 2: BINOMIAL}.get(len(response), MULTINOMIAL)
            outputs = response[1:] if family == BINOMIAL else response
            regression = Regression(family, features, design.predictors[position], outputs, counts)
            if self.options.criterion == "EBIC":
                tuned.append(regression.by_ebic(self.options.gamma, screen=not sample.is_original))
            else:
                tuned.append(self._cross_validate(regression, response, sample, position))
            if sample.is_original:
                residuals.append(regression.residuals(tuned[-1].coefficients))
        slopes = [
            self._slopes(fit, self.levels[node], counts.sum(), design) for node, fit in zip(nodes, tuned, strict=True)
        ]
        fit = self._network(design, slopes, tuned, sample)
        if sample.is_original:
            fit.details["residuals"] = np.column_stack(residuals)
        return fit

    def _rare_category(self, node: int, frequencies: np.ndarray, where: str = "") -> str | None:
        if frequencies.min() >= FEWEST_PER_CATEGORY:
            return None
        value, names = self.categories[node][frequencies.argmin()], self.data.columns[node].categories
        return (
            f"Category {repr(names[int(value) - 1]) if names else f'{value:g}'} of {self.data.named([node])} occurs "
            f"fewer than {FEWEST_PER_CATEGORY} times{where}. Merge it with another category, or leave the column out."
        )

    def _response(self, node: int, column: np.ndarray, counts: np.ndarray) -> np.ndarray:
        """(outputs, rows): an indicator of each category, a count, or a standardised score."""
        if self.kinds[node] != "c":
            return standardised(column[None], counts) if self.kinds[node] == "g" else column[None].copy()
        indicators = (column == self.categories[node][:, None]) * 1.0
        if cause := self._rare_category(node, indicators @ counts):
            raise Unfittable(cause)
        return indicators

    def _cross_validate(self, regression: Regression, response: np.ndarray, sample: Sample, position: int) -> Tuned:
        """The penalty with the least held-out deviance, as `cv.glmnet` finds it."""
        node, shuffle, n_folds = sample.nodes[position], sample.extra[position], self.options.n_folds
        check_folds(n_folds, len(sample.rows))
        folds = count_folds(
            sample.positions(), shuffle[shuffle < len(sample.rows)] % n_folds, n_folds, response.shape[1]
        )
        least = ((regression.counts - folds) @ response.T).min(axis=0)
        if self.kinds[node] == "c" and (cause := self._rare_category(node, least, " outside one of the folds")):
            raise Unfittable(cause)
        path = regression.path()
        return path.pick(regression.fold_deviances(folds, path.penalties).sum(axis=0).argmin())

    def _slopes(self, fit: Tuned, n_levels: int, n: float, design: Design) -> np.ndarray:
        """(outputs, predictors), without those below the threshold of Loh and Wainwright, or Haslbeck and Waldorp."""
        slopes, degree = fit.coefficients[:, 1:], design.sizes.max() - 1
        # A multinomial fixes slopes only up to a shift over the categories. Like glmnet, centre them on the median.
        if n_levels > 1:
            slopes = slopes / 2 if n_levels == 2 else slopes - np.median(slopes, axis=0)
        if self.options.threshold == "none":
            return slopes
        size = degree if self.options.threshold == "HW" else np.sqrt(degree * (slopes**2).sum(axis=1, keepdims=True))
        return np.where(np.abs(slopes) < size * np.sqrt(np.log(slopes.shape[1]) / n), 0, slopes)

    def _network(self, design: Design, slopes: list[np.ndarray], tuned: list[Tuned], sample: Sample) -> Fit:
        weights, signs = _aggregate(design, slopes, self.options.rule)
        p, is_pair = len(slopes), design.sizes == 2
        graph = np.zeros((p, p))
        graph[np.triu_indices(p, 1)] = (weights * signs)[is_pair]
        graph = np.where(self.unsigned[np.ix_(sample.nodes, sample.nodes)], np.abs(graph), graph)
        separated = np.array([node.is_separated for node in tuned])
        fit = Fit(graph + graph.T, diagnostics={"nSeparated": separated.sum()})
        if sample.is_original:
            fit.details = {
                "type": self.kinds.tolist(),
                "level": self.levels,
                "unsigned": self.unsigned,
                "lambda": np.array([node.penalty for node in tuned]),
                "separated": separated,
                "interactions": [
                    self._describe(design.interactions[number], weights[number], signs[number])
                    for number in np.flatnonzero(~is_pair & (weights > 0))
                ],
            }
        return fit

    def _describe(self, nodes: tuple[int, ...], weight: float, sign: float) -> dict[str, Any]:
        names = [self.data.columns[node].name for node in nodes]
        return {"nodes": names, "weight": float(weight), "sign": int(sign) if self.has_sign[list(nodes)].all() else 0}


def _aggregate(design: Design, slopes: list[np.ndarray], rule: str) -> tuple[np.ndarray, np.ndarray]:
    """Each interaction's mean absolute slope over its nodes' regressions, and the sign that most of them give."""
    total, found, votes, signed_total = np.zeros((4, len(design.sizes)))
    for owners, node_slopes in zip(design.owners, slopes, strict=True):
        widths = np.maximum(np.bincount(owners, minlength=len(total)), 1)
        size = np.bincount(owners, np.abs(node_slopes).mean(axis=0), len(total)) / widths
        direction = np.bincount(owners, node_slopes[-1], len(total))
        total += size
        found += size > 0
        votes += np.sign(direction)
        signed_total += direction
    weights = np.where((found == design.sizes) | (rule == "OR"), total / design.sizes, 0)
    return weights, np.where(np.where(votes == 0, signed_total, votes) < 0, -1.0, 1.0)
