"""Model selection for a `glasso_problem`: every cell of a grid, each solved from a neighbour."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from pybootnet.covariance.criteria import Score
from pybootnet.covariance.formulation import Formulation
from pybootnet.errors import EstimationError
from pybootnet.kernels.proximal import ProximalFit
from pybootnet.networks.precision_models import NO_MINIMUM

USUAL_GAMMAS = (0.1, 0.3, 0.5, 0.7)
# Criteria that differ by less than this for each observed value differ only by the solver's error.
TIE_PER_VALUE = 1e-7

Cell = tuple[int, int]


@dataclass(frozen=True)
class Criterion:
    method: str
    gamma: float

    def __call__(self, score: Score) -> np.ndarray:
        return score.aic() if self.method == "AIC" else score.ebic(self.gamma)


@dataclass
class Grid:
    """The outcome of a search. Arrays have the shape of the grid, followed by the groups in `score`."""

    score: Score
    values: np.ndarray
    residual: np.ndarray
    fits: dict[Cell, ProximalFit]
    """Those tied for the lead, or all if asked for."""

    def first_minimum(self, values: np.ndarray) -> np.ndarray:
        """Along the last axis, the first position that ties with the least."""
        return (values <= values.min(axis=-1, keepdims=True) + _tie(self.score)).argmax(axis=-1)

    @property
    def best(self) -> Cell:
        return divmod(int(self.first_minimum(self.values.ravel())), self.values.shape[1])

    def statistics(self, gamma: float) -> dict[str, Any]:
        gammas = sorted({*USUAL_GAMMAS, gamma})
        by_gamma = {value: self.score.ebic(value) for value in gammas}
        return {"BIC": by_gamma, "GAMMA": gammas, "AIC": self.score.aic(), "SP": self.score.density, "TAU": None}


def _tie(score: Score) -> float:
    return float(TIE_PER_VALUE * score.n @ score.p)


def _search(
    problem: Formulation, cells: Iterable[tuple[Cell, ProximalFit]], shape: Cell, criterion: Criterion, keep_all: bool
) -> Grid:
    parts = {field.name: np.zeros((*shape, len(problem.S))) for field in fields(Score)[2:]}
    grid = Grid(Score(problem.n, problem.p, **parts), np.full(shape, np.inf), np.empty(shape), {})
    for cell, fit in cells:
        grid.residual[cell], grid.fits[cell], parts["misfit"][cell] = fit.residual, fit, np.inf
        if np.isfinite(fit.residual):
            score = problem.score(fit)
            grid.values[cell] = criterion(score)
            for name, array in parts.items():
                array[cell] = getattr(score, name)
        limit = np.inf if keep_all else grid.values.min() + _tie(grid.score)
        grid.fits = {other: kept for other, kept in grid.fits.items() if grid.values[other] <= limit}
    if np.isinf(grid.values).all():
        raise EstimationError(NO_MINIMUM)
    return grid


def _descending(values: np.ndarray) -> list[int]:
    return np.argsort(-values, kind="stable").tolist()


def search_single(
    problem: Formulation, lambda1: np.ndarray, mu1: np.ndarray | None, criterion: Criterion, keep_all: bool = False
) -> Grid:
    """Search the grid (lambda1, mu1) of one population. It has one column without latent variables."""

    def cells() -> Iterator[tuple[Cell, ProximalFit]]:
        order = _descending(lambda1)
        for row, fit in zip(order, problem.lasso_path(lambda1[order]), strict=True):
            if mu1 is None:
                yield (row, 0), fit
                continue
            # The plain lasso already solves the cells whose mu1 is too large for any latent variable.
            for column in _descending(mu1):
                fit = problem.solve(lambda1[row], 0, mu1[column], fit)
                yield (row, column), fit

    return _search(problem, cells(), (len(lambda1), 1 if mu1 is None else len(mu1)), criterion, keep_all)


def search_multiple(
    problem: Formulation, lambda1: np.ndarray, lambda2: np.ndarray, mu1: np.ndarray | None, criterion: Criterion
) -> Grid:
    """Search the grid (lambda2, lambda1) of several groups. mu1 (K, lambda1) goes with each lambda1."""

    def cells() -> Iterator[tuple[Cell, ProximalFit]]:
        rows, fit = _descending(lambda2), None
        for column in _descending(lambda1):
            for row in rows:
                fit = problem.solve(lambda1[column], lambda2[row], None if mu1 is None else mu1[:, column], fit)
                yield (row, column), fit
            # Going back the other way keeps every step short.
            rows.reverse()

    return _search(problem, cells(), (len(lambda2), len(lambda1)), criterion, keep_all=False)


@dataclass
class FirstStage:
    """The latent grid of each group alone, which settles its mu1 for every lambda1."""

    grids: list[Grid]

    @classmethod
    def search(cls, problem: Formulation, lambda1: np.ndarray, mu1: np.ndarray, criterion: Criterion) -> "FirstStage":
        return cls([search_single(problem.group(k), lambda1, mu1, criterion) for k in range(len(problem.S))])

    @property
    def best_mu(self) -> np.ndarray:
        """(K, lambda1): positions in the range of mu1."""
        return np.array([grid.first_minimum(grid.values) for grid in self.grids])

    @property
    def best_shared_lambda(self) -> int:
        return int(self.grids[0].first_minimum(np.sum([grid.values.min(axis=1) for grid in self.grids], axis=0)))

    def statistics(self, lambda1: np.ndarray, mu1: np.ndarray, gamma: float) -> dict[str, Any]:
        each = [grid.statistics(gamma) for grid in self.grids]
        return {
            "BIC": {value: np.array([one["BIC"][value] for one in each]) for value in each[0]["GAMMA"]},
            **{name: np.array([one[name] for one in each]) for name in ("AIC", "SP")},
            "RANK": np.array([grid.score.rank[..., 0] for grid in self.grids]),
            **dict(zip(("LAMB", "MU"), np.meshgrid(lambda1, mu1, indexing="ij"), strict=True)),
            "ix_uniform": self.best_shared_lambda,
            "ix_indv": np.array([grid.best[0] for grid in self.grids]),
            "ix_mu": self.best_mu,
        }
