"""What makes a table unusable or suspect, found before any fit."""

import re

import numpy as np
import pandas as pd

from pybootnet.data.dataset import Column, Dataset
from pybootnet.errors import InputError

LARGEST_VALUE = 1e60
MISSING_CODES = (
    *(-9999, -999, -99, -98, -97, -88, -77, -66, -9, -8, -7, -1),
    *(8, 9, 77, 88, 97, 98, 99, 777, 888, 997, 998, 999, 8888, 9998, 9999, 99999),
)
IDENTIFIER_NAME = re.compile(
    r"(?i:(.*[\W_])?(id|pid|uid|ppn|(sub|subj|subject|participant|respondent|person|case|record|user)(id|nr|no)?))"
    r"|.*[a-z]I[dD]"
)
# In a shorter column, values may all differ by chance.
FEWEST_IDENTIFIERS = 20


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
    sizes = np.fmax(np.fmax.reduce(values, axis=0), -np.fmin.reduce(values, axis=0))
    extreme = (sizes > LARGEST_VALUE) | (sizes < 1 / LARGEST_VALUE)
    _refuse(data, extreme, "The values in {} are too large or too small to square. Change their unit.")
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
        word = first_word(data.columns[text[0]])
        example = "" if word is None else f", such as {word!r}"
        raise InputError(
            f"Text or unordered categories in {data.named(text)}{example}. Leave such columns out, recode them "
            "as numbers, or make them ordered categoricals."
        )


def first_word(column: Column) -> str | None:
    """A category to quote in a message: one that is no number, if there is one."""
    categories = pd.Series(column.categories, dtype=object)
    return next(iter([*categories[pd.to_numeric(categories, errors="coerce").isna()], *categories]), None)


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
    """Columns that number or name the rows."""
    return [j for j, column in enumerate(data.columns) if _identifies(column, data.values[:, j])]


def _identifies(column: Column, values: np.ndarray) -> bool:
    seen = values[np.isfinite(values)]
    if (seen != np.round(seen)).any() or (n_distinct := len(np.unique(seen))) < FEWEST_IDENTIFIERS:
        return False
    if IDENTIFIER_NAME.fullmatch(column.name):
        return True
    # A few people may have answered twice. Text is coded 1, 2, ..., and so leaves no number out.
    return n_distinct >= 0.95 * len(seen) and bool((np.diff(seen) >= 0).all() or np.ptp(seen) < len(seen))


def likely_missing_codes(data: Dataset) -> dict[int, list[float]]:
    """For each column that has them, the usual missing-value codes that lie well apart from its other values."""
    numeric = (j for j, column in enumerate(data.columns) if column.categories is None)
    return {j: codes for j in numeric if (codes := _codes_apart(data.values[:, j]))}


def _codes_apart(values: np.ndarray) -> list[float]:
    levels = np.unique(values[np.isfinite(values)])
    # A 9 that continues the run 7, 8 is an answer.
    run, is_code = np.cumsum(np.diff(levels, prepend=-np.inf) > 1), np.isin(levels, MISSING_CODES)
    is_code &= ~np.isin(run, run[~is_code])
    codes, rest = levels[is_code], levels[~is_code]
    if len(rest) < 2:
        return []
    distance = np.maximum(rest[0] - codes, codes - rest[-1])
    # Counts and scores thin out towards their top, so an 8 or 9 is suspect only beside a short, unbroken scale.
    unbroken = len(rest) <= 7 and (np.diff(rest) == 1).all()
    never_negative = rest[0] >= 0 and (rest == np.round(rest)).all()
    small = (unbroken & (distance > np.where(codes == 8, 2.5, 1.5))) | (never_negative & (codes < 0) & (distance > 1.5))
    return codes[small | ((np.abs(codes) >= 10) & (distance > np.ptp(rest) / 2))].tolist()


def suspicions(data: Dataset) -> list[str]:
    """Warnings about values that are used as data but probably are not."""
    messages = []
    if identifiers := likely_identifiers(data):
        messages.append(f"{data.named(identifiers)} looks like a row identifier. If it is, leave it out.")
    if codes := likely_missing_codes(data):
        values = ", ".join(f"{code:g}" for code in sorted(set().union(*codes.values())))
        messages.append(f"{values} in {data.named(codes)} looks like a missing-value code. If it is, set it to NaN.")
    return messages
