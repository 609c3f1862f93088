"""Print the table of the cases whose module or name contains one of the words."""

import importlib
import pkgutil
import sys
import warnings

from threadpoolctl import threadpool_limits

import benchmarks
from benchmarks.harness import PeerMissing


def _time(seconds):
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1e3:.3g} ms"


def main(words):
    warnings.simplefilter("ignore")
    print("| Work | Peer | Peer's time | Ours | Ratio | Target |\n|---|---|---|---|---|---|")
    for module in pkgutil.iter_modules(benchmarks.__path__):
        cases = importlib.import_module(f"benchmarks.{module.name}").CASES if module.name.startswith("time_") else ()
        for case in cases:
            if words and not any(word in f"{module.name} {case.name}" for word in words):
                continue
            try:
                # BLAS threads spin on after their work, which would count as the next run's CPU time.
                with threadpool_limits(1):
                    theirs, ours = case.theirs(), case.ours()
            except PeerMissing as reason:
                print(f"| {case.name} | {case.peer} | not run: {reason} | | | |", flush=True)
                continue
            ratio = theirs / ours
            target = "" if case.target is None else f"{case.target:g}x" + (" (missed)" if ratio < case.target else "")
            shown = f"{ratio:.0f}x" if ratio >= 10 else f"{ratio:.1f}x"
            print(f"| {case.name} | {case.peer} | {_time(theirs)} | {_time(ours)} | {shown} | {target} |", flush=True)


main(sys.argv[1:])
