"""The matrix of bootstrapped difference tests between edges, or between nodes."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.patches import Patch, PathPatch
from matplotlib.path import Path
from matplotlib.transforms import offset_copy

from pybootnet.errors import InputError, tell
from pybootnet.options import flag, number
from pybootnet.plots.arguments import automatic, in_subset
from pybootnet.plots.items import OrderOptions, bottom_up, noun_for
from pybootnet.plots.palette import BLUE, INK, VERMILION, faded, readable_on
from pybootnet.plots.rows import Rows
from pybootnet.plots.sheet import Figure, Sheet, size_of
from pybootnet.plots.text import FONT, PLAIN, in_words, one_line, text_width, widest
from pybootnet.results.bootstrap import Bootstrap
from pybootnet.results.tables import item_columns
from pybootnet.statistics.intervals import attained_level, difference_intervals, mean_and_variance

QUANTILE_RULE = 7
"""As in R's plot; `differenceTest` uses type 6."""
MOST_ITEMS = 2000
UNDECIDED = "#D4D4D4"
LEGIBLE = 5.0


@dataclass(frozen=True, eq=False)
class DifferenceOptions(OrderOptions):
    alpha: float = number("alpha", 0.05, 0, 1, exclusive=True)
    only_non_zero: bool = flag("onlyNonZero")
    show_values: bool | None = automatic("differenceShowValue")
    colour_edges: bool = flag("differenceEdgeColor", True)


def plot_differences(result: Bootstrap, names: list[str], graph: str, arguments: Mapping[str, Any]) -> Figure:
    options, noun = DifferenceOptions.parse(arguments, "the difference plot"), noun_for(names)
    options.check_panels(names)
    items = _items(result, names, graph, options)
    columns, ids = items.index.to_numpy(), items["id"].tolist()
    shows_values = noun == "nodes" if options.show_values is None else options.show_values
    available = None if options.ax is None else float(size_of(options.ax).min())
    rows = Rows.plan(len(ids), options.labels, available, roomy=19 if shows_values else 14)
    level = attained_level(options.alpha, result.nBoots, QUANTILE_RULE)
    tell(options.verbose, f"With {result.nBoots} replicates, the significance level is about {level:.2g}.")

    room, side = rows.room_for(ids), max(rows.length, 200)
    rows = rows if available else Rows(rows.count, side, rows.is_labelled)
    margin = (room + 6 + 36 * (shows_values and rows.pitch < 13), room + 18)
    sheet, tables = Sheet(options, (side, side), count=len(names), columns=2, margin=margin), []
    for ax, name in zip(sheet.axes, names, strict=True):
        sample, resampled = (measure.values[:, columns] for measure in result.measures(name, graph))
        tables.append(_tests(name, ids, resampled, options.alpha))
        diagonal = ["white"] * len(ids)
        if name == "edge" and options.colour_edges:
            diagonal = _edge_colours(sample[0], np.abs(result.measures(name, graph)[0].values).max())
        _draw_matrix(ax, tables[-1]["significant"].to_numpy(), diagonal, rows)
        _label_matrix(ax, ids, rows)
        sheet.name_axes(ax, in_words(name), "" if rows.is_labelled else f"{len(ids)} {noun}")
        if shows_values:
            _show_values(ax, sample[0], diagonal, rows, options)
        rows.keep_apart(ax, ax.texts, rows.pitch, is_matrix=True)
        # The sheet's own panels are near enough square, and a fixed aspect would unsettle their layout.
        ax.set_aspect("auto" if sheet.is_own else "equal")
    if options.legend is not False:
        handles = [Patch(color=INK, linewidth=0), Patch(color=UNDECIDED, linewidth=0)]
        sheet.legend(
            handles, [f"Significant difference (\N{GREEK SMALL LETTER ALPHA} = {options.alpha:g})", "Not significant"]
        )
    return sheet.finish(pd.concat(tables))


def _items(result: Bootstrap, names: list[str], graph: str, options: DifferenceOptions) -> pd.DataFrame:
    """The rows from the bottom up, indexed by their column in a measure."""
    if options.only_non_zero and names != ["edge"]:
        raise InputError("onlyNonZero applies to statistics='edge'. Leave it out.")
    original, resampled = result.measures(names[0], graph)
    items = pd.DataFrame(item_columns(original, result.sample.labels))
    items = items.assign(sample=original.values[0], mean=mean_and_variance(resampled.values)[0])
    items = items[in_subset(items, options.subset) & ((items["sample"] != 0) | (not options.only_non_zero))]
    if len(items) < 2:
        causes = {"onlyNonZero": options.only_non_zero, "subset": options.subset is not None}
        remedy = "".join(f" Try without {name}." for name, is_given in causes.items() if is_given)
        raise InputError(f"There is nothing to draw: a difference needs two items, not {len(items)}.{remedy}")
    if len(items) > MOST_ITEMS:
        raise InputError(
            f"A difference plot compares at most {MOST_ITEMS} items, not {len(items)}. Use onlyNonZero=True or subset."
        )
    return items.iloc[bottom_up(items, options)]


