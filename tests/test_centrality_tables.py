"""getWmat, centrality, centrality_auto and centralityTable, and the export to networkx."""

from dataclasses import replace

import networkx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pybootnet as pb
from pybootnet.results.weights import as_weights
from tests.support import recorded

pytestmark = pytest.mark.filterwarnings("ignore::pybootnet.PybootnetWarning")
# Both sides do exact arithmetic, and the recording keeps 15 digits.
ROUNDING = 1e-10
TRIANGLE = np.array([[0, 0.5, 0.2], [0.5, 0, 0.5], [0.2, 0.5, 0]])
SQUARE = np.roll(np.eye(4), 1, axis=0) + np.roll(np.eye(4), -1, axis=0)


@pytest.fixture(params=["undirected", "directed", "tied", "split"])
def case(request):
    answers = recorded("companions")["graphs"][request.param]
    return pd.DataFrame(answers["weights"], list("abcdefgh"), list("abcdefgh")), answers


def test_centrality_equals_r(case):
    graph, answers = case
    for key, alpha in {"centrality": 1, "half_alpha": 0.5}.items():
        ours = pb.centrality(graph, alpha)
        for name, values in answers[key].items():
            assert_allclose(ours[name], values, atol=ROUNDING, err_msg=name)


def test_centrality_auto_equals_r(case):
    graph, answers = case
    ours = pb.centrality_auto(graph)
    assert list(ours["node_centrality"]) == list(answers["nodes"])
    assert_allclose(ours["node_centrality"], answers["nodes"], atol=ROUNDING)
    edges = ours["edge_betweenness_centrality"]
    assert edges["edgebetweenness"].is_monotonic_decreasing
    by_pair = [table.set_index(["from", "to"])["edgebetweenness"].to_dict() for table in (edges, answers["edges"])]
    assert by_pair[0] == pytest.approx(by_pair[1])


def test_centrality_table_equals_r(case):
    graph, answers = case
    ours, theirs = pb.centralityTable(graph, communities=recorded("companions")["communities"]), answers["table"]
    assert list(ours) == list(theirs)
    for column in ("graph", "node", "measure"):
        assert list(ours[column]) == list(theirs[column])
    assert_allclose(ours["value"], theirs["value"], atol=ROUNDING)


def test_alpha_applies_to_paths():
    assert pb.centrality(TRIANGLE)["Betweenness"].tolist() == [0, 2, 0]
    assert pb.centrality(TRIANGLE, alpha=0.5)["Betweenness"].tolist() == [0, 0, 0]


def test_a_disconnected_network_warns_and_follows_each_function():
    graph = np.pad(TRIANGLE, (0, 1))
    with pytest.warns(pb.PybootnetWarning, match="not connected"):
        assert not pb.centrality(graph)["Closeness"].any()
    with pytest.warns(pb.PybootnetWarning, match="largest component"):
        assert_allclose(pb.centrality_auto(graph)["node_centrality"]["Closeness"], [1 / 6, 1 / 4, 1 / 6, np.nan])
    assert not pb.centralityTable(np.zeros((3, 3)))["value"].any()


def test_all_shortest_paths_are_listed_unless_there_are_too_many():
    found = pb.centrality(SQUARE, all_shortest_paths=True)["ShortestPaths"]
    assert found.loc["V1"].tolist() == [[], [[1, 2]], [[1, 2, 3], [1, 4, 3]], [[1, 4]]]
    layers = np.arange(60) // 2
    with pytest.raises(pb.InputError, match="limit"):
        pb.centrality(np.abs(layers[:, None] - layers) == 1, all_shortest_paths=True)


def test_posfun_decides_sizes_but_not_expected_influence():
    result = pb.centrality([[0, -0.5], [-0.5, 0]], posfun=np.square)
    assert (result["OutDegree"].iloc[0], result["OutExpectedInfluence"].iloc[0]) == (0.25, -0.5)
    with pytest.raises(pb.InputError, match="posfun"):
        pb.centrality(TRIANGLE, posfun=np.negative)


def test_r2_of_partial_correlations_is_that_of_the_regressions(net, items):
    assert_allclose(pb.centrality(net, R2=True)["R2"], 1 - 1 / np.diag(np.linalg.inv(items.corr())))
    with pytest.raises(pb.InputError, match="partial correlations"):
        pb.centrality(SQUARE, R2=True)


