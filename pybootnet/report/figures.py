"""The figures of an analysis, each as PNG and PDF, or the reason why there is none."""

import io
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import pandas as pd

from pybootnet.errors import InputError, caution
from pybootnet.facade.drawing import averageLayout
from pybootnet.plots.centrality import CentralityOptions, plot_centrality
from pybootnet.report.analysis import Analysis

KINDS = ("network", "centrality", "edge_intervals", "edge_differences", "centrality_differences", "stability")
FORMATS: dict[str, dict[str, Any]] = {
    # Harder compression takes longer than drawing.
    "png": {"pil_kwargs": {"compress_level": 3}},
    # Without a date, the same analysis gives the same bytes.
    "pdf": {"metadata": {"CreationDate": None}},
}
# The tests grow with the square of the edges, and a larger matrix cannot be read.
MOST_EDGES_COMPARED = 300


@dataclass
class Picture:
    """A saved figure. If it has no `files`, `note` says why."""

    name: str
    files: dict[str, bytes] = field(default_factory=dict)
    """By format."""
    inches: tuple[float, float] = (0, 0)
    table: pd.DataFrame | None = None
    note: str = ""


Pictures = dict[str, dict[str, Picture]]
"""By graph and kind."""


def pictures_of(analysis: Analysis) -> Pictures:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        pictures = {graph: _of_graph(analysis, graph) for graph in analysis.graphs}
    # What the plots leave out, they leave out for a cause that the stability table already gives.
    if any("missing from font" in str(one.message) for one in caught):
        caution("The figures' font lacks some characters of the labels. Set font.family in a matplotlibrc file.")
    return pictures


def _of_graph(analysis: Analysis, graph: str) -> dict[str, Picture]:
    network, names = analysis.network, analysis.centralities_of(graph)
    suffix = f"_{graph}" if len(analysis.graphs) > 1 else ""
    pictures = {kind: Picture(kind + suffix) for kind in KINDS}
    present = analysis.strongest_edges(graph)["id"].tolist()
    shared = {"layout": averageLayout(network)} if suffix else {}
    from_edges = partial(analysis.edges.plot, graph=graph, verbose=False)
    _draw(pictures["network"], partial(network.plot, graph, **shared))
    _draw(pictures["edge_intervals"], partial(from_edges, "edge", order="sample"))
    if present:
        _draw(pictures["centrality"], partial(_centrality_figure, analysis, graph))
        _draw(pictures["centrality_differences"], partial(from_edges, names[0], plot="difference", order="sample"))
    else:
        for kind in ("centrality", "centrality_differences"):
            pictures[kind].note = "The network has no edges, so no node is more central than another."
    if len(present) > 1:
        subset = present[:MOST_EDGES_COMPARED] if len(present) > MOST_EDGES_COMPARED else None
        pictures["edge_differences"].note = f"Only the {MOST_EDGES_COMPARED} strongest are compared." if subset else ""
        _draw(
            pictures["edge_differences"],
            partial(from_edges, "edge", plot="difference", onlyNonZero=True, subset=subset),
        )
    else:
        pictures["edge_differences"].note = "The network has fewer than two edges, so there are none to compare."
    if analysis.cases is None:
        pictures["stability"].note = analysis.why_no_cases
    elif defined := analysis.stability(graph).dropna()["statistic"].tolist():
        _draw(pictures["stability"], partial(analysis.cases.plot, defined, graph=graph))
    else:
        pictures["stability"].note = "No statistic varies in this network, so there is no order to be stable."
    return pictures


def _centrality_figure(analysis: Analysis, graph: str) -> Any:
    """Of the values that were bootstrapped, which centralityPlot would compute anew by qgraph's rules."""
    values = analysis.centrality_table(graph).rename(columns=lambda name: name[0].upper() + name[1:])
    table = values.rename_axis("node").reset_index().melt("node", var_name="measure").assign(graph=graph, type=None)
    return plot_centrality(table, CentralityOptions(include=list(values), order_by=values.columns[0]))


def _draw(picture: Picture, plot: Callable[[], Any]) -> None:
    try:
        figure = plot()
    except InputError as error:
        picture.note = str(error)
        return
    for kind, settings in FORMATS.items():
        stream = io.BytesIO()
        figure.savefig(stream, format=kind, **settings)
        picture.files[kind] = stream.getvalue()
        # Laying the figure out takes as long as drawing it, and once is enough.
        figure.set_layout_engine(None)
    picture.inches, picture.table = tuple(figure.get_size_inches()), figure.table
