"""Screening the penalty path must not change which penalty wins."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pybootnet as pb
from pybootnet.kernels.ebic import cost_per_edge, penalty_path, select_by_ebic
from pybootnet.kernels.ebic_screen import ebic_floors
from tests.support import likert

SHAPES = {
    "few rows": (60, 10, {}),
    "many rows": (3000, 14, {"factors": 3}),
    "one strong factor": (800, 9, {"factors": 1, "loading": 0.9}),
    "noise": (100, 6, {"loading": 0.1}),
    "two nodes": (100, 2, {}),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("variant", ["plain", "bic", "cut", "weights", "short grid"])
def test_screening_finds_the_winner_of_the_whole_path(shape, variant):
    n, p, model = SHAPES[shape]
    values, rng = likert(n, p, seed=3, **model).to_numpy(), np.random.default_rng(0)
    R = np.array([np.corrcoef(values[rng.integers(0, n, n)].T) for _ in range(20)])
    R, sizes = (R + R.swapaxes(1, 2)) / 2, np.full(20, float(n))
    levels = penalty_path(R, 7 if variant == "short grid" else 100, 0.01)
    weights = np.broadcast_to(np.abs(np.subtract.outer(range(p), range(p))) != 2, R.shape).astype(float)
    options = {"cut": {"cut": np.log(p) / np.sqrt(sizes)}, "weights": {"weights": weights}}.get(variant, {})
    problem = R, sizes, levels, 0 if variant == "bic" else 0.5
    screened, whole = select_by_ebic(*problem, **options), select_by_ebic(*problem, score_all=True, **options)
    assert screened.solved.all()
    assert_array_equal(screened.index, whole.index)
    assert_array_equal(screened.precision, whole.precision)


@pytest.mark.parametrize(("n", "p"), [(80, 17), (3000, 10), (20_000, 21)])
def test_floors_hold_for_items_that_are_nearly_copies(n, p):
    values, rng = likert(n, p, factors=1, loading=0.95).to_numpy(), np.random.default_rng(0)
    R = np.array([np.corrcoef(values[rng.integers(0, n, n)].T) for _ in range(32)])
    R, sizes = (R + R.swapaxes(1, 2)) / 2, np.full(32, float(n))
    levels = penalty_path(R, 100, 0.01)
    floors = ebic_floors(R, np.ones_like(R), levels, sizes, cost_per_edge(sizes, p, 0.5), np.zeros(32))
    exact, kept = select_by_ebic(R, sizes, levels, 0.5, score_all=True).ebic, np.isfinite(floors)
    assert kept.any()
    assert (floors[kept] <= exact[kept]).all()


def test_from_a_matrix_equals_from_data(items):
    net = pb.estimateNetwork(items, "glasso", verbose=False)
    results = pb.EBICglasso(items.cov(), 300, returnAllResults=True, verbose=False)
    assert_allclose(results["optnet"], net.graph, atol=1e-6)
    assert list(results["optnet"].index) == net.labels
    assert results["lambda"][results["ebic"].argmin()] == pytest.approx(net.results["optlambda"])
    assert net.results["residual"] <= 1e-7


def test_uncorrelated_columns_give_an_empty_network():
    design = np.array([[a, b, c] for a in (0, 1) for b in (0, 1) for c in (0, 1)] * 5)
    net = pb.estimateNetwork(design, "EBICglasso", verbose=False)
    assert not net.graph.to_numpy().any()
    assert pb.bootnet(net, 20, seed=1, verbose=False).nBoots == 20
