"""The array G, which says where a pair of variables stands in groups that have different variables."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pybootnet.covariance.inputs import per_group
from pybootnet.errors import InputError, check_count, listing


def construct_indexer(
    samples: Sequence[pd.DataFrame] | Mapping[Any, pd.DataFrame],
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Find each variable in each group.

    Parameters
    ----------
    samples : K DataFrames of shape (variables, observations)
        The index names the variables. Note that this is the transpose of a usual table.

    Returns
    -------
    ix_exist, ix_location : DataFrames with a row for each variable and a column for each group
        Whether the group has the variable; and its position there, or NaN.

    Examples
    --------
    >>> import pandas as pd, pybootnet as pb
    >>> exist, location = pb.construct_indexer([pd.DataFrame(index=["a", "b"]), pd.DataFrame(index=["b", "c"])])
    >>> location.loc["b"].tolist()
    [1.0, 0.0]
    """
    frames = list(samples.values() if isinstance(samples, Mapping) else samples)
    if not frames or not all(isinstance(frame, pd.DataFrame) for frame in frames):
        raise InputError("samples must be a list of DataFrames, each with its variables as the index.")
    names = frames[0].index
    for k, frame in enumerate(frames):
        if frame.index.has_duplicates:
            repeated = listing(frame.index[frame.index.duplicated()])
            raise InputError(f"Group {k} has more than one variable called {repeated}. Give each its own name.")
        names = names.union(frame.index)
    positions = {k: pd.Series(range(len(frame)), frame.index, float).reindex(names) for k, frame in enumerate(frames)}
    location = pd.DataFrame(positions)
    return location.notna(), location


def create_group_array(ix_exist: Any, ix_location: Any, min_inst: int = 2) -> np.ndarray:
    """Build G (2, pairs, K) from `construct_indexer`'s tables, for the pairs that `min_inst` groups or more have.

    G[0, l, k] < G[1, l, k] are the positions of pair l in group k, or both are -1.

    Examples
    --------
    >>> import pandas as pd, pybootnet as pb
    >>> groups = [pd.DataFrame(index=["a", "b", "c"]), pd.DataFrame(index=["c", "b"])]
    >>> pb.create_group_array(*pb.construct_indexer(groups)).tolist()
    [[[1, 0]], [[2, 1]]]
    """
    exist, location = np.asarray(ix_exist, bool), np.asarray(ix_location, float)
    if exist.ndim != 2 or exist.shape != location.shape or np.isnan(location[exist]).any():
        raise InputError("ix_exist and ix_location do not match. Give the two tables of construct_indexer().")
    pairs = np.array(np.triu_indices(len(exist), 1))
    together = exist[pairs].all(axis=0)
    G = np.where(together, np.sort(location[pairs], axis=0), -1).astype(np.int64)
    return G[:, together.sum(axis=1) >= check_count("min_inst", min_inst)]


def construct_trivial_G(p: int, K: int) -> np.ndarray:
    """G for K groups that all have the same p variables.

    Examples
    --------
    >>> import pybootnet as pb
    >>> pb.construct_trivial_G(4, 3).shape
    (2, 6, 3)
    """
    return np.repeat(np.array(np.triu_indices(check_count("p", p), 1))[..., None], check_count("K", K), axis=2)


def check_G(G: Any, p: Any) -> None:
    """Raise `InputError` unless G is valid for groups with p variables (one number, or one for each group).

    Examples
    --------
    >>> import pybootnet as pb
    >>> pb.check_G(pb.construct_trivial_G(4, 2), [4, 4])
    """
    G = np.asarray(G)
    if G.ndim != 3 or len(G) != 2 or G.dtype.kind not in "iu":
        raise InputError(f"G must be an integer array of the shape (2, pairs, K), not {G.dtype} of {G.shape}.")
    sizes, present = per_group("p", p, G.shape[2], positive=True), (G != -1).any(axis=0)
    faults = {
        "is in no group": ~present.any(axis=1, keepdims=True),
        "has a negative position, other than -1 for both": present & (G < 0).any(axis=0),
        "has a position beyond the variables of its group": (sizes <= G).any(axis=0),
        "has a first position that is not below the second": present & (G[0] >= G[1]),
        "repeats an earlier pair": present
        & pd.DataFrame(G[0] * sizes + G[1]).apply(pd.Series.duplicated).to_numpy(bool),
    }
    for fault, where in faults.items():
        if where.any():
            raise InputError(f"Pair {np.argwhere(where)[0, 0]} of G {fault}. Build G with create_group_array().")
