"""Two-step correlations of a continuous column with an ordinal one (Olsson, Drasgow and Dorans 1982), or its like.

Rows lie along the lanes. A column is packed as rows of a workspace: a value, and 1 where it is observed. An ordinal
column adds the thresholds below and above the answer, and a continuous one its density. Gaps hold zeros.
"""

import math

import numpy as np

from pybootnet.kernels import lanes
from pybootnet.kernels.compiler import allocating_helper, helper, kernel
from pybootnet.kernels.fisher_search import MOST_STEPS, advance, starting_point
from pybootnet.kernels.lanes import filled, load, multiply_add, store, where
from pybootnet.kernels.normal import density_and_tail, exp_minus

LANES = lanes.width(np.float64)
VALUE, SEEN, BELOW, ABOVE = range(4)
DENSITY = 2
# Stands in for an infinite threshold, whose product with a zero density would be NaN.
FAR = 1e6
# A density is in the column's own units, as in lavaan, up to this deviation. In larger units, ordinary rows would
# seem too unlikely to count.
LARGEST_DEVIATION = 100.0


@helper
def _total(sums: np.ndarray, k: int) -> float:
    total = 0.0
    for lane in range(LANES):
        total += sums[k, 0, lane]
    return total


@helper
def _pair_sums(
    x: np.ndarray, y: np.ndarray, weights: np.ndarray, sums: np.ndarray
) -> tuple[float, float, float, float, float, float]:
    """Over the rows that two columns share: their number, and the sums of x, y, xx, yy and xy."""
    n = sum_x = sum_y = xx = yy = xy = filled(x, 0.0)
    for v in range(x.shape[1]):
        weight, a, b = load(weights, 0, v) * load(x, SEEN, v) * load(y, SEEN, v), load(x, VALUE, v), load(y, VALUE, v)
        n, sum_x, sum_y = n + weight, sum_x + weight * a, sum_y + weight * b
        xx, yy, xy = xx + weight * a * a, yy + weight * b * b, xy + weight * a * b
    for k, vector in enumerate((n, sum_x, sum_y, xx, yy, xy)):
        store(sums, k, 0, vector)
    return _total(sums, 0), _total(sums, 1), _total(sums, 2), _total(sums, 3), _total(sums, 4), _total(sums, 5)


@helper
def _polyserial_derivatives(
    x: np.ndarray, y: np.ndarray, weights: np.ndarray, z: float, floor: float, negligible: float, sums: np.ndarray
) -> tuple[float, float]:
    """Of the log likelihood. Given y, a threshold t lies at t cosh z - y sinh z on a standard normal scale."""
    cosh, sinh = math.cosh(z), math.sinh(z)
    slope = curvature = filled(x, 0.0)
    for v in range(x.shape[1]):
        value, below, above = load(y, VALUE, v), load(x, BELOW, v), load(x, ABOVE, v)
        lower, lower_speed = cosh * below - sinh * value, sinh * below - cosh * value
        upper, upper_speed = cosh * above - sinh * value, sinh * above - cosh * value
        lower_density, lower_tail = density_and_tail(lower)
        upper_density, upper_tail = density_and_tail(upper)
        one_sided = (lower > 0.0) | (upper < 0.0)
        chance = where(one_sided, abs(upper_tail - lower_tail), 1.0 - upper_tail - lower_tail)
        inverse = where((chance > floor) & (chance * load(y, DENSITY, v) >= negligible), 1.0 / chance, 0.0)
        score = (upper_density * upper_speed - lower_density * lower_speed) * inverse
        bend = upper_density * upper * (1.0 - upper_speed * upper_speed)
        bend -= lower_density * lower * (1.0 - lower_speed * lower_speed)
        weight = load(weights, 0, v) * load(x, SEEN, v) * load(y, SEEN, v)
        slope = multiply_add(weight, score, slope)
        curvature = multiply_add(weight, bend * inverse - score * score, curvature)
    store(sums, 0, 0, slope)
    store(sums, 1, 0, curvature)
    return _total(sums, 0), _total(sums, 1)


@allocating_helper
def _pack_ordinal(categories: np.ndarray, size: int, shares: np.ndarray, thresholds: np.ndarray, x: np.ndarray) -> None:
    """An answer's value is the mean of the normal scores in its category."""
    by_category = np.zeros((size + 1, 4))
    for a in range(size):
        below, above = max(thresholds[a], -FAR), min(thresholds[a + 1], FAR)
        heights = (math.exp(-below * below / 2) - math.exp(-above * above / 2)) / math.sqrt(2 * math.pi)
        by_category[a, VALUE], by_category[a, SEEN] = heights / (shares[a + 1] - shares[a]), 1.0
        by_category[a, BELOW], by_category[a, ABOVE] = below, above
    flat = x.reshape(4, -1)
    for r in range(len(categories)):
        for k in range(4):
            flat[k, r] = by_category[categories[r], k]


