"""Matrices beyond the lanes: the sparse inverse, blocks of components, and the search of the EBIC's path."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import block_diag

from pybootnet.kernels import ebic
from pybootnet.kernels.glasso import graphical_lasso
from pybootnet.kernels.linalg import symmetrised
from pybootnet.kernels.sparse_inverse import invert
from tests.support import likert
from tests.test_ebic import SHAPES
from tests.test_glasso import assert_optimal, correlations


def random_precision(p, degree):
    rng = np.random.default_rng(0)
    edges = np.triu(rng.uniform(size=(p, p)) < degree / p, 1) * rng.normal(size=(p, p))
    return edges + edges.T + np.diag(0.1 + np.abs(edges + edges.T).sum(axis=1))


@pytest.mark.parametrize(("p", "degree"), [(5, 3), (300, 0), (300, 2), (400, 6), (200, 100)])
def test_inverse_at_any_density(p, degree):
    precision = random_precision(p, degree)
    inverse, log_det = invert(precision)
    assert_allclose(inverse, np.linalg.inv(precision), atol=1e-12)
    assert_array_equal(inverse, inverse.T)
    assert log_det == pytest.approx(np.linalg.slogdet(precision)[1])


@pytest.mark.parametrize("pick", [np.argmin, np.argmax])
def test_an_indefinite_matrix_has_no_inverse(pick):
    precision = random_precision(300, 3)
    j = pick(np.count_nonzero(precision, axis=1))
    precision[j, j] = -1
    inverse, log_det = invert(precision)
    assert np.isnan(inverse).all()
    assert np.isnan(log_det)


@pytest.mark.parametrize("warm", [False, True])
def test_shuffled_components_of_many_sizes_and_units(warm):
    sizes = [1] * 9 + [2] * 30 + [7, 20, 270]
    S = block_diag(*(correlations(200, size, seed, factors=1 + size // 10) for seed, size in enumerate(sizes)))
    rng = np.random.default_rng(0)
    order, units = rng.permutation(len(S)), np.append(1.3, rng.uniform(0.8, 1.3, len(S) - 1))
    S = symmetrised((S + 0.02)[np.ix_(order, order)] / 1.02 * np.outer(units, units))
    near = graphical_lasso(S[None], 0.03 if warm else 2.0)
    fit = graphical_lasso(S[None], 0.2, start=(near.precision, near.covariance) if warm else None)
    assert_optimal(S, 0.2, fit)
    assert_allclose(fit.covariance[0], np.linalg.inv(fit.precision[0]), atol=1e-10)


def test_a_large_result_does_not_depend_on_the_rest_of_the_stack():
    stack = np.array([correlations(200, 140, seed, factors=14) for seed in range(3)])
    assert_array_equal(graphical_lasso(stack, 0.15).precision[2], graphical_lasso(stack[2:], 0.15).precision[0])


def resampled_problems(n, p, model, count, penalties=100):
    values, rng = likert(n, p, seed=3, **model).to_numpy(), np.random.default_rng(0)
    R = symmetrised(np.array([np.corrcoef(values[rng.integers(0, n, n)].T) for _ in range(count)]))
    return R, np.full(count, float(n)), ebic.penalty_path(R, penalties, 0.01), 0.5


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("variant", ["plain", "cut", "short grid"])
def test_the_search_finds_the_winner_of_the_whole_path(shape, variant, monkeypatch):
    problems = resampled_problems(*SHAPES[shape], 4, 30 if variant == "short grid" else 100)
    cut = np.full(4, 0.1) if variant == "cut" else None
    whole = ebic.select_by_ebic(*problems, cut=cut, score_all=True)
    monkeypatch.setattr(ebic, "LARGEST_SCREENED", 0)
    searched = ebic.select_by_ebic(*problems, cut=cut)
    assert searched.solved.all()
    assert_array_equal(searched.index, whole.index)
    assert_allclose(searched.precision, whole.precision, atol=1e-5)


@pytest.mark.parametrize("p", [125, 155])
def test_replicates_with_many_nodes_solve_only_some_penalties(p):
    problems = resampled_problems(1500, p, {"factors": p // 5}, 1)
    quick, whole = ebic.select_by_ebic(*problems), ebic.select_by_ebic(*problems, score_all=True)
    assert_array_equal(quick.index, whole.index)
    assert np.isfinite(whole.ebic).all()
    assert np.isfinite(quick.ebic).sum() < 50
