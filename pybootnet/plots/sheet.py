"""The figure that plots return, and its panels. Lengths are in points.

Nothing here goes through pyplot, so figures need no display, can be made in any thread, and are freed like any
other object.
"""

import io
import math
import threading
from collections.abc import Sequence
from typing import Any

import matplotlib
import matplotlib.figure
import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.ticker import MaxNLocator

from pybootnet.errors import InputError
from pybootnet.plots.arguments import PlotOptions
from pybootnet.plots.palette import GREY, PALE
from pybootnet.plots.text import FONT, LINE, PLAIN, TITLE_FONT, one_line, text_width, widest, wrapped

INCH = 72
SCREEN_DPI = 120
PRINT_DPI, LEAST_DPI, PRINT_PIXELS = 300, 150, 2400
GAP = 10
LEGEND_HANDLE = 4 * FONT
# Journals refuse matplotlib's default Type 3 fonts. The setting is global, hence the lock.
_TRUE_TYPE: Any = {"pdf.fonttype": 42, "ps.fonttype": 42}
_SAVING = threading.RLock()


class Figure(matplotlib.figure.Figure):
    """A matplotlib Figure with the numbers behind it as `table`."""

    table: pd.DataFrame

    def savefig(self, fname: Any, **arguments: Any) -> None:
        """Save with embedded TrueType fonts, by default at 300 dpi for the width of a printed page."""
        arguments.setdefault("dpi", round(np.clip(PRINT_PIXELS / self.get_figwidth(), LEAST_DPI, PRINT_DPI)))
        with _SAVING, matplotlib.rc_context(_TRUE_TYPE):
            super().savefig(fname, **arguments)

    def show(self, warn: bool = True) -> None:
        """Hand the figure to pyplot and show it."""
        from matplotlib import pyplot

        adopt: Any = lambda *_, **__: self  # noqa: E731
        pyplot.figure(FigureClass=adopt)
        pyplot.show()

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png", dpi=SCREEN_DPI)
        return image.getvalue()


def size_of(ax: Axes) -> np.ndarray:
    box = ax.get_position(original=True).transformed(ax.figure.transSubfigure)
    return np.array(box.size) * INCH / ax.figure.dpi


class Sheet:
    """Panels of a given size, on a new figure or in the user's own Axes.

    `margin` is the room for each panel's labels across and down; `edge` is room that is needed only once.
    """

    def __init__(
        self,
        options: PlotOptions,
        panel: tuple[float, float],
        *,
        count: int = 1,
        columns: int | None = None,
        margin: tuple[float, float] = (45, 40),
        edge: tuple[float, float] = (0, 0),
    ) -> None:
        self.title, self.is_own = options.title, options.ax is None
        self.columns = min(columns or count, count)
        self.figure: Any
        if options.ax is not None:
            if count > 1:
                raise InputError(f"ax holds one panel, but this plot has {count}. Ask for one, or leave ax out.")
            self.axes, self.figure, self.panel = [options.ax], options.ax.figure.figure, size_of(options.ax)
            return
        rows, self.panel = math.ceil(count / self.columns), np.array(panel, float)
        size = (self.panel + margin) * (self.columns, rows) + edge + GAP
        self.figure = Figure(tuple(size / INCH), dpi=SCREEN_DPI, layout="constrained")
        FigureCanvasAgg(self.figure)
        grid = self.figure.add_gridspec(rows, self.columns)
        self.axes = [self.figure.add_subplot(grid[k]) for k in range(count)]

    @property
    def width(self) -> float:
        return self.figure.get_figwidth() * INCH if self.is_own else self.panel[0]

    def name_axes(self, ax: Axes, x: str = "", y: str = "") -> None:
        ax.set_xlabel(wrapped(x, self.panel[0]), fontsize=TITLE_FONT, **PLAIN)
        ax.set_ylabel(wrapped(y, self.panel[1]), fontsize=TITLE_FONT, **PLAIN)

    def legend(self, handles: Sequence[Artist], names: Sequence[str], columns: int | None = None) -> None:
        """A legend above the panels, in as many columns as fit. The figure grows to hold it."""
        names = [one_line(name) for name in names]
        entry = widest(names) + LEGEND_HANDLE
        if columns is None:
            fits_one_row = sum(text_width(name) + LEGEND_HANDLE for name in names) <= self.width - GAP
            columns = len(names) if fits_one_row else max(1, int((self.width - GAP) // entry))
            needed = 0.0 if fits_one_row else entry + GAP
        else:
            needed = min(columns, len(names)) * entry + GAP
        style = {"ncols": columns, "fontsize": FONT, "frameon": False, "columnspacing": 1.3, "handletextpad": 0.5}
        # Names are set afterwards, as matplotlib hides those that start with an underscore.
        blanks = [" "] * len(names)
        if self.is_own:
            self._grow(max(needed - self.width, 0), math.ceil(len(names) / columns) * FONT * 1.6 + GAP)
            place = "outside lower center" if self.title else "outside upper center"
            legend = self.figure.legend(handles, blanks, loc=place, **style)
        else:
            legend = self.axes[0].legend(handles, blanks, loc="lower center", bbox_to_anchor=(0.5, 1), **style)
        for text, name in zip(legend.get_texts(), names, strict=True):
            text.update({"text": name, **PLAIN})

    def colour_bar(self, image: Any, name: str) -> None:
        height = min(self.panel[1], 160)
        bar = self.axes[0].figure.colorbar(
            image, ax=self.axes[0], shrink=height / self.panel[1], aspect=height / 9, pad=0.03
        )
        bar.set_label(name, fontsize=TITLE_FONT)
        bar.ax.tick_params(labelsize=FONT, length=2.5, width=0.6)
        bar.ax.ticklabel_format(useOffset=False, useMathText=False, style="plain")
        bar.ax.spines[:].set_linewidth(0.6)

    def finish(self, table: pd.DataFrame) -> Figure:
        if self.title:
            title = wrapped(self.title, self.width - GAP, 11)
            if self.is_own:
                self._grow(0, (title.count("\n") + 1) * 11 * LINE + GAP)
                self.figure.suptitle(title, fontsize=11, **PLAIN)
            else:
                legend = self.axes[0].get_legend()
                above = 0 if legend is None else legend.get_window_extent().height * INCH / self.figure.dpi
                self.axes[0].set_title(title, fontsize=11, pad=6 + above, **PLAIN)
        self.figure.table = table.reset_index(drop=True)
        return self.figure

    def _grow(self, across: float, down: float) -> None:
        self.figure.set_size_inches(self.figure.get_size_inches() + np.array([across, down]) / INCH)


def style_panel(ax: Axes, grid: Any = "both") -> None:
    """A thin frame and a pale grid."""
    ax.tick_params(labelsize=FONT, length=2.5, width=0.6, color=GREY)
    ax.spines[:].set(linewidth=0.6, edgecolor=GREY)
    ax.grid(False)
    ax.grid(True, axis=grid, color=PALE, linewidth=0.5)
    ax.set_axisbelow(True)


def number_x_axis(ax: Axes, width: float) -> None:
    """As many round numbers as fit across a panel."""
    ax.xaxis.set_major_locator(MaxNLocator(int(np.clip(width // 33, 3, 8)), steps=[1, 2, 5, 10]))
    ax.ticklabel_format(axis="x", useOffset=False, useMathText=False)
