"""Simulated Gaussian graphical models, and an independent check of optimality."""

import numpy as np


def chain(p, entry=-0.4):
    """A precision matrix with a unit diagonal and `entry` beside it."""
    return np.eye(p) + entry * (np.eye(p, k=1) + np.eye(p, k=-1))


def chain_data(n, p, entry=-0.4, seed=0):
    """Simulated normal rows whose precision is a chain."""
    factor = np.linalg.cholesky(np.linalg.inv(chain(p, entry)))
    return np.random.default_rng(seed).standard_normal((n, p)) @ factor.T


def group_covariances(K, p, n, *, hidden=0, seed=0):
    """Sample covariances of K simulated groups that share most of a random graph, with some hidden factors."""
    rng = np.random.default_rng(seed)
    shared = np.triu(rng.uniform(size=(p, p)) < 3 / p, 1) * rng.uniform(0.2, 0.5, (p, p)) * rng.choice([-1, 1], (p, p))
    loadings = rng.normal(0, 0.5, (hidden, p))
    covariances = []
    for _ in range(K):
        edges = shared * (rng.uniform(size=(p, p)) < 0.85)
        edges = edges + edges.T
        precision = edges + (0.3 - np.linalg.eigvalsh(edges)[0]) * np.eye(p)
        X = rng.standard_normal((n, p)) @ np.linalg.cholesky(np.linalg.inv(precision)).T
        covariances.append(np.cov(X + rng.standard_normal((n, hidden)) @ loadings, rowvar=False, bias=True))
    return np.array(covariances)


def violation(S, sparse, *, lasso=0.0, tie=0.0, fused=False, low_rank=None, trace=0.0, weights=1.0):
    """How far (K, p, p) matrices are from optimal, relative to the size of S, without any proximal step.

    A pull U = weights (inverse(Theta - L) - S) is a subgradient of a norm exactly if it lies in the dual ball and
    its product with Theta is the norm. `tie` and `lasso` apply off the diagonal.
    """
    K, p, _ = S.shape
    off = 1 - np.eye(p)
    lasso, tie, weights = lasso * off, tie * off, np.reshape(weights, (-1, 1, 1))
    precision = sparse if low_rank is None else sparse - low_rank
    assert np.linalg.eigvalsh(precision).min() > 0
    pull = weights * (np.linalg.inv(precision) - S)
    if fused:
        runs = [(a, b) for a in range(K) for b in range(a + 1, K + 1)]
        outside = [np.abs(pull[a:b].sum(axis=0)) - (b - a) * lasso - ((a > 0) + (b < K)) * tie for a, b in runs]
        tied = np.abs(np.diff(sparse, axis=0)).sum(axis=0)
    else:
        outside = np.linalg.norm(np.maximum(np.abs(pull) - lasso, 0), axis=0) - tie
        tied = np.linalg.norm(sparse, axis=0)
    size = np.abs(sparse).sum(axis=0)
    slack = np.abs((pull * sparse).sum(axis=0) - lasso * size - tie * tied) / np.where(size > 0, size, 1)
    faults = [np.max(outside), slack.max()]
    if low_rank is not None:
        cost = pull + np.reshape(trace, (-1, 1, 1)) * np.eye(p)
        assert np.linalg.eigvalsh(low_rank).min() >= -1e-12 * np.abs(sparse).max()
        faults += [-np.linalg.eigvalsh(cost).min(), np.abs(cost @ low_rank).max() / np.abs(sparse).max()]
    return max(faults) / np.abs(weights * S).max()
