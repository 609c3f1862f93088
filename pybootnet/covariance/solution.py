"""The solution of a `glasso_problem`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from pybootnet.covariance.criteria import Score, padded
from pybootnet.errors import InputError, check_number


def blocks_of(value: Any) -> list[np.ndarray]:
    """The matrix of each group, from a matrix, a stack, or a dict with the keys 0 to K - 1."""
    if isinstance(value, dict):
        return [value[k] for k in range(len(value))]
    return [value] if np.ndim(value[0]) == 1 else list(value)


class GGLassoEstimator:
    """The matrices that a `glasso_problem` found, in the form of its S: (p, p), (K, p, p) or a dict of K.

    Attributes
    ----------
    precision_
        The sparse part Theta. In a latent model the observed variables have the precision Theta - L.
    lowrank_
        L, or None without latent variables.
    adjacency_
        1 where Theta has an edge, else 0.
    sample_covariance_
        S as given.
    ebic_ : float or None
        Set by `calc_ebic`.
    n_samples, n_features, K, multiple, latent, conforming

    Examples
    --------
    >>> import numpy as np, pybootnet as pb
    >>> problem = pb.glasso_problem(np.array([[1, 0.5], [0.5, 1]]), 100, reg_params={"lambda1": 0.1})
    >>> problem.solve()
    >>> problem.solution.adjacency_.tolist()
    [[0, 1], [1, 0]]
    """

    def __init__(
        self, S: Any, N: Any, p: Any, K: int, multiple: bool = True, latent: bool = False, conforming: bool = True
    ) -> None:
        self.n_samples, self.n_features, self.K = N, p, K
        self.multiple, self.latent, self.conforming = multiple, latent, conforming
        self.sample_covariance_ = S
        self.precision_: Any = None
        self.lowrank_: Any = None
        self.adjacency_: Any = None
        self.ebic_: float | None = None

    def __repr__(self) -> str:
        if self.precision_ is None:
            return "GGLassoEstimator, not yet solved"
        edges = ", ".join(str(np.count_nonzero(np.triu(block, 1))) for block in blocks_of(self.precision_))
        return f"GGLassoEstimator with {edges} edges" + (" and latent variables" if self.latent else "")

    def in_form(self, blocks: list[np.ndarray]) -> Any:
        """The groups' matrices in the form of S."""
        return dict(enumerate(blocks)) if not self.conforming else np.array(blocks if self.multiple else blocks[0])

    def store(self, sparse: list[np.ndarray], low_rank: list[np.ndarray]) -> None:
        """Take the groups' matrices of a new fit."""
        self.precision_, self.ebic_ = self.in_form(sparse), None
        self.lowrank_ = self.in_form(low_rank) if self.latent else None
        self._mark_edges(lambda size: size > 0)

    def calc_adjacency(self, t: float = 1e-8) -> None:
        """Set `adjacency_` to the edges whose entries have at least the size t."""
        check_number("t", t, 0)
        self._mark_edges(lambda size: size >= t)

    def calc_ebic(self, gamma: float = 0.5) -> float:
        """The extended BIC on `sample_covariance_`, without any mask. A latent model pays for its rank too."""
        blocks = self._solved()
        S, sparse = padded(blocks_of(self.sample_covariance_)), padded(blocks)
        low_rank = np.zeros_like(S) if self.lowrank_ is None else padded(blocks_of(self.lowrank_), 0)
        score = Score.of(S, np.full(self.K, self.n_samples), np.full(self.K, self.n_features), sparse, low_rank)
        self.ebic_ = float(score.ebic(check_number("gamma", gamma, 0)))
        return self.ebic_

    def _solved(self) -> list[np.ndarray]:
        if self.precision_ is None:
            raise InputError("There is no solution yet. Call solve() or model_selection() first.")
        return blocks_of(self.precision_)

    def _mark_edges(self, is_edge: Callable[[np.ndarray], np.ndarray]) -> None:
        marks = [is_edge(np.abs(block)) * (1 - np.eye(len(block), dtype=int)) for block in self._solved()]
        self.adjacency_ = self.in_form(marks)
