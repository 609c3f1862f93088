"""Box plots of a simulation study, with the arguments of R's plot.netSimulator."""

import re
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from pybootnet.errors import InputError, caution, check_choice, check_number, listing
from pybootnet.options import as_list, number, option
from pybootnet.plots.arguments import PlotOptions, check_text
from pybootnet.plots.palette import INK, SKY, fills
from pybootnet.plots.sheet import Figure, Sheet, style_panel
from pybootnet.plots.text import FONT, LINE, PLAIN, TITLE_FONT, in_words, one_line, widest, wrapped

SHOWN = {
    "netSimulator": ["sensitivity", "specificity", "correlation"],
    "replicationSimulator": ["correlation", "jaccard", "replicatedEdges", "replicatedZeroes"],
}
NO_FACET = "."


def _check_limits(name: str, value: Any) -> tuple[float, float]:
    ends = [check_number(name, end) for end in as_list(value)]
    if len(ends) != 2 or ends[0] >= ends[1]:
        raise InputError(f"{name} must be a lower and a higher number, such as (0, 1).")
    return ends[0], ends[1]


@dataclass(frozen=True, eq=False)
class SimulationOptions(PlotOptions):
    x: str = option("xvar", "nCases", lambda name, value: re.sub(r"^factor\((.*)\)$", r"\1", check_text(name, value)))
    measures: Any = option("yvar", None)
    across: str = option("xfacet", "measure", check_text)
    down: str = option("yfacet", NO_FACET, check_text)
    colour_by: str | None = option("color", None, check_text)
    limits: tuple[float, float] | None = option("ylim", None, _check_limits)
    x_title: str | None = option("xlab", None, check_text)
    y_title: str | None = option("ylab", None, check_text)
    outlier_size: float = number("outlier_size", 0.5, 0)
    line_width: float = number("boxplot_lwd", 0.5, 0)


def plot_simulation(table: pd.DataFrame, kind: str, **arguments: Any) -> Figure:
    """Draw the table of a "netSimulator" or "replicationSimulator" study."""
    options = SimulationOptions.parse(arguments, f"the plot of {kind}")
    measures = as_list(SHOWN[kind] if options.measures is None else options.measures)
    long, colour_by = _long_table(table, measures, options)
    factors = {name: _levels(long, name) for name in (options.x, options.across, options.down, colour_by)}
    steps, shades = factors[options.x], factors[colour_by]
    panels = list(product(factors[options.down].items(), factors[options.across].items()))
    width = max(110, 300 / len(factors[options.across]), len(steps) * max(2 * FONT, 9 * len(shades)))
    label_width = widest(steps)
    margin = (34, 62 + label_width * (label_width + 4 > width / len(steps)))
    columns = len(factors[options.across])
    sheet = Sheet(options, (width, 170), count=len(panels), columns=columns, margin=margin, edge=(16, 0))
    colours = [SKY] if len(shades) == 1 else fills(len(shades))
    x_title = "Number of cases" if options.x == "nCases" else options.x
    y_title = "" if "measure" in (options.across, options.down) else "; ".join(map(in_words, measures))
    for k, (ax, ((row, in_row), (column, in_column))) in enumerate(zip(sheet.axes, panels, strict=True)):
        for shade, in_shade in enumerate(shades.values()):
            boxes = [long["value"][in_row & in_column & in_shade & at].dropna() for at in steps.values()]
            _draw_boxes(ax, boxes, shade, colours, options)
        style_panel(ax, "y")
        is_crowded = label_width + 4 > sheet.panel[0] / len(steps)
        ax.set_xticks(range(len(steps)), list(steps), rotation=90 * is_crowded, **PLAIN)
        ax.set(xlim=(-0.5, len(steps) - 0.5), ylim=options.limits or _limits(long["value"]))
        sheet.name_axes(
            ax,
            (x_title if options.x_title is None else options.x_title) * (k + columns >= len(panels)),
            (y_title if options.y_title is None else options.y_title) * (k % columns == 0),
        )
        headings = [_heading(options.across, column), _heading(options.down, row)]
        heading = wrapped(", ".join(filter(None, headings)), sheet.panel[0])
        ax.set_title(heading, fontsize=TITLE_FONT, pad=FONT / LINE, **PLAIN)
    if len(shades) > 1:
        sheet.legend(
            [Patch(facecolor=fill, edgecolor=INK, lw=0.5) for fill in colours],
            [_heading(colour_by, name) for name in shades],
        )
    return sheet.finish(long)


