"""The settings of the statistics, which R's bootnet does not store but which its tables give away."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from pybootnet.networks.replicates import Replicates
from pybootnet.results.network import Network
from pybootnet.statistics.graph_stack import Settings
from pybootnet.statistics.measures import measure

ROUNDING = 1e-6


def settings_behind(
    sample: Network, replicates: Replicates, sample_table: pd.DataFrame, boot_table: pd.DataFrame | None
) -> Settings:
    """alpha, includeDiagonal and the communities. What the tables do not determine keeps its default."""
    has_loops = bool((sample_table["node1"].astype(str) == sample_table["node2"].astype(str)).any())
    bridge = {} if boot_table is None else _bridge(sample, replicates, boot_table)
    return Settings(_alpha(sample, sample_table), has_loops and any(sample.is_directed.values()), bridge)


def _alpha(sample: Network, table: pd.DataFrame) -> float:
    """Strength is k (s / k)^alpha for a node with k edges whose sizes sum to s."""
    sizes = np.abs(next(iter(sample.weights.values()))) * (1 - np.eye(sample.nNode))
    stored = table.loc[table["type"].isin(["strength", "outStrength"]), "value"].to_numpy(float)[: sample.nNode]
    if len(stored) < sample.nNode or not sample.weighted:
        return 1.0
    degrees = np.count_nonzero(sizes, axis=1)
    with np.errstate(all="ignore"):
        alphas = np.log(stored / degrees) / np.log(sizes.sum(axis=1) / degrees)
    alphas = alphas[np.isfinite(alphas)]
    return max(round(float(alphas[0]), 6), 0.0) if len(alphas) and np.ptp(alphas) < ROUNDING else 1.0


def _bridge(sample: Network, replicates: Replicates, table: pd.DataFrame) -> dict[str, Any]:
    """Communities that give the stored bridge strengths or influences in every replicate, if there are any."""
    if len(sample.weights) > 1 or not replicates.present.all():
        return {}
    ((graph, weights),), directed = replicates.graphs.items(), any(sample.is_directed.values())
    both_ways = np.abs(weights) + np.abs(weights).swapaxes(1, 2)
    for name, terms in (("bridgeStrength", both_ways), ("bridgeExpectedInfluence", weights)):
        rows = table[table["type"] == name]
        listed = set(rows["node1"].astype(str))
        used = [j for j, label in enumerate(sample.labels) if label in listed]
        if not used or len(rows) != len(used) * len(replicates) or not np.isfinite(terms).all():
            continue
        stored = rows["value"].to_numpy(float).reshape(len(replicates), -1)
        members = _communities(terms, np.nan_to_num(stored), used)
        names = list(dict.fromkeys(members[j] for j in used))
        for normalize in (False, True) if len(names) > 1 else ():
            bridge = {"communities": members, "useCommunities": names, "normalize": normalize}
            values = measure(name, replicates, graph, directed, Settings(bridge=bridge)).values
            if np.allclose(values, stored, atol=ROUNDING):
                return bridge
    return {}


def _communities(terms: np.ndarray, stored: np.ndarray, used: Sequence[int]) -> list[str]:
    """A node's value sums its edges to other communities, so a regression over replicates shows which those are."""
    from scipy.sparse.csgraph import connected_components

    together = np.zeros(terms.shape[1:], bool)
    for column, j in enumerate(used):
        edges = terms[:, j, used]
        slopes = np.linalg.lstsq(edges, stored[:, column])[0]
        together[j, used] = edges.any(axis=0) & (np.abs(slopes) < ROUNDING)
    return [str(number + 1) for number in connected_components(together, directed=False)[1]]
