"""The network plot, its layouts, and the figure that every plot returns."""

import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

import pybootnet as pb
from tests.figures import pixels, words

LABELS = list("abcd")
CHAIN = pd.DataFrame([[0, 0.5, 0, 0], [0.5, 0, -0.25, 0], [0, -0.25, 0, 0.1], [0, 0, 0.1, 0]], LABELS, LABELS)
BLUE, VERMILION = "#0072b2", "#d55e00"


def collection(figure, kind):
    return next(one for one in figure.axes[0].collections if type(one) is kind)


def test_width_and_saturation_follow_weight_and_colour_follows_sign():
    figure = pb.qgraph(CHAIN)
    table, lines = figure.table, collection(figure, LineCollection)
    assert table[["node1", "node2", "weight"]].to_numpy().tolist() == [
        ["a", "b", 0.5],
        ["b", "c", -0.25],
        ["c", "d", 0.1],
    ]
    assert list(lines.get_linewidth()) == table["width"].tolist()[::-1] == sorted(table["width"])
    assert [to_hex(colour) for colour in lines.get_colors()] == table["color"].tolist()[::-1]
    assert table["color"][0] == BLUE != table["color"][2]
    assert pb.qgraph(CHAIN, fade=False).table["color"].tolist() == [BLUE, VERMILION, BLUE]


def test_minimum_maximum_and_cut():
    plain = pb.qgraph(CHAIN).table
    assert pb.qgraph(CHAIN, minimum=0.1).table["weight"].tolist() == [0.5, -0.25]
    assert pb.qgraph(CHAIN, maximum=1).table["width"][0] == pytest.approx(plain["width"][1])
    cut = pb.qgraph(CHAIN, cut=0.25).table
    assert cut["color"][1] == VERMILION
    assert cut["width"][0] > cut["width"][1] == cut["width"][2]


def test_arrows_point_from_row_to_column_and_loops_are_drawn():
    figure = pb.qgraph([[0.3, 0.6], [0, 0]], layout=[[0, 0], [1, 0]])
    assert figure.table[["node1", "node2"]].to_numpy().tolist() == [["V1", "V2"], ["V1", "V1"]]
    tip, *wings = collection(figure, PolyCollection).get_paths()[-1].vertices[:3]
    assert all(0 < wing[0] < tip[0] for wing in wings)
    assert len(pb.qgraph([[0.3, 0.6], [0, 0]], diag=False).table) == len(pb.qgraph([[1, 0.6], [0.6, 1]]).table) == 1


