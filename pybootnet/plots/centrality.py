"""Centralities and bridge centralities, with a row for each node and a panel for each measure."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from pybootnet.errors import InputError, caution, check_choice, listing, suggestion
from pybootnet.kernels.paths import TIE
from pybootnet.options import as_list, choice, flag, option
from pybootnet.plots.arguments import PlotOptions, check_text
from pybootnet.plots.palette import GREY, INK, series_style
from pybootnet.plots.rows import Rows, height_of
from pybootnet.plots.sheet import Figure, Sheet
from pybootnet.plots.text import in_words, natural_key

USUAL = ("Degree", "Strength", "OutDegree", "InDegree", "OutStrength", "InStrength")
OTHERS = ("Closeness", "Betweenness", "ExpectedInfluence", "OutExpectedInfluence", "InExpectedInfluence")
USUAL_BRIDGES = ("Bridge Indegree", "Bridge Outdegree", "Bridge Strength")
UNITS = {"raw0": "", "raw": "", "z-scores": " (z-score)", "relative": " (relative)"}


@dataclass(frozen=True, eq=False)
class CentralityOptions(PlotOptions):
    scale: str = choice("scale", *UNITS)
    include: Any = option("include", None)
    order_by: str = option("orderBy", "default", check_text)
    decreasing: bool = flag("decreasing")
    legend: bool = flag("legend", True)


@dataclass(frozen=True, eq=False)
class BridgeOptions(PlotOptions):
    order: str = choice("order", "given", "alphabetical", "value")
    standardise: bool = flag("zscore")
    include: Any = option("include", None)
    by_community: bool = flag("color")
    keep_missing: bool = flag("plotNA")


def plot_centrality(table: pd.DataFrame, options: CentralityOptions) -> Figure:
    """Draw a `centralityTable` that is already on `options.scale`."""
    known = list(dict.fromkeys([*USUAL, *OTHERS, *table["measure"]]))
    present = [name for name in known if name in set(table.dropna(subset="value")["measure"])]
    usual = [name for name in present if name in USUAL + USUAL_BRIDGES]
    measures = _included(options.include, present, usual, known)
    nodes = sorted(table["node"].unique(), key=natural_key)
    if options.order_by != "default":
        values = table[table["measure"] == _measure("orderBy", options.order_by, present)]
        nodes = list(
            values.groupby("node")["value"].mean()[nodes].sort_values(kind="stable", na_position="first").index
        )
    nodes = nodes[::-1] if options.decreasing else nodes

    table, names = table[table["measure"].isin(measures)], _network_names(table)
    sheet, rows = _panels(options, dict.fromkeys(measures, nodes), UNITS[options.scale])
    styles = {name: series_style(k) for k, name in enumerate(names.unique())}
    styles = styles if len(styles) > 1 else dict.fromkeys(styles, series_style(0) | {"color": INK})
    for ax, measure in zip(sheet.axes, measures, strict=True):
        for name, part in table[table["measure"] == measure].groupby(names, sort=False):
            values = part.set_index("node")["value"].reindex(nodes)
            ax.plot(values, np.arange(len(nodes)), linewidth=0.9, markersize=rows.marker, mew=0, **styles[name])
        drawn = table.loc[table["measure"] == measure, "value"]
        if options.scale in ("raw0", "z-scores") or _is_flat(drawn):
            _include_zero(ax, drawn)
    if len(styles) > 1 and options.legend:
        sheet.legend([Line2D([], [], linewidth=0.9, markersize=4, **style) for style in styles.values()], list(styles))
    return sheet.finish(table)


def _is_flat(values: pd.Series) -> bool:
    """Whether values differ by rounding alone, which an axis or a z-score would blow up."""
    return bool(values.max() - values.min() <= TIE * values.abs().max())


def _include_zero(ax: Axes, values: pd.Series) -> None:
    low, high = min(0, values.min()), max(0, values.max())
    span = high - low or 1
    ax.set_xlim(low - 0.05 * span, low + 1.05 * span)
    ax.axvline(0, color=GREY, linewidth=0.6, zorder=1)


def _network_names(table: pd.DataFrame) -> pd.Series:
    graph, kind = table["graph"].astype(str), table["type"].fillna("").astype(str)
    return kind if graph.nunique() == 1 else (graph + ": " + kind).where(kind != "", graph)


def plot_bridge(frame: pd.DataFrame, **arguments: Any) -> Figure:
    """Draw nodes by measures. A column "communities" is what `color=True` colours by."""
    options = BridgeOptions.parse(arguments, "the bridge plot")
    if options.by_community and "communities" not in frame:
        raise InputError("color=True needs the nodes' communities, and this result has none. Leave it out.")
    present = [name for name in frame.columns if name != "communities"]
    values = frame[_included(options.include, present, present, present)].astype(float)
    values = values if options.keep_missing else values.dropna(how="all")
    if values.empty:
        raise InputError("There is nothing to draw: no node has a value. Include other measures.")
    if options.standardise:
        values = values.apply(lambda own: own.abs() * 0 if _is_flat(own) else (own - own.mean()) / own.std())
    nodes = sorted(values.index, key=natural_key) if options.order == "alphabetical" else list(values.index)
    orders = dict.fromkeys(values, nodes[::-1])
    if options.order == "value":
        orders = {name: list(values[name].sort_values(kind="stable", na_position="first").index) for name in values}

    sheet, rows = _panels(options, orders, UNITS["z-scores" if options.standardise else "raw"])
    communities = frame["communities"].astype(str) if options.by_community else pd.Series("", frame.index)
    points: dict[str, Any] = {"linestyle": "none", "mew": 0}
    styles = {name: series_style(k) | points for k, name in enumerate(communities.unique())}
    for ax, (measure, order) in zip(sheet.axes, orders.items(), strict=True):
        x, y = values.loc[order, measure], np.arange(len(order))
        ax.plot(x, y, color=GREY if options.by_community else INK, linewidth=0.9)
        for name, style in styles.items():
            style = style if options.by_community else style | {"color": INK}
            ax.plot(x.where(communities[order] == name), y, markersize=rows.marker + options.by_community, **style)
        if _is_flat(x):
            _include_zero(ax, x)
    if options.by_community:
        sheet.legend([Line2D([], [], markersize=5, **style) for style in styles.values()], list(styles))
    return sheet.finish(values.rename_axis("node").reset_index().melt("node", var_name="measure"))


def _measure(argument: str, given: Any, known: Sequence[str]) -> str:
    """A measure's own spelling, whatever the letter case it was given in."""
    spellings = {name.lower(): name for name in known}
    return spellings.get(str(given).lower()) or check_choice(argument, given, known)


