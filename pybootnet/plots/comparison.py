"""The permutation distributions of a network comparison test."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from pybootnet.errors import InputError, check_choice
from pybootnet.options import count, option
from pybootnet.plots.arguments import PlotOptions, in_subset
from pybootnet.plots.palette import SKY, VERMILION
from pybootnet.plots.sheet import Figure, Sheet, number_x_axis, style_panel
from pybootnet.plots.text import FONT, PLAIN, in_words, widest, wrapped
from pybootnet.results.comparison import Comparison

MOST_PANELS = 24
PANEL, SMALL_PANEL = (300, 180), (120, 75)
OBSERVED: dict[str, Any] = {"color": VERMILION, "linewidth": 1.5}


@dataclass(frozen=True, eq=False)
class ComparisonOptions(PlotOptions):
    subset: Any = option("subset", None)
    bins: int = count("bins", 20)


def plot_comparison(result: Comparison, what: str = "strength", **arguments: Any) -> Figure:
    """A histogram of the permuted differences for each test of one kind, with a line at the observed one."""
    options = ComparisonOptions.parse(arguments, "the plot of NCT()")
    if check_choice("what", what, ("strength", "network", "edge", "centrality")) not in result.permuted:
        switch = "test_edges" if what == "edge" else "test_centrality"
        raise InputError(f"what={what!r} was not tested. Run NCT() with {switch}=True.")
    tests = _chosen_tests(result, what, options.subset)
    permuted = np.abs(result.permuted[what]).reshape(len(result.nwinv_perm), -1)
    width, height = PANEL if len(tests) == 1 else SMALL_PANEL
    width = max(width, int(widest(" ".join(tests["heading"]).split())))
    sheet = Sheet(options, (width, height), count=len(tests), columns=4, margin=(35, 55), edge=(15, 15))
    for k, (ax, test) in enumerate(zip(sheet.axes, tests.itertuples(), strict=True)):
        _draw_test(ax, permuted[:, test.Index], abs(test.statistic), options.bins)
        number_x_axis(ax, sheet.panel[0])
        verdict = "not defined" if np.isnan(test.p) else f"p = {test.p:.3g}"
        heading = f"{wrapped(test.heading, sheet.panel[0], FONT)}\n{verdict}"
        ax.text(0.5, 1.03, heading, fontsize=FONT, ha="center", va="bottom", transform=ax.transAxes, **PLAIN)
        is_lowest, is_leftmost = k + sheet.columns >= len(tests), k % sheet.columns == 0
        sheet.name_axes(ax, "Absolute difference" * is_lowest, "Permutations" * is_leftmost)
    if sheet.is_own:
        sheet.legend([Patch(color=SKY), Line2D([], [], **OBSERVED)], ["Permuted", "Observed"])
    return sheet.finish(tests.drop(columns="heading"))


def _chosen_tests(result: Comparison, what: str, subset: Any) -> pd.DataFrame:
    """The summary's rows, indexed by their column among the permuted values."""
    tests = result.summary().query("test == @what").reset_index(drop=True)
    if what == "edge":
        ends, headings = result.edges, list(tests["id"])
    elif what == "centrality":
        ends = [(node, name) for name in result.centralities for node in result.nodes]
        headings = [f"{in_words(name)}: {node}" for node, name in ends]
    elif subset is None:
        return tests.assign(heading=tests["id"].str.capitalize())
    else:
        raise InputError(f"subset does not apply to what={what!r}, which is one test. Leave it out.")
    items = pd.DataFrame(ends, columns=["node1", "node2"]).assign(id=tests["id"])
    tests = tests.assign(heading=headings)[in_subset(items, subset)]
    if len(tests) > MOST_PANELS:
        raise InputError(
            f"{len(tests)} tests are too many for one figure, which holds {MOST_PANELS}. Choose with subset=, "
            "for example the ids with the lowest p in .summary()."
        )
    return tests


def _draw_test(ax: Axes, permuted: np.ndarray, observed: float, bins: int) -> None:
    permuted = permuted[~np.isnan(permuted)]
    largest = np.nanmax([*permuted, observed, 0]) or 1
    ax.hist(permuted, bins, range=(0, largest), color=SKY, edgecolor="white", linewidth=0.4)
    ax.axvline(observed, **OBSERVED)
    ax.set_xlim(-0.03 * largest, 1.03 * largest)
    ax.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10], integer=True))
    style_panel(ax, "y")
