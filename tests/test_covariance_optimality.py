"""Optimality conditions of every problem on random inputs: long and wide, in any units."""

import numpy as np
import pandas as pd
import pytest

import pybootnet as pb
from pybootnet.kernels.penalties import SLOPES, penalty_slope
from tests.graphical import group_covariances, violation

pytestmark = pytest.mark.filterwarnings("error::pybootnet.PybootnetWarning")
# The solvers stop at 1e-7 for each entry. The check adds up entries over groups, and over rows for L.
CLOSE = 2e-6


@pytest.fixture(params=[(seed, n, unit) for seed in range(3) for n in (6, 80) for unit in (1e-4, 1, 1e4)], ids=str)
def case(request):
    """Covariances of 2 to 4 groups with uneven variances, a random stream, and the unit of S."""
    seed, n, unit = request.param
    rng = np.random.default_rng(seed + n)
    S = group_covariances(2 + seed, 9 + seed, n, hidden=seed, seed=seed)
    deviations = rng.uniform(0.5, 2, S.shape[:2])
    return unit * S * deviations[:, :, None] * deviations[:, None], rng, unit


def random_weights(rng, p):
    weights = rng.uniform(0.2, 1, (p, p))
    return weights + weights.T


def solved(S, penalties, **problem):
    problem = pb.glasso_problem(S, 100, reg_params=penalties, **problem)
    problem.solve()
    assert problem.solver_info["status"] == "optimal"
    return problem.solution


@pytest.mark.parametrize("latent", [False, True])
def test_single_problem(case, latent):
    S, rng, unit = case
    level, trace = unit * rng.uniform([0.02, 0.1], [0.3, 0.6])
    mask = random_weights(rng, S.shape[-1])
    found = solved(S[0], {"lambda1": level, "lambda1_mask": mask, "mu1": trace if latent else None}, latent=latent)
    low_rank = found.lowrank_[None] if latent else None
    assert violation(S[:1], found.precision_[None], lasso=level * mask, low_rank=low_rank, trace=trace) < CLOSE


@pytest.mark.parametrize("latent", [False, True])
@pytest.mark.parametrize("reg", ["GGL", "FGL"])
def test_several_groups(case, reg, latent):
    S, rng, unit = case
    (level, tie), trace = unit * rng.uniform(0.02, 0.3, 2), unit * rng.uniform(0.1, 0.6, len(S))
    found = solved(S, {"lambda1": level, "lambda2": tie, "mu1": trace if latent else None}, reg=reg, latent=latent)
    fault = violation(
        S, found.precision_, lasso=level, tie=tie, fused=reg == "FGL", low_rank=found.lowrank_, trace=trace
    )
    assert fault < CLOSE


@pytest.mark.parametrize("latent", [False, True])
def test_groups_with_different_variables(case, latent):
    S, rng, unit = case
    K, p, _ = S.shape
    own = [rng.permutation(p)[: p - 1 - k] for k in range(K)]
    cells = [np.ix_(variables, variables) for variables in own]
    G = pb.create_group_array(*pb.construct_indexer([pd.DataFrame(index=variables) for variables in own]))
    level, tie, trace = unit * rng.uniform(0.05, 0.3, 3)
    penalties = {"lambda1": level, "lambda2": tie, "mu1": trace if latent else None}
    found = solved([S[k][cells[k]] for k in range(K)], penalties, G=G, latent=latent)

    def aligned(blocks, filler):
        whole = np.tile(filler * np.eye(p), (K, 1, 1))
        for k in range(K):
            whole[k][cells[k]] = blocks[k]
        return whole

    shared = aligned([1] * K, 0).sum(axis=0)
    fault = violation(
        aligned(found.sample_covariance_, unit),
        aligned(found.precision_, 1 / unit),
        lasso=level,
        tie=tie * np.sqrt(shared) * (shared > 1),
        low_rank=aligned(found.lowrank_, 0) if latent else None,
        trace=trace,
    )
    assert fault < CLOSE


