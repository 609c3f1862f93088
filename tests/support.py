"""Simulated data, and the answers recorded from R."""

import functools
import gzip
import json
from pathlib import Path

import numpy as np
import pandas as pd

RECORDED = Path(__file__).parent / "data" / "r"


def factor_scores(n, p, *, seed=0, factors=2, loading=0.7):
    """Simulated continuous items, each loading on one of a few correlated factors."""
    rng = np.random.RandomState(seed)
    loadings = rng.uniform(loading - 0.15, min(loading + 0.1, 0.99), p)
    common = 0.85 * rng.standard_normal((n, factors)) + 0.527 * rng.standard_normal((n, 1))
    scores = common[:, np.arange(p) * factors // p] * loadings + rng.standard_normal((n, p)) * np.sqrt(1 - loadings**2)
    return pd.DataFrame(scores, columns=[f"x{j + 1}" for j in range(p)])


def likert(n, p, *, seed=0, levels=6, missing=0.0, **model):
    """Simulated answers 1 to `levels`, skewed as questionnaire items are, with a share of gaps."""
    scores = factor_scores(n, p, seed=seed, **model)
    answers = scores.apply(lambda column: np.digitize(column, np.linspace(-1.4, 1.0, levels - 1)) + 1.0)
    return answers.mask(np.random.RandomState(seed + 1).uniform(size=(n, p)) < missing)


def from_r(value):
    """Undo the JSON encoding of validation/r.py: data frames, arrays, and lists of them."""
    if not isinstance(value, dict):
        return [from_r(entry) for entry in value] if isinstance(value, list) else value
    if "__frame__" in value:
        return pd.DataFrame({name: from_r(column) for name, column in value["__frame__"].items()})
    if "__array__" in value:
        entries = value["__array__"]
        array = np.array([np.nan if v in ("NA", None) else v for v in entries], float) if value["numeric"] else entries
        return np.reshape(array, value["dim"], order="F")
    return {name: from_r(entry) for name, entry in value.items()}


@functools.cache
def recorded(topic):
    """What validation/answers/<topic>.R returned. Its data are simulated."""
    return from_r(json.loads(gzip.decompress((RECORDED / f"{topic}.json.gz").read_bytes())))["answers"]
