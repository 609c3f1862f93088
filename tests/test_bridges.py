"""Bridge statistics, of one network and in a bootstrap."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pybootnet as pb
from tests.support import recorded
from tests.test_centrality_tables import ROUNDING

pytestmark = pytest.mark.filterwarnings("ignore::pybootnet.PybootnetWarning")
THREE = ["a", "a", "b", "b", "c", "c"]
TITLES = {
    "bridgeStrength": "Bridge Strength",
    "bridgeCloseness": "Bridge Closeness",
    "bridgeBetweenness": "Bridge Betweenness",
    "bridgeExpectedInfluence": "Bridge Expected Influence (1-step)",
}


def boot(net, **arguments):
    return pb.bootnet(net, 12, seed=1, verbose=False, **{"statistics": list(TITLES)} | arguments)


@pytest.mark.parametrize("kind", ["undirected", "directed", "tied", "split"])
@pytest.mark.parametrize(
    ("key", "arguments"), [("bridge", {}), ("bridge_of_two", {"useCommunities": ["x", "y"], "normalize": True})]
)
def test_bridge_equals_r(kind, key, arguments):
    answers = recorded("companions")["graphs"][kind]
    ours = pb.bridge(answers["weights"], recorded("companions")["communities"], **arguments)
    assert list(ours) == [*answers[key], "communities"]
    for name, values in answers[key].items():
        assert_allclose(ours[name], values, atol=ROUNDING, err_msg=name)


@pytest.mark.parametrize(
    "communities",
    [
        np.array([1.0, 1, 2, 2, 2, 3]),
        pd.Categorical([1, 1, 2, 2, 2, 3]),
        {1: ["x1", "x2"], 2: [3, 4, 5], 3: "x6"},
        {"x6": 3, "x1": 1, "x2": 1, "x3": 2, "x4": 2, "x5": 2},
        pd.Series({"x6": 3, "x1": 1, "x2": 1, "x3": 2, "x4": 2, "x5": 2}),
        [{"x1", "x2"}, {"x3", "x4", "x5"}, {"x6"}],
    ],
)
def test_every_form_of_communities_means_the_same(net, communities):
    result = pb.bridge(net, communities, useCommunities=[1, 2])
    assert result["communities"].tolist() == list("112223")
    assert_allclose(result["Bridge Strength"].iloc[:2], net.graph.iloc[:2, 2:5].abs().sum(axis=1))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "without communities"),
        ({"communities": THREE[:5]}, "5 entries for 6 nodes"),
        ({"communities": [*THREE[:5], None]}, "leaves out 'x6'"),
        ({"communities": {"a": [1, 2, 3], "b": [3, 4, 5, 6]}}, "'x3' is in two"),
        ({"communities": {"a": [0, 1, 2], "b": [3, 4, 5]}}, "at least 1"),
        ({"communities": {"a": ["x1", "xx2"]}}, "Did you mean 'x2'"),
        ({"communities": THREE, "useCommunities": "a"}, "at least 2 communities"),
        ({"communities": THREE, "useCommunities": ["a", "d"]}, "useCommunities='d'"),
        ({"communities": THREE, "bridgeArgs": {"normalise": True}}, "Did you mean 'normalize'"),
        ({"communities": THREE, "bridgeArgs": {"communities": THREE}}, "Give it once"),
        ({"statistics": "edge", "useCommunities": ["a", "b"]}, "no effect"),
    ],
)
def test_bad_communities_are_refused(net, arguments, message):
    with pytest.raises(pb.InputError, match=message):
        boot(net, **arguments)


@pytest.mark.parametrize("kind", ["nonparametric", "node"])
def test_each_replicate_has_the_bridges_of_its_own_network(net, kind):
    communities, sizes = pd.Series(THREE, net.labels), {"subNodes": [4, 5]} if kind == "node" else {}
    result = boot(net, type=kind, communities=THREE, **sizes)
    table = result.bootTable.set_index(["name", "type"]).sort_index()
    for b, replicate in enumerate(result.boots, 1):
        expected = pb.bridge(replicate, communities[replicate.labels])
        for name, title in TITLES.items():
            assert_allclose(table.loc[f"boot {b}", name]["value"], expected[title])


def test_bridge_args_are_used_and_unused_communities_leave_the_tables(net):
    given = {"communities": THREE, "useCommunities": ["a", "c"], "normalize": True}
    result = boot(net, statistics="bridgeStrength", bridgeArgs=given)
    expected = pb.bridge(net, **given)["Bridge Strength"].dropna()
    assert list(result.sampleTable["id"]) == list(result.summary()["id"]) == ["x1", "x2", "x5", "x6"]
    assert_allclose(result.sampleTable["value"], expected)
    assert json.loads(json.dumps(result.settings.bridge)) == given


def test_each_graph_of_a_network_gets_the_communities(net):
    def two_graphs(data):
        correlations = data.corr().to_numpy() - np.eye(6)
        return {"graph": {"arrows": np.triu(correlations), "lines": correlations}}

    both = pb.estimateNetwork(net.data, fun=two_graphs, directed={"arrows": True, "lines": False})
    table = (
        boot(both, statistics="bridgeInDegree", communities=THREE).sampleTable.set_index(["graph", "type"]).sort_index()
    )
    assert_allclose(
        table.loc["arrows", "bridgeInDegree"]["value"], pb.bridge(both, THREE, graph="arrows")["Bridge Indegree"]
    )
    assert_allclose(
        table.loc["lines", "bridgeStrength"]["value"], pb.bridge(both, THREE, graph="lines")["Bridge Strength"]
    )


def test_all_includes_bridges_only_with_communities(net):
    plain = ["edge", "length", "strength", "closeness", "betweenness", "distance", "expectedInfluence"]
    plain += ["rspbc", "hybrid", "eigenvector"]
    without = boot(net, statistics="all")
    assert list(without.sampleTable["type"].unique()) == plain
    assert list(boot(net, statistics="all", communities=THREE).sampleTable["type"].unique()) == [*plain, *TITLES]
    with pytest.raises(pb.InputError, match="without communities"):
        without.summary(statistics="bridgeStrength")


def test_the_plot_draws_the_measures(net):
    result = pb.bridge(net, THREE)
    drawn = result.plot().table["value"].to_numpy()
    assert np.isin(result["Bridge Strength"], drawn).all()


def test_a_negative_edge_is_no_path():
    with pytest.warns(pb.PybootnetWarning, match="NaN for 'V1'"):
        result = pb.bridge([[0, -0.5, 0], [-0.5, 0, 0.2], [0, 0.2, 0]], ["a", "b", "c"])
    assert_allclose(result["Bridge Closeness"], [np.nan, 0.2, 0.2])
    assert not result["Bridge Betweenness"].any()


def test_edges_without_a_sign_are_left_out_of_influence(net):
    unsigned = np.zeros((6, 6), bool)
    unsigned[2] = unsigned[:, 2] = True
    ours, expected = (
        pb.bridge(replace(net, results={"unsigned": unsigned}), THREE),
        pb.bridge(net.graph.mask(unsigned, 0), THREE),
    )
    for steps in (1, 2):
        assert_allclose(*(result[f"Bridge Expected Influence ({steps}-step)"] for result in (ours, expected)))
    assert_allclose(ours["Bridge Strength"], pb.bridge(net, THREE)["Bridge Strength"])

    dropped = boot(net, type="node", subNodes=4, statistics="expectedInfluence")
    dropped = replace(dropped, settings=replace(dropped.settings, unsigned=unsigned.tolist()))
    signed = [
        one.graph.drop(index="x3", errors="ignore").sum().mask(one.graph.index == "x3", 0) for one in dropped.boots
    ]
    assert_allclose(dropped.bootTable["value"], np.concatenate(signed))


def test_direction_can_be_added_but_not_ignored(net):
    assert_allclose(
        pb.bridge(net, THREE, directed=True)["Bridge Strength"], 2 * pb.bridge(net, THREE)["Bridge Strength"]
    )
    with pytest.raises(pb.InputError, match="Symmetrise"):
        pb.bridge(np.triu(net.graph), THREE, directed=False)


def test_difference_tests_find_nodes_among_the_communities_in_use(net):
    result = boot(net, communities=THREE, useCommunities=["b", "c"])
    test = pb.differenceTest(result, "x3", 4, "bridgeStrength", verbose=False)
    assert (test["id1"].item(), test["id2"].item()) == ("x3", "x4")
    with pytest.raises(pb.InputError, match="outside useCommunities"):
        pb.differenceTest(result, "x1", "x3", "bridgeStrength", verbose=False)


def test_replicates_without_a_bridge_closeness_are_counted_in_a_warning(items):
    opposed = pb.estimateNetwork(items.add(items.mean(axis=1), axis=0) * [1, 1, 1, -1, -1, -1], "cor")
    with pytest.warns(pb.PybootnetWarning, match="bridgeCloseness is NaN in 12 replicates"):
        boot(opposed, communities=list("aaabbb"))
