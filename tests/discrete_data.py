"""Simulated binary and mixed tables, and regressions."""

import numpy as np
import pandas as pd

from pybootnet.kernels.glm_loss import BINOMIAL, GAUSSIAN, MULTINOMIAL, POISSON
from pybootnet.networks.regressions import Regression
from tests.support import factor_scores

FAMILIES = {"gaussian": GAUSSIAN, "binomial": BINOMIAL, "poisson": POISSON, "multinomial": MULTINOMIAL}
MIXED_TYPES = ["g", "c", "p", "c", "g", "c", "c"]


def binary(n, p, *, seed=0, **model):
    """Simulated 0/1 items, endorsed by between a quarter and two thirds of the rows."""
    return (factor_scores(n, p, seed=seed, **model) > np.linspace(-0.4, 0.7, p)).astype(float)


def mixed(n, *, seed=0):
    """Simulated columns of every kind; MIXED_TYPES declares them."""
    z, rng = factor_scores(n, 7, seed=seed).to_numpy().T, np.random.RandomState(seed + 1)
    columns = {
        "score": z[0],
        "yes": z[1] < 0.2,
        "count": rng.poisson(np.exp(0.3 + 0.6 * z[2])),
        "three": np.digitize(z[3], [-0.5, 0.6]) + 1,
        "rating": np.round(10 + 3 * z[4]),
        "four": np.digitize(z[5], [-0.7, 0, 0.7]),
        "often": z[6] > 0.4,
    }
    return pd.DataFrame(columns).astype(float)


def regression(family, n, p, *, seed=0):
    """A simulated regression whose predictors differ in scale, and whose rows occur one to three times."""
    z, rng = factor_scores(n, p + 1, seed=seed).to_numpy().T, np.random.RandomState(seed + 1)
    response = {
        "gaussian": [z[0]],
        "binomial": [z[0] > 0.3],
        "poisson": [rng.poisson(np.exp(0.5 + 0.6 * z[0]))],
        "multinomial": np.digitize(z[0], [-0.4, 0.5]) == np.arange(3)[:, None],
    }[family]
    features, counts = np.ascontiguousarray(z[1:] * np.linspace(0.5, 4, p)[:, None] + 2), rng.randint(1, 4, n) * 1.0
    return Regression(FAMILIES[family], features, np.arange(p), np.array(response, float), counts)
