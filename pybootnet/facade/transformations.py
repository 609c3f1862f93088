"""binarize, rank_transformation and quantile_transformation."""

from typing import Any

import numpy as np
import pandas as pd

from pybootnet.correlation.samples import Samples, Table
from pybootnet.data.checks import refuse_text
from pybootnet.data.dataset import Dataset, as_dataset, as_frame
from pybootnet.data.recoding import Split, dichotomise, two_valued
from pybootnet.errors import InputError, check_choice, check_flag, tell
from pybootnet.resampling.batch import Batch
from pybootnet.resampling.stream import RStream


def _numbers(x: Any) -> tuple[pd.DataFrame, Dataset]:
    frame = as_frame(x)
    data = as_dataset(frame)
    refuse_text(data)
    if (empty := np.flatnonzero(np.isnan(data.values).all(axis=0))).size:
        raise InputError(f"No values in {data.named(empty)}. Leave such columns out.")
    return pd.DataFrame(data.values, frame.index, frame.columns, copy=True), data


def binarize(
    x: Any, split: Split = "median", na_rm: bool = True, removeNArows: bool = True, verbose: bool = True
) -> pd.DataFrame:
    """Recode each column as 0 below a split point and 1 from it on.

    Unlike R, a column that already has two values is never split: its lower value becomes 0 and its higher 1.

    Parameters
    ----------
    split : "median", "mean", a function of a column, a number, or a number for each column
    na_rm : bool
        Compute split points from the observed values. False refuses data with gaps.
    removeNArows : bool
        Drop the rows that have a gap.

    Examples
    --------
    >>> import pybootnet as pb
    >>> pb.binarize({"item": [1, 2, 2, 2, 3]}, verbose=False)["item"].tolist()
    [0, 1, 1, 1, 1]
    """
    frame, data = _numbers(x)
    if not check_flag("na_rm", na_rm) and np.isnan(data.values).any():
        raise InputError("With na_rm=False, a column with gaps has no split point. Use na_rm=True.")
    frame[:] = dichotomise(data, split)
    if (many := np.flatnonzero(~two_valued(data.values))).size:
        tell(verbose, f"Splitting {data.named(many)} by {getattr(split, '__name__', split)}.")
    return frame.dropna().astype(int) if check_flag("removeNArows", removeNArows) else frame


def rank_transformation(x: Any, ties_method: str = "average", *, seed: int | RStream | None = None) -> pd.DataFrame:
    """Replace each column's observed values by their ranks.

    Parameters
    ----------
    ties_method : {"average", "first", "last", "random", "max", "min"}
    seed : int, optional
        R's `set.seed`, for "random".

    Examples
    --------
    >>> import pybootnet as pb
    >>> pb.rank_transformation({"item": [5, 1, 5]})["item"].tolist()
    [2.5, 1.0, 2.5]
    """
    frame, _ = _numbers(x)
    check_choice("ties_method", ties_method, ("average", "first", "last", "random", "max", "min"))
    if ties_method == "last":
        return frame[::-1].rank(method="first")[::-1]
    if ties_method != "random":
        return frame.rank(method=ties_method)
    stream, ranks = RStream.of(seed), frame.to_numpy(copy=True)
    for column in ranks.T:
        seen = np.flatnonzero(~np.isnan(column))
        column[seen[np.lexsort([stream.uniform(len(seen)), column[seen]])]] = np.arange(1, len(seen) + 1)
    return pd.DataFrame(ranks, frame.index, frame.columns)


def quantile_transformation(x: Any) -> pd.DataFrame:
    """Replace each column's observed values by normal scores. As in R, ties take their lowest rank.

    Examples
    --------
    >>> import pybootnet as pb
    >>> pb.quantile_transformation({"item": [10, 20, 70]})["item"].round(2).tolist()
    [-0.67, 0.0, 0.67]
    """
    frame, data = _numbers(x)
    whole = Batch.original(data.values)
    frame[:] = Samples(Table(data.values), whole.tally, whole.nodes).quantile_scores()
    return frame
