"""The solver, judged by the optimality conditions and not by its own report."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from pybootnet.kernels import glasso
from pybootnet.kernels.glasso import fit_structure, graphical_lasso
from tests.support import factor_scores


def correlations(n, p, seed=0, **model):
    return factor_scores(n, p, seed=seed, **model).corr().to_numpy()


def assert_optimal(S, penalty, fit):
    precision, penalty = fit.precision[0], np.where(np.eye(len(S)), 0, penalty)
    assert fit.converged[0]
    assert np.linalg.eigvalsh(precision)[0] > 0
    assert_array_equal(precision, precision.T)
    gap, slack = np.linalg.inv(precision) - S, 1.1e-7 * S[0, 0]
    assert (np.abs(gap) <= penalty + slack).all()
    edges = precision != 0
    assert_allclose(gap[edges], penalty[edges] * np.sign(precision[edges]), atol=slack, rtol=0)
    assert fit.log_det[0] == pytest.approx(np.linalg.slogdet(precision)[1])


@pytest.fixture(params=["lanes", "single"])
def solver(request, monkeypatch):
    if request.param == "single":
        monkeypatch.setattr(glasso, "LARGEST_IN_LANES", 0)


@pytest.mark.usefixtures("solver")
class TestOptimality:
    @pytest.mark.parametrize(("n", "p"), [(200, 2), (200, 13), (12, 30)])
    @pytest.mark.parametrize("level", [0.02, 0.2, 1.0])
    @pytest.mark.parametrize("units", [1e-4, 1, 1e4])
    def test_any_shape_and_units(self, n, p, level, units):
        S = correlations(n, p) * units
        assert_optimal(S, level * units, graphical_lasso(S[None], level * units))

    @pytest.mark.parametrize("rho", [0.9, 0.99, 0.999])
    @pytest.mark.parametrize("level", [0.002, 0.05, 0.5])
    def test_highly_correlated_items(self, rho, level):
        rng = np.random.default_rng(0)
        S = np.corrcoef(np.sqrt(rho) * rng.normal(size=100) + np.sqrt(1 - rho) * rng.normal(size=(20, 100)))
        S = (S + S.T) / 2
        assert_optimal(S, level, graphical_lasso(S[None], level))

    def test_elementwise_penalties_and_forced_zeros(self):
        upper = np.triu(np.random.default_rng(1).choice([0, 0.05, 0.3, np.inf], (12, 12)), 1)
        S, penalty = correlations(150, 12), upper + upper.T
        fit = graphical_lasso(S[None], penalty)
        assert_optimal(S, penalty, fit)
        assert not fit.precision[0][np.isinf(penalty)].any()

    def test_warm_start(self):
        S = correlations(40, 15)
        near = graphical_lasso(S[None], 0.3)
        assert_optimal(S, 0.05, graphical_lasso(S[None], 0.05, start=(near.precision, near.covariance)))

    def test_full_structure_is_the_inverse(self):
        S = correlations(100, 8)
        assert_allclose(fit_structure(S[None], np.ones((8, 8), bool)).precision[0], np.linalg.inv(S), atol=1e-6)

    def test_a_problem_without_solution_is_reported(self):
        assert not graphical_lasso(correlations(5, 10)[None], 0.0).converged[0]


def test_large_matrix():
    S = correlations(100, 150, factors=10)
    assert_optimal(S, 0.25, graphical_lasso(S[None], 0.25))


def test_a_result_does_not_depend_on_the_rest_of_the_stack():
    stack = np.array([correlations(60, 9, seed) for seed in range(11)])
    levels = np.geomspace(0.01, 0.5, 11)[:, None, None]
    together = graphical_lasso(stack, levels).precision
    for b in (0, 4, 10):
        assert_array_equal(graphical_lasso(stack[b : b + 1], levels[b]).precision[0], together[b])
