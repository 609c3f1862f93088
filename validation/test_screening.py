"""A seeded simulation: how often screening the penalty path changes which penalty wins. It needs no R."""

import numpy as np

from pybootnet.kernels.ebic import penalty_path, select_by_ebic
from pybootnet.kernels.linalg import symmetrised
from tests.support import likert

TABLES, RESAMPLES = 150, 32


def test_screening_never_changes_the_winner():
    rng, changed = np.random.default_rng(0), []
    for seed in range(TABLES):
        n, p = int(rng.choice([80, 300, 1000, 5000])), int(rng.integers(4, 22))
        model = {"factors": int(rng.integers(1, 4)), "loading": rng.choice([0.4, 0.7, 0.85, 0.95])}
        values, gamma = likert(n, p, seed=seed, **model).to_numpy(), rng.choice([0, 0.25, 0.5])
        R = symmetrised(np.array([np.corrcoef(values[rng.integers(0, n, n)].T) for _ in range(RESAMPLES)]))
        problem = R, np.full(RESAMPLES, float(n)), penalty_path(R, 100, 0.01), gamma
        screened, whole = select_by_ebic(*problem), select_by_ebic(*problem, score_all=True)
        changed += [(n, p, model, a, b) for a, b in zip(screened.index, whole.index, strict=True) if a != b]
    assert changed == []
