"""The scikit-learn style estimators, their tuners, and their use as `fun`."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import covariance
from sklearn.base import clone
from sklearn.utils.estimator_checks import parametrize_with_checks

import pybootnet as pb
from tests.graphical import chain, chain_data

X = chain_data(120, 6)
FRAME = pd.DataFrame(X, columns=list("abcdef"))
S = np.cov(X, rowvar=False, bias=True)
GROUPS = [X[:50], X[50:]]
GROUP_S = [np.cov(group, rowvar=False, bias=True) for group in GROUPS]


@parametrize_with_checks([pb.GraphicalLasso(), pb.GraphicalMCP(), pb.GraphicalSCAD()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_without_an_offset_the_lasso_is_scikit_learns():
    theirs = covariance.GraphicalLasso(0.1, tol=1e-10, enet_tol=1e-12).fit(X)
    # scikit-learn stops with an optimality residual just above 1e-6.
    assert_allclose(pb.GraphicalLasso(0.1, diag_offset=0).fit(X).precision_, theirs.precision_, atol=1e-5)


def test_the_diagonal_is_penalised_by_default():
    assert_allclose(np.diag(pb.GraphicalLasso(0.2).fit(X).covariance_), np.diag(S) + 0.2, atol=1e-6)


def test_no_penalty_gives_the_inverse_of_the_second_moments():
    assert_allclose(pb.GraphicalLasso(0).fit(X + 3).precision_, np.linalg.inv(S), atol=1e-6)
    assert_allclose(
        pb.GraphicalLasso(0, assume_centered=True).fit(X + 1).covariance_, (X + 1).T @ (X + 1) / 120, atol=1e-6
    )


def test_small_square_data_are_not_taken_for_a_covariance():
    small = pb.GraphicalLasso(1e-21).fit(X[:6] * 1e-10).precision_
    assert_allclose(small * 1e-20, pb.GraphicalLasso(0.1).fit(X[:6]).precision_, atol=1e-6)


@pytest.mark.parametrize("kind", [pb.GraphicalMCP, pb.GraphicalSCAD])
def test_non_convex_fits_are_definite_and_ignore_column_order(kind):
    rng = np.random.default_rng(0)
    data, order = (
        rng.standard_normal((100, 20)) * 0.1**0.5 + rng.standard_normal((100, 1)) * 0.9**0.5,
        rng.permutation(20),
    )
    precision = kind(0.05, tol=1e-8, max_iter=1000).fit(data).precision_
    assert np.linalg.eigvalsh(precision)[0] > 0
    assert_allclose(
        kind(0.05, tol=1e-8, max_iter=1000).fit(data[:, order]).precision_, precision[np.ix_(order, order)], atol=1e-5
    )


def test_frames_keep_their_names_and_labelled_weights_are_aligned():
    weights = pd.DataFrame(1.0, list("fedcba"), list("fedcba"))
    weights.loc["a", "d"] = weights.loc["d", "a"] = 0
    model = pickle.loads(pickle.dumps(pb.GraphicalLasso(5, edge_weights=weights).fit(FRAME)))
    assert list(model.feature_names_in_) == list("abcdef")
    assert np.argwhere(np.triu(model.partial_correlation_)).tolist() == [[0, 3]]
    assert not hasattr(model.fit(X), "feature_names_in_")


def test_groups_with_numbers_as_labels_are_matched_by_them():
    first, second = pd.DataFrame(X[::2]), pd.DataFrame(X[1::2])
    shuffled = second[[3, 0, 1, 2, 5, 4]]
    expected = pb.JointGraphicalLasso(5.0).fit([first, second]).precisions_
    np.testing.assert_allclose(pb.JointGraphicalLasso(5.0).fit([first, shuffled]).precisions_, expected, atol=1e-9)
    with pytest.raises(pb.InputError, match="differ in their variables or their order"):
        pb.glasso_problem([first.cov(), shuffled.cov()], 100)


@pytest.mark.parametrize(
    ("model", "data", "message"),
    [
        (pb.GraphicalLasso(-1), X, "alpha"),
        (pb.GraphicalMCP(gamma=1), X, "gamma"),
        (pb.GraphicalSCAD(a=2), X, "a must"),
        (pb.GraphicalLasso(edge_weights=np.triu(np.ones((6, 6)))), X, "symmetric"),
        (pb.GraphicalLasso(edge_weights=-np.ones((6, 6))), X, "at least 0"),
        (pb.GraphicalLasso(), FRAME.assign(c=FRAME.c.shift()), "NaN.*'c'"),
        (pb.GraphicalLasso(), FRAME.assign(d=2.0), "one value.*'d'"),
        (pb.GraphicalLasso(), FRAME.assign(e="text"), "Text.*'e'"),
        (pb.GraphicalLasso(), np.diag([1.0, 0]), "variance"),
        (pb.JointGraphicalLasso(), X, "list"),
        (pb.JointGraphicalLasso(), [X, X[:, :4]], "same variables"),
        (pb.JointGraphicalLasso(), [FRAME, FRAME.rename(columns={"a": "z"})], "'a', 'z'"),
        (pb.JointGraphicalLasso(), GROUP_S, "ns="),
        (pb.JointGraphicalMCP(gamma=0.5), GROUPS, "gamma"),
    ],
)
def test_bad_input_is_named(model, data, message):
    with pytest.raises(pb.InputError, match=message):
        model.fit(data)


@pytest.mark.parametrize(
    ("model", "data"), [(pb.GraphicalLasso(0), X[:4]), (pb.JointGraphicalLasso(0), [X[:4], X[4:8]])]
)
def test_a_problem_without_a_minimum_is_an_error(model, data):
    with pytest.raises(pb.EstimationError, match="singular"):
        model.fit(data)


@pytest.mark.parametrize(
    ("model", "data"), [(pb.GraphicalMCP(max_iter=1), X), (pb.JointGraphicalMCP(1, max_iter=1), GROUPS)]
)
def test_stopping_early_warns(model, data):
    with pytest.warns(pb.PybootnetWarning, match="did not converge.*max_iter"):
        assert not model.fit(data).info_["converged"]


def test_joint_fits_weigh_covariances_by_their_sizes_and_align_names():
    model = pb.JointGraphicalLasso(15)
    expected = clone(model).fit(GROUPS).precisions_
    assert 0 < np.count_nonzero(np.triu(expected[0], 1)) < 15
    assert_allclose(model.fit(GROUP_S, ns=[50, 70]).precisions_, expected, atol=1e-6)
    assert_allclose(model.fit([FRAME[:50], FRAME[50:][list("badcfe")]]).precisions_, expected, atol=1e-6)
    assert pickle.loads(pickle.dumps(model)).n_populations_ == 2
    with pytest.raises(pb.InputError, match="conflicts"):
        model.fit(GROUPS, ns=[50, 50])


@pytest.mark.parametrize("kind", [pb.GraphicalLasso, pb.GraphicalMCP(gamma=2), covariance.GraphicalLasso])
def test_ebic_path_scores_each_fit(kind):
    levels, expected = [0.1, 0.9, 0.3], []
    for level in levels:
        precision = (kind() if isinstance(kind, type) else clone(kind)).set_params(alpha=level).fit(X).precision_
        edges = np.count_nonzero(np.triu(precision, 1))
        expected.append(120 * ((S * precision).sum() - np.linalg.slogdet(precision)[1]) + edges * np.log(120 * 6))
    path = pb.ebic_path(X, kind, levels, gamma=0.25)
    assert_allclose(path.ebic, expected)
    assert path.best_lambda == path.best_estimator.alpha == levels[np.argmin(expected)]


def test_joint_ebic_path_finds_the_chain_from_rows_or_covariances():
    groups, levels = np.split(chain_data(900, 6), 3), [900, 90, 1]
    path = pb.joint_ebic_path(groups, pb.JointGraphicalLasso, levels)
    assert path.n_edges_union[[0, 2]].tolist() == [0, 15]
    matrices = [np.cov(group, rowvar=False, bias=True) for group in groups]
    assert_allclose(pb.joint_ebic_path(matrices, pb.JointGraphicalLasso, levels, ns=300).ebic, path.ebic, rtol=1e-7)
    assert path.best_estimator.precisions_[0][chain(6) != 0].all()


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((S, pb.GraphicalLasso, [0.1]), {}, "n="),
        ((X, pb.GraphicalLasso, []), {}, "at least one"),
        ((X, pb.GraphicalLasso, [0.1, 0]), {}, "above 0"),
        ((X, pb.JointGraphicalLasso, [0.1]), {}, "joint_ebic_path"),
        ((X, pb.GraphicalLasso, [0.1]), {"alpha": 1}, "lambdas"),
        ((X, pb.GraphicalLasso, [0.1]), {"diag_ofset": 1}, "diag_offset"),
    ],
)
def test_ebic_path_refuses(arguments, options, message):
    with pytest.raises(pb.InputError, match=message):
        pb.ebic_path(*arguments, **options)


@pytest.mark.parametrize("model", [pb.GraphicalMCP(0.15), covariance.LedoitWolf()])
@pytest.mark.parametrize("kind", ["nonparametric", "case", "node"])
def test_an_estimator_as_fun_equals_a_function_that_fits_it(model, kind):
    def by_hand(frame):
        precision = clone(model).fit(frame).precision_
        return np.eye(len(precision)) - precision / np.sqrt(np.outer(np.diag(precision), np.diag(precision)))

    ours, expected = (pb.bootnet(FRAME, 12, fun=fun, type=kind, seed=1, verbose=False) for fun in (model, by_hand))
    assert_allclose(ours.sample.graph, expected.sample.graph, atol=1e-10)
    assert_allclose(ours.replicates.graphs["1"], expected.replicates.graphs["1"], atol=1e-10)
    assert not hasattr(model, "precision_")


def test_edge_weights_follow_their_nodes_when_some_are_dropped():
    weights = np.ones((6, 6))
    weights[3, 5] = weights[5, 3] = 0
    replicates = pb.bootnet(
        FRAME, 30, fun=pb.GraphicalLasso(9, edge_weights=weights), type="node", seed=1, verbose=False
    ).replicates
    assert_array_equal(replicates.graphs["1"][:, 3, 5] != 0, replicates.present[:, [3, 5]].all(axis=1))
    assert not replicates.graphs["1"][:, :3].any()


@pytest.mark.parametrize(
    ("data", "arguments", "message"),
    [
        (FRAME, {"fun": pb.JointGraphicalLasso()}, "several populations"),
        (FRAME, {"fun": pb.GraphicalMCP}, "instance"),
        (FRAME, {"fun": pb.GraphicalMCP(), "gamma": 2}, "'gamma'"),
        (FRAME, {"fun": pb.GraphicalMCP(), "directed": True}, "undirected"),
        (FRAME, {"fun": covariance.LedoitWolf(store_precision=False)}, "precision_"),
        (FRAME.assign(c=FRAME.c.shift()), {"fun": pb.GraphicalMCP()}, "Missing values in 'c'"),
    ],
)
def test_estimate_network_refuses(data, arguments, message):
    with pytest.raises(pb.InputError, match=message):
        pb.estimateNetwork(data, **arguments)


def test_square_raw_data_with_a_large_mean_are_not_taken_for_a_covariance_matrix():
    shifted, plain = (pb.GraphicalLasso().fit(X[:6] + shift).precision_ for shift in (1e6, 0))
    assert_allclose(shifted, plain, atol=1e-6)
