"""Two-step polychoric correlations (Olsson 1979) of one weighted sample.

A cell's probability is the product of its margins plus the excess G at its four corners. By Plackett's identity,
G at the thresholds (h, k) is the integral from 0 to z = atanh(rho) of

    exp(-(1 + exp(2z)) (h - k)^2 / 8 - (1 + exp(-2z)) (h + k)^2 / 8) / (2 pi cosh z).

That is equally smooth at every z, so each Newton step only adds the integral over the step to the G that it has.
Corner (a, b) of a table with `width` columns is entry a * width + b, and the table's border holds zeros.
"""

import math

import numpy as np

from pybootnet.kernels import lanes
from pybootnet.kernels.compiler import helper, kernel
from pybootnet.kernels.fisher_search import MOST_STEPS, advance, starting_point
from pybootnet.kernels.lanes import load, multiply_add, store
from pybootnet.kernels.normal import LARGEST_EXPONENT, exp_minus

LANES = lanes.width(np.float64)
# The rows of the workspace: the two squares above, then G and its first two derivatives.
APART, TOGETHER, EXCESS, SLOPE, CURVATURE = range(5)
# Gauss-Legendre rules of 2, 4 and 8 points; that of n points starts at position n - 2.
POINTS, WEIGHTS = np.hstack([np.polynomial.legendre.leggauss(n) for n in (2, 4, 8)]) / 2


