"""The nodes or edges that a bootstrap plot shows, and their order."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pybootnet.errors import InputError
from pybootnet.options import choice, flag, option
from pybootnet.plots.arguments import PlotOptions, automatic
from pybootnet.plots.text import natural_key
from pybootnet.statistics.catalog import STATISTICS


@dataclass(frozen=True, eq=False)
class BootstrapOptions(PlotOptions):
    labels: bool | None = automatic("labels")
    legend: bool | None = automatic("legend")
    panels: bool = flag("panels", True)
    subset: Any = option("subset", None)
    verbose: bool = flag("verbose", True)

    def check_panels(self, names: list[str]) -> None:
        if not self.panels and len(names) > 1:
            raise InputError("panels=False would draw several statistics on one scale. Plot one, or leave it out.")


@dataclass(frozen=True, eq=False)
class OrderOptions(BootstrapOptions):
    order: str = choice("order", "sample", "mean", "id")
    decreasing: bool = flag("decreasing", True)


def noun_for(names: list[str]) -> str:
    """What the statistics are about, if they are all about the same."""
    kinds = {STATISTICS[name].of_pairs for name in names}
    if len(kinds) > 1:
        raise InputError("statistics mixes statistics of nodes and of edges. Plot them in separate calls.")
    return "edges" if kinds.pop() else "nodes"


def bottom_up(items: pd.DataFrame, options: OrderOptions) -> np.ndarray:
    """The positions of items, which have id, sample and mean, from the bottom of a plot to its top."""
    if options.order == "id":
        keys = [natural_key(name) for name in items["id"]]
        order = np.array(sorted(range(len(keys)), key=keys.__getitem__))
    else:
        order = np.lexsort([items["mean"], items[options.order]])
    return order if options.decreasing else order[::-1]


def finite(values: Any) -> np.ndarray:
    """An infinite distance leaves a gap in a line."""
    return np.where(np.isfinite(values), values, np.nan)
