"""Plots of bootstraps, centralities, simulations and model selection show the numbers that they should."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import pybootnet as pb
from pybootnet.plots.centrality import plot_bridge
from pybootnet.plots.simulation import plot_simulation
from tests.figures import label_faults, words
from tests.support import factor_scores, likert

QUIET = {"seed": 1, "nCores": 1, "verbose": False}


@pytest.fixture(scope="module")
def sparse():
    return pb.estimateNetwork(likert(300, 6, seed=1), "pcor", threshold=0.1, verbose=False)


@pytest.fixture(scope="module")
def boot(sparse):
    return pb.bootnet(sparse, 60, **QUIET)


@pytest.fixture(scope="module")
def case(sparse):
    return pb.bootnet(sparse, 60, type="case", statistics=["edge", "strength", "expectedInfluence"], **QUIET)


def top_down(ax):
    return [label.get_text() for label in ax.get_yticklabels()][::-1]


@pytest.mark.parametrize(
    ("arguments", "columns"),
    [
        ({}, ["mean", "q2.5", "q97.5"]),
        ({"CIstyle": "SE"}, ["mean", "CIlower", "CIupper"]),
        ({"split0": True}, ["mean_non0", "q2.5_non0", "q97.5_non0"]),
    ],
)
def test_intervals_are_the_summarys(boot, arguments, columns):
    figure = boot.plot(plot="interval", **arguments)
    expected = boot.summary(statistics="edge").set_index("id").loc[top_down(figure.axes[0])]
    np.testing.assert_array_equal(figure.table[["mean", "lower", "upper"]], expected[columns])
    bars = np.array(figure.axes[0].collections[1].get_segments())
    np.testing.assert_array_equal(bars[::-1, :, 0], expected[columns[1:]])
    assert expected["sample"].is_monotonic_decreasing


def test_order_and_subset(boot):
    assert boot.plot(order="mean", decreasing=False).table["mean"].is_monotonic_increasing
    assert boot.plot(order="id", decreasing=False, subset=["x6--x5", "x1"]).table["id"].tolist() == [
        *(f"x1--x{j}" for j in range(2, 7)),
        "x5--x6",
    ]


def test_shares_of_zeros_are_listed_beside_their_rows(boot):
    figure = boot.plot(prop0=True, labels=False)
    assert top_down(figure.axes[0].child_axes[0]) == [f"{share:.2f}" for share in figure.table["prop0"]]
    assert top_down(figure.axes[0]) == []


def test_the_line_plot_draws_each_replicate(boot):
    with pytest.warns(pb.PybootnetWarning, match="biased"):
        ax = boot.plot("strength", plot="line").axes[0]
    values = boot.table("strength").pivot(index="name", columns="id", values="value")
    np.testing.assert_array_equal(ax.collections[1].get_segments()[2][::-1, 0], values.loc["boot 3", top_down(ax)])


def test_the_jackknife_is_drawn_around_the_estimate(items):
    result = pb.bootnet(items[:40], default="pcor", type="jackknife", **QUIET)
    table = result.plot().table.set_index("id")
    expected = result.summary(statistics="edge").set_index("id").loc[table.index]
    np.testing.assert_array_equal(table[["sample", "lower", "upper"]], expected[["sample", "CIlower", "CIupper"]])
    for arguments in [{"split0": True}, {"CIstyle": "quantiles"}, {"plot": "difference"}]:
        with pytest.raises(pb.InputError, match=next(iter(arguments))):
            result.plot(**arguments)


def test_differences_use_type_7_quantiles_and_are_dark_where_significant(boot, capsys):
    figure = boot.plot("edge", plot="difference", onlyNonZero=True, alpha=0.1)
    assert "about 0.13" in capsys.readouterr().err
    table, ax = figure.table, figure.axes[0]
    values = boot.table("edge").pivot(index="name", columns="id", values="value")
    bounds = np.quantile(values[table["id2"]].to_numpy() - values[table["id1"]].to_numpy(), [0.05, 0.95], axis=0)
    np.testing.assert_allclose(table[["lower", "upper"]].T, bounds, atol=1e-12)
    assert table["significant"].tolist() == (bounds.prod(axis=0) > 0).tolist()
    assert table["significant"].nunique() == 2

    row = {text.get_text(): text.get_position()[1] for text in ax.texts if not text.get_rotation()}
    assert set(row) == set(boot.sampleTable.query("type == 'edge' and value != 0")["id"])
    cells = np.column_stack([table["id1"].map(row), table["id2"].map(row)])
    for points in (cells, cells[:, ::-1]):
        assert ax.patches[0].get_path().contains_points(points).tolist() == table["significant"].tolist()


def test_edge_differences_of_an_unweighted_bootstrap():
    boot = pb.bootnet(likert(300, 6, seed=1), 40, "EBICglasso", weighted=False, **QUIET)
    table = boot.plot("edge", plot="difference").table
    assert len(table) == 15 * 14 // 2
    signs = boot.table("edge").pivot(index="name", columns="id", values="value")
    assert set(np.unique(signs)) == {-1, 0, 1}
    differences = signs[table["id2"]].to_numpy() - signs[table["id1"]].to_numpy()
    np.testing.assert_allclose(table["upper"], np.quantile(differences, 0.975, axis=0))


def test_centralities_default_to_differences_with_their_values(boot, sparse):
    figure = boot.plot("Strength", subset=["x1", "x2", "x4"], verbose=False)
    assert len(figure.table) == 3
    assert f"{sparse.graph['x4'].abs().sum():.2f}" in words(figure)


def test_stability_is_the_summarys(case):
    figure = case.plot("all", subsetRange=(100, 50))
    expected = case.summary(statistics="strength").query("nPerson >= 150")
    assert list(figure.table["type"].unique()) == ["strength", "expectedInfluence"]
    drawn = np.column_stack([expected["nPerson"] / 3, expected["mean"]])
    np.testing.assert_allclose(figure.axes[0].lines[0].get_xydata(), drawn)
    np.testing.assert_array_equal(figure.table["lower"][: len(expected)], expected["q2.5"])
    assert figure.axes[0].xaxis_inverted()
    assert label_faults(figure) == []


def test_per_node_starts_at_the_sample(case, sparse):
    table = case.plot(perNode=True, subset="x2").table
    assert set(table["id"]) == {"x2"}
    assert table.query("percent == 100")["mean"].item() == pytest.approx(sparse.graph["x2"].abs().sum())


def test_node_dropping(net):
    result = pb.bootnet(net, 30, type="node", **QUIET)
    figure = result.plot(plot="interval")
    assert "Sampled nodes" in words(figure)
    np.testing.assert_allclose(figure.table["percent"], figure.table["nNode"] / 0.06)
    table = pb.multiverse(result).table
    assert table["sampled"].is_monotonic_decreasing
    last = result.boots[int(table["replicate"].iloc[-1]) - 1]
    assert table.iloc[-1, 2:].dropna().tolist() == [last.graph.iloc[0, 1]]


def test_an_empty_network_is_drawn_or_said_to_have_nothing_to_draw(items):
    empty = pb.estimateNetwork(items, "pcor", threshold=0.99, verbose=False)
    boot, case = (pb.bootnet(empty, 10, type=kind, **QUIET) for kind in ("nonparametric", "case"))
    assert not boot.plot().table["upper"].any()
    assert not boot.plot("strength").table["significant"].any()
    with pytest.raises(pb.InputError, match=r"nothing to draw.*onlyNonZero"):
        boot.plot("edge", plot="difference", onlyNonZero=True)
    with pytest.raises(pb.InputError, match=r"nothing to draw.*same value"):
        case.plot()


@pytest.mark.parametrize(
    ("kind", "arguments", "message"),
    [
        ("boot", {"statistcs": "closeness"}, "'statistcs'.*Did you mean 'statistics'"),
        ("boot", {"onlyNonZero": True}, "'onlyNonZero' is not an option of the area plot"),
        ("boot", {"perNode": True}, "'perNode' is not an option"),
        ("boot", {"statistics": ["edge", "strength"]}, "mixes"),
        ("boot", {"statistics": "strength", "onlyNonZero": True}, "onlyNonZero applies to"),
        ("boot", {"statistics": "strength", "split0": True}, "'split0' is not an option of the difference plot"),
        ("boot", {"statistics": ["strength", "closeness"], "ax": Figure().subplots()}, "ax holds one panel"),
        ("boot", {"statistics": ["strength", "closeness"], "panels": False}, "panels=False"),
        ("boot", {"subset": "x9"}, "'x9' in subset"),
        ("boot", {"prop0_cex": 2}, "prop0_cex has no effect"),
        ("case", {"plot": "difference"}, "needs a nonparametric"),
        ("case", {"plot": "line"}, "plot='line' does not apply"),
        ("case", {"order": "sample"}, "'order' is not an option of the stability plot"),
        ("case", {"subset": "x1"}, "only with perNode"),
        ("case", {"subsetRange": (5, 0)}, "subsetRange"),
    ],
)
def test_refusals(kind, arguments, message, request):
    with pytest.raises(pb.InputError, match=message):
        request.getfixturevalue(kind).plot(**arguments)


def test_centrality_plot_shows_raw_values_in_order(net):
    ax = pb.centralityPlot(net, orderBy="Strength").axes[0]
    strength = net.graph.abs().sum().sort_values(ascending=False)
    assert top_down(ax) == list(strength.index)
    np.testing.assert_allclose(ax.lines[0].get_xdata()[::-1], strength)
    assert ax.get_xlim()[0] <= 0


def test_centrality_plot_keeps_negative_values_and_names_its_scale(net):
    assert pb.centralityPlot(-net.graph, include="ExpectedInfluence").axes[0].get_xlim()[0] < -0.5
    figure = pb.centralityPlot(men=net, women=net.graph.iloc[::-1, ::-1], scale="z-scores")
    assert {"men", "women", "Strength (z-score)"} <= set(words(figure))
    np.testing.assert_allclose(*(line.get_xdata() for line in figure.axes[0].lines[:2]))


def test_centrality_plot_refusals(net):
    for arguments, message in [
        ({"includ": ["Strength"]}, "Did you mean 'include'"),
        ({"include": "Strenght"}, "Did you mean 'Strength'"),
        ({"include": "OutStrength"}, "no measure that this kind"),
        ({"orderBy": "size"}, "orderBy='size'"),
    ]:
        with pytest.raises(pb.InputError, match=message):
            pb.centralityPlot(net, **arguments)


def test_the_bridge_plot_orders_scales_and_colours():
    frame = pd.DataFrame({"Bridge Strength": [2, 1, 3, np.nan], "communities": list("uvuv")}, list("cabd"))
    assert top_down(plot_bridge(frame).axes[0]) == list("cab")
    assert top_down(plot_bridge(frame, order="alphabetical", plotNA=True).axes[0]) == list("abcd")
    figure = plot_bridge(frame, order="value", zscore=True, color=True)
    assert top_down(figure.axes[0]) == list("bca")
    assert figure.table["value"].tolist() == [0, -1, 1]
    assert {"u", "v"} <= set(words(figure))


def test_a_bridge_result_is_coloured_by_its_communities():
    weights = np.diag([0.1, 0.2, 0.3], 1) + np.diag([0.1, 0.2, 0.3], -1)
    figure = pb.bridge(weights, communities=["$u$", "_v", "$u$", "_v"]).plot(color=True, include="Bridge Strength")
    assert {"$u$", "_v"} <= set(words(figure))
    first, second = (line for line in figure.axes[0].lines if line.get_linestyle() == "None")
    assert first.get_color() != second.get_color()
    np.testing.assert_allclose(first.get_xdata(), [np.nan, 0.5, np.nan, 0.1])
    np.testing.assert_allclose(second.get_xdata(), [0.3, np.nan, 0.3, np.nan])


@pytest.mark.parametrize("values", [[0, 0, 0], [0.3, 0.1 + 0.2, 0.3], [0.3, 0.3 + 1e-13, 0.3]])
def test_values_that_differ_by_rounding_alone_are_drawn_as_equal(values):
    frame = pd.DataFrame({"Bridge Strength": values}, list("abc"))
    assert plot_bridge(frame, zscore=True).table["value"].tolist() == [0, 0, 0]
    weights = np.zeros((3, 3))
    weights[np.triu_indices(3, 1)] = values
    for figure in (plot_bridge(frame), *(pb.centralityPlot(weights + weights.T, scale=s) for s in ("raw", "raw0"))):
        low, high = figure.axes[0].get_xlim()
        assert low < 0 < 0.3 < high


def test_simulation_boxes_keep_conditions_apart_and_cut_nothing_off():
    table = pd.MultiIndex.from_product([[500, 50], ["$a$", "b"], [1, 2, 3]], names=["nCases", "default", "rep"])
    table = table.to_frame(index=False).assign(correlation=np.linspace(-0.1, 1, 12), sensitivity=1, specificity=0)
    figure = plot_simulation(table, "netSimulator", yvar="correlation", xvar="factor(nCases)")
    ax = figure.axes[0]
    medians = [line.get_ydata()[0] for line in ax.lines if line.get_solid_capstyle() == "butt"]
    np.testing.assert_allclose(medians, [0.6, 0, 0.9, 0.3], atol=1e-12)
    assert ax.get_ylim()[0] < -0.1
    assert {"default = $a$", "50", "500"} <= set(words(figure))
    faceted = plot_simulation(table, "netSimulator", yfacet="default")
    assert len(faceted.axes) == 6
    assert label_faults(faceted) == []
    with pytest.raises(pb.InputError, match="Did you mean 'correlation'"):
        plot_simulation(table, "netSimulator", yvar="corelation")


@pytest.mark.parametrize("simulator", ["netSimulator", "replicationSimulator"])
def test_both_simulators_plot(simulator, net):
    figure = getattr(pb, simulator)(net, nCases=[100, 200], nReps=3, default="pcor", **QUIET).plot()
    assert len(figure.table) == 6 * len(figure.axes)
    assert label_faults(figure) == []


def test_stability_paths_mark_the_stable_edges():
    selection = pb.GraphicalStabilitySelection(pb.GraphicalLasso(), [0.3, 0.6], n_bootstraps=10, random_state=0)
    with pytest.raises(pb.InputError, match="fitted"):
        pb.plot_stability_paths(selection)
    figure = pb.plot_stability_paths(selection.fit(factor_scores(200, 6).to_numpy()))
    stable = figure.table.query("stable")[["node1", "node2"]].drop_duplicates().astype(int)
    np.testing.assert_array_equal(stable, selection.stable_edges_)
    drawn = np.array(figure.axes[0].collections[1].get_segments())[:, :, 1]
    np.testing.assert_array_equal(drawn, selection.selection_probabilities_[:, *selection.stable_edges_.T].T)
    assert label_faults(figure) == []


def test_the_ebic_path_marks_the_choice(items, net):
    network = pb.estimateNetwork(items, "EBICglasso", verbose=False)
    figure = pb.plot_ebic(network)
    assert figure.axes[0].lines[1].get_xdata().item() == network.results["optlambda"]
    assert label_faults(figure) == []
    path = pb.ebic_path(items, pb.GraphicalLasso, [0.5, 0.1, 0.01])
    assert pb.plot_ebic(path).table.query("chosen")["lambda"].item() == path.best_lambda
    with pytest.raises(pb.InputError, match="needs an EBICglasso network"):
        pb.plot_ebic(net)


def test_the_ebic_grid_marks_the_choice(items):
    problem = pb.glasso_problem(np.array([items[:150].corr(), items[150:].corr()]), 150)
    problem.model_selection({"lambda1_range": [0.5, 0.1, 0.01], "lambda2_range": [0.1, 0.01]}, gamma=0.5)
    figure = pb.plot_ebic(problem, gamma=0.5)
    cells, mark = figure.axes[0].collections[0].get_array(), figure.axes[0].lines[0].get_xydata()[0].astype(int)
    np.testing.assert_array_equal(cells, problem.modelselect_stats["BIC"][0.5][::-1, ::-1])
    assert cells[mark[1], mark[0]] == cells.min()
    assert label_faults(figure) == []