def _long_table(table: pd.DataFrame, measures: list[str], options: SimulationOptions) -> tuple[pd.DataFrame, str]:
    """One row for each repetition and measure, and the column to colour by."""
    numeric = list(table.select_dtypes(["number", "bool"]).columns)
    for name in measures or [""]:
        check_choice("yvar", name, numeric)
    known = ["measure", *table.columns.drop(measures)]
    used = [check_choice("xvar", options.x, known)]
    for argument, column in {"xfacet": options.across, "yfacet": options.down, "color": options.colour_by}.items():
        used += [] if column in (None, NO_FACET) else [check_choice(argument, column, known)]
    conditions = list(table.columns[: table.columns.get_loc("rep")])
    pooled = [name for name in conditions if name not in used and table[name].astype(str).nunique() > 1]
    pooled += ["measure"] if len(measures) > 1 and "measure" not in used else []
    colour_by = options.colour_by or (pooled.pop(0) if pooled else NO_FACET)
    if pooled:
        caution(f"Each box pools the levels of {listing(pooled)}. Tell them apart with yfacet, xfacet or color.")
    kept = [name for name in dict.fromkeys([*conditions, *used, "rep"]) if name not in ("measure", *measures)]
    long = table.melt(kept, measures, var_name="measure").astype({"value": float})
    if long["value"].isna().all():
        raise InputError(f"There is nothing to draw: no repetition has a value for {listing(measures)}.")
    return long, colour_by


def _levels(long: pd.DataFrame, name: str) -> dict[str, np.ndarray]:
    """The rows at each level of a column: numbers in rising order, anything else as it comes."""
    if name == NO_FACET:
        return {"": np.ones(len(long), bool)}
    texts = long[name].map(lambda level: f"{level:.12g}" if isinstance(level, float) else one_line(level))
    order = long[name].argsort(kind="stable") if pd.api.types.is_numeric_dtype(long[name]) else range(len(long))
    return {level: (texts == level).to_numpy() for level in texts.iloc[order].unique()}


def _heading(name: str, level: str) -> str:
    return "" if name == NO_FACET else in_words(level) if name == "measure" else f"{name} = {level}"


def _limits(values: pd.Series) -> tuple[float, float]:
    """From 0 to 1, or wider where a value would be cut off."""
    values = values[np.isfinite(values)]
    low, high = min(0, values.min()), max(1, values.max())
    return low - 0.03 * (high - low), high + 0.03 * (high - low)


def _draw_boxes(ax: Axes, boxes: list[pd.Series], shade: int, colours: list[str], options: SimulationOptions) -> None:
    slot, line = 0.76 / len(colours), {"color": INK, "linewidth": 1.4 * options.line_width}
    ax.boxplot(
        [box.to_numpy() for box in boxes],
        positions=np.arange(len(boxes)) + slot * (shade - (len(colours) - 1) / 2),
        widths=0.85 * slot,
        patch_artist=True,
        showcaps=False,
        manage_ticks=False,
        boxprops={"facecolor": colours[shade], "edgecolor": INK, "linewidth": line["linewidth"]},
        whiskerprops=line,
        medianprops=line | {"linewidth": 2.4 * options.line_width, "solid_capstyle": "butt"},
        flierprops={"marker": "o", "markersize": 4 * options.outlier_size, "mfc": INK, "mew": 0},
    )
