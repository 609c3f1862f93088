"""The result of community detection."""

from dataclasses import dataclass

import pandas as pd

from pybootnet.results.network import Described


@dataclass(repr=False, eq=False)
class Communities(Described):
    """What `walktrap` and `spinglass` return. It can be given as `communities=`.

    Attributes
    ----------
    membership : Series
        Each node's community, numbered from 1 in the order of their first nodes.
    groups : dict
        The labels in each community.
    modularity : float
        Newman's, on the sizes of the edges; NaN without edges.
    seed : int or None
        Of a random algorithm: the seed given, or the one drawn in its absence.
    """

    membership: pd.Series
    modularity: float
    algorithm: str
    seed: int | None = None

    @property
    def groups(self) -> dict[str, list[str]]:
        return {str(number): list(nodes.index) for number, nodes in self.membership.groupby(self.membership)}

    def describe(self) -> tuple[str, dict[str, str], list[str]]:
        facts = {number: ", ".join(labels) for number, labels in self.groups.items()}
        facts |= {"Modularity": f"{self.modularity:.3f}"} | ({} if self.seed is None else {"Seed": str(self.seed)})
        return f"Communities ({self.algorithm})", facts, []
