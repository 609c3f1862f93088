"""The options that say how to read a data file, shared by the commands that take one."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pybootnet.data.tables import Table

DATA_HELP = "a CSV, TSV, Excel, SPSS, Stata, .rds or .RData file with one row for each person"
MANY: dict[str, Any] = {"nargs": "+", "action": "extend"}


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("choosing the data").add_argument
    add("--columns", **MANY, metavar="NAME", help="the nodes: names, ranges such as A1:A5, patterns such as 'phq*'")
    add("--exclude", **MANY, metavar="NAME", help="columns to leave out, written in the same way")
    add("--missing-codes", **MANY, metavar="CODE", help="such as -99 999, or 'phq*=9' for some columns")
    add = parser.add_argument_group("where the file is ambiguous").add_argument
    add("--table", metavar="NAME", help="the sheet of a workbook, or the object of an R workspace")
    add("--encoding", metavar="NAME", help="such as cp1252 or utf-16 (default: utf-8)")
    add("--separator", metavar="SIGN", help="one character, tab or space")
    add("--decimal", metavar="SIGN", help="the decimal mark: . or ,")
    add("--header", type=int, metavar="ROW", help="the row that holds the names; 0 if there is none")


def _codes(terms: Sequence[str]) -> dict[str, list[str]]:
    codes: dict[str, list[str]] = {}
    for term in terms:
        columns, _, own = term.rpartition("=")
        codes.setdefault(columns or "*", []).extend(own.split(","))
    return codes


def read(arguments: argparse.Namespace, also: Sequence[str] = (), keep_blank_rows: bool = False) -> "Table":
    """The table that the options describe, from the example if no file is named. `also` adds to --columns."""
    from pybootnet.data.example import example_data
    from pybootnet.data.files import choose_from, read_table
    from pybootnet.data.tables import Format, Table
    from pybootnet.errors import InputError

    given = Format(arguments.table, arguments.encoding, arguments.separator, arguments.decimal, arguments.header)
    if arguments.data is not None:
        table = read_table(Path(arguments.data), given, keep_blank_rows)
    elif given == Format():
        table = Table(example_data())
    else:
        raise InputError("--example reads no file. Leave out the options that describe one.")
    columns = arguments.columns and [*arguments.columns, *also]
    return choose_from(table, columns, arguments.exclude or (), _codes(arguments.missing_codes or ()))