def _tests(name: str, ids: list[str], values: np.ndarray, alpha: float) -> pd.DataFrame:
    """Each pair once, with the columns of `differenceTest`."""
    first, second = np.triu_indices(len(ids), 1)
    lower, upper = difference_intervals(values, first, second, alpha, QUANTILE_RULE)
    labels = pd.Index(ids).array
    columns = {"id1": labels.take(first), "id2": labels.take(second), "measure": name, "lower": lower, "upper": upper}
    return pd.DataFrame(columns | {"significant": (lower > 0) | (upper < 0)})


def _edge_colours(weights: np.ndarray, largest: float) -> Any:
    colours = faded(np.where(weights < 0, VERMILION, BLUE), np.abs(weights) / (largest or 1))
    return np.where(weights[:, None] == 0, 1.0, colours)


def _rectangles(left: np.ndarray, right: np.ndarray, row: np.ndarray) -> np.ndarray:
    """The corners of runs of cells, which end just before `right`."""
    return np.stack([np.stack([left, right, right, left], 1), np.stack([row, row, row + 1, row + 1], 1)], 2) - 0.5


def _draw_matrix(ax: Axes, significant: np.ndarray, diagonal: Any, rows: Rows) -> None:
    """Runs of dark cells make one path, which is quick to draw and stays sharp in a PDF."""
    count, cells = rows.count, np.arange(rows.count)
    dark = np.zeros((count, count), np.int8)
    dark[np.triu_indices(count, 1)] = significant
    steps = np.diff(dark + dark.T, axis=1, prepend=0, append=0)
    (row, left), right = np.nonzero(steps == 1), np.nonzero(steps == -1)[1]
    ax.set(xlim=(-0.5, count - 0.5), ylim=(-0.5, count - 0.5), facecolor=UNDECIDED)
    runs = Path.make_compound_path_from_polys(_rectangles(left, right, row))
    ax.add_artist(PathPatch(runs, facecolor=INK, linewidth=0, in_layout=False))
    ax.add_collection(PolyCollection(list(_rectangles(cells, cells + 1, cells)), facecolors=diagonal, linewidths=0))
    if rows.pitch > 3:
        for lines in (ax.hlines, ax.vlines):
            lines(cells[1:] - 0.5, -0.5, count - 0.5, color="white", linewidth=min(0.6, rows.pitch / 16), snap=False)
    ax.spines[:].set_visible(False)
    ax.grid(False)


def _label_matrix(ax: Axes, ids: list[str], rows: Rows) -> None:
    """Plain texts, of which the layout measures only the widest: hundreds of ticks would double the time to draw."""
    ax.set(xticks=[], yticks=[])
    if not rows.is_labelled:
        return
    names = [one_line(name) for name in ids]
    widths, pad = [text_width(name, rows.font) for name in names], 3
    style = {"size": rows.font, "ha": "right", "va": "center", "rotation_mode": "anchor", **PLAIN}
    figure = ax.figure.figure
    left = offset_copy(ax.get_yaxis_transform(), figure, x=-pad, units="points")
    below = offset_copy(ax.get_xaxis_transform(), figure, y=-pad, units="points")
    for k, name in enumerate(names):
        ax.text(0, k, name, transform=left, in_layout=k == np.argmax(widths), **style)
        ax.text(k, 0, name, transform=below, rotation=90, in_layout=False, **style)
    ax.xaxis.labelpad = max(widths) + 2 * pad


def _show_values(ax: Axes, values: np.ndarray, backgrounds: Any, rows: Rows, options: DifferenceOptions) -> None:
    """On the diagonal, or beside the matrix where its cells are too small."""
    digits = int(np.clip(2 - np.log10(np.abs(values).max(initial=0, where=np.isfinite(values)) or 1) // 1, 0, 12))
    digits = 0 if np.array_equal(values, values.round()) else min(digits, max(2, digits - 1))
    texts = [f"{value:.{digits}f}".replace("-", "\N{MINUS SIGN}") for value in values]
    size = min(FONT, 0.9 * rows.pitch / widest(texts, 1), rows.font)
    if size >= LEGIBLE:
        for k, (text, colour) in enumerate(zip(texts, readable_on(backgrounds), strict=True)):
            ax.text(k, k, text, size=size, color=colour, ha="center", va="center_baseline", in_layout=False)
    elif rows.is_labelled:
        side = ax.secondary_yaxis("right")
        rows.label(side, texts)
        side.spines[:].set_visible(False)
    elif options.show_values:
        raise InputError("differenceShowValue needs room for a label in each row. Use labels=True, or show fewer.")
