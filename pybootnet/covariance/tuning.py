"""Choosing the penalty of an estimator by the extended BIC (Foygel and Drton 2010)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone

from pybootnet.covariance.criteria import misfit
from pybootnet.covariance.inputs import Populations, penalty_grid
from pybootnet.covariance.refits import penalty_name
from pybootnet.errors import EstimationError, InputError, caution, check_flag, check_number, suggestion
from pybootnet.kernels.ebic import cost_per_edge
from pybootnet.kernels.linalg import diagonals, outer
from pybootnet.networks.precision_models import (
    NO_MINIMUM,
    convergence_cautions,
    fitted_precision,
    is_batched,
    is_joint,
    is_model,
)
from pybootnet.resampling.runner import chunk_size_for, single_threaded_blas

# On the scale of correlations. Other libraries' solvers leave such residue in place of zeros.
SMALLEST_EDGE = 1e-8


@dataclass
class EBICPathResult:
    """The result of `ebic_path`. The arrays follow `lambdas`, in the order given."""

    best_estimator: Any
    best_lambda: float
    best_ebic: float
    lambdas: np.ndarray
    ebic: np.ndarray
    n_edges: np.ndarray


@dataclass
class JointEBICPathResult:
    """The result of `joint_ebic_path`. The arrays follow `lambdas`, in the order given."""

    best_estimator: Any
    best_lambda_2: float
    best_ebic: float
    lambdas: np.ndarray
    ebic: np.ndarray
    n_edges_union: np.ndarray


def ebic_path(
    X: Any,
    estimator_cls: Any,
    lambdas: Any,
    *,
    gamma: float = 0.5,
    n: float | None = None,
    assume_centered: bool = False,
    **estimator_kwargs: Any,
) -> EBICPathResult:
    """Choose alpha by n (tr(S Theta) - log det Theta) + edges (log n + 4 gamma log p). The first minimum wins.

    Parameters
    ----------
    X : table of shape (n, p), or a covariance matrix
    estimator_cls : class or instance
        Such as `GraphicalLasso`. An instance lets you set the MCP's own gamma.
    lambdas : sequence of positive floats
    gamma : float
        The EBIC's hyperparameter; 0 gives the BIC.
    n : float, optional
        The sample size, which a covariance matrix needs. It overrides the number of rows of a table.
    assume_centered, **estimator_kwargs
        Passed to the estimator.

    Examples
    --------
    >>> import pybootnet as pb
    >>> pb.ebic_path([[1, 0.5], [0.5, 1]], pb.GraphicalLasso, [0.6, 0.2, 0.05], n=100).best_lambda
    0.05
    """
    model = _model(estimator_cls, False, assume_centered, estimator_kwargs)
    data, levels = Populations.read(X, joint=False), penalty_grid("lambdas", lambdas, positive=True)
    sizes = data.sizes(None, "n") if n is None else np.array([check_number("n", n, 1)])
    return EBICPathResult(*_search(model, X, data, sizes, levels, gamma))


def joint_ebic_path(
    Xs: Any,
    estimator_cls: Any,
    lambdas: Any,
    *,
    gamma: float = 0.5,
    ns: Any = None,
    assume_centered: bool = False,
    **estimator_kwargs: Any,
) -> JointEBICPathResult:
    """Choose lambda_2 of a joint estimator, as `ebic_path` chooses alpha.

    The groups' likelihoods are summed. An edge counts once if any group has it, and costs log(sum of n) +
    4 gamma log p. Covariance matrices need their sample sizes `ns`, which weigh the fit as well.

    Examples
    --------
    >>> import pybootnet as pb
    >>> S = [[1, 0.5], [0.5, 1]]
    >>> pb.joint_ebic_path([S, S], pb.JointGraphicalLasso, [100, 5], ns=[50, 80]).n_edges_union.tolist()
    [0, 1]
    """
    model = _model(estimator_cls, True, assume_centered, estimator_kwargs)
    data, levels = Populations.read(Xs, joint=True), penalty_grid("lambdas", lambdas, positive=False)
    return JointEBICPathResult(*_search(model, Xs, data, data.sizes(ns, "ns"), levels, gamma))


def _model(kind: Any, joint: bool, assume_centered: bool, parameters: dict[str, Any]) -> Any:
    if not is_model(kind):
        raise InputError(f"estimator_cls must be an estimator such as GraphicalLasso, not {kind!r}.")
    model = kind() if isinstance(kind, type) else clone(kind)
    if is_joint(model) != joint:
        raise InputError(f"Tune {type(model).__name__} with {'ebic_path' if joint else 'joint_ebic_path'}().")
    if penalty_name(model) in parameters:
        raise InputError(f"{penalty_name(model)} is what the path varies. Give its values as lambdas.")
    if check_flag("assume_centered", assume_centered):
        parameters = parameters | {"assume_centered": True}
    for name in parameters.keys() - (known := model.get_params()):
        raise InputError(f"{name!r} is not a parameter of {type(model).__name__}. {suggestion(name, known)}")
    return model.set_params(**parameters)


def _search(model: Any, X: Any, data: Populations, sizes: np.ndarray, levels: np.ndarray, gamma: float) -> tuple:
    cost = cost_per_edge(sizes.sum(), data.n_features, check_number("gamma", gamma, 0))
    S = data.covariances(getattr(model, "assume_centered", False))
    smallest = SMALLEST_EDGE / outer(np.sqrt(diagonals(S)))

    def fitted(level: float) -> Any:
        copy = clone(model).set_params(**{penalty_name(model): float(level)})
        copy.fit(X, **{"ns": sizes} if is_joint(model) and is_batched(model) else {})
        return copy

    scores, edges = np.empty(len(levels)), np.empty(len(levels), np.int64)
    with single_threaded_blas():
        if is_batched(model):
            path = _solve_path(model, S, data, sizes, levels)
        else:
            path = (fitted_precision(fitted(level)).reshape(S.shape) for level in levels)
        for step, precision in enumerate(path):
            edges[step] = np.triu((np.abs(precision) > smallest).any(axis=0), 1).sum()
            scores[step] = sizes @ misfit(S, precision) + edges[step] * cost
    if np.isinf(scores).all():
        raise EstimationError(NO_MINIMUM)
    best = scores.argmin()
    return fitted(levels[best]), float(levels[best]), float(scores[best]), levels, scores, edges


def _solve_path(model: Any, S: np.ndarray, data: Populations, sizes: np.ndarray, levels: np.ndarray) -> Any:
    """Yield the precisions (K, p, p) at each level; zeros where there is no solution."""
    weights, size = model.check_parameters(data.n_features, data.names), chunk_size_for(20 * S.nbytes)
    for chunk in np.split(levels, range(size, len(levels), size)):
        solved = model.fit_covariances(np.broadcast_to(S, (len(chunk), *S.shape)), chunk, weights, sizes)
        failed = np.isinf(solved.residual)
        solved.precision[failed] = 0
        for message in convergence_cautions(solved.converged[~failed], solved.residual[~failed]):
            caution(message)
        yield from solved.precision
