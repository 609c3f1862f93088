"""Simulation studies at the usual six sample sizes: per repetition, with the summary."""

import numpy as np

import pybootnet as pb
from benchmarks.harness import Case, cpu_seconds, r_seconds

N_SIZES = 6


def study_case(function, default, nodes, *, repetitions, r_repetitions):
    def model():
        return {"graph": pb.genGGM(nodes, seed=1) * (4 if default == "IsingFit" else 1), "intercepts": np.zeros(nodes)}

    def ours():
        def work():
            simulate = getattr(pb, function)
            return simulate(model(), nReps=repetitions, nCores=1, default=default, seed=1, verbose=False).summary()

        return cpu_seconds(work, units=N_SIZES * repetitions, repeats=1)

    def theirs():
        setup = f"work <- function(count) summary({function}(model, nReps = count, default = '{default}')); work(1)"
        code, units = f"set.seed(1); work({r_repetitions})", N_SIZES * r_repetitions
        return r_seconds(code, packages=["bootnet"], setup=setup, units=units, model=model())

    return Case(f"{function}, {default}, {nodes} nodes", "R bootnet", ours, theirs, 10)


CASES = [
    study_case("netSimulator", "EBICglasso", 10, repetitions=100, r_repetitions=30),
    study_case("netSimulator", "EBICglasso", 25, repetitions=100, r_repetitions=15),
    study_case("netSimulator", "pcor", 10, repetitions=100, r_repetitions=30),
    study_case("netSimulator", "IsingFit", 10, repetitions=10, r_repetitions=2),
    study_case("replicationSimulator", "EBICglasso", 10, repetitions=100, r_repetitions=20),
]
