"""differenceTest, bootInclude and bootThreshold."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from pybootnet.errors import InputError, check_flag, check_number, suggestion, tell
from pybootnet.facade.stability import require_bootstrap
from pybootnet.results.bootstrap import Bootstrap
from pybootnet.results.network import Network
from pybootnet.results.tables import item_columns
from pybootnet.statistics.catalog import STATISTICS
from pybootnet.statistics.communities import node_position
from pybootnet.statistics.intervals import attained_level, difference_intervals, quantiles
from pybootnet.statistics.measures import Measure

INTERVAL_TYPES = ("nonparametric", "parametric")


def _announce_level(alpha: float, result: Bootstrap, rule: int, verbose: bool) -> None:
    level = attained_level(check_number("alpha", alpha, 0, 1, exclusive=True), result.nBoots, rule)
    tell(verbose, f"With {result.nBoots} replicates, the significance level is about {level:.2g}.")


def differenceTest(
    bootobject: Bootstrap,
    x: Any,
    y: Any,
    measure: str | Iterable[str] = ("strength", "closeness", "betweenness"),
    alpha: float = 0.05,
    x2: Any = None,
    y2: Any = None,
    verbose: bool = True,
    *,
    graph: str | None = None,
) -> pd.DataFrame:
    """Test whether two nodes, or two edges, differ: the bootstrap interval of y minus x, as in R.

    Parameters
    ----------
    x, y : label, 1-based number, edge, or a list of these
        An edge is an id such as "A--B", in either order, or a tuple of two nodes. Lists give all combinations.
    measure : str or list of str
        Statistics of nodes, or statistics of pairs.
    alpha : float
        The significance level. It is not corrected for the number of tests.
    x2, y2 : label or number, optional
        The other end of an edge that starts at x or y.
    graph : str, optional
        Needed where the network has several graphs.

    Returns
    -------
    DataFrame with id1, id2, measure, lower, upper and significant

    Examples
    --------
    >>> import pybootnet as pb
    >>> boot = pb.bootnet(pb.example_data(), nBoots=200, default="pcor", seed=1, verbose=False)
    >>> list(pb.differenceTest(boot, 1, 2, verbose=False)["measure"])
    ['betweenness', 'closeness', 'strength']
    """
    require_bootstrap(bootobject, "differenceTest", *INTERVAL_TYPES)
    graph, labels = bootobject.sample.graph_name(graph), bootobject.sample.labels
    names = bootobject.statistics_of(graph, measure)
    if len({STATISTICS[name].of_pairs for name in names}) > 1:
        raise InputError("measure mixes statistics of nodes and of edges. Test them in separate calls.")
    _announce_level(alpha, bootobject, 6, verbose)
    parts = []
    for name in names:
        resampled = bootobject.measures(name, graph)[1]
        pairs = product(_find_items("x", x, x2, resampled, labels), _find_items("y", y, y2, resampled, labels))
        first, second = np.array(list(pairs)).T
        lower, upper = difference_intervals(resampled.values, first, second, alpha)
        ids = np.array(item_columns(resampled, labels)["id"])
        columns = {"id1": ids[first], "id2": ids[second], "measure": name, "lower": lower, "upper": upper}
        parts.append(pd.DataFrame(columns | {"significant": (lower > 0) | (upper < 0)}))
    return pd.concat(parts).sort_values(["id1", "id2", "measure"], ignore_index=True)


def _find_node(argument: str, node: Any, measure: Measure, labels: Sequence[str]) -> int:
    columns = np.flatnonzero(measure.first == node_position(node, labels, argument))
    if not columns.size:
        raise InputError(f"{argument}={node!r} is outside useCommunities, so it has no {measure.name}.")
    return int(columns[0])


def _find_items(argument: str, given: Any, other_end: Any, measure: Measure, labels: Sequence[str]) -> list[int]:
    """The columns of a measure that an argument names."""
    of_pairs = STATISTICS[measure.name].of_pairs
    is_single = given is None or np.isscalar(given) or (of_pairs and isinstance(given, tuple))
    items = [given] if is_single else list(given)
    if not items:
        raise InputError(f"{argument} is empty. Name a node or an edge.")
    if not of_pairs:
        if other_end is not None:
            raise InputError(f"{argument}2 names the other end of an edge. Use measure='edge', or leave it out.")
        return [_find_node(argument, item, measure, labels) for item in items]
    if other_end is not None:
        items = list(zip(*np.broadcast_arrays(np.array(items, object), np.array(other_end, object)), strict=True))
    column_of = {pair: k for k, pair in enumerate(zip(measure.first.tolist(), measure.second.tolist(), strict=True))}
    if not measure.directed:
        column_of |= {(j, i): k for (i, j), k in column_of.items()}
    return [_find_pair(argument, item, column_of, labels, "->" if measure.directed else "--") for item in items]


def _find_pair(argument: str, edge: Any, column_of: dict[Any, int], labels: Sequence[str], link: str) -> int:
    ids = [(labels[i] + link + labels[j], k) for (i, j), k in column_of.items()]
    if isinstance(edge, tuple):
        found = {column_of.get(tuple(node_position(node, labels, argument) for node in edge), -1)} - {-1}
    else:
        found = {k for name, k in ids if name == edge}
    if len(found) > 1:
        raise InputError(f"{argument}={edge!r} fits several edges. Give its two nodes as a tuple.")
    if not found:
        raise InputError(f"{argument}={edge!r} is not an edge. {suggestion(edge, dict(ids))}")
    return found.pop()


def bootInclude(bootobject: Bootstrap, verbose: bool = True) -> Network:
    """The network of selection probabilities: the share of replicates in which each edge is not zero.

    Examples
    --------
    >>> import pybootnet as pb
    >>> boot = pb.bootnet(pb.example_data(), nBoots=100, default="EBICglasso", seed=1, verbose=False)
    >>> float(pb.bootInclude(boot).graph.to_numpy().max())
    1.0
    """
    require_bootstrap(bootobject, "bootInclude", *INTERVAL_TYPES)
    shares = {name: (stack != 0).mean(axis=0) for name, stack in bootobject.replicates.graphs.items()}
    return replace(bootobject.sample, weights=shares, intercept_values=None, bootInclude=True, remarks=[])


def bootThreshold(
    bootobject: Bootstrap, alpha: float = 0.05, verbose: bool = True, thresholdIntercepts: bool = False
) -> Network:
    """The sample network without the edges whose bootstrap interval holds zero.

    As in R, these intervals use quantile type 7, where `summary` uses type 6.

    Examples
    --------
    >>> import pybootnet as pb
    >>> boot = pb.bootnet(pb.example_data(), nBoots=200, default="pcor", seed=1, verbose=False)
    >>> pb.bootThreshold(boot, verbose=False).thresholded
    True
    """
    require_bootstrap(bootobject, "bootThreshold", *INTERVAL_TYPES)
    _announce_level(alpha, bootobject, 7, verbose)
    sample, replicates = bootobject.sample, bootobject.replicates

    def keep_significant(estimate: Any, stack: np.ndarray) -> np.ndarray:
        lower, upper = quantiles(stack.reshape(len(stack), -1), [alpha / 2, 1 - alpha / 2], rule=7)
        return np.where(((lower > 0) | (upper < 0)).reshape(estimate.shape), estimate, 0)

    weights = {name: keep_significant(sample.weights[name], stack) for name, stack in replicates.graphs.items()}
    intercepts = sample.intercept_values
    if check_flag("thresholdIntercepts", thresholdIntercepts):
        if replicates.intercepts is None:
            raise InputError("This network has no intercepts. Leave thresholdIntercepts out.")
        intercepts = keep_significant(intercepts, replicates.intercepts)
    return replace(sample, weights=weights, intercept_values=intercepts, thresholded=True, remarks=[])
