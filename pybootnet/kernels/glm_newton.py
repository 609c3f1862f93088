"""Unpenalised binomial and multinomial regression by Newton's method."""

import numpy as np

from pybootnet.kernels.compiler import kernel
from pybootnet.kernels.glm_loss import evaluate, fill_hessian, fit_intercepts, make_problem, restore_units
from pybootnet.kernels.linalg import cholesky, cholesky_solve

MOST_STEPS = 30
SMALLEST_STEP = 1e-7
# The curvature vanishes along a direction in which the classes are separated or the predictors are collinear.
LEAST_CURVATURE = 1e-10


@kernel
def maximise_likelihood(
    family: int,
    features: np.ndarray,
    predictors: np.ndarray,
    response: np.ndarray,
    shares: np.ndarray,
    free: int,
    theta: np.ndarray,
    standardised: np.ndarray,
    hessian: np.ndarray,
) -> bool:
    """Write the estimate, in which only the first `free` parameters move. Returns False if it is not finite.

    `standardised` and `hessian` get the parameters and the curvature for standardised features.
    """
    problem = make_problem(family, features, predictors, response, shares)
    gradient, step, factor = np.zeros(len(theta)), np.zeros(free), np.zeros((free, free))
    fit_intercepts(problem, theta)
    loss = evaluate(problem, theta, gradient)
    for _ in range(MOST_STEPS):
        fill_hessian(problem, hessian)
        for i in range(free):
            step[i] = gradient[i]
            for j in range(free):
                factor[i, j] = hessian[i, j]
        if not cholesky(factor, free):
            return False
        cholesky_solve(factor, step, free)
        longest = 0.0
        for i in range(free):
            if factor[i, i] * factor[i, i] < LEAST_CURVATURE:
                return False
            standardised[i] = theta[i] = theta[i] - step[i]
            longest = max(longest, abs(step[i]))
        if longest < SMALLEST_STEP:
            restore_units(problem, theta)
            return True
        ceiling, loss = loss + 1e-11, evaluate(problem, theta, gradient)
        while loss > ceiling and longest > SMALLEST_STEP:
            longest /= 2
            for i in range(free):
                step[i] /= 2
                theta[i] += step[i]
            loss = evaluate(problem, theta, gradient)
    return False
