"""The tables of an analysis, as CSV that a spreadsheet cannot mistake for formulas."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from pybootnet.report.analysis import Analysis

FORMULA_STARTS = ("=", "+", "-", "@")


def tables_of(analysis: Analysis) -> dict[str, pd.DataFrame]:
    """The tables by file name."""
    edges, cases, network = analysis.edges, analysis.cases, analysis.network

    def weights(graph: str) -> pd.DataFrame:
        return pd.DataFrame(network.weights[graph], network.labels, network.labels).reset_index(
            names="", allow_duplicates=True
        )

    makers: dict[str, Callable[[str], pd.DataFrame]] = {
        "network.csv": weights,
        "edges.csv": lambda graph: edges.summary(graph, "edge"),
        "centrality.csv": lambda graph: edges.summary(graph, analysis.centralities),
    }
    if cases is not None:
        makers["stability.csv"] = lambda graph: cases.summary(graph, ["edge", *analysis.centralities])
        makers["cs.csv"] = analysis.stability
    tables = {
        name: stacked({graph: make(graph) for graph in analysis.graphs}, analysis) for name, make in makers.items()
    }
    if network.intercepts is not None:
        tables["intercepts.csv"] = edges.summary(analysis.graphs[0], "intercept")
    return tables


def stacked(by_graph: dict[str, pd.DataFrame], analysis: Analysis) -> pd.DataFrame:
    """One table, whose first column names the graph if the network has several."""
    if len(analysis.graphs) > 1:
        for graph, table in by_graph.items():
            table.insert(0, "graph", graph, allow_duplicates=True)
    return pd.concat(by_graph.values(), ignore_index=True)


def _inert(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(FORMULA_STARTS) else cell


def as_csv(table: pd.DataFrame) -> bytes:
    """Text that a spreadsheet would run gets a leading apostrophe. Numbers keep all their digits."""
    table = table.rename(columns=_inert)
    for j, dtype in enumerate(table.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            table.isetitem(j, table.iloc[:, j].map(_inert))
    text = table.to_csv(index=False, lineterminator="\r\n")
    # Excel takes a file for UTF-8 only if it has a byte-order mark.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")
