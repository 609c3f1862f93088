"""default="ncvRegularize": non-convex penalties by one reweighted graphical lasso, tuned by an information criterion.

Each entry's lasso weight is the slope of the penalty at the unpenalised estimate (Zou and Li 2008).
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from pybootnet.correlation.correlator import Correlations
from pybootnet.correlation.latent import Mantar
from pybootnet.correlation.samples import Samples, Table
from pybootnet.data.dataset import Dataset
from pybootnet.errors import InputError, check_choice, check_number
from pybootnet.kernels.ebic import cost_per_edge, count_edges, penalty_path
from pybootnet.kernels.glasso import GlassoFit
from pybootnet.kernels.glasso_path import Leaders, follow_path, misfit
from pybootnet.kernels.linalg import diagonals, outer, symmetrised
from pybootnet.kernels.observed_likelihood import IncompleteSample, likeliest_means
from pybootnet.kernels.penalties import penalty_slope
from pybootnet.networks.estimator import Fits
from pybootnet.networks.from_correlations import CorrelationEstimator, fits_from_precision
from pybootnet.networks.gaussian import MantarOptions
from pybootnet.options import choice, count, flag, number, option
from pybootnet.resampling.batch import Batch

# A penalty's usual shape, the value that a shape must exceed, and the end of the range that vary='gamma' tries.
SHAPES = {"scad": (3.7, 2, 5), "mcp": (2, 1, 4)}
OTHER_SHAPES = (0.01, 0, 0.1)
# mantar takes the slopes of these penalties a little further from zero.
SHIFTS = {"log": 1e-4, "sica": 1e-4}


def _check_values(name: str, value: Any) -> tuple[float, ...]:
    if not np.size(value):
        raise InputError(f"{name} is empty. Give at least one value.")
    return tuple(check_number(name, entry, 0) for entry in np.ravel(value).tolist())


def _optional_choice(name: str, *choices: str) -> Any:
    return option(name, None, lambda name, value: check_choice(name, value, choices))


@dataclass(frozen=True, eq=False)
class NonconvexOptions(MantarOptions):
    synonyms: ClassVar[Mapping[str, str]] = {
        "extended_gamma": "tuning",
        "n_lambda": "nlambda",
        "likelihood": "likelihood_comp",
        "lambda": "lambda_",
    }
    penalty: str = choice("penalty", "atan", "selo", "exp", "log", "sica", "scad", "mcp", "glasso")
    tuning: float | None = number("tuning", None, 0)
    criterion: str | None = _optional_choice("ic_type", "bic", "ebic", "aic")
    likelihood: str | None = _optional_choice("likelihood_comp", "obs_based", "mat_based")
    vary: str = choice("vary", "lambda", "gamma", "both")
    n_levels: int | None = count("nlambda", None, 2)
    smallest_ratio: float = number("lambda_min_ratio", 0.01, 0, 1, exclusive=True)
    given_levels: tuple[float, ...] | None = option("lambda_", None, _check_values)
    n_shapes: int = count("n_gamma", 50, 2)
    given_shapes: tuple[float, ...] | None = option("gamma", None, _check_values)
    penalise_diagonal: bool = flag("pen_diag")

    def __post_init__(self) -> None:
        unused = {}
        if self.criterion in ("bic", "aic") and self.tuning:
            unused["tuning"] = f"with ic_type={self.criterion!r}"
        if self.given_levels or self.vary == "gamma":
            unused |= dict.fromkeys(("nlambda", "lambda_min_ratio"), "beside lambda_ or vary='gamma'")
        if self.given_shapes or self.vary == "lambda":
            unused["n_gamma"] = "beside gamma or vary='lambda'"
        if self.penalty == "glasso":
            unused |= dict.fromkeys(("gamma", "vary"), "with penalty='glasso', which has no shape")
        for name, reason in unused.items():
            if self.arguments()[name] != self.fields_by_name()[name].default:
                raise InputError(f"{name} has no effect {reason}. Leave it out.")
        for shape in self.given_shapes or ():
            check_number(f"gamma of penalty={self.penalty!r}", shape, self._shape_range[1], exclusive=True)

    @property
    def _shape_range(self) -> tuple[float, float, float]:
        return SHAPES.get(self.penalty, OTHER_SHAPES)

    def shapes(self) -> np.ndarray:
        usual, low, high = self._shape_range
        varied = [usual] if self.vary == "lambda" else np.linspace(low + 0.001, high, self.n_shapes)
        return np.array(self.given_shapes or varied, float)

    def levels(self, R: np.ndarray, n: np.ndarray) -> np.ndarray:
        """Falling values of lambda, as (problems, values)."""
        if self.given_levels:
            return np.tile(sorted(self.given_levels, reverse=True), (len(R), 1))
        if self.vary == "gamma":
            return np.sqrt(np.log(R.shape[-1]) / n)[:, None]
        return penalty_path(R, self.n_levels or (100 if self.penalty == "glasso" else 50), self.smallest_ratio)[:, ::-1]

    def edge_cost(self, n: np.ndarray, p: int) -> np.ndarray | float:
        usual = 0.5 if self.penalty == "glasso" and self.criterion != "bic" else 0
        return 2.0 if self.criterion == "aic" else cost_per_edge(n, p, usual if self.tuning is None else self.tuning)


def _penalties(R: np.ndarray, levels: np.ndarray, options: NonconvexOptions) -> Iterator[np.ndarray]:
    """The lasso weights for every level of the first shape, then of the second, and so on."""
    sizes = np.abs(symmetrised(np.linalg.inv(R))) + SHIFTS.get(options.penalty, 0)
    for shape in options.shapes():
        for level in levels.T:
            yield penalty_slope(options.penalty, sizes, level[:, None, None], shape)


class Nonconvex(CorrelationEstimator):
    options_type = NonconvexOptions
    selects_edges = True

    def __init__(self, data: Dataset, options: NonconvexOptions) -> None:
        super().__init__(data, options)
        method = self.correlator.method
        continuous = isinstance(method, Mantar) and not method.ordinal.mask.any()
        if options.likelihood == "obs_based" and not continuous:
            raise InputError(
                "likelihood_comp='obs_based' needs corMethod='cor_mantar' with no ordered columns. Use 'mat_based'."
            )
        self.scores_rows = continuous and options.likelihood != "mat_based"
        self.shrinks_edges = options.penalty == "glasso"
        self.largest_chunk = min(
            self.largest_chunk, 64 if len(options.shapes()) == 1 and len(data.columns) <= 30 else 8
        )

    def fit_correlations(self, correlations: Correlations, batch: Batch) -> Fits:
        R, n, options = correlations.matrices, correlations.n, self.options
        levels, shapes, cost = options.levels(R, n), options.shapes(), options.edge_cost(n, R.shape[-1])
        best, incomplete = Leaders(R), self._incomplete_samples(correlations, batch)
        for fit in follow_path(R, _penalties(R, levels, options), options.penalise_diagonal):
            scored = _with_unit_variances(fit) if self.scores_rows and options.penalise_diagonal else fit
            deviances = n * misfit(R, scored)
            for b, sample in incomplete.items():
                deviances[b] = sample.deviance(scored.precision[b], scored.log_det[b])
            best.offer(fit, deviances + cost * count_edges(fit.precision))
        fits = fits_from_precision(best.precision, best.solved)
        shape, level = np.divmod(best.step, levels.shape[1])
        fits.diagnostics = {"optlambda": levels[np.arange(len(R)), level], "optgamma": shapes[shape]}
        if batch.is_original:
            fits.details = {"lambda": levels[0], "gamma": shapes, "ic": np.reshape(best.history, (len(shapes), -1))}
        return fits

    def _incomplete_samples(self, correlations: Correlations, batch: Batch) -> dict[int, IncompleteSample]:
        """The standardised samples that must be scored row by row. Without gaps, the matrix gives the same score."""
        if not self.scores_rows or self.correlator.method.listwise or not np.isnan(batch.values).any():
            return {}
        samples = Samples(Table(batch.values), batch.tally, batch.nodes).transformed(self.options.transform)
        found = {}
        for b in sorted(set(range(len(batch))) - set(correlations.failures)):
            span = samples.tally.span(b)
            values, weights = samples.table.values[samples.tally.rows[span]], samples.tally.weights[span]
            if np.isnan(values).any():
                standard = _standardised(values, weights) * self.correlator.signs[batch.nodes[b]]
                if self.correlator.method.missing != "pairwise":
                    standard -= likeliest_means(standard, weights, correlations.matrices[b])
                found[b] = IncompleteSample(standard, weights)
        return found


def _standardised(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Scores of each column's observed values, scaled so that a complete column has a mean square of 1."""
    observed = ~np.isnan(values)
    counts, rows = weights @ observed, weights.sum()
    centred = values - weights @ np.where(observed, values, 0) / counts
    variances = weights @ np.where(observed, centred, 0) ** 2 / (counts - 1)
    return centred / np.sqrt(variances * (rows - 1) / rows)


def _with_unit_variances(fit: GlassoFit) -> GlassoFit:
    variances = diagonals(fit.covariance)
    scale, log_det = outer(np.sqrt(variances)), fit.log_det + np.log(variances).sum(axis=1)
    return GlassoFit(fit.precision * scale, fit.covariance / scale, log_det, fit.residual, fit.converged)
