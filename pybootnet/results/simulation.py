"""The result of a simulation study."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pybootnet.errors import check_count

SUMMARISED = {
    "netSimulator": ["sensitivity", "specificity", "correlation", "strength", "closeness", "betweenness"],
    "replicationSimulator": [
        *("correlation", "correlationNonZero", "jaccard", "replicatedEdges", "replicatedZeroes"),
        *("strength", "closeness", "betweenness"),
    ],
}


@dataclass(repr=False, eq=False)
class Simulation:
    """What `netSimulator` and `replicationSimulator` return.

    Attributes
    ----------
    table : DataFrame
        R's data frame: one row for each repetition of each condition, in the order in which they were drawn.
    kind : {"netSimulator", "replicationSimulator"}
    seed : int
        The seed given, or the one drawn in its absence.
    """

    table: pd.DataFrame
    kind: str
    seed: int | None
    more_output: tuple[str, ...] = ()

    @property
    def conditions(self) -> list[str]:
        """The columns that tell the conditions apart."""
        return list(self.table.columns[: self.table.columns.get_loc("rep")])

    def summary(self, digits: int = 2) -> pd.DataFrame:
        """The text "mean (SD)" of the main measures in each condition, as in R. `table` holds the numbers."""
        digits = check_count("digits", digits, 0)
        own = [name for name in self.more_output if pd.api.types.is_numeric_dtype(self.table[name])]
        groups = self.table.groupby(self.conditions, dropna=False)[SUMMARISED[self.kind] + own]

        def as_text(value: float) -> str:
            return np.format_float_positional(round(value, digits) + 0.0, trim="-")

        means, spreads = (part.map(as_text) for part in (groups.mean(), groups.std()))
        return (means.replace("nan", "NaN") + " (" + spreads.replace("nan", "NA") + ")").reset_index()

    def plot(self, **arguments: Any) -> Any:
        """Draw box plots with the arguments of R's `plot.netSimulator`, and return the Figure; see docs/plots.md."""
        from pybootnet.plots.simulation import plot_simulation

        return plot_simulation(self.table, self.kind, **arguments)

    def __repr__(self) -> str:
        return f"{self._title()}\n{self.summary().to_string(index=False)}"

    def _repr_html_(self) -> str:
        return f"<div><strong>{self._title()}</strong>{self.summary().to_html(index=False)}</div>"

    def _title(self) -> str:
        failed = f", without {count} that failed" if (count := self.table["error"].sum()) else ""
        return f"{self.kind}: mean (SD) of {self.table['rep'].max()} repetitions in each condition{failed}"
