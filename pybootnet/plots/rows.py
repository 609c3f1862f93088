"""Panels with one row for each node or edge, sized so that the rows' labels never touch."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.text import Text

from pybootnet.errors import InputError
from pybootnet.plots.palette import PALE
from pybootnet.plots.scene import Rescaler
from pybootnet.plots.sheet import number_x_axis, size_of, style_panel
from pybootnet.plots.text import FONT, LINE, PLAIN, one_line, widest

SMALLEST_FONT = 4.0
PAGE = 620
SHORTEST, UNLABELLED = 130, 400
LABELLED_BY_DEFAULT, MOST_LABELLED = 200, 600


class _RowFitter(Rescaler):
    def __init__(self, texts: Sequence[Text], pitch: float, is_matrix: bool) -> None:
        super().__init__()
        self.texts = [(text, float(text.get_fontsize())) for text in texts]
        self.pitch, self.is_matrix = pitch, is_matrix

    def fitting_scale(self, points_per_unit: np.ndarray) -> float:
        return min(1, (points_per_unit.min() if self.is_matrix else points_per_unit[1]) / self.pitch)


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
            raise InputError(
                f"{count} rows cannot be labelled; at most {most} fit. {remedy}, or leave labels and prop0 out."
            )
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

    def label(self, ax: Any, names: Sequence[str], scale: float = 1) -> None:
        """Name the rows of an Axes, or of a secondary axis beside one."""
        ax.tick_params(axis="y", length=0, pad=3, labelsize=self.font * scale)
        if self.is_labelled:
            ax.set_yticks(range(self.count), [one_line(name) for name in names], **PLAIN)
            self.keep_apart(ax, ax.get_yticklabels(), self.font * LINE)
        else:
            ax.set_yticks([])

    def keep_apart(self, ax: Any, texts: Sequence[Text], pitch: float, is_matrix: bool = False) -> None:
        """Shrink texts if their rows end up closer than `pitch`, as when the user makes the figure smaller."""
        ax.add_artist(_RowFitter(texts, pitch, is_matrix))

    def prepare(self, ax: Axes, width: float, names: Sequence[str] | None) -> None:
        """Rows from the bottom up, against a numeric x axis. A panel beside a labelled one needs no `names`."""
        style_panel(ax, "x")
        number_x_axis(ax, width)
        ends = 0.5 if self.is_labelled else max(0.5, 0.01 * self.count)
        ax.set_ylim(-ends, self.count - 1 + ends)
        if names is None:
            ax.set_yticks([])
        else:
            self.label(ax, names)
        if self.is_labelled:
            ax.hlines(range(self.count), 0, 1, transform=ax.get_yaxis_transform(), color=PALE, lw=0.4, zorder=0)


def height_of(ax: Axes | None) -> float | None:
    return None if ax is None else float(size_of(ax)[1])
