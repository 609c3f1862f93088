"""pybootnet preview."""

import argparse
from typing import Any

from pybootnet.cli._reading import DATA_HELP, add_reading_options, read


def add_parser(subparsers: Any) -> argparse.ArgumentParser:
    summary = "show how a data file is read, column by column"
    parser = subparsers.add_parser("preview", help=summary, description=summary.capitalize(), allow_abbrev=False)
    parser.add_argument("data", metavar="DATA", help=DATA_HELP)
    add_reading_options(parser)
    return parser


def run(arguments: argparse.Namespace) -> int:
    from pybootnet.cli._terminal import say, warn
    from pybootnet.data.checks import suspicions
    from pybootnet.data.dataset import as_dataset
    from pybootnet.data.description import describe_columns

    table = read(arguments)
    data = as_dataset(table.frame)
    say(f"{data.n_rows} rows, {len(data.columns)} columns")
    say(describe_columns(data).to_string(index=False, na_rep="", float_format="{:.6g}".format))
    say(*table.notes, to_errors=True)
    warn(table.cautions + suspicions(data))
    return 0
