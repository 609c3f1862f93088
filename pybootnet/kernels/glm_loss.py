"""The loss of one weighted regression, with its gradient and Hessian, eight rows at a time.

The loss is the mean negative log-likelihood. A response has K outputs: one for each class of a multinomial, and
otherwise one. Parameter k * q + j belongs to output k and standardised feature j, where feature 0 is the intercept.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from pybootnet.kernels.compiler import allocating_helper, helper
from pybootnet.kernels.lanes import any_lane, filled, load, multiply_add, store, where, width

GAUSSIAN, BINOMIAL, POISSON, MULTINOMIAL = range(4)
LANES = width(np.float64)
LARGEST_EXPONENT = 40.0
_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(9, -1, -1))
_LOG_SERIES = tuple(2 / power for power in range(23, 0, -2))
_LIKE = np.zeros(1)


class Problem(NamedTuple):
    """Rows are packed into lanes, and padded with rows that have no weight."""

    family: int
    design: np.ndarray
    response: np.ndarray
    weights: np.ndarray
    """These sum to 1."""
    centres: np.ndarray
    inverse_scales: np.ndarray
    """0 for a constant feature, which takes no part."""
    fitted: np.ndarray
    """The means at the point last evaluated."""
    work: np.ndarray


@helper
def _polynomial(x: Any, coefficients: tuple[float, ...]) -> Any:
    """Horner's rule from the highest power down, on the even and the odd powers side by side."""
    square, zero = x * x, filled(_LIKE, 0.0)
    odd, even = zero + coefficients[0], zero + coefficients[1]
    for i in range(2, len(coefficients), 2):
        odd = multiply_add(odd, square, zero + coefficients[i])
        even = multiply_add(even, square, zero + coefficients[i + 1])
    return multiply_add(odd, x, even)


@helper
def _exp(x: Any) -> Any:
    """Taylor's series at x / 256, squared eight times. The relative error is about 1e-12 at worst."""
    value = _polynomial(min(max(x, -LARGEST_EXPONENT), LARGEST_EXPONENT) * (1 / 256), _EXP_SERIES)
    for _ in range(8):
        value = value * value
    return value


@helper
def _log_of_ratio(z: Any) -> Any:
    """log((1 + z) / (1 - z)), for z from 0 to 1/3."""
    return z * _polynomial(z * z, _LOG_SERIES)


@helper
def _sum_lanes(vector: Any, work: np.ndarray) -> float:
    store(work, 2, 0, vector)
    total = 0.0
    for lane in range(LANES):
        total += work[2, 0, lane]
    return total


@helper
def _dot(left: np.ndarray, i: int, right: np.ndarray, j: int, work: np.ndarray) -> float:
    even = odd = filled(left, 0.0)
    for b in range(0, left.shape[1], 2):
        even = multiply_add(load(left, i, b), load(right, j, b), even)
        odd = multiply_add(load(left, i, b + 1), load(right, j, b + 1), odd)
    return _sum_lanes(even + odd, work)


@helper
def _pack(values: np.ndarray, packed: np.ndarray) -> None:
    flat = packed.reshape(-1)
    for i in range(len(values)):
        flat[i] = values[i]


