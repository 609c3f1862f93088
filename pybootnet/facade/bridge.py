"""bridge."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from pybootnet.data.dataset import check_labels
from pybootnet.errors import InputError, caution, check_flag, listing
from pybootnet.results.bridges import Bridges
from pybootnet.results.weights import as_weights, unsigned_edges
from pybootnet.statistics import bridges
from pybootnet.statistics.communities import bridge_settings
from pybootnet.statistics.graph_stack import GraphStack, Settings


def bridge(
    network: Any,
    communities: Any = None,
    useCommunities: Any = "all",
    directed: bool | None = None,
    nodes: Iterable[Any] | None = None,
    normalize: bool = False,
    *,
    graph: str | None = None,
) -> Bridges:
    """Bridge centralities (Jones, Ma and McNally 2021), as R's `networktools::bridge` gives them.

    Parameters
    ----------
    network : Network, DataFrame or square array
    communities : list, dict, Series, or a result of `walktrap` or `spinglass`
        Each node's community, or each community's nodes by label or by number from 1. Unlike in R, it is required.
    useCommunities : "all" or list
        Nodes of other communities are removed from the network, and get NaN.
    directed : bool, optional
        By default a matrix is directed if it is not symmetric.
    nodes : list, optional
        Node names in place of the network's own.
    normalize : bool
        Allow for the number of nodes in other communities.
    graph : str, optional
        Needed where the network has several graphs.

    Returns
    -------
    Bridges
        Like a dict of Series: "Bridge Strength", "Bridge Betweenness", "Bridge Closeness", "Bridge Expected
        Influence (1-step)", the same with "(2-step)", and "communities". It has `.to_frame()` and `.plot()`.

    Examples
    --------
    >>> import pybootnet as pb
    >>> chain = [[0, 0.5, 0], [0.5, 0, 0.2], [0, 0.2, 0]]
    >>> pb.bridge(chain, communities=["a", "b", "a"])["Bridge Strength"].tolist()
    [0.5, 0.7, 0.2]
    """
    weights = as_weights(network, graph)
    if nodes is not None:
        weights = weights._replace(labels=check_labels(nodes, len(weights.labels)))
    if directed is not None:
        if not check_flag("directed", directed) and weights.directed:
            raise InputError("directed=False conflicts with a directed network. Symmetrise it, or leave directed out.")
        weights = weights._replace(directed=bool(directed))
    given = bridge_settings(weights.labels, ["bridgeStrength"], communities, useCommunities, {"normalize": normalize})
    stack = weights.as_stack(Settings(bridge=given, unsigned=unsigned_edges(network)))
    members = pd.Series(given["communities"], weights.labels, name="communities")
    return Bridges(pd.DataFrame(bridge_columns(stack, weights.labels), weights.labels), members)


def bridge_columns(stack: GraphStack, labels: list[str]) -> dict[str, np.ndarray]:
    """The measures of one graph by title, with a warning that explains gaps in its bridge closeness."""
    columns = {title: values[0] for title, values in bridges.by_title(stack).items()}
    if (cut_off := np.isnan(columns["Bridge Closeness"]) & ~np.isnan(columns["Bridge Strength"])).any():
        names = listing(np.array(labels)[cut_off])
        caution(f"Bridge closeness is NaN for {names}: no path of positive edges leads to another community.")
    return columns
