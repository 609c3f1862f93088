"""A finished analysis: everything that its tables, figures and report are made from."""

import platform
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd

from pybootnet.data.dataset import Dataset
from pybootnet.facade.replication import estimator_of
from pybootnet.results.bootstrap import Bootstrap
from pybootnet.results.network import Network

LIBRARIES = ("pybootnet", "numpy", "scipy", "pandas", "numba", "matplotlib")
# Epskamp, Borsboom and Fried (2018): a CS-coefficient should not be below 0.25, and preferably above 0.5.
LEAST_CS, GOOD_CS = 0.25, 0.5


@dataclass(frozen=True)
class Source:
    """Where the data came from, and what became of them."""

    name: str
    simulated: bool
    file_sha256: str | None
    data_sha256: str
    """Of the names and values that were analysed, so the same in whichever format they were saved."""
    left_out: list[str]
    notes: list[str]


@dataclass
class Analysis:
    source: Source
    command: str
    edges: Bootstrap
    centralities: list[str]
    boot_options: dict[str, Any]
    cases: Bootstrap | None = None
    cs: pd.Series | None = None
    """As corStability returns it."""
    why_no_cases: str = ""
    warnings: list[str] = field(default_factory=list)

    @property
    def network(self) -> Network:
        return self.edges.sample

    @property
    def graphs(self) -> list[str]:
        return list(self.network.weights)

    @property
    def options(self) -> dict[str, Any]:
        """The estimator's options, defaults included."""
        return estimator_of(self.network).options.arguments()

    @property
    def selects_edges(self) -> bool:
        return estimator_of(self.network).selects_edges

    @property
    def nodes(self) -> Dataset:
        """The nodes' columns as they were read, before the estimator transformed or lagged them."""
        data = self.network.dataset
        assert data is not None
        return data.select([data.labels.index(label) for label in self.network.labels])

    def centralities_of(self, graph: str) -> list[str]:
        """In the order asked for."""
        return list(dict.fromkeys(own for name in self.centralities for own in self.edges.statistics_of(graph, name)))

    def centrality_table(self, graph: str) -> pd.DataFrame:
        """The sample's centralities, by node."""
        values = {name: self.edges.measures(name, graph)[0].values[0] for name in self.centralities_of(graph)}
        return pd.DataFrame(values, self.network.labels)

    def strongest_edges(self, graph: str) -> pd.DataFrame:
        """The summary of the edges that are in the network, strongest first."""
        edges = self.edges.summary(graph, "edge")
        return edges[edges["sample"] != 0].sort_values("sample", key=abs, ascending=False, kind="stable")

    def stability(self, graph: str) -> pd.DataFrame:
        """One graph's CS-coefficients, each with its reading in plain words."""
        assert self.cases is not None
        assert self.cs is not None
        values = self.cs if len(self.graphs) == 1 else self.cs[graph]
        values = values[["edge", *self.centralities_of(graph)]]
        highest = 1 - self.cases.replicates.n_rows.min() / self.network.nPerson
        readings = [_reading(value, highest) for value in values]
        return pd.DataFrame({"statistic": values.index, "CS": values.to_numpy(), "reading": readings})

    def settings(self) -> dict[str, Any]:
        """All that is needed to repeat the analysis."""
        return {
            "command": self.command,
            "data": self.source.name,
            "simulated": self.source.simulated,
            "file_sha256": self.source.file_sha256,
            "data_sha256": self.source.data_sha256,
            "nodes": self.network.labels,
            "rows": self.network.nPerson,
            "default": self.network.default,
            "options": self.options,
            "n_boots": self.edges.nBoots,
            "case_boots": 0 if self.cases is None else self.cases.nBoots,
            "boot_options": self.boot_options,
            "seed": self.edges.seed,
            "versions": {"python": platform.python_version()} | {name: version(name) for name in LIBRARIES},
            "warnings": self.warnings,
        }


def _reading(value: float, highest: float) -> str:
    if np.isnan(value):
        return "not defined, so there is no order to interpret"
    # Levels are whole numbers of rows, so 25% may come out as 0.2497. Papers report two decimals.
    shown, at_ceiling = round(value, 2), np.isclose(value, highest)
    if at_ceiling and shown < GOOD_CS:
        return "stable at every level tested, but too few cases were dropped to judge it"
    if shown >= GOOD_CS:
        return "stable: the order can be interpreted" + " (the highest level tested)" * int(at_ceiling)
    return (
        "moderately stable: interpret the order with care"
        if shown >= LEAST_CS
        else "unstable: do not interpret the order"
    )
