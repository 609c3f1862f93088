"""The network comparison test."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pybootnet as pb
from pybootnet.statistics.permutation import pvalues
from tests.support import factor_scores, recorded

# Partial correlations are exact on both sides; R rounds the edge statistics in its table to 8 decimals.
ROUNDING = 1e-8


@pytest.fixture
def groups():
    return recorded("companions")["first"].copy(), recorded("companions")["second"].copy()


def fitted(*tables, default="pcor", **options):
    return [pb.estimateNetwork(table, default, verbose=False, **options) for table in tables]


def compare(first, second, **arguments):
    return pb.NCT(first, second, **{"it": 12, "seed": 5, "verbose": False} | arguments)


def assert_equals_r(result, answers):
    for name, theirs in answers.items():
        ours = getattr(result, name.replace(".", "_"))
        if name == "einv.pvals":
            assert list(ours) == list(theirs)
            assert_array_equal(ours.iloc[:, :2], theirs.iloc[:, :2])
            ours, theirs = ours.iloc[:, 2:], theirs.iloc[:, 2:].astype(float)
        assert_allclose(ours, theirs, atol=ROUNDING, err_msg=name)


def test_every_test_equals_r(groups):
    communities = recorded("companions")["communities"][:6]
    result = compare(
        *fitted(*groups),
        test_edges=True,
        test_centrality=True,
        centrality="all",
        communities=communities,
        p_adjust_methods="BH",
    )
    assert_equals_r(result, recorded("companions")["everything"])
    assert len(result.summary()) == 2 + 15 + 8 * 6
    assert f"p = {result.nwinv_pval:.3g}" in repr(result)


def test_paired_test_of_chosen_edges_equals_r(groups):
    result = compare(*fitted(*groups), paired=True, abs=False, test_edges=True, edges=[(1, 2), ("c", "f")])
    assert_equals_r(result, recorded("companions")["paired"])
    assert result.diffcen_pval is None


def test_chosen_nodes_get_their_own_rows(groups):
    everything, some = (compare(*fitted(*groups), test_centrality=True, nodes=nodes) for nodes in ("all", ["f", 3]))
    for name in ("diffcen_real", "diffcen_pval"):
        pd.testing.assert_frame_equal(getattr(some, name), getattr(everything, name).loc[["f", "c"]])
    pd.testing.assert_frame_equal(some.diffcen_perm, everything.diffcen_perm[some.diffcen_perm.columns])


def test_nodes_are_matched_by_name(groups):
    first, second = groups
    result = compare(*fitted(first, first.iloc[:, ::-1]))
    assert (result.nwinv_real, result.nwinv_pval, result.glstrinv_pval) == (0, 1, 1)
    relabelled = fitted(first, second.add_suffix("_later"), labels=list("uvwxyz"))
    assert_array_equal(compare(*relabelled).nwinv_perm, compare(*fitted(*groups)).nwinv_perm)
    with pytest.raises(pb.InputError, match="Only one of data1 and data2 has 'a', 'z'"):
        compare(first, second.rename(columns={"a": "z"}))


def test_raw_data_and_own_estimators_take_the_same_permutations(groups):
    assert_allclose(
        compare(*groups, gamma=0.2).nwinv_perm, compare(*fitted(*groups, default="EBICglasso", tuning=0.2)).nwinv_perm
    )
    own = compare(*groups, estimator=lambda data, scale: data.corr() * scale, estimatorArgs={"scale": 2})
    assert_allclose(own.glstrinv_perm, 2 * compare(*fitted(*groups, default="cor")).glstrinv_perm)


def test_unweighted_networks_differ_by_whole_edges(groups):
    nets = fitted(*groups, default="EBICglasso")
    assert compare(*nets, weighted=False).glstrinv_sep.tolist() == [net.summary()["nEdge"].item() for net in nets]


def test_both_directions_of_a_directed_network_count(groups):
    nets = fitted(*groups, default=None, fun=lambda data: np.tril(data.corr(), -1), directed=True)
    result = compare(*nets, test_edges=True, test_centrality=True, centrality="strength")
    assert_allclose(result.glstrinv_sep, [net.graph.abs().sum().sum() for net in nets])
    assert_allclose(result.einv_perm.max(axis=(0, 1)), result.nwinv_perm)
    assert (len(result.einv_pvals), list(result.diffcen_pval)) == (30, ["outStrength", "inStrength"])


def test_workers_change_no_bit(groups):
    one, two = (compare(*groups, it=200, nCores=cores) for cores in (1, 2))
    assert_array_equal(one.glstrinv_perm, two.glstrinv_perm)


def test_a_real_difference_is_found_and_none_is_made_up():
    data = factor_scores(600, 6, seed=3)
    assert compare(data[:300], data[300:], it=99).nwinv_pval > 0.05
    assert compare(data[:300], data[300:] * [-1, 1, 1, 1, 1, 1], it=99).nwinv_pval == 0.01


def test_permutations_that_cannot_be_fitted_are_redrawn(groups):
    for data in groups:
        data["a"] = 1.0 * (data.index == 0)
    with pytest.warns(pb.PybootnetWarning, match="redrawn.*'a'"):
        result = compare(*fitted(*groups))
    assert len(result.nwinv_perm) == 12


def test_undefined_differences_are_left_out_of_their_test():
    permuted = np.array([[2, 2, 0], [np.nan, 0, 0], [0, 0, 0]])
    assert_allclose(pvalues(np.array([-1, np.nan, 1]), permuted, "bonferroni"), [1, np.nan, 0.5])
    assert pvalues(np.array([1.0]), permuted[:, :1]).item() == 2 / 3


def test_a_network_that_changes_when_pooled_is_reported(groups):
    first, second = groups
    with pytest.warns(pb.PybootnetWarning, match="differs from data[12]"):
        compare(*fitted(first, second * [1, 1, -1, 1, 1, 1], principalDirection=True))


@pytest.mark.parametrize(
    ("change", "arguments", "message"),
    [
        (lambda data: data[:100], {"paired": True}, "120 and 100 rows"),
        (lambda data: data.corr(), {}, "In data2: .*raw data"),
        (lambda data: data.assign(c=data["c"].shift()), {}, "In data2: missing values in 'c'"),
        (lambda data: data.assign(c=1), {}, "In data2: Only one value in 'c'"),
        (lambda data: data.assign(c=pd.qcut(data["c"], 3)), {}, "'c' has other categories"),
        (lambda data: data, {"edges": [(1, 2)]}, "without test_edges"),
        (lambda data: data, {"test_edges": True, "edges": [1, 2]}, "list of pairs"),
        (lambda data: data, {"nodes": "a"}, "without test_centrality"),
        (lambda data: data, {"test_centrality": True, "centrality": "strenght"}, "Did you mean 'strength'"),
        (lambda data: data, {"test_centrality": True, "centrality": "bridgeStrength"}, "without communities"),
        (lambda data: data, {"p_adjust_methods": "holm"}, "no effect on the global tests"),
        (lambda data: data, {"AND": False}, "AND has no effect"),
        (lambda data: fitted(data)[0], {"gamma": 0.1}, "gamma has no effect"),
    ],
)
def test_bad_input_is_refused(groups, change, arguments, message):
    with pytest.raises(pb.InputError, match=message):
        compare(groups[0], change(groups[1]), **arguments)


def test_networks_must_be_estimated_alike(groups):
    first, second = groups
    (net,) = fitted(first)
    assert compare(net, *fitted(second, corMethod="cor")).nwinv_real == compare(net, second).nwinv_real
    for other, message in [
        ({"default": "cor"}, "different estimators"),
        ({"corMethod": "spearman"}, "different 'corMethod'"),
    ]:
        with pytest.raises(pb.InputError, match=message):
            compare(net, *fitted(second, **other))
    with pytest.raises(pb.InputError, match="sampleSize"):
        compare(*fitted(*groups, sampleSize=100))


def test_binary_groups_keep_two_of_each_answer(groups):
    first, second = (1.0 * (data > [0] * 5 + [data["f"].nlargest(3).min()]) for data in groups)
    with pytest.warns(pb.PybootnetWarning, match="redrawn.*fewer than 2"):
        result = compare(first, second, binary_data=True, AND=False)
    assert_allclose(result.nw1, fitted(first, default="IsingFit", rule="OR")[0].graph, atol=1e-6)
    with pytest.raises(pb.InputError, match="over two values"):
        compare(*groups, binary_data=True)


def test_unordered_categories_are_matched_by_name(groups):
    def share_of_yes(data):
        return np.full((6, 6), (data["a"] == "yes").mean())

    first, second = (data.assign(a=np.where(data["a"] > 0, "yes", "no")) for data in groups)
    result = compare(first, second.assign(a=pd.Categorical(second["a"], ["yes", "no"])), estimator=share_of_yes)
    assert_allclose(
        [result.nw1.iloc[0, 1], result.nw2.iloc[0, 1]], [share_of_yes(data)[0, 1] for data in (first, second)]
    )


def test_plots_show_each_chosen_test_with_its_own_permutations(groups):
    result = compare(*fitted(*groups), test_edges=True, test_centrality=True, centrality="all")
    assert result.plot("network").axes[0].lines[0].get_xdata()[0] == result.nwinv_real
    figure = result.plot("edge", subset=["e--c"], bins=5)
    assert list(figure.table["id"]) == ["c--e"]
    edge = np.append(result.einv_perm[2, 4], result.einv_real.iloc[2, 4])
    assert_array_equal(
        [bar.get_height() for bar in figure.axes[0].patches], np.histogram(edge[:-1], 5, (0, edge.max()))[0]
    )
    assert len(result.plot("centrality", subset="strength").axes) == 6
    with pytest.raises(pb.InputError, match="test_edges=True"):
        compare(*groups).plot("edge")


@pytest.mark.parametrize("roles", [{"auxiliary_vars": "x1"}, {"network_vars": ["x1", "x2", "x3"]}])
def test_columns_that_are_not_the_nodes_in_order_are_refused(roles):
    tables = factor_scores(80, 3), factor_scores(80, 3, seed=1).iloc[:, ::-1]
    with pytest.raises(pb.InputError, match="to be its nodes"):
        compare(*fitted(*tables, corMethod="cor_mantar", missing="fiml", corArgs=roles))
