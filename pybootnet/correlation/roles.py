"""Options that pick columns: which are nodes, which only help to fill gaps, and which are ordered."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from pybootnet.correlation.options import CorrelationOptions
from pybootnet.data.dataset import Dataset
from pybootnet.errors import InputError, check_choice, check_count, check_flag


class Roles(NamedTuple):
    data: Dataset
    """The nodes, followed by the auxiliary columns."""
    options: CorrelationOptions
    """What is left for the method to read, in terms of these columns."""
    n_auxiliary: int


def _entries(given: Any) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def column_positions(name: str, given: Any, data: Dataset) -> list[int]:
    """The positions of columns given by name, or by number from 1."""
    names = [column.name for column in data.columns]
    positions = [
        names.index(check_choice(name, entry, names))
        if isinstance(entry, str)
        else check_count(name, entry, 1, len(names)) - 1
        for entry in _entries(given)
    ]
    if len(set(positions)) < len(positions):
        raise InputError(f"{name} lists a column twice. Give each once.")
    return positions


def ordered_mask(given: Any, data: Dataset) -> np.ndarray:
    """Read cor_mantar's `ordered`: one flag for all columns, one for each, or names."""
    entries, p = _entries(given), len(data.columns)
    if all(isinstance(entry, str) for entry in entries):
        return np.isin(np.arange(p), column_positions("ordered", entries, data))
    if len(entries) not in (1, p):
        raise InputError(f"ordered has {len(entries)} entries for {p} columns. Give one for each, or their names.")
    return np.resize([check_flag("ordered", entry) for entry in entries], p)


def assign_roles(data: Dataset, options: CorrelationOptions) -> Roles:
    """Apply cor_mantar's network_vars and auxiliary_vars. A column in neither is left out."""
    arguments = dict(options.cor_args or {})
    if options.cor_method != "cor_mantar" or not arguments.keys() & {"network_vars", "auxiliary_vars"}:
        return Roles(data, options, 0)
    given_nodes, given_auxiliary = arguments.pop("network_vars", None), arguments.pop("auxiliary_vars", None)
    auxiliary = [] if given_auxiliary is None else column_positions("auxiliary_vars", given_auxiliary, data)
    others = [j for j in range(len(data.columns)) if j not in auxiliary]
    nodes = others if given_nodes is None else column_positions("network_vars", given_nodes, data)
    if both := [j for j in nodes if j in auxiliary]:
        raise InputError(f"network_vars and auxiliary_vars both list {data.named(both)}. Give a column one role.")
    if len(nodes) < 2:
        raise InputError(f"A network needs at least 2 columns, and network_vars and auxiliary_vars leave {len(nodes)}.")
    arguments["ordered"] = ordered_mask(arguments.get("ordered", False), data)[nodes + auxiliary]
    return Roles(data.select(nodes + auxiliary), replace(options, cor_args=arguments), len(auxiliary))
