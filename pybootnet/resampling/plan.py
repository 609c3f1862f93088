"""bootnet's resampling arguments, checked, and the scheme that they describe."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pybootnet.errors import InputError, check_choice, check_count
from pybootnet.options import Options, count, flag, number, option
from pybootnet.resampling.schemes import (
    DropNodes,
    DropRows,
    LeaveOneOut,
    ResampleRows,
    Sampler,
    Scheme,
    Simulate,
)

TYPES = ("nonparametric", "parametric", "case", "person", "node", "jackknife")
FEWEST_ROWS = 3
# The types to which an argument applies; with any other it would be ignored.
APPLIES_TO = {
    "caseMin": ("person",),
    "caseMax": ("person",),
    "caseN": ("person",),
    "subCases": ("person",),
    "subNodes": ("node",),
    "propBoot": ("nonparametric", "parametric"),
    "replacement": ("nonparametric",),
    "model": ("parametric",),
}


def _check_type(name: str, value: Any) -> str:
    if not isinstance(value, str):
        raise InputError("In bootnet(), type is the kind of bootstrap. Give an estimator's type to estimateNetwork().")
    return "person" if check_choice(name, value, TYPES) == "case" else value


def _check_sizes(name: str, value: Any) -> tuple[int, ...]:
    sizes = tuple(check_count(name, size) for size in np.ravel(value).tolist())
    if not sizes:
        raise InputError(f"{name} is empty. Give at least one size.")
    return sizes


@dataclass(frozen=True, eq=False)
class Plan(Options):
    type: str = option("type", "nonparametric", _check_type)
    least_dropped: float = number("caseMin", 0.05, 0, 1)
    most_dropped: float = number("caseMax", 0.75, 0, 1)
    n_levels: int = count("caseN", 10)
    row_levels: tuple[int, ...] | None = option("subCases", None, _check_sizes)
    node_levels: tuple[int, ...] | None = option("subNodes", None, _check_sizes)
    share_drawn: float = number("propBoot", 1.0, 0, exclusive=True)
    replace: bool = flag("replacement", True)
    max_errors: int = count("maxErrors", 10, 0)
    model: str = option("model", "detect")

    def __post_init__(self) -> None:
        fields = self.fields_by_name()
        changed = [name for name, value in self.arguments().items() if value != fields[name].default]
        for name in changed:
            if self.type not in APPLIES_TO.get(name, TYPES):
                wanted = APPLIES_TO[name][0].replace("person", "case")
                raise InputError(f"{name} has no effect with type={self.type!r}. Use type={wanted!r}, or leave it out.")
        if self.row_levels and {"caseMin", "caseMax", "caseN"} & set(changed):
            raise InputError("subCases conflicts with caseMin, caseMax and caseN. Give the sizes in one way.")
        if self.least_dropped > self.most_dropped:
            raise InputError("caseMin must not exceed caseMax: both are shares of the rows to drop.")

    @property
    def drops(self) -> bool:
        return self.type in ("person", "node")

    def levels(self, n_rows: int, n_nodes: int, fewest_nodes: int = 2) -> tuple[int, ...]:
        """The numbers of rows, or nodes, among which a dropping bootstrap chooses."""
        if self.type == "node":
            return self.node_levels or tuple(range(fewest_nodes, n_nodes))
        dropped = np.linspace(self.least_dropped, self.most_dropped, self.n_levels)
        return self.row_levels or tuple(round(size) for size in ((1 - dropped) * n_rows).tolist())

    def scheme(self, gaps: np.ndarray, n_nodes: int, fewest_nodes: int, sampler: Sampler | None) -> Scheme:
        """The scheme for data with these gaps (rows, columns). Sizes that cannot work are refused."""
        n_rows = len(gaps)
        if self.type == "jackknife":
            return LeaveOneOut(n_rows)
        if self.type == "node":
            if n_nodes <= fewest_nodes:
                raise InputError(f"type='node' needs at least {fewest_nodes + 1} nodes, and there are {n_nodes}.")
            levels = self.levels(n_rows, n_nodes, fewest_nodes)
            return DropNodes(n_nodes, tuple(check_count("subNodes", size, fewest_nodes, n_nodes) for size in levels))
        if self.type == "person":
            levels = self.levels(n_rows, n_nodes)
            if not self.row_levels and min(levels) < FEWEST_ROWS:
                raise InputError(f"caseMax={self.most_dropped:g} leaves {min(levels)} of {n_rows} rows. Lower it.")
            return DropRows(n_rows, tuple(check_count("subCases", size, FEWEST_ROWS, n_rows) for size in levels))
        size = round(self.share_drawn * n_rows)
        if size < FEWEST_ROWS:
            raise InputError(f"propBoot={self.share_drawn:g} draws {size} of {n_rows} rows. Raise it.")
        if sampler is not None:
            return Simulate(sampler, size, gaps)
        if not self.replace and size >= n_rows:
            raise InputError("replacement=False needs propBoot below 1, or every replicate is the original data.")
        return ResampleRows(n_rows, size, self.replace)
