"""The bootstrap's behaviour, above all where R's is wrong."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pybootnet as pb
from pybootnet.statistics.intervals import attained_level
from tests.support import factor_scores, likert

pytestmark = pytest.mark.filterwarnings("ignore:.*(level has only|yet it was not stable):pybootnet.PybootnetWarning")


def boot(data, count=40, **arguments):
    return pb.bootnet(data, count, **{"seed": 1, "verbose": False} | arguments)


def edge_spread(result):
    return result.summary(statistics="edge")["sd"].mean()


def test_labels_are_only_for_display(net):
    plain, renamed = boot(net, 200, type="case"), boot(net, 200, type="case", labels=range(6))
    assert pb.corStability(renamed, verbose=False).equals(pb.corStability(plain, verbose=False))
    assert renamed.sampleTable["id"][0] == renamed.bootTable["id"][0] == "0--1"
    assert net.labels[0] == "x1"


def test_labels_that_contain_the_link_stay_apart(items):
    result = boot(items.iloc[:, :4], default="pcor", labels=["a--b", "c", "a", "b--c"])
    twins = result.summary(statistics="edge").query("id == 'a--b--c'")
    assert twins["mean"].nunique() == 2
    with pytest.raises(pb.InputError, match="several edges"):
        pb.differenceTest(result, "a--b--c", "c--a", "edge", verbose=False)
    assert len(pb.differenceTest(result, ("a--b", "c"), ("a", "b--c"), "edge", verbose=False)) == 1


def test_long_names_and_ordered_categories(items):
    names = [f"a long name, é {j}" for j in range(6)]
    ordered = items.set_axis(names, axis=1).astype(pd.CategoricalDtype([1.0, 2.0, 3.0, 4.0, 5.0, 6.0], ordered=True))
    net = pb.estimateNetwork(ordered, "pcor")
    assert list(net.graph.columns) == names
    assert_array_equal(net.graph, pb.estimateNetwork(items.astype("Int64"), "pcor").graph)


def test_an_estimator_that_seeds_numpy_does_not_repeat_its_resamples(items):
    def reseeding(data):
        np.random.seed(1)  # noqa: NPY002
        return data.corr().to_numpy() - np.eye(6)

    result = boot(items, 20, fun=reseeding)
    assert len(np.unique(result.replicates.graphs["1"][:, 0, 1])) == 20
    assert result.bootTable.equals(boot(items, 20, fun=reseeding, nCores=2).bootTable)


def test_own_estimator_with_intercepts_and_options(items):
    result = boot(items, fun=lambda data, power: {"graph": data.corr() ** power, "intercepts": data.mean()}, power=2)
    assert_allclose(result.summary(statistics="Intercept")["sample"], items.mean())
    assert result.sample.graph.loc["x1", "x2"] == pytest.approx(items.x1.corr(items.x2) ** 2)


def test_a_drawn_seed_is_stored(net):
    first = pb.bootnet(net, 10, verbose=False)
    assert first.bootTable.equals(boot(net, 10, seed=first.seed).bootTable)


def test_failed_replicates_are_redrawn_and_recorded(items):
    rare = items.assign(x6=[1] + [0] * 299)
    with pytest.warns(pb.PybootnetWarning, match=r"failed and were redrawn.*'x6'"):
        result = boot(rare, default="pcor", type="case", caseMax=0.4)
    assert len(result.boots) == 40
    assert result.failures["cause"].str.contains("'x6'").all()
    assert result.failures["nPerson"].between(180, 285).all()
    with pytest.raises(pb.EstimationError, match=r"2 resamples in a row.*'x6'"):
        boot(rare, default="pcor", maxErrors=1)
    with pytest.raises(pb.EstimationError, match="Replicate 1 failed"):
        pb.bootnet(rare, default="pcor", type="jackknife", verbose=False)


@pytest.mark.parametrize("missing", ["pairwise", "listwise"])
def test_parametric_spread_matches_nonparametric_with_gaps(missing):
    net = pb.estimateNetwork(likert(600, 5, missing=0.25), "pcor", missing=missing)
    assert edge_spread(boot(net, 300, type="parametric")) == pytest.approx(edge_spread(boot(net, 300)), rel=0.15)


def test_parametric_bootstrap_of_a_given_graph():
    graph = np.diag([0.4, 0.3], 1) + np.diag([0.4, 0.3], -1)
    result = boot(None, 200, type="parametric", graph=graph, sampleSize=500, model="GGM", default="pcor")
    summary = result.summary(statistics="edge")
    assert summary["sample"].tolist() == [0.4, 0, 0.3]
    assert_allclose(summary["mean"], summary["sample"], atol=0.01)


def test_shrinking_twice_is_flagged(items):
    with pytest.warns(pb.PybootnetWarning, match="shrinks"):
        boot(items, 5, default="EBICglasso", type="parametric")


@pytest.mark.parametrize("kind", ["nonparametric", "parametric"])
def test_principal_direction_is_chosen_once(kind):
    data = factor_scores(300, 6, seed=5).assign(x1=lambda d: -d.x1, x6=np.random.default_rng(1).normal(size=300))
    data["x5"] = data.x6 + np.random.default_rng(2).normal(size=300)
    net = pb.estimateNetwork(data, "pcor", principalDirection=True)
    summary = boot(net, 100, type=kind).summary(statistics="edge")
    assert net.graph.loc["x1", "x2"] > 0
    assert_allclose(summary["mean"], summary["sample"], atol=0.03)


def test_jackknife_reports_the_estimate_and_the_textbook_error(items):
    data = items.iloc[:30, :2]
    row = boot(data, default="cor", type="jackknife").summary(statistics="edge").iloc[0]
    left_out = np.array([data.drop(i).corr().iloc[0, 1] for i in range(30)])
    pseudo = 30 * data.corr().iloc[0, 1] - 29 * left_out
    assert row["sample"] == pytest.approx(data.corr().iloc[0, 1])
    assert row["corrected"] == pytest.approx(pseudo.mean())
    assert row["CIupper"] - row["sample"] == pytest.approx(2 * pseudo.std(ddof=1) / np.sqrt(30))
    with pytest.warns(pb.PybootnetWarning, match="jackknife is unreliable"):
        assert boot(items[:40], default="EBICglasso", type="jackknife").nBoots == 40


def test_one_number_of_nodes_means_that_size(net, capsys):
    result = boot(net, type="node", subNodes=4)
    assert {one.nNode for one in result.boots} == {4}
    pb.corStability(result)
    assert "33.3" in capsys.readouterr().out


def test_node_drop_cuts_down_a_fixed_structure(items):
    chain = np.abs(np.subtract.outer(range(6), range(6))) == 1
    stack = boot(items, default="pcor", adjacency=chain, type="node").replicates.graphs["1"]
    assert_array_equal(stack.any(axis=0), chain)


def test_alpha_applies_to_paths(items):
    triangle = np.array([[0, 0.5, 0.2], [0.5, 0, 0.5], [0.2, 0.5, 0]])
    for alpha, through_middle in [(1, 2), (0.5, 0)]:
        result = boot(items.iloc[:, :3], 2, fun=lambda data: triangle, alpha=alpha)
        assert result.summary(statistics="betweenness")["sample"].tolist() == [0, through_middle, 0]


def test_undefined_stability_is_nan_with_a_reason(items):
    with pytest.warns(pb.PybootnetWarning, match="same value everywhere"):
        assert pb.corStability(boot(items.iloc[:, :2], 200, default="pcor", type="case"), verbose=False).isna().all()
    with pytest.warns(pb.PybootnetWarning, match="not connected"):
        apart = boot(items, 200, default="pcor", threshold=0.2, type="case", statistics="closeness")
    with pytest.warns(pb.PybootnetWarning, match="closeness is not defined"):
        assert np.isnan(pb.corStability(apart, verbose=False)["closeness"])


def test_thin_levels_and_the_ceiling_are_reported(capsys):
    result = boot(factor_scores(5000, 6), 20, default="cor", type="case")
    with pytest.warns(pb.PybootnetWarning, match="Raise nBoots"):
        assert pb.corStability(result, statistics="Edge")["edge"] == 0.75
    assert "highest level tested" in capsys.readouterr().out


def test_statistics_are_computed_when_asked_for(net):
    lazy, eager = boot(net, statistics="edge"), boot(net, statistics=["CLOSENESS", "expectedinfluence"])
    assert lazy.table(["closeness", "expectedInfluence"]).equals(eager.bootTable)
    assert set(boot(net).summary()["type"]) == {"edge", "strength"}
    assert set(boot(net, statistics="all", computeCentrality=False).bootTable["type"]) == {"edge", "length"}


def test_difference_test_takes_edges_in_either_order_and_node_numbers(net):
    result = boot(net)
    forward = pb.differenceTest(result, "x1--x2", "x3--x4", "edge", verbose=False)
    assert forward.equals(pb.differenceTest(result, "x2--x1", (4, 3), "edge", verbose=False))
    assert pb.differenceTest(result, 1, 2, "expectedInfluence", verbose=False)["id2"].item() == "x2"


def test_significance_level_has_a_closed_form():
    assert attained_level(0.05, 1000) == pytest.approx(0.05)
    assert attained_level(0.05, 19) == pytest.approx(0.1)
    uniform = np.random.default_rng(0).uniform(size=(20000, 30))
    assert attained_level(0.05, 30, rule=7) == pytest.approx(2 * np.quantile(uniform, 0.025, axis=1).mean(), abs=0.002)


def test_selection_probabilities_agree_with_the_summary(items):
    result = boot(items, 100, default="EBICglasso")
    shares, summary = pb.bootInclude(result).graph, result.summary(statistics="edge")
    assert_allclose([shares.loc[row.node1, row.node2] for row in summary.itertuples()], 1 - summary["prop0"])


def test_verbose_false_is_silent(items, capfd):
    result = boot(items, 200, default="EBICglasso", type="case")
    pb.corStability(result, verbose=False)
    assert capfd.readouterr() == ("", "")


def test_printing(items):
    net = pb.estimateNetwork(items, fun=lambda data: {"graph": {"<b>": 1 - np.eye(6)}}, directed=True)
    assert "30 / 30" in repr(net)
    assert "&lt;b&gt;" in boot(net, 3)._repr_html_()
    assert "Seed" in repr(boot(net, 3))


def test_binarize_decides_column_by_column():
    data = {"rare": [0, 0, 0, 1, np.nan], "coded": [1, 1, 1, 2, 2], "scale": [1, 2, 2, 2, 3]}
    assert pb.binarize(data, verbose=False).to_dict("list") == {
        "rare": [0, 0, 0, 1],
        "coded": [0, 0, 0, 1],
        "scale": [0, 1, 1, 1],
    }
    with pytest.raises(pb.InputError, match="one value in 'floor'"):
        pb.binarize({"floor": [1, 1, 1, 2, 3]})


@pytest.mark.parametrize(("option", "simplify"), [("weighted", np.sign), ("signed", np.abs)])
def test_statistics_drop_the_size_or_the_sign_if_asked_to(items, option, simplify):
    items = items.assign(x1=-items["x1"])
    plain = boot(items, default="EBICglasso", statistics="edge")
    marked = pb.estimateNetwork(items, "EBICglasso", verbose=False, **{option: False})
    for result in (boot(marked, statistics="edge"), boot(plain.sample, statistics="edge", **{option: False})):
        assert_array_equal(result.bootTable["value"], simplify(plain.bootTable["value"]))
        influence = result.table("expectedInfluence", sample=True)["value"]
        assert_allclose(influence, simplify(plain.sample.graph).sum())


def test_a_statistic_that_varies_only_by_rounding_has_no_stability(items):
    result = boot(items, default="relimp", type="case", statistics="inStrength")
    with pytest.warns(pb.PybootnetWarning, match="inStrength is not defined"):
        assert np.isnan(pb.corStability(result, verbose=False)["inStrength"])
    assert result.summary()["mean"].isna().all()
