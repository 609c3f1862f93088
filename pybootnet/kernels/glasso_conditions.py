"""What the solvers of the graphical lasso share: a feasible start, and the check of optimality."""

import numpy as np

from pybootnet.kernels.compiler import kernel
from pybootnet.kernels.linalg import diagonals


def coefficients(precision: np.ndarray) -> np.ndarray:
    """The regression of each variable (row) on the others."""
    B = precision / -diagonals(precision)[..., None]
    diagonals(B)[...] = 0
    return B


def _flat(stack: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(stack).reshape(-1, stack.shape[-1] ** 2)


@kernel
def _pull_within(R: np.ndarray, bound: np.ndarray, W: np.ndarray) -> None:
    for b in range(len(R)):
        share = 1.0
        for k in range(R.shape[1]):
            if share * abs(W[b, k] - R[b, k]) > bound[b, k]:
                share = bound[b, k] / abs(W[b, k] - R[b, k])
        for k in range(R.shape[1]):
            W[b, k] = R[b, k] + share * (W[b, k] - R[b, k])


def feasible(R: np.ndarray, bound: np.ndarray, guess: np.ndarray) -> np.ndarray:
    """Go from R towards a positive definite guess as far as the penalties allow, which keeps definiteness.

    The guess is used up, and its diagonal counts as 1.
    """
    diagonals(guess)[...] = 1
    W = _flat(guess)
    _pull_within(_flat(R), _flat(bound), W)
    return W.reshape(R.shape)


@kernel
def _largest_violations(
    S: np.ndarray, penalty: np.ndarray, precision: np.ndarray, covariance: np.ndarray, out: np.ndarray
) -> None:
    for b in range(len(S)):
        largest = 0.0
        for k in range(S.shape[1]):
            gap, entry, bound = covariance[b, k] - S[b, k], precision[b, k], penalty[b, k]
            violation = abs(gap) - bound if entry == 0 else abs(gap - (bound if entry > 0 else -bound))
            if not violation <= largest:
                largest = np.inf if np.isnan(violation) else violation
        out[b] = largest


def optimality_residual(
    S: np.ndarray, penalty: np.ndarray, precision: np.ndarray, covariance: np.ndarray
) -> np.ndarray:
    """How far covariance - S lies from the penalty's subgradient at the precision; inf for a failed fit."""
    residual = np.empty(S.shape[:-2])
    _largest_violations(_flat(S), _flat(penalty), _flat(precision), _flat(covariance), residual.reshape(-1))
    return residual
