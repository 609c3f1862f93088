"""goldbricker."""

from typing import Any

import numpy as np
import pandas as pd

from pybootnet.data.dataset import as_dataset
from pybootnet.errors import InputError, check_choice, check_flag, check_number
from pybootnet.facade.correlations import cor_auto
from pybootnet.results.redundancy import Redundancy
from pybootnet.statistics.redundancy import TESTS, shares_different


def goldbricker(
    data: Any,
    p: float = 0.05,
    method: str = "hittner2003",
    threshold: float = 0.25,
    corMin: float = 0.5,
    progressbar: bool = True,
) -> Redundancy:
    """Find pairs of items that may measure one thing, as R's `networktools::goldbricker` does.

    Such items correlate highly, and correlate alike with the other items. Correlations come from `cor_auto`.

    Parameters
    ----------
    data : DataFrame or array of shape (people, variables)
    p : float
        The level at which two correlations count as different.
    method : str
        The test, by its name in R's cocor; docs/companions.md lists the ten.
    threshold : float
        A pair is suggested if a smaller share of its correlations differ.
    corMin : float
        A pair is suggested only if it correlates above this.
    progressbar : bool
        Accepted for R's sake. The work is too short for a bar.

    Examples
    --------
    >>> import pybootnet as pb
    >>> pb.goldbricker(pb.example_data(), corMin=0.3, threshold=0.4).pairs[0]
    ('hopeless', 'sad')
    """
    level, test = check_number("p", p, 0, 1, exclusive=True), check_choice("method", method, TESTS)
    limits = check_number("threshold", threshold, 0, 1), check_number("corMin", corMin, -1, 1)
    check_flag("progressbar", progressbar)
    table = as_dataset(data)
    if len(table.columns) < 3 or table.n_rows < 4:
        raise InputError(f"goldbricker() needs at least 4 rows and 3 columns, not the shape {table.values.shape}.")
    correlations, seen = cor_auto(table, verbose=False), 1.0 * ~np.isnan(table.values)
    shares = shares_different(correlations.to_numpy(), seen.T @ seen, test, level)
    return Redundancy(pd.DataFrame(shares, table.labels, table.labels), correlations, level, *limits)
