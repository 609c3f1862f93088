"""Drawings that scale as a whole, text and lines too, to whatever Axes they are put in. Lengths are in points."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import Collection, PatchCollection
from matplotlib.patches import Patch
from matplotlib.text import Text

from pybootnet.plots.sheet import INCH
from pybootnet.plots.text import PLAIN

PADDING = 3


class Rescaler(Artist):
    """Draws nothing, but comes first, and scales fonts and line widths to the size that its Axes then has."""

    zorder = -1

    def __init__(self) -> None:
        super().__init__()
        self.set_in_layout(False)
        self.collections: list[tuple[Collection, np.ndarray]] = []
        self.texts: list[tuple[Text, float]] = []
        self.scale = 1.0

    def fitting_scale(self, points_per_unit: np.ndarray) -> float:
        """The scale for the length of a data unit across and down."""
        raise NotImplementedError

    def draw(self, renderer: Any) -> None:
        ax: Any = self.axes
        scale = round(self.fitting_scale(np.abs(ax.bbox.size / ax.viewLim.size) * INCH / ax.figure.dpi), 3)
        if scale != self.scale:
            self.scale = scale
            for collection, widths in self.collections:
                collection.set_linewidth((widths * scale).tolist())
            for text, size in self.texts:
                text.set_fontsize(size * scale)


class Scene(Rescaler):
    """Collects artists, later ones on top."""

    def __init__(self) -> None:
        super().__init__()
        self.low, self.high = np.full(2, np.inf), np.full(2, -np.inf)

    @property
    def size(self) -> tuple[float, float]:
        width, height = self.high - self.low + 2 * PADDING
        return width, height

    def include(self, points: Any, reach: Any = 0) -> None:
        """Widen the scene to hold complex points, and what is within reach of them."""
        for axis, values in enumerate([np.real(points), np.imag(points)]):
            self.low[axis] = np.min(values - reach, initial=self.low[axis])
            self.high[axis] = np.max(values + reach, initial=self.high[axis])

    def add(self, collection: Collection) -> None:
        self.collections.append((collection, np.array(collection.get_linewidth(), float)))

    def shapes(self, patches: Sequence[Patch], fill: Any, border: str = "none", width: float = 0) -> None:
        if patches:
            self.add(PatchCollection(patches, facecolors=fill, edgecolors=border, linewidths=width))

    def text(self, point: complex, text: str, size: float, **style: Any) -> None:
        style = {"ha": "center", "va": "center" if "\n" in text else "center_baseline", "linespacing": 1.05} | style
        if text:
            self.texts.append((Text(point.real, point.imag, text, size=size, **style, **PLAIN), size))

    def put_in(self, ax: Axes) -> None:
        ax.set_axis_off()
        for collection, _ in self.collections:
            collection.set_zorder(1)
            ax.add_collection(collection, autolim=False)
        for text, _ in self.texts:
            ax.add_artist(text).set(in_layout=False, clip_on=False)
        ax.add_artist(self)
        (left, bottom), (right, top) = self.low - PADDING, self.high + PADDING
        ax.set(xlim=(left, right), ylim=(bottom, top), aspect="equal")

    def fitting_scale(self, points_per_unit: np.ndarray) -> float:
        return points_per_unit[0]
