"""walktrap and spinglass, through igraph."""

import random
from typing import Any

import numpy as np
import pandas as pd

from pybootnet.errors import InputError, check_count, check_number
from pybootnet.resampling.stream import RStream
from pybootnet.results.communities import Communities
from pybootnet.results.weights import Weights, as_weights


def walktrap(network: Any, steps: int = 4, *, graph: str | None = None) -> Communities:
    """Communities in which short random walks stay (Pons and Latapy 2006); igraph's `cluster_walktrap`.

    The walks use the sizes of the edges, whatever their sign. Needs the `graphs` extra.

    Parameters
    ----------
    network : Network, DataFrame or square array
        The two edges of a directed pair add up to one.
    steps : int
        The length of the walks.
    graph : str, optional
        Needed where the network has several graphs.

    Examples
    --------
    >>> import pybootnet as pb
    >>> net = pb.estimateNetwork(pb.example_data(), default="EBICglasso", verbose=False)
    >>> pb.walktrap(net).groups["1"]
    ['sad', 'hopeless', 'guilt', 'no_pleasure']
    """
    weights, steps = as_weights(network, graph), check_count("steps", steps)
    sizes = _undirected(np.abs(weights.values), weights.directed)
    numbers = np.arange(sizes.vcount())
    if sizes.ecount():
        numbers = sizes.community_walktrap("weight", steps).as_clustering().membership
    return _result(weights, numbers, "walktrap")


def spinglass(
    network: Any,
    spins: int = 25,
    *,
    gamma: float = 1.0,
    gamma_minus: float = 1.0,
    start_temp: float = 1.0,
    stop_temp: float = 0.01,
    cool_fact: float = 0.99,
    seed: int | None = None,
    graph: str | None = None,
) -> Communities:
    """Communities by simulated annealing (Reichardt and Bornholdt 2006); igraph's `cluster_spinglass`.

    Negative edges push nodes apart (Traag and Bruggeman 2009). Each connected component is divided by itself.
    Needs the `graphs` extra.

    Parameters
    ----------
    network : Network, DataFrame or square array
        The two edges of a directed pair add up to one.
    spins : int
        The most communities that a component can have.
    gamma, gamma_minus : float
        The resolution for positive and for negative edges. A higher gamma gives smaller communities.
    start_temp, stop_temp, cool_fact : float
        The cooling schedule.
    seed : int, optional
        If absent, one is drawn and stored. It does not give R's random numbers.
    graph : str, optional
        Needed where the network has several graphs.

    Examples
    --------
    >>> import pybootnet as pb
    >>> net = pb.estimateNetwork(pb.example_data(), default="EBICglasso", verbose=False)
    >>> len(pb.spinglass(net, seed=1).groups)
    3
    """
    weights, seed = as_weights(network, graph), RStream(seed).seed
    options = {
        "spins": check_count("spins", spins, 2),
        "gamma": check_number("gamma", gamma, 0),
        "lambda_": check_number("gamma_minus", gamma_minus, 0),
        "start_temp": check_number("start_temp", start_temp, 0, exclusive=True),
        "stop_temp": check_number("stop_temp", stop_temp, 0, start_temp, exclusive=True),
        "cool_fact": check_number("cool_fact", cool_fact, 0, 1, exclusive=True),
    }
    whole = _undirected(weights.values, weights.directed)
    numbers = np.arange(whole.vcount())
    _igraph().set_random_number_generator(random.Random(seed))
    try:
        for nodes in (nodes for nodes in whole.connected_components() if len(nodes) > 1):
            part = whole.induced_subgraph(nodes)
            model = "negative" if min(part.es["weight"]) < 0 else "original"
            found = part.community_spinglass("weight", implementation=model, **options).membership
            numbers[nodes] = numbers.max() + 1 + np.array(found)
    finally:
        # igraph has one generator for the whole process, and this is its default.
        _igraph().set_random_number_generator(random)
    return _result(weights, numbers, "spinglass", seed)


def _igraph() -> Any:
    try:
        import igraph
    except ImportError:
        raise InputError("Community detection needs igraph. Install it, or pybootnet's `graphs` extra.") from None
    return igraph


def _undirected(values: np.ndarray, directed: bool) -> Any:
    upper = np.triu(values + values.T if directed else values, 1)
    return _igraph().Graph(len(upper), np.argwhere(upper).tolist(), edge_attrs={"weight": upper[upper != 0].tolist()})


def _result(weights: Weights, numbers: Any, algorithm: str, seed: int | None = None) -> Communities:
    codes = pd.factorize(np.asarray(numbers))[0]
    modularity = _undirected(np.abs(weights.values), weights.directed).modularity(codes.tolist(), "weight")
    return Communities(pd.Series(codes + 1, weights.labels, name="community"), modularity, algorithm, seed)
