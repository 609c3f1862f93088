"""default="relimp": a directed network of each node's share in the explained variance of every other."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from pybootnet.correlation.correlator import Correlator
from pybootnet.data.checks import refuse_gaps
from pybootnet.data.dataset import Dataset
from pybootnet.errors import InputError, check_choice
from pybootnet.kernels.variance_shares import METRICS, variance_shares
from pybootnet.networks.catalog import CUSTOM, Recipe
from pybootnet.networks.estimator import ONLY_GRAPH, Estimator, Fits
from pybootnet.networks.gaussian import ListwiseOptions
from pybootnet.options import choice, flag, number, option
from pybootnet.resampling.batch import Batch, Draw
from pybootnet.resampling.stream import RStream

STRUCTURES = (
    *("none", "EBICglasso", "pcor", "cor", "ggmModSelect", "huge", "adalasso", "TMFG", "LoGo"),
    *("ncvRegularize", "nodeRegresIC", "IsingFit", "IsingSampler", "mgm"),
)
MOST_PREDICTORS = 24


def _check_structure(name: str, value: Any) -> Any:
    if isinstance(value, str) and value == "custom":
        raise InputError(f"For a structure of your own, give the function itself as {name}.")
    return value if callable(value) else check_choice(name, value, STRUCTURES)


@dataclass(frozen=True, eq=False)
class ImportanceOptions(ListwiseOptions):
    withheld: ClassVar[tuple[str, ...]] = (*ListwiseOptions.withheld, "principalDirection")
    normalized: bool = flag("normalized", True)
    metric: str = choice("type", *METRICS)
    threshold: float = number("threshold", 0.0, 0, 1)
    structure: Any = option("structureDefault", "none", _check_structure)
    structure_arguments: Mapping[str, Any] | None = option("structureArgs", None)

    @classmethod
    def parse(cls, arguments: Mapping[str, Any], owner: str) -> Self:
        """With a structure, arguments that are not relimp's go to its estimator, like those in structureArgs."""
        own = {name: value for name, value in arguments.items() if name in cls.fields_by_name()}
        options = super().parse(own, owner)
        given = options.structure_arguments or {}
        if not isinstance(given, Mapping) or (given and options.structure == "none"):
            raise InputError("structureArgs must be a dict of options for the estimator in structureDefault.")
        if options.structure == "none":
            return super().parse(arguments, owner)
        others = {name: value for name, value in arguments.items() if name not in own}
        return replace(options, structure_arguments={**others, **given})

    def structure_recipe(self) -> Recipe:
        if callable(self.structure):
            return Recipe(CUSTOM, self.structure_arguments or {}, self.structure)
        shared = {"missing": "listwise"} | ({} if self.transform == "none" else {"transform": self.transform})
        return Recipe(self.structure, {**shared, **(self.structure_arguments or {})})


def _too_many(count: int) -> str:
    return (
        f"type='lmg' fits every subset of a node's predictors, so it takes at most {MOST_PREDICTORS}, not {count}. "
        "Use fewer columns, a sparse structureDefault such as 'EBICglasso', or type='genizi'."
    )


class RelativeImportance(Estimator):
    options_type = ImportanceOptions
    directed: Mapping[str, bool] = {ONLY_GRAPH: True}
    model = None

    def __init__(self, data: Dataset, options: ImportanceOptions) -> None:
        if options.missing == "stop":
            refuse_gaps(data, "Use missing='listwise'.")
        super().__init__(data, options)
        self.correlator, p = Correlator(data, options), len(data.columns)
        self.structure: Estimator | None = None
        if options.structure != "none":
            self.structure = options.structure_recipe().bind(data)
            self.cautions = list(dict.fromkeys(self.cautions + self.structure.cautions))
            self.largest_chunk = min(self.structure.largest_chunk, 16 if p > 20 else self.largest_chunk)
            self.default_workers, self.fewest_nodes = self.structure.default_workers, self.structure.fewest_nodes
        elif options.metric == "lmg":
            if p - 1 > MOST_PREDICTORS:
                raise InputError(_too_many(p - 1))
            self.largest_chunk = int(np.clip(2 ** (23 - p), 1, self.largest_chunk))
        self.selects_edges = options.threshold > 0 or (self.structure is not None and self.structure.selects_edges)

    def extra_for(self, stream: RStream, draw: Draw | None = None) -> Any:
        return None if self.structure is None else self.structure.extra_for(stream, draw)

    def fit(self, batch: Batch) -> Fits:
        correlations, options = self.correlator(batch), self.options
        predictors, failures = self._predictors(batch)
        if options.metric == "lmg":
            most = predictors.sum(axis=1).max(axis=1)
            failures = {int(b): _too_many(most[b]) for b in np.flatnonzero(most > MOST_PREDICTORS)} | failures
        failures |= correlations.failures
        predictors[list(failures)] = False
        shares = variance_shares(correlations.matrices, predictors, options.metric)
        if options.normalized:
            # What uncorrelated predictors explain is rounding error, which must not be scaled up to 1.
            totals = shares.sum(axis=1, keepdims=True)
            shares = shares / np.where(totals > 1e-12, totals, np.inf)
        graphs = np.where(np.abs(shares) < options.threshold, 0, shares)
        return Fits({ONLY_GRAPH: graphs}, failures=failures, diagnostics={"sampleSize": correlations.n})

    def _predictors(self, batch: Batch) -> tuple[np.ndarray, dict[int, str]]:
        """Entry [b, i, j] says whether i predicts j in sample b; and the samples whose structure failed."""
        others = ~np.eye(batch.nodes.shape[1], dtype=bool)
        if self.structure is None:
            return np.repeat(others[None], len(batch), axis=0), {}
        fits = self.structure.fit(batch.complete_rows() if callable(self.options.structure) else batch)
        if list(fits.graphs) != [ONLY_GRAPH]:
            raise InputError("The function in structureDefault returned several graphs. Return one matrix.")
        return (fits.graphs[ONLY_GRAPH] != 0) & others, fits.failures
