"""Fitting any precision estimator again and again: along penalties, and to resamples."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import joblib
import numpy as np
from sklearn.base import clone
from sklearn.utils import check_random_state

from pybootnet.covariance.inputs import Populations, is_covariance
from pybootnet.errors import EstimationError, InputError, caution, check_count
from pybootnet.kernels.reweighted import Precisions
from pybootnet.memory import require_memory
from pybootnet.networks.precision_models import (
    NO_MINIMUM,
    convergence_cautions,
    fitted_precision,
    is_batched,
    is_joint,
    is_model,
    sample_covariances,
    set_aside_constant,
)
from pybootnet.resampling.batch import Batch, Draw
from pybootnet.resampling.runner import Outcome, chunk_size_for, run

MOST_FAILURES_IN_A_ROW = 20

Rows = Sequence[np.ndarray]
"""One resample: the rows drawn from each population."""


def penalty_name(model: Any) -> str:
    """The parameter along which a model is tuned."""
    name = "lambda_2" if is_joint(model) else "alpha"
    if name not in model.get_params():
        raise InputError(f"{type(model).__name__} has neither alpha nor lambda_2 to vary. Use an estimator with one.")
    return name


@dataclass(frozen=True, eq=False)
class Refitter:
    """A model with its raw data. Ours fit whole stacks of covariances; any other is cloned for each fit."""

    model: Any
    data: Populations
    weights: np.ndarray | None
    """The checked edge weights of a batched model; None for any other."""

    @classmethod
    def checked(cls, model: Any, X: Any) -> "Refitter":
        if not is_model(model) or isinstance(model, type):
            raise InputError(f"base_estimator must be an estimator such as GraphicalLasso(), not {model!r}.")
        data = Populations.read(X, is_joint(model))
        if any(map(is_covariance, data.tables)):
            raise InputError(
                "The data are square and symmetric, like a covariance matrix, which cannot be resampled. "
                "Give the raw data, one row for each observation."
            )
        weights = model.check_parameters(data.n_features, data.names) if is_batched(model) else None
        return cls(clone(model), data, weights)

    @property
    def joint(self) -> bool:
        return is_joint(self.model)

    @property
    def assume_centered(self) -> bool:
        return bool(getattr(self.model, "assume_centered", False))

    def resample(
        self,
        draw: Callable[[np.random.RandomState, int], np.ndarray],
        keep: Callable[[np.ndarray, np.ndarray], dict[str, np.ndarray]],
        total: int,
        levels: np.ndarray | None,
        random_state: Any,
        n_jobs: int | None,
    ) -> dict[str, np.ndarray]:
        """Fit `total` resamples at each level, or at the model's own penalty, and return what is kept of them.

        `draw(stream, n)` gives the rows of one population. `keep` gets the precisions (draws, levels, K, p, p)
        and the covariances (draws, K, p, p) of a chunk.
        """
        stream, tables = _stream(random_state), self.data.tables
        cells = len(tables) * self.data.n_features**2
        # A path keeps one flag for each entry; a single penalty keeps two matrices, and copies one to summarise.
        kept = total * cells * (24 if levels is None else len(levels))
        require_memory(kept, f"{total:,} resamples", "Lower n_bootstraps, or use fewer variables.")
        entries = cells * (20 + (1 if levels is None else len(levels)))
        largest = 8 if self.weights is None or self.joint else 64
        done = run(
            lambda _: [draw(stream, len(table)) for table in tables],
            partial(self._fit_chunk, levels, keep),
            total,
            chunk_size=chunk_size_for(8 * entries + 24 * sum(map(len, tables)), largest),
            workers=self._workers(n_jobs),
            max_errors=MOST_FAILURES_IN_A_ROW,
        )
        if done.failures:
            caution(
                f"{len(done.failures)} resample(s) could not be fitted and were drawn again, so the results are "
                f"conditional on a fit. The first cause: {done.failures[0].cause}"
            )
        for message in convergence_cautions(done.arrays.pop("converged"), done.arrays.pop("residual")):
            caution(message)
        return done.arrays

    def _workers(self, n_jobs: int | None) -> int | None:
        if n_jobs is None:
            # Another library's estimator may not be safe to fit from several threads, so the user has to ask.
            return joblib.effective_n_jobs(None) if self.weights is None else None
        if check_count("n_jobs", n_jobs, -np.inf) == 0:
            raise InputError("n_jobs=0 leaves no worker. Give a positive number, or -1 for all cores.")
        return int(n_jobs)

    def _fit_chunk(self, levels: np.ndarray | None, keep: Callable[..., Any], draws: list[Rows]) -> Outcome:
        batches = [Batch.gather(table, [Draw(rows[k]) for rows in draws]) for k, table in enumerate(self.data.tables)]
        S = np.stack([sample_covariances(batch, self.assume_centered) for batch in batches], axis=1)
        failures = set_aside_constant(S)
        if self.weights is None:
            fits = [self._fit_clones(batches, level, failures) for level in ([None] if levels is None else levels)]
        else:
            sizes = np.array([len(rows) for rows in draws[0]], float)
            own = [getattr(self.model, penalty_name(self.model))]
            fits = [
                self.model.fit_covariances(S, np.full(len(S), level), self.weights, sizes)
                for level in (own if levels is None else levels)
            ]
        precision, residual, converged = (
            np.stack([getattr(fit, name) for fit in fits], axis=1) for name in ("precision", "residual", "converged")
        )
        failures = dict.fromkeys(np.flatnonzero(np.isinf(residual).any(axis=1)).tolist(), NO_MINIMUM) | failures
        return Outcome(keep(precision, S) | {"residual": residual, "converged": converged}, failures)

    def _fit_clones(self, batches: list[Batch], level: float | None, failures: dict[int, str]) -> Precisions:
        count, p = batches[0].nodes.shape
        precision = np.zeros((count, len(batches), p, p))
        for b in sorted(set(range(count)) - failures.keys()):
            model = clone(self.model).set_params(**{} if level is None else {penalty_name(self.model): level})
            try:
                model.fit([batch.table(b) for batch in batches] if self.joint else batches[0].table(b))
            except (FloatingPointError, np.linalg.LinAlgError, EstimationError) as error:
                failures[b] = f"{type(model).__name__} raised {type(error).__name__}: {error}"
            else:
                precision[b] = fitted_precision(model)
        residual = np.where(np.isfinite(precision).all(axis=(1, 2, 3)), 0, np.inf)
        return Precisions(precision, residual, np.ones(count, bool), np.zeros(count, int))


def _stream(random_state: Any) -> np.random.RandomState:
    try:
        return check_random_state(random_state)
    except ValueError:
        raise InputError(
            f"random_state must be None, an integer from 0 to 2**32 - 1 or a RandomState, not {random_state!r}."
        ) from None


def is_active(precision: np.ndarray, smallest: float) -> np.ndarray:
    """Mark the entries off the diagonal whose size exceeds `smallest`."""
    return (np.abs(precision) > smallest) & ~np.eye(precision.shape[-1], dtype=bool)
