"""The result of a network comparison test."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from pybootnet.resampling.runner import Failure
from pybootnet.results.network import Described
from pybootnet.statistics.permutation import pvalues

LEVEL = 0.05


@dataclass(repr=False, eq=False)
class Comparison(Described):
    """What `NCT` returns, under R's names. Those of a test that was not asked for are None.

    Attributes
    ----------
    glstrinv_real, glstrinv_perm, glstrinv_pval, glstrinv_sep
        The difference in global strength: observed, in each permutation, its p-value, and each group's strength.
    nwinv_real, nwinv_perm, nwinv_pval
        The same for the largest difference in any edge.
    einv_real, einv_perm, einv_pvals
        The absolute differences in edges. For all edges: a matrix, an array (nodes, nodes, permutations) and a
        table. For chosen edges: a vector, an array (permutations, edges) and a table.
    diffcen_real, diffcen_perm, diffcen_pval : DataFrame
        The first group's centralities minus the second's.
    nw1, nw2 : DataFrame
        The two networks.
    seed : int
        The seed given, or the one drawn in its absence.
    """

    nw1: pd.DataFrame
    nw2: pd.DataFrame
    glstrinv_sep: np.ndarray
    observed: dict[str, np.ndarray]
    permuted: dict[str, np.ndarray]
    """Both by test: "strength", "network", "edge" and "centrality". The first axis is 1 long, or the permutations."""
    edges: list[tuple[str, str]]
    tests_all_edges: bool
    directed: bool
    nodes: list[str]
    centralities: list[str]
    paired: bool
    absolute: bool
    adjustment: str
    seed: int | None
    failed_draws: list[Failure] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)

    @property
    def glstrinv_real(self) -> float:
        return self.observed["strength"].item()

    @property
    def glstrinv_perm(self) -> np.ndarray:
        return self.permuted["strength"]

    @property
    def glstrinv_pval(self) -> float:
        return self._pvalues("strength").item()

    @property
    def nwinv_real(self) -> float:
        return self.observed["network"].item()

    @property
    def nwinv_perm(self) -> np.ndarray:
        return self.permuted["network"]

    @property
    def nwinv_pval(self) -> float:
        return self._pvalues("network").item()

    @property
    def einv_real(self) -> Any:
        if not self.edges:
            return None
        return (self.nw1 - self.nw2).abs() if self.tests_all_edges else self.observed["edge"][0]

    @property
    def einv_perm(self) -> np.ndarray | None:
        if not self.tests_all_edges:
            return self.permuted.get("edge")
        tails, heads = (self.nw1.index.get_indexer(ends) for ends in zip(*self.edges, strict=True))
        matrices = np.zeros((*self.nw1.shape, len(self.nwinv_perm)))
        matrices[tails, heads] = self.permuted["edge"].T
        return matrices if self.directed else matrices + matrices.swapaxes(0, 1)

    @property
    def einv_pvals(self) -> pd.DataFrame | None:
        if not self.edges:
            return None
        columns = {"p-value": self._pvalues("edge"), "Test statistic E": self.observed["edge"][0]}
        return pd.DataFrame(self.edges, columns=["Var1", "Var2"]).assign(**columns)

    @property
    def diffcen_real(self) -> pd.DataFrame | None:
        return self._by_node(self.observed["centrality"]) if self.centralities else None

    @property
    def diffcen_perm(self) -> pd.DataFrame | None:
        names = [f"{node}.{name}" for name in self.centralities for node in self.nodes]
        return pd.DataFrame(self.permuted["centrality"], columns=names) if self.centralities else None

    @property
    def diffcen_pval(self) -> pd.DataFrame | None:
        return self._by_node(self._pvalues("centrality")) if self.centralities else None

    def summary(self) -> pd.DataFrame:
        """Every test in one table, with the columns test, id, statistic and p."""
        link = "->" if self.directed else "--"
        ids = {
            "network": ["maximum edge difference"],
            "strength": ["global strength" if self.absolute else "global expected influence"],
            "edge": [link.join(edge) for edge in self.edges],
            "centrality": [f"{name} of {node}" for name in self.centralities for node in self.nodes],
        }
        parts = [
            {"test": test, "id": names, "statistic": self.observed[test].ravel(), "p": self._pvalues(test)}
            for test, names in ids.items()
            if names
        ]
        return pd.concat(map(pd.DataFrame, parts), ignore_index=True)

    def plot(self, what: str = "strength", **arguments: Any) -> Any:
        """Draw the permuted differences beside the observed one, and return the Figure; see docs/companions.md."""
        from pybootnet.plots.comparison import plot_comparison

        return plot_comparison(self, what, **arguments)

    def describe(self) -> tuple[str, dict[str, str], list[str]]:
        first, second = self.glstrinv_sep
        total = "Global strength" if self.absolute else "Global expected influence"
        redrawn = f" ({len(self.failed_draws)} redrawn)" if self.failed_draws else ""
        facts = {
            "Structure": f"M = {self.nwinv_real:.4g}, p = {self.nwinv_pval:.3g}",
            total: f"{first:.4g} and {second:.4g}, S = {self.glstrinv_real:.4g}, p = {self.glstrinv_pval:.3g}",
        }
        for test, title in {"edge": "Edges", "centrality": "Centralities"}.items():
            if test in self.observed:
                p = self._pvalues(test)
                facts[title] = f"{(p < LEVEL).sum()} of {len(p)} with p < {LEVEL} (adjustment: {self.adjustment})"
        facts |= {"Permutations": f"{len(self.nwinv_perm)}{redrawn}", "Seed": str(self.seed)}
        return f"Network comparison test ({'paired' if self.paired else 'independent'} groups)", facts, self.cautions

    def _pvalues(self, test: str) -> np.ndarray:
        permuted = self.permuted[test]
        return pvalues(self.observed[test].ravel(), permuted.reshape(len(permuted), -1), self.adjustment)

    def _by_node(self, values: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(values.reshape(len(self.centralities), -1).T, self.nodes, self.centralities)
