"""The nodes of a network plot: their groups, colours, sizes, labels and pie rings. Lengths are in points."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import is_color_like
from matplotlib.patches import Circle, Wedge
from pandas.api.types import is_list_like

from pybootnet.errors import InputError, check_number, listing
from pybootnet.options import Options, as_list, number, option
from pybootnet.plots.arguments import check_colour, colour, per_node
from pybootnet.plots.layouts import gaps
from pybootnet.plots.palette import INK, fills, readable_on
from pybootnet.plots.scene import Scene
from pybootnet.plots.text import text_width
from pybootnet.statistics.communities import node_position

NO_GROUP = -1
RING = 0.24
"""The share of a node's radius that its pie takes."""
CLEARANCE = 1.15
SMALLEST_RADIUS = 8.0
LEGIBLE, COMFORTABLE, LARGEST = 5.0, 7.5, 10.0


@dataclass(frozen=True, eq=False)
class NodeOptions(Options):
    groups: Any = option("groups", None)
    colours: Any = option("color", None)
    labels: Any = option("labels", True)
    long_names: Any = option("nodeNames", None)
    sizes: Any = option("vsize", None)
    label_scale: float = number("label_cex", 1, 0, exclusive=True)
    label_colour: str | None = colour("label_color", None)
    border_colour: str = colour("border_color", INK)
    border_width: float = number("border_width", 1, 0)
    pie: Any = option("pie", None)
    pie_colours: Any = option("pieColor", None)


@dataclass(frozen=True, eq=False)
class Groups:
    names: list[str]
    of_node: np.ndarray

    @classmethod
    def parse(cls, groups: Any, labels: Sequence[str]) -> "Groups":
        """From each node's group, or from each group's nodes as labels or 1-based numbers."""
        if groups is None:
            return cls([], np.full(len(labels), NO_GROUP))
        groups = getattr(groups, "membership", groups)
        if isinstance(groups, list | tuple) and groups and all(map(is_list_like, groups)):
            groups = {f"Group {k + 1}": nodes for k, nodes in enumerate(groups)}
        if not isinstance(groups, Mapping) or not any(map(is_list_like, groups.values())):
            codes, names = pd.factorize(pd.Series(per_node("groups", groups, labels, shared=False)), sort=True)
            return cls([str(name) for name in names], codes)
        of_node = np.full(len(labels), NO_GROUP)
        for k, nodes in enumerate(groups.values()):
            members = [node_position(node, labels, "groups") for node in as_list(nodes)]
            if twice := [labels[j] for j in members if of_node[j] != NO_GROUP]:
                raise InputError(f"groups puts {listing(twice)} in two groups. Keep each node in one.")
            of_node[members] = k
        return cls([str(name) for name in groups], of_node)


