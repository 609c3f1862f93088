"""qgraph's getWmat, centrality, centrality_auto and centralityTable."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from pybootnet.data.dataset import check_labels
from pybootnet.errors import InputError, caution, check_flag, check_number, suggestion
from pybootnet.facade.bridge import bridge_columns
from pybootnet.kernels import paths
from pybootnet.results.edge_lists import from_edge_list, is_edge_list
from pybootnet.results.weights import Weights, as_weights, several_graphs, unsigned_edges
from pybootnet.statistics import centrality as measures
from pybootnet.statistics.centrality import INCOMING
from pybootnet.statistics.communities import bridge_settings
from pybootnet.statistics.graph_stack import GraphStack, Settings
from pybootnet.statistics.prediction import implied_r_squared
from pybootnet.statistics.stability import is_flat

MOST_PATH_STEPS = 10**7


def getWmat(
    x: Any, nNodes: int | None = None, labels: Iterable[Any] | None = None, directed: bool | None = None
) -> Any:
    """The weight matrix of a network, as R's `qgraph::getWmat` gives it.

    Parameters
    ----------
    x : Network, square matrix, edge list, or a list or dict of them
        An edge list has the columns from, to and optionally weight; its nodes are names, or numbers from 1.
    nNodes : int, optional
        For an edge list of numbers; by default the highest of them.
    labels : list, optional
    directed : bool, optional
        For an edge list, which as in R is directed by default.

    Returns
    -------
    DataFrame, or a dict of them if there are several graphs

    Examples
    --------
    >>> import pybootnet as pb
    >>> pb.getWmat([["a", "b", 0.3]], directed=False)
         a    b
    a  0.0  0.3
    b  0.3  0.0
    """
    if (members := several_graphs(x)) is not None:
        return {name: getWmat(member, nNodes, labels, directed) for name, member in members.items()}
    if is_edge_list(x):
        return from_edge_list(x, nNodes, labels, directed is None or check_flag("directed", directed))
    if nNodes is not None or directed is not None:
        raise InputError("nNodes and directed apply only to an edge list. Leave them out.")
    weights = as_weights(x)
    return weights._replace(labels=_labels(labels, weights)).to_frame()


def centrality(
    graph: Any,
    alpha: float = 1,
    posfun: Callable[[np.ndarray], np.ndarray] = np.abs,
    *,
    all_shortest_paths: bool = False,
    weighted: bool = True,
    signed: bool = True,
    R2: bool = False,
) -> dict[str, Any]:
    """The centralities of Opsahl, Agneessens and Skvoretz (2010), as R's `qgraph::centrality` gives them.

    Parameters
    ----------
    graph : Network, DataFrame or square array, or a list or dict of them
    alpha : float
        At 0 only the presence of an edge counts, at 1 only its weight. Unlike in R, it applies to all paths.
    posfun : callable
        Turns the array of weights into sizes that are not negative.
    all_shortest_paths : bool
        Add "ShortestPaths": for each pair, the list of its shortest paths, with nodes numbered from 1.
    weighted, signed : bool
        False drops the size, or the sign, of every edge.
    R2 : bool
        Add "R2": each node's explained variance, if the weights are partial correlations.

    Returns
    -------
    dict
        The Series "OutDegree" (strength), "InDegree", "Closeness", "Betweenness", "InExpectedInfluence" and
        "OutExpectedInfluence", and the DataFrame "ShortestPathLengths". Several graphs give a dict of these.

    Examples
    --------
    >>> import pybootnet as pb
    >>> pb.centrality([[0, 0.5, 0], [0.5, 0, -0.25], [0, -0.25, 0]])["OutDegree"].tolist()
    [0.5, 0.75, 0.25]
    """
    if (members := several_graphs(graph)) is not None:
        flags = {"all_shortest_paths": all_shortest_paths, "weighted": weighted, "signed": signed, "R2": R2}
        return {name: centrality(member, alpha, posfun, **flags) for name, member in members.items()}
    weights, unsigned = _prepared(graph, weighted, signed)
    stack = weights.as_stack(Settings(check_number("alpha", alpha, 0), unsigned=unsigned))
    sizes = weights._replace(values=_sizes(weights.values, posfun)).as_stack(stack.settings)
    by_node = {
        "OutDegree": measures.strength(sizes),
        "InDegree": measures.strength(sizes, INCOMING),
        "Closeness": measures.closeness(sizes),
        "Betweenness": measures.betweenness(sizes),
        "InExpectedInfluence": measures.expected_influence(stack, INCOMING),
        "OutExpectedInfluence": measures.expected_influence(stack),
    }
    result = {name: pd.Series(values[0], weights.labels, name=name) for name, values in by_node.items()}
    result["ShortestPathLengths"] = pd.DataFrame(sizes.distances[0], weights.labels, weights.labels)
    if check_flag("all_shortest_paths", all_shortest_paths):
        result["ShortestPaths"] = pd.DataFrame(_all_paths(sizes), weights.labels, weights.labels)
    if check_flag("R2", R2):
        result["R2"] = pd.Series(implied_r_squared(weights.values), weights.labels, name="R2")
    if not by_node["Closeness"].all():
        caution("The network is not connected: a node that cannot reach all others has a closeness of 0.")
    return result


def centrality_auto(
    x: Any, weighted: bool = True, signed: bool = True, communities: Any = None, useCommunities: Any = "all"
) -> dict[str, Any]:
    """The centralities that suit a graph's kind, as R's `qgraph::centrality_auto` gives them.

    Unlike in `centrality`, an undirected path counts once towards betweenness, and the closeness of a network
    that is not connected is that of its largest component, with NaN for the other nodes.

    Parameters
    ----------
    x : Network, DataFrame or square array, or a list or dict of them
    weighted, signed : bool
        False drops the size, or the sign, of every edge.
    communities, useCommunities
        Add the measures of `bridge`.

    Returns
    -------
    dict
        The DataFrames "node_centrality", "edge_betweenness_centrality" and "ShortestPathLengths".
        Several graphs give a dict of these.

    Examples
    --------
    >>> import pybootnet as pb
    >>> pb.centrality_auto([[0, 0.5, 0], [0.5, 0, -0.25], [0, -0.25, 0]])["node_centrality"].round(2)
        Betweenness  Closeness  Strength  ExpectedInfluence
    V1          0.0       0.12      0.50               0.50
    V2          1.0       0.17      0.75               0.25
    V3          0.0       0.10      0.25              -0.25
    """
    if (members := several_graphs(x)) is not None:
        return {
            name: centrality_auto(member, weighted, signed, communities, useCommunities)
            for name, member in members.items()
        }
    labels, columns, stack = _node_centralities(x, None, weighted, signed, communities, useCommunities)
    nodes = pd.DataFrame(columns, labels)
    return {
        "node_centrality": nodes,
        "edge_betweenness_centrality": _edge_betweenness(stack, nodes.index),
        "ShortestPathLengths": pd.DataFrame(stack.distances[0], nodes.index, nodes.index),
    }


def centralityTable(
    *networks: Any,
    labels: Iterable[Any] | None = None,
    standardized: bool = True,
    relative: bool = False,
    weighted: bool = True,
    signed: bool = True,
    communities: Any = None,
    useCommunities: Any = "all",
    **named: Any,
) -> pd.DataFrame:
    """The measures of `centrality_auto` in one long table, as R's `qgraph::centralityTable` gives it.

    Parameters
    ----------
    *networks, **named : Network, DataFrame or square array, or a list or dict of them
        Each argument is a `graph`, and the members of a list or dict, or a network's several graphs, are its `type`.
    labels : list, optional
        Node names in place of the networks' own.
    standardized : bool
        Give z-scores within each network and measure, which is the default, as in R.
    relative : bool
        Divide by the largest absolute value.
    weighted, signed, communities, useCommunities
        As in `centrality_auto`.

    Returns
    -------
    DataFrame with the columns graph, type, node, measure and value
        `attrs["scale"]` is "z-score", "relative" or "raw".

    Examples
    --------
    >>> import pybootnet as pb
    >>> net = pb.estimateNetwork(pb.example_data(), default="pcor", verbose=False)
    >>> list(pb.centralityTable(net)["measure"].unique())
    ['Betweenness', 'Closeness', 'Strength', 'ExpectedInfluence']
    """
    rescale = partial(_rescaled, check_flag("standardized", standardized), check_flag("relative", relative))
    rows: list[tuple[str, str | None, str]] = []
    parts = []
    for graph, network in _by_name(networks, named).items():
        members = several_graphs(network)
        for kind, member in members.items() if members else [(None, network)]:
            nodes, columns, _ = _node_centralities(member, labels, weighted, signed, communities, useCommunities)
            rows += [(graph, kind, node) for node in nodes]
            parts.append({measure: rescale(values) for measure, values in columns.items()})
    table = _long_table(rows, parts)
    table.attrs["scale"] = "relative" if relative else "z-score" if standardized else "raw"
    return table


def _long_table(rows: list[tuple[str, str | None, str]], parts: list[dict[str, np.ndarray]]) -> pd.DataFrame:
    """One measure after another. A network that lacks a measure, as a directed one lacks Strength, has NaN."""
    names = list(dict.fromkeys(name for part in parts for name in part))
    values = [part.get(name, np.nan * part["Betweenness"]) for name in names for part in parts]
    keys = dict(zip(("graph", "type", "node"), map(list, zip(*rows * len(names), strict=True)), strict=True))
    return pd.DataFrame(keys | {"measure": [name for name in names for _ in rows], "value": np.concatenate(values)})


def _by_name(networks: tuple[Any, ...], named: dict[str, Any]) -> dict[str, Any]:
    for name, value in named.items():
        if value is None or np.isscalar(value):
            known = centralityTable.__kwdefaults__ or ()
            raise InputError(f"{name!r} is neither a network nor an option. {suggestion(name, known)}")
    if not networks and not named:
        raise InputError("Give at least one network.")
    return {f"graph {k + 1}": network for k, network in enumerate(networks)} | named


def _labels(labels: Any, weights: Weights) -> list[str]:
    return weights.labels if labels is None else check_labels(labels, len(weights.labels))


def _prepared(x: Any, weighted: bool, signed: bool) -> tuple[Weights, list[list[bool]] | None]:
    """The weights without self-loops, and the edges that expected influence must leave out."""
    weights = as_weights(x).simplified(check_flag("weighted", weighted), check_flag("signed", signed))
    without_loops = weights.values - np.diag(np.diag(weights.values))
    return weights._replace(values=without_loops), unsigned_edges(x) if signed else None


def _sizes(weights: np.ndarray, posfun: Any) -> np.ndarray:
    sizes = np.asarray(posfun(weights.copy()), float) if callable(posfun) else np.array(np.nan)
    if sizes.shape != weights.shape or not (np.isfinite(sizes) & (sizes >= 0)).all():
        raise InputError("posfun must be a function that turns an array of weights into finite sizes of at least 0.")
    return sizes


def _all_paths(stack: GraphStack) -> list[list[list[list[int]]]]:
    steps = paths.betweenness(stack.lengths, stack.distances, share_ties=False).edges.sum()
    if steps > MOST_PATH_STEPS:
        raise InputError(
            f"The shortest paths have {steps:.2g} steps in all, and the limit is {MOST_PATH_STEPS:.0g}. "
            "Leave all_shortest_paths out."
        )
    lengths, distances = stack.lengths[0], stack.distances[0]
    return [
        [[[node + 1 for node in path] for path in tied] for tied in paths.paths_from(source, lengths, distances)]
        for source in range(len(lengths))
    ]


def _node_centralities(
    x: Any, labels: Any, weighted: bool, signed: bool, communities: Any, used: Any
) -> tuple[list[str], dict[str, np.ndarray], GraphStack]:
    weights, unsigned = _prepared(x, weighted, signed)
    given = bridge_settings(weights.labels, [], communities, used, None)
    stack = weights.as_stack(Settings(bridge=given, unsigned=unsigned))
    total = "Degree" if set(np.unique(weights.values)) == {0, 1} else "Strength"
    columns = {
        "Betweenness": measures.betweenness_of_pairs(stack),
        "Closeness": measures.closeness_in_largest_component(stack),
    }
    if weights.directed:
        columns |= {f"In{total}": measures.strength(stack, INCOMING), f"Out{total}": measures.strength(stack)}
        columns["OutExpectedInfluence"] = measures.expected_influence(stack)
        columns["InExpectedInfluence"] = measures.expected_influence(stack, INCOMING)
    else:
        columns |= {total: measures.strength(stack), "ExpectedInfluence": measures.expected_influence(stack)}
    if np.isnan(columns["Closeness"]).any():
        caution("The network is not connected, so closeness is given only within its largest component.")
    nodes, by_node = _labels(labels, weights), {name: values[0] for name, values in columns.items()}
    return nodes, by_node | (bridge_columns(stack, nodes) if given else {}), stack


def _edge_betweenness(stack: GraphStack, labels: pd.Index) -> pd.DataFrame:
    present = stack.weights[0] != 0
    tails, heads = np.nonzero(present if stack.directed else np.triu(present))
    counts = paths.betweenness(stack.lengths, stack.distances).edges[0, tails, heads]
    table = pd.DataFrame({"from": labels[tails], "to": labels[heads], "edgebetweenness": counts})
    return table.sort_values("edgebetweenness", ascending=False, kind="stable", ignore_index=True)


def _rescaled(standardized: bool, relative: bool, values: np.ndarray) -> np.ndarray:
    seen = ~np.isnan(values)
    if standardized and seen.any():
        # Values that differ only by rounding would otherwise be blown up to z-scores.
        known = values[seen]
        values = np.where(seen, 0.0, np.nan) if is_flat(known) else (values - known.mean()) / known.std(ddof=1)
    return values / (np.abs(values[seen]).max(initial=0) or 1) if relative else values
