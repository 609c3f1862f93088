"""One node's regression on the others: a lasso tuned by EBIC or cross-validation, or maximum likelihood."""

import math
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from pybootnet.kernels.glm_loss import BINOMIAL, GAUSSIAN, LARGEST_EXPONENT, MULTINOMIAL, POISSON
from pybootnet.kernels.glm_newton import LEAST_CURVATURE, maximise_likelihood
from pybootnet.kernels.glm_path import N_PENALTIES, solve_path

LEAST_CHANCE = 1e-5
"""glmnet's floor under a predicted probability in cross-validation."""
RUNAWAY_STEP = 0.03
"""A separated slope gains about 0.09 with each penalty, where others have settled by the end of a path."""


class Unfittable(Exception):
    """One sample gives no network. The message has the cause and the remedy."""


class Tuned(NamedTuple):
    coefficients: np.ndarray
    """(outputs, 1 + predictors), the intercept first."""
    penalty: float
    is_separated: bool
    """The last penalty was chosen while slopes were still growing."""


class Path(NamedTuple):
    penalties: np.ndarray
    """Falling."""
    coefficients: np.ndarray
    """(penalties, outputs, 1 + predictors)."""

    def pick(self, index: int | np.integer) -> Tuned:
        is_last = 0 < index == len(self.penalties) - 1
        is_separated = is_last and np.abs(self.coefficients[-1] - self.coefficients[-2])[:, 1:].max() > RUNAWAY_STEP
        return Tuned(self.coefficients[index], float(self.penalties[index]), bool(is_separated))

    def at(self, penalties: np.ndarray) -> np.ndarray:
        """Coefficients at other penalties: linear between the path's own, and constant beyond its ends."""
        position = np.interp(-penalties, -self.penalties, np.arange(len(self.penalties)))
        before, after = (self.coefficients[side(position).astype(int)] for side in (np.floor, np.ceil))
        return before + (position % 1)[:, None, None] * (after - before)


class Likelihood(NamedTuple):
    """A maximum-likelihood fit. A multinomial's last class is the reference, and has no row."""

    coefficients: np.ndarray
    standardised: np.ndarray
    information: np.ndarray
    """Of the flattened `standardised` coefficients."""
    curvature: float

    @property
    def is_finite(self) -> bool:
        return self.curvature > LEAST_CURVATURE

    def z_values(self) -> np.ndarray:
        """Wald's statistics of a binomial's slopes."""
        return (self.standardised / np.sqrt(np.diag(np.linalg.inv(self.information))))[1:]

    def undetermined(self) -> np.ndarray:
        """Marks the predictors to blame for an estimate that is not finite."""
        flattest = np.abs(np.linalg.eigh(self.information)[1][:, 0]).reshape(self.coefficients.shape).max(axis=0)
        return flattest[1:] > 0.2 * flattest[1:].max(initial=0)


