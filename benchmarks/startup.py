"""Wall-clock times of new processes, and two cores against one: python -m benchmarks.startup"""

import os
import subprocess
import sys
import tempfile
import time

import pybootnet as pb
from benchmarks.harness import bfi, cpu_seconds

MAIN_JOB = """
import pybootnet as pb
net = pb.estimateNetwork(pb.example_data(), "EBICglasso")
boot = pb.bootnet(net, seed=1)
boot.bootTable, boot.summary(), pb.corStability(pb.bootnet(net, type="case", seed=1))
"""


def seconds(*arguments, cold=False):
    """The least of three runs, or one run with no compiled code."""
    times = []
    for _ in range(1 if cold else 3):
        with tempfile.TemporaryDirectory() as folder:
            settings = os.environ | ({"NUMBA_CACHE_DIR": folder} if cold else {})
            start = time.perf_counter()
            subprocess.run([sys.executable, *arguments], cwd=folder, env=settings, check=True, capture_output=True)
            times.append(time.perf_counter() - start)
    return min(times)


def gain_from_two_cores(replicates, tables):
    net = pb.estimateNetwork(bfi(), "EBICglasso", verbose=False)

    def timed(cores):
        def work():
            result = pb.bootnet(net, replicates, seed=1, nCores=cores, verbose=False)
            return (result.bootTable, result.summary()) if tables else result

        return cpu_seconds(work, repeats=5, clock=time.perf_counter)

    return timed(1) / timed(2)


def main():
    analyze = "-m", "pybootnet", "analyze", "--example", "--out", "results"
    print("| Work | Measured | Target |\n|---|---|---|")
    print(f"| `import pybootnet` | {seconds('-c', 'import pybootnet'):.2f} s | 0.5 s |")
    print(f"| `pybootnet --help` | {seconds('-m', 'pybootnet', '--help'):.2f} s | 0.5 s |")
    print(f"| The main job on the example, first run | {seconds('-c', MAIN_JOB, cold=True):.1f} s | 20 s |")
    print(f"| The same, later runs | {seconds('-c', MAIN_JOB):.1f} s | |")
    print(f"| `pybootnet analyze --example` with its report, first run | {seconds(*analyze, cold=True):.1f} s | 30 s |")
    print(f"| The same, later runs | {seconds(*analyze):.1f} s | 8 s |")
    for replicates in (1000, 5000):
        gain, alone = (gain_from_two_cores(replicates, tables) for tables in (True, False))
        print(f"| Two cores against one: bfi, {replicates:,} replicates | {gain:.2f}x | 1.8x |")
        print(f"| The same, without bootTable and summary() | {alone:.2f}x | |")


if __name__ == "__main__":
    main()
