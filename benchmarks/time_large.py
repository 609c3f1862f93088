"""One large graphical lasso beside R's glassoFast, and EBICglasso with many nodes. All data are simulated.

Both solvers get the same correlation matrix and penalise its diagonal. glassoFast's `thr` is chosen so that its
optimality residual is a little worse than ours.
"""

import functools
import tempfile
from pathlib import Path

import numpy as np

import pybootnet as pb
from benchmarks.bootstraps import bootstrap_case
from benchmarks.harness import Case, cpu_seconds, require_r
from pybootnet.kernels.glasso_conditions import optimality_residual
from pybootnet.kernels.linalg import outer, symmetrised
from tests.support import factor_scores, likert
from validation.r import r

ROWS = 1000
# Matrices this large cross to R as raw bytes.
GLASSO_FAST = """
    S <- matrix(readBin(path, "double", p * p), p)
    seconds <- sum(system.time(fit <- glassoFast::glassoFast(S, penalty, thr = thr))[1:2])
    writeBin(as.vector(fit$wi), path)
    seconds
"""


def sparse_scores(p):
    """Normal rows from a random graph with about four edges for each variable."""
    rng = np.random.default_rng(p)
    edges = np.triu(rng.uniform(size=(p, p)) < 4 / p, 1) * rng.uniform(0.5, 1, (p, p)) * rng.choice([-1, 1], (p, p))
    edges = edges + edges.T
    precision = edges + np.diag(0.1 + np.abs(edges).sum(axis=1))
    return np.linalg.solve(np.linalg.cholesky(precision).T, rng.standard_normal((p, ROWS))).T


@functools.lru_cache(1)
def correlations(kind, p):
    scores = sparse_scores(p) if kind == "sparse" else factor_scores(ROWS, p, factors=p // 20)
    return symmetrised(np.corrcoef(scores, rowvar=False))


def residual(S, penalty, precision):
    """The measure of optimality for both solvers, on the scale of correlations."""
    identity = np.eye(len(S))
    shifted = S + penalty * identity
    scale = outer(np.sqrt(np.diag(shifted)))
    bound = penalty * (1 - identity) / scale
    return optimality_residual(shifted / scale, bound, precision, np.linalg.inv(precision) / scale)


def glasso_fast(S, penalty, thr):
    """glassoFast's CPU time and residual."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "matrix"
        S.tofile(path)
        seconds = r(GLASSO_FAST, path=str(path), p=len(S), penalty=penalty, thr=thr)
        return float(seconds), residual(S, penalty, np.fromfile(path).reshape(S.shape))


def fit_case(kind, p, penalty):
    def fit():
        return pb.GraphicalLasso(penalty).fit(correlations(kind, p))

    def theirs():
        require_r("glassoFast")
        S, thr = correlations(kind, p), 1e-4
        ours = residual(S, penalty, fit().precision_)
        # The residual is about proportional to thr. A run that beats ours does not count.
        thr *= ours / glasso_fast(S, penalty, thr)[1]
        while (run := glasso_fast(S, penalty, thr))[1] < ours:
            thr *= 2.5
        return run[0]

    name = f"GraphicalLasso({penalty}), {p} variables, {kind}"
    return Case(name, "R glassoFast", lambda: cpu_seconds(fit, repeats=2), theirs, 2)


def many_nodes(p, replicates, r_replicates):
    data, estimate = functools.partial(likert, 4000, p, factors=p // 5), {"default": "EBICglasso"}
    counts = {"replicates": replicates, "r_replicates": r_replicates, "repeats": 1}
    return bootstrap_case(f"EBICglasso, 4000 x {p}", data, estimate, target=None, **counts)


PENALTIES = {"sparse": (0.2, 0.08), "factor-like": (0.4, 0.2)}
CASES = [
    *(fit_case(kind, p, penalty) for p in (500, 2000) for kind in PENALTIES for penalty in PENALTIES[kind]),
    many_nodes(121, 32, 4),
    many_nodes(200, 8, 2),
]
