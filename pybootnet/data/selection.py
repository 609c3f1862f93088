"""Choosing columns by name, range or pattern, and the missing-value codes of each."""

import re
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any

import pandas as pd

from pybootnet.errors import InputError, suggestion
from pybootnet.options import as_list

Columns = str | Iterable[str]
Codes = Any


def select_columns(names: Sequence[str], wanted: Columns) -> list[str]:
    """The names that a selection means, in its order and each once."""
    return list(dict.fromkeys(name for term in as_list(wanted) for name in _matches(names, str(term))))


def _matches(names: Sequence[str], term: str) -> Sequence[str]:
    """A column's own name always wins, so names may hold any of the signs used here."""
    if term in names:
        return [term]
    for colon in re.finditer(":", term):
        first, last = term[: colon.start()], term[colon.end() :]
        if first in names and last in names:
            if names.index(first) > names.index(last):
                raise InputError(f"The column {first!r} comes after {last!r}. Write the range as {last}:{first}.")
            return names[names.index(first) : names.index(last) + 1]
    if found := [name for name in names if fnmatchcase(name, term)]:
        return found
    if "," in term:
        return select_columns(names, [part.strip() for part in term.split(",") if part.strip()])
    unknown = next((end for end in term.split(":") if end not in names), term)
    raise InputError(f"No column matches {unknown!r}. {suggestion(unknown, names)}")


def codes_by_column(names: Sequence[str], codes: Codes) -> dict[str, set[str]]:
    """Each column's missing-value codes as lower-case text, from a list for all columns or a dict by selection."""
    found: dict[str, set[str]] = {name: set() for name in names}
    for selection, own in codes.items() if isinstance(codes, Mapping) else [(None, codes)]:
        for name in names if selection is None else select_columns(names, selection):
            found[name] |= {str(code).strip().lower() for code in as_list(own)}
    return found


def without_codes(column: pd.Series, codes: set[str]) -> pd.Series:
    """A column of numbers or categories with its codes missing, so that 99 also covers 99.0."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.cat.remove_categories([level for level in column.cat.categories if str(level).lower() in codes])
    if codes and pd.api.types.is_numeric_dtype(column):
        return column.mask(column.isin(pd.to_numeric(pd.Series(sorted(codes)), errors="coerce")))
    return column
