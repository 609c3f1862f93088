"""The edges of a network plot: their widths, colours, curves, arrows and labels. Lengths are in points."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_hex

from pybootnet.errors import caution
from pybootnet.options import Options, choice, flag, number
from pybootnet.plots.arguments import automatic, colour
from pybootnet.plots.layouts import circle
from pybootnet.plots.palette import BLUE, GREY, INK, VERMILION, faded
from pybootnet.plots.scene import Scene
from pybootnet.plots.text import LINE, text_width

THEMES = {"colorblind": (BLUE, VERMILION), "classic": ("#009900", "#BF0000"), "gray": (INK, INK)}
THINNEST, POINTS_PER_ESIZE = 0.5, 0.65
PARALLEL_BEND, LOOP_OPENING = 0.28, 0.5
"""Angles in radians."""
ALONG = np.linspace(0, 1, 25)
BEZIER = np.array([(1 - ALONG) ** 3, 3 * ALONG * (1 - ALONG) ** 2, 3 * ALONG**2 * (1 - ALONG), ALONG**3])
FROM_THE_MIDDLE = np.argsort(np.abs(ALONG - 0.5), kind="stable")[:-4]


@dataclass(frozen=True, eq=False)
class EdgeOptions(Options):
    minimum: float = number("minimum", 0, 0)
    maximum: float | None = number("maximum", None, 0)
    cut: float = number("cut", 0, 0)
    widest: float | None = number("esize", None, 1)
    width_scale: float = number("edge_width", 1, 0, exclusive=True)
    fade: bool = flag("fade", True)
    theme: str = choice("theme", *THEMES)
    positive: str | None = colour("posCol", None)
    negative: str | None = colour("negCol", None)
    single_colour: str | None = colour("edge_color", None)
    dash_negative: bool | None = automatic("negDashed")
    loops: bool | None = automatic("diag")
    arrow_scale: float = number("asize", 1, 0, exclusive=True)
    edge_labels: bool = flag("edge_labels")
    edge_label_scale: float = number("edge_label_cex", 1, 0, exclusive=True)


class Edges:
    """The edges that are drawn, weakest first, so that strong ones lie on top."""

    def __init__(self, weights: np.ndarray, directed: bool, unsigned: np.ndarray, options: EdgeOptions) -> None:
        self.options, self.directed, count = options, directed, len(weights)
        shown = np.abs(weights) > options.minimum
        shown &= ~np.eye(count, dtype=bool) | (directed if options.loops is None else options.loops)
        first, second = np.nonzero(shown if directed else np.triu(shown))
        order = np.argsort(np.abs(weights[first, second]), kind="stable")
        self.first, self.second = first[order], second[order]
        self.weights = weights[self.first, self.second]
        self.bends = PARALLEL_BEND * (directed & shown[self.second, self.first])

        size = np.abs(self.weights)
        self.maximum = max(options.maximum or 0, options.cut, size.max(initial=0))
        # As in qgraph: below the cut only the colour shows an edge's weight, and above it only the width.
        has_cut = options.cut > options.minimum
        saturation = _share(size, options.minimum, options.cut if has_cut else self.maximum)
        thickness = _share(size, max(options.cut, options.minimum), self.maximum)
        widest = options.widest or (15 * np.exp(-count / 90) + 1) * (0.6 if directed else 1)
        self.widths = options.width_scale * (THINNEST + thickness * (POINTS_PER_ESIZE * widest - THINNEST))
        positive, negative = THEMES[options.theme]
        hues = np.where(self.weights < 0, options.negative or negative, options.positive or positive)
        hues = np.where(unsigned[self.first, self.second], GREY, hues)
        hues = np.full(len(size), options.single_colour) if options.single_colour else hues
        self.colours = faded(hues, saturation if options.fade else np.ones(len(size)))

    def table(self, labels: list[str]) -> pd.DataFrame:
        ends = {"node1": [labels[i] for i in self.first], "node2": [labels[j] for j in self.second]}
        looks = {"color": [to_hex(rgba) for rgba in self.colours], "width": self.widths}
        return pd.DataFrame(ends | {"weight": self.weights} | looks)[::-1]

    def draw(self, scene: Scene, centres: np.ndarray, radii: np.ndarray) -> None:
        if not len(self.weights):
            return
        paths, heads = self._geometry(centres, radii)
        dashed = self.options.theme == "gray" if self.options.dash_negative is None else self.options.dash_negative
        styles: Any = [(0, (2.5, 1.5)) if weight < 0 else "-" for weight in self.weights] if dashed else "-"
        is_straight = (self.bends == 0) & (self.first != self.second)
        lines = [line[[0, -1]] if straight else line for line, straight in zip(_xy(paths), is_straight, strict=True)]
        scene.add(LineCollection(lines, colors=self.colours, linewidths=self.widths, linestyles=styles))
        scene.include(paths, self.widths[:, None])
        if self.directed:
            scene.add(PolyCollection(list(_xy(heads)), facecolors=self.colours, linewidths=0))
            scene.include(heads)
        if self.options.edge_labels:
            self._label(scene, paths, centres, radii)

    def _geometry(self, centres: np.ndarray, radii: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each edge as a cubic Bézier curve from rim to rim, and the corners of its arrowhead."""
        a, b, is_loop = centres[self.first], centres[self.second], self.first == self.second
        heading = np.angle(b - a)
        leave, arrive = heading + self.bends, heading + np.pi - self.bends
        for k in np.flatnonzero(is_loop):
            outwards = self._free_direction(self.first[k], centres, radii)
            leave[k], arrive[k] = outwards - LOOP_OPENING, outwards + LOOP_OPENING
        leave, arrive = np.exp(1j * leave), np.exp(1j * arrive)
        start, tip = a + radii[self.first] * leave, b + radii[self.second] * arrive
        head = self.directed * self.options.arrow_scale * (4.5 + 1.7 * self.widths)
        head = np.minimum(head, np.where(is_loop, radii[self.first], 0.8 * np.abs(tip - start)))
        # A line runs a little way under its node or arrowhead, so that no gap shows.
        start, end = start - leave, tip + (0.85 * head - (not self.directed)) * arrive
        reach = np.where(is_loop, 1.3 * radii[self.first], np.abs(end - start) / 3)
        controls = [start, start + (reach + is_loop * head) * leave, end + reach * arrive, end]
        wing = 1j * arrive * np.maximum(0.42 * head, 0.8 * self.widths)
        return np.column_stack(controls) @ BEZIER, np.column_stack(
            [tip, tip + head * arrive + wing, tip + head * arrive - wing]
        )

    def _free_direction(self, node: int, centres: np.ndarray, radii: np.ndarray) -> float:
        """Where a loop has most room: clear of other nodes, then of the node's own edges, then facing outwards."""
        directions, radius, others = circle(36), radii[node], np.arange(len(centres)) != node
        probes = centres[node] + 2 * radius * directions
        room = (np.abs(probes[:, None] - centres[others]) - radii[others]).min(axis=1, initial=radius) / radius
        linked = np.concatenate([self.second[self.first == node], self.first[self.second == node]])
        angles = np.abs(np.angle((centres[linked[linked != node]] - centres[node]) / directions[:, None]))
        outwards = np.cos(np.angle(centres[node] / directions))
        return float(np.angle(directions[np.argmax(3 * room + angles.min(axis=1, initial=1.2) + 0.2 * outwards)]))

    def _label(self, scene: Scene, paths: np.ndarray, centres: np.ndarray, radii: np.ndarray) -> None:
        """The strongest edge chooses first, and takes the free place nearest to its middle."""
        size = 6.5 * self.options.edge_label_scale
        texts = [f"{weight:.2f}".replace("-", "\N{MINUS SIGN}") for weight in self.weights]
        widths = {text: text_width(text, size) / 2 + 1 for text in set(texts)}
        taken, halves = np.empty(0, complex), np.empty(0)
        for path, text in zip(paths[::-1], texts[::-1], strict=True):
            spots, across, up = path[FROM_THE_MIDDLE, None], widths[text], size * LINE / 2
            to_nodes, to_labels = spots - centres, spots - taken
            beyond = np.hypot((np.abs(to_nodes.real) - across).clip(0), (np.abs(to_nodes.imag) - up).clip(0))
            clashes = (np.abs(to_labels.real) < across + halves) & (np.abs(to_labels.imag) < 2 * up)
            if (free := (beyond > radii).all(axis=1) & ~clashes.any(axis=1)).any():
                taken, halves = np.append(taken, spots[free.argmax()]), np.append(halves, across)
                box = {"boxstyle": "round,pad=0.1", "facecolor": "white", "alpha": 0.85, "linewidth": 0}
                scene.text(taken[-1], text, size, color=INK, bbox=box)
        scene.include(taken, halves)
        if len(taken) < len(texts):
            caution(
                f"{len(texts) - len(taken)} of {len(texts)} edges have no room for a label. Raise minimum, lower "
                "edge_label_cex, or read their weights in the figure's table."
            )


def _share(values: np.ndarray, low: float, high: float) -> np.ndarray:
    return ((values - low) / (high - low)).clip(0, 1) if high > low else np.zeros(len(values))


def _xy(points: np.ndarray) -> np.ndarray:
    return np.stack([points.real, points.imag], axis=-1)
