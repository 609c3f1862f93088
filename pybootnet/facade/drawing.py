"""qgraph, averageLayout, flow, centralityPlot and multiverse."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from pybootnet.errors import InputError, check_number, listing
from pybootnet.facade.centrality import centralityTable
from pybootnet.plots.centrality import CentralityOptions, plot_centrality
from pybootnet.plots.layouts import place_nodes
from pybootnet.plots.multiverse import plot_multiverse
from pybootnet.plots.network import Graph, plot_flow, plot_graph
from pybootnet.plots.sheet import Figure
from pybootnet.results.bootstrap import Bootstrap
from pybootnet.results.network import Network
from pybootnet.results.weights import Weights, as_weights, several_graphs


def _graph(x: Any, graph: str | None) -> Graph:
    return Graph.of(x, graph) if isinstance(x, Network) else Graph(*as_weights(x, graph))


def qgraph(input: Any, graph: str | None = None, **arguments: Any) -> Figure:
    """Draw a weight matrix as a network, with the arguments of R's `qgraph::qgraph`; see docs/plots.md.

    Parameters
    ----------
    input : Network, DataFrame or square array
        A matrix that is not symmetric is directed, from row to column.
    graph : str, optional
        Needed where a Network has several graphs.

    Returns
    -------
    Figure
        Its `table` lists the edges drawn, and its `nodes` the positions and colours.

    Examples
    --------
    >>> import pybootnet as pb
    >>> figure = pb.qgraph([[0, 0.5, 0], [0.5, 0, -0.2], [0, -0.2, 0]], labels=["a", "b", "c"])
    >>> figure.table["weight"].tolist()
    [0.5, -0.2]
    """
    return plot_graph(_graph(input, graph), arguments)


def flow(object: Any, from_: str | int, graph: str | None = None, **arguments: Any) -> Figure:
    """Draw a network in columns by the number of edges from one node, as R's `qgraph::flow` does.

    Parameters
    ----------
    object : Network, DataFrame or square array
    from_ : label or 1-based number
    horizontal : bool
        False runs from top to bottom.
    **arguments
        Those of `qgraph`, but for the layout.

    Examples
    --------
    >>> import pybootnet as pb
    >>> pb.flow([[0, 0.5, 0], [0.5, 0, -0.2], [0, -0.2, 0]], 3).nodes["x"].tolist()
    [1.0, 0.0, -1.0]
    """
    return plot_flow(_graph(object, graph), from_, arguments)


def averageLayout(*networks: Any, layout: str = "spring", repulsion: float = 1) -> pd.DataFrame:
    """One layout for several networks on the same nodes, from the mean of their scaled absolute weights.

    Parameters
    ----------
    *networks : Network, DataFrame or square array, or a list or dict of them
        Nodes are matched by label.
    layout : {"spring", "circle"}
    repulsion : float
        Lower values draw unconnected nodes closer to the rest.

    Returns
    -------
    DataFrame with x and y for each node, ready for `layout=`

    Examples
    --------
    >>> import pybootnet as pb
    >>> data = pb.example_data()
    >>> halves = [pb.estimateNetwork(half, default="EBICglasso", verbose=False) for half in (data[:300], data[300:])]
    >>> pb.averageLayout(*halves).shape
    (12, 2)
    """
    members = list(_flattened(networks))
    if not members:
        raise InputError("Give at least one network.")
    labels, total = members[0].labels, np.zeros(members[0].values.shape)
    for member in members:
        if odd := sorted(set(member.labels) ^ set(labels)):
            raise InputError(f"The networks must have the same nodes, but {listing(odd)} are not in all of them.")
        sizes = member.to_frame().loc[labels, labels].abs().to_numpy() * (1 - np.eye(len(labels)))
        total += sizes / (sizes.max() or 1)
    positions = place_nodes(layout, total, labels, repulsion=check_number("repulsion", repulsion, 0, 3))
    return pd.DataFrame({"x": positions.real, "y": positions.imag}, labels)


def _flattened(networks: Iterable[Any]) -> Iterator[Weights]:
    for network in networks:
        members = several_graphs(network)
        yield from [as_weights(network)] if members is None else _flattened(members.values())


def centralityPlot(
    *networks: Any,
    labels: Iterable[Any] | None = None,
    weighted: bool = True,
    signed: bool = True,
    communities: Any = None,
    useCommunities: Any = "all",
    **arguments: Any,
) -> Figure:
    """Draw the centralities of one or several networks, as R's `qgraph::centralityPlot` does.

    Parameters
    ----------
    *networks : Network, DataFrame or square array, or a list or dict of them
        Each gets a line. A dict's keys, or keywords as in `centralityPlot(men=a, women=b)`, name them.
    scale : {"raw0", "raw", "z-scores", "relative"}
        "raw0" shows raw values on an axis that includes zero.
    include : str or list of str
        Measures of `centralityTable`, or "all". By default strength.
    orderBy : str
        The measure to sort the nodes by. By default they are sorted by name.
    decreasing : bool
        Put the largest at the bottom.
    labels, weighted, signed, communities, useCommunities
        As in `centralityTable`.
    legend, ax, title : optional

    Examples
    --------
    >>> import pybootnet as pb
    >>> net = pb.estimateNetwork(pb.example_data(), default="EBICglasso", verbose=False)
    >>> len(pb.centralityPlot(net, include=["Strength", "Closeness"], orderBy="Strength").axes)
    2
    """
    known = CentralityOptions.fields_by_name()
    named = {
        name: value
        for name, value in arguments.items()
        if name not in known and isinstance(value, Network | pd.DataFrame | np.ndarray)
    }
    options = CentralityOptions.parse(
        {name: arguments[name] for name in arguments if name not in named}, "centralityPlot"
    )
    table = centralityTable(
        *networks,
        labels=labels,
        standardized=options.scale == "z-scores",
        relative=options.scale == "relative",
        weighted=weighted,
        signed=signed,
        communities=communities,
        useCommunities=useCommunities,
        **named,
    )
    return plot_centrality(table, options)


def multiverse(x: Bootstrap, graph: str | None = None, **arguments: Any) -> Figure:
    """Draw every edge's weight in every replicate, as R's `multiverse` does.

    Parameters
    ----------
    x : Bootstrap
        The replicates of a case- or node-drop bootstrap are sorted by size, and a dropped edge is grey.
    graph : str, optional
        Needed where the network has several graphs.
    labels : bool, optional
        Name the edges; by default if they fit.
    ax, title : optional

    Examples
    --------
    >>> import pybootnet as pb
    >>> boot = pb.bootnet(pb.example_data(), nBoots=20, default="pcor", seed=1, verbose=False)
    >>> pb.multiverse(boot).table.shape
    (20, 68)
    """
    if not isinstance(x, Bootstrap):
        raise InputError(f"multiverse() needs a result of bootnet(), not {type(x).__name__}.")
    return plot_multiverse(x, graph, arguments)
