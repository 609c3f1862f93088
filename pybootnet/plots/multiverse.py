"""Every edge in every replicate, as one image."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from pybootnet.plots.arguments import PlotOptions, automatic
from pybootnet.plots.palette import DIVERGING, INK
from pybootnet.plots.rows import Rows, height_of
from pybootnet.plots.sheet import Figure, Sheet, style_panel
from pybootnet.plots.text import FONT
from pybootnet.results.bootstrap import Bootstrap
from pybootnet.results.tables import item_columns

MOST_DIVIDERS = 20


@dataclass(frozen=True, eq=False)
class MultiverseOptions(PlotOptions):
    labels: bool | None = automatic("labels")


def plot_multiverse(result: Bootstrap, graph: str | None, arguments: Mapping[str, Any]) -> Figure:
    options = MultiverseOptions.parse(arguments, "multiverse")
    edges = result.measures("edge", result.sample.graph_name(graph))[1]
    ids = item_columns(edges, result.sample.labels)["id"]
    replicates, sample = result.replicates, result.sample
    kept = replicates.n_nodes / sample.nNode if result.type == "node" else replicates.n_rows / sample.nPerson
    order = np.argsort(-kept, kind="stable")
    weights, rows = edges.values[order], Rows.plan(len(ids), options.labels, height_of(options.ax), roomy=10)

    sheet = Sheet(options, (400, rows.length), margin=(rows.room_for(ids) + 70, 45))
    ax, limit = sheet.axes[0], np.nanmax(np.abs(weights)) or 1
    extent = (0.5, len(weights) + 0.5, len(ids) - 0.5, -0.5)
    image = ax.imshow(weights.T, cmap=DIVERGING, vmin=-limit, vmax=limit, extent=extent, aspect="auto")
    image.set_interpolation("nearest")
    style_panel(ax)
    ax.grid(False)
    rows.label(ax, ids)
    across = "Replicate"
    if result.plan.drops:
        across = f"Replicates, by the share of {'nodes' if result.type == 'node' else 'cases'} sampled"
        _mark_levels(ax, kept[order], sheet.panel[0])
    else:
        ax.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))
    sheet.name_axes(ax, across, "" if rows.is_labelled else f"{len(ids)} edges")
    sheet.colour_bar(image, "Edge weight")
    table = pd.DataFrame(weights, columns=ids)
    table.insert(0, "sampled", kept[order], allow_duplicates=True)
    table.insert(0, "replicate", order + 1, allow_duplicates=True)
    return sheet.finish(table)


def _mark_levels(ax: Axes, kept: np.ndarray, width: float) -> None:
    """Divide the levels of dropping, and name those that have room."""
    starts = np.flatnonzero(np.diff(kept, prepend=np.inf))
    ticks: dict[float, str] = {}
    for start, end in zip(starts, [*starts[1:], len(kept)], strict=True):
        middle = (start + end + 1) / 2
        if (middle - max(ticks, default=-np.inf)) * width / len(kept) > 3.5 * FONT:
            ticks[middle] = f"{kept[start]:.0%}"
        if start and len(starts) <= MOST_DIVIDERS:
            ax.axvline(start + 0.5, color=INK, linewidth=0.5)
    ax.set_xticks(list(ticks), list(ticks.values()))
