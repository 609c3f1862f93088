"""The graphical lasso along a path of penalties, for estimators that score the path in their own way."""

from collections.abc import Iterable, Iterator

import numpy as np

from pybootnet.kernels.glasso import GlassoFit, graphical_lasso
from pybootnet.kernels.linalg import diagonals, outer


def follow_path(S: np.ndarray, penalties: Iterable[np.ndarray], penalise_diagonal: bool = False) -> Iterator[GlassoFit]:
    """Solve a stack of problems at each penalty in turn, starting from the solutions before.

    Each penalty broadcasts to S. A problem that does not converge gets the identity, and is marked in `converged`.
    """
    identity, start = np.eye(S.shape[-1]), None
    for penalty in penalties:
        target = S + penalty * identity if penalise_diagonal else S
        if start is not None and penalise_diagonal:
            # Rescaling to the new diagonal, unlike overwriting it, keeps the start positive definite.
            scale = outer(np.sqrt(diagonals(target) / diagonals(start[1])))
            start = start[0] / scale, start[1] * scale
        fit = graphical_lasso(target, penalty, start=start)
        fit.precision[~fit.converged] = fit.covariance[~fit.converged] = identity
        fit.log_det[~fit.converged] = 0
        start = fit.precision, fit.covariance
        yield fit


def misfit(S: np.ndarray, fit: GlassoFit) -> np.ndarray:
    """tr(S Theta) - log det Theta: minus twice the log-likelihood of one row, up to a constant."""
    return (S * fit.precision).reshape(len(S), -1).sum(axis=1) - fit.log_det


class Leaders:
    """For each problem of a stack, the fit with the lowest score so far. A tie goes to the earlier one."""

    def __init__(self, S: np.ndarray) -> None:
        self.precision = np.zeros_like(S) + np.eye(S.shape[-1])
        self.score = np.full(len(S), np.inf)
        self.step = np.zeros(len(S), int)
        self.solved = np.ones(len(S), bool)
        """Whether every fit converged."""
        self.history: list[np.ndarray] = []
        """The scores of each step."""

    def offer(self, fit: GlassoFit, scores: np.ndarray) -> None:
        leads = scores < self.score
        self.precision[leads], self.score[leads] = fit.precision[leads], scores[leads]
        self.step[leads] = len(self.history)
        self.solved &= fit.converged
        self.history.append(scores)
