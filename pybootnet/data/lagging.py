"""Repeated measures: which rows follow which, and the table that puts each beside its predecessors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pybootnet.data.dataset import Dataset
from pybootnet.errors import InputError, listing, suggestion


@dataclass(frozen=True, eq=False)
class Series:
    """Measurements with their occasions."""

    measures: Dataset
    occasions: pd.DataFrame
    """The person, day and beep of each row."""

    @classmethod
    def read(cls, data: Dataset, names: Sequence[str] | None, roles: Mapping[str, str | None]) -> "Series":
        """`roles` names the column, if any, for "idvar", "dayvar" and "beepvar". No other column is looked at."""
        keys = {role: _position(data, role, name) for role, name in roles.items() if name is not None}
        others = [j for j in range(len(data.columns)) if j not in keys.values()]
        chosen = others if names is None else [_position(data, "vars", name) for name in names]
        used = [*chosen, *keys.values()]
        if twice := {j for j in used if used.count(j) > 1}:
            raise InputError(f"{data.named(twice)} is named twice among vars, idvar, dayvar and beepvar. Give it once.")
        measures = data.select(chosen)
        _check_keys(data, keys, is_blank=np.isnan(measures.values).all(axis=1))
        occasions = pd.DataFrame(
            {role: data.values[:, keys[role]] if role in keys else np.zeros(data.n_rows) for role in roles}
        )
        if "beepvar" not in keys:
            occasions["beepvar"] = occasions.groupby(["idvar", "dayvar"]).cumcount()
        if (repeats := np.flatnonzero(occasions.duplicated() & occasions.notna().all(axis=1))).size:
            raise InputError(
                f"Row {repeats[0] + 1} has the same {data.named(keys.values())} as an earlier row, so their order "
                "is unknown. Keep one row for each occasion, or name the people and days with idvar and dayvar."
            )
        return cls(measures, occasions[["idvar", "dayvar", "beepvar"]])

    def standardised(self, scale: bool, within: bool) -> "Series":
        """Centre each variable, optionally scale it, and then optionally centre it on each person's mean."""
        table = pd.DataFrame(self.measures.values)
        table = (table - table.mean()) / (table.std() if scale else 1)
        if within:
            table -= table.groupby(self.occasions["idvar"]).transform("mean")
        return self.with_values(table.to_numpy())

    def with_values(self, values: np.ndarray) -> "Series":
        columns = tuple(replace(column, categories=None, ordered=False) for column in self.measures.columns)
        return replace(self, measures=Dataset(values, columns))

    def lagged(self, lags: Sequence[int]) -> Dataset:
        """The complete occasions in order of time: the variables, followed by all of them at each lag."""
        values, columns = self.measures.values, self.measures.columns
        known = self.occasions[~np.isnan(values).any(axis=1)].sort_values(list(self.occasions))
        index = pd.MultiIndex.from_frame(known)
        shifted = (pd.MultiIndex.from_frame(known.assign(beepvar=known["beepvar"] - lag)) for lag in (0, *lags))
        found = np.column_stack([index.get_indexer(earlier) for earlier in shifted])
        rows = known.index.to_numpy()[found[(found >= 0).all(axis=1)]]
        earlier = (replace(c, label=f"{c.label}_lag{lag}", name=f"{c.name}_lag{lag}") for lag in lags for c in columns)
        return Dataset(values[rows].reshape(len(rows), rows.shape[1] * len(columns)), (*columns, *earlier))


def _position(data: Dataset, argument: str, name: str) -> int:
    names = [column.name for column in data.columns]
    if name not in names:
        raise InputError(f"{argument} names {listing([name])}, which is not a column. {suggestion(name, names)}")
    return names.index(name)


def _check_keys(data: Dataset, keys: Mapping[str, int], is_blank: np.ndarray) -> None:
    # With numbered beeps, a missed one needs no row, so a blank row needs no occasion.
    needed = data.values[~is_blank] if "beepvar" in keys else data.values
    for role, j in keys.items():
        column = needed[:, j]
        if not np.isfinite(column).all():
            raise InputError(f"{role}={data.named([j])} has missing values. Fill them in, or leave those rows out.")
        if role == "beepvar" and (data.columns[j].nominal or (column != np.round(column)).any()):
            raise InputError(f"beepvar={data.named([j])} must number the occasions with whole numbers. Recode it.")
