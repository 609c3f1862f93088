"""predictability."""

from typing import Any

import numpy as np
import pandas as pd

from pybootnet.errors import InputError, check_flag
from pybootnet.facade.replication import estimator_of
from pybootnet.networks.binary import BinaryEstimator
from pybootnet.results.network import Network
from pybootnet.statistics.prediction import gaussian_errors, ising_mistakes, mixed_errors


def predictability(network: Network, details: bool = False) -> Any:
    """How well the network predicts each node from the others (Haslbeck and Waldorp 2018), in its own data.

    Parameters
    ----------
    network : Network
        Of partial correlations, an Ising model, or a mixed graphical model.
    details : bool
        Return the table of mgm's `predict()$errors`: RMSE and R2 for continuous nodes, and for categorical ones
        the accuracy CC, that of the commonest answer CCmarg, and nCC = (CC - CCmarg) / (1 - CCmarg).

    Returns
    -------
    Series, or DataFrame
        R2 (0 if negative) or the accuracy of each node, ready for `network.plot(pie=...)`.

    Examples
    --------
    >>> import pybootnet as pb
    >>> net = pb.estimateNetwork(pb.example_data(), default="EBICglasso", verbose=False)
    >>> pb.predictability(net).round(2).head(3).to_dict()
    {'sad': 0.24, 'hopeless': 0.2, 'guilt': 0.12}
    """
    if not isinstance(network, Network):
        raise InputError(
            "predictability() needs a result of estimateNetwork(), which holds the data. "
            "For a matrix of partial correlations, use centrality(matrix, R2=True)."
        )
    table = pd.DataFrame(_errors(network), pd.Index(network.labels, name="Variable"))
    if check_flag("details", details):
        return table
    return table.filter(["R2", "CC"]).max(axis=1).clip(lower=0).rename("predictability")


def _errors(network: Network) -> dict[str, np.ndarray]:
    estimator, weights = estimator_of(network), next(iter(network.weights.values()))
    complete = estimator.data.values[~np.isnan(estimator.data.values).any(axis=1)]
    if network.default == "mgm":
        return mixed_errors(complete, network.results["residuals"], np.array(network.results["type"]))
    if isinstance(estimator, BinaryEstimator) and network.intercept_values is not None:
        low, high = estimator.responses
        answers = np.where((complete >= estimator.points) ^ estimator.reversed, high, low)
        mistakes = ising_mistakes(weights, network.intercept_values, answers, high)
        return mixed_errors(answers, 1.0 * mistakes, np.full(network.nNode, "c"))
    if estimator.model == "GGM":
        R = network.results["corMat"] if "corMat" in network.results else np.corrcoef(complete, rowvar=False)
        return gaussian_errors(weights, np.asarray(R))
    raise InputError(
        f"A network from default={network.default!r} does not say how to predict a node. Use partial correlations "
        "(such as 'EBICglasso'), 'IsingFit' or 'mgm'."
    )