def corner_workspace(most_categories: int) -> np.ndarray:
    return lanes.allocate(5, (most_categories + 1) ** 2 // LANES + 1)


@helper
def _visit(corners: np.ndarray, vectors: int, z: float, weight: float) -> None:
    """Store the derivatives of G at z, and add the first to G with a quadrature weight."""
    root = math.exp(z)
    up, down = root * root, 1 / (root * root)
    scale, rho = root / (math.pi * (1 + up)), (up - 1) / (up + 1)
    for v in range(vectors):
        apart, together = load(corners, APART, v), load(corners, TOGETHER, v)
        slope = scale * exp_minus((1 + up) * apart + (1 + down) * together)
        store(corners, EXCESS, v, multiply_add(weight, slope, load(corners, EXCESS, v)))
        store(corners, SLOPE, v, slope)
        store(corners, CURVATURE, v, slope * (2 * down * together - 2 * up * apart - rho))


@helper
def _move(corners: np.ndarray, vectors: int, start: float, end: float) -> None:
    """Carry G from one z to another, to about 1e-13, and leave the derivatives at the new one."""
    panels = int(2 * abs(end - start)) + 1
    length = (end - start) / panels
    order = 2 if abs(length) < 0.002 else 4 if abs(length) < 0.08 else 8
    for panel in range(panels):
        for k in range(order - 2, 2 * order - 2):
            _visit(corners, vectors, start + length * (panel + 0.5 + POINTS[k]), length * WEIGHTS[k])
    _visit(corners, vectors, end, 0.0)


@helper
def _lay_out_corners(flat: np.ndarray, first: np.ndarray, second: np.ndarray, height: int, width: int) -> None:
    for corner in range(min((height + 1) * width + LANES, flat.shape[1])):
        flat[APART, corner] = flat[TOGETHER, corner] = LARGEST_EXPONENT
        flat[EXCESS, corner] = flat[SLOPE, corner] = flat[CURVATURE, corner] = 0
    for a in range(1, height):
        for b in range(1, width):
            flat[APART, a * width + b] = (first[a] - second[b]) ** 2 / 8
            flat[TOGETHER, a * width + b] = (first[a] + second[b]) ** 2 / 8


@helper
def _over_cell(flat: np.ndarray, row: int, corner: int, width: int) -> float:
    upper, lower = np.uint64(corner), np.uint64(corner + width)
    one = np.uint64(1)
    return flat[row, lower + one] - flat[row, lower] - flat[row, upper + one] + flat[row, upper]


@helper
def _derivatives(
    table: np.ndarray, flat: np.ndarray, first: np.ndarray, second: np.ndarray, height: int, width: int, floor: float
) -> tuple[float, float]:
    """Of the log likelihood, given both columns' cumulative shares. A cell at the floor does not move it."""
    slope = curvature = 0.0
    for a in range(height):
        for b in range(width):
            corner = a * width + b
            chance = (first[a + 1] - first[a]) * (second[b + 1] - second[b]) + _over_cell(flat, EXCESS, corner, width)
            inverse = 1 / chance if chance > floor else 0.0
            score = _over_cell(flat, SLOPE, corner, width) * inverse
            slope += table[a, b] * score
            curvature += table[a, b] * (_over_cell(flat, CURVATURE, corner, width) * inverse - score * score)
    return slope, curvature


@helper
def _cross_tabulate(categories: np.ndarray, sizes: np.ndarray, weights: np.ndarray, i: int, tables: np.ndarray) -> None:
    """Fill tables[:, j] for each j up to i. Going row by row, no count has to wait for the one before."""
    for a in range(sizes[i] + 1):
        for j in range(i + 1):
            for b in range(sizes[j] + 1):
                tables[a, j, b] = 0
    for r in range(len(weights)):
        a, weight = categories[r, i], weights[r]
        for j in range(i + 1):
            tables[a, j, categories[r, j]] += weight


@helper
def _count_and_pearson(table: np.ndarray, height: int, width: int) -> tuple[float, float]:
    n = x = y = xx = yy = xy = 0.0
    for a in range(height):
        for b in range(width):
            count = table[a, b]
            n, x, y = n + count, x + count * a, y + count * b
            xx, yy, xy = xx + count * a * a, yy + count * b * b, xy + count * a * b
    return n, (n * xy - x * y) / math.sqrt((n * xx - x * x) * (n * yy - y * y))


@helper
def _fourfold(table: np.ndarray, pearson: float, at_medians: bool) -> tuple[bool, float]:
    """lavaan's rules for a 2 x 2 table: whether they settle the correlation, and its value if so.

    One empty cell gains half a count, and the other cells give way so that the margins stay.
    """
    agreeing, differing = table[0, 0] * table[1, 1], table[0, 1] * table[1, 0]
    if not abs(pearson) < 1:
        return True, pearson
    if agreeing == 0 or differing == 0:
        shift = 0.5 if agreeing == 0 else -0.5
        table[0, 0], table[1, 1] = table[0, 0] + shift, table[1, 1] + shift
        table[0, 1], table[1, 0] = table[0, 1] - shift, table[1, 0] - shift
    if table[0, 0] * table[1, 1] == table[0, 1] * table[1, 0]:
        return True, 0.0
    return at_medians, -math.cos(2 * math.pi * table[0, 0] / (table[0, 0] + table[0, 1] + table[1, 0] + table[1, 1]))


@kernel
def polychoric_pairs(
    categories: np.ndarray,
    sizes: np.ndarray,
    shares: np.ndarray,
    thresholds: np.ndarray,
    weights: np.ndarray,
    bound: float,
    floor: float,
    corrects_empty_cells: bool,
    corners: np.ndarray,
    out: np.ndarray,
) -> None:
    """Write the correlations to out[0] and the pairs' row counts to out[1]. See `latent.Margins` for the input."""
    flat = corners.reshape(5, -1)
    tables = np.empty((shares.shape[1], len(sizes), shares.shape[1]))
    for i in range(len(sizes)):
        _cross_tabulate(categories, sizes, weights, i, tables)
        for j in range(i + 1):
            table, height, width = tables[:, j], sizes[i], sizes[j]
            n, rho = _count_and_pearson(table, height, width)
            z, done = starting_point(rho, bound), True
            if n < 2 or height < 2 or width < 2:
                rho = np.nan
            elif i == j:
                rho = 1.0
            elif corrects_empty_cells and height == 2 and width == 2:
                done, rho = _fourfold(table, rho, shares[i, 1] == 0.5 and shares[j, 1] == 0.5)
            else:
                done = False
            if not done:
                _lay_out_corners(flat, thresholds[i], thresholds[j], height, width)
                previous, low, high = 0.0, -np.inf, np.inf
                for _ in range(MOST_STEPS):
                    _move(corners, (height * width - 1) // LANES + 1, previous, z)
                    slope, curvature = _derivatives(table, flat, shares[i], shares[j], height, width, floor)
                    previous = z
                    z, low, high, done = advance(z, slope, curvature, low, high, bound)
                    if done:
                        break
                rho = math.tanh(z)
            out[0, i, j] = out[0, j, i] = rho
            out[1, i, j] = out[1, j, i] = n