@allocating_helper
def make_problem(
    family: int, features: np.ndarray, predictors: np.ndarray, response: np.ndarray, shares: np.ndarray
) -> Problem:
    """Pack a regression on the rows `predictors` of features (features, cases), and standardise those."""
    q, outputs, blocks = len(predictors) + 1, len(response), 2 * ((len(shares) - 1) // (2 * LANES) + 1)
    design, packed = np.zeros((q, blocks, LANES)), np.zeros((outputs, blocks, LANES))
    weights, work = np.zeros((1, blocks, LANES)), np.zeros((3, blocks, LANES))
    centres, inverse_scales = np.zeros(q), np.zeros(q)
    _pack(shares, weights[0])
    for k in range(outputs):
        _pack(response[k], packed[k])
    for b in range(blocks):
        store(design, 0, b, 1.0)
    inverse_scales[0] = 1
    for j in range(1, q):
        _pack(features[predictors[j - 1]], design[j])
        centre = centres[j] = _dot(design, j, weights, np.intp(0), work)
        squares = filled(design, 0.0)
        for b in range(blocks):
            deviation = load(design, j, b) - centre
            squares = multiply_add(deviation * deviation, load(weights, 0, b), squares)
        variance = _sum_lanes(squares, work)
        scale = inverse_scales[j] = 1 / np.sqrt(variance) if variance > 1e-24 * centre * centre else 0.0
        for b in range(blocks):
            store(design, j, b, (load(design, j, b) - centre) * scale)
    return Problem(family, design, packed, weights, centres, inverse_scales, np.zeros((outputs, blocks, LANES)), work)


@helper
def fit_intercepts(problem: Problem, theta: np.ndarray) -> None:
    """Set the intercepts of the model without predictors."""
    for k in range(len(problem.response)):
        mean = _dot(problem.response, k, problem.weights, np.intp(0), problem.work)
        odds = mean / (1 - mean) if problem.family == BINOMIAL else mean
        theta[k * len(problem.design)] = mean if problem.family == GAUSSIAN else np.log(max(odds, 1e-15))


@helper
def _apply_link(problem: Problem) -> float:
    """Turn the linear predictors in `fitted` into means, and return the loss."""
    family, fitted, response, work = problem.family, problem.fitted, problem.response, problem.work
    blocks = fitted.shape[1]
    # Short loops let the processor overlap the series of several blocks.
    for b in range(0 if family == GAUSSIAN else blocks):
        eta = load(fitted, 0, b)
        store(work, 0, b, _exp(0.0 - abs(eta) if family == BINOMIAL else eta))
    for b in range(blocks):
        eta, y, power = load(fitted, 0, b), load(response, 0, b), load(work, 0, b)
        if family == GAUSSIAN:
            store(work, 1, b, 0.5 * (y - eta) * (y - eta))
        elif family == POISSON:
            store(fitted, 0, b, power)
            store(work, 1, b, power - y * min(eta, LARGEST_EXPONENT))
        else:
            store(fitted, 0, b, where(eta > 0.0, 1.0, power) / (1.0 + power))
            store(work, 0, b, power / (2.0 + power))
            store(work, 1, b, max(eta, 0.0) - y * eta)
    for b in range(blocks if family == BINOMIAL else 0):
        store(work, 1, b, load(work, 1, b) + _log_of_ratio(load(work, 0, b)))
    return _dot(work, np.intp(1), problem.weights, np.intp(0), work)


@helper
def _apply_softmax(problem: Problem) -> float:
    fitted, response, weights = problem.fitted, problem.response, problem.weights
    total = filled(fitted, 0.0)
    for b in range(fitted.shape[1]):
        top, mass = load(fitted, 0, b), filled(fitted, 0.0)
        for k in range(1, len(fitted)):
            top = max(top, load(fitted, k, b))
        loss = top
        for k in range(len(fitted)):
            loss -= load(response, k, b) * load(fitted, k, b)
            store(fitted, k, b, _exp(load(fitted, k, b) - top))
            mass += load(fitted, k, b)
        for k in range(len(fitted)):
            store(fitted, k, b, load(fitted, k, b) / mass)
        while any_lane(mass > 2.0):
            loss = where(mass > 2.0, loss + np.log(2.0), loss)
            mass = where(mass > 2.0, 0.5 * mass, mass)
        total = multiply_add(loss + _log_of_ratio((mass - 1.0) / (mass + 1.0)), load(weights, 0, b), total)
    return _sum_lanes(total, problem.work)


@helper
def evaluate(problem: Problem, theta: np.ndarray, gradient: np.ndarray) -> float:
    """Return the loss at theta, and write its gradient."""
    design, fitted, response, weights = problem.design, problem.fitted, problem.response, problem.weights
    work, q, blocks = problem.work, len(design), design.shape[1]
    for k in range(len(fitted)):
        for b in range(blocks):
            store(fitted, k, b, theta[k * q])
        for j in range(1, q):
            coefficient = theta[k * q + j]
            for b in range(blocks if coefficient != 0 else 0):
                store(fitted, k, b, multiply_add(coefficient, load(design, j, b), load(fitted, k, b)))
    loss = _apply_softmax(problem) if problem.family == MULTINOMIAL else _apply_link(problem)
    for k in range(len(fitted)):
        for b in range(blocks):
            store(work, 0, b, (load(fitted, k, b) - load(response, k, b)) * load(weights, 0, b))
        for j in range(q):
            gradient[k * q + j] = _dot(design, j, work, np.intp(0), work)
    return loss


@helper
def fill_hessian(problem: Problem, hessian: np.ndarray) -> None:
    """Write the Hessian at the point last evaluated."""
    family, design, fitted, work = problem.family, problem.design, problem.fitted, problem.work
    q, blocks = len(design), design.shape[1]
    for k in range(len(fitted)):
        for m in range(k + 1):
            for b in range(blocks):
                curvature = load(problem.weights, 0, b)
                if family != GAUSSIAN:
                    curvature *= load(fitted, k, b)
                if family == BINOMIAL or family == MULTINOMIAL:  # noqa: SIM109
                    curvature *= (1.0 if k == m else 0.0) - load(fitted, m, b)
                store(work, 0, b, curvature)
            for i in range(q):
                for b in range(blocks):
                    store(work, 1, b, load(work, 0, b) * load(design, i, b))
                for j in range(i + 1):
                    entry = _dot(design, j, work, np.intp(1), work)
                    hessian[k * q + i, m * q + j] = hessian[m * q + j, k * q + i] = entry
                    hessian[k * q + j, m * q + i] = hessian[m * q + i, k * q + j] = entry


@helper
def restore_units(problem: Problem, theta: np.ndarray) -> None:
    """Rewrite parameters for the features as they were given."""
    q = len(problem.design)
    for start in range(0, len(theta), q):
        for j in range(1, q):
            theta[start + j] *= problem.inverse_scales[j]
            theta[start] -= theta[start + j] * problem.centres[j]
