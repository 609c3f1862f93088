"""What happens to a statistic as cases or nodes are dropped."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, PercentFormatter

from pybootnet.errors import InputError, caution, check_number
from pybootnet.options import as_list, choice, count, flag, number, option
from pybootnet.plots.arguments import automatic, in_subset, refuse
from pybootnet.plots.items import BootstrapOptions, finite, noun_for
from pybootnet.plots.palette import GREY, series_style
from pybootnet.plots.sheet import Figure, Sheet, style_panel
from pybootnet.plots.text import in_words
from pybootnet.results.bootstrap import Bootstrap
from pybootnet.results.summaries import Values
from pybootnet.results.tables import item_columns
from pybootnet.statistics.stability import why_undefined

CS_CORRELATION = 0.7
MOST_IN_LEGEND = 100


def _check_range(name: str, value: Any) -> tuple[float, float]:
    ends = sorted(check_number(name, end, 0, 100) for end in as_list(value))
    if len(ends) != 2:
        raise InputError(f"{name} must be two percentages, such as (100, 50).")
    return ends[0], ends[1]


@dataclass(frozen=True, eq=False)
class StabilityOptions(BootstrapOptions):
    per_node: bool = flag("perNode")
    rank: bool = flag("rank")
    style: str = choice("CIstyle", "quantiles", "SE")
    split_zeros: bool = flag("split0")
    percent_range: tuple[float, float] = option("subsetRange", (0, 100), _check_range)
    area: bool | None = automatic("area")
    area_alpha: float = number("areaAlpha", 0.15, 0, 1)
    line_width: float = number("samplelwd", 1, 0)
    legend_columns: int | None = count("legendNcol", None)

    @property
    def shows_area(self) -> bool:
        return not self.per_node if self.area is None else self.area

    def __post_init__(self) -> None:
        for name, is_given in {"split0": self.split_zeros, "subset": self.subset is not None}.items():
            if is_given and not self.per_node:
                raise InputError(
                    f"{name} applies to a stability plot only with perNode=True. Add that, or leave it out."
                )


def plot_stability(result: Bootstrap, names: list[str], graph: str, kind: str, arguments: Mapping[str, Any]) -> Figure:
    options = StabilityOptions.parse(arguments, "the stability plot")
    if kind == "interval":
        refuse(arguments, ["area", "areaAlpha"], "with plot='interval'")
    if not options.shows_area:
        refuse(arguments, ["areaAlpha"], "without area=True")
    if options.legend is False:
        refuse(arguments, ["legendNcol"], "with legend=False")
    if options.per_node:
        noun_for(names)
        options.check_panels(names)
        table = pd.concat([_per_item(result, name, graph, options) for name in names])
    else:
        names = _varying(result, names, graph)
        summary = result.summary(graph, names, rank=options.rank)
        table = pd.concat([summary[summary["type"] == name] for name in names])
        table = table[["type", "nNode", "nPerson"]].assign(**_spread(table, options))
    table = _with_percent(table, result, options)

    panels = [table[table["type"] == name] for name in names] if options.per_node else [table]
    sheet = Sheet(options, (400, 240 if len(panels) == 1 else 150), count=len(panels), columns=1)
    for ax, name, part in zip(sheet.axes, names, panels, strict=False):
        key = _draw_series(ax, part, kind, options)
        across = f"Sampled {'nodes' if result.type == 'node' else 'cases'}" if ax is sheet.axes[-1] else ""
        if options.per_node:
            sheet.name_axes(ax, across, f"Rank of {in_words(name).lower()}" if options.rank else in_words(name))
        else:
            sheet.name_axes(ax, across, "Average correlation with original sample")
            key.append((f"r = {CS_CORRELATION}", _frame_correlations(ax, part)))
    key += _spread_key(kind, options)
    if options.legend or (options.legend is None and len(key) <= MOST_IN_LEGEND + 1):
        sheet.legend([handle for _, handle in key], [name for name, _ in key], options.legend_columns)
    return sheet.finish(table.drop(columns="item", errors="ignore"))


def _varying(result: Bootstrap, names: list[str], graph: str) -> list[str]:
    reasons = {name: why_undefined(result.measures(name, graph)[0].values[0]) for name in names}
    problems = [f"{name} cannot be correlated, as {reason}" for name, reason in reasons.items() if reason]
    if len(problems) == len(names):
        raise InputError(f"There is nothing to draw: {'; '.join(problems)}. perNode=True shows the values themselves.")
    if problems:
        caution(f"Left out of the plot: {'; '.join(problems)}.")
    return [name for name, reason in reasons.items() if not reason]


def _spread(summary: pd.DataFrame, options: StabilityOptions) -> dict[str, pd.Series]:
    suffix = "_non0" if options.split_zeros else ""
    mean, deviation = summary[f"mean{suffix}"], summary[f"sd{suffix}"]
    if options.style == "SE":
        return {"mean": mean, "lower": mean - 2 * deviation, "upper": mean + 2 * deviation}
    return {"mean": mean, "lower": summary[f"q2.5{suffix}"], "upper": summary[f"q97.5{suffix}"]}


def _per_item(result: Bootstrap, name: str, graph: str, options: StabilityOptions) -> pd.DataFrame:
    """Each item's own values, starting from the whole sample."""
    original = result.measures(name, graph)[0]
    items, values = pd.DataFrame(item_columns(original, result.sample.labels)), Values.of(original, options.rank)
    if items["id"].duplicated().any():
        raise InputError("Two edges share a name, since a label holds '--' or '->'. Rename those nodes.")
    whole = items[["type", "id"]].assign(nNode=result.sample.nNode, nPerson=result.sample.nPerson)
    whole = whole.assign(**dict.fromkeys(["mean", "lower", "upper"], values.middle[0]))
    summary = result.summary(graph, name, perNode=True, rank=options.rank)
    table = pd.concat([whole, summary[["type", "id", "nNode", "nPerson"]].assign(**_spread(summary, options))])
    table = table.assign(item=pd.Index(items["id"]).get_indexer(table["id"]))
    return table[in_subset(items, options.subset)[table["item"]]].sort_values("item", kind="stable")


