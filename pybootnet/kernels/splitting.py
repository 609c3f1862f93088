"""Douglas-Rachford splitting (ADMM) for penalised Gaussian likelihoods, with Anderson acceleration.

Arrays of shape (parts, K, p, p) hold Theta and, in a latent model, L. The state is z. The estimate x is the
penalties' proximal step from z, so its zeros are exact, and rho (z - x) is a subgradient of the penalties at x.
Its distance from the likelihood's gradient is therefore the optimality residual of x.
"""

from typing import Any

import numpy as np

from pybootnet.kernels.compiler import allocating_helper, helper, kernel
from pybootnet.kernels.linalg import cholesky
from pybootnet.kernels.shrinkage import from_spectrum, shrink_low_rank, shrink_sparse, spectrum

MEMORY = 8
RELAXATION = 1.5
# The divergence from the last decomposed matrix up to which its eigenvectors still describe the curvature.
LARGEST_DRIFT = 0.3


@helper
def _invert(factor: np.ndarray, inverse: np.ndarray) -> bool:
    """Invert the matrix in `factor`, which is overwritten. Returns False unless it is positive definite."""
    p = len(factor)
    if not cholesky(factor, p):
        return False
    for j in range(p - 1, -1, -1):
        row, reciprocal = inverse[j], 1 / factor[j, j]
        for i in range(p):
            row[i] = 0
        for k in range(j + 1, p):
            weight, other = factor[j, k] * reciprocal, inverse[k]
            if weight != 0:
                for i in range(np.uint64(j + 1), np.uint64(p)):
                    row[i] -= weight * other[i]
        row[j] = reciprocal * reciprocal
        for k in range(j + 1, p):
            row[j] -= factor[j, k] * reciprocal * row[k]
            inverse[k, j] = row[k]
    return True


@allocating_helper
def _exact_step(S: np.ndarray, sigma: float, work: np.ndarray, anchor: np.ndarray, spread: np.ndarray) -> None:
    """The likelihood's proximal step from X - gap, less X. Its eigenvectors become the new anchor."""
    X, gap, change = work[0], work[1], work[3]
    p = len(S)
    for i in range(p):
        for j in range(p):
            change[i, j] = X[i, j] - gap[i, j] - S[i, j] / sigma
    values, vectors = spectrum(change)
    for i in range(p):
        larger = (abs(values[i]) + np.sqrt(values[i] ** 2 + 4 / sigma)) / 2
        values[i] = larger if values[i] > 0 else 1 / (sigma * larger)
        spread[i] = 1 / values[i]
    from_spectrum(values, vectors, anchor[0])
    for i in range(p):
        for j in range(p):
            change[i, j] = anchor[0, i, j] - X[i, j]
            anchor[1, i, j] = S[i, j] + sigma * (change[i, j] + gap[i, j])
            anchor[2, i, j] = vectors[i, j]


@allocating_helper
def _newton_step(S: np.ndarray, sigma: float, work: np.ndarray, anchor: np.ndarray, spread: np.ndarray) -> None:
    """The same step from the gradient at X and the curvature at the anchor, which needs no decomposition."""
    gap, W, change, spare, vectors = work[1], work[2], work[3], work[4], anchor[2]
    p = len(S)
    for i in range(p):
        for j in range(p):
            change[i, j] = W[i, j] - S[i, j] - sigma * gap[i, j]
    np.dot(vectors, change, spare)
    np.dot(spare, vectors.T, change)
    for i in range(p):
        for j in range(p):
            change[i, j] /= spread[i] * spread[j] + sigma
    np.dot(change, vectors, spare)
    np.dot(vectors.T, spare, change)