def _included(include: Any, present: list[str], usual: list[str], known: list[str]) -> list[str]:
    if include is None:
        return usual
    if any(str(name).lower() == "all" for name in as_list(include)):
        return present
    wanted = list(dict.fromkeys(_measure("include", name, known) for name in as_list(include)))
    absent = [name for name in wanted if name not in present]
    if len(absent) == len(wanted):
        raise InputError(f"include names no measure that this kind of network has. {suggestion(None, present)}")
    if absent:
        caution(f"This kind of network has no {listing(absent)}. It has {listing(present)}.")
    return [name for name in wanted if name in present]


def _panels(options: PlotOptions, orders: Mapping[str, list[str]], unit: str) -> tuple[Sheet, Rows]:
    """A panel for each measure, with its nodes from the bottom up. Panels in one order share their labels."""
    first = next(iter(orders.values()))
    rows, is_shared = Rows.plan(len(first), None, height_of(options.ax)), all(one == first for one in orders.values())
    room, width = rows.room_for(first), max(100, 200 / len(orders))
    margin, edge = (16 + room * (not is_shared), 62), (room * is_shared, 0)
    sheet = Sheet(
        options, (width, rows.length), count=len(orders), columns=None if is_shared else 3, margin=margin, edge=edge
    )
    for ax, (measure, nodes) in zip(sheet.axes, orders.items(), strict=True):
        is_first = ax is sheet.axes[0]
        rows.prepare(ax, sheet.panel[0], nodes if is_first or not is_shared else None)
        sheet.name_axes(ax, in_words(measure) + unit, f"{len(nodes)} nodes" * (is_first and not rows.is_labelled))
    return sheet, rows
