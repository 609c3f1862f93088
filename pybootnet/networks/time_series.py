"""The base of estimators that regress each occasion on earlier ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pybootnet.correlation.correlator import principal_signs
from pybootnet.correlation.definiteness import SINGULAR, refuse_dependent_columns
from pybootnet.correlation.samples import Samples, Table
from pybootnet.data.checks import refuse_gaps
from pybootnet.data.dataset import Dataset
from pybootnet.data.lagging import Series
from pybootnet.errors import InputError, check_count
from pybootnet.kernels.linalg import eigenvalues_exceed, to_correlation
from pybootnet.networks.estimator import Estimator, Fits
from pybootnet.options import Options, choice, flag, option
from pybootnet.resampling.batch import Batch


def _check_name(name: str, value: Any) -> str:
    if np.ndim(value):
        raise InputError(f"{name} must be the name of one column, not {type(value).__name__}.")
    return str(value)


def _check_names(name: str, value: Any) -> tuple[str, ...]:
    return tuple(map(str, value if np.iterable(value) and not isinstance(value, str) else [value]))


def _check_lags(name: str, value: Any) -> tuple[int, ...]:
    lags = tuple(check_count(name, lag) for lag in np.ravel(value).tolist())
    if 1 not in lags or len(set(lags)) < len(lags):
        raise InputError(f"lags={value!r} must list each lag once, and include 1, which the temporal graph shows.")
    return lags


@dataclass(frozen=True, eq=False)
class SeriesOptions(Options):
    variables: tuple[str, ...] | None = option("vars", None, _check_names)
    person: str | None = option("idvar", None, _check_name)
    day: str | None = option("dayvar", None, _check_name)
    beep: str | None = option("beepvar", None, _check_name)
    lags: tuple[int, ...] = option("lags", (1,), _check_lags)
    scale: bool = flag("scale", True)
    centre_within: bool = flag("centerWithin", True)
    missing: str = choice("missing", "listwise", "stop")
    delete_missing: bool = flag("deleteMissings", True)
    transform: str = choice("transform", "none", "rank", "quantile")
    principal_direction: bool = flag("principalDirection")


class Moments(NamedTuple):
    """Of one sample's nodes, followed by those nodes at each lag. The covariance is divided by n."""

    n: int
    means: np.ndarray
    covariance: np.ndarray


class SeriesFit(NamedTuple):
    contemporaneous: np.ndarray
    temporal: np.ndarray
    diagnostics: dict[str, float]
    details: dict[str, Any]


class SeriesEstimator(Estimator):
    """Resamples occasions together with their predecessors. Subclasses fit one sample's moments."""

    model = None
    selects_edges = True
    largest_chunk = 16

    def __init__(self, data: Dataset, options: Any) -> None:
        roles = {"idvar": options.person, "dayvar": options.day, "beepvar": options.beep}
        series = Series.read(data, options.variables, roles)
        super().__init__(series.measures, options)
        if options.missing == "stop" or not options.delete_missing:
            refuse_gaps(series.measures, "Leave out missing and deleteMissings to skip incomplete occasions.")
        refuse_dependent_columns(series.measures)
        series = series.with_values(_transformed(series.measures.values, options))
        self.n_nodes = len(series.measures.columns)
        self.variances = np.ones(self.n_nodes) if options.scale else np.nanvar(series.measures.values, axis=0)
        design = series.standardised(options.scale, options.centre_within).lagged(options.lags)
        # Like R, draw from as many rows as the table has. Those beyond the complete occasions are blank.
        blank = np.full((data.n_rows - design.n_rows, len(design.columns)), np.nan)
        self.data = Dataset(np.concatenate([design.values, blank]), design.columns)

    @property
    def nodes(self) -> Dataset:
        return self.data.select(np.arange(self.n_nodes))

    def fewest_rows(self, n_nodes: int) -> int:
        """The fewest complete occasions that can be fitted."""
        raise NotImplementedError

    def fit_moments(self, moments: Moments, nodes: np.ndarray) -> SeriesFit | str:
        """One sample's graphs, or the cause of failure."""
        raise NotImplementedError

    def fit(self, batch: Batch) -> Fits:
        p = batch.nodes.shape[1] - self.n_nodes * len(self.options.lags)
        fits, batch = Fits({name: np.zeros((len(batch), p, p)) for name in self.directed}), batch.complete_rows()
        for b, nodes in enumerate(batch.nodes[:, :p]):
            columns = np.concatenate([np.arange(p), p + self.lagged_positions(nodes)])
            moments = self._moments(batch.table(b)[:, columns], nodes)
            fit = moments if isinstance(moments, str) else self.fit_moments(moments, nodes)
            if isinstance(fit, str):
                fits.failures[b] = fit
                continue
            fits.graphs["contemporaneous"][b], fits.graphs["temporal"][b] = fit.contemporaneous, fit.temporal
            for name, value in (fit.diagnostics | {"sampleSize": batch.sizes[b]}).items():
                fits.diagnostics.setdefault(name, np.zeros(len(batch)))[b] = value
            if batch.is_original:
                fits.details = fit.details
        return fits

    def lagged_positions(self, nodes: np.ndarray) -> np.ndarray:
        """Where some nodes stand among all the lagged columns."""
        return (self.n_nodes * np.arange(len(self.options.lags))[:, None] + nodes).ravel()

    def _moments(self, table: np.ndarray, nodes: np.ndarray) -> Moments | str:
        n, p = len(table), len(nodes)
        if n < self.fewest_rows(p):
            return (
                f"Only {n} occasions are complete and follow a complete one, and {p} variables need "
                f"{self.fewest_rows(p)}. Check idvar, dayvar and beepvar, or use fewer vars."
            )
        means = table.mean(axis=0)
        centred = table - means
        covariance = centred.T @ centred / n
        if (flat := np.diag(covariance).reshape(-1, p).min(axis=0) < SINGULAR * self.variances[nodes]).any():
            return f"{self.data.named(nodes[flat])} does not vary over the occasions used. Leave it out of vars."
        return self.explain_singular(covariance[:p, :p], nodes) or Moments(n, means, covariance)

    def explain_singular(self, covariance: np.ndarray, columns: Sequence[int] | np.ndarray) -> str | None:
        """Name the columns of `data` that depend on each other exactly, if any do."""
        correlations = to_correlation(covariance)
        if eigenvalues_exceed(correlations[None], SINGULAR * len(correlations))[0]:
            return None
        involved = np.asarray(columns)[np.abs(np.linalg.eigh(correlations)[1][:, 0]) > 1e-6]
        return f"One of {self.data.named(involved)} follows exactly from the others. Leave it out of vars."


def _transformed(values: np.ndarray, options: SeriesOptions) -> np.ndarray:
    whole = Batch.original(values)
    values = Samples(Table(values), whole.tally, whole.nodes).transformed(options.transform).table.values
    if not options.principal_direction:
        return values
    return values * principal_signs(pd.DataFrame(values).corr().fillna(0).to_numpy())
