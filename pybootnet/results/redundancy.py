"""The result of goldbricker()."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pybootnet.results.network import Described


@dataclass(repr=False, eq=False)
class Redundancy(Described):
    """What `goldbricker` returns.

    Attributes
    ----------
    proportion_matrix : DataFrame
        For each pair, the share of the other variables with which the two correlate differently.
    suggested_reductions : Series
        That share for the pairs that may be redundant, lowest first, named as in R. It may be empty.
    pairs : list of tuples
        The labels of the same pairs.
    correlations : DataFrame
    """

    proportion_matrix: pd.DataFrame
    correlations: pd.DataFrame
    p: float
    threshold: float
    corMin: float

    @property
    def pairs(self) -> list[tuple[str, str]]:
        shares, labels = self.proportion_matrix.to_numpy(), self.correlations.columns
        earlier, later = np.nonzero(np.triu((shares < self.threshold) & (self.correlations.to_numpy() > self.corMin)))
        return [(labels[later[k]], labels[earlier[k]]) for k in np.argsort(shares[earlier, later], kind="stable")]

    @property
    def suggested_reductions(self) -> pd.Series:
        pairs = self.pairs
        shares = [self.proportion_matrix.at[pair] for pair in pairs]
        return pd.Series(shares, [" & ".join(pair) for pair in pairs], float, "proportion")

    def describe(self) -> tuple[str, dict[str, str], list[str]]:
        rule = f"r above {self.corMin:g}, and under {self.threshold:.0%} of other correlations differ at p < {self.p:g}"
        found = {name: f"{share:.0%} differ" for name, share in self.suggested_reductions.items()}
        return "Pairs that may be redundant", {"Rule": rule} | (found or {"Pairs": "none"}), []
