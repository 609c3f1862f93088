"""A simulated questionnaire to try things on."""

import numpy as np
import pandas as pd

SCALES = {
    "mood": ("sad", "hopeless", "guilt", "no_pleasure"),
    "anxiety": ("nervous", "worry", "fear", "restless"),
    "body": ("insomnia", "fatigue", "appetite", "focus"),
}
BRIDGES = {
    ("guilt", "worry"): 0.2,
    ("restless", "insomnia"): 0.25,
    ("no_pleasure", "fatigue"): 0.22,
    ("fear", "appetite"): -0.15,
}
RING = (0.38, 0.22, 0.18, 0.3)
CUT_POINTS = (-0.9, -0.1, 0.6, 1.3)


def example_data() -> pd.DataFrame:
    """Simulated answers of 600 people to 12 five-point items, with about 1% missing. No real person is behind them.

    The items form three rings of four, joined by four bridges, in a Gaussian graphical model.

    Examples
    --------
    >>> import pybootnet as pb
    >>> pb.example_data().shape
    (600, 12)
    """
    items = [item for scale in SCALES.values() for item in scale]
    edges = {(scale[k - 1], scale[k]): RING[k - 1] for scale in SCALES.values() for k in range(4)} | BRIDGES
    precision = np.eye(len(items))
    for (first, second), weight in edges.items():
        i, j = items.index(first), items.index(second)
        precision[i, j] = precision[j, i] = -weight
    covariance = np.linalg.inv(precision)
    # RandomState's stream is frozen, so every NumPy version gives the same table.
    generator = np.random.RandomState(2018)
    scores = generator.standard_normal((600, len(items))) @ np.linalg.cholesky(covariance).T
    answers = np.digitize(scores / np.sqrt(np.diag(covariance)), CUT_POINTS) + 1.0
    answers[generator.uniform(size=answers.shape) < 0.01] = np.nan
    return pd.DataFrame(answers, columns=items)
