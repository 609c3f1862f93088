import cloudpickle
import numpy as np
import pandas as pd
import pytest

import pybootnet as pb
from pybootnet.resampling.stream import RStream
from tests.support import recorded

# R's glasso stops at 1e-4, and correlations of centralities magnify that.
SOLVER = 2e-3
RING = pb.genGGM(6, seed=1)


def assert_same_table(ours, theirs, atol):
    assert list(ours.columns) == list(theirs.columns)
    assert list(ours["default"]) == list(theirs["default"])
    numeric = ours.columns.drop(["default", "errorMessage"])
    as_numbers = [table[numeric].astype("Float64").to_numpy(float, na_value=np.nan) for table in (ours, theirs)]
    np.testing.assert_allclose(*as_numbers, atol=atol)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("ring", {"Nvar": 6, "seed": 1}),
        ("wide", {"Nvar": 7, "nei": 2, "parRange": (0.2, 0.9), "constant": 1.1, "propPositive": 0.8, "seed": 2}),
        ("negative", {"Nvar": 5, "propPositive": 0.3, "seed": 2}),
    ],
)
def test_genGGM_gives_rs_network(name, arguments):
    np.testing.assert_allclose(pb.genGGM(**arguments), recorded("simulation")[name], atol=1e-12)


def test_structures():
    def degrees(**arguments):
        graph = pb.genGGM(41, seed=1, **arguments)
        assert np.array_equal(graph, graph.T)
        assert not np.diag(graph).any()
        return (graph != 0).sum(axis=0)

    rewired = degrees(nei=2, p=0.3)
    assert rewired.sum() == 4 * 41
    assert np.ptp(rewired) > 1
    assert degrees(graph="random", p=0.25).mean() == pytest.approx(10, abs=1.5)
    assert degrees(graph="scalefree").sum() == 2 * 40
    assert degrees(graph="scalefree").min() == 1
    assert sorted(degrees(graph="hub")) == [3] * 38 + [40] * 3
    assert degrees(graph="cluster", p=[0, 1]).tolist() == [0] * 20 + [20] * 21
    assert degrees(graph="cluster", p=1).tolist() == [12] * 13 + [13] * 28


@pytest.mark.parametrize(
    ("name", "arguments", "model"),
    [
        ("continuous", {}, RING),
        ("skewed", {"ordinal": True, "nLevels": 5, "skewFactor": 2, "missing": 0.2}, RING),
        ("random", {"ordinal": True, "nLevels": 3, "type": "random"}, pd.DataFrame(RING)),
        ("cut", {"ordinal": True}, {"graph": RING, "thresholds": [0, [1, -1]] * 3}),
    ],
)
def test_ggmGenerator_gives_rs_data(name, arguments, model):
    theirs = recorded("simulation")[name]
    np.testing.assert_allclose(pb.ggmGenerator(**arguments)(len(theirs), model, seed=5), theirs, atol=1e-10)


def test_intercepts_are_the_means():
    data = pb.ggmGenerator()(4000, {"graph": RING, "intercepts": range(6)}, seed=1)
    np.testing.assert_allclose(data.mean(axis=0), range(6), atol=0.06)


def test_IsingGenerator_draws_the_model():
    data = pb.IsingGenerator(responses=(-1, 1))(8000, {"graph": [[0, 0.5], [0.5, 0]], "intercepts": [0, 0]}, seed=1)
    assert set(data.ravel()) == {-1, 1}
    assert (data[:, 0] * data[:, 1]).mean() == pytest.approx(np.tanh(0.5), abs=0.03)


@pytest.mark.parametrize("coding", [(1, 2), (-1, 1)])
def test_an_estimated_ising_network_is_simulated_in_its_own_coding(coding):
    data = pb.IsingGenerator()(500, {"graph": RING * 3, "intercepts": -0.2}, seed=1)
    plain, recoded = (
        pb.estimateNetwork(one, "IsingSampler", verbose=False) for one in (data, np.where(data, *coding[::-1]))
    )
    endorsed = pb.IsingGenerator()(200, plain, seed=2)
    assert (pb.IsingGenerator()(200, recoded, seed=2) == np.where(endorsed, *coding[::-1])).all()


def test_IsingGenerator_gives_rs_data():
    data = pb.IsingGenerator(beta=2)(20, {"graph": RING, "intercepts": -0.2}, seed=5)
    np.testing.assert_array_equal(data, recorded("simulation")["binary"])


def test_an_ising_model_is_recovered():
    model = {"graph": 1.5 * (RING != 0), "intercepts": -1.5}
    table = pb.netSimulator(model, 2000, 2, default="IsingFit", seed=1).table
    assert table["sensitivity"].min() == 1
    assert table["correlation"].min() > 0.95


def test_netSimulator_gives_rs_table_and_summary():
    study = pb.netSimulator(RING, [40, 300], 3, default="EBICglasso", tuning=[0, 0.5], seed=3)
    assert_same_table(study.table, recorded("simulation")["study"], SOLVER)
    assert study.summary().to_dict("list") == recorded("simulation")["study_summary"].to_dict("list")
    assert "sensitivity" in repr(study)


def test_replicationSimulator_gives_rs_table_and_summary():
    study = pb.replicationSimulator(RING, [40, 300], 4, seed=4)
    assert_same_table(study.table, recorded("simulation")["repeated"], SOLVER)
    assert study.summary().to_dict("list") == recorded("simulation")["repeated_summary"].to_dict("list")


