"""pybootnet analyze."""

import argparse
import gc
from typing import Any

from pybootnet.cli._reading import DATA_HELP, MANY, add_reading_options

CENTRALITIES = ("strength", "expectedInfluence", "closeness", "betweenness")
# Imports and figures make millions of objects. At Python's usual pace, looking for cycles in them slows the whole run.
OBJECTS_BETWEEN_COLLECTIONS = 200_000


def add_parser(subparsers: Any) -> argparse.ArgumentParser:
    parser = subparsers.add_parser(
        "analyze",
        help="estimate and bootstrap a network, and write tables, figures and a report",
        description="Estimate a network, bootstrap its edges and stability, and write tables, figures and a report.",
        epilog="An interrupted run goes on where it stopped if you repeat the command.",
        usage="pybootnet analyze (DATA | --example) --out DIR [options]",
        allow_abbrev=False,
    )
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("data", nargs="?", metavar="DATA", help=DATA_HELP)
    source.add_argument("--example", action="store_true", help="use a simulated questionnaire")
    parser.add_argument("--out", required=True, metavar="DIR", help="the folder for the results")
    parser.add_argument("--overwrite", action="store_true", help="replace earlier results in that folder")
    add_reading_options(parser)

    add = parser.add_argument_group("where the command suspects the data").add_argument
    add("--keep-columns", **MANY, metavar="NAME", help="columns that look like identifiers, but are nodes")
    add("--keep-values", **MANY, type=float, metavar="VALUE", help="values that look like missing codes, but are real")

    add = parser.add_argument_group("the analysis").add_argument
    add("--default", default="EBICglasso", metavar="NAME", help="one of `pybootnet estimators` (default: %(default)s)")
    add(
        "--option", **MANY, metavar="NAME=VALUE", help="the estimator's options, such as corMethod=spearman tuning=0.25"
    )
    add("--n-boots", type=int, default=1000, metavar="N", help="replicates of each bootstrap (default: %(default)s)")
    add("--case-boots", type=int, metavar="N", help="another number for the case-drop bootstrap; 0 skips it")
    add("--boot-option", **MANY, metavar="NAME=VALUE", help="bootnet's options, such as caseMax=0.9 caseN=20")
    add("--centralities", **MANY, metavar="NAME", help=f"(default: {' '.join(CENTRALITIES)})")
    add("--seed", type=int, metavar="N", help="draws the resamples of R's set.seed(N) (default: drawn and recorded)")

    add = parser.add_argument_group("running").add_argument
    add("--cores", type=int, metavar="N", help="never changes the result (default: all)")
    add("--scheduler", metavar="ADDRESS", help="run the bootstraps on the Dask cluster with this scheduler")
    add("--no-checkpoint", action="store_true", help="do not keep finished replicates on disk during the run")
    add("--quiet", action="store_true", help="print only warnings and errors")
    return parser


def run(arguments: argparse.Namespace) -> int:
    usual = gc.get_threshold()
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    try:
        from pybootnet.cli._analysis import analyze

        analyze(arguments)
    finally:
        gc.set_threshold(*usual)
    return 0