@dataclass(eq=False)
class Regression:
    family: int
    features: np.ndarray
    """(features, rows)."""
    predictors: np.ndarray
    """The features that take part."""
    response: np.ndarray
    """(outputs, rows): for a multinomial, an indicator of each class."""
    counts: np.ndarray
    """How often each row occurs."""
    standardise: bool = True
    """Whether the penalty is on standardised coefficients."""
    n: float = field(init=False)

    def __post_init__(self) -> None:
        self.n = float(self.counts.sum())

    def without(self, counts: np.ndarray) -> "Regression":
        return replace(self, counts=self.counts - counts)

    def path(self) -> Path:
        """What `glmnet` gives with its defaults, solved to convergence."""
        return self._solve(0.0, False)[0]

    def by_ebic(self, gamma: float, screen: bool = False) -> Tuned:
        """The least deviance + (log n + 2 gamma log p) * predictors in use. `screen` skips hopeless penalties."""
        cost = math.log(self.n) + 2 * gamma * math.log(len(self.predictors))
        path, chosen = self._solve(cost / (2 * self.n), screen)
        return path.pick(chosen)

    def fold_deviances(self, folds: np.ndarray, penalties: np.ndarray) -> np.ndarray:
        """(folds, penalties): the deviance of each fold's row counts, under a path fitted without them."""
        return np.array([self.deviances(self.without(fold).path().at(penalties), fold) for fold in folds])

    def deviances(self, coefficients: np.ndarray, counts: np.ndarray) -> np.ndarray:
        """Of each set of coefficients on these row counts, up to a constant."""
        rows = np.flatnonzero(counts)
        y, slopes = self.response[:, rows], coefficients[..., 1:].reshape(-1, len(self.predictors))
        eta = (slopes @ self.features[:, rows][self.predictors]).reshape(-1, *y.shape) + coefficients[..., :1]
        if self.family == GAUSSIAN:
            return (y - eta)[:, 0] ** 2 @ counts[rows]
        odds = np.exp(np.clip(eta, -LARGEST_EXPONENT, LARGEST_EXPONENT))
        if self.family == POISSON:
            return 2 * (odds - y * eta)[:, 0] @ counts[rows]
        if self.family == BINOMIAL:
            chance = (np.where(y == 1, odds, 1) / (1 + odds))[:, 0]
        else:
            chance = (y * odds).sum(axis=1) / odds.sum(axis=1)
        return -2 * np.log(np.clip(chance, LEAST_CHANCE, 1 - LEAST_CHANCE)) @ counts[rows]

    def residuals(self, coefficients: np.ndarray) -> np.ndarray:
        """Each row's response minus its prediction. A class is predicted as the likeliest, and counted by position."""
        eta = coefficients[:, 1:] @ self.features[self.predictors] + coefficients[:, :1]
        if self.family == MULTINOMIAL:
            return 1.0 * (self.response.argmax(axis=0) - eta.argmax(axis=0))
        predicted = eta > 0 if self.family == BINOMIAL else np.exp(eta) if self.family == POISSON else eta
        return (self.response - predicted)[0]

    def by_likelihood(self) -> Likelihood:
        """For a binomial or a multinomial in which every class occurs."""
        n, q = self.n, len(self.predictors) + 1
        size = len(self.response) * q
        free = size - q * (self.family == MULTINOMIAL)
        theta, standardised, hessian = np.zeros(size), np.zeros(free), np.zeros((size, size))
        curvature = maximise_likelihood(*self._arrays(), theta, standardised, hessian)
        coefficients = theta[:free].reshape(-1, q)
        if free < size:
            coefficients = coefficients - theta[free:]
        return Likelihood(coefficients, standardised, n * hessian[:free, :free], curvature)

    def intercepts_are_finite(self, fit: Likelihood) -> bool:
        """They can be, although some slopes are not."""
        if fit.is_finite or fit.curvature == 0:
            return fit.is_finite
        x, shares = self.features[self.predictors], self.counts / self.n
        centres = x @ shares
        origin = np.r_[1, -centres / np.sqrt((x - centres[:, None]) ** 2 @ shares)]
        contrasts = np.kron(np.eye(len(fit.coefficients)), origin).T
        variances = (contrasts * np.linalg.solve(fit.information, contrasts)).sum(axis=0)
        return bool(variances.max() * self.n < 1 / LEAST_CURVATURE)

    def _arrays(self) -> tuple[int, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        features, response = np.ascontiguousarray(self.features), np.ascontiguousarray(self.response)
        return self.family, features, self.predictors, response, self.counts / self.n

    def _solve(self, cost: float, screen: bool) -> tuple[Path, int]:
        n, y = self.n, self.response[0]
        arrays, ratio = self._arrays(), 1e-2 if n < len(self.predictors) else 1e-4
        saturated = self.counts @ (y - y * np.log(np.maximum(y, 1))) / n if self.family == POISSON else 0.0
        penalties, path = np.empty(N_PENALTIES), np.zeros((N_PENALTIES, len(self.response), len(self.predictors) + 1))
        flat = path.reshape(N_PENALTIES, -1)
        length, chosen = solve_path(*arrays, saturated, ratio, self.standardise, cost, screen, penalties, flat)
        if chosen < 0:
            raise Unfittable("A lasso regression did not converge. Check for extreme values and redundant columns.")
        if self.family == MULTINOMIAL:
            path[..., 0] -= path[..., 0].mean(axis=1, keepdims=True)
        return Path(penalties[:length], path[:length]), chosen
