"""What every file reader is told, and what it returns."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import pandas as pd

from pybootnet.errors import InputError, check_choice, listing


@dataclass(frozen=True)
class Format:
    """What the user says about a file. None leaves it to the reader."""

    table: str | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header: int | None = None


@dataclass
class Table:
    """A file's rows and columns, with an account of the reading."""

    frame: pd.DataFrame
    notes: list[str] = field(default_factory=list)
    """What the reader left out as a matter of course."""
    cautions: list[str] = field(default_factory=list)
    """What it left out or assumed, and the user should check."""
    blank_rows: list[int] = field(default_factory=list)
    """The rows in which the file has nothing, not even NA."""
    left_out: list[str] = field(default_factory=list)
    """The columns that were not chosen."""
    separator: str | None = None
    decimal: str | None = None


def how_to_set(name: str, value: str | int) -> str:
    """An option as it is written in Python and in the command, for messages."""
    return f"{name}={value!r} (--{name} {value!r})"


def choose_table(names: Iterable[str], wanted: str | None, where: str) -> str:
    """The sheet or object to read. It must be named if there are several."""
    names = list(names)
    if not names:
        raise InputError(f"{where} holds no table of data.")
    if wanted is not None:
        return check_choice("table", wanted, names)
    if len(names) > 1:
        raise InputError(f"{where} holds the tables {listing(names)}. Choose, as in {how_to_set('table', names[0])}.")
    return names[0]
