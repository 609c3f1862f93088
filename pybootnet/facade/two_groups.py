"""Two groups that are to be compared: their data checked, aligned by name and pooled."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pybootnet.data.dataset import Dataset, as_dataset
from pybootnet.errors import InputError, listing
from pybootnet.facade.replication import estimator_of
from pybootnet.networks.catalog import Recipe
from pybootnet.networks.estimator import Estimator
from pybootnet.results.network import Network


@dataclass(frozen=True, eq=False)
class Group:
    name: str
    """The argument that it came in."""
    data: Dataset
    labels: list[str]
    estimator: Estimator
    network: Network | None = None

    @classmethod
    def of(cls, name: str, given: Any, recipe: Recipe) -> "Group":
        """An estimated network with its data, or raw data that the recipe accepts."""
        try:
            if isinstance(given, Network):
                estimator = estimator_of(given)
                return cls(name, given.dataset or estimator.data, given.labels, estimator, given)
            data = as_dataset(given)
            return cls(name, data, data.labels, recipe.bind(data))
        except InputError as error:
            raise InputError(f"In {name}: {error}") from None


def require_one_method(first: Network, second: Network) -> None:
    """Refuse networks that were estimated in different ways."""
    if (first.default, first.recipe.fun) != (second.default, second.recipe.fun):
        raise InputError("data1 and data2 were estimated with different estimators. Use one default, or one fun.")
    ours, theirs = (network.arguments | estimator_of(network).options.arguments() for network in (first, second))
    if differing := sorted(name for name in ours | theirs if not _same(ours.get(name), theirs.get(name))):
        raise InputError(f"data1 and data2 were estimated with different {listing(differing)}. Use the same options.")


def require_exchangeable_rows(group: Group) -> None:
    """Refuse a network that cannot be estimated again from a mixture of both groups' rows."""
    estimator = group.estimator
    if len(estimator.directed) > 1 or estimator.data.n_rows != group.data.n_rows:
        raise InputError(
            f"NCT() compares one graph of independent rows, and {group.name} has several graphs, as a time series "
            "does. Bootstrap each group, and compare the intervals."
        )
    if _column_names(estimator.nodes) != _column_names(group.data):
        raise InputError(
            f"NCT() needs the columns of {group.name} to be its nodes, in their order. Select them before "
            "estimateNetwork(), and leave out network_vars and auxiliary_vars."
        )
    if isinstance(estimator.options.arguments().get("sampleSize"), float):
        raise InputError("A number for sampleSize does not describe permuted groups. Use a rule, or leave it out.")


def alignment(first: Group, second: Group) -> list[int]:
    """Where each of the first group's nodes stands in the second, by label or else by column name."""
    names = [_column_names(group.data) for group in (first, second)]
    for ours, theirs in ((first.labels, second.labels), names):
        if set(ours) == set(theirs):
            return [theirs.index(name) for name in ours]
    unmatched = sorted(set(first.labels) ^ set(second.labels))
    raise InputError(f"Only one of data1 and data2 has {listing(unmatched)}. Give both groups the same node names.")


def pooled(first: Dataset, second: Dataset) -> Dataset:
    """The rows of two aligned tables, the first on top. Unordered categories are matched by name."""
    for ours, theirs in zip(first.columns, second.columns, strict=True):
        coded_alike = (ours.categories, ours.ordered) == (theirs.categories, theirs.ordered)
        if not (coded_alike or (ours.nominal and theirs.nominal)):
            raise InputError(f"{ours.name!r} has other categories in data2 than in data1. Code both groups alike.")
    top = first.to_frame()
    return as_dataset(pd.concat([top, second.to_frame().set_axis(top.columns, axis=1)], ignore_index=True))


def _column_names(data: Dataset) -> list[str]:
    return [column.name for column in data.columns]


def _same(first: Any, second: Any) -> bool:
    if isinstance(first, dict) and isinstance(second, dict):
        return first.keys() == second.keys() and all(_same(value, second[name]) for name, value in first.items())
    return first is second or np.array_equal(np.asarray(first, object), np.asarray(second, object))
