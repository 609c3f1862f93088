"""R's tidy tables of statistics, built from arrays."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pybootnet.errors import InputError
from pybootnet.networks.replicates import Replicates
from pybootnet.results.network import Network
from pybootnet.statistics.measures import NO_NODE, Measure


def item_columns(measure: Measure, labels: Sequence[str]) -> dict[str, list[str]]:
    """The columns type, id, node1 and node2, with one entry for each node or pair."""
    link = "->" if measure.directed else "--"
    first = [labels[i] for i in measure.first]
    second = ["" if j == NO_NODE else labels[j] for j in measure.second]
    ids = first if measure.second[0] == NO_NODE else [a + link + b for a, b in zip(first, second, strict=True)]
    return {"type": [measure.name] * len(ids), "id": ids, "node1": first, "node2": second}


def statistic_table(
    measures: Sequence[tuple[str, Measure]],
    replicates: Replicates,
    names: Sequence[str],
    labels: Sequence[str],
) -> pd.DataFrame:
    """One row for each replicate, graph, statistic and item, in that order."""
    items = [item_columns(one, labels) | {"graph": [graph] * len(one.first)} for graph, one in measures]
    values = np.hstack([one.values for _, one in measures])
    lowest, highest = (np.hstack(side) for side in zip(*(one.ranks() for _, one in measures), strict=True))
    count, width = values.shape
    kept: Any = slice(None)
    if measures[0][1].present is not None:
        kept = np.hstack([np.asarray(one.present) for _, one in measures]).ravel()
    replicate, item = np.repeat(np.arange(count), width)[kept], np.tile(np.arange(width), count)[kept]
    lowest, highest = lowest.ravel()[kept], highest.ravel()[kept]

    def text(column: str) -> Any:
        return pd.Index([entry for part in items for entry in part[column]]).array.take(item)

    columns = {
        "name": pd.Index(names).array.take(replicate),
        "type": text("type"),
        "node1": text("node1"),
        "node2": text("node2"),
        "value": values.ravel()[kept],
        "id": text("id"),
        "nNode": replicates.n_nodes[replicate],
        "nPerson": replicates.n_rows[replicate],
        "rank_avg": (lowest + highest) / 2,
        "rank_min": lowest,
        "rank_max": highest,
        "graph": text("graph"),
    }
    return pd.DataFrame(columns, copy=False)


def measures_from_tables(
    sample_table: pd.DataFrame, values: np.ndarray, present: np.ndarray, sample: Network
) -> dict[tuple[str, str], tuple[Measure, Measure]]:
    """Undo `statistic_table`: each statistic and graph, in the sample and in the replicates."""
    labels = pd.Index(sample.labels)
    first, second = (labels.get_indexer(sample_table[end].astype(str)) for end in ("node1", "node2"))
    listed = present[:, first] & (present[:, second] | (second == NO_NODE))
    if listed.sum() != len(values) or (first < 0).any():
        raise InputError("The tables of this bootnet object do not fit its replicates. Use it as bootnet() gave it.")
    by_replicate, measures = np.full(listed.shape, np.nan), {}
    by_replicate[listed] = values
    for (name, graph), items in sample_table.groupby(["type", "graph"]).indices.items():
        own = sample_table["value"].to_numpy(float)[None, items]
        original = Measure(name, sample.is_directed[graph], first[items], second[items], own, None)
        kept = None if present.all() else listed[:, items]
        measures[name, graph] = original, replace(original, values=by_replicate[:, items], present=kept)
    return measures
