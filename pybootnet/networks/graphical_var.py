"""default="graphicalVAR": a sparse vector autoregression with a sparse residual precision, chosen by the EBIC.

The method is that of Abegaz and Wit (2013); the graphs are the standardised ones of Wild and others (2010).
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np

from pybootnet.data.dataset import Dataset
from pybootnet.errors import InputError, check_count, check_number
from pybootnet.kernels.ebic import cost_per_edge
from pybootnet.kernels.linalg import outer, partial_correlations, to_correlation
from pybootnet.kernels.sparse_var import sparse_var
from pybootnet.networks.estimator import Fits
from pybootnet.networks.from_correlations import node_matrix
from pybootnet.networks.time_series import Moments, SeriesEstimator, SeriesFit, SeriesOptions
from pybootnet.options import choice, count, flag, number, option
from pybootnet.resampling.batch import Batch

GRID_TOLERANCE, FINAL_TOLERANCE, UNCONVERGED = 1e-6, 1e-9, 1e-5
MOST_LEVELS = 1000
# An option has no effect once all of these are given.
OVERRIDDEN_BY = {
    "nLambda": ("lambda_kappa", "lambda_beta"),
    "lambda_min_kappa": ("lambda_kappa", "lambda_beta"),
    "lambda_min_beta": ("lambda_beta",),
    "penalize_diagonal": ("regularize_mat_beta",),
}


def _check_grid(name: str, value: Any) -> tuple[int, ...]:
    sizes = [check_count(name, size, 1, MOST_LEVELS) for size in np.ravel(value).tolist()]
    if len(sizes) not in (1, 2):
        raise InputError(f"{name} must be one number, or two: for kappa and for beta.")
    return sizes[0], sizes[-1]


def _check_levels(name: str, value: Any) -> tuple[float, ...]:
    check_count(f"The length of {name}", np.size(value), 1, MOST_LEVELS)
    return tuple(check_number(name, level, 0) for level in np.ravel(value).tolist())


@dataclass(frozen=True, eq=False)
class GraphicalVarOptions(SeriesOptions):
    gamma: float = number("tuning", 0.5, 0)
    grid: tuple[int, int] = option("nLambda", (50, 50), _check_grid)
    kappa_levels: tuple[float, ...] | None = option("lambda_kappa", None, _check_levels)
    beta_levels: tuple[float, ...] | None = option("lambda_beta", None, _check_levels)
    kappa_ratio: float = number("lambda_min_kappa", 0.05, 0, 1, exclusive=True)
    beta_ratio: float | None = number("lambda_min_beta", None, 0, 1, exclusive=True)
    kappa_weights: Any = option("regularize_mat_kappa", None)
    beta_weights: Any = option("regularize_mat_beta", None)
    penalise_own_lags: bool = flag("penalize_diagonal", True)
    likelihood: str = choice("likelihood", "unpenalized", "penalized")
    tie: float = number("ebic_tol", 1e-4, 0)
    most_sweeps: int = count("maxit_in", 100)
    most_rounds: int = count("maxit_out", 100)
    mimic: str = choice("mimic", "current")

    @classmethod
    def parse(cls, arguments: Mapping[str, Any], owner: str) -> Self:
        if "gamma" in arguments:
            raise InputError(f"{owner} calls the EBIC's gamma tuning. Use tuning=.")
        for name, others in OVERRIDDEN_BY.items():
            if name in arguments and all(arguments.get(other) is not None for other in others):
                raise InputError(f"{name} has no effect beside {' and '.join(others)}. Leave it out.")
        return super().parse(arguments, owner)


class GraphicalVar(SeriesEstimator):
    options_type = GraphicalVarOptions
    directed = {"contemporaneous": False, "temporal": True}  # noqa: RUF012
    shrinks_edges = True

    def __init__(self, data: Dataset, options: GraphicalVarOptions) -> None:
        super().__init__(data, options)
        self.kappa_weights, self.beta_weights = _kappa_weights(options, self.nodes), _beta_weights(options, self.data)

    def fewest_rows(self, n_nodes: int) -> int:
        # With fewer, an equation can fit perfectly and the likelihood has no maximum.
        return n_nodes * len(self.options.lags) + 2

    def fit(self, batch: Batch) -> Fits:
        fits = super().fit(batch)
        if fits.details:
            fits.remarks = _remarks(fits.details["path"], fits.diagnostics, self.options)
        return fits

    def fit_moments(self, moments: Moments, nodes: np.ndarray) -> SeriesFit | str:
        options, p = self.options, len(nodes)
        weights = (
            self.beta_weights[np.ix_(self.lagged_positions(nodes), nodes)],
            self.kappa_weights[np.ix_(nodes, nodes)],
        )
        solve = partial(
            sparse_var, moments.covariance, *weights,
            most_sweeps=options.most_sweeps, most_rounds=options.most_rounds, refit=options.likelihood == "unpenalized",
        )  # fmt: skip
        levels = _penalty_grid(moments, p, options)
        path = solve(levels, tol=GRID_TOLERANCE)
        scores = moments.n * path.misfit + path.edges * cost_per_edge(moments.n, 2 * p, options.gamma)
        scores[~np.isfinite(scores)] = np.inf
        # Among models that fit equally well, the least shrunken wins.
        tied = np.flatnonzero(scores <= scores.min() + options.tie)
        best = tied[np.lexsort(levels[tied].T[::-1])[0]]
        fit = solve(levels[[best]], tol=FINAL_TOLERANCE)
        if not np.isfinite(scores[best] + fit.misfit[0]):
            return "No pair of penalties gave a valid model: the residuals are singular. Use fewer vars."
        first_lag = fit.coefficients.reshape(-1, p, p)[options.lags.index(1)]
        contemporaneous, temporal = (
            partial_correlations(fit.precision),
            _directed_correlations(first_lag, fit.precision),
        )
        intercepts = moments.means[:p] - moments.means[p:] @ fit.coefficients
        details = {"beta": np.column_stack([intercepts, fit.coefficients.T]), "kappa": fit.precision}
        details |= {"PCC": contemporaneous, "PDC": temporal}
        numbers = {"lambda_kappa": levels[best, 0], "lambda_beta": levels[best, 1], "EBIC": scores[best]}
        grid = {"kappa": levels[:, 0], "beta": levels[:, 1], "ebic": scores}
        return SeriesFit(contemporaneous, temporal, numbers | {"residual": fit.last_step[0]}, details | {"path": grid})

    def cautions_for(self, diagnostics: Mapping[str, np.ndarray]) -> list[str]:
        steps = diagnostics["residual"]
        if not (unconverged := np.count_nonzero(steps > UNCONVERGED)):
            return []
        which = "The fit" if len(steps) == 1 else f"{unconverged} replicates"
        return [f"{which} did not converge: a coefficient still moved by {steps.max():.2g}. Raise maxit_out."]


def _penalty_grid(moments: Moments, p: int, options: GraphicalVarOptions) -> np.ndarray:
    """Every pair (lambda_kappa, lambda_beta). As in R, the largest come from moments about zero."""
    products = moments.covariance + outer(moments.means)
    largest_kappa = np.abs(to_correlation(products[:p, :p]) - np.eye(p)).max()
    largest_beta = np.abs(
        np.linalg.solve(products[:p, :p], np.column_stack([moments.means[:p], products[:p, p:]]))
    ).max()
    kappa = options.kappa_levels or largest_kappa * np.geomspace(1, options.kappa_ratio, options.grid[0])
    beta = options.beta_levels or largest_beta * np.geomspace(
        1, options.beta_ratio or options.kappa_ratio, options.grid[1]
    )
    return np.stack(np.meshgrid(kappa, beta), axis=-1).reshape(-1, 2)


def _directed_correlations(coefficients: np.ndarray, precision: np.ndarray) -> np.ndarray:
    """Partial directed correlations, from the row's variable to the column's."""
    noise = np.outer(np.diag(precision), np.diag(np.linalg.inv(precision)))
    return coefficients / np.sqrt(noise + coefficients**2)


def _kappa_weights(options: GraphicalVarOptions, nodes: Dataset) -> np.ndarray:
    if options.kappa_weights is None:
        return 1 - np.eye(len(nodes.columns))
    weights = node_matrix("regularize_mat_kappa", options.kappa_weights, nodes)
    if (weights < 0).any():
        raise InputError("regularize_mat_kappa has negative entries. Use 0 for an edge that is not penalised.")
    return weights


def _beta_weights(options: GraphicalVarOptions, design: Dataset) -> np.ndarray:
    """Predictors by outcomes, which is the transpose of the user's matrix."""
    n_lags = len(options.lags)
    p = len(design.columns) // (n_lags + 1)
    if options.beta_weights is None:
        return np.tile(1 - np.eye(p) * (not options.penalise_own_lags), (n_lags, 1))
    given, names = options.beta_weights, [column.name for column in design.columns]
    if hasattr(given, "reindex") and set(given.index) == set(names[:p]):
        order = next((part for part in (names[:p], names[p:]) if set(part) == set(given.columns)), given.columns)
        given = given.loc[names[:p], order]
    weights = np.asarray(given)
    fits_design = weights.dtype.kind in "fiub" and weights.shape in ((p, p * n_lags), (p, p * n_lags + 1))
    if not (fits_design and np.isfinite(weights).all() and (weights >= 0).all()):
        raise InputError(
            f"regularize_mat_beta must be a {p} x {p * n_lags} matrix of numbers that are not negative, with a row "
            "for each outcome and a column for each lagged variable."
        )
    return weights[:, -p * n_lags :].T.astype(float)


def _remarks(path: Mapping[str, np.ndarray], chosen: Mapping[str, np.ndarray], options: SeriesOptions) -> list[str]:
    remarks = [
        f"The smallest lambda_{name} was chosen. A lower lambda_min_{name} may fit better."
        for name in ("kappa", "beta")
        if chosen[f"lambda_{name}"][0] == path[name].min() < path[name].max()
    ]
    if len(options.lags) > 1:
        remarks.append("The temporal graph shows lag 1. results['beta'] holds the coefficients of every lag.")
    return remarks
