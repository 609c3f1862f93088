"""Slopes of sparsity penalties: the lasso weights of a local linear approximation (Zou and Li 2008)."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

# Each is the derivative at t of the penalty with shape g.
SLOPES: dict[str, Callable[[Any, Any, Any], Any]] = {
    "glasso": lambda t, level, g: level + 0 * t,
    "scad": lambda t, level, g: np.minimum(level, np.maximum(g * level - t, 0) / (g - 1)),
    "mcp": lambda t, level, g: np.maximum(level - t / g, 0),
    # level (g + 2 / pi) arctan(t / g)
    "atan": lambda t, level, g: level * g * (g + 2 / np.pi) / (g * g + t * t),
    # level log2(1 + t / (t + g))
    "selo": lambda t, level, g: level * g / (np.log(2) * (t + g) * (2 * t + g)),
    # level (1 - exp(-t / g))
    "exp": lambda t, level, g: level / g * np.exp(-t / g),
    # level log(1 + t / g) / log(1 + 1 / g)
    "log": lambda t, level, g: level / (np.log1p(1 / g) * (t + g)),
    # level (g + 1) t / (t + g)
    "sica": lambda t, level, g: level * g * (g + 1) / (t + g) ** 2,
}


def penalty_slope(name: str, size: ArrayLike, level: ArrayLike, shape: ArrayLike) -> np.ndarray:
    """The derivative P'(|size|) of a penalty, on arrays that broadcast.

    `level` is lambda. `shape` is gamma: above 2 for "scad", above 1 for "mcp", unused for "glasso" and
    positive for the rest. The derivatives are exact: the R package mantar takes those of "log" and "sica" at
    size + 1e-4, so a caller who wants its numbers adds that.
    """
    return SLOPES[name](np.abs(size), np.asarray(level, float), np.asarray(shape, float))
