"""Chooses the plot that `Bootstrap.plot` draws."""

import difflib
from collections.abc import Iterable
from typing import Any

from pybootnet.errors import InputError, check_choice, suggestion
from pybootnet.plots.differences import plot_differences
from pybootnet.plots.intervals import plot_intervals
from pybootnet.plots.sheet import Figure
from pybootnet.plots.stability import plot_stability
from pybootnet.results.bootstrap import Bootstrap
from pybootnet.statistics.catalog import STATISTICS, canonical_names

KINDS = ("area", "interval", "line", "difference")
OWN_ARGUMENTS = ("statistics", "plot", "graph")


def plot_bootstrap(
    result: Bootstrap,
    statistics: str | Iterable[str] | None = None,
    *,
    plot: str | None = None,
    graph: str | None = None,
    **arguments: Any,
) -> Figure:
    """R's `plot.bootnet`: stability for a case- or node-drop bootstrap, and else intervals or differences."""
    for name in arguments:
        if difflib.get_close_matches(name.lower(), OWN_ARGUMENTS, cutoff=0.75):
            raise InputError(f"{name!r} is not an option of plot(). {suggestion(name, OWN_ARGUMENTS)}")
    graph = result.sample.graph_name(graph)
    names = _statistics(result, graph, statistics)
    can_test = not result.plan.drops and result.type != "jackknife"
    if plot is None:
        plot = "difference" if can_test and all(STATISTICS[name].is_centrality for name in names) else "area"
    if check_choice("plot", plot, KINDS) == "difference":
        if not can_test:
            raise InputError("plot='difference' needs a nonparametric or parametric bootstrap. Use plot='area'.")
        return plot_differences(result, names, graph, arguments)
    if not result.plan.drops:
        return plot_intervals(result, names, graph, plot, arguments)
    if plot == "line":
        raise InputError("plot='line' does not apply to a case- or node-drop bootstrap. Use 'area' or 'interval'.")
    return plot_stability(result, names, graph, plot, arguments)


def _statistics(result: Bootstrap, graph: str, statistics: str | Iterable[str] | None) -> list[str]:
    """In the order given. As in R, 'all' means the requested statistics of the kind that the plot is usually about."""
    requested = [name for name in result.statistics_of(graph) if name != "intercept"] or ["intercept"]
    usual = [name for name in requested if STATISTICS[name].of_pairs != result.plan.drops] or requested
    if statistics is None:
        return [name for name in usual if name in ("edge", "strength", "outStrength", "inStrength")] or usual
    parts = (usual if name == "all" else result.statistics_of(graph, name) for name in canonical_names(statistics))
    return list(dict.fromkeys(name for part in parts for name in part))
