"""The legend of a network plot. It is part of the scene, so it scales with the network and is never clipped."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from matplotlib.patches import Circle

from pybootnet.plots.nodes import NO_GROUP, Nodes
from pybootnet.plots.palette import INK
from pybootnet.plots.scene import Scene
from pybootnet.plots.text import text_width, wrapped

WIDEST_LINE = 230
PITCH = 1.45
BOLD = 1.15
"""How much wider bold text is."""


class Line(NamedTuple):
    text: str
    dot: str | None = None
    is_heading: bool = False


def draw_key(scene: Scene, nodes: Nodes, size: float) -> None:
    """List the groups, or the nodes' long names, to the right, in as many columns as the height asks for."""
    lines = [
        Line(part, None if k else entry.dot, entry.is_heading)
        for entry in _entries(nodes)
        for k, part in enumerate(wrapped(entry.text, WIDEST_LINE, size).split("\n"))
    ]
    if not lines:
        return
    columns = math.ceil(len(lines) * PITCH * size / (1.15 * max(scene.size[1], 300)))
    length = math.ceil(len(lines) / columns)
    top = (scene.low[1] + scene.high[1] + (length - 1) * PITCH * size) / 2
    for _ in range(columns - 1):
        # A heading moves on to the column of its first node.
        stop = length - (length > 1 and lines[length - 1].is_heading)
        _draw_column(scene, lines[:stop], top, size)
        lines = lines[stop:]
        length = min(length, len(lines))
    _draw_column(scene, lines, top, size)


def _entries(nodes: Nodes) -> Iterator[Line]:
    groups, has_dots = nodes.groups, len(set(nodes.colours)) > 1
    names = dict(enumerate(groups.names)) | {NO_GROUP: "Other"}
    for place, k in enumerate(k for k in names if k in groups.of_node):
        members = np.flatnonzero(groups.of_node == k)
        if not nodes.long_names:
            yield from [Line(names[k], nodes.colours[members[0]])] * (k != NO_GROUP)
            continue
        if groups.names:
            yield from [Line("")] * (place > 0) + [Line(names[k], is_heading=True)]
        for j in members:
            short = nodes.labels[j] if "\n" in nodes.texts[j] else nodes.texts[j]
            yield Line(f"{short}: {nodes.long_names[j]}".removeprefix(": "), nodes.colours[j] if has_dots else None)


def _draw_column(scene: Scene, lines: list[Line], top: float, size: float) -> None:
    spots = scene.high[0] + 2.5 * size + 1j * (top - PITCH * size * np.arange(len(lines)))
    dots = {
        Circle((at.real, at.imag), 0.42 * size): line.dot for at, line in zip(spots, lines, strict=True) if line.dot
    }
    scene.shapes(list(dots), list(dots.values()), INK, 0.5)
    for at, line in zip(spots, lines, strict=True):
        indent, weight, stretch = (-0.45 * size, "bold", BOLD) if line.is_heading else (size, "normal", 1)
        scene.text(at + indent, line.text, size, ha="left", weight=weight)
        scene.include(at + np.array([0, text_width(line.text, size) * stretch + 0.3 * size]), 0.8 * size)
