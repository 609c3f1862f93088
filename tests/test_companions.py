"""Communities, predictability and goldbricker."""

import random

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pybootnet as pb
from tests.support import factor_scores, likert, recorded

pytestmark = pytest.mark.filterwarnings("ignore::pybootnet.PybootnetWarning")


def blocks(between):
    """Three cliques of four, in mixed order, and an isolated node."""
    member = np.arange(12) % 3
    return np.pad(np.where(member[:, None] == member, 0.3, between) * (1 - np.eye(12)), (0, 1))


@pytest.mark.parametrize("between", [0, 0.02, -0.02])
@pytest.mark.parametrize("detect", [pb.walktrap, lambda graph: pb.spinglass(graph, seed=1)])
def test_planted_communities_are_found(detect, between):
    found = detect(blocks(between))
    assert found.membership.tolist() == [1, 2, 3] * 4 + [4]
    assert found.groups["2"] == ["V2", "V5", "V8", "V11"]
    assert_allclose(found.modularity, 0.9 / (0.9 + 8 * abs(between)) - 1 / 3)
    assert_allclose(pb.bridge(blocks(between), found)["Bridge Strength"].iloc[:12], 8 * abs(between))


def test_negative_edges_part_nodes_in_spinglass():
    assert pb.spinglass(blocks(-0.6), seed=1).membership.tolist() == [1, 2, 3] * 4 + [4]


def test_a_network_without_edges_has_a_community_for_each_node():
    for detect in (pb.walktrap, pb.spinglass):
        assert detect(np.zeros((3, 3))).membership.tolist() == [1, 2, 3]


def test_spinglass_repeats_from_its_stored_seed_and_leaves_other_random_numbers_alone():
    ring, before = np.roll(np.eye(20), 1, axis=0), random.getstate()
    first = pb.spinglass(ring)
    assert pb.spinglass(ring, seed=first.seed).groups == first.groups
    assert len({tuple(pb.spinglass(ring, seed=seed).membership) for seed in range(4)}) > 1
    assert random.getstate() == before


def test_gaussian_predictability_is_that_of_the_networks_regressions(net, items):
    assert_allclose(pb.predictability(net), 1 - 1 / np.diag(np.linalg.inv(items.corr())))
    sparse = pb.estimateNetwork(items, "EBICglasso", verbose=False)
    precision, scores = sparse.results["optwi"], (items - items.mean()) / items.std()
    residuals = scores @ (precision / np.diag(precision))
    assert_allclose(pb.predictability(sparse, details=True), np.c_[residuals.std(), 1 - residuals.var()], atol=1e-5)


@pytest.mark.parametrize("coding", [(0, 1), (-1, 1), (1, 2)])
def test_ising_predictability_is_the_accuracy_in_any_coding(coding):
    answers = 1.0 * (likert(400, 5, seed=2, loading=0.8) > 3)
    plain = pb.estimateNetwork(answers, "IsingFit", verbose=False)
    accuracy = ((answers @ plain.graph + plain.intercepts > 0) == answers).mean()
    net = pb.estimateNetwork(answers * np.ptp(coding) + coding[0], "IsingFit", verbose=False)
    guess = np.maximum(answers.mean(), 1 - answers.mean())
    assert_allclose(pb.predictability(net), accuracy)
    assert_allclose(pb.predictability(net, details=True), np.c_[accuracy, (accuracy - guess) / (1 - guess), guess])


def test_mixed_predictability_equals_r():
    answers = recorded("companions")["mixed"]
    net = pb.estimateNetwork(answers["data"], "mgm", type=list(answers["type"]), verbose=False)
    theirs = answers["errors"].set_index("Variable")
    # glmnet stops early, which moves an R2 in the fourth decimal.
    pd.testing.assert_frame_equal(pb.predictability(net, details=True), theirs, atol=1e-3)
    assert_allclose(pb.predictability(net), theirs["R2"].fillna(theirs["CC"]), atol=1e-3)


def test_predictability_refuses_what_predicts_nothing(net, items):
    with pytest.raises(pb.InputError, match="default='cor'"):
        pb.predictability(pb.estimateNetwork(items, "cor"))
    with pytest.raises(pb.InputError, match="R2=True"):
        pb.predictability(net.graph)


def test_goldbricker_equals_r():
    answers = recorded("companions")
    ours = pb.goldbricker(answers["first"], threshold=0.6, corMin=0.4)
    assert_allclose(ours.proportion_matrix, answers["goldbricker"]["shares"])
    assert list(ours.suggested_reductions.index) == list(answers["goldbricker"]["pairs"])


@pytest.mark.parametrize("method", ["hittner2003", "pearson1898", "williams1959", "meng1992", "zou2007"])
def test_goldbricker_finds_a_planted_twin_and_ignores_blank_rows(method):
    data = factor_scores(500, 8, seed=1, loading=0.55)
    data["twin"] = data["x3"] + 0.1 * np.random.RandomState(2).standard_normal(500)
    found = pb.goldbricker(data, method=method)
    assert found.pairs == [("twin", "x3")]
    assert "twin & x3" in repr(found)
    assert_allclose(pb.goldbricker(data.reindex(range(2000)), method=method).proportion_matrix, found.proportion_matrix)


def test_goldbricker_may_find_nothing_and_needs_three_columns(items):
    assert pb.goldbricker(items, corMin=0.99).suggested_reductions.empty
    with pytest.raises(pb.InputError, match="3 columns"):
        pb.goldbricker(items.iloc[:, :2])
