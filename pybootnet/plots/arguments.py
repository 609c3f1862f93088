"""Checks of the arguments that plots share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import is_color_like, to_hex
from pandas.api.types import is_list_like

from pybootnet.errors import InputError, check_flag, listing, suggestion
from pybootnet.options import Options, as_list, option


def check_colour(name: str, value: Any) -> str:
    if not is_color_like(value):
        raise InputError(f"{value!r} in {name} is not a colour. Use a name such as 'navy', or a code like '#0072B2'.")
    return to_hex(value, keep_alpha=True)


def check_text(name: str, value: Any) -> str:
    if not isinstance(value, str):
        raise InputError(f"{name} must be text, not {value!r}.")
    return value


def _check_axes(name: str, value: Any) -> Axes:
    if not isinstance(value, Axes):
        raise InputError(f"{name} must be one matplotlib Axes, not {type(value).__name__}.")
    return value


def colour(name: str, default: str | None) -> Any:
    return option(name, default, check_colour)


def automatic(name: str) -> Any:
    """True, False, or None to leave the choice to the plot."""
    return option(name, None, check_flag)


def refuse(arguments: Mapping[str, Any], names: Sequence[str], reason: str) -> None:
    """Refuse any of `names` that was given, where other arguments leave it without an effect."""
    for name in names:
        if name in arguments:
            raise InputError(f"{name} has no effect {reason}. Leave it out.")


def per_node(name: str, value: Any, labels: Sequence[str], *, shared: bool = True) -> list[Any]:
    """One entry for each node: from a Series or dict by label, a sequence by position, or one `shared` value."""
    if isinstance(value, pd.Series) and pd.api.types.is_integer_dtype(value.index):
        value = value if set(map(str, value.index)) >= set(labels) else value.tolist()
    if isinstance(value, pd.Series | Mapping):
        by_label = {str(label): entry for label, entry in value.items()}
        if absent := [label for label in labels if label not in by_label]:
            raise InputError(f"{name} has no entry for {listing(absent)}. Give one for every node.")
        return [by_label[label] for label in labels]
    entries = [value] * len(labels) if shared and not is_list_like(value) else as_list(value)
    if len(entries) != len(labels):
        raise InputError(f"{name} has {len(entries)} entries. Give one for each of the {len(labels)} nodes.")
    return entries


def in_subset(items: pd.DataFrame, subset: Any) -> np.ndarray:
    """The rows, with id, node1 and node2, that `subset` names: by an id in either order, or by a node."""
    if subset is None:
        return np.ones(len(items), bool)
    wanted = [str(entry) for entry in as_list(subset)]
    if not wanted:
        raise InputError("subset is empty. Name nodes or edges, or leave it out.")
    is_undirected_pair = items["id"] == items["node1"] + "--" + items["node2"]
    turned = (items["node2"] + "--" + items["node1"]).where(is_undirected_pair, items["id"])
    names = items[["id", "node1", "node2"]].assign(turned=turned)
    known = dict.fromkeys(names.to_numpy().ravel(order="F"))
    for entry in wanted:
        if not entry or entry not in known:
            raise InputError(f"{entry!r} in subset is not a node or an edge here. {suggestion(entry, known)}")
    return names.isin(wanted).any(axis=1).to_numpy()


@dataclass(frozen=True, eq=False)
class PlotOptions(Options):
    ax: Axes | None = option("ax", None, _check_axes)
    title: str | None = option("title", None, check_text)
