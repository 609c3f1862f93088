"""The kinds of a mixed model's nodes, and the features that stand for its interactions."""

from collections.abc import Sequence
from itertools import combinations, product
from typing import Any

import numpy as np

from pybootnet.data.dataset import Dataset
from pybootnet.data.recoding import two_valued
from pybootnet.errors import InputError, check_choice, check_count
from pybootnet.networks.nodewise import standardised

KINDS = ("g", "p", "c")
MOST_PARAMETERS = 2500
"""In one node's regression, whose Hessian is held in full."""
MOST_CELLS = 2**28


def _for_each_node(name: str, value: Any, p: int) -> list[Any]:
    values = np.ravel(value).tolist()
    if len(values) not in (1, p):
        raise InputError(f"{name} has {len(values)} entries for {p} columns. Give one, or one for each.")
    return values * (p // len(values))


def settle_kinds(data: Dataset, declared: Any) -> np.ndarray:
    """'g' (Gaussian), 'p' (Poisson) or 'c' (categorical) for each column of complete data."""
    nominal = np.array([column.nominal for column in data.columns])
    if declared is None:
        return np.where(nominal | two_valued(data.values), "c", "g")
    kinds = np.array([check_choice("type", kind, KINDS) for kind in _for_each_node("type", declared, len(nominal))])
    if (wrong := np.flatnonzero(nominal & (kinds != "c"))).size:
        raise InputError(f"Text or unordered categories in {data.named(wrong)}. Their type must be 'c'.")
    is_count = ((data.values >= 0) & (data.values == np.round(data.values))).all(axis=0)
    if (wrong := np.flatnonzero((kinds == "p") & ~is_count)).size:
        raise InputError(f"Type 'p' is for counts, and {data.named(wrong)} has other values. Use type 'g'.")
    return kinds


def check_levels(data: Dataset, declared: Any, levels: np.ndarray) -> None:
    given = np.array([check_count("level", level) for level in _for_each_node("level", declared, len(levels))])
    if (wrong := np.flatnonzero(given != levels)).size:
        raise InputError(
            f"level is {given[wrong].tolist()} for {data.named(wrong)}, where type and the data give "
            f"{levels[wrong].tolist()}. Leave level out."
        )


def _widths(levels: np.ndarray) -> np.ndarray:
    """A categorical node has an indicator for each category but the first."""
    return np.maximum(levels - 1, 1)


def check_size(levels: np.ndarray, order: int, n_rows: int) -> None:
    """Refuse a model that is too large, before its interactions are listed."""
    by_degree = np.r_[1.0, np.zeros(order - 1)]
    for width in _widths(levels):
        by_degree[1:] += width * by_degree[:-1]
    parameters = by_degree.sum() * (levels.max() if levels.max() > 2 else 1)
    if parameters > MOST_PARAMETERS or by_degree.sum() * n_rows > MOST_CELLS:
        raise InputError(
            f"This model needs up to {parameters:,.0f} parameters for one node, and the limit for {n_rows:,} rows is "
            f"{min(MOST_PARAMETERS, MOST_CELLS // n_rows):,}. Use a lower order, or fewer columns or categories."
        )


class Design:
    """An interaction is a set of nodes. In each one's regression, it is the product of the others' features."""

    def __init__(self, kinds: np.ndarray, levels: np.ndarray, order: int, is_moderator: np.ndarray) -> None:
        p, ends = len(kinds), np.cumsum(_widths(levels))
        own = [range(end - width, end) for end, width in zip(ends, _widths(levels), strict=True)]
        self.interactions = [
            nodes
            for size in range(2, order + 1)
            for nodes in combinations(range(p), size)
            if size == 2 or any(is_moderator[node] for node in nodes)
        ]
        self.sizes = np.array([len(nodes) for nodes in self.interactions])
        features: dict[tuple[int, ...], int] = {(column,): column for column in range(ends[-1])}
        used: list[list[tuple[int, int]]] = [[] for _ in range(p)]
        for number, nodes in enumerate(self.interactions):
            for node in nodes:
                for factors in product(*(own[other] for other in nodes if other != node)):
                    used[node].append((features.setdefault(factors, len(features)), number))
        self.predictors = [np.array([feature for feature, _ in pairs]) for pairs in used]
        self.owners = [np.array([number for _, number in pairs]) for pairs in used]
        """For each node, the interaction to which each of its predictors belongs."""
        is_gaussian = np.repeat(kinds == "g", _widths(levels))
        self.products = [list(factors) for factors in features if len(factors) > 1]
        self.is_scaled = np.array([is_gaussian[list(factors)].all() for factors in features])

    def features(self, responses: Sequence[np.ndarray], counts: np.ndarray) -> np.ndarray:
        """(features, rows), from each node's (outputs, rows). Products of Gaussian nodes are standardised too."""
        plain = np.concatenate([response[len(response) > 1 :] for response in responses])
        if not self.products:
            return plain
        features = np.concatenate([plain, [plain[factors].prod(axis=0) for factors in self.products]])
        features[self.is_scaled] = standardised(features[self.is_scaled], counts)
        return features
