"""What makes a table unusable or suspect, found before any fit."""

import numpy as np
import pandas as pd

from pybootnet.data.dataset import Dataset
from pybootnet.errors import InputError

MISSING_CODES = (-9999, -999, -99, -98, -88, -77, -9, -8, -1, 9, 77, 88, 98, 99, 777, 888, 998, 999, 9999)


def check_dataset(data: Dataset, *, nominal: bool = False) -> None:
    """Refuse a table from which no network can be estimated. `nominal` lets unordered categories through."""
    values = data.values
    n, p = values.shape
    if p < 2:
        raise InputError(f"A network needs at least 2 columns, and the data have {p}.")
    if n == p and np.allclose(values, values.T, atol=1e-6) and (np.diag(values) > 0).all():
        raise InputError(
            "The data are square and symmetric, like a correlation or covariance matrix. Give the raw data, one "
            "row for each person, or call EBICglasso(S, n) for a network without a bootstrap."
        )
    if n < 3:
        raise InputError(f"A network needs at least 3 rows, and the data have {n}.")
    _refuse(data, np.isnan(values).all(axis=0), "No values in {}. Leave such columns out.")
    if not nominal:
        refuse_text(data)
    _refuse(data, np.isinf(values).any(axis=0), "Infinite values in {}. Correct them, or set them to NaN.")
    _refuse(data, constant_columns(values), "Only one value in {}. Leave constant columns out.")
    _refuse_copies(data)


def constant_columns(values: np.ndarray) -> np.ndarray:
    """Mark the columns with fewer than two different values."""
    return ~(np.fmin.reduce(values, axis=0, initial=np.inf) < np.fmax.reduce(values, axis=0, initial=-np.inf))


def refuse_gaps(data: Dataset, remedy: str) -> None:
    """Enforce missing='stop'."""
    _refuse(data, np.isnan(data.values).any(axis=0), f"Missing values in {{}}, with missing='stop'. {remedy}")


def refuse_text(data: Dataset) -> None:
    """Refuse columns that hold neither numbers nor ordered categories."""
    if text := [j for j, column in enumerate(data.columns) if column.nominal]:
        categories = pd.Series(data.columns[text[0]].categories, dtype=object)
        words = categories[pd.to_numeric(categories, errors="coerce").isna()]
        example = f", such as {(words if len(words) else categories).iloc[0]!r}" if len(categories) else ""
        raise InputError(
            f"Text or unordered categories in {data.named(text)}{example}. Leave such columns out, recode them "
            "as numbers, or make them ordered categoricals."
        )


def _refuse(data: Dataset, faulty: np.ndarray, message: str) -> None:
    if faulty.any():
        raise InputError(message.format(data.named(np.flatnonzero(faulty))))


def _refuse_copies(data: Dataset) -> None:
    seen: dict[int, int] = {}
    for j, column in enumerate(data.values.T):
        first = seen.setdefault(hash(column.tobytes()), j)
        if first != j:
            raise InputError(f"The columns {data.named([first, j])} are duplicates. Keep one of them.")


def likely_identifiers(data: Dataset) -> list[int]:
    """Columns of whole numbers that differ in every row, and that rise steadily or leave no number out."""
    found = []
    for j, column in enumerate(data.values.T):
        seen = column[~np.isnan(column)]
        distinct = len(seen) >= 20 and (seen == np.round(seen)).all() and len(np.unique(seen)) == len(seen)
        if distinct and ((np.diff(seen) > 0).all() or np.ptp(seen) == len(seen) - 1):
            found.append(j)
    return found


def likely_missing_codes(data: Dataset) -> dict[int, list[float]]:
    """For each column that has them, the usual missing-value codes that lie well apart from its other values."""
    found = {}
    for j, column in enumerate(data.values.T):
        levels = np.unique(column[~np.isnan(column)])
        is_code = np.isin(levels, MISSING_CODES)
        rest = levels[~is_code]
        if len(rest) < 2 or data.columns[j].categories is not None:
            continue
        distance = np.maximum(rest[0] - levels, levels - rest[-1])
        # Counts and scores thin out towards their top, so a 9 is suspect only beside a short, unbroken scale.
        unbroken = len(rest) <= 7 and (np.diff(rest) == 1).all()
        apart = np.where(np.abs(levels) < 10, unbroken & (distance > 1.5), distance > np.ptp(rest) / 2)
        if (is_code & apart).any():
            found[j] = levels[is_code & apart].tolist()
    return found


def suspicions(data: Dataset) -> list[str]:
    """Warnings about values that are used as data but probably are not."""
    messages = []
    if identifiers := likely_identifiers(data):
        messages.append(f"{data.named(identifiers)} looks like a row identifier. If it is, leave it out.")
    if codes := likely_missing_codes(data):
        values = ", ".join(f"{code:g}" for code in sorted(set().union(*codes.values())))
        messages.append(f"{values} in {data.named(codes)} looks like a missing-value code. If it is, set it to NaN.")
    return messages
