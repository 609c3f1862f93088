"""Print how a bootstrap's time and peak memory grow, and how soon Ctrl-C stops it. All data are simulated.

Each row is an EBICglasso bootstrap with its summary, on one core, in a process of its own. Peak memory includes
Python, the libraries and the data. Words on the command line choose the rows whose name contains one of them.
"""

import json
import resource
import signal
import subprocess
import sys
import time
import warnings
from typing import NamedTuple

import numpy as np
import pandas as pd

import pybootnet as pb
from tests.support import likert

LONG = 500_000
ROWS_PER_PIECE = 20_000


class Job(NamedTuple):
    name: str
    rows: int
    columns: int
    replicates: int
    estimate: dict | None = None
    type: str = "nonparametric"
    most_megabytes: int | None = None
    continuous: bool = False


def long_job(name, estimate=None, **settings):
    return Job(f"Long table, {name}", LONG, 30, 5, estimate, most_megabytes=2000, **settings)


JOBS = [
    Job("Usual size", 2800, 25, 1000),
    Job("Ten times the replicates", 2800, 25, 10_000, most_megabytes=600),
    Job("Ten times the rows", 28_000, 25, 1000),
    Job("Long table in full", LONG, 30, 1000, most_megabytes=2000),
    long_job("case-drop", type="case"),
    long_job("node-drop", type="node"),
    long_job("parametric", type="parametric"),
    long_job("Spearman", {"corMethod": "spearman"}),
    long_job("Spearman without ties", {"corMethod": "spearman"}, continuous=True),
    long_job("rank transform", {"transform": "rank"}),
    long_job("quantile transform", {"transform": "quantile"}),
    long_job("cor_auto", {"corMethod": "cor_auto"}),
]


def table(job):
    """Six-point items with 1% gaps, made in pieces so that simulating them does not set the peak."""
    values = np.empty((job.rows, job.columns))
    for first in range(0, job.rows, ROWS_PER_PIECE):
        piece = values[first : first + ROWS_PER_PIECE]
        piece[:] = likert(*piece.shape, seed=first, factors=5, missing=0.01)
        piece += job.continuous * np.random.default_rng(first).uniform(size=piece.shape)
    return pd.DataFrame(values, copy=False)


def work(job):
    """In the child: report the job's figures, then run on until interrupted."""

    def bootstrap(network, replicates):
        return pb.bootnet(network, replicates, type=job.type, seed=1, nCores=1, verbose=False)

    def estimate(data):
        return pb.estimateNetwork(data, "EBICglasso", verbose=False, **job.estimate or {})

    warnings.simplefilter("ignore")
    signal.signal(signal.SIGINT, signal.default_int_handler)
    data = table(job)
    bootstrap(estimate(data[:1000]), 2).summary()
    network = estimate(data)
    start = time.process_time()
    bootstrap(network, job.replicates).summary()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    try:
        print(json.dumps([time.process_time() - start, peak / 1e6]), flush=True)
        bootstrap(network, 100_000)
    except KeyboardInterrupt:
        print("stopped", flush=True)


def measure(position):
    """CPU seconds, peak megabytes, and the seconds that Ctrl-C takes."""
    command = [sys.executable, "-c", f"from benchmarks.scale import JOBS, work; work(JOBS[{position}])"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
        seconds, megabytes = json.loads(child.stdout.readline())
        time.sleep(1)
        start = time.perf_counter()
        child.send_signal(signal.SIGINT)
        if child.stdout.readline() != "stopped\n":
            raise RuntimeError(f"{JOBS[position].name} did not end with a KeyboardInterrupt.")
        return seconds, megabytes, time.perf_counter() - start


def _against(value, most, text):
    return text + (" (missed)" if most is not None and value > most else "")


def main(words):
    print(
        "| Work | Table | Replicates | Time | Per replicate | Peak memory | Limit | Ctrl-C |" + "\n" + "|---" * 8 + "|"
    )
    for position, job in enumerate(JOBS):
        if words and not any(word in job.name for word in words):
            continue
        seconds, megabytes, delay = measure(position)
        cells = [
            job.name,
            f"{job.rows:,} x {job.columns}",
            f"{job.replicates:,}",
            f"{seconds:.3g} s",
            f"{seconds / job.replicates * 1e3:,.2f} ms",
            _against(megabytes, job.most_megabytes, f"{megabytes:,.0f} MB"),
            f"{job.most_megabytes:,} MB" if job.most_megabytes else "",
            _against(delay, 2, f"{delay:.2f} s"),
        ]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
