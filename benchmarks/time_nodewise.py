"""Ising and mixed bootstraps, and the Ising sampler. Apart from bfi, the data are simulated."""

from functools import partial

import numpy as np

import pybootnet as pb
from benchmarks.bootstraps import bootstrap_case
from benchmarks.harness import Case, bfi, cpu_seconds, r_seconds
from tests.discrete_data import MIXED_TYPES, binary, mixed
from tests.support import likert

ISING_FIT, MGM = {"default": "IsingFit"}, {"default": "mgm", "type": MIXED_TYPES}
ITEMS, MIXED = partial(binary, 1000, 10), partial(mixed, 1200)
RING = 0.8 * (np.roll(np.eye(20), 1, 0) + np.roll(np.eye(20), 1, 1))
case = partial(bootstrap_case, replicates=100, repeats=2, target=10)


def bfi_cut():
    return (bfi().dropna() >= 4).astype(float)


def unregularised(method, r_replicates):
    estimate = {"default": "IsingSampler", "method": method}
    return case(f"IsingSampler {method}, 1000 x 10", ITEMS, estimate, r_replicates=r_replicates)


def sampling(method):
    def ours():
        return cpu_seconds(lambda: pb.IsingSampler(2000, RING, -0.8, method=method, seed=1))

    def theirs():
        code = "IsingSampler(2000, graph, rep(-0.8, 20), method = method)"
        return r_seconds(code, packages=["IsingSampler"], graph=RING, method=method)

    return Case(f"Ising rows by {method}, 2000 x 20", "R IsingSampler", ours, theirs, 10)


CASES = [
    case("IsingFit, bfi cut at 4", bfi_cut, ISING_FIT, target=50, r_replicates=8),
    case("IsingFit, 350 x 10", partial(binary, 350, 10), ISING_FIT, target=50, replicates=500, r_replicates=80),
    case("IsingFit parametric, 1000 x 10", ITEMS, ISING_FIT, {"type": "parametric"}, r_replicates=20),
    case("mgm, mixed 1200 x 7", MIXED, MGM, target=50, r_replicates=4),
    case("mgm, Gaussian 400 x 15", partial(likert, 400, 15, factors=3), {"default": "mgm"}, target=50, r_replicates=5),
    case("mgm cross-validated, 1200 x 7", MIXED, MGM | {"criterion": "CV"}, replicates=10, r_replicates=3),
    unregularised("uni", 100),
    unregularised("pl", 2),
    unregularised("bi", 10),
    unregularised("ll", 100),
    case("piecewiseIsing, 1000 x 10", ITEMS, {"default": "piecewiseIsing", "cutoff": 2}, r_replicates=10),
    sampling("MH"),
    sampling("CFTP"),
]
