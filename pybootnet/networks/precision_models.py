"""fun=: an estimator of a precision matrix with scikit-learn's interface."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from pybootnet.data.dataset import Dataset, as_dataset
from pybootnet.errors import InputError
from pybootnet.kernels.linalg import diagonals, partial_correlations, symmetrised
from pybootnet.kernels.moments import MomentTable
from pybootnet.networks.estimator import ONLY_GRAPH, Estimator, Fits
from pybootnet.options import Options
from pybootnet.resampling.batch import Batch

NO_VARIANCE = "A column has only one value in this sample."
NO_MINIMUM = (
    "The penalised likelihood has no maximum, because the covariance matrix is singular or indefinite. "
    "Raise the penalty or diag_offset, or leave out columns that others determine."
)


def is_model(candidate: Any) -> bool:
    """Whether this is a scikit-learn estimator, or the class of one."""
    return hasattr(candidate, "fit") and hasattr(candidate, "get_params")


def is_joint(model: Any) -> bool:
    """Whether the model fits several populations at once."""
    return hasattr(model, "lambda_2")


def is_batched(model: Any) -> bool:
    """Whether the model fits a stack of covariances as `fit` would. A subclass with its own `fit` may not."""
    owner = next((kind for kind in type(model).__mro__ if "fit" in vars(kind)), object)
    return "fit_covariances" in vars(owner)


def fitted_precision(model: Any) -> np.ndarray:
    """The precision matrix of a fitted model, or the stack of them of a joint one."""
    name = "precisions_" if is_joint(model) else "precision_"
    if getattr(model, name, None) is None:
        raise InputError(f"{type(model).__name__} has no {name} after fit(). Use an estimator of precision matrices.")
    return np.asarray(getattr(model, name), float)


def sample_covariances(batch: Batch, assume_centered: bool) -> np.ndarray:
    """The maximum-likelihood covariance matrix of each sample, with NaN where a column does not vary."""
    if assume_centered:
        S = np.array([table.T @ table / len(table) for table in map(batch.table, range(len(batch)))])
        diagonals(S)[diagonals(S) == 0] = np.nan
        return S
    _, S, _ = MomentTable(batch.values).moments(*batch.tally)
    return S * (1 - 1 / batch.sizes)[:, None, None]


def set_aside_constant(S: np.ndarray) -> dict[int, str]:
    """Overwrite the samples that have a constant column with identities, and return them as failures."""
    constant = np.isnan(diagonals(S)).reshape(len(S), -1).any(axis=1)
    S[constant] = np.eye(S.shape[-1])
    return dict.fromkeys(np.flatnonzero(constant).tolist(), NO_VARIANCE)


def network_of_clone(model: Any, frame: Any) -> dict[str, Any]:
    """Fit a copy of any precision estimator, and return what a function given as `fun` would."""
    from sklearn.base import clone

    fitted = clone(model)
    fitted.fit(as_dataset(frame).values)
    precision = symmetrised(fitted_precision(fitted))
    return {"graph": partial_correlations(precision), "results": {"precision": precision}}


class BatchedModel(Estimator):
    """The partial correlations of a model with `fit_covariances`, for a whole batch at a time."""

    selects_edges = True
    shrinks_edges = True

    def __init__(self, data: Dataset, prototype: Any) -> None:
        from sklearn.base import clone

        super().__init__(data, Options())
        if (incomplete := np.flatnonzero(np.isnan(data.values).any(axis=0))).size:
            raise InputError(
                f"Missing values in {data.named(incomplete)}, which {type(prototype).__name__} cannot use. "
                "Drop or impute them, or use default='EBICglasso'."
            )
        self.prototype = clone(prototype)
        self.weights = self.prototype.check_parameters(len(data.columns), [column.name for column in data.columns])

    def fit(self, batch: Batch) -> Fits:
        S = sample_covariances(batch, self.prototype.assume_centered)[:, None]
        constant = set_aside_constant(S)
        weights = self.weights[batch.nodes[:, :, None], batch.nodes[:, None]]
        solved = self.prototype.fit_covariances(S, np.full(len(S), self.prototype.alpha), weights)
        precision, failed = solved.precision[:, 0], np.isinf(solved.residual)
        precision[failed] = np.eye(S.shape[-1])
        return Fits(
            {ONLY_GRAPH: partial_correlations(precision)},
            failures=dict.fromkeys(np.flatnonzero(failed).tolist(), NO_MINIMUM) | constant,
            diagnostics={"residual": solved.residual, "converged": solved.converged},
            details={"precision": precision[0]} if batch.is_original else {},
        )

    def cautions_for(self, diagnostics: Mapping[str, np.ndarray]) -> list[str]:
        return convergence_cautions(diagnostics["converged"], diagnostics["residual"])


def convergence_cautions(converged: np.ndarray, residual: np.ndarray) -> list[str]:
    """A warning about the fits that stopped early, if any did."""
    if converged.all():
        return []
    which = "The fit" if converged.size == 1 else f"{(~converged).sum()} of {converged.size} fits"
    return [f"{which} did not converge: the optimality residual is up to {residual.max():.2g}. Raise max_iter."]