def test_scales_are_applied_and_labelled(net):
    raw, z, relative = (
        pb.centralityTable(net, **scale)
        for scale in ({"standardized": False}, {}, {"standardized": False, "relative": True})
    )
    assert [table.attrs["scale"] for table in (raw, z, relative)] == ["raw", "z-score", "relative"]
    strength = net.graph.abs().sum()
    for table, expected in [
        (raw, strength),
        (z, (strength - strength.mean()) / strength.std()),
        (relative, strength / strength.max()),
    ]:
        assert_allclose(table.query("measure == 'Strength'")["value"], expected)


def test_several_networks_are_named_as_in_r(net):
    two_graphs = replace(
        net, weights={"u": TRIANGLE, "d": np.triu(TRIANGLE)}, is_directed={"u": False, "d": True}, labels=list("abc")
    )
    table = pb.centralityTable(net, [TRIANGLE, SQUARE], both=two_graphs).fillna({"type": ""})
    assert list(dict.fromkeys(zip(table["graph"], table["type"], strict=True))) == [
        ("graph 1", ""), ("graph 2", "type 1"), ("graph 2", "type 2"), ("both", "u"), ("both", "d"),
    ]  # fmt: skip
    assert list(pb.getWmat(two_graphs)) == list(pb.centrality(two_graphs)) == ["u", "d"]
    with pytest.raises(pb.InputError, match="Did you mean 'standardized'"):
        pb.centralityTable(net, standardised=False)


def test_long_names_stay_whole(items):
    named = items.add_prefix("a long name, number ")
    assert list(pb.centralityTable(pb.estimateNetwork(named, "pcor"))["node"].unique()) == list(named)


def test_edges_without_a_sign_count_in_strength_but_not_in_expected_influence(net):
    unsigned = np.zeros((6, 6), bool)
    unsigned[0] = unsigned[:, 0] = True
    net.results["unsigned"] = unsigned
    nodes = pb.centrality_auto(net)["node_centrality"]
    assert_allclose(nodes["Strength"], net.graph.abs().sum())
    assert_allclose(nodes["ExpectedInfluence"], net.graph.mask(unsigned, 0).sum())


def test_weights_follow_the_flags_of_a_network_and_the_names_of_a_table(net):
    assert_allclose(pb.getWmat(replace(net, weighted=False)), np.sign(net.graph))
    assert_allclose(pb.getWmat(replace(net, signed=False)), net.graph.abs())
    weights = as_weights(net.graph.iloc[::-1])
    assert (weights.labels, weights.directed) == (net.labels, False)
    assert_allclose(weights.values, net.graph)


def test_edge_lists_become_matrices():
    named = pb.getWmat(pd.DataFrame({"from": ["a", "b", "a"], "to": ["b", "c", "b"], "weight": [0.1, -0.2, 0.3]}))
    assert list(named) == ["a", "b", "c"]
    assert_allclose(named, [[0, 0.4, 0], [0, 0, -0.2], [0, 0, 0]])
    assert_allclose(pb.getWmat([[1, 2], [2, 3], [3, 4], [4, 1]], nNodes=5, directed=False), np.pad(SQUARE, (0, 1)))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (np.ones((5, 4)), "square"),
        ("net", "not a matrix"),
        ([[0, np.nan], [1, 0]], "'V2' are missing"),
        ([[0]], "2 nodes"),
    ],
)
def test_what_is_no_weight_matrix_is_refused(given, message):
    with pytest.raises(pb.InputError, match=message):
        pb.centrality(given)


def test_networkx_gets_every_node_edge_and_direction(net):
    sparse = np.pad(TRIANGLE * [1, -1, 1] * np.c_[[1, -1, 1]], (0, 3))
    exported = replace(net, weights={"1": sparse}).to_networkx()
    assert (list(exported), exported.number_of_edges(), exported.is_directed()) == (net.labels, 3, False)
    assert_allclose(networkx.to_numpy_array(exported), sparse)
    arrows = replace(net, weights={"1": np.triu(sparse)}, is_directed={"1": True}).to_networkx()
    assert list(arrows.edges(data="weight")) == [("x1", "x2", -0.5), ("x1", "x3", 0.2), ("x2", "x3", -0.5)]
