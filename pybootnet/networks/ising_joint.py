"""Estimates of all an Ising model's parameters at once: by pseudo-likelihood, or by the likelihood itself.

The parameters are the upper triangle of a symmetric matrix, with the thresholds on its diagonal.
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg import LinAlgError, cho_factor, cho_solve
from scipy.special import expit, logit

from pybootnet.kernels.glm_newton import LEAST_CURVATURE, LEAST_DECREMENT, MOST_STEPS
from pybootnet.networks.binary import Patterns, separation
from pybootnet.networks.nodewise import Fit

Loss = Callable[[np.ndarray], tuple[float, np.ndarray, np.ndarray]]
"""Gives the mean negative log-likelihood, its gradient and its Hessian."""


def fit_pseudo_likelihood(patterns: Patterns) -> Fit:
    """Maximise the product of each item's likelihood given the others (Besag 1975)."""
    items, shares = patterns.items, patterns.counts / patterns.counts.sum()
    index = _parameter_index(len(items))

    def loss(theta: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        graph, thresholds = _unpack(theta, index)
        eta = graph @ items + thresholds[:, None]
        gradient, hessian = np.zeros(len(theta)), np.zeros((len(theta), len(theta)))
        for item, chance in enumerate(expit(eta)):
            design = items.copy()
            design[item] = 1
            gradient[index[item]] += design @ (shares * (chance - items[item]))
            hessian[index[item][:, None], index[item]] += design * (shares * chance * (1 - chance)) @ design.T
        return (np.logaddexp(0, eta) - items * eta).sum(axis=0) @ shares, gradient, hessian

    return _minimise(loss, patterns)


def fit_log_linear(patterns: Patterns) -> Fit:
    """Maximise the likelihood over the full table. A state, or a set of items, is the bits of an integer."""
    items, p = patterns.items, len(patterns.items)
    first, second = np.triu_indices(p)
    sets = 1 << first | 1 << second
    observed = (items * patterns.counts @ items.T)[first, second] / patterns.counts.sum()

    def loss(theta: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        table = np.zeros(2**p)
        table[sets] = theta
        top = _accumulate(table, towards=1).max()
        moments = _accumulate(np.exp(table - top), towards=0)
        total, expected = moments[0], moments[sets] / moments[0]
        covariance = moments[sets[:, None] | sets] / total - np.outer(expected, expected)
        return top + np.log(total) - observed @ theta, expected - observed, covariance

    return _minimise(loss, patterns)


def _accumulate(table: np.ndarray, towards: int) -> np.ndarray:
    """Replace each set's entry by the sum over its subsets (towards 1) or its supersets (towards 0)."""
    for bit in range(len(table).bit_length() - 1):
        halves = table.reshape(-1, 2, 1 << bit)
        halves[:, towards] += halves[:, 1 - towards]
    return table


def _parameter_index(p: int) -> np.ndarray:
    first, second = np.triu_indices(p)
    index = np.empty((p, p), int)
    index[first, second] = index[second, first] = np.arange(len(first))
    return index


def _unpack(theta: np.ndarray, index: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return np.where(np.eye(len(index), dtype=bool), 0, theta[index]), theta[index.diagonal()]


def _minimise(loss: Loss, patterns: Patterns) -> Fit:
    """Damped Newton steps from independent items."""
    index = _parameter_index(len(patterns.items))
    theta = np.zeros(index.max() + 1)
    theta[index.diagonal()] = logit(patterns.items @ patterns.counts / patterns.counts.sum())
    value, gradient, hessian = loss(theta)
    for _ in range(MOST_STEPS):
        try:
            factor = cho_factor(hessian, check_finite=False)
        except LinAlgError:
            break
        if factor[0].diagonal().min() ** 2 < LEAST_CURVATURE:
            break
        step, ceiling = cho_solve(factor, gradient, check_finite=False), value + 1e-11
        if step @ gradient < LEAST_DECREMENT:
            return Fit(*_unpack(theta - step, index))
        # A long step can land where the likelihood is flat, which would look like separation.
        step /= max(1, np.abs(step).max() / 2)
        while (trial := loss(theta - step))[0] > ceiling:
            step /= 2
        theta, (value, gradient, hessian) = theta - step, trial
    flattest = np.abs(np.linalg.eigh(hessian)[1][:, 0])[index].max(axis=1)
    raise separation(patterns, flattest > 0.2 * flattest.max())
