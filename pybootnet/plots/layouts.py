"""Where nodes go. Positions are complex numbers x + iy, with both parts from -1 to 1."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from pybootnet.errors import InputError, caution, check_choice
from pybootnet.plots.arguments import per_node

MOST_NODES = 1000
STEPS = 400
MOST_STARTS, PAIRS_PER_STEP = 12, 6000


def place_nodes(
    layout: Any,
    weights: np.ndarray,
    labels: Sequence[str],
    groups: np.ndarray | None = None,
    repulsion: float = 1,
    keep_aspect: bool = False,
) -> np.ndarray:
    """The positions that a `layout` argument stands for. `groups` numbers each node's group."""
    if len(labels) > MOST_NODES:
        raise InputError(f"A network plot holds at most {MOST_NODES} nodes, not {len(labels)}. Draw a part of it.")
    if not isinstance(layout, str):
        return _given(layout, labels, keep_aspect)
    if check_choice("layout", layout, ("spring", "circle", "groups")) == "spring":
        positions = rescaled(spring(weights, repulsion), keep_aspect)
        return rescaled(spread(positions, min(0.5, 1.3 / np.sqrt(len(labels)))), keep_aspect)
    if layout == "circle":
        return rescaled(circle(len(labels)), True)
    if groups is None:
        raise InputError("layout='groups' needs groups. Give them, or use layout='circle'.")
    return rescaled(_circles(groups), True)


def circle(count: int) -> np.ndarray:
    """Clockwise from the top."""
    return 1j * np.exp(-2j * np.pi * np.arange(count) / count)


def gaps(positions: np.ndarray) -> np.ndarray:
    """The distances between nodes, infinite on the diagonal."""
    return np.abs(positions[:, None] - positions) + np.diag(np.full(len(positions), np.inf))


def rescaled(positions: np.ndarray, keep_aspect: bool = False) -> np.ndarray:
    parts = np.array([positions.real, positions.imag])
    low, high = parts.min(axis=1, keepdims=True), parts.max(axis=1, keepdims=True)
    half = (high - low) / 2
    half = np.where((half <= 1e-9 * half.max()) | keep_aspect, half.max() or 1, half)
    x, y = (parts - (low + high) / 2) / half
    return x + 1j * y


def spring(weights: np.ndarray, repulsion: float = 1) -> np.ndarray:
    """Fruchterman and Reingold (1991), weighted: the least energy reached from a few fixed starts."""
    n = len(weights)
    pull = np.maximum(np.abs(weights), np.abs(weights.T)) * (1 - np.eye(n))
    # The path is chaotic, so the last digits of a weight must not enter.
    pull = np.round(pull / (pull.max() or 1), 5) / np.sqrt(n)
    # Beyond a certain distance repulsion turns into attraction, which keeps unconnected nodes near.
    pull += n / n ** (3 * repulsion)
    starts = int(np.clip(PAIRS_PER_STEP // n**2, 1, MOST_STARTS))
    # RandomState's stream is frozen, so every NumPy version gives the same starts.
    positions = np.random.RandomState(0).standard_normal((starts, n, 2)) @ [1, 1j] * np.sqrt(n)
    for temperature in n * np.linspace(1, 0, STEPS, endpoint=False) ** 2.5:
        offsets = positions[:, :, None] - positions[:, None]
        squares = offsets.real**2 + offsets.imag**2 + 1e-12
        force = (offsets * (n / squares - pull * np.sqrt(squares))).sum(axis=2)
        positions += force * (temperature / np.maximum(np.abs(force), temperature))
    energy = (pull * squares**1.5 / 3 - n * np.log(squares) / 2).sum(axis=(1, 2))
    return positions[np.argmax(energy <= energy.min() + 1e-5 * abs(energy.min()))]


def spread(positions: np.ndarray, least: float) -> np.ndarray:
    """Push apart, within the square, the nodes that are closer than `least`."""
    nudge = 1e-6 * circle(len(positions))
    for _ in range(STEPS):
        if gaps(positions).min() >= least:
            break
        positions = positions + nudge
        distances = gaps(positions)
        push = np.maximum(1.03 * least - distances, 0) / distances
        positions = positions + 0.4 * (push * (positions[:, None] - positions)).sum(axis=1)
        positions = positions.real.clip(-1, 1) + 1j * positions.imag.clip(-1, 1)
    return positions


def _circles(groups: np.ndarray) -> np.ndarray:
    """A circle for each group, with neighbours one unit apart, around a larger circle."""
    members = [np.flatnonzero(groups == group) for group in np.unique(groups)]
    radii = np.array([0.5 / np.sin(np.pi / len(nodes)) if len(nodes) > 1 else 0 for nodes in members])
    room = radii + 0.7
    directions = 1j * np.exp(-2j * np.pi * (np.cumsum(room) - room / 2 - room[0] / 2) / room.sum())
    centres = directions * ((room[:, None] + room) / gaps(directions)).max()
    positions = np.empty(len(groups), complex)
    for nodes, centre, radius in zip(members, centres, radii, strict=True):
        positions[nodes] = centre + radius * circle(len(nodes))
    return positions


def _given(layout: Any, labels: Sequence[str], keep_aspect: bool) -> np.ndarray:
    if isinstance(layout, pd.DataFrame):
        frame = layout[["x", "y"]] if {"x", "y"} <= set(layout.columns) else layout
        layout = pd.Series(frame.to_numpy().tolist(), frame.index)
    problem = "layout must be 'spring', 'circle', 'groups', or a finite x and y for each node."
    rows = per_node("layout", layout, labels)
    try:
        points = np.array(rows, float)
    except (TypeError, ValueError):
        raise InputError(problem) from None
    if points.shape != (len(labels), 2) or not np.isfinite(points).all():
        raise InputError(problem)
    positions, least = rescaled(points @ [1, 1j], keep_aspect), min(0.4 / np.sqrt(len(labels)), 5 / len(labels))
    if gaps(positions).min() < least:
        caution("Some nodes of the given layout would overlap, so they were moved apart.")
    return spread(positions, least)


def flow_layout(weights: np.ndarray, source: int) -> tuple[np.ndarray, np.ndarray]:
    """Columns by the number of edges from the source, and each node's column. Nodes out of reach come last."""
    strength = np.maximum(np.abs(weights), np.abs(weights.T))
    layers, y = np.full(len(weights), -1), np.zeros(len(weights))
    layers[source] = 0
    while (layers < 0).any():
        previous = layers == layers.max()
        reached = (layers < 0) & weights[previous].any(axis=0)
        nodes = np.flatnonzero(reached if reached.any() else layers < 0)
        links = strength[np.ix_(previous, nodes)]
        # Next to the source the strongest edge is on top; further on, a node sits opposite its neighbours.
        height = links[0] if previous[source] else y[previous] @ links / np.maximum(links.sum(axis=0), 1e-300)
        y[nodes[np.argsort(-height, kind="stable")]] = 0.5 - (np.arange(len(nodes)) + 0.5) / len(nodes)
        layers[nodes] = layers.max() + 1
    tallest = np.bincount(layers).max()
    width = max(min(0.9, 18 / tallest), 1.5 * layers.max() / tallest * (tallest > 2), 0.2)
    return rescaled(width * layers / max(layers.max(), 1) + 1j * y, True), layers
