"""The table of statistics, in the order of R's tables."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from pybootnet.errors import InputError, suggestion
from pybootnet.statistics import bridges, centrality, spectral
from pybootnet.statistics.centrality import INCOMING
from pybootnet.statistics.communities import is_bridge, require_communities
from pybootnet.statistics.graph_stack import GraphStack, Settings


@dataclass(frozen=True)
class Statistic:
    compute: Callable[[GraphStack], Any]
    """Gives (graphs, nodes), or (graphs, nodes, nodes) for a statistic of pairs."""
    of_pairs: bool = False
    directed: bool | None = None
    """The kind of graph that it is meant for; None for both."""
    stand_ins: tuple[str, ...] = ()
    """What is given in its place for the other kind of graph."""
    is_centrality: bool = True


def _length(stack: GraphStack) -> np.ndarray:
    with np.errstate(divide="ignore"):
        return 1 / np.abs(stack.weights)


def _bridge_closeness(stack: GraphStack) -> np.ndarray:
    """Zero in an empty network, which thus counts as unstable and is not skipped."""
    return np.where(stack.is_empty, 0, bridges.closeness(stack))


_in_strength = partial(centrality.strength, direction=INCOMING)
_in_influence = partial(centrality.expected_influence, direction=INCOMING)

STATISTICS = {
    "edge": Statistic(lambda stack: stack.weights, of_pairs=True, is_centrality=False),
    "length": Statistic(_length, of_pairs=True, is_centrality=False),
    "intercept": Statistic(lambda stack: stack.intercepts, is_centrality=False),
    "strength": Statistic(centrality.strength, directed=False, stand_ins=("outStrength", "inStrength")),
    "outStrength": Statistic(centrality.strength, directed=True, stand_ins=("strength",)),
    "inStrength": Statistic(_in_strength, directed=True, stand_ins=("strength",)),
    "closeness": Statistic(centrality.closeness),
    "betweenness": Statistic(centrality.betweenness),
    "distance": Statistic(lambda stack: stack.distances, of_pairs=True),
    "expectedInfluence": Statistic(
        centrality.expected_influence,
        directed=False,
        stand_ins=("outExpectedInfluence", "inExpectedInfluence"),
    ),
    "rspbc": Statistic(spectral.random_walk_betweenness),
    "hybrid": Statistic(spectral.hybrid),
    "eigenvector": Statistic(spectral.eigenvector),
    "outExpectedInfluence": Statistic(centrality.expected_influence, directed=True, stand_ins=("expectedInfluence",)),
    "inExpectedInfluence": Statistic(_in_influence, directed=True, stand_ins=("expectedInfluence",)),
    "bridgeStrength": Statistic(bridges.strength),
    "bridgeCloseness": Statistic(_bridge_closeness),
    "bridgeBetweenness": Statistic(bridges.betweenness),
    "bridgeInDegree": Statistic(bridges.in_degree, directed=True, stand_ins=("bridgeStrength",)),
    "bridgeOutDegree": Statistic(bridges.out_degree, directed=True, stand_ins=("bridgeStrength",)),
    "bridgeExpectedInfluence": Statistic(bridges.expected_influence),
}


def canonical_names(names: str | Iterable[str], argument: str = "statistics") -> list[str]:
    """R's spelling of statistics named in any letter case. 'all' stays as it is."""
    known = {name.lower(): name for name in (*STATISTICS, "all")}
    given = list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    if not given:
        raise InputError(f"{argument} is empty. Name at least one, such as 'edge'.")
    for name in given:
        if str(name).lower() not in known:
            raise InputError(f"{name!r} in {argument} is not a statistic. {suggestion(name, known.values())}")
    return [known[str(name).lower()] for name in given]


def for_graph(names: Iterable[str], directed: bool, has_intercepts: bool, settings: Settings) -> list[str]:
    """The statistics that canonical names stand for in one graph, in table order."""
    wanted: set[str] = set()
    for name in names:
        if name == "all":
            available = [one for one in STATISTICS if settings.bridge or not is_bridge(one)]
            wanted.update(for_graph(available, directed, has_intercepts, settings))
        elif name != "intercept" or has_intercepts:
            statistic = STATISTICS[name]
            wanted.update((name,) if statistic.directed in (None, directed) else statistic.stand_ins)
    require_communities(wanted, settings.bridge)
    return [name for name in STATISTICS if name in wanted]
