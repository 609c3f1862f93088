"""The lasso path of a generalised linear model, on glmnet's penalties (Friedman, Hastie and Tibshirani 2010).

Each penalty is solved by proximal quasi-Newton steps. A step costs one pass over the rows, and the search for it
runs on the quadratic model alone, so a Gaussian path needs just the first pass.
"""

import numpy as np

from pybootnet.kernels.compiler import helper, kernel
from pybootnet.kernels.glm_loss import (
    GAUSSIAN,
    POISSON,
    Problem,
    evaluate,
    fill_hessian,
    fit_intercepts,
    make_problem,
    restore_units,
)
from pybootnet.kernels.quadratic_lasso import (
    Quadratic,
    assign,
    change_in_loss,
    gain_without_penalty,
    make_quadratic,
    minimise,
    optimality_residual,
    recentre,
)

N_PENALTIES = 100
# Optimality residuals as shares of the penalty, which falls by 9% at a time. One more step follows either.
CONVERGED, ROUGH = 1e-6, 0.02
MOST_STEPS = 100
# glmnet's rules for ending a path early.
FEWEST_PENALTIES, LEAST_GAIN, MOST_EXPLAINED = 5, 1e-5, 0.999
# Screening assumes that no later model has lost more predictors than this, nor gains this many times the forecast.
MOST_LEAVING, GAIN_MARGIN = 2, 2.0


@helper
def _penalty(model: Quadratic, theta: np.ndarray) -> float:
    total = 0.0
    for j in range(len(theta)):
        total += model.factors[j] * abs(theta[j])
    return total


@helper
def _start_at(problem: Problem, model: Quadratic, theta: np.ndarray) -> float:
    """Centre the model on theta, keeping its Hessian, and return the loss there."""
    assign(model.point, theta)
    assign(model.solution, theta)
    loss = evaluate(problem, model.point, model.gradient)
    assign(model.slope, model.gradient)
    return loss


@helper
def _advance(problem: Problem, model: Quadratic, loss: float, level: float) -> float:
    """Move the point to the model's solution, or as far towards it as lowers the objective. Returns its loss."""
    ceiling = loss + level * _penalty(model, model.point) + 1e-11 * (1 + abs(loss))
    for _ in range(50):
        loss = evaluate(problem, model.solution, model.slope)
        if loss + level * _penalty(model, model.solution) <= ceiling:
            break
        for j in range(len(model.point)):
            model.solution[j] = (model.solution[j] + model.point[j]) / 2
    recentre(model)
    return loss


@helper
def _solve(problem: Problem, model: Quadratic, loss: float, level: float, share: float) -> float:
    """Leave one penalty's answer in `solution`. Takes and returns the loss at `point`; NaN if unconverged."""
    tolerance, previous = max(share * level, 1e-13 * (1 + abs(loss))), np.inf
    for _ in range(MOST_STEPS):
        residual = optimality_residual(model, level)
        if residual > max(0.4 * previous, tolerance):
            fill_hessian(problem, model.hessian)
        is_last = residual < tolerance or problem.family == GAUSSIAN
        minimise(model, level, 0.1 * (tolerance if is_last else min(residual, 100 * tolerance)))
        if is_last:
            return loss
        loss, previous = _advance(problem, model, loss, level), residual
    return np.nan


@helper
def _count_predictors(theta: np.ndarray, q: int, above: float) -> int:
    """Those with a coefficient of more than this size for any output."""
    count = 0
    for j in range(1, q):
        largest = 0.0
        for index in range(j, len(theta), q):
            largest = max(largest, abs(theta[index]))
        count += largest > above
    return count


@helper
def _least_score(model: Quadratic, q: int, loss: float, cost: float) -> float:
    """A rough solution's criterion, had its last step been wholly in error. `loss` is the loss at `solution`."""
    longest = 0.0
    for j in range(len(model.point)):
        step = model.solution[j] - model.point[j]
        longest, loss = max(longest, abs(step)), loss - abs(step * model.gradient[j])
    return loss + cost * _count_predictors(model.solution, q, longest)


@helper
def _last_gain(family: int, losses: np.ndarray, k: int, saturated: float) -> float:
    """What penalty k added to the share of deviance explained, in the measure that glmnet has for the family."""
    if k + 1 < FEWEST_PENALTIES:
        return np.inf
    if family == POISSON:
        return (losses[k + 1 - FEWEST_PENALTIES] - losses[k]) / (losses[0] - losses[k]) / 10
    if family == GAUSSIAN:
        return (losses[k - 1] - losses[k]) / (losses[0] - losses[k])
    return (losses[k - 1] - losses[k]) / (losses[0] - saturated)


