"""The one conversion of a Network, a DataFrame or an array to a weight matrix."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pybootnet.data.dataset import check_labels, default_labels
from pybootnet.errors import InputError, listing
from pybootnet.kernels.linalg import symmetrised
from pybootnet.results.network import Network
from pybootnet.statistics.graph_stack import GraphStack, Settings, simplified

# Asymmetry below this share of the largest weight is rounding error, not direction.
ASYMMETRY = 1e-8


class Weights(NamedTuple):
    values: np.ndarray
    """(nodes, nodes), a copy. Entry [i, j] of a directed graph is the edge from i to j."""
    labels: list[str]
    directed: bool

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.values, self.labels, self.labels)

    def simplified(self, weighted: bool, signed: bool) -> "Weights":
        """Without the size of the edges, or their sign, or both."""
        return self._replace(values=simplified(self.values, weighted, signed))

    def as_stack(self, settings: Settings) -> GraphStack:
        """A stack of one, so that it runs through the same code as replicates do."""
        return GraphStack(self.values[None], self.directed, np.arange(len(self.labels))[None], settings)


def as_weights(x: Any, graph: str | None = None) -> Weights:
    """The weights of a network, or a checked square matrix, which is directed if it is not symmetric.

    `graph` chooses among the graphs of a Network. Its `weighted` and `signed` apply, as in qgraph's getWmat.
    """
    if isinstance(x, Network):
        name = x.graph_name(graph)
        return Weights(x.weights[name].copy(), list(x.labels), x.is_directed[name]).simplified(x.weighted, x.signed)
    if graph is not None:
        raise InputError("graph= chooses among the graphs of an estimated network. Leave it out for a matrix.")
    if isinstance(x, Weights):
        return x
    values, labels = _square_matrix(x)
    if not np.isfinite(values).all():
        faulty = [labels[j] for j in np.flatnonzero(~np.isfinite(values).all(axis=0))]
        raise InputError(f"The weights of {listing(faulty)} are missing or infinite. Use 0 for an absent edge.")
    directed = bool(np.abs(values - values.T).max() > ASYMMETRY * np.abs(values).max())
    return Weights(values if directed else symmetrised(values), labels, directed)


def unsigned_edges(x: Any) -> list[list[bool]] | None:
    """The edges of a network that have no sign, in the form that `Settings` takes."""
    unsigned = x.results.get("unsigned") if isinstance(x, Network) and x.signed else None
    return None if unsigned is None else np.asarray(unsigned, bool).tolist()


def several_graphs(x: Any) -> dict[str, Any] | None:
    """The members, by name, of a dict or list of networks, or of a Network with several graphs. Otherwise None."""
    if isinstance(x, Network):
        return {name: as_weights(x, name) for name in x.weights} if len(x.weights) > 1 else None
    if isinstance(x, Mapping):
        return {str(name): member for name, member in x.items()}
    if type(x) in (list, tuple) and x and (isinstance(x[0], Network | Weights) or np.ndim(x[0]) == 2):
        return {f"type {k + 1}": member for k, member in enumerate(x)}
    return None


def _square_matrix(x: Any) -> tuple[np.ndarray, list[str]]:
    wanted = "Give a result of estimateNetwork(), or a square matrix of weights with at least 2 nodes"
    try:
        values = np.array(x, float)
    except (TypeError, ValueError):
        raise InputError(f"{wanted}. This {type(x).__name__} is not a matrix of numbers.") from None
    if values.ndim != 2 or not 2 <= len(values) == values.shape[1]:
        raise InputError(f"{wanted}, not {type(x).__name__} of shape {values.shape}.")
    if not isinstance(x, pd.DataFrame):
        return values, default_labels(len(values))
    labels, rows = check_labels(x.columns, len(values)), [str(name) for name in x.index]
    return (values[[rows.index(label) for label in labels]] if set(rows) == set(labels) else values), labels
