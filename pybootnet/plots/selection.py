"""How a penalty, or a set of stable edges, was chosen."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from pybootnet.data.dataset import check_labels
from pybootnet.errors import InputError, check_count, listing
from pybootnet.options import number, option
from pybootnet.plots.arguments import PlotOptions
from pybootnet.plots.palette import BLUE, GREY, INK, VERMILION
from pybootnet.plots.sheet import Figure, Sheet, style_panel
from pybootnet.plots.text import FONT, LINE
from pybootnet.results.network import Network

PANEL = (330, 220)
LAMBDA, GAMMA = "\N{GREEK SMALL LETTER LAMDA}", "\N{GREEK SMALL LETTER GAMMA}"
SYMBOLS = {"lambda": LAMBDA, "lambda1": f"{LAMBDA}₁", "lambda2": f"{LAMBDA}₂", "mu1": "\N{GREEK SMALL LETTER MU}₁"}
CHOSEN: dict[str, Any] = {"marker": "o", "ms": 8, "mfc": "none", "mec": VERMILION, "mew": 1.6, "linestyle": "none"}


@dataclass(frozen=True, eq=False)
class PathOptions(PlotOptions):
    labels: Any = option("labels", None)
    population: Any = option("population", None)


@dataclass(frozen=True, eq=False)
class EbicOptions(PlotOptions):
    gamma: float | None = number("gamma", None, 0)


def plot_stability_paths(selection: Any, **arguments: Any) -> Figure:
    """Draw each edge's selection probability against the penalty (Meinshausen and Bühlmann 2010).

    Parameters
    ----------
    selection : a fitted GraphicalStabilitySelection
    labels : list, optional
        The variables' names in `figure.table`; by default the data's columns, or numbers from 0.
    population : int, optional
        One population of a joint fit, counted from 0. By default each has a panel.
    ax, title : optional

    Examples
    --------
    >>> import pybootnet as pb
    >>> selection = pb.GraphicalStabilitySelection(pb.GraphicalLasso(), [0.8, 0.6], n_bootstraps=20, random_state=0)
    >>> pb.plot_stability_paths(selection.fit(pb.example_data().dropna())).table.shape
    (132, 6)
    """
    options = PathOptions.parse(arguments, "plot_stability_paths")
    if not hasattr(selection, "selection_probabilities_"):
        raise InputError("plot_stability_paths() needs a fitted GraphicalStabilitySelection. Call its fit() first.")
    order, p = np.argsort(selection.lambdas_), selection.n_features_in_
    levels, shares = selection.lambdas_[order], selection.selection_probabilities_[order].reshape(len(order), -1, p, p)
    given = getattr(selection, "feature_names_in_", range(p)) if options.labels is None else options.labels
    labels, (first, second) = np.array(check_labels(given, p)), np.triu_indices(p, 1)
    populations = list(range(shares.shape[1]))
    if options.population is not None:
        populations = [check_count("population", options.population, 0, shares.shape[1] - 1)]
    panel = PANEL if len(populations) == 1 else (220, 170)
    sheet, tables = Sheet(options, panel, count=len(populations), columns=2), []
    for ax, k in zip(sheet.axes, populations, strict=True):
        paths = shares[:, k, first, second].T
        stable = paths.max(axis=1) >= selection.threshold
        key = _draw_paths(ax, levels, paths, stable, selection.threshold)
        sheet.name_axes(
            ax, f"Penalty {LAMBDA}", "Selection probability" + f" in population {k}" * (shares.shape[1] > 1)
        )
        edges = pd.DataFrame({"population": k, "node1": labels[first], "node2": labels[second], "stable": stable})
        steps = {"lambda": np.tile(levels, len(paths)), "probability": paths.ravel()}
        tables.append(edges.loc[edges.index.repeat(len(levels))].assign(**steps))
    sheet.legend(list(key.values()), list(key))
    return sheet.finish(pd.concat(tables))


def _draw_paths(
    ax: Axes, levels: np.ndarray, paths: np.ndarray, stable: np.ndarray, threshold: float
) -> dict[str, Any]:
    key = {}
    for name, chosen, colour, width in [("Other edges", ~stable, "#B0B0B0", 0.5), ("Stable edges", stable, BLUE, 0.9)]:
        lines = np.stack(np.broadcast_arrays(levels, paths[chosen]), axis=-1)
        ax.add_collection(LineCollection(list(lines), color=colour, linewidth=width, alpha=0.8))
        if len(levels) == 1:
            ax.plot(*lines[:, 0].T, "o", color=colour, markersize=3)
        key[name] = Line2D([], [], color=colour, linewidth=width)
    key = dict(reversed(key.items()))
    key[f"Threshold {threshold:g}"] = ax.axhline(threshold, color=VERMILION, linewidth=1, linestyle="--")
    _penalty_axis(ax, levels)
    ax.set_ylim(-0.03, 1.03)
    return key


def _penalty_axis(ax: Axes, levels: np.ndarray) -> None:
    """Logarithmic where the penalties span a factor of ten, and in plain numbers."""
    style_panel(ax)
    ax.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    if levels.min() > 0 and (decades := np.log10(levels.max() / levels.min())) >= 1:
        ax.set_xscale("log")
        ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if decades < 2.5 else (1,), numticks=7))
        ax.xaxis.set_minor_locator(NullLocator())
    ax.xaxis.set_major_formatter("{x:g}")
    ax.autoscale(axis="x")


def plot_ebic(result: Any, **arguments: Any) -> Figure:
    """Draw the extended BIC along a path of penalties, or over a grid of two, and mark the choice.

    Parameters
    ----------
    result : EBICglasso network, result of `ebic_path` or `joint_ebic_path`, or glasso_problem
        A glasso_problem must have run `model_selection`.
    gamma : float, optional
        For a glasso_problem: which of its eBICs to draw. By default the lowest whose minimum is the choice.
    ax, title : optional

    Examples
    --------
    >>> import pybootnet as pb
    >>> net = pb.estimateNetwork(pb.example_data(), default="EBICglasso", verbose=False)
    >>> int(pb.plot_ebic(net).table["chosen"].sum())
    1
    """
    options = EbicOptions.parse(arguments, "plot_ebic")
    if stats := getattr(result, "modelselect_stats", None):
        gamma = _gamma(stats, options.gamma)
        table, name = _grid_table(stats, gamma), f"eBIC ({GAMMA} = {gamma:g})"
    elif options.gamma is None:
        table, name = _path_table(result), "EBIC"
    else:
        raise InputError("gamma applies to a glasso_problem after model_selection(). Leave it out.")
    varied = [column for column in table.columns[:-2] if table[column].nunique() > 1] or [table.columns[0]]
    sheet = Sheet(options, PANEL, margin=(65 + 50 * (len(varied) > 1), 55))
    if len(varied) == 1:
        _draw_curve(sheet, table.sort_values(varied), varied[0], name)
    else:
        _draw_grid(sheet, table, varied[0], varied[1], name)
    sheet.legend([Line2D([], [], **CHOSEN)], ["Chosen"])
    return sheet.finish(table)


def _path_table(result: Any) -> pd.DataFrame:
    if isinstance(result, Network) and {"lambda", "ebic"} <= set(result.results):
        levels, scores = result.results["lambda"], result.results["ebic"]
    elif hasattr(result, "lambdas") and hasattr(result, "ebic"):
        levels, scores = result.lambdas, result.ebic
    else:
        raise InputError(
            "plot_ebic() needs an EBICglasso network, a result of ebic_path() or joint_ebic_path(), or a "
            "glasso_problem after model_selection()."
        )
    chosen = np.arange(len(levels)) == np.nanargmin(scores)
    return pd.DataFrame({"lambda": levels, "ebic": scores, "chosen": chosen})


def _gamma(stats: dict[str, Any], given: float | None) -> float:
    known = sorted(stats["BIC"])
    if given is None:
        chosen = _grid_table(stats, known[0])["chosen"]
        return next((gamma for gamma in known if chosen[np.nanargmin(stats["BIC"][gamma])]), known[0])
    if given not in known:
        raise InputError(f"gamma={given:g} was not computed. Choose from {listing(known)}, or select with it.")
    return given


def _grid_table(stats: dict[str, Any], gamma: float) -> pd.DataFrame:
    keys = {"lambda1": "L1", "lambda2": "L2"} if "L1" in stats else {"lambda1": "LAMBDA", "mu1": "MU"}
    table = pd.DataFrame({name: stats[key].ravel() for name, key in keys.items()})
    return table.assign(
        ebic=stats["BIC"][gamma].ravel(), chosen=(table == pd.Series(stats["BEST"])[list(keys)]).all(axis=1)
    )


def _draw_curve(sheet: Sheet, table: pd.DataFrame, penalty: str, name: str) -> None:
    ax, chosen = sheet.axes[0], table[table["chosen"]]
    ax.plot(table[penalty], table["ebic"], "o-", color=INK, linewidth=0.9, markersize=2.5, mew=0)
    ax.plot(chosen[penalty], chosen["ebic"], **CHOSEN)
    _penalty_axis(ax, table[penalty].to_numpy())
    ax.ticklabel_format(axis="y", style="plain", useOffset=False)
    sheet.name_axes(ax, f"Penalty {SYMBOLS[penalty]}", name)


def _draw_grid(sheet: Sheet, table: pd.DataFrame, across: str, down: str, name: str) -> None:
    ax, grid = sheet.axes[0], table.pivot_table("ebic", down, across, dropna=False)
    cells = np.ma.masked_invalid(grid.to_numpy())
    image = ax.pcolormesh(range(grid.shape[1]), range(len(grid)), cells, cmap="cividis_r", edgecolors="face", lw=0.2)
    chosen = table[table["chosen"]]
    ax.plot(grid.columns.get_indexer(chosen[across]), grid.index.get_indexer(chosen[down]), **CHOSEN)
    style_panel(ax)
    ax.grid(False)
    ax.set_facecolor(GREY)
    for axis, levels, length in [(ax.xaxis, grid.columns, sheet.panel[0]), (ax.yaxis, grid.index, sheet.panel[1])]:
        step = int(len(levels) * FONT * LINE // length) + 1
        axis.set_ticks(range(len(levels))[::step], [f"{level:.3g}" for level in levels[::step]])
    ax.tick_params(axis="x", labelrotation=90)
    sheet.name_axes(ax, f"Penalty {SYMBOLS[across]}", f"Penalty {SYMBOLS[down]}")
    sheet.colour_bar(image, name)
