"""Stability selection, the bootstrap of precision estimators, and its edge tests."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import false_discovery_control
from sklearn import covariance
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import pybootnet as pb
from tests.graphical import chain, chain_data

X = chain_data(200, 6)
GROUPS = [X[:80], X[80:]]
PAIRS = np.triu_indices(6, 1)


class Standardising(pb.GraphicalLasso):
    def fit(self, X, y=None):
        return super().fit(X / X.std(axis=0))


class JointByClones(pb.JointGraphicalLasso):
    def fit(self, Xs, y=None):
        return super().fit(Xs)


SINGLE = [pb.GraphicalMCP(), pb.GraphicalLasso(assume_centered=True), Standardising(), covariance.GraphicalLasso(0.1)]
JOINT = [pb.JointGraphicalLasso(10), JointByClones(10)]


def refit(model, data, draw, **parameters):
    model = clone(model).set_params(**parameters)
    if isinstance(data, list):
        return np.array(model.fit([group[rows] for group, rows in zip(data, draw, strict=True)]).precisions_)
    return model.fit(data[draw[0]]).precision_


@pytest.mark.parametrize("model", SINGLE + JOINT)
def test_the_bootstrap_equals_a_loop_over_numpys_resamples(model):
    data, sizes = (GROUPS, (80, 120)) if model in JOINT else (X, (200,))
    stream = np.random.RandomState(3)
    expected = np.array([refit(model, data, [stream.choice(n, n) for n in sizes]) for _ in range(10)])
    boot = pb.GraphicalBootstrap(model, n_bootstraps=10, alpha=0.2, random_state=3).fit(data)
    assert_allclose(boot.precisions_, expected, atol=1e-6)
    assert_allclose([boot.mean_, boot.std_], [expected.mean(axis=0), expected.std(axis=0, ddof=1)], atol=1e-6)
    assert_allclose([boot.ci_lower_, boot.ci_upper_], np.percentile(expected, [10, 90], axis=0), atol=1e-6)
    assert_allclose(boot.edge_selection_probabilities_, (np.abs(expected) > 1e-6).mean(axis=0) - np.eye(6))


@pytest.mark.parametrize("model", SINGLE + JOINT)
def test_stability_selection_equals_a_loop_over_numpys_subsamples(model):
    data, sizes, name, levels = (
        (GROUPS, (80, 120), "lambda_2", [8, 25]) if model in JOINT else (X, (200,), "alpha", [0.2, 0.5])
    )
    stream = np.random.RandomState(3)
    draws = [[np.sort(stream.choice(n, n // 2, replace=False)) for n in sizes] for _ in range(10)]
    active = np.abs([[refit(model, data, draw, **{name: level}) for level in levels] for draw in draws]) > 1e-6
    selection = pb.GraphicalStabilitySelection(model, levels, n_bootstraps=10, random_state=3).fit(data)
    assert_allclose(selection.selection_probabilities_, active.mean(axis=0) - np.eye(6))
    assert selection.q_union_ == pytest.approx(active.any(axis=1)[..., *PAIRS].sum(axis=-1).mean())
    stable = np.argwhere(np.triu(active.mean(axis=0).max(axis=0).reshape(-1, 6, 6)[0], 1) >= 0.6)
    assert_array_equal(selection.stable_edges_[0] if model in JOINT else selection.stable_edges_, stable)


@pytest.mark.parametrize(("model", "data"), [(pb.GraphicalMCP(), X), (pb.JointGraphicalLasso(10), GROUPS)])
def test_workers_change_no_bit(model, data):
    one, two = (
        pb.GraphicalBootstrap(model, n_bootstraps=150, random_state=0, n_jobs=jobs).fit(data) for jobs in (1, 2)
    )
    assert_array_equal(one.precisions_, two.precisions_)
    assert_array_equal(pb.edge_pvalues(pickle.loads(pickle.dumps(one))), pb.edge_pvalues(two))


def test_tables_name_each_pair():
    frames = [pd.DataFrame(group, columns=list("abcdef")) for group in GROUPS]
    boot = pb.GraphicalBootstrap(pb.JointGraphicalLasso(10), n_bootstraps=20, random_state=0).fit(frames)
    table = boot.edge_table().set_index(["group", "node1", "node2"])
    assert len(table) == 30
    assert table.loc[(1, "b", "c"), ["mean", "pvalue"]].tolist() == [
        boot.mean_[1, 1, 2],
        pb.edge_pvalues(boot)[1, 1, 2],
    ]
    selection = pb.GraphicalStabilitySelection(pb.GraphicalLasso(), [0.9, 0.4], random_state=0).fit(X)
    stable = selection.edge_table().query("stable")
    assert stable[["node1", "node2"]].to_numpy().tolist() == [
        [f"V{i + 1}", f"V{j + 1}"] for i, j in selection.stable_edges_
    ]
    assert set(stable.best_lambda) == {0.4}


def test_the_threshold_counts_edges_selected_at_any_penalty():
    noise = np.random.default_rng(0).standard_normal((200, 15))

    def select(smallest, **options):
        grid = np.geomspace(1, smallest, 10)
        return pb.GraphicalStabilitySelection(pb.GraphicalLasso(), grid, random_state=0, **options).fit(noise)

    strict, loose = select(0.18), select(0.08)
    assert strict.mb_threshold(2) == pytest.approx(0.5 + strict.q_union_**2 / 420)
    with pytest.raises(pb.InputError, match="cannot be met"):
        loose.mb_threshold(2)
    per_lambda = loose.selection_probabilities_.sum() / 20
    assert loose.mb_threshold(2, q="per_lambda") == pytest.approx(0.5 + per_lambda**2 / 420)
    assert 0.5 < select(0.9).mb_threshold() < 0.5001
    with pytest.raises(pb.InputError, match="half-samples"):
        select(0.18, sample_fraction=0.8).mb_threshold()


def test_wald_tests_find_a_chain_that_sign_tests_cannot():
    boot = pb.GraphicalBootstrap(pb.GraphicalLasso(), random_state=0).fit(chain_data(500, 25))
    assert_array_equal(boot.fwer_threshold()["reject"], chain(25) < 0)
    tests, pairs = boot.fdr_threshold(), np.triu_indices(25, 1)
    assert_allclose(tests["adjusted_pvalues"][pairs], false_discovery_control(tests["pvalues"][pairs]))
    with pytest.warns(pb.PybootnetWarning, match="at least 12000 replicates"):
        assert not boot.fwer_threshold(pvalues="sign")["reject"].any()


def test_wald_tests_ignore_units_and_work_with_more_variables_than_rows():
    wide = chain_data(50, 60)
    plain, scaled = (
        pb.edge_pvalues(pb.GraphicalBootstrap(pb.GraphicalLasso(9), n_bootstraps=50, random_state=0).fit(wide * unit))
        for unit in (1, np.geomspace(0.01, 1, 60))
    )
    assert_allclose(plain, scaled, atol=1e-6)
    assert (plain[chain(60) == 0] < 0.05).mean() < 0.05 < 0.5 < (plain[chain(60) < 0] < 0.05).mean()


def test_sign_pvalues_count_zeros_on_both_sides():
    stack = np.tile(np.eye(3), (10, 1, 1))
    stack[:, 0, 1] = stack[:, 1, 0] = [-1] * 7 + [0, 0, 1]
    stack[:, 0, 2] = stack[:, 2, 0] = 1
    assert_allclose(pb.edge_pvalues(stack), [[1, 0.6, 0.2], [0.6, 1, 1], [0.2, 1, 1]])
    tests = pb.edge_fwer_threshold(stack, fwer=0.7, method="bonferroni")
    assert np.argwhere(tests["reject"]).tolist() == [[0, 2], [2, 0]]
    with pytest.raises(pb.InputError, match="only 'sign'"):
        pb.edge_fdr_threshold(stack, pvalues="wald")


def test_groups_are_not_mistaken_for_replicates():
    with pytest.raises(TypeError, match="groups, not replicates"):
        pb.edge_fdr_threshold(pb.JointGraphicalLasso().fit(GROUPS))
    one_group = pb.GraphicalBootstrap(pb.JointGraphicalLasso(10), n_bootstraps=20, random_state=0)
    with pytest.raises(NotFittedError):
        one_group.fdr_threshold()
    assert one_group.fit([X]).fdr_threshold()["reject"].shape == (1, 6, 6)


def test_resamples_with_a_constant_column_are_drawn_again():
    rare = np.column_stack([X, np.arange(200) == 0])
    with pytest.warns(pb.PybootnetWarning, match=r"drawn again.*only one value"):
        boot = pb.GraphicalBootstrap(pb.GraphicalLasso(diag_offset=0), n_bootstraps=20, random_state=0).fit(rare)
    assert boot.precisions_[:, -1, -1].max() < 250
    with pytest.raises(pb.EstimationError, match=r"in a row failed.*singular"):
        pb.GraphicalBootstrap(pb.GraphicalLasso(0), n_bootstraps=30, random_state=0).fit(X[:5])


@pytest.mark.parametrize(
    ("model", "data", "message"),
    [
        (pb.GraphicalBootstrap(pb.GraphicalLasso()), np.cov(X.T), "raw data"),
        (pb.GraphicalStabilitySelection(pb.JointGraphicalLasso(), [1]), [X, np.cov(X.T)], "raw data"),
        (pb.GraphicalBootstrap(pb.GraphicalLasso), X, "base_estimator"),
        (pb.GraphicalBootstrap(pb.GraphicalMCP(gamma=1)), X, "gamma"),
        (pb.GraphicalBootstrap(pb.GraphicalLasso(), n_bootstraps=1), X, "n_bootstraps"),
        (pb.GraphicalBootstrap(pb.GraphicalLasso(), n_bootstraps=10**13), X, "memory"),
        (pb.GraphicalBootstrap(pb.GraphicalLasso(), n_jobs=0), X, "n_jobs"),
        (pb.GraphicalBootstrap(pb.GraphicalLasso(), random_state=np.random.default_rng()), X, "random_state"),
        (pb.GraphicalStabilitySelection(covariance.LedoitWolf(), [1]), X, "neither alpha"),
        (pb.GraphicalStabilitySelection(pb.GraphicalLasso(), [1], threshold=0.5), X, "threshold"),
        (pb.GraphicalStabilitySelection(pb.GraphicalLasso(), [1], sample_fraction=0.001), X, "fewer than 2"),
        (pb.GraphicalStabilitySelection(pb.GraphicalLasso(), [0]), X, "lambdas"),
    ],
)
def test_bad_input_is_named(model, data, message):
    with pytest.raises(pb.InputError, match=message):
        model.fit(data)
