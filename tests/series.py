"""A simulated diary study."""

import numpy as np
import pandas as pd


def true_model(p):
    """The effects at lag 1 (row to column) and the partial correlations of the residuals: a ring and a chain."""
    return 0.35 * np.eye(p) + 0.25 * np.roll(np.diag((-1.0) ** np.arange(p)), 1, axis=1), 0.35 * (
        np.eye(p, k=1) + np.eye(p, k=-1)
    )


def diary(n, p, *, seed=0, beeps=10, people=1, missing=0.0):
    """n occasions of a vector autoregression, with the columns id, day, beep and x1, x2, ..."""
    rng, (temporal, contemporaneous) = np.random.RandomState(seed), true_model(p)
    values = rng.standard_normal((n, p)) @ np.linalg.cholesky(np.linalg.inv(np.eye(p) - contemporaneous)).T
    for t in range(1, n):
        values[t] += values[t - 1] @ temporal
    person, (day, beep) = np.arange(n) * people // n, np.divmod(np.arange(n), beeps)
    values += 2 * person[:, None]
    values[rng.uniform(size=values.shape) < missing] = np.nan
    occasions = pd.DataFrame({"id": [f"person {k}" for k in person], "day": day + 1, "beep": beep + 1})
    return occasions.assign(**{f"x{j + 1}": column for j, column in enumerate(values.T)})


def layout(p):
    """The arguments that describe a diary to an estimator."""
    return {"vars": [f"x{j + 1}" for j in range(p)], "idvar": "id", "dayvar": "day", "beepvar": "beep"}
