"""Objects of R's bootnet as our results. They hold R's numbers: nothing is estimated again."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pybootnet.data.dataset import Dataset, as_dataset, default_labels
from pybootnet.errors import InputError
from pybootnet.memory import require_memory
from pybootnet.networks.catalog import ALIASES, CUSTOM, Recipe
from pybootnet.networks.estimator import ONLY_GRAPH
from pybootnet.networks.replicates import Replicates
from pybootnet.resampling.plan import Plan
from pybootnet.results.bootstrap import Bootstrap
from pybootnet.results.network import Network
from pybootnet.results.r_settings import settings_behind
from pybootnet.statistics.catalog import STATISTICS
from pybootnet.statistics.communities import is_bridge
from pybootnet.statistics.graph_stack import Settings

ADDED_BY_R = ("verbose", "unlock")
UNLIKELY = 1e-3


class ShiftedLabels(InputError):
    """R gave a network's nodes the wrong names."""


def network_from_r(fields: Mapping[str, Any]) -> Network:
    """A bootnetResult, given as `data.r_values.plain` returns it."""
    weights = _graphs(fields)
    n_nodes = len(next(iter(weights.values())))
    labels = _texts(fields.get("labels")) or default_labels(n_nodes)
    if len(labels) != n_nodes:
        raise ShiftedLabels(
            f"This network has {len(labels)} labels for {n_nodes} nodes: R dropped a column and kept its name, so "
            "later nodes carry their neighbours' names. Estimate it again without that column."
        )
    default, directed = fields.get("default", CUSTOM), fields.get("directed", False)
    dataset, arguments = _data_and_arguments(fields)
    results = fields.get("results")
    return Network(
        weights=weights,
        is_directed={name: bool(directed if np.isscalar(directed) else directed[name]) for name in weights},
        labels=labels,
        nPerson=int(fields["nPerson"]),
        recipe=Recipe(ALIASES.get(default, default), arguments),
        dataset=dataset,
        intercept_values=_intercepts(fields, n_nodes),
        results=dict(results) if isinstance(results, Mapping) else {},
        weighted=bool(fields.get("weighted", True)),
        signed=bool(fields.get("signed", True)),
        thresholded=bool(fields.get("thresholded")),
        bootInclude=bool(fields.get("bootInclude")),
        versions={},
    )


def bootstrap_from_r(fields: Mapping[str, Any]) -> Bootstrap:
    """A bootnet object, given as `data.r_values.plain` returns it.

    Bridge statistics are kept only if the bootTable reveals the communities.
    """
    sample, table = network_from_r(fields["sample"]), fields["sampleTable"]
    replicates = _replicates(sample, fields.get("boots") or [])
    settings = settings_behind(sample, replicates, table, fields.get("bootTable"))
    known = [name for name in STATISTICS if settings.bridge or not is_bridge(name)]
    statistics = [name for name in table["type"].unique() if name in known]
    return bootstrap_from_parts(sample, replicates, fields["type"], statistics or ["edge"], settings)


def bootstrap_from_parts(
    sample: Network, replicates: Replicates, type: str, statistics: list[str], settings: Settings | None = None
) -> Bootstrap:
    """A bootstrap of finished replicates. R does not store its resampling arguments, so their sizes stand in."""
    return Bootstrap(sample, replicates, _plan(sample, replicates, type), statistics, settings or Settings(), None)


def _plan(sample: Network, replicates: Replicates, type: str) -> Plan:
    def plan(**arguments: Any) -> Plan:
        return Plan.parse({"type": type, **arguments}, "a bootnet object")

    usual = plan()
    if usual.type == "jackknife":
        return usual
    if not usual.drops:
        return plan(propBoot=int(replicates.n_rows[0]) / sample.nPerson)
    sizes = np.unique(replicates.n_nodes if usual.type == "node" else replicates.n_rows).tolist()
    levels = set(usual.levels(sample.nPerson, sample.nNode))
    # A short run can miss some of the usual levels by chance.
    ways, share_seen = math.comb(len(levels), len(sizes)), len(sizes) / max(len(levels), 1)
    if set(sizes) <= levels and math.log(ways) + len(replicates) * math.log(share_seen) > math.log(UNLIKELY):
        return usual
    return plan(subNodes=sizes) if usual.type == "node" else plan(subCases=sizes[::-1])