def test_the_usual_input_is_rs():
    assert_same_table(pb.netSimulator(nCases=200, nReps=3, seed=6).table, recorded("simulation")["usual"], SOLVER)


def test_a_function_as_input_continues_the_stream_and_failures_are_rows():
    with pytest.warns(pb.PybootnetWarning, match="2 of 4 repetitions.*too few"):
        study = pb.netSimulator(lambda: pb.genGGM(5), [4, 90], 2, default="pcor", seed=7)
    theirs = recorded("simulation")["fresh"]
    assert_same_table(study.table, theirs[study.table.columns], 1e-8)
    assert "2 that failed" in repr(study)


def test_workers_change_no_bit():
    tables = [pb.netSimulator(RING, [60, 90], 150, nCores=cores, seed=1).table for cores in (1, 3)]
    pd.testing.assert_frame_equal(*tables, check_exact=True)


@pytest.mark.parametrize(
    "options",
    [
        {"default": "EBICglasso", "corMethod": "spearman"},
        {"default": "EBICglasso", "corMethod": "cor_auto"},
        {"default": "pcor", "threshold": "sig", "principalDirection": True},
        {"default": "ggmModSelect"},
        {"default": "LoGo"},
    ],
    ids=str,
)
def test_each_table_is_fitted_as_estimateNetwork_would(options):
    tables, graphs = [], []

    def generate(n, model):
        tables.append(pb.ggmGenerator(ordinal=True)(n, model))
        return tables[-1]

    keep = {"kept": lambda estimate, truth: graphs.append(estimate) or 0}
    pb.netSimulator(RING, 200, 4, dataGenerator=generate, moreOutput=keep, seed=1, **options)
    alone = [pb.estimateNetwork(table, verbose=False, **options).graph for table in tables]
    np.testing.assert_allclose(graphs, alone, atol=1e-6)


def test_own_estimator_and_measure():
    def correlations(data, cut):
        return data.corr().where(lambda r: (r.abs() > cut) & (r < 1), 0)

    edges = {"edges": lambda estimate, truth: np.count_nonzero(estimate) / 2}
    study = pb.netSimulator(
        RING, 50, 3, dataGenerator=pb.ggmGenerator(), fun=correlations, cut=[0, 1], moreOutput=edges
    )
    assert study.summary()["edges"].tolist() == ["15 (0)", "0 (0)"]
    assert study.conditions == ["nCases", "default", "fun", "cut"]


def test_a_directed_estimate_is_compared_on_every_arc():
    arguments = {"fun": lambda data: np.tril(RING), "directed": True}
    study = pb.netSimulator(RING, 20, 1, dataGenerator=pb.ggmGenerator(), moreArgs=arguments)
    assert study.table["sensitivity"].tolist() == [0.5]


def test_an_estimated_network_serves_as_the_truth(net):
    tables = [pb.netSimulator(model, 100, 2, seed=RStream(1)).table for model in (net, net.graph)]
    pd.testing.assert_frame_equal(*tables)


def test_generators_and_results_can_be_pickled():
    generator, study = cloudpickle.loads(cloudpickle.dumps((pb.ggmGenerator(True), pb.netSimulator(RING, 50, 2))))
    assert generator == pb.ggmGenerator(True)
    assert len(study.table) == 2


@pytest.mark.parametrize(("simulate", "panels"), [("netSimulator", 3), ("replicationSimulator", 4)])
def test_plot_has_a_panel_for_each_measure(simulate, panels):
    assert len(getattr(pb, simulate)(RING, [100, 200], 3, seed=1).plot().axes) == panels


def test_nothing_fitted_is_an_error():
    with pytest.raises(pb.EstimationError, match="too few"):
        pb.netSimulator(RING, 4, 2)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pb.genGGM(5, graph="hub", p=0.2), "p has no effect"),
        (lambda: pb.genGGM(5, p=[0.1, 0.2]), "p has 2 values"),
        (lambda: pb.genGGM(5, parRange=1), "parRange"),
        (lambda: pb.ggmGenerator(nLevels=5), "ordinal=True"),
        (lambda: pb.ggmGenerator()(9, {"graph": RING, "thresholds": [0] * 6}), "ordinal=True"),
        (lambda: pb.ggmGenerator()(9, {"graph": RING, "intercepts": [0, 1]}), "2 intercepts"),
        (lambda: pb.IsingGenerator()(9, RING), "intercepts"),
        (lambda: pb.IsingGenerator(respones=(1, 2)), "responses"),
        (lambda: pb.netSimulator(5 * RING), "positive definite"),
        (lambda: pb.netSimulator(2 * np.eye(6) - RING), "diagonal"),
        (lambda: pb.netSimulator(RING[:3]), "square"),
        (lambda: pb.netSimulator([["a", "b"], ["c", "d"]]), "finite number"),
        (lambda: pb.netSimulator(tunning=0), "tuning"),
        (lambda: pb.netSimulator(tuning=[0.5, -1]), "tuning"),
        (lambda: pb.netSimulator(nCases=[]), "empty"),
        (lambda: pb.netSimulator(corArgs={"method": "spearman"}), "moreArgs"),
        (lambda: pb.netSimulator(tuning=0, moreArgs={"tuning": 1}), "once"),
        (lambda: pb.netSimulator(default="cor"), "dataGenerator"),
        (lambda: pb.netSimulator(nReps=1, moreOutput={"bias": np.allclose}), "already"),
        (lambda: pb.netSimulator(nReps=1, moreOutput=[np.subtract]), "one number"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(pb.InputError, match=message):
        call()
