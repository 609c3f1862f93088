"""Polychoric and other correlation methods. Apart from bfi, the data are simulated.

EGAnet's C code comes from the R package, or from a build of its polychoric_matrix.c named by EGANET_LIBRARY.
"""

import os
from functools import partial

import numpy as np

import pybootnet as pb
from benchmarks.bootstraps import bootstrap_case
from benchmarks.harness import Case, bfi, cpu_seconds, r_seconds
from tests.support import factor_scores, likert

AUTO = {"default": "EBICglasso", "corMethod": "cor_auto"}
FIML = {"default": "EBICglasso", "corMethod": "cor_mantar", "missing": "fiml"}
NPN = {"default": "EBICglasso", "corMethod": "npn"}
EGANET_GAP = 99


def mixed():
    """Twelve five-point items and six continuous scores, with gaps."""
    items = likert(1000, 18, levels=5, factors=3, missing=0.01)
    return items.assign(**factor_scores(1000, 18, factors=3).iloc[:, ::3])


def our_matrix():
    values = bfi().to_numpy()
    return cpu_seconds(lambda: [pb.polychoric_correlation(values) for _ in range(50)], units=50)


def eganet_matrix():
    library = os.environ.get("EGANET_LIBRARY")
    setup = 'if (nzchar(path)) dyn.load(path); codes <- as.integer(X); package <- if (nzchar(path)) "" else "EGAnet"'
    code = """
        routine <- getNativeSymbolInfo("r_polychoric_correlation_matrix", package)
        for (i in 1:50) .Call(routine, codes, 0L, 0, nrow(X), ncol(X))
    """
    variables = {"X": np.nan_to_num(bfi().to_numpy(), nan=EGANET_GAP), "path": library or ""}
    return r_seconds(code, packages=["stats" if library else "EGAnet"], setup=setup, units=50, **variables)


def our_cor_auto():
    data = bfi()
    return cpu_seconds(lambda: [pb.cor_auto(data, verbose=False) for _ in range(10)], units=10)


def qgraph_cor_auto():
    call = "cor_auto(data, verbose = FALSE)"
    return r_seconds(f"for (i in 1:5) {call}", packages=["qgraph"], setup=call, units=5, data=bfi())


auto = partial(bootstrap_case, estimate=AUTO, target=150, repeats=1)

CASES = [
    Case("One polychoric matrix, bfi", "EGAnet's C code", our_matrix, eganet_matrix, 2),
    Case("cor_auto() with its checks, bfi", "R qgraph", our_cor_auto, qgraph_cor_auto, 10),
    auto("EBICglasso with cor_auto, bfi", bfi, r_replicates=20),
    auto("EBICglasso with cor_auto, case-drop, bfi", bfi, boot={"type": "case"}, r_replicates=20),
    auto("EBICglasso with cor_auto, 300 x 10", partial(likert, 300, 10, levels=5, missing=0.01), r_replicates=100),
    auto("EBICglasso with cor_auto, 3000 x 35", partial(likert, 3000, 35, factors=7), r_replicates=12),
    auto("EBICglasso with cor_auto, mixed 1000 x 18", mixed, r_replicates=20),
    bootstrap_case("EBICglasso with npn, bfi", lambda: bfi().dropna(), NPN, target=10, r_replicates=20),
    bootstrap_case(
        "EBICglasso with EM, 500 x 12", partial(likert, 500, 12, missing=0.05), FIML, target=10, r_replicates=20
    ),
]