class Nodes:
    """Checks the options when made; `fit` then settles the geometry, and `draw` draws it."""

    def __init__(self, labels: Sequence[str], options: NodeOptions) -> None:
        self.options, self.groups = options, Groups.parse(options.groups, labels)
        self.colours = _colours(options.colours, self.groups, labels)
        self.slices = _slices(options.pie, options.pie_colours, labels)
        if isinstance(options.labels, bool | np.bool_):
            self.labels = list(labels) if options.labels else [""] * len(labels)
        else:
            self.labels = list(map(str, per_node("labels", options.labels, labels, shared=False)))
        self.long_names = None
        if options.long_names is not None:
            self.long_names = list(map(str, per_node("nodeNames", options.long_names, labels, shared=False)))
        # In the units of qgraph's vsize.
        sizes = 8 * np.exp(-len(labels) / 80) + 1 if options.sizes is None else options.sizes
        self.sizes = np.array(
            [check_number("vsize", size, 0, exclusive=True) for size in per_node("vsize", sizes, labels)]
        )
        self.inner = 1 if options.pie is None else 1 - RING

    def fit(self, positions: np.ndarray, may_number: bool) -> None:
        """Choose the picture's side, the radii and one font size, so that nodes stay apart and labels inside."""
        self.texts = [min(_line_breaks(label), key=_reach) for label in self.labels]
        self._fit(positions)
        numerals = [str(j + 1) for j in range(len(positions))]
        if may_number and self.font < LEGIBLE and max(map(_reach, self.texts)) > 1.6 * _reach(numerals[-1]):
            self.long_names, self.texts = self.long_names or self.labels, numerals
            self._fit(positions)

    def _fit(self, positions: np.ndarray) -> None:
        side = float(np.clip(60 * np.sqrt(len(positions)) + 130, 300, 480))
        radii = 2.5 * self.sizes / np.sqrt(self.inner)
        reach = np.array([_reach(text) for text in self.texts]) / (0.95 * self.inner)
        if self.options.sizes is None:
            radii *= np.clip(COMFORTABLE * reach.max() / radii[0], 1, 1.35)
        # The side at which the closest nodes just keep their distance.
        needed = (2 * CLEARANCE * (radii[:, None] + radii) / gaps(positions)).max()
        shrink = min(1, max(1.3 * side / max(needed, 1), SMALLEST_RADIUS / self.inner / radii.max()))
        self.centres, self.radii = positions * max(side, needed * shrink) / 2, radii * shrink
        self.font = min(LARGEST, (self.radii / reach).min())

    def draw(self, scene: Scene) -> None:
        options, points = self.options, np.column_stack([self.centres.real, self.centres.imag])
        border = 0.7 * options.border_width
        if options.pie is not None:
            scene.shapes([Circle(*ring) for ring in zip(points, self.radii, strict=True)], "white")
            wedges = [
                (Wedge(point, radius, 90 - 360 * end, 90 - 360 * start), fill)
                for point, radius, slices in zip(points, self.radii, self.slices, strict=True)
                for start, end, fill in slices
            ]
            scene.shapes([wedge for wedge, _ in wedges], [fill for _, fill in wedges])
            outlines = [Circle(*ring) for ring in zip(points, self.radii, strict=True)]
            scene.shapes(outlines, "none", options.border_colour, 0.6 * border)
        discs = [Circle(*disc) for disc in zip(points, self.radii * self.inner, strict=True)]
        scene.shapes(discs, self.colours, options.border_colour, border)
        scene.include(self.centres, self.radii)
        for centre, text, ink in zip(self.centres, self.texts, readable_on(self.colours), strict=True):
            scene.text(centre, text, self.font * options.label_scale, color=options.label_colour or ink)


def _line_breaks(label: str) -> list[str]:
    """The label as it is, and broken in two at each space, underscore, hyphen or full stop."""
    marks = [] if "\n" in label else re.finditer(r"(?<=\w)[ _.-](?=\w)", label)
    return [label, *(f"{label[: mark.end()].rstrip()}\n{label[mark.end() :]}" for mark in marks)]


def _reach(text: str) -> float:
    """The radius of the circle around a text of size 1."""
    return float(np.hypot(text_width(text, 1), 1.15 * text.count("\n") + 0.9)) / 2


def _colours(given: Any, groups: Groups, labels: Sequence[str]) -> list[str]:
    """`color` is one colour, or one for each group, or one for each node."""
    by_group = fills(len(groups.names)) if given is None else None
    if isinstance(given, Mapping) and groups.names and set(map(str, given)) >= set(groups.names):
        by_group = per_node("color", given, groups.names)
    elif is_color_like(given):
        return [check_colour("color", given)] * len(labels)
    elif isinstance(given, list | tuple | np.ndarray) and len(given) == len(groups.names):
        by_group = list(given)
    entries = (
        per_node("color", given, labels) if by_group is None else [[*by_group, "white"][k] for k in groups.of_node]
    )
    return [check_colour("color", entry) for entry in entries]


def _slices(pie: Any, colours: Any, labels: Sequence[str]) -> list[list[tuple[float, float, str]]]:
    """For each node, the start, end and colour of each slice of its ring. A missing share leaves the ring empty."""
    if pie is None:
        return []
    if isinstance(pie, pd.DataFrame):
        raise InputError("pie takes one column, such as a Series of shares by node. Choose the column.")
    rings = []
    for label, shares, given in zip(
        labels, per_node("pie", pie, labels), per_node("pieColor", colours, labels), strict=True
    ):
        shares = [0 if pd.isna(share) else check_number(f"pie for {label!r}", share, 0, 1) for share in as_list(shares)]
        ends = np.cumsum([0, *shares])
        if ends[-1] > 1 + 1e-9:
            raise InputError(f"pie for {label!r} adds up to {ends[-1]:.3g}. Give shares that add up to at most 1.")
        default = ["#555555"] if len(shares) == 1 else fills(len(shares))
        paints = default if given is None else [given] * len(shares) if is_color_like(given) else as_list(given)
        if len(paints) != len(shares):
            raise InputError(f"pieColor for {label!r} has {len(paints)} colours. Give one for each of its slices.")
        parts = zip(ends[:-1], ends[1:], (check_colour("pieColor", paint) for paint in paints), strict=True)
        rings.append([part for part in parts if part[1] > part[0]])
    return rings
