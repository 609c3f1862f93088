"""A `glasso_problem` in the terms of the solvers."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pybootnet.covariance.criteria import Score, latent_rank
from pybootnet.kernels.glasso import LARGEST_IN_LANES, TOLERANCE
from pybootnet.kernels.linalg import diagonals
from pybootnet.kernels.proximal import MAX_STEPS, Penalty, ProximalFit, solve_proximal, tie_all_pairs
from pybootnet.kernels.reweighted import bounded_lasso

# The search for a rank halves a range of mu1 that spans this factor, this many times in logs.
RANK_SEARCH_SPAN, RANK_SEARCH_STEPS = 1e4, 16


def ties_of(G: np.ndarray | None, K: int, p: int) -> tuple[np.ndarray, np.ndarray]:
    """The entries that lambda2 ties together in a (K, p, p) stack, and each tie's factor."""
    if G is None:
        members = tie_all_pairs(K, p)[: None if K > 1 else 0]
        return members, np.ones(len(members))
    present = G[0] >= 0
    return np.where(present, (np.arange(K) * p + G[0]) * p + G[1], -1), np.sqrt(present.sum(axis=1))


@dataclass(frozen=True, eq=False)
class Formulation:
    """All of a problem but its three penalties. Groups with fewer variables are padded with independent ones."""

    S: np.ndarray
    n: np.ndarray
    p: np.ndarray
    weights: np.ndarray
    """What each group's likelihood is multiplied by."""
    ties: tuple[np.ndarray, np.ndarray]
    fused: bool
    mask: np.ndarray | None = None
    penalise_diagonal: bool = False
    fixed_rank: bool = False
    """Whether mu1 is the rank of L, not its penalty."""
    tol: float = TOLERANCE
    max_steps: int = MAX_STEPS

    def group(self, k: int) -> "Formulation":
        """The single problem of one group."""
        p, one = self.p[k], slice(k, k + 1)
        own: dict[str, Any] = {
            "S": self.S[one, :p, :p],
            "n": self.n[one],
            "p": self.p[one],
            "weights": self.weights[one],
        }
        return replace(self, **own, ties=ties_of(None, 1, p), fused=False)

    def score(self, fit: ProximalFit) -> Score:
        return Score.of(self.S, self.n, self.p, fit.sparse, fit.low_rank, self.mask)

    def solve(
        self, lambda1: ArrayLike, lambda2: float, mu1: ArrayLike | None, start: ProximalFit | None = None
    ) -> ProximalFit:
        """Solve at these penalties; mu1 is None for a model without latent variables."""
        if mu1 is None and len(self.S) == 1:
            return self._solve_lassos(np.ravel(lambda1), start)[0]
        if mu1 is not None and self.fixed_rank:
            return self._solve_for_rank(lambda1, int(np.ravel(mu1)[0]))
        members, factors = self.ties
        penalty = Penalty(self._lasso(lambda1), members, lambda2 * factors, self.fused, mu1)
        start = start if start is not None and np.isfinite(start.residual) else None
        return solve_proximal(
            self.S, penalty, weights=self.weights, start=start, tol=self.tol, max_steps=self.max_steps
        )

    def lasso_path(self, levels: np.ndarray) -> Iterator[ProximalFit]:
        """Yield a single problem's fit at each lambda1: small ones side by side, large ones each from the last."""
        size = 8 if self.S.shape[-1] <= LARGEST_IN_LANES else 1
        start = None
        for first in range(0, len(levels), size):
            fits = self._solve_lassos(levels[first : first + size], start)
            start = fits[-1] if size == 1 and fits[-1].residual <= self.tol else None
            yield from fits

    def _lasso(self, lambda1: ArrayLike) -> np.ndarray:
        size = self.S.shape[-1]
        lasso = np.reshape(lambda1, (-1, 1, 1)) * np.ones_like(self.S) * (1 if self.mask is None else self.mask)
        diagonals(lasso)[...] *= self.penalise_diagonal & (np.arange(size) < self.p[:, None])
        return lasso

    def _solve_lassos(self, levels: np.ndarray, start: ProximalFit | None) -> list[ProximalFit]:
        lasso = self._lasso(levels / self.weights)
        S = self.S + lasso * np.eye(self.S.shape[-1])
        guess = None if start is None else (start.sparse, np.linalg.inv(start.sparse))
        fit = bounded_lasso(S, lasso, start=guess, tol=self.tol, max_sweeps=self.max_steps)
        return [ProximalFit.of_sparse(fit.precision[b : b + 1], residual) for b, residual in enumerate(fit.residual)]

    def _solve_for_rank(self, lambda1: ArrayLike, rank: int) -> ProximalFit:
        """The fit at the smallest mu1 whose L has at most this rank."""
        convex = replace(self, fixed_rank=False)
        best = convex.solve(lambda1, 0, None)
        if not np.isfinite(best.residual):
            return best
        # L stays zero for any mu1 above this.
        high = np.linalg.eigvalsh(self.S - np.linalg.inv(best.sparse)).max() * self.weights[0]
        low = high / RANK_SEARCH_SPAN
        for _ in range(RANK_SEARCH_STEPS if rank > 0 and high > 0 else 0):
            middle = np.sqrt(low * high)
            fit = convex.solve(lambda1, 0, middle, best)
            if np.isfinite(fit.residual) and latent_rank(self.S, fit.low_rank)[0] <= rank:
                best, high = fit, middle
            else:
                low = middle
        return best
