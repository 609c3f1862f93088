"""report.html: one self-contained page about an analysis."""

from typing import Any

import numpy as np

from pybootnet.data.description import describe_columns
from pybootnet.plots.text import in_words
from pybootnet.report.analysis import GOOD_CS, LEAST_CS, Analysis
from pybootnet.report.figures import Picture, Pictures
from pybootnet.report.methods import as_typed, methods_of
from pybootnet.report.page import render
from pybootnet.report.references import cited_in

EDGES_LISTED = 15


def document_of(analysis: Analysis, pictures: Pictures) -> bytes:
    methods, gaps = methods_of(analysis), np.isnan(analysis.nodes.values)
    return render(
        "analysis.html",
        analysis=analysis,
        network=analysis.network,
        source=analysis.source,
        columns=describe_columns(analysis.nodes).to_dict("records"),
        complete_rows=np.count_nonzero(~gaps.any(axis=1)),
        graphs=[_graph(analysis, row, pictures[row["graph"]]) for row in analysis.network.summary().to_dict("records")],
        methods=methods,
        references=cited_in(methods),
        settings=analysis.settings(),
        least_cs=LEAST_CS,
        good_cs=GOOD_CS,
        in_words=in_words,
        as_typed=as_typed,
    )


def _graph(analysis: Analysis, summary: dict[Any, Any], pictures: dict[str, Picture]) -> dict[str, Any]:
    graph = summary["graph"]
    edges, names = analysis.strongest_edges(graph), analysis.centralities_of(graph)
    centralities = analysis.centrality_table(graph).sort_values(names[0], ascending=False, kind="stable")
    return summary | {
        "title": f"{graph.capitalize()} network" if len(analysis.graphs) > 1 else "Network",
        "directed": analysis.network.is_directed[graph],
        "has_unsigned": bool(np.any(analysis.network.results.get("unsigned", False))),
        "pictures": pictures,
        "negative": int((edges["sample"] < 0).sum()),
        "edges": edges.head(EDGES_LISTED).to_dict("records"),
        "centrality_names": names,
        "centralities": list(zip(centralities.index, centralities.to_numpy(), strict=True)),
        "stability": [] if analysis.cases is None else analysis.stability(graph).to_dict("records"),
    }