def test_opposite_arrows_do_not_cover_each_other():
    figure = pb.qgraph([[0, 0.6], [-0.6, 0]], layout=[[0, 0], [1, 0]])
    one, other = (line[len(line) // 2, 1] for line in collection(figure, LineCollection).get_segments())
    assert one * other < 0
    assert abs(one - other) > figure.table["width"].max()


@pytest.mark.parametrize(
    "groups",
    [
        ["u", "u", "v", "v"],
        {"u": ["a", "b"], "v": [3, 4]},
        {"a": "u", "b": "u", "c": "v", "d": "v"},
        pd.Series(["v", "v", "u", "u"], LABELS[::-1]),
    ],
)
def test_groups_in_each_form(groups):
    figure = pb.qgraph(CHAIN, groups=groups, color=["red", "blue"])
    assert figure.nodes["color"].tolist() == ["#ff0000ff"] * 2 + ["#0000ffff"] * 2
    assert {"u", "v"} <= set(words(figure))


def test_node_names_are_listed_under_their_groups():
    figure = pb.qgraph(CHAIN, groups={"u": ["b"]}, nodeNames=["Ant", "Bee", "Cat", "Dog"])
    assert words(figure)[4:] == ["u", "b: Bee", "Other", "a: Ant", "c: Cat", "d: Dog"]


def test_a_pie_is_matched_by_label_and_fills_clockwise_from_the_top():
    figure = pb.qgraph(CHAIN, pie=pd.Series([0.25, 0, np.nan, 0], LABELS[::-1]))
    rings, slices = figure.axes[0].collections[1:3]
    (wedge,), ring = slices.get_paths(), rings.get_paths()[3].get_extents()
    np.testing.assert_allclose(wedge.get_extents().get_points(), [ring.min + ring.size / 2, ring.max], atol=1e-6)


def test_edge_labels_give_the_weights():
    assert {"0.50", "\N{MINUS SIGN}0.25", "0.10"} <= set(words(pb.qgraph(CHAIN, edge_labels=True)))
    with pytest.warns(pb.PybootnetWarning, match="no room for a label"):
        pb.qgraph(np.ones((40, 40)), layout="circle", edge_labels=True)


def test_the_spring_layout_keeps_clusters_together():
    cluster = np.arange(18) % 3
    together = cluster[:, None] == cluster
    points = pb.averageLayout(np.where(together, 0.3, 0.01)).to_numpy()
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    assert distances[together].mean() < distances[~together].mean() / 2


def test_an_average_layout_matches_nodes_by_label_and_is_drawn_as_given():
    turned = 3 * CHAIN.iloc[::-1, ::-1]
    layout = pb.averageLayout(CHAIN, [turned])
    pd.testing.assert_frame_equal(layout, pb.averageLayout(CHAIN))
    pd.testing.assert_frame_equal(pb.qgraph(turned, layout=layout).nodes.loc[LABELS, ["x", "y"]], layout)
    with pytest.raises(pb.InputError, match="'d' are not in all"):
        pb.averageLayout(CHAIN, CHAIN.iloc[:3, :3])


def test_nodes_on_one_spot_are_moved_apart():
    with pytest.warns(pb.PybootnetWarning, match="moved apart"):
        nodes = pb.qgraph(CHAIN, layout=[[0, 0], [0, 0], [1, 1], [1, 0]]).nodes
    assert np.hypot(*(nodes.loc["a", ["x", "y"]] - nodes.loc["b", ["x", "y"]])) >= 0.2


def test_flow_orders_nodes_by_steps_and_puts_the_unreachable_last():
    assert pb.flow(CHAIN, "b").nodes["x"].rank(method="dense").tolist() == [2, 1, 2, 3]
    assert pb.flow(CHAIN, "d", minimum=0.2).nodes["x"].rank(method="dense").tolist() == [2, 2, 2, 1]
    assert pb.flow(CHAIN, "a", horizontal=False).nodes["y"].is_monotonic_decreasing


def test_the_inclusion_network_is_black_on_a_scale_up_to_one(net):
    included = pb.bootInclude(pb.bootnet(net, 5, seed=1, verbose=False))
    assert set(included.plot().table["color"]) == {"#000000"}
    included.weights = {name: shares / 2 for name, shares in included.weights.items()}
    assert "#000000" not in set(included.plot().table["color"])


def test_edges_without_a_sign_are_grey(net):
    net.results["unsigned"] = np.zeros((6, 6), bool)
    net.results["unsigned"][[0, 1], [1, 0]] = True
    colours = net.plot(fade=False).table.set_index(["node1", "node2"])["color"]
    assert colours[colours == "#808080"].index.tolist() == [("x1", "x2")]


def test_an_empty_network_is_drawn():
    figure = pb.qgraph(np.zeros((3, 3)))
    assert figure.table.empty
    assert words(figure) == ["V1", "V2", "V3"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"layuot": "circle"}, "'layuot'.*Did you mean 'layout'"),
        ({"onlyNonZero": True}, "'onlyNonZero' is not an option of the network plot"),
        ({"layout": "groups"}, "needs groups"),
        ({"layout": np.zeros((4, 3))}, "x and y for each node"),
        ({"layout": "circle", "repulsion": 0.5}, "repulsion has no effect"),
        ({"asize": 2}, "asize has no effect"),
        ({"pieColor": "red"}, "pieColor has no effect"),
        ({"edge_color": "red", "posCol": "blue"}, "posCol has no effect"),
        ({"groups": {"u": ["a", "z"]}}, "'z' in groups"),
        ({"groups": {"u": ["a"], "v": [1]}}, "'a' in two groups"),
        ({"color": "reddish"}, "'reddish' in color"),
        ({"labels": ["a"]}, "labels has 1 entries"),
        ({"pie": [0, 0, 0, 2]}, "pie for 'd'"),
        ({"pie": {"a": 0.5}}, "pie has no entry for 'b'"),
        ({"legend": True}, "needs groups or nodeNames"),
        ({"ax": Figure()}, "ax must be one matplotlib Axes"),
    ],
)
def test_refusals(arguments, message):
    with pytest.raises(pb.InputError, match=message):
        pb.qgraph(CHAIN, **arguments)


def test_the_picture_is_the_same_in_threads_and_after_pickling(net):
    def draw(_):
        return pixels(net.plot(groups=[1, 1, 1, 2, 2, 2], title="$1 and $2"))

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(draw, range(4))) == {draw(None)}
    assert pixels(pickle.loads(pickle.dumps(net.plot()))) == pixels(net.plot())


def test_ax_is_drawn_in_and_its_figure_returned(net):
    figure = Figure()
    assert net.plot(ax=figure.subfigures(1, 2)[1].subplots()) is figure
    assert len(figure.table) == 15


def test_a_pdf_has_no_type_3_font(tmp_path):
    pb.qgraph(CHAIN).savefig(tmp_path / "network.pdf")
    content = (tmp_path / "network.pdf").read_bytes()
    assert b"/CIDFontType2" in content
    assert b"/Type3" not in content


def test_a_figure_displays_itself_and_only_show_involves_pyplot():
    script = """if True:
        import sys, warnings, matplotlib, pybootnet
        matplotlib.use("agg")
        figure = pybootnet.qgraph([[0, 1], [1, 0]])
        assert figure._repr_png_().startswith(b"\\x89PNG") and "matplotlib.pyplot" not in sys.modules
        figure.show()
        assert sys.modules["matplotlib.pyplot"].gcf() is figure
    """
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
