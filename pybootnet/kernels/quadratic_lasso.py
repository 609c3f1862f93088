"""A quadratic model of a loss, and its minimum under a lasso penalty."""

from typing import NamedTuple

import numpy as np

from pybootnet.kernels.compiler import allocating_helper, helper
from pybootnet.kernels.linalg import cholesky, cholesky_solve

MOST_SWEEPS = 200
# Lets Cholesky's method through singular blocks, which copies of a feature and the classes of a multinomial make.
RIDGE = 1e-11


class Quadratic(NamedTuple):
    """The loss near `point`. The penalty is a level times the sum of factors * abs(parameters)."""

    point: np.ndarray
    gradient: np.ndarray
    hessian: np.ndarray
    factors: np.ndarray
    solution: np.ndarray
    slope: np.ndarray
    """The model's gradient at `solution`."""
    members: np.ndarray
    block: np.ndarray
    step: np.ndarray
    image: np.ndarray


@allocating_helper
def make_quadratic(size: int) -> Quadratic:
    v = np.zeros((7, size))
    hessian, block = np.zeros((size, size)), np.zeros((size, size))
    return Quadratic(v[0], v[1], hessian, v[2], v[3], v[4], np.zeros(size, np.intp), block, v[5], v[6])


@helper
def assign(target: np.ndarray, source: np.ndarray) -> None:
    """target[:] = source, which numba is slow to compile."""
    for j in range(len(target)):
        target[j] = source[j]


@helper
def optimality_residual(model: Quadratic, level: float) -> float:
    """How far `point` is from meeting the optimality conditions."""
    worst = 0.0
    for j in range(len(model.point)):
        bound, value, gradient = level * model.factors[j], model.point[j], model.gradient[j]
        worst = max(worst, abs(gradient) - bound if value == 0 else abs(gradient + np.sign(value) * bound))
    return worst


@helper
def _sweep(model: Quadratic, level: float) -> float:
    """Minimise over each coordinate in turn. Returns the largest change, in the units of the gradient."""
    hessian, solution, slope, factors = model.hessian, model.solution, model.slope, model.factors
    largest = 0.0
    for j in range(len(solution)):
        pull, bound = hessian[j, j] * solution[j] - slope[j], level * factors[j]
        # The margin keeps rounding from giving the copy of an active feature a coefficient too.
        enters = abs(pull) > bound * (1 + 1e-9) and hessian[j, j] > 0
        value = (pull - np.sign(pull) * bound) / hessian[j, j] if enters else 0.0
        change, solution[j] = value - solution[j], value
        if change != 0:
            largest = max(largest, abs(change) * hessian[j, j])
            for i in range(len(solution)):
                slope[i] += change * hessian[j, i]
    return largest


@helper
def _solve_block(model: Quadratic, size: int) -> bool:
    """Overwrite `step` with its product with the inverse Hessian of the first `size` members."""
    hessian, block, members = model.hessian, model.block, model.members
    for a in range(size):
        for b in range(a, size):
            block[a, b] = hessian[members[a], members[b]]
        block[a, a] += RIDGE * (1 + block[a, a])
    if not cholesky(block, size):
        return False
    cholesky_solve(block, model.step, size)
    return True


@helper
def _step_on_support(model: Quadratic, level: float) -> bool:
    """Move towards the minimum for the current signs. Returns True if a coefficient reached zero on the way."""
    hessian, solution, slope, members, step = model.hessian, model.solution, model.slope, model.members, model.step
    size = 0
    for j in range(len(solution)):
        if solution[j] != 0:
            members[size], step[size] = j, -slope[j] - np.sign(solution[j]) * level * model.factors[j]
            size += 1
    if not _solve_block(model, size):
        return False
    share, leaving = 1.0, -1
    for a in range(size):
        j = members[a]
        if model.factors[j] > 0 and solution[j] * (solution[j] + share * step[a]) < 0:
            share, leaving = -solution[j] / step[a], j
    for a in range(size):
        j = members[a]
        change = -solution[j] if j == leaving else share * step[a]
        solution[j] += change
        for i in range(len(solution)):
            slope[i] += change * hessian[j, i]
    return leaving >= 0


@helper
def minimise(model: Quadratic, level: float, tolerance: float) -> None:
    """Move `solution` to the penalised minimum. Sweeps find the support, and Newton steps finish on it."""
    for sweep in range(MOST_SWEEPS):
        if _sweep(model, level) < tolerance:
            return
        while sweep % 2 == 1 and _step_on_support(model, level):
            pass


@helper
def change_in_loss(model: Quadratic) -> float:
    """From `point` to `solution`."""
    total = 0.0
    for j in range(len(model.point)):
        total += (model.gradient[j] + model.slope[j]) * (model.solution[j] - model.point[j])
    return total / 2


@helper
def gain_without_penalty(model: Quadratic) -> float:
    """How much lower than at `solution` the loss can get."""
    size, total = len(model.slope), 0.0
    for j in range(size):
        model.members[j], model.step[j] = j, model.slope[j]
    if not _solve_block(model, size):
        return np.inf
    for j in range(size):
        total += model.slope[j] * model.step[j]
    return total / 2


@helper
def recentre(model: Quadratic) -> None:
    """Make `solution` the point, once `slope` holds its true gradient. The Hessian learns from the step (BFGS)."""
    hessian, step, image, change = model.hessian, model.step, model.image, model.gradient
    size, found, expected = len(step), 0.0, 0.0
    for j in range(size):
        step[j], change[j], image[j] = model.solution[j] - model.point[j], model.slope[j] - change[j], 0.0
    for j in range(size):
        for i in range(size):
            image[i] += step[j] * hessian[j, i]
    for j in range(size):
        found += step[j] * change[j]
        expected += step[j] * image[j]
    for j in range(size if min(found, expected) > 1e-15 else 0):
        gained, lost = change[j] / found, image[j] / expected
        for i in range(size):
            hessian[j, i] += gained * change[i] - lost * image[i]
    assign(model.point, model.solution)
    assign(model.gradient, model.slope)