@kernel
def polyserial_pairs(
    categories: np.ndarray,
    sizes: np.ndarray,
    shares: np.ndarray,
    thresholds: np.ndarray,
    scores: np.ndarray,
    weights: np.ndarray,
    bound: float,
    floor: float,
    negligible: float,
    x: np.ndarray,
    out: np.ndarray,
) -> None:
    """Write the correlations (ordinal, continuous) to out[0], and the row counts to out[1]. `x` is a workspace."""
    sums = np.empty((6, 1, LANES))
    for i in range(len(sizes)):
        _pack_ordinal(categories[:, i], sizes[i], shares[i], thresholds[i], x)
        for j in range(len(scores)):
            y = scores[j]
            n, _, sum_y, xx, yy, xy = _pair_sums(x, y, weights, sums)
            out[0, i, j], out[1, i, j] = np.nan, n
            if n < 3 or sizes[i] < 2 or not yy - sum_y * sum_y / n > 1e-12 * yy:
                continue
            z, low, high = starting_point(max(-0.9, min(xy / xx, 0.9)), bound), -np.inf, np.inf
            for _ in range(MOST_STEPS):
                slope, curvature = _polyserial_derivatives(x, y, weights, z, floor, negligible, sums)
                z, low, high, done = advance(z, slope, curvature, low, high, bound)
                if done:
                    break
            out[0, i, j] = math.tanh(z)


@helper
def _bivariate_derivatives(
    x: np.ndarray, y: np.ndarray, weights: np.ndarray, z: float, least: float, sums: np.ndarray
) -> tuple[float, float]:
    """Of the log likelihood of two standard normal variables, over the rows whose density is at least `least`."""
    cosh, sinh, rho = math.cosh(2 * z), math.sinh(2 * z), math.tanh(z)
    height = math.cosh(z) / (2 * math.pi)
    slope = curvature = filled(x, 0.0)
    for v in range(x.shape[1]):
        a, b = load(x, VALUE, v), load(y, VALUE, v)
        squares, product = a * a + b * b, a * b
        density = height * exp_minus((cosh + 1) / 4 * squares - sinh / 2 * product)
        weight = where(density >= least, load(weights, 0, v) * load(x, SEEN, v) * load(y, SEEN, v), 0.0)
        slope += weight * (rho - sinh / 2 * squares + cosh * product)
        curvature += weight * (1 - rho * rho - cosh * squares + 2 * sinh * product)
    store(sums, 0, 0, slope)
    store(sums, 1, 0, curvature)
    return _total(sums, 0), _total(sums, 1)


@kernel
def continuous_pairs(
    scores: np.ndarray,
    units: np.ndarray,
    weights: np.ndarray,
    bound: float,
    negligible: float,
    two_step: bool,
    out: np.ndarray,
) -> None:
    """Pearson's correlations and row counts; with `two_step`, a pair with gaps keeps its columns' own margins."""
    sums = np.empty((6, 1, LANES))
    for i in range(len(scores)):
        for j in range(i, -1, -1):
            n, sum_x, sum_y, xx, yy, xy = _pair_sums(scores[i], scores[j], weights, sums)
            out[1, i, j] = out[1, j, i] = n
            spread_x, spread_y = xx - sum_x * sum_x / n, yy - sum_y * sum_y / n
            rho = max(-1.0, min((xy - sum_x * sum_y / n) / math.sqrt(spread_x * spread_y), 1.0))
            if not (spread_x > 1e-12 * xx and spread_y > 1e-12 * yy):
                rho = np.nan
            elif i == j:
                rho = 1.0
            elif two_step and n < max(out[1, i, i], out[1, j, j]):
                z, low, high, least = starting_point(rho, bound), -np.inf, np.inf, negligible * units[i] * units[j]
                for _ in range(MOST_STEPS):
                    slope, curvature = _bivariate_derivatives(scores[i], scores[j], weights, z, least, sums)
                    z, low, high, done = advance(z, slope, curvature, low, high, bound)
                    if done:
                        break
                rho = math.tanh(z)
            out[0, i, j] = out[0, j, i] = rho


@kernel
def standardise(
    values: np.ndarray, rows: np.ndarray, weights: np.ndarray, ddof: float, scores: np.ndarray, units: np.ndarray
) -> None:
    """Pack a sample of each column of values (columns, rows) as z-scores. A constant column becomes zeros."""
    for j in range(len(values)):
        flat = scores[j].reshape(3, -1)
        n = total = squares = 0.0
        origin = np.nan
        for r in range(len(rows)):
            value = values[j, rows[r]]
            if not math.isnan(value):
                # Measured from its first value, a constant column is exactly zero.
                origin = value if n == 0 else origin
                flat[VALUE, r], flat[SEEN, r] = value - origin, 1.0
                n, total = n + weights[r], total + weights[r] * (value - origin)
        mean = total / max(n, 1.0)
        for r in range(len(rows)):
            flat[VALUE, r] -= flat[SEEN, r] * mean
            squares += weights[r] * flat[VALUE, r] ** 2
        scale = math.sqrt((n - ddof) / squares) if squares > 0 else 0.0
        units[j] = min(1 / scale, LARGEST_DEVIATION)
        for v in range(scores.shape[2]):
            score = scale * load(scores[j], VALUE, v)
            store(scores[j], VALUE, v, score)
            store(scores[j], DENSITY, v, density_and_tail(score)[0] / units[j])
