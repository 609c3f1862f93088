"""The result of bridge()."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd


class Bridges(Mapping[str, pd.Series]):
    """A Series over the nodes for each of networktools' names, such as "Bridge Strength", and "communities"."""

    def __init__(self, measures: pd.DataFrame, communities: pd.Series) -> None:
        self._measures, self._communities = measures, communities

    def __getitem__(self, name: str) -> pd.Series:
        return self._communities if name == "communities" else self._measures[name]

    def __iter__(self) -> Iterator[str]:
        return iter([*self._measures.columns, "communities"])

    def __len__(self) -> int:
        return self._measures.shape[1] + 1

    def __repr__(self) -> str:
        return pd.DataFrame(dict(self)).to_string(float_format="{:.3f}".format)

    def to_frame(self) -> pd.DataFrame:
        """Nodes by measures."""
        return self._measures.copy()

    def plot(self, **arguments: Any) -> Any:
        """Draw the measures side by side, and return the Figure; see docs/plots.md."""
        from pybootnet.plots.centrality import plot_bridge

        return plot_bridge(self.to_frame().assign(communities=self._communities), **arguments)
