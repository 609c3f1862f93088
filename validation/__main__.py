"""Compare every estimator with R's bootnet, and write the table into docs/validation.md.

With a data file, compare on those data and print the table instead.
"""

import argparse
import re
from pathlib import Path

import numpy as np

import pybootnet as pb
from validation.agreement import all_settings, compare
from validation.r import r, version

PAGE = Path(__file__).parent.parent / "docs" / "validation.md"
HEADER = "| Analysis | Replicates | Weights | Replicates that agree (within) | Selection | Interval ends | CS |"


def row(setting):
    found = compare(setting)
    selection, interval, cs = ("" if np.isnan(x) else f"{x:.2g}" for x in (found.selection, found.interval, found.cs))
    share = f"{found.share:.1%} ({setting['atol']:g})"
    cells = setting["name"], setting["replicates"], f"{found.weights:.2g}", share, selection, interval, cs
    line = "| " + " | ".join(map(str, cells)) + " |"
    print(line, flush=True)
    return line


def own_settings(arguments):
    data = pb.read_data(arguments.data)
    data = data[arguments.columns] if arguments.columns else data
    common = {"packages": ("bootnet",), "data": lambda: data, "replicates": arguments.n_boots, "atol": arguments.atol}
    method = {"corMethod": arguments.cor_method} if arguments.cor_method else {}
    return [common | {"name": default, "estimate": {"default": default} | method} for default in arguments.default]


def main():
    parser = argparse.ArgumentParser("python -m validation", description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, help="your own data file")
    parser.add_argument("--columns", nargs="+")
    parser.add_argument("--default", nargs="+", default=["EBICglasso"])
    parser.add_argument("--cor-method")
    parser.add_argument("--n-boots", type=int, default=100)
    parser.add_argument("--atol", type=float, default=2e-4, help="within which a replicate agrees")
    arguments = parser.parse_args()
    if arguments.data is None and arguments != parser.parse_args([]):
        parser.error("these options need a data file")
    try:
        settings = own_settings(arguments) if arguments.data else all_settings()
        packages = sorted({"qgraph", "glasso", *(name for one in settings for name in one["packages"])}, key=str.lower)
        if missing := [name for name in packages if version(name) is None]:
            parser.exit(2, f"Install R, rpy2 and the R packages {', '.join(missing)}.\n")
        lines = [HEADER, "|---" * 7 + "|"]
        print(*lines, sep="\n")
        lines += map(row, settings)
    except pb.InputError as error:
        parser.exit(2, f"{error}\n")
    lines += ["", f"R {r('format(getRversion())')} with " + ", ".join(f"{n} {version(n)}" for n in packages) + "."]
    print(*lines[-2:], sep="\n")
    if arguments.data is None:
        table = "\n".join(["<!-- agreement -->", *lines, "<!-- /agreement -->"])
        PAGE.write_text(
            re.sub(r"<!-- agreement -->.*<!-- /agreement -->", table, PAGE.read_text("utf-8"), flags=re.S), "utf-8"
        )


main()
