"""pybootnet audit."""

import argparse
from typing import Any

from pybootnet.cli._terminal import say


def add_parser(subparsers: Any) -> argparse.ArgumentParser:
    parser = subparsers.add_parser(
        "audit",
        help="check a saved analysis by running it again",
        description="Run a saved analysis again from the data and settings inside it, and compare the results.",
        epilog="Exit status: 0 if reproduced, 1 if not, 2 if the file cannot be audited. No code in the file is run.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("result", metavar="RESULT", help="an .rds or .RData file saved from R's bootnet, or a result of pybootnet")
    add("--seed", type=int, metavar="N", help="the number given to R's set.seed, to compare replicate by replicate")
    add("--out", metavar="DIR", help="a folder for audit.json and audit.html")
    add("--json", action="store_true", help="print the JSON in place of the verdict in words")
    add("--cores", type=int, metavar="N", help="never changes the result (default: all)")
    return parser


def run(arguments: argparse.Namespace) -> int:
    from pybootnet.auditing.audit import audit
    from pybootnet.errors import check_count

    cores = None if arguments.cores is None else check_count("--cores", arguments.cores)
    report = audit(arguments.result, arguments.seed, arguments.out, nCores=cores)
    say(report.to_json() if arguments.json else str(report))
    return report.exit_status