@allocating_helper
def _likelihood_move(
    S: np.ndarray,
    k: int,
    rho: float,
    z: np.ndarray,
    x: np.ndarray,
    move: np.ndarray,
    work: np.ndarray,
    anchor: np.ndarray,
    spread: np.ndarray,
) -> float:
    """Fill the plain move of z for group k, and return that group's optimality residual."""
    parts, size = len(z), S.size
    flat, target, old = work.reshape(5, size), S.reshape(size), anchor.reshape(3, size)
    X, gap, W, change = flat[0], flat[1], flat[2], flat[3]
    z_sparse, x_sparse, z_low, x_low = z[0, k].ravel(), x[0, k].ravel(), z[-1, k].ravel(), x[-1, k].ravel()
    latent = parts - 1.0
    for at in range(size):
        X[at] = change[at] = x_sparse[at] - latent * x_low[at]
        gap[at] = z_sparse[at] - latent * z_low[at] - X[at]
    residual = drift = np.inf
    if _invert(work[3], work[2]):
        residual = drift = 0.0
        for at in range(size):
            slope = target[at] - W[at]
            sparse, low = slope + rho * (z_sparse[at] - x_sparse[at]), rho * (z_low[at] - x_low[at]) - slope
            residual = max(residual, max(abs(sparse), latent * abs(low)))
            drift += (X[at] - old[0, at]) * (old[1, at] - W[at])
    if spread[0] > 0 and drift < LARGEST_DRIFT:
        _newton_step(S, rho / parts, work, anchor, spread)
    else:
        _exact_step(S, rho / parts, work, anchor, spread)
    for part in range(parts):
        moved, state, estimate = move[part, k].ravel(), z[part, k].ravel(), x[part, k].ravel()
        share = (1 - 2 * part) / parts
        for at in range(size):
            moved[at] = RELAXATION * (share * (change[at] + gap[at]) + estimate[at] - state[at])
    return residual


@allocating_helper
def _extrapolate(
    z: np.ndarray, move: np.ndarray, moves: np.ndarray, images: np.ndarray, products: np.ndarray, count: int
) -> None:
    """Add a move to the `count` remembered, and set z to the mix of their images whose move is least."""
    slot, used = count % MEMORY, min(count + 1, MEMORY)
    for at in range(len(z)):
        moves[slot, at], images[slot, at] = move[at], z[at] + move[at]
    shares, system, inverse = np.empty(used), np.empty((used, used)), np.empty((used, used))
    np.dot(moves[:used], move, shares)
    for i in range(used):
        products[slot, i] = products[i, slot] = shares[i]
    for i in range(used):
        for j in range(used):
            system[i, j] = products[i, j]
        system[i, i] = products[i, i] * (1 + 1e-10) + 1e-100
    solved, total = _invert(system, inverse), 0.0
    for i in range(used):
        shares[i] = 0
        for j in range(used):
            shares[i] += inverse[i, j] if solved else 1.0 * (i == slot)
        total += shares[i]
    for i in range(used):
        shares[i] /= total
    np.dot(shares, images[:used], z)


@kernel
def iterate(
    S: np.ndarray,
    weights: np.ndarray,
    penalties: tuple[Any, ...],
    rho: float,
    z: np.ndarray,
    x: np.ndarray,
    tol: float,
    limit: int,
) -> tuple[float, int]:
    """Advance z by up to `limit` steps, and set x from it. Returns the residual and the steps taken."""
    lasso, members, levels, units, fused, costs = penalties
    K, p, _ = S.shape
    move, work, anchors, spreads = np.empty(z.shape), np.empty((5, p, p)), np.zeros((K, 3, p, p)), np.zeros((K, p))
    moves, images, products = np.empty((MEMORY, z.size)), np.empty((MEMORY, z.size)), np.empty((MEMORY, MEMORY))
    state, flat_move = z.ravel(), move.ravel()
    remembered, shortest, residual, steps = 0, np.inf, np.inf, 0
    while True:
        shrink_sparse(z[0], 1 / rho, lasso, members, levels, units, fused, x[0])
        for k in range(K * (len(z) - 1)):
            shrink_low_rank(z[1, k], 1 / rho, costs[k], x[1, k])
        if limit == 0:
            break
        residual = 0.0
        for k in range(K):
            residual = max(
                residual, _likelihood_move(S[k], k, rho / weights[k], z, x, move, work, anchors[k], spreads[k])
            )
        length = np.dot(flat_move, flat_move)
        overshot = remembered > 1 and not length < 2 * shortest
        if residual <= tol or (steps >= limit and not overshot):
            break
        steps += 1
        if overshot:
            # The plain step from the last point always makes progress.
            for at in range(len(state)):
                state[at] = images[(remembered - 1) % MEMORY, at]
            remembered, shortest = 0, np.inf
        else:
            _extrapolate(state, flat_move, moves, images, products, remembered)
            remembered, shortest = remembered + 1, min(shortest, length)
    return residual, steps