def _with_percent(table: pd.DataFrame, result: Bootstrap, options: StabilityOptions) -> pd.DataFrame:
    size = "nNode" if result.type == "node" else "nPerson"
    table = table.assign(percent=100 * table[size] / getattr(result.sample, size))
    table = table[table["percent"].between(*options.percent_range) & table["mean"].notna()]
    if table.empty:
        raise InputError("There is nothing to draw: no level within subsetRange has a value. Widen subsetRange.")
    return table


def _draw_series(ax: Axes, table: pd.DataFrame, kind: str, options: StabilityOptions) -> list[tuple[str, Any]]:
    series, key = table.groupby("id" if options.per_node else "type", sort=False), []
    dodge = np.diff(np.unique(table["percent"])).min(initial=10) * 0.4 * (kind == "interval")
    for k, (name, part) in enumerate(series):
        part, style = part.sort_values("percent"), series_style(k)
        x = part["percent"] - dodge * ((k + 0.5) / len(series) - 0.5)
        mean, lower, upper = (finite(part[column]) for column in ("mean", "lower", "upper"))
        if kind == "interval":
            ax.vlines(x, lower, upper, color=style["color"], linewidth=0.8)
        elif options.shows_area:
            ax.fill_between(x, lower, upper, color=style["color"], alpha=options.area_alpha, linewidth=0)
        (line,) = ax.plot(x, mean, linewidth=options.line_width, markersize=4, markeredgewidth=0, **style)
        key.append((name if options.per_node else in_words(name), line))
    style_panel(ax)
    ax.xaxis.set_inverted(True)
    ax.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))
    ax.xaxis.set_major_formatter(PercentFormatter(decimals=0))
    ax.tick_params(labelleft=options.labels is not False)
    return key


def _spread_key(kind: str, options: StabilityOptions) -> list[tuple[str, Any]]:
    name = "±2 standard deviations" if options.style == "SE" else "95% of replicates"
    if kind == "interval":
        return [(name, Line2D([], [], color=GREY, marker="|", markersize=8, linestyle="none"))]
    return [(name, Patch(color=GREY, alpha=2 * min(options.area_alpha, 0.5), linewidth=0))] * options.shows_area


def _frame_correlations(ax: Axes, table: pd.DataFrame) -> Line2D:
    lowest = np.nanmin(table[["mean", "lower"]].to_numpy(), initial=0)
    ax.set_ylim(max(lowest, -1) - 0.03, 1.03)
    return ax.axhline(CS_CORRELATION, color=GREY, linewidth=0.8, linestyle="--", zorder=1)
