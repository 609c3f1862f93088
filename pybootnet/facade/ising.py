"""IsingSampler."""

from typing import Any

import numpy as np
import pandas as pd

from pybootnet.data.dataset import default_labels
from pybootnet.errors import InputError, check_choice, check_count
from pybootnet.kernels.gibbs import run_chains
from pybootnet.resampling.ising import ExactIsingSampler, check_responses, zero_one_model
from pybootnet.resampling.stream import RStream

SWEEPS = 100
STEPS_PER_CALL = 10**8
MOST_CELLS = 10**9


def IsingSampler(
    n: int,
    graph: Any,
    thresholds: Any,
    beta: float = 1,
    nIter: int = SWEEPS,
    responses: Any = (0, 1),
    method: str = "MH",
    *,
    constrain: Any = None,
    seed: int | RStream | None = None,
) -> pd.DataFrame:
    """Simulate rows from an Ising model, as R's `IsingSampler::IsingSampler` does.

    Parameters
    ----------
    n : int
        The number of rows.
    graph : DataFrame or array of shape (p, p)
        Symmetric edge weights. The diagonal plays no part.
    thresholds : number or array of shape (p,)
    beta : float
        The inverse temperature, which multiplies all parameters.
    nIter : int
        The sweeps of each row's Markov chain, for "MH".
    responses : pair of numbers
        The two values that a node takes.
    method : {"MH", "CFTP", "direct"}
        "MH" gives R's rows for the same seed, and is approximate. The others name one exact sampler.
    constrain : array of shape (n, p), optional
        Responses to hold fixed, with NaN for the cells to draw.
    seed : int, optional
        R's `set.seed`.

    Examples
    --------
    >>> import pybootnet as pb
    >>> pb.IsingSampler(500, [[0, 1], [1, 0]], thresholds=-0.5, method="direct", seed=1).shape
    (500, 2)
    """
    values, stream = check_responses(responses), RStream.of(seed)
    couplings, fields = zero_one_model(graph, thresholds, values, beta)
    held = _held_cells(constrain, values, (check_count("n", n, 1, MOST_CELLS // len(fields)), len(fields)))
    if check_choice("method", method, ("MH", "CFTP", "direct")) == "MH":
        on = _by_chains(stream, couplings, fields, held, check_count("nIter", nIter))
    elif nIter != SWEEPS:
        raise InputError(f"nIter has no effect with method={method!r}, which is exact. Leave it out.")
    else:
        on = _exactly(stream, couplings, fields, held)
    labels = graph.columns if isinstance(graph, pd.DataFrame) else default_labels(len(fields))
    return pd.DataFrame(np.ravel(responses)[on.astype(int)], columns=labels)


def _held_cells(constrain: Any, responses: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """-1 for a cell held at the first response, 1 at the second, and 0 for one to draw."""
    if constrain is None:
        return np.zeros(shape, np.int8)
    cells = np.array(constrain, float)
    if cells.shape != shape or not (np.isin(cells, responses) | np.isnan(cells)).all():
        raise InputError(f"constrain must be a {shape[0]} x {shape[1]} table of responses, with NaN for free cells.")
    return np.ascontiguousarray((cells == responses[1]).astype(np.int8) - (cells == responses[0]))


def _by_chains(stream: RStream, couplings: np.ndarray, fields: np.ndarray, held: np.ndarray, sweeps: int) -> np.ndarray:
    rows, step = (held > 0).astype(float), 1 + STEPS_PER_CALL // (sweeps * couplings.size)
    for start in range(0, len(rows), step):
        run_chains(stream.state, couplings, fields, sweeps, held[start : start + step] == 0, rows[start : start + step])
    return rows


def _exactly(stream: RStream, couplings: np.ndarray, fields: np.ndarray, held: np.ndarray) -> np.ndarray:
    rows = np.empty(held.shape)
    for pattern in np.unique(held, axis=0) if held.any() else held[:1]:
        alike = (held == pattern).all(axis=1)
        sampler = ExactIsingSampler(couplings, np.where(pattern == 0, fields, np.copysign(np.inf, pattern)))
        rows[alike] = sampler(stream, int(alike.sum()))
    return rows
