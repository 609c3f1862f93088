"""The loss of one weighted regression, with its gradient and Hessian, eight rows at a time.

The loss is the mean negative log-likelihood. A response has K outputs: one for each class of a multinomial, and
otherwise one. Parameter k * q + j belongs to output k and standardised feature j, where feature 0 is the intercept.
"""

from typing import Any, NamedTuple

import numpy as np

from pybootnet.kernels.compiler import helper
from pybootnet.kernels.lanes import any_lane, filled, load, multiply_add, store, where, width

GAUSSIAN, BINOMIAL, POISSON, MULTINOMIAL = range(4)
LANES = width(np.float64)
LARGEST_EXPONENT = 40.0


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
def _exp(x: Any) -> Any:
    """Taylor's series at x / 256, squared eight times. The relative error is below 1e-12."""
    small = min(max(x, -LARGEST_EXPONENT), LARGEST_EXPONENT) * (1 / 256)
    value = small * (1 / 362880) + 1 / 40320
    for term in (1 / 5040, 1 / 720, 1 / 120, 1 / 24, 1 / 6, 1 / 2, 1.0, 1.0):
        value = value * small + term
    for _ in range(8):
        value = value * value
    return value


@helper
def _log_up_to_two(x: Any) -> Any:
    """The series of the inverse hyperbolic tangent, for x from 1 to 2."""
    z = (x - 1.0) / (x + 1.0)
    square = z * z
    value = square * (1 / 23) + 1 / 21
    for term in (1 / 19, 1 / 17, 1 / 15, 1 / 13, 1 / 11, 1 / 9, 1 / 7, 1 / 5, 1 / 3, 1.0):
        value = value * square + term
    return 2.0 * z * value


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


@helper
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
    family, fitted, response, weights = problem.family, problem.fitted, problem.response, problem.weights
    total = filled(fitted, 0.0)
    for b in range(fitted.shape[1]):
        eta, y = load(fitted, 0, b), load(response, 0, b)
        if family == GAUSSIAN:
            loss = 0.5 * (y - eta) * (y - eta)
        elif family == BINOMIAL:
            tail = _exp(0.0 - abs(eta))
            store(fitted, 0, b, where(eta > 0.0, 1.0, tail) / (1.0 + tail))
            loss = max(eta, 0.0) + _log_up_to_two(1.0 + tail) - y * eta
        else:
            mean = _exp(eta)
            store(fitted, 0, b, mean)
            loss = mean - y * min(eta, LARGEST_EXPONENT)
        total = multiply_add(loss, load(weights, 0, b), total)
    return _sum_lanes(total, problem.work)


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
        total = multiply_add(loss + _log_up_to_two(mass), load(weights, 0, b), total)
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
