"""Panels with one row for each node or edge, sized so that the rows' labels never touch."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis

from pybootnet.errors import InputError
from pybootnet.plots.palette import PALE
from pybootnet.plots.sheet import number_x_axis, size_of, style_panel
from pybootnet.plots.text import FONT, LINE, PLAIN, one_line, widest

SMALLEST_FONT = 4.0
PAGE = 620
SHORTEST, UNLABELLED = 130, 400
LABELLED_BY_DEFAULT, MOST_LABELLED = 200, 600


@dataclass(frozen=True)
class Rows:
    count: int
    length: float
    """Of all rows together, in points."""
    is_labelled: bool

    @classmethod
    def plan(cls, count: int, labelled: bool | None, available: float | None, roomy: float = 14) -> "Rows":
        """Fit rows into the `available` length, or choose one. With `labelled=None`, label them if that fits."""
        least = SMALLEST_FONT * LINE
        most = MOST_LABELLED if available is None else int(available / least)
        if labelled and count > most:
            remedy = "Show fewer" if available is None else "Make ax larger, show fewer"
            raise InputError(f"{count} rows cannot be labelled; at most {most} fit. {remedy}, or leave labels out.")
        if labelled is None:
            labelled = count <= min(most, LABELLED_BY_DEFAULT)
        if available is not None:
            return cls(count, available, labelled)
        length = max(SHORTEST, count * min(roomy, max(least, PAGE / count)))
        return cls(count, length if labelled else min(length, UNLABELLED), labelled)

    @property
    def pitch(self) -> float:
        return self.length / self.count

    @property
    def font(self) -> float:
        return min(FONT, self.pitch / LINE)

    @property
    def marker(self) -> float:
        return float(np.clip(0.5 * self.pitch, 1.5, 4))

    def room_for(self, names: Sequence[str]) -> float:
        return widest(map(one_line, names), self.font) + 6 if self.is_labelled else 14

    def label(self, axis: Axis, names: Sequence[str], rotation: float = 0) -> None:
        axis.set_tick_params(length=0, pad=3, labelsize=self.font)
        if self.is_labelled:
            axis.set_ticks(range(self.count), [one_line(name) for name in names], rotation=rotation, **PLAIN)
        else:
            axis.set_ticks([])

    def prepare(self, ax: Axes, width: float, names: Sequence[str] | None) -> None:
        """Rows from the bottom up, against a numeric x axis. A panel beside a labelled one needs no `names`."""
        style_panel(ax, "x")
        number_x_axis(ax, width)
        ends = 0.5 if self.is_labelled else max(0.5, 0.01 * self.count)
        ax.set_ylim(-ends, self.count - 1 + ends)
        if names is None:
            ax.set_yticks([])
        else:
            self.label(ax.yaxis, names)
        if self.is_labelled:
            ax.hlines(range(self.count), 0, 1, transform=ax.get_yaxis_transform(), color=PALE, lw=0.4, zorder=0)


def height_of(ax: Axes | None) -> float | None:
    return None if ax is None else float(size_of(ax)[1])
