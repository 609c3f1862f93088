"""ggmModSelect."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pybootnet.data.dataset import as_dataset
from pybootnet.errors import EstimationError, InputError, check_flag, check_number
from pybootnet.facade.estimate import checked_correlations
from pybootnet.kernels.compiler import announce_compilation
from pybootnet.networks.estimator import ONLY_GRAPH
from pybootnet.networks.model_search import SearchOptions, fit_model_search, given_start


class SelectedModel(NamedTuple):
    """What `ggmModSelect` returns."""

    graph: pd.DataFrame
    criterion: float


def ggmModSelect(S: Any, n: float, gamma: float = 0, *, verbose: bool = True, **options: Any) -> SelectedModel:
    """Select an unregularised partial-correlation network from a correlation matrix, as `qgraph::ggmModSelect` does.

    The graphs on the graphical lasso's path are refitted without a penalty. From the best of them, one edge at a
    time is added or removed until the EBIC no longer falls.

    Parameters
    ----------
    S : DataFrame or array of shape (p, p)
        A positive definite correlation or covariance matrix.
    n : float
        The sample size.
    gamma : float
        The EBIC's hyperparameter (Foygel and Drton 2010); 0 gives the BIC.
    **options
        start, stepwise, considerPerStep, criterion and nCores; see docs/gaussian-estimators.md.

    Returns
    -------
    SelectedModel
        `.graph`, a DataFrame of partial correlations, and `.criterion`, its EBIC.

    Examples
    --------
    >>> import pybootnet as pb
    >>> chain = [[1, 0.5, 0.26], [0.5, 1, 0.5], [0.26, 0.5, 1]]
    >>> pb.ggmModSelect(chain, n=200, verbose=False).graph.round(2)
          V1    V2    V3
    V1  0.00  0.45  0.00
    V2  0.45  0.00  0.45
    V3  0.00  0.45  0.00
    """
    if "tuning" in options:
        raise InputError("ggmModSelect() calls its tuning parameter gamma. Use gamma=.")
    settings = SearchOptions.parse({"tuning": check_number("gamma", gamma, 0), **options}, "ggmModSelect()")
    table, size = as_dataset(S), np.array([check_number("n", n, 2)])
    R, start = checked_correlations(table), given_start(settings, table)
    with announce_compilation(check_flag("verbose", verbose)):
        fits = fit_model_search(R[None], size, settings, None if start is None else start[None])
    if fits.failures:
        raise EstimationError(fits.failures[0])
    graph = pd.DataFrame(fits.graphs[ONLY_GRAPH][0], table.labels, table.labels)
    return SelectedModel(graph, fits.diagnostics["criterion"].item())
