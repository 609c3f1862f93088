"""The command beside an R script, each a new process that reads a CSV file and runs the same two bootstraps.

Only the command also draws figures and writes a report. The questionnaire is simulated.
"""

import os
import resource
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import pybootnet as pb
from benchmarks.harness import Case, cpu_seconds, require_r

R_SCRIPT = """
library(bootnet)
net <- estimateNetwork(read.csv("data.csv"), default = "EBICglasso", verbose = FALSE)
statistics <- c("edge", "strength", "expectedInfluence", "closeness", "betweenness")
set.seed(1)
edges <- bootnet(net, nBoots = {replicates}, statistics = statistics, verbose = FALSE)
write.csv(summary(edges, statistics = "edge"), "edges.csv")
set.seed(1)
corStability(bootnet(net, nBoots = {replicates}, statistics = statistics, type = "case", verbose = FALSE))
"""
ONE_CORE = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def children_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def process_seconds(command, *, warm):
    with tempfile.TemporaryDirectory() as folder:
        pb.example_data().to_csv(Path(folder, "data.csv"), index=False)
        run = partial(subprocess.run, command, cwd=folder, env=ONE_CORE, check=True, capture_output=True)
        if warm:
            return cpu_seconds(run, repeats=1, clock=children_seconds)
        start = children_seconds()
        run()
        return children_seconds() - start


def ours(*arguments):
    return process_seconds([sys.executable, "-m", "pybootnet", *arguments], warm=True)


def theirs(script):
    require_r("bootnet")
    return process_seconds(["Rscript", "-e", script], warm=False)


def analysis(replicates):
    options = f"--out out --overwrite --seed 1 --cores 1 --n-boots {replicates}".split()
    return Case(
        f"The command, 600 x 12, 2 x {replicates} replicates, with its report",
        "Rscript with bootnet",
        partial(ours, "analyze", "data.csv", *options),
        partial(theirs, R_SCRIPT.format(replicates=replicates)),
    )


# Start-up is a fixed cost on both sides, so the time cannot be scaled from fewer replicates.
CASES = [
    Case(
        "Start-up: pybootnet --help", "library(bootnet)", partial(ours, "--help"), partial(theirs, "library(bootnet)")
    ),
    analysis(1000),
]