def test_graphical_lasso(case):
    S, rng, unit = case
    level, weights = unit * rng.uniform(0.02, 0.3), random_weights(rng, S.shape[-1])
    model = pb.GraphicalLasso(level, edge_weights=weights).fit(S[0])
    assert violation(S[:1] + level * np.eye(len(weights)), model.precision_[None], lasso=level * weights) < CLOSE
    np.testing.assert_allclose(model.covariance_ @ model.precision_, np.eye(len(weights)), atol=1e-10)


@pytest.mark.parametrize(("kind", "name", "shape"), [(pb.GraphicalMCP, "mcp", 3), (pb.GraphicalSCAD, "scad", 3.7)])
def test_non_convex_fits_are_stationary(case, kind, name, shape):
    S, rng, unit = case
    level = unit * rng.uniform(0.05, 0.3)
    precision = kind(level, tol=1e-7, max_iter=2000).fit(S[0]).precision_
    slopes = penalty_slope(name, precision, level, shape)
    assert violation(S[:1] + level * np.eye(len(slopes)), precision[None], lasso=slopes) < CLOSE


@pytest.mark.parametrize("concave", [False, True])
def test_joint_estimators(case, concave):
    S, rng, unit = case
    sizes, weights = rng.integers(5, 60, len(S)), random_weights(rng, S.shape[-1])
    level, offset = unit * rng.uniform(1, 6), unit * 0.05 * concave
    kind = pb.JointGraphicalMCP if concave else pb.JointGraphicalLasso
    found = np.array(kind(level, edge_weights=weights, diag_offset=offset).fit(list(S), ns=sizes).precisions_)
    tie = penalty_slope("mcp" if concave else "glasso", np.linalg.norm(found, axis=0), level * weights, 3)
    assert violation(S + offset * np.eye(len(weights)), found, tie=tie, weights=sizes) < CLOSE
    assert ((found == 0) == (found[0] == 0)).all()


@pytest.mark.parametrize("change", [{"lasso": 0.11}, {"tie": 0.04}, {"fused": False}, {"trace": 0.32}])
def test_the_check_rejects_the_solution_of_another_problem(change):
    S = group_covariances(3, 8, 80, hidden=2)
    found = solved(S, {"lambda1": 0.1, "lambda2": 0.05, "mu1": 0.3}, reg="FGL", latent=True)
    posed = {"lasso": 0.1, "tie": 0.05, "fused": True, "low_rank": found.lowrank_, "trace": 0.3}
    assert violation(S, found.precision_, **posed) < CLOSE < violation(S, found.precision_, **posed | change) / 100


PENALTIES = {
    "glasso": lambda t, level, g: level * t,
    "mcp": lambda t, level, g: np.where(t < g * level, level * t - t * t / (2 * g), g * level**2 / 2),
    "scad": lambda t, level, g: np.select(
        [t < level, t < g * level],
        [level * t, (2 * g * level * t - t * t - level**2) / (2 * g - 2)],
        level**2 * (g + 1) / 2,
    ),
    "atan": lambda t, level, g: level * (g + 2 / np.pi) * np.arctan(t / g),
    "selo": lambda t, level, g: level * np.log2(1 + t / (t + g)),
    "exp": lambda t, level, g: level * (1 - np.exp(-t / g)),
    "log": lambda t, level, g: level * np.log1p(t / g) / np.log1p(1 / g),
    "sica": lambda t, level, g: level * (g + 1) * t / (t + g),
}


@pytest.mark.parametrize("name", SLOPES)
def test_slopes_are_the_derivatives_of_their_penalties(name):
    t, step = np.linspace(0.013, 1.5, 30), 1e-6
    numerical = (PENALTIES[name](t + step, 0.2, 3.0) - PENALTIES[name](t - step, 0.2, 3.0)) / (2 * step)
    np.testing.assert_allclose(penalty_slope(name, -t, 0.2, 3.0), numerical, atol=1e-8)
