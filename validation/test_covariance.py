"""The single-population estimators beside R's glasso, and all of them beside skein-glm and GGLasso."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pybootnet as pb
from tests.graphical import chain_data, group_covariances, violation
from validation.r import r

# Our residual is below 1e-7, and the entries of these precisions are of order 1 to 10.
ATOL = 1e-5
P = 12
WEIGHTS = np.add.outer(*[np.arange(P) % 3] * 2) / 2 + np.eye(P)
FORMS = {
    "penalised diagonal": (lambda S: pb.GraphicalLasso(0.1).fit(S).precision_, "0.1"),
    "free diagonal": (
        lambda S: pb.GraphicalLasso(0.1, diag_offset=0).fit(S).precision_,
        "0.1, penalize.diagonal = FALSE",
    ),
    "own offset": (lambda S: pb.GraphicalLasso(0.1, diag_offset=0.3).fit(S).precision_, "0.1 + diag(0.2, nrow(S))"),
    "edge weights": (
        lambda S: pb.GraphicalLasso(0.2, edge_weights=WEIGHTS).fit(S).precision_,
        "`diag<-`(0.2 * weights, 0.2)",
    ),
    "problem": (lambda S: problem(S, {"lambda1": 0.15}), "0.15, penalize.diagonal = FALSE"),
    "problem with mask and diagonal": (
        lambda S: problem(S, {"lambda1": 0.15, "lambda1_mask": WEIGHTS}, off_diagonal_l1=False),
        "0.15 * weights",
    ),
}


def problem(S, penalties, **solver_params):
    posed = pb.glasso_problem(S, 100, reg_params=penalties)
    posed.solve(solver_params=solver_params)
    return posed.solution.precision_


@pytest.fixture(params=[8, 200], ids="{} rows".format)
def S(request):
    return group_covariances(1, P, request.param, hidden=1)[0]


def assert_same(ours, theirs):
    assert_allclose(ours, theirs, atol=ATOL)
    assert_array_equal(ours == 0, theirs == 0)


@pytest.mark.r("glasso")
@pytest.mark.parametrize("form", FORMS)
def test_penalty_forms(S, form):
    fit, arguments = FORMS[form]
    assert_same(fit(S), r(f"glasso::glasso(S, {arguments}, thr = 1e-12)$wi", S=S, weights=WEIGHTS))


@pytest.mark.r("glasso")
@pytest.mark.parametrize(
    ("kind", "slope"),
    [(pb.GraphicalMCP, "pmax(0.15 - abs(K) / 3, 0)"), (pb.GraphicalSCAD, "pmin(pmax(0.555 - abs(K), 0) / 2.7, 0.15)")],
)
def test_non_convex_penalties_reach_the_limit_of_reweighted_glasso(S, kind, slope):
    code = f"""
    K <- 0 * S
    for (round in 1:150) {{
      K <- glasso::glasso(S, `diag<-`({slope}, 0.15), thr = 1e-10)$wi
      K <- (K + t(K)) / 2
    }}
    K
    """
    assert_same(kind(0.15, tol=1e-9, max_iter=2000).fit(S).precision_, r(code, S=S))


def test_default_fits_are_closer_to_optimal_than_skein_glms():
    skein, X = pytest.importorskip("skein_glm"), chain_data(500, 25)
    S = np.cov(X, rowvar=False, bias=True)[None] + 0.1 * np.eye(25)
    ours, theirs = (violation(S, side.GraphicalLasso(0.1).fit(X).precision_[None], lasso=0.1) for side in (pb, skein))
    assert ours < theirs


@pytest.mark.parametrize(
    ("K", "reg", "latent"), [(1, "GGL", False), (1, "GGL", True), (3, "GGL", False), (3, "FGL", False)]
)
def test_selected_fits_are_closer_to_optimal_than_gglassos(K, reg, latent):
    S, faults = group_covariances(K, 50, 200, hidden=2 * latent), []
    grid = {"lambda1_range": np.array([0.2, 0.1])} | ({"mu1_range": np.array([1.0, 0.5])} if latent else {})
    for side in (pb, pytest.importorskip("gglasso.problem")):
        posed = side.glasso_problem(S.squeeze(), 200, reg=reg, latent=latent)
        posed.model_selection(dict(grid))
        chosen, found = posed.reg_params, posed.solution
        low_rank = {"low_rank": found.lowrank_[None], "trace": chosen["mu1"]} if latent else {}
        penalties = {"lasso": chosen["lambda1"], "tie": chosen.get("lambda2", 0), "fused": reg == "FGL"}
        faults.append(violation(S, found.precision_.reshape(S.shape), **penalties, **low_rank))
    assert faults[0] < faults[1]
