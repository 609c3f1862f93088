"""The result of a bootstrap."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from pybootnet.errors import InputError, check_flag, check_number
from pybootnet.memory import require_memory
from pybootnet.networks.replicates import Replicates
from pybootnet.resampling.plan import Plan
from pybootnet.resampling.runner import Failure
from pybootnet.results import summaries
from pybootnet.results.network import Network, Saveable
from pybootnet.results.tables import item_columns, measures_from_tables, statistic_table
from pybootnet.statistics.catalog import STATISTICS, canonical_names, for_graph
from pybootnet.statistics.graph_stack import Settings, simplified
from pybootnet.statistics.intervals import ZERO
from pybootnet.statistics.measures import Measure, measure

SUMMARISED_BY_DEFAULT = ("edge", "intercept", "strength", "closeness", "betweenness", "distance")
BYTES_PER_TABLE_ROW = 130
TITLES = {"person": "Case-drop bootstrap", "node": "Node-drop bootstrap", "jackknife": "Jackknife"}


@dataclass(repr=False, eq=False)
class Bootstrap(Saveable):
    """What `bootnet` returns. It keeps every replicate's graph, so any statistic can be asked for later.

    Attributes
    ----------
    sample : Network
    boots : sequence of Network
    sampleTable, bootTable : DataFrame
        The requested statistics with R's columns and row order, built on first use.
    type : str
        As in R, a case-drop bootstrap is called "person".
    seed : int
        The seed given, or the one drawn in its absence.
    failures : DataFrame
        The resamples that failed and were redrawn.
    diagnostics : DataFrame
        What the estimator recorded for each replicate, such as the penalty and the optimality residual.
    """

    sample: Network
    replicates: Replicates
    plan: Plan
    statistics: list[str]
    settings: Settings
    seed: int | None
    sample_kind: str = "Rejection"
    first_state: np.ndarray | None = None
    last_state: np.ndarray | None = None
    """R's `.Random.seed[-1]` before the first draw and after the last."""
    failed_draws: list[Failure] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)
    _measures: dict[tuple[str, str], tuple[Measure, Measure]] = field(default_factory=dict, init=False)

    @property
    def type(self) -> str:
        return self.plan.type

    @property
    def nBoots(self) -> int:
        return len(self.replicates)

    @property
    def sampleSize(self) -> int:
        return self.sample.nPerson

    @property
    def boots(self) -> Sequence[Network]:
        return _Networks(self.sample, self.replicates)

    @property
    def failures(self) -> pd.DataFrame:
        rows = [(one.draw + 1, one.facts["n_nodes"], one.facts["n_rows"], one.cause) for one in self.failed_draws]
        return pd.DataFrame(rows, columns=["draw", "nNode", "nPerson", "cause"])

    @property
    def diagnostics(self) -> pd.DataFrame:
        return pd.DataFrame(self.replicates.diagnostics, index=self._names())

    @cached_property
    def sampleTable(self) -> pd.DataFrame:
        return self.table(sample=True)

    @cached_property
    def bootTable(self) -> pd.DataFrame:
        return self.table()

    def table(self, statistics: str | Iterable[str] | None = None, *, sample: bool = False) -> pd.DataFrame:
        """The bootTable, or the sampleTable, for any statistics."""
        measures = [
            (graph, self.measures(name, graph)[0 if sample else 1])
            for graph in self.sample.weights
            for name in self.statistics_of(graph, statistics)
        ]
        rows = sum(one.values.size for _, one in measures)
        require_memory(rows * BYTES_PER_TABLE_ROW, f"A table of {rows:,} rows", "Use summary(), or fewer statistics.")
        source, names = (self.sample.as_replicates(), ["sample"]) if sample else (self.replicates, self._names())
        return statistic_table(measures, source, names, self.sample.labels)

    def summary(
        self,
        graph: str | None = None,
        statistics: str | Iterable[str] | None = None,
        perNode: bool = False,
        rank: bool = False,
        tol: float = ZERO,
    ) -> pd.DataFrame:
        """Summarise the replicates with the columns of R's `summary.bootnet`.

        Parameters
        ----------
        graph : str, optional
            Needed where the network has several graphs.
        statistics : str or list of str, optional
            Any statistics, requested up front or not. By default the requested ones among edge, intercept,
            strength, closeness, betweenness and distance.
        perNode : bool
            For a case- or node-drop bootstrap: summarise each item, not the correlation with the sample.
        rank : bool
            Summarise ranks in place of values.
        tol : float
            Smaller values count as zero.

        Returns
        -------
        DataFrame
            `q2.5` and `q97.5` are the bootstrap interval, `1 - prop0` is the selection probability, and
            `CIlower` and `CIupper` are the estimate -/+ 2 standard deviations.
        """
        graph, tol = self.sample.graph_name(graph), check_number("tol", tol, 0)
        if check_flag("perNode", perNode) and not self.plan.drops:
            raise InputError("perNode applies to a case- or node-drop bootstrap. Leave it out.")
        names = self.statistics_of(graph, statistics)
        if statistics is None:
            names = [name for name in names if name in SUMMARISED_BY_DEFAULT] or names
        parts = [self._summarise(name, graph, perNode, check_flag("rank", rank), tol) for name in names]
        order = ["nNode", "nPerson", *["id"] * perNode, "type"] if self.plan.drops else ["type", "node1", "node2"]
        return pd.concat(parts).sort_values(order, ignore_index=True)

    def plot(self, statistics: str | Iterable[str] | None = None, **arguments: Any) -> Any:
        """Draw intervals, stability or differences with the arguments of R's `plot.bootnet`; see docs/plots.md."""
        from pybootnet.plots.bootstrap import plot_bootstrap

        return plot_bootstrap(self, statistics, **arguments)

    def extend(self, nBoots: int, *, nCores: int | None = None, verbose: bool = True) -> "Bootstrap":
        """A new result with `nBoots` more replicates: the one that a single longer run would have given."""
        from pybootnet.facade.replication import extend

        return extend(self, nBoots, nCores, verbose)

    def statistics_of(self, graph: str, statistics: str | Iterable[str] | None = None) -> list[str]:
        """The statistics that names stand for in one graph; by default those requested up front."""
        has_intercepts = self.replicates.intercepts is not None
        names = [*self.statistics, "intercept"] if statistics is None else canonical_names(statistics)
        known = {name for name in names if (name, graph) in self._measures}
        known.update(for_graph(set(names) - known, self.sample.is_directed[graph], has_intercepts, self.settings))
        found = [name for name in STATISTICS if name in known]
        if not found:
            raise InputError("This network has no intercepts. Ask for other statistics.")
        return found

    def measures(self, name: str, graph: str) -> tuple[Measure, Measure]:
        """One statistic in the sample and in the replicates."""
        if (name, graph) not in self._measures:
            original = self._measure(name, graph, self.sample.as_replicates())
            self._measures[name, graph] = original, self._measure(name, graph, self.replicates)
        return self._measures[name, graph]

    def adopt(self, sample_table: pd.DataFrame, values: np.ndarray) -> None:
        """Take statistics from R's sampleTable and bootTable values, whose settings R does not store."""
        self._measures |= measures_from_tables(sample_table, values, self.replicates.present, self.sample)
        self.statistics = list(sample_table["type"].unique())

    def describe(self) -> tuple[str, dict[str, str], list[str]]:
        network, facts, _ = self.sample.describe()
        facts["Replicates"] = str(self.nBoots) + (f" ({len(self.failed_draws)} redrawn)" if self.failed_draws else "")
        facts["Statistics"] = ", ".join(
            dict.fromkeys(n for graph in self.sample.weights for n in self.statistics_of(graph))
        )
        facts["Seed"] = "unknown" if self.seed is None else str(self.seed)
        title = TITLES.get(self.type, f"{self.type.capitalize()} bootstrap")
        return f"{title} of a {network[0].lower()}{network[1:]}", facts, self.cautions

    def _measure(self, name: str, graph: str, networks: Replicates) -> Measure:
        sample = self.sample
        weights = simplified(networks.graphs[graph], sample.weighted, sample.signed)
        shown = replace(networks, graphs={graph: weights})
        return measure(name, shown, graph, sample.is_directed[graph], self.settings)

    def _names(self) -> list[str]:
        return [f"boot {b + 1}" for b in range(self.nBoots)]

    def _summarise(self, name: str, graph: str, per_node: bool, rank: bool, tol: float) -> pd.DataFrame:
        original, resampled = self.measures(name, graph)
        sample, values = summaries.Values.of(original, rank).middle[0], summaries.Values.of(resampled, rank)
        if per_node:
            return summaries.stability_per_item(resampled, values.middle, self.replicates, self.sample.labels, tol)
        if self.plan.drops:
            return summaries.stability(name, values.middle, sample, self.replicates)
        is_jackknife = self.type == "jackknife"
        columns = (
            summaries.jackknife(values.middle, sample) if is_jackknife else summaries.accuracy(values, sample, tol)
        )
        return pd.DataFrame({**item_columns(original, self.sample.labels), **columns})


class _Networks(Sequence[Network]):
    """The replicates as networks, each made when it is asked for."""

    def __init__(self, sample: Network, replicates: Replicates) -> None:
        self.sample, self.replicates = sample, replicates

    def __len__(self) -> int:
        return len(self.replicates)

    def __repr__(self) -> str:
        return f"<{len(self)} bootstrapped networks>"

    def __getitem__(self, b: Any) -> Any:
        if isinstance(b, slice):
            return [self[position] for position in range(len(self))[b]]
        stack = self.replicates
        nodes = np.flatnonzero(stack.present[b])
        return replace(
            self.sample,
            weights={name: graphs[b][np.ix_(nodes, nodes)] for name, graphs in stack.graphs.items()},
            labels=[self.sample.labels[j] for j in nodes],
            nPerson=int(stack.n_rows[b]),
            intercept_values=None if stack.intercepts is None else stack.intercepts[b, nodes],
            results={name: values[b].item() for name, values in stack.diagnostics.items()},
            dataset=None,
            bound_estimator=None,
            cautions=[],
            remarks=[],
        )
