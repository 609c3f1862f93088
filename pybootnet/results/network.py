"""An estimated network."""

import functools
import html
import importlib.metadata
import os
import platform
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from pybootnet.data.dataset import Dataset
from pybootnet.errors import InputError, check_choice, listing
from pybootnet.networks.catalog import Recipe
from pybootnet.networks.estimator import ONLY_GRAPH, Estimator
from pybootnet.networks.replicates import Replicates
from pybootnet.statistics.measures import pair_positions


@functools.cache
def _installed_versions() -> dict[str, str]:
    packages = ("pybootnet", "numpy", "scipy", "pandas", "numba")
    return {"python": platform.python_version()} | {name: importlib.metadata.version(name) for name in packages}


def software_versions() -> dict[str, str]:
    """The versions that results depend on."""
    return dict(_installed_versions())


class Described:
    """Prints as a title, a few facts and any notes, in a terminal and in a notebook."""

    def describe(self) -> tuple[str, dict[str, str], list[str]]:
        raise NotImplementedError

    def __repr__(self) -> str:
        title, facts, notes = self.describe()
        width = max(map(len, facts))
        lines = [f"  {name:<{width}}  {value}" for name, value in facts.items()]
        return "\n".join([title, *lines, *(f"Note: {note}" for note in notes)])

    def _repr_html_(self) -> str:
        title, facts, notes = self.describe()
        cell = '<{0} style="text-align: left">{1}</{0}>'.format
        rows = "".join(f"<tr>{cell('th', html.escape(k))}{cell('td', html.escape(v))}</tr>" for k, v in facts.items())
        paragraphs = "".join(f"<p>Note: {html.escape(note)}</p>" for note in notes)
        return f"<div><strong>{html.escape(title)}</strong><table>{rows}</table>{paragraphs}</div>"


class Saveable(Described):
    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the result, with its data, settings, seed and versions, to one file that `load` opens."""
        from pybootnet.results.storage import save

        save(self, path)


@dataclass(repr=False, eq=False)
class Network(Saveable):
    """What `estimateNetwork` returns; R's bootnetResult.

    Attributes
    ----------
    graph : DataFrame, or a dict of them
        The weights, labelled by node. In a directed graph the edge runs from the row to the column.
    intercepts : Series or None
    labels : list of str
    nNode, nPerson : int
        nPerson counts all rows, as in R; `results["sampleSize"]` is the n that the fit used.
    results : dict
        What the estimator reports besides the graph.
    default, arguments, data
        The estimator, the options given and the data.
    cautions, remarks : list of str
        The warnings that estimation gave, and milder notes.
    """

    weights: dict[str, np.ndarray]
    is_directed: dict[str, bool]
    labels: list[str]
    nPerson: int
    recipe: Recipe
    dataset: Dataset | None = None
    intercept_values: np.ndarray | None = None
    results: dict[str, Any] = field(default_factory=dict)
    weighted: bool = True
    signed: bool = True
    thresholded: bool = False
    bootInclude: bool = False
    cautions: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    seed: int | None = None
    """Of the stream from which the estimator took random numbers, if it took any."""
    versions: dict[str, str] = field(default_factory=software_versions)
    bound_estimator: Estimator | None = None
    """Kept so that a bootstrap need not check the data again."""

    @property
    def graph(self) -> Any:
        return self._one_or_all({name: self._labelled(weights) for name, weights in self.weights.items()})

    @property
    def directed(self) -> Any:
        return self._one_or_all(self.is_directed)

    @property
    def intercepts(self) -> pd.Series | None:
        return (
            None if self.intercept_values is None else pd.Series(self.intercept_values, self.labels, name="intercept")
        )

    @property
    def nNode(self) -> int:
        return len(self.labels)

    @property
    def default(self) -> str:
        return self.recipe.default

    @property
    def arguments(self) -> dict[str, Any]:
        return dict(self.recipe.arguments)

    @property
    def data(self) -> pd.DataFrame | None:
        return None if self.dataset is None else self.dataset.to_frame()

    def summary(self) -> pd.DataFrame:
        """For each graph: its nodes, its edges other than zero, its possible edges and their mean weight."""
        rows = []
        for name, weights in self.weights.items():
            edges = weights[pair_positions(self.nNode, self.is_directed[name], bool(np.diag(weights).any()))]
            rows.append((name, self.nNode, np.count_nonzero(edges), len(edges), edges.mean()))
        return pd.DataFrame(rows, columns=["graph", "nNode", "nEdge", "nPossible", "meanWeight"])

    def plot(self, graph: str | None = None, **arguments: Any) -> Any:
        """Draw the network with the arguments of `qgraph`, and return the Figure; see docs/plots.md."""
        from pybootnet.plots.network import plot_network

        return plot_network(self, graph, **arguments)

    def to_networkx(self, graph: str | None = None) -> Any:
        """The network as a networkx Graph or DiGraph, with a `weight` on each edge. Needs the `graphs` extra."""
        import networkx

        name = self.graph_name(graph)
        kind = networkx.DiGraph if self.is_directed[name] else networkx.Graph
        return networkx.from_pandas_adjacency(self._labelled(self.weights[name]), create_using=kind)

    def graph_name(self, graph: str | None) -> str:
        """The graph that a `graph=` argument means. It may be left out where there is only one."""
        if graph not in (None, ONLY_GRAPH) and list(self.weights) == [ONLY_GRAPH]:
            raise InputError(f"graph={graph!r} does not apply: there is one graph. For a statistic, write statistics=.")
        if graph is not None:
            return check_choice("graph", graph, self.weights)
        if len(self.weights) > 1:
            raise InputError(f"This network has several graphs. Choose one with graph=: {listing(self.weights)}.")
        return next(iter(self.weights))

    def as_replicates(self) -> Replicates:
        """The network as a stack of one, so that it runs through the same code as its replicates."""
        graphs = {name: weights[None] for name, weights in self.weights.items()}
        intercepts = None if self.intercept_values is None else self.intercept_values[None]
        return Replicates(graphs, intercepts, np.ones((1, self.nNode), bool), np.array([self.nPerson]), {})

    def describe(self) -> tuple[str, dict[str, str], list[str]]:
        kind = (
            "Inclusion probabilities" if self.bootInclude else "Thresholded network" if self.thresholded else "Network"
        )
        used = self.results.get("sampleSize", self.nPerson)
        facts = {
            "Nodes": str(self.nNode),
            "Rows": str(self.nPerson) + (f" (n = {used:.6g} in the fit)" if used != self.nPerson else ""),
        }
        for row in self.summary().itertuples():
            prefix = "" if row.graph == ONLY_GRAPH else f"{row.graph}: "
            facts[f"{prefix}Non-zero edges"] = f"{row.nEdge} / {row.nPossible}"
            facts[f"{prefix}Mean weight"] = f"{row.meanWeight:.4g}"
        estimator = "own estimator" if self.default == "none" else self.default
        return f"{kind} ({estimator})", facts, self.cautions + self.remarks

    def _labelled(self, weights: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(weights, self.labels, self.labels, copy=True)

    def _one_or_all(self, by_graph: Mapping[str, Any]) -> Any:
        return by_graph[ONLY_GRAPH] if list(by_graph) == [ONLY_GRAPH] else dict(by_graph)
