"""Unpenalised binomial and multinomial regression by Newton's method."""

import numpy as np

from pybootnet.kernels.compiler import kernel
from pybootnet.kernels.glm_loss import evaluate, fill_hessian, fit_intercepts, make_problem, restore_units
from pybootnet.kernels.linalg import cholesky, cholesky_solve

MOST_STEPS = 60
LEAST_DECREMENT = 1e-13
"""Twice the fall in loss that a step expects. Separated classes reach this too, on their way to infinity."""
RIDGE = 1e-12
LEAST_CURVATURE = 1e-8
"""Below this, the classes are separated or the predictors are collinear."""


@kernel
def maximise_likelihood(
    family: int,
    features: np.ndarray,
    predictors: np.ndarray,
    response: np.ndarray,
    shares: np.ndarray,
    theta: np.ndarray,
    standardised: np.ndarray,
    hessian: np.ndarray,
) -> float:
    """Write the estimate, and return the least pivot of its Hessian; 0 if it did not converge.

    `standardised` and `hessian` are for standardised features. Parameters beyond the former's length stay fixed.
    """
    problem, free = make_problem(family, features, predictors, response, shares), len(standardised)
    gradient, step, factor = np.zeros(len(theta)), np.zeros(free), np.zeros((free, free))
    fit_intercepts(problem, theta)
    loss = evaluate(problem, theta, gradient)
    for _ in range(MOST_STEPS):
        fill_hessian(problem, hessian)
        for i in range(free):
            step[i], hessian[i, i] = gradient[i], hessian[i, i] + RIDGE
            for j in range(free):
                factor[i, j] = hessian[i, j]
        if not cholesky(factor, free):
            break
        cholesky_solve(factor, step, free)
        decrement, pivot = 0.0, np.inf
        for i in range(free):
            standardised[i] = theta[i] = theta[i] - step[i]
            decrement, pivot = decrement + step[i] * gradient[i], min(pivot, factor[i, i] * factor[i, i])
        if decrement < LEAST_DECREMENT:
            restore_units(problem, theta)
            return pivot
        ceiling, loss = loss + 1e-11, evaluate(problem, theta, gradient)
        while loss > ceiling and decrement > LEAST_DECREMENT:
            decrement /= 2
            for i in range(free):
                step[i] /= 2
                theta[i] += step[i]
            loss = evaluate(problem, theta, gradient)
    return 0.0
