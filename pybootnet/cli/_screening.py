"""Stopping before an identifier or a missing-value code becomes part of a network."""

import argparse
import shlex
from collections.abc import Iterable

import numpy as np

from pybootnet.data.checks import first_word, likely_identifiers, likely_missing_codes
from pybootnet.data.dataset import Dataset
from pybootnet.data.selection import select_columns
from pybootnet.errors import InputError


def screen(nodes: Dataset, arguments: argparse.Namespace, accepts_text: bool, is_time_series: bool) -> None:
    """Raise one error that names every suspect column and value, each with the options that settle it."""
    names = [column.name for column in nodes.columns]
    kept = select_columns(names, arguments.keep_columns or ())
    identifiers = [j for j in likely_identifiers(nodes) if names[j] not in kept]
    text = [j for j, column in enumerate(nodes.columns) if column.nominal and j not in identifiers and not accepts_text]
    codes = {
        j: unsettled
        for j, found in likely_missing_codes(nodes).items()
        if j not in identifiers and (unsettled := set(found) - set(arguments.keep_values or ()))
    }
    problems = []
    if identifiers:
        words = _words(names[j] for j in identifiers)
        problems.append(
            f"{nodes.named(identifiers)} looks like an identifier, not an answer. Leave it out with --exclude {words}, "
            f"or name the nodes with --columns. If it is a node, add --keep-columns {words}."
        )
    clocks = [j for j, name in enumerate(names) if is_time_series and name not in kept and _never_falls(nodes, j)]
    if clocks := [j for j in clocks if j not in identifiers]:
        problems.append(
            f"{nodes.named(clocks)} never falls, like a count of days or persons. Give its role with --option "
            "dayvar=NAME, beepvar=NAME or idvar=NAME, or leave it out. If it is a node, add it to --keep-columns."
        )
    if text:
        problems.append(
            f"Text in {nodes.named(text)}, such as {first_word(nodes.columns[text[0]])!r}. Name the nodes with "
            "--columns, or leave these out with --exclude. If a word stands for no answer, add it to --missing-codes."
        )
    if codes:
        words = " ".join(f"{code:g}" for code in sorted(set().union(*codes.values())))
        problems.append(
            f"{words.replace(' ', ', ')} in {nodes.named(codes)} looks like a missing-value code. If it is, add "
            f"--missing-codes {words}, or COLUMN=CODE for some columns. If it is an answer, add --keep-values {words}."
        )
    if problems:
        raise InputError("\n".join(problems))


def _never_falls(nodes: Dataset, j: int) -> bool:
    steps = np.diff(nodes.values[np.isfinite(nodes.values[:, j]), j])
    return bool((steps >= 0).all() and steps.any())


def _words(names: Iterable[str]) -> str:
    return shlex.join(name if name.isprintable() else repr(name) for name in names)
