import itertools

import numpy as np
import pandas as pd
import pytest

import pybootnet as pb
from pybootnet.kernels.glasso import fit_structure
from tests.support import factor_scores, likert, recorded


def search_by_refitting_everything(R, n, edges, narrow):
    """The stepwise search without bounds: every candidate is fitted by the graphical lasso."""
    p = len(R)
    pairs = [(i, j) for j in range(p) for i in range(j)]

    def scores(graphs):
        fit = fit_structure(np.repeat(R[None], len(graphs), axis=0), graphs, tol=1e-9)
        return np.log(n) * graphs.sum(axis=(1, 2)) / 2 - n * fit.log_det

    current, considered = scores(edges[None])[0] - p / (2 * n), pairs
    while True:
        graphs = np.repeat(edges[None], len(considered), axis=0)
        for graph, (i, j) in zip(graphs, considered, strict=True):
            graph[i, j] = graph[j, i] = not graph[i, j]
        rivals = scores(graphs)
        if rivals.min() < current:
            kept = (rivals < current) | (not narrow)
            kept[rivals.argmin()] = False
            edges, current = graphs[rivals.argmin()], rivals.min()
            considered = list(itertools.compress(considered, kept)) or pairs
        elif considered == pairs:
            return edges
        else:
            considered = pairs


@pytest.mark.parametrize("consider", ["subset", "all"])
@pytest.mark.parametrize("start", ["empty", "full"])
@pytest.mark.parametrize(("n", "loading"), [(15, 0.7), (120, 0.95), (2000, 0.6)])
def test_bounds_leave_the_search_unchanged(n, loading, start, consider):
    for seed in range(3):
        R = factor_scores(n, 8, seed=seed, loading=loading).corr().to_numpy()
        first = ~np.eye(8, dtype=bool) & (start == "full")
        found = pb.ggmModSelect(R, n, start=start, considerPerStep=consider, verbose=False).graph
        np.testing.assert_array_equal(found != 0, search_by_refitting_everything(R, n, first, consider == "subset"))


def test_a_known_ring_is_recovered():
    truth = 0.35 * (np.roll(np.eye(8), 1, axis=0) + np.roll(np.eye(8), -1, axis=0))
    found = pb.ggmModSelect(np.linalg.inv(np.eye(8) - truth), 1000, verbose=False)
    np.testing.assert_allclose(found.graph, truth, atol=1e-6)


def test_the_function_gives_qgraphs_graph_and_criterion():
    answers = recorded("gaussian")
    found = pb.ggmModSelect(answers["tables"]["data"].cov(), 200, gamma=0.5, stepwise=False, verbose=False)
    np.testing.assert_allclose(found.graph, answers["search"]["graph"], atol=1e-4)
    assert found.criterion == pytest.approx(answers["search"]["criterion"], abs=1e-3)
    assert list(found.graph.index) == list(answers["tables"]["data"].columns)


def test_a_start_matrix_is_aligned_by_name_and_cut_down_with_the_nodes(items):
    start = pd.DataFrame(0, items.columns[::-1], items.columns[::-1])
    start.loc["x1", "x2"] = start.loc["x2", "x1"] = 1
    net = pb.estimateNetwork(items, "ggmModSelect", start=start, stepwise=False, verbose=False)
    assert np.count_nonzero(net.graph) == 2
    assert net.graph.loc["x1", "x2"] == pytest.approx(items.x1.corr(items.x2))
    dropped = pb.bootnet(net, 12, type="node", statistics="edge", seed=1, verbose=False).replicates
    np.testing.assert_array_equal(dropped.graphs["1"].any(axis=(1, 2)), dropped.present[:, :2].all(axis=1))


def test_the_full_start_without_steps_is_the_partial_correlation_network(items, net):
    full = pb.estimateNetwork(items, "ggmModSelect", start="full", stepwise=False, verbose=False)
    np.testing.assert_allclose(full.graph, net.graph, atol=1e-6)


@pytest.mark.parametrize(
    ("S", "options", "message"),
    [
        (likert(20, 3), {}, "estimateNetwork"),
        (np.ones((3, 3)), {}, "not positive definite"),
        (np.eye(3), {"tuning": 0.5}, "gamma"),
        (np.eye(3), {"start": np.ones((2, 2))}, "start must be a symmetric 3 x 3"),
        (np.eye(3), {"start": "emty"}, "'empty'"),
        (np.eye(3), {"gamma": 0.5, "criterion": "bic"}, "no tuning parameter"),
        (np.eye(3), {"stepwise": False, "considerPerStep": "all"}, "no effect"),
    ],
)
def test_bad_input_is_refused(S, options, message):
    with pytest.raises(pb.InputError, match=message):
        pb.ggmModSelect(S, 100, **options)