@helper
def _set_penalties(problem: Problem, model: Quadratic, standardise: bool, ratio: float, levels: np.ndarray) -> None:
    """Equal steps on the log scale, down from the least penalty that keeps every predictor out."""
    q, top = len(problem.design), 0.0
    for index in range(len(model.factors)):
        if index % q and problem.inverse_scales[index % q] > 0:
            model.factors[index] = 1.0 if standardise else problem.inverse_scales[index % q]
            top = max(top, abs(model.gradient[index]) / model.factors[index])
    fall = ratio ** (1 / (N_PENALTIES - 1))
    for k in range(N_PENALTIES):
        levels[k], top = top, top * fall


@helper
def _settle(
    problem: Problem, model: Quadratic, levels: np.ndarray, path: np.ndarray, least: np.ndarray, cost: float
) -> int:
    """Converge the penalties whose least score could win, and return the winner; -1 if one did not converge."""
    chosen, best = 0, least[0]
    while True:
        least[0], k = np.inf, 0
        for other in range(len(least)):
            k = other if least[other] < least[k] else k
        if least[k] >= best:
            return chosen
        loss = _solve(problem, model, _start_at(problem, model, path[k]), levels[k], CONVERGED)
        if np.isnan(loss):
            return -1
        assign(path[k], model.solution)
        score = loss + change_in_loss(model) + cost * _count_predictors(model.solution, len(problem.design), 0.0)
        least[k] = np.inf
        if score < best:
            chosen, best = k, score


@kernel
def solve_path(
    family: int,
    features: np.ndarray,
    predictors: np.ndarray,
    response: np.ndarray,
    shares: np.ndarray,
    saturated: float,
    ratio: float,
    standardise: bool,
    cost: float,
    screen: bool,
    levels: np.ndarray,
    path: np.ndarray,
) -> tuple[int, int]:
    """Fill the penalties and their parameters. Returns how many, and which has the least loss + cost * predictors.

    With `screen`, only that one is converged, and the path ends once no later one can win. It is -1 on failure.
    `saturated` is the least loss that any model can have.
    """
    problem = make_problem(family, features, predictors, response, shares)
    model, q, scores = make_quadratic(path.shape[1]), len(problem.design), np.zeros((2, N_PENALTIES))
    losses, least = scores[0], scores[1]
    fit_intercepts(problem, path[0])
    loss = best = losses[0] = least[0] = _start_at(problem, model, path[0])
    fill_hessian(problem, model.hessian)
    _set_penalties(problem, model, standardise, ratio, levels)
    length, chosen, gain, any_rough = 1, 0, np.inf, False
    for k in range(1, N_PENALTIES if levels[0] > 1e-12 else 0):
        # Near a perfect fit the classes may separate, and the quadratic model forecasts nothing.
        trusted = screen and losses[k - 1] - saturated > cost * q
        # Near the end of the path, a rough loss could end it at the wrong penalty.
        rough = trusted and gain > 2 * LEAST_GAIN and family != GAUSSIAN
        any_rough |= rough
        loss = _solve(problem, model, loss, levels[k], ROUGH if rough else CONVERGED)
        if np.isnan(loss):
            return length, -1
        assign(path[k], model.solution)
        length, losses[k], size = k + 1, loss + change_in_loss(model), _count_predictors(model.solution, q, 0.0)
        least[k] = _least_score(model, q, losses[k], cost)
        if losses[k] + cost * size < best:
            chosen, best = k, losses[k] + cost * size
        gain, lead = _last_gain(family, losses, k, saturated), losses[k] + cost * (size - MOST_LEAVING) - best
        explained = (losses[0] - losses[k]) / (losses[0] - saturated)
        if gain < LEAST_GAIN or (length >= FEWEST_PENALTIES and explained > MOST_EXPLAINED):
            break
        if trusted and lead > 0 and lead > GAIN_MARGIN * gain_without_penalty(model):
            break
    if any_rough:
        chosen = _settle(problem, model, levels, path, least[:length], cost)
    for k in range(length):
        restore_units(problem, path[k])
    return length, chosen
