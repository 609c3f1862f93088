"""Bootstrap and jackknife intervals of edges or centralities."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from pybootnet.errors import InputError, caution, check_choice
from pybootnet.options import flag, number, option
from pybootnet.plots.arguments import automatic, colour, in_subset, refuse
from pybootnet.plots.items import OrderOptions, bottom_up, finite, noun_for
from pybootnet.plots.palette import GREY, INK, VERMILION
from pybootnet.plots.rows import Rows, height_of
from pybootnet.plots.sheet import Figure, Sheet
from pybootnet.plots.text import FONT, in_words
from pybootnet.results.bootstrap import Bootstrap
from pybootnet.results.summaries import Values
from pybootnet.results.tables import item_columns
from pybootnet.statistics.catalog import STATISTICS

ITEM = ["node1", "node2"]


@dataclass(frozen=True, eq=False)
class SampleOptions(OrderOptions):
    rank: bool = flag("rank")
    sample_colour: str = colour("sampleColor", VERMILION)
    sample_width: float = number("samplelwd", 1, 0)
    boot_colour: str = colour("bootColor", INK)


@dataclass(frozen=True, eq=False)
class LineOptions(SampleOptions):
    boot_alpha: float | None = number("bootAlpha", None, 0, 1)
    boot_width: float = number("bootlwd", 0.9, 0)


@dataclass(frozen=True, eq=False)
class IntervalOptions(SampleOptions):
    style: str | None = option("CIstyle", None, lambda name, value: check_choice(name, value, ("quantiles", "SE")))
    mean_colour: str = colour("meanColor", INK)
    mean_width: float = number("meanlwd", 0.5, 0)
    split_zeros: bool = flag("split0")
    show_zeros: bool | None = automatic("prop0")
    zeros_size: float = number("prop0_cex", 1, 0, exclusive=True)
    zeros_alpha: float = number("prop0_alpha", 0.8, 0, 1)
    least_alpha: float = number("prop0_minAlpha", 0.25, 0, 1)

    @property
    def lists_zeros(self) -> bool:
        return self.split_zeros if self.show_zeros is None else self.show_zeros


@dataclass(frozen=True, eq=False)
class AreaOptions(IntervalOptions):
    area_alpha: float = number("areaAlpha", 0.18, 0, 1)


OPTIONS: dict[str, Any] = {"area": AreaOptions, "interval": IntervalOptions, "line": LineOptions}


def plot_intervals(result: Bootstrap, names: list[str], graph: str, kind: str, arguments: Mapping[str, Any]) -> Figure:
    options, noun = OPTIONS[kind].parse(arguments, f"the {kind} plot"), noun_for(names)
    options.check_panels(names)
    summary = result.summary(graph, names, rank=options.rank)
    if kind != "line":
        _refuse_idle(arguments, options, kind)
        summary = _with_bounds(summary, options, result.type == "jackknife")
    tables = _in_rows(summary[in_subset(summary, options.subset)], names, options)
    if any(STATISTICS[name].is_centrality for name in names):
        caution(
            "Bootstrap intervals of centralities are biased. Judge centralities by corStability and by their "
            "difference tests."
        )

    ids = tables[0]["id"].tolist()
    rows, zero_rows = _plan_rows(len(ids), options)
    panel, margin = (max(130, 330 / len(names)), rows.length), (60 if zero_rows else 20, 46)
    sheet = Sheet(options, panel, count=len(names), margin=margin, edge=(rows.room_for(ids), 0))
    for ax, name, table in zip(sheet.axes, names, tables, strict=True):
        is_first = ax is sheet.axes[0]
        rows.prepare(ax, sheet.panel[0], ids if is_first else None)
        heading = f"Rank of {in_words(name).lower()}" if options.rank else in_words(name)
        sheet.name_axes(ax, heading, f"{len(ids)} {noun}" if is_first and not rows.is_labelled else "")
        if kind == "line":
            key = _draw_replicates(ax, _replicates(result, name, graph, table, options.rank), options)
        else:
            key = _draw_interval(ax, table, rows, options, "Jackknife" if result.type == "jackknife" else "Bootstrap")
        key = {"Sample": _draw_values(ax, table["sample"], rows, options, is_sample=True)} | key
        if STATISTICS[name].of_pairs and not options.rank:
            ax.axvline(0, color=GREY, linewidth=0.6, zorder=1)
        if zero_rows:
            _list_zeros(ax, table["prop0"], zero_rows, options)
    if options.legend is not False:
        sheet.legend(list(key.values()), list(key))
    return sheet.finish(pd.concat([table[::-1] for table in tables]))


def _refuse_idle(arguments: Mapping[str, Any], options: IntervalOptions, kind: str) -> None:
    if kind == "interval":
        refuse(arguments, ["samplelwd", "meanlwd"], "with plot='interval', which joins no points")
    if not options.split_zeros:
        refuse(arguments, ["prop0_minAlpha"], "without split0=True")
    if not options.lists_zeros:
        refuse(arguments, ["prop0_cex", "prop0_alpha"], "without prop0=True")


def _plan_rows(count: int, options: SampleOptions) -> tuple[Rows, Rows | None]:
    """The rows for the labels, and for the shares of zeros if those are listed. These need room as labels do."""
    if not (isinstance(options, IntervalOptions) and options.lists_zeros):
        return Rows.plan(count, options.labels, height_of(options.ax)), None
    rows = Rows.plan(count, options.labels or options.show_zeros, height_of(options.ax))
    if not rows.is_labelled:
        return rows, None
    return replace(rows, is_labelled=options.labels is not False), rows


def _with_bounds(summary: pd.DataFrame, options: IntervalOptions, is_jackknife: bool) -> pd.DataFrame:
    """The columns that are drawn: sample, mean, lower and upper."""
    if is_jackknife:
        refused = {"CIstyle='quantiles'": options.style == "quantiles", "split0": options.split_zeros}
        for name, is_given in (refused | {"prop0": options.show_zeros}).items():
            if is_given:
                raise InputError(f"{name} does not apply to the jackknife, which gives a standard error. Leave it out.")
    suffix = "_non0" if options.split_zeros else ""
    mean = summary[f"mean{suffix}"]
    if options.style != "SE" and not is_jackknife:
        lower, upper = summary[f"q2.5{suffix}"], summary[f"q97.5{suffix}"]
    elif options.split_zeros:
        lower, upper = mean - 2 * summary["sd_non0"], mean + 2 * summary["sd_non0"]
    else:
        lower, upper = summary["CIlower"], summary["CIupper"]
    table = summary[["type", "id", *ITEM, "sample"]].assign(mean=mean, lower=lower, upper=upper)
    return table if is_jackknife else table.assign(prop0=summary["prop0"])


def _in_rows(summary: pd.DataFrame, names: list[str], options: OrderOptions) -> list[pd.DataFrame]:
    """A table for each statistic, from the bottom row up. The first statistic settles the order."""
    tables = [summary[summary["type"] == name] for name in names]
    order = bottom_up(tables[0], options)
    return [table.iloc[order] for table in tables]


def _replicates(result: Bootstrap, name: str, graph: str, table: pd.DataFrame, rank: bool) -> np.ndarray:
    measure = result.measures(name, graph)[1]
    items = pd.MultiIndex.from_frame(pd.DataFrame(item_columns(measure, result.sample.labels))[ITEM])
    return Values.of(measure, rank).middle[:, items.get_indexer(pd.MultiIndex.from_frame(table[ITEM]))]


def _draw_replicates(ax: Axes, values: np.ndarray, options: LineOptions) -> dict[str, Any]:
    alpha = float(np.clip(10 / len(values), 0.01, 0.3)) if options.boot_alpha is None else options.boot_alpha
    lines = np.stack(np.broadcast_arrays(finite(values), np.arange(values.shape[1])), axis=-1)
    ax.add_collection(LineCollection(list(lines), color=options.boot_colour, alpha=alpha, lw=options.boot_width))
    return {"Replicates": Line2D([], [], color=options.boot_colour, alpha=0.4, lw=options.boot_width)}


def _draw_values(ax: Axes, values: Any, rows: Rows, options: Any, *, is_sample: bool, alpha: Any = 1) -> Line2D:
    """The sample's values or the replicates' means: points, joined by a line unless each row has its own bar."""
    color, width = (
        (options.sample_colour, options.sample_width) if is_sample else (options.mean_colour, options.mean_width)
    )
    size, marker, zorder = (rows.marker, "o", 4) if is_sample else (0.75 * rows.marker, "D", 3)
    style: Any = "none" if type(options) is IntervalOptions else "-"
    x, y = finite(values), np.arange(rows.count)
    ax.plot(x, y, color=color, linewidth=width, linestyle=style, zorder=zorder)
    ax.scatter(x, y, size**2, color=color, marker=marker, alpha=alpha, linewidths=0, zorder=zorder)
    return Line2D([], [], color=color, linewidth=width, linestyle=style, marker=marker, ms=4 if is_sample else 3, mew=0)


def _draw_interval(ax: Axes, table: pd.DataFrame, rows: Rows, options: IntervalOptions, method: str) -> dict[str, Any]:
    lower, upper, y = finite(table["lower"]), finite(table["upper"]), np.arange(rows.count)
    alpha: Any = 1 - (1 - options.least_alpha) * table["prop0"].to_numpy() if options.split_zeros else 1
    handle: Any
    if isinstance(options, AreaOptions):
        if rows.count == 1:
            y, lower, upper = np.array([-0.1, 0.1]), lower.repeat(2), upper.repeat(2)
        ax.fill_betweenx(y, lower, upper, color=options.boot_colour, alpha=options.area_alpha, linewidth=0)
        handle = Patch(color=options.boot_colour, alpha=options.area_alpha, linewidth=0)
    else:
        ax.hlines(y, lower, upper, color=options.boot_colour, alpha=alpha, linewidth=min(0.9, 0.45 * rows.pitch))
        handle = Line2D([], [], color=options.boot_colour, linewidth=0.9)
    mean = _draw_values(ax, table["mean"], rows, options, is_sample=False, alpha=alpha)
    interval = "±2 standard errors" if options.style == "SE" or method == "Jackknife" else "95% interval"
    if options.split_zeros:
        return {"Mean if not zero": mean, f"{interval} if not zero": handle}
    return {f"{method} mean": mean, interval: handle}


def _list_zeros(ax: Axes, shares: pd.Series, rows: Rows, options: IntervalOptions) -> None:
    """Beside the panel, where the numbers hide no interval."""
    side = ax.secondary_yaxis("right")
    rows.label(side, [f"{share:.2f}" for share in shares], options.zeros_size)
    side.tick_params(labelcolor=(0, 0, 0, options.zeros_alpha))
    side.spines[:].set_visible(False)
    side.set_ylabel("Share of replicates at zero", fontsize=FONT)
