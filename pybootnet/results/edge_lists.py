"""Weight matrices from lists of edges."""

from typing import Any

import numpy as np
import pandas as pd

from pybootnet.data.dataset import check_labels, default_labels
from pybootnet.errors import InputError, check_count, check_number
from pybootnet.options import as_list
from pybootnet.statistics.communities import node_position


def is_edge_list(x: Any) -> bool:
    """Whether a table has the columns from, to and perhaps weight. A square table of numbers is a weight matrix."""
    cells = np.array(x, object)
    if cells.ndim != 2 or cells.shape[1] not in (2, 3) or not len(cells):
        return False
    return len(cells) != cells.shape[1] or isinstance(cells[0, 0], str)


def from_edge_list(edges: Any, n_nodes: int | None, labels: Any, directed: bool) -> pd.DataFrame:
    """The labelled weight matrix. As in R, the weights of an edge that is listed twice add up."""
    rows = np.array(edges, object)
    names = _node_names(rows[:, :2].ravel(order="F").tolist(), n_nodes, labels)
    weights = np.zeros((len(names), len(names)))
    for tail, head, *weight in rows:
        cell = node_position(tail, names, "the edge list"), node_position(head, names, "the edge list")
        size = check_number("A weight in the edge list", weight[0]) if weight else 1
        for one in {cell} if directed else {cell, cell[::-1]}:
            weights[one] += size
    return pd.DataFrame(weights, names, names)


def _node_names(ends: list[Any], n_nodes: int | None, labels: Any) -> list[str]:
    count = None if n_nodes is None else check_count("nNodes", n_nodes)
    if labels is not None:
        return check_labels(given := as_list(labels), count or len(given))
    if not any(isinstance(end, str) for end in ends):
        return default_labels(count or max(check_count("A node number in the edge list", end) for end in ends))
    names = list(dict.fromkeys(end for end in ends if isinstance(end, str)))
    if count not in (None, len(names)):
        raise InputError(f"The edge list names {len(names)} nodes, not nNodes={count}. Name them all in labels.")
    return names
