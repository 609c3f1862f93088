"""The ingredients of information criteria for precision matrices."""

from dataclasses import dataclass

import numpy as np

from pybootnet.kernels.ebic import cost_per_edge, count_edges
from pybootnet.kernels.linalg import diagonals, eigenvalues_exceed, outer

# On the scale of correlations, a smaller eigenvalue of L is rounding error.
SMALLEST_EIGENVALUE = 1e-8


def misfit(S: np.ndarray, precision: np.ndarray) -> np.ndarray:
    """tr(S Theta) - log det Theta for a stack, or inf where Theta is not positive definite."""
    definite = eigenvalues_exceed(precision, 0)
    values = np.full(len(precision), np.inf)
    values[definite] = (S * precision)[definite].sum(axis=(1, 2)) - np.linalg.slogdet(precision[definite])[1]
    return values


def latent_rank(S: np.ndarray, low_rank: np.ndarray) -> np.ndarray:
    """The rank of each L, whatever the units of its S."""
    if not low_rank.any():
        return np.zeros(len(S), int)
    return (np.linalg.eigvalsh(low_rank * outer(np.sqrt(diagonals(S)))) > SMALLEST_EIGENVALUE).sum(axis=-1)


def padded(blocks: list[np.ndarray], filler: float = 1.0) -> np.ndarray:
    """Stack matrices of different sizes. The added variables are independent, with `filler` on the diagonal."""
    stack = np.tile(filler * np.eye(max(map(len, blocks))), (len(blocks), 1, 1))
    for k, block in enumerate(blocks):
        stack[k, : len(block), : len(block)] = block
    return stack


@dataclass
class Score:
    """How well models Theta - L fit, and how large they are. The last axis of each field runs over the groups."""

    n: np.ndarray
    p: np.ndarray
    misfit: np.ndarray
    edges: np.ndarray
    charged: np.ndarray
    """The edges as the EBIC counts them: each with its factor in the mask."""
    rank: np.ndarray

    @classmethod
    def of(
        cls,
        S: np.ndarray,
        n: np.ndarray,
        p: np.ndarray,
        sparse: np.ndarray,
        low_rank: np.ndarray,
        mask: np.ndarray | None = None,
    ) -> "Score":
        """Score one model, from `padded` stacks of groups with p variables and n rows."""
        edges = count_edges(sparse)
        charged = edges if mask is None else ((sparse != 0) * np.triu(mask, 1)).sum(axis=(1, 2))
        # Each padding variable adds 1 to the trace.
        return cls(n, p, misfit(S, sparse - low_rank) - (S.shape[-1] - p), edges, charged, latent_rank(S, low_rank))

    @property
    def latent_parameters(self) -> np.ndarray:
        return self.p * self.rank - self.rank * (self.rank - 1) / 2

    @property
    def density(self) -> np.ndarray:
        return (self.edges / np.maximum(self.p * (self.p - 1) / 2, 1)).mean(axis=-1)

    def ebic(self, gamma: float) -> np.ndarray:
        costs = np.array([cost_per_edge(n, p, gamma) for n, p in zip(self.n, self.p, strict=True)])
        size = self.charged * costs + self.latent_parameters * np.log(self.n)
        return (self.n * self.misfit + size).sum(axis=-1)

    def aic(self) -> np.ndarray:
        return (self.n * self.misfit + 2 * (self.edges + self.latent_parameters)).sum(axis=-1)
