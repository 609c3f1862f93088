"""Turning cells of text into numbers and gaps."""

import re
from collections.abc import Collection, Iterator
from itertools import chain, compress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pybootnet.data.tables import how_to_set
from pybootnet.errors import InputError, listing

MISSING_WORDS = frozenset({"", ".", "na", "n/a", "nan", "null", "<na>", "#n/a", "#null!"})
TRUTH_VALUES = {"true": "1", "false": "0"}
# The typeset minus, and the full-width digits and signs of East Asian keyboards.
AS_ASCII = {ord("\N{MINUS SIGN}"): "-"} | {ord(sign) + 0xFEE0: sign for sign in "0123456789+-."}
SPACERS = " '\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}\N{RIGHT SINGLE QUOTATION MARK}"
# For each decimal mark, what may stand between thousands.
GROUPERS = {".": "," + SPACERS, ",": "." + SPACERS}
# Cells are joined with this, so that one match and one conversion serve a whole column.
END = "\0"


def _run_of_numbers(mark: str) -> re.Pattern[str]:
    whole = rf"[1-9]\d{{0,2}}(?:[{GROUPERS[mark]}]\d{{3}})+|\d+"
    number = rf"[-+]?(?:(?:(?:{whole})(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?|[iI]nf)"
    # Nearly every cell has this form, which matches without going back.
    plain = rf"-?+[0-9]++[{mark}]?+[0-9]*+"
    return re.compile(f"(?:{plain}{END}|{number}{END})*+", re.ASCII)


RUNS = {mark: _run_of_numbers(mark) for mark in GROUPERS}


def is_number(cell: str) -> bool:
    """Whether a cell is a number with either decimal mark, or a truth value."""
    return cell.lower() in TRUTH_VALUES or any(run.fullmatch(cell.translate(AS_ASCII) + END) for run in RUNS.values())


def is_word(cell: str) -> bool:
    """Whether a cell holds something that is neither a number nor a gap."""
    return cell.lower() not in MISSING_WORDS and not is_number(cell)


def _read(joined: str, mark: str) -> np.ndarray | None:
    if not RUNS[mark].fullmatch(joined):
        return None
    plain = joined.translate(str.maketrans(mark, ".", GROUPERS[mark]))
    return np.array(plain.split(END)[:-1], float)


class _Column(NamedTuple):
    """A column's distinct words, each row's place among them (-1 for a gap), and the ways to read them."""

    words: list[str]
    places: np.ndarray
    readings: dict[str, np.ndarray]

    @classmethod
    def of(cls, cells: pd.Series, missing: Collection[str], marks: str) -> "_Column":
        places, distinct = pd.factorize(cells.to_numpy(object))
        stripped: list[Any] = [None if (word := str(cell).strip()).lower() in missing else word for cell in distinct]
        is_kept = [word is not None for word in stripped]
        words, kept = list(compress(stripped, is_kept)), np.array([*is_kept, False])
        is_logical = all(word.lower() in TRUTH_VALUES for word in words)
        digits = [TRUTH_VALUES[word.lower()] for word in words] if is_logical else words
        joined = END.join(chain(digits, [""])).translate(AS_ASCII)
        readings = {mark: values for mark in marks if (values := _read(joined, mark)) is not None}
        return cls(words, np.where(kept, kept.cumsum() - 1, -1).astype(np.int32)[places], readings)


def with_numbers(
    frame: pd.DataFrame, missing_words: dict[str, set[str]], decimal: str | None, separator: str | None
) -> pd.DataFrame:
    """Convert each column of text whose cells are all numbers or gaps. Other text stays text."""
    texts = {
        name: _Column.of(cells, MISSING_WORDS | missing_words[name], decimal or ".,")
        for name, cells in frame.items()
        if _is_text(cells)
    }
    proven = {next(iter(column.readings)) for column in texts.values() if len(column.readings) == 1}
    converted = dict(frame.items())
    for name in list(texts):
        column = texts.pop(name)
        if column.readings:
            values = np.append(column.readings[decimal or _decimal_mark(name, column, proven, separator)], np.nan)
        else:
            values = np.array([*column.words, None], object)
        converted[name] = pd.Series(values[column.places], frame.index)
    return pd.DataFrame(converted, copy=False)


def stray_words(frame: pd.DataFrame) -> Iterator[str]:
    """A warning for each column that a few words have kept from being numbers."""
    for name, cells in frame.items():
        if _is_text(cells):
            counts = cells.value_counts()
            words = [word for word in counts.index if not is_number(word)]
            if words and counts[words].sum() <= counts.sum() / 2:
                yield f"The column {name!r} is read as text, because it holds {listing(words, 3)} among its numbers."


def _is_text(cells: pd.Series) -> bool:
    return cells.dtype == object or isinstance(cells.dtype, pd.StringDtype)


def _decimal_mark(name: str, column: _Column, proven: set[str], separator: str | None) -> str:
    """The mark that the column proves, or else the other columns. 1,234 alone proves neither."""
    readings = column.readings
    if len(readings) == 1:
        # Between commas, a quoted "1,3" is as likely to list two ticked boxes as to be a fraction.
        if "." in readings or separator != ",":
            return next(iter(readings))
        doubtful = next(word for word in column.words if "," in word)
    else:
        differing = np.flatnonzero(readings["."] != readings[","])
        if not len(differing):
            return "."
        doubtful = column.words[differing[0]]
        # A sheet's true numbers say nothing of how its text was typed, nor the other way round.
        if len(proven) == 1 and separator is not None:
            return next(iter(proven))
        if "." in doubtful and separator != ";" and "," not in proven:
            return "."
    raise InputError(
        f"{doubtful!r} in the column {name!r} can be read in two ways. Name the file's decimal mark: "
        f"{how_to_set('decimal', ',')} or {how_to_set('decimal', '.')}."
    )
