"""pybootnet estimators."""

import argparse
from typing import Any


def add_parser(subparsers: Any) -> argparse.ArgumentParser:
    summary = "list the estimators, or the options of one"
    parser = subparsers.add_parser("estimators", help=summary, description=summary.capitalize(), allow_abbrev=False)
    parser.add_argument("name", nargs="?", metavar="NAME", help="an estimator, such as EBICglasso")
    return parser


def run(arguments: argparse.Namespace) -> int:
    from pybootnet.networks.catalog import ESTIMATORS, estimator_type

    if arguments.name is None:
        print(*ESTIMATORS, sep="\n")
        return 0
    print(f"The options of --default {arguments.name}, with their defaults. Set each with --option NAME=VALUE.")
    for name, field in estimator_type(arguments.name).options_type.fields_by_name().items():
        print(f"  {name}={field.default}")
    return 0
