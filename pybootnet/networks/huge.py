"""default="huge": the graphical lasso of normal scores, with the penalty chosen by EBIC, RIC or StARS."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pybootnet.correlation.correlator import Correlations
from pybootnet.correlation.definiteness import refuse_dependent_columns
from pybootnet.correlation.samples import Samples, Table
from pybootnet.data.checks import refuse_gaps
from pybootnet.data.dataset import Dataset
from pybootnet.errors import InputError
from pybootnet.kernels.ebic import cost_per_edge, count_edges, penalty_path
from pybootnet.kernels.glasso_path import Leaders, follow_path, misfit
from pybootnet.kernels.linalg import diagonals
from pybootnet.networks.estimator import Fits
from pybootnet.networks.from_correlations import NOT_CONVERGED, CorrelationEstimator, fits_from_precision
from pybootnet.networks.gaussian import ListwiseOptions
from pybootnet.options import choice, count, flag, number
from pybootnet.resampling.batch import Batch, Draw
from pybootnet.resampling.stream import RStream

# The defaults of huge.select, which bootnet does not let users change.
REPEATS = 20
MOST_INSTABILITY = 0.1
UNUSED_BY = {"ebic": (), "stars": ("tuning",), "ric": ("tuning", "nlambda", "lambda_min_ratio")}


@dataclass(frozen=True, eq=False)
class HugeOptions(ListwiseOptions):
    gamma: float = number("tuning", 0.5, 0)
    npn: bool = flag("npn", True)
    criterion: str = choice("criterion", *UNUSED_BY)
    n_penalties: int = count("nlambda", 100, 2)
    smallest_ratio: float = number("lambda_min_ratio", 0.01, 0, 1, exclusive=True)

    def __post_init__(self) -> None:
        object.__setattr__(self, "cor_method", "npn" if self.npn else "cor")
        for name in UNUSED_BY[self.criterion]:
            if self.arguments()[name] != self.fields_by_name()[name].default:
                raise InputError(f"{name} has no effect with criterion={self.criterion!r}. Leave it out.")


class _Unselectable(Exception):
    """No penalty can be chosen for a sample."""


def _select_by_ebic(R: np.ndarray, n: np.ndarray, levels: np.ndarray, gamma: float) -> Leaders:
    best, cost = Leaders(R), cost_per_edge(n, R.shape[-1], gamma)
    for level, fit in zip(levels.T, follow_path(R, levels.T[:, :, None, None], True), strict=True):
        # huge scores a node without edges at its sample variance, and not at the penalised one.
        isolated = (np.count_nonzero(fit.precision, axis=2) == 1).sum(axis=1)
        relief = isolated * (np.log1p(level) - level / (1 + level))
        best.offer(fit, n * (misfit(R, fit) - relief) + cost * count_edges(fit.precision))
    return best


def _draw_rotations(stream: RStream, n: int) -> np.ndarray:
    return 1 + (stream.sample(n, REPEATS) if n > REPEATS else np.arange(n))


def _rotation_penalty(scores: np.ndarray, rotations: np.ndarray) -> float:
    """RIC: the least penalty that leaves no edge once some rotation of the rows has made all correlations spurious."""
    n = len(scores)
    standard = (scores - scores.mean(axis=0)) / scores.std(axis=0, ddof=1)
    twice = np.concatenate([standard, standard])
    spurious = np.array([twice[shift : shift + n].T @ standard for shift in rotations])
    diagonals(spurious)[...] = 0
    return np.abs(spurious).max(axis=(1, 2)).min() / n


def _draw_subsamples(stream: RStream, n: int) -> np.ndarray:
    size = math.floor(n * (10 * math.sqrt(n) / n if n > 144 else 0.8))
    return np.array([stream.sample(n, size) for _ in range(REPEATS)])


def _stable_penalty(scores: np.ndarray, subsamples: np.ndarray, levels: np.ndarray, columns: Dataset) -> float:
    """StARS (Liu, Roeder and Wasserman 2010): lower the penalty for as long as subsamples agree on the edges."""
    batch, p = Batch.gather(scores, [Draw(rows) for rows in subsamples]), scores.shape[1]
    R = Samples(Table(scores), batch.tally, batch.nodes).moments()[0]
    if (flat := np.flatnonzero(np.isnan(diagonals(R)).any(axis=0))).size:
        raise _Unselectable(
            f"Only one value of {columns.named(flat)} is left in a subsample of criterion='stars'. Leave out columns "
            "that hardly vary, or use criterion='ebic'."
        )
    for step, fit in enumerate(follow_path(R, levels, True)):
        if not fit.converged.all():
            raise _Unselectable(NOT_CONVERGED)
        share = (fit.precision != 0).mean(axis=0)
        if 4 * (share * (1 - share)).sum() / (p * (p - 1)) >= MOST_INSTABILITY:
            return levels[max(step - 1, 0)]
    return levels[-1]


DRAWS = {"ric": _draw_rotations, "stars": _draw_subsamples}


class Huge(CorrelationEstimator):
    options_type = HugeOptions
    draws_for_complete_rows = True
    selects_edges = shrinks_edges = True
    # The diagonal is penalised too, which lets the columns outnumber the rows.
    needs_inverse = False

    def __init__(self, data: Dataset, options: HugeOptions) -> None:
        if options.missing == "stop":
            refuse_gaps(data, "Use missing='listwise'.")
        super().__init__(data, options)
        refuse_dependent_columns(data)
        self.largest_chunk = 16 if options.criterion == "stars" or len(data.columns) > 30 else 64

    def draw_extra(self, stream: RStream, n_rows: int, n_nodes: int) -> Any:
        return DRAWS[self.options.criterion](stream, n_rows) if self.options.criterion in DRAWS else None

    def fit(self, batch: Batch) -> Fits:
        if self.options.npn:
            # huge ranks the complete rows only. A sample without any is left for the correlator to explain.
            pairs = zip(batch.complete_rows().rows, batch.rows, strict=True)
            batch = replace(batch, rows=[complete if len(complete) else drawn for complete, drawn in pairs])
        return super().fit(batch)

    def fit_correlations(self, correlations: Correlations, batch: Batch) -> Fits:
        R, options = correlations.matrices, self.options
        levels = penalty_path(R, options.n_penalties, options.smallest_ratio)[:, ::-1]
        if options.criterion == "ebic":
            best = _select_by_ebic(R, correlations.n, levels, options.gamma)
            fits, chosen = fits_from_precision(best.precision, best.solved), levels[np.arange(len(R)), best.step]
            if batch.is_original:
                fits.details = {"lambda": levels[0], "ebic": np.concatenate(best.history)}
        else:
            chosen, failures = self._resampled_penalties(batch, levels, correlations.failures)
            (fit,) = follow_path(R, [chosen[:, None, None]], True)
            fits = fits_from_precision(fit.precision, fit.converged)
            fits.failures |= failures
        fits.diagnostics["optlambda"] = chosen
        return fits

    def _resampled_penalties(
        self, batch: Batch, levels: np.ndarray, failed: dict[int, str]
    ) -> tuple[np.ndarray, dict[int, str]]:
        chosen, failures = np.ones(len(batch)), {}
        for b in sorted(set(range(len(batch))) - set(failed)):
            scores, draws = self._scores(batch.table(b)), batch.extras[b]
            try:
                if self.options.criterion == "ric":
                    chosen[b] = _rotation_penalty(scores, draws)
                else:
                    columns = Dataset(self.data.values[:0], self.data.columns).select(batch.nodes[b])
                    chosen[b] = _stable_penalty(scores, draws, levels[b], columns)
            except _Unselectable as cause:
                failures[b] = str(cause)
        return chosen, failures

    def _scores(self, table: np.ndarray) -> np.ndarray:
        """The complete rows whose correlations are fitted, in the order drawn."""
        samples = Samples.of(table, np.ones(len(table)), np.arange(table.shape[1])[None])
        return self.correlator.method.scores(samples.transformed(self.options.transform)).complete_rows().expanded()
