"""estimateNetwork and EBICglasso."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from pybootnet.correlation.definiteness import SINGULAR
from pybootnet.data.dataset import Dataset, as_dataset
from pybootnet.errors import EstimationError, InputError, caution, check_flag, check_number, tell
from pybootnet.kernels.compiler import announce_compilation
from pybootnet.kernels.linalg import symmetrised, to_correlation
from pybootnet.networks.catalog import Recipe
from pybootnet.networks.ebic_glasso import PathOptions, fit_ebic_glasso, penalty_weights
from pybootnet.networks.estimator import ONLY_GRAPH
from pybootnet.resampling.batch import Batch
from pybootnet.resampling.runner import single_threaded_blas
from pybootnet.resampling.stream import RStream
from pybootnet.results.network import Network


def fit_network(data: Dataset, recipe: Recipe, stream: RStream, labels: Any = None) -> Network:
    """Check the data and fit them, without printing or warning."""
    with single_threaded_blas():
        estimator = recipe.bind(data)
        nodes = estimator.nodes if labels is None else estimator.nodes.relabelled(labels)
        extra = estimator.extra_for(stream)
        fits = estimator.fit(Batch.original(estimator.data.values, extra))
    if fits.failures:
        raise InputError(fits.failures[0])
    return Network(
        weights={name: stack[0] for name, stack in fits.graphs.items()},
        is_directed=dict(estimator.directed),
        labels=nodes.labels,
        nPerson=estimator.data.n_rows,
        recipe=recipe,
        dataset=data,
        intercept_values=None if fits.intercepts is None else fits.intercepts[0],
        results={name: values[0].item() for name, values in fits.diagnostics.items()} | fits.details,
        cautions=estimator.cautions + estimator.cautions_for(fits.diagnostics),
        remarks=fits.remarks,
        seed=None if extra is None else stream.seed,
        bound_estimator=estimator,
    )


def report(network: Network, verbose: bool) -> None:
    """Give a new network's warnings, and its notes if asked to."""
    for message in network.cautions:
        caution(message)
    tell(verbose, *network.remarks)


def estimateNetwork(
    data: Any,
    default: str | None = None,
    *,
    fun: Callable[..., Any] | None = None,
    labels: Iterable[Any] | None = None,
    verbose: bool = True,
    weighted: bool = True,
    signed: bool = True,
    directed: bool | Mapping[str, bool] | None = None,
    seed: int | RStream | None = None,
    **options: Any,
) -> Network:
    """Estimate a network from raw data, as R's `bootnet::estimateNetwork` does.

    Parameters
    ----------
    data : DataFrame or array of shape (people, variables)
        NaN is a missing answer. Ordered categoricals count by their position.
    default : str
        The estimator, such as "EBICglasso", "pcor" or "cor".
    fun : callable, optional
        Your own estimator in place of `default`. It takes a DataFrame and returns a weight matrix, or a dict
        with "graph" and optionally "intercepts" and "results".
    labels : list, optional
        Node names; by default the column names.
    verbose : bool
        Print notes. Warnings go through `warnings` either way.
    weighted, signed : bool
        False drops the size, or the sign, of every edge from plots, centralities and a bootstrap's tables.
    directed : bool or dict, optional
        Whether `fun` returns a directed graph; a dict for several graphs.
    seed : int, optional
        R's `set.seed`, for estimators that draw random numbers.
    **options
        The estimator's options under R's names, with a dot written as an underscore. docs/estimators.md lists them.

    Examples
    --------
    >>> import pybootnet as pb
    >>> net = pb.estimateNetwork(pb.example_data(), default="EBICglasso", tuning=0.5, verbose=False)
    >>> net.graph.shape
    (12, 12)
    """
    recipe = Recipe.checked(default, options, fun, directed)
    weighted, signed = check_flag("weighted", weighted), check_flag("signed", signed)
    with announce_compilation(check_flag("verbose", verbose)):
        network = fit_network(as_dataset(data), recipe, RStream.of(seed), labels)
    network.weighted, network.signed = weighted, signed
    report(network, verbose)
    return network


def EBICglasso(
    S: Any,
    n: float,
    gamma: float = 0.5,
    *,
    returnAllResults: bool = False,
    verbose: bool = True,
    **options: Any,
) -> Any:
    """Estimate a regularised partial-correlation network from a correlation matrix, as `qgraph::EBICglasso` does.

    Parameters
    ----------
    S : DataFrame or array of shape (p, p)
        A positive definite correlation or covariance matrix.
    n : float
        The sample size.
    gamma : float
        The EBIC's hyperparameter (Foygel and Drton 2010); 0 gives the BIC.
    returnAllResults : bool
        Return a dict with "optnet", "optwi" (the precision), "lambda" and "ebic".
    **options
        nlambda, lambda_min_ratio, threshold, refit, penalize_diagonal, penalizeMatrix and countDiagonal.

    Returns
    -------
    DataFrame of partial correlations

    Examples
    --------
    >>> import pybootnet as pb
    >>> pb.EBICglasso([[1, 0.5], [0.5, 1]], n=200, verbose=False).round(2)
         V1   V2
    V1  0.0  0.5
    V2  0.5  0.0
    """
    if "tuning" in options:
        raise InputError("EBICglasso() calls its tuning parameter gamma. Use gamma=.")
    settings = PathOptions.parse({"tuning": check_number("gamma", gamma, 0), **options}, "EBICglasso()")
    table, size = as_dataset(S), np.array([check_number("n", n, 2)])
    R, weights = checked_correlations(table), penalty_weights(settings, table)
    with announce_compilation(verbose):
        fits = fit_ebic_glasso(R[None], size, settings, None if weights is None else weights[None], detailed=True)
    if fits.failures:
        raise EstimationError(fits.failures[0])
    tell(verbose, *fits.remarks)
    graph = pd.DataFrame(fits.graphs[ONLY_GRAPH][0], table.labels, table.labels)
    return fits.details | {"optnet": graph} if returnAllResults else graph


def checked_correlations(table: Dataset) -> np.ndarray:
    S = table.values
    if (
        len(S) < 2
        or S.shape[0] != S.shape[1]
        or not np.isfinite(S).all()
        or not np.allclose(S, S.T)
        or min(np.diag(S)) <= 0
    ):
        raise InputError(
            "S must be a complete, symmetric correlation or covariance matrix. For raw data use estimateNetwork()."
        )
    R = to_correlation(symmetrised(S))
    eigenvalues, vectors = np.linalg.eigh(R)
    if eigenvalues[0] < SINGULAR * len(R):
        main = np.flatnonzero(np.abs(vectors[:, 0]) > 0.4 * np.abs(vectors[:, 0]).max())
        raise InputError(
            f"S is not positive definite (smallest eigenvalue {eigenvalues[0]:.2g}), mainly through "
            f"{table.named(main)}. Leave one of them out."
        )
    return R