def _replicates(sample: Network, boots: Sequence[Mapping[str, Any]]) -> Replicates:
    count, p = len(boots), sample.nNode
    if not count:
        raise InputError("This bootnet object holds no replicates. Use the whole result of bootnet().")
    require_memory(8 * count * p * p * len(sample.weights), f"Keeping {count:,} networks", "Use a larger machine.")
    graphs = {name: np.zeros((count, p, p)) for name in sample.weights}
    intercepts = None if sample.intercept_values is None else np.zeros((count, p))
    present = np.zeros((count, p), bool)
    for b, boot in enumerate(boots):
        for name, weights in _graphs(boot).items():
            nodes = np.arange(p) if len(weights) == p else _positions(boot, len(weights), sample.labels)
            graphs[name][b][np.ix_(nodes, nodes)] = weights
        present[b, nodes] = True
        if intercepts is not None:
            intercepts[b, nodes] = _intercepts(boot, len(nodes))
    return Replicates(graphs, intercepts, present, np.array([int(boot["nPerson"]) for boot in boots]), {})


def _positions(boot: Mapping[str, Any], n_nodes: int, labels: list[str]) -> np.ndarray:
    kept = _texts(boot.get("labels"))
    if len(set(kept) & set(labels)) != n_nodes or len(kept) != n_nodes:
        raise InputError("A replicate's labels do not say which nodes it kept. Run the bootstrap again.")
    return np.array([labels.index(label) for label in kept])


def _graphs(fields: Mapping[str, Any]) -> dict[str, np.ndarray]:
    given = fields["graph"]
    named = given if isinstance(given, Mapping) else {ONLY_GRAPH: given}
    graphs = {name: np.array(graph, float, order="C") for name, graph in named.items()}
    if not graphs or any(graph.ndim != 2 or len(graph) != graph.shape[1] for graph in graphs.values()):
        raise InputError("The graph of this network is not a square matrix. Use the result of estimateNetwork().")
    return graphs


def _intercepts(fields: Mapping[str, Any], n_nodes: int) -> np.ndarray | None:
    given = fields.get("intercepts")
    return None if given is None or np.size(given) != n_nodes else np.array(given, float).ravel()


def _texts(values: Any) -> list[str]:
    return [] if values is None else [f"{v:.15g}" if isinstance(v, float) else str(v) for v in np.ravel(values)]


def _data_and_arguments(fields: Mapping[str, Any]) -> tuple[Dataset | None, dict[str, Any]]:
    given, data = fields.get("arguments") or {}, fields.get("data")
    arguments = {name.replace(".", "_"): value for name, value in given.items() if name not in ADDED_BY_R}
    if isinstance(data, Mapping) and "data_c" in data:
        # R keeps a time series only as it was after these steps.
        arguments |= {name: data[name] for name in ("vars", "idvar", "dayvar", "beepvar")} | {"scale": False}
        arguments = {name: arguments[name] for name in arguments if name not in ("transform", "principalDirection")}
        data = _occasions(data, int(fields["nPerson"]))
    return as_dataset(data) if isinstance(data, pd.DataFrame) else None, arguments


def _occasions(series: Mapping[str, Any], n_rows: int) -> pd.DataFrame:
    """The table without the blank rows that R added for missed beeps, since resamples go by its first length."""
    table = series["data"].reset_index(drop=True)
    measured = table[table[_texts(series["vars"])].notna().any(axis=1)].reset_index(drop=True)
    return measured.reindex(range(max(n_rows, len(measured))))
