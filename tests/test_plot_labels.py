"""Labels never overlap, are never clipped, and stay text."""

import functools

import numpy as np
import pytest
from matplotlib.figure import Figure

import pybootnet as pb
from tests.figures import drawn_texts, label_faults, words
from tests.support import factor_scores

pytestmark = pytest.mark.filterwarnings("ignore::pybootnet.PybootnetWarning")
QUIET = {"seed": 1, "nCores": 1, "verbose": False}
AWKWARD = ["$a$", r"$\frac{$", "_hidden", "50% <b>", "x^2 & y"]
SIZES = {5: "Feeling tired or having little energy {}", 25: "symptom_{}", 100: "Q{}"}


@functools.cache
def results(labels):
    data = factor_scores(600, len(labels), factors=max(2, len(labels) // 5)).set_axis(labels, axis=1)
    net = pb.estimateNetwork(data, "pcor", threshold=0.1, verbose=False)
    return net, pb.bootnet(net, 20, **QUIET), pb.bootnet(net, 20, type="case", caseMax=0.5, caseN=3, **QUIET)


def halves(net):
    return np.arange(net.nNode) % 2


PLOTS = {
    "spring": lambda net, *_: net.plot(title="A title " * 20, edge_labels=True, details=True),
    "circle": lambda net, *_: net.plot(layout="circle", pie=np.linspace(0, 1, net.nNode)),
    "groups": lambda net, *_: net.plot(layout="groups", groups=np.arange(net.nNode) % 4, nodeNames=net.labels),
    "flow": lambda net, *_: pb.flow(net, 1),
    "edge intervals": lambda _, boot, __: boot.plot(plot="interval", split0=True),
    "centrality intervals": lambda _, boot, __: boot.plot(["strength", "closeness"], plot="area"),
    "edge differences": lambda _, boot, __: boot.plot("edge", plot="difference", onlyNonZero=True),
    "node differences": lambda _, boot, __: boot.plot("strength"),
    "per node": lambda *both: both[2].plot(perNode=True, title="Per node"),
    "multiverse": lambda *both: pb.multiverse(both[2]),
    "centrality": lambda net, *_: pb.centralityPlot({"one": net, "two": net.graph / 2}, include="all"),
    "bridge": lambda net, *_: pb.bridge(net, communities=halves(net)).plot(include="Bridge Strength", order="value"),
}


@pytest.mark.parametrize("plot", PLOTS)
@pytest.mark.parametrize("size", SIZES)
def test_no_label_overlaps_or_is_clipped(size, plot):
    assert label_faults(PLOTS[plot](*results(tuple(SIZES[size].format(j + 1) for j in range(size))))) == []


@pytest.mark.parametrize("plot", PLOTS)
def test_labels_are_never_read_as_mathematics(plot):
    texts = [text for text, _ in drawn_texts(PLOTS[plot](*results(tuple(AWKWARD))))]
    with_dollars = [text for text in texts if "$" in text.get_text()]
    assert any(AWKWARD[1] in text.get_text() for text in with_dollars)
    assert not any(text.get_parse_math() for text in with_dollars)


def test_a_legend_keeps_names_with_a_leading_underscore():
    assert "_hidden" in words(results(tuple(AWKWARD))[2].plot(perNode=True))


def test_the_check_notices_overlap_and_clipping():
    figure = Figure()
    for x, text in [(0.5, "one"), (0.51, "two"), (0.99, "outside")]:
        figure.text(x, 0.5, text)
    assert label_faults(figure) == ["outside", ("one", "two")]


@pytest.mark.parametrize("layout", ["spring", "circle"])
@pytest.mark.parametrize("size", [5, 40, 100])
def test_nodes_stay_apart_and_hold_their_labels(size, layout):
    weights = np.full((size, size), 0.01)
    weights[: size // 2, : size // 2] = 1
    figure = pb.qgraph(weights, layout=layout)
    boxes = [box for _, box in drawn_texts(figure)]
    discs = [path.get_extents(figure.axes[0].transData) for path in figure.axes[0].collections[-1].get_paths()]
    centres, radius = np.array([disc.min + disc.size / 2 for disc in discs]), discs[0].width / 2
    assert (np.linalg.norm(centres[:, None] - centres, axis=2) + np.diag([np.inf] * size)).min() > 2 * radius
    for box, centre in zip(boxes, centres, strict=True):
        assert np.abs(box.corners() - centre).max() < radius


def test_long_labels_move_to_a_legend():
    labels = [f"averyveryverylonglabelindeed{j}" for j in range(100)]
    figure = pb.qgraph(np.eye(100), labels=labels, layout="circle")
    assert {"7", f"7: {labels[6]}"} <= set(words(figure))
    assert label_faults(figure) == []


def test_a_network_shrinks_as_a_whole_into_a_small_axes(net):
    figure = Figure((5, 2.2))
    for ax in figure.subplots(1, 2):
        net.plot(ax=ax, groups=halves(net), nodeNames=[f"Item number {j}" for j in range(6)])
    assert label_faults(figure) == []


def test_labels_shrink_with_a_figure_that_is_made_smaller():
    net, boot, _ = results(tuple(SIZES[25].format(j + 1) for j in range(25)))
    for figure in (pb.centralityPlot(net), boot.plot("strength", legend=False), net.plot()):
        figure.set_size_inches(3.3, 2.6)
        assert label_faults(figure) == []


def test_rows_fit_into_the_users_axes():
    boot = results(tuple(SIZES[25].format(j + 1) for j in range(25)))[1]
    figure = Figure((8, 3.5), layout="constrained")
    left, right = figure.subplots(1, 2)
    boot.plot(ax=left, title="Edges")
    boot.plot("strength", ax=right)
    assert label_faults(figure) == []
    assert "300 edges" in words(figure)
    with pytest.raises(pb.InputError, match="Make ax larger"):
        boot.plot(ax=left, labels=True)
