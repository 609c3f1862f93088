import cloudpickle
import numpy as np
import pandas as pd
import pytest

import pybootnet as pb
from pybootnet.kernels.path_model import fit_path_models, score_tests
from tests.series import diary, layout, true_model
from tests.support import recorded

# R's graphicalVAR and its glasso stop at 1e-4; lavaan is closer.
SOLVER = {"graphicalVAR": 3e-4, "SVAR_lavaan": 1e-5}
QUICK = {"graphicalVAR": {"nLambda": 8}, "SVAR_lavaan": {}}
STEPS = np.abs(np.subtract.outer(range(4), range(4)))
both = pytest.mark.parametrize("default", list(QUICK))
pytestmark = pytest.mark.filterwarnings("ignore:.*equally well")


def fit(data, default="graphicalVAR", **options):
    quick = {} if "lambda_kappa" in options else QUICK[default]
    return pb.estimateNetwork(data, default, verbose=False, **(layout(4) | quick | options))


def assert_same_graphs(ours, theirs, atol=1e-8):
    for name in ("contemporaneous", "temporal"):
        np.testing.assert_allclose(ours[name], theirs[name], atol=atol)
        np.testing.assert_array_equal(np.asarray(ours[name]) == 0, np.asarray(theirs[name]) == 0)


@pytest.fixture
def answers():
    return recorded("time_series")


@pytest.fixture
def data():
    return diary(400, 4, people=2, missing=0.01)


def test_occasions_are_paired_as_in_r(answers):
    net = fit(answers["data"])
    design = net.bound_estimator.data.values
    np.testing.assert_allclose(design[: len(answers["lagged"])], answers["lagged"], atol=1e-12)
    assert (net.nPerson, net.results["sampleSize"]) == (230, len(answers["lagged"]))


@pytest.mark.parametrize(
    ("default", "name", "options"),
    [
        ("graphicalVAR", "usual", {}),
        ("graphicalVAR", "bic", {"tuning": 0, "lambda_min_kappa": 0.1, "lambda_min_beta": 0.01}),
        ("graphicalVAR", "raw", {"scale": False, "centerWithin": False}),
        ("graphicalVAR", "penalized", {"likelihood": "penalized"}),
        ("graphicalVAR", "free_loops", {"penalize_diagonal": False}),
        ("graphicalVAR", "weighted", {"regularize_mat_beta": np.triu(STEPS > 0), "regularize_mat_kappa": STEPS != 1}),
        ("graphicalVAR", "fixed", {"lambda_beta": 0.1, "lambda_kappa": 0.05}),
        ("graphicalVAR", "unregularised", {"lambda_beta": 0, "lambda_kappa": 0}),
        ("SVAR_lavaan", "usual", {}),
        ("SVAR_lavaan", "aic", {"criterion": "aic", "minimalModInd": 3, "scale": False}),
        (
            "SVAR_lavaan",
            "listed",
            {
                "tempWhitelist": [("x1", "x3")],
                "tempBlacklist": pd.DataFrame({"from": ["x4"], "to": ["x1"]}),
                "contWhitelist": [("x4", "x3")],
                "contBlacklist": [("x1", "x2"), ("x2", "x3")],
            },
        ),
    ],
)
def test_graphs_are_rs(answers, default, name, options):
    assert_same_graphs(fit(answers["data"], default, **options).graph, answers[default][name], SOLVER[default])


def test_path_and_parameters_are_rs(answers):
    ours, theirs = fit(answers["data"]).results, answers["results"]
    for name in ("beta", "kappa"):
        np.testing.assert_allclose(ours[name], theirs[name], atol=SOLVER["graphicalVAR"])
        np.testing.assert_allclose(ours["path"][name], theirs["path"][name], rtol=1e-10)
    # An error in the coefficients enters the EBIC about n times.
    np.testing.assert_allclose(ours["path"]["ebic"], theirs["path"]["ebic"], atol=200 * SOLVER["graphicalVAR"])


@pytest.mark.parametrize(
    "plan", [{"type": "nonparametric"}, {"type": "case", "subCases": [200, 150]}, {"type": "node"}]
)
def test_replicates_are_rs(answers, plan):
    ours = pb.bootnet(fit(answers["data"]), 3, statistics="edge", seed=2, verbose=False, **plan).bootTable
    theirs = answers[plan["type"]]
    for key in ("name", "graph", "id"):
        assert list(ours[key]) == list(theirs[key])
    np.testing.assert_allclose(ours["value"], theirs["value"], atol=SOLVER["graphicalVAR"])


def test_graphicalVAR_meets_its_optimality_conditions(data):
    net = fit(data, lambda_beta=0.08, lambda_kappa=0.05)
    design = pd.DataFrame(net.bound_estimator.data.values).dropna().to_numpy()
    beta, kappa = net.results["beta"], net.results["kappa"]
    residuals = design[:, :4] - beta[:, 0] - design[:, 4:] @ beta[:, 1:].T
    np.testing.assert_allclose(residuals.mean(axis=0), 0, atol=1e-12)
    slopes = kappa @ residuals.T @ design[:, 4:] / len(design), np.linalg.inv(kappa) - np.cov(residuals.T, bias=True)
    for slope, estimate, penalty in zip(slopes, (beta[:, 1:], kappa), (0.08, 0.05 * (STEPS > 0)), strict=True):
        assert 0 < np.count_nonzero(estimate) < estimate.size
        wanted = np.where(estimate == 0, np.clip(slope, -penalty, penalty), penalty * np.sign(estimate))
        np.testing.assert_allclose(slope, wanted, atol=1e-7)


def test_a_known_model_is_recovered():
    data, (temporal, contemporaneous) = diary(8000, 4), true_model(4)
    sparse, full = fit(data, nLambda=20).graph, fit(data, lambda_beta=0, lambda_kappa=0).graph
    np.testing.assert_array_equal(np.sign(sparse["contemporaneous"]), np.sign(contemporaneous))
    np.testing.assert_array_equal(np.sign(sparse["temporal"].round(1)), np.sign(temporal))
    np.testing.assert_allclose(full["contemporaneous"], contemporaneous, atol=0.03)


def test_a_feedback_loop_is_recovered_from_its_covariance():
    W = np.array([[1, -0.5, -0.4, 0], [0.3, 1, 0, -0.6], [0, 0, 1, 0], [0, 0, 0, 1]])
    S, model = np.linalg.inv(W.T @ W), (W[:2] != 0) & (W[:2] != 1)
    np.testing.assert_allclose(fit_path_models(S, model[None], np.eye(2, 4))[0][0], W[:2], atol=1e-7)
    np.testing.assert_allclose(score_tests(S, model, W[:2]), 0, atol=1e-12)


def test_a_second_lag_is_really_the_second():
    values = np.random.RandomState(0).standard_normal((3000, 2))
    values[2:, 1] += 0.6 * values[:-2, 0]
    net = pb.estimateNetwork(values, "graphicalVAR", lags=[2, 1], nLambda=10, verbose=False)
    assert not net.graph["temporal"].to_numpy().any()
    np.testing.assert_allclose(net.results["beta"][:, 1:], [[0, 0, 0, 0], [0.5, 0, 0, 0]], atol=0.05)


@both
def test_row_order_and_unused_columns_do_not_matter(data, default):
    untidy = data.sample(frac=1, random_state=1).assign(note="text", empty=np.nan, copy=data["x1"])
    untidy["day"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(untidy["day"], unit="D")
    assert_same_graphs(fit(untidy, default).graph, fit(data, default).graph)


def test_a_blank_row_and_a_missed_beep_both_break_the_series(data):
    blank = data.copy()
    blank.loc[5::7, layout(4)["vars"]] = np.nan
    missed = data.drop(data.index[5::7])
    assert_same_graphs(fit(blank, beepvar=None).graph, fit(missed).graph)
    assert_same_graphs(fit(missed.reindex(data.index), vars=None).graph, fit(missed).graph)


def test_transformations_leave_the_occasions_alone(data):
    names = layout(4)["vars"]
    scores = data.assign(**pb.quantile_transformation(data[names]))
    assert_same_graphs(fit(data, transform="quantile").graph, fit(scores).graph)
    aligned = fit(data, principalDirection=True).graph
    assert_same_graphs(fit(data.assign(x1=-data["x1"]), principalDirection=True).graph, aligned)


@both
def test_a_node_drop_replicate_is_the_network_of_its_nodes(default):
    data = diary(300, 4)
    options = {"lags": [1, 2], "penalize_diagonal": False} if default == "graphicalVAR" else {}
    for replicate in pb.bootnet(fit(data, default, **options), 4, type="node", seed=1, verbose=False).boots:
        assert_same_graphs(replicate.graph, fit(data, default, vars=replicate.labels, **options).graph)


@both
def test_workers_and_pickling_change_no_bit(data, default):
    net = fit(data, default)
    copy = cloudpickle.loads(cloudpickle.dumps(net))
    tables = [pb.bootnet(one, 40, seed=1, nCores=k, verbose=False).bootTable for one, k in ((net, 1), (copy, 3))]
    pd.testing.assert_frame_equal(*tables, check_exact=True)


@both
def test_inference_keeps_the_graphs_apart(data, default):
    boot = pb.bootnet(fit(data, default), 60, seed=1, verbose=False)
    stacks = {name: np.array([one.graph[name] for one in boot.boots]) for name in boot.sample.graph}
    included, kept = pb.bootInclude(boot, verbose=False).graph, pb.bootThreshold(boot, verbose=False).graph
    for name, stack in stacks.items():
        edge = boot.summary(graph=name, statistics="edge").query("node1 == 'x1' and node2 == 'x2'")
        assert edge["mean"].item() == pytest.approx(stack[:, 0, 1].mean())
        np.testing.assert_allclose(included[name], (stack != 0).mean(axis=0))
        low, high = np.quantile(stack, [0.025, 0.975], axis=0)
        np.testing.assert_array_equal(kept[name], boot.sample.graph[name].where((low > 0) | (high < 0), 0))
    assert np.diag(included["temporal"]).min() > 0.8
    test = pb.differenceTest(boot, "x1", "x2", "outStrength", graph="temporal", verbose=False)
    strength = np.abs(stacks["temporal"] * (STEPS > 0)).sum(axis=2)
    assert test["upper"].item() == pytest.approx(np.quantile(strength[:, 1] - strength[:, 0], 0.975, method="weibull"))
    for call in (boot.summary, lambda: pb.differenceTest(boot, "x1", "x2", verbose=False)):
        with pytest.raises(pb.InputError, match="graph="):
            call()


@both
@pytest.mark.filterwarnings("ignore::pybootnet.PybootnetWarning")
def test_stability_is_reported_for_each_graph(default):
    boot = pb.bootnet(fit(diary(2000, 4), default), 60, type="case", caseN=3, caseMax=0.5, seed=1, verbose=False)
    together = pb.corStability(boot, verbose=False)
    for name in boot.sample.graph:
        assert together[name, "edge"] == pb.corStability(boot, graph=name, verbose=False)["edge"]
    assert together["temporal", "edge"] == 0.5


@both
def test_jackknife_and_parametric(default):
    net = fit(diary(60, 4), default)
    with pytest.warns(pb.PybootnetWarning, match="jackknife is unreliable"):
        assert pb.bootnet(net, type="jackknife", verbose=False).diagnostics["sampleSize"].min() == 53
    with pytest.raises(pb.InputError, match="nonparametric"):
        pb.bootnet(net, type="parametric", verbose=False)


def test_resamples_that_cannot_be_fitted_are_redrawn():
    data = diary(60, 4).assign(x2=np.arange(60) == 25)
    with pytest.warns(pb.PybootnetWarning, match="'x2' does not vary"):
        assert pb.bootnet(fit(data), 10, seed=1, verbose=False).nBoots == 10


def test_raw_data_can_be_bootstrapped(data):
    direct = pb.bootnet(data, 2, "graphicalVAR", seed=1, verbose=False, nLambda=8, **layout(4))
    pd.testing.assert_frame_equal(direct.bootTable, pb.bootnet(fit(data), 2, seed=1, verbose=False).bootTable)


def test_an_unfinished_fit_says_so(data):
    with pytest.warns(pb.PybootnetWarning, match="maxit_out"):
        fit(data, maxit_out=1)


def test_a_tie_goes_to_the_first_effect(data):
    with pytest.warns(pb.PybootnetWarning, match="equally well"):
        net = fit(
            data, "SVAR_lavaan", vars=["x1", "x2"], tempBlacklist=[(a, b) for a in ("x1", "x2") for b in ("x1", "x2")]
        )
    assert (net.graph["contemporaneous"] != 0).to_numpy().tolist() == [[False, True], [False, False]]


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({}, {"vars": ["x1", "x22"]}, "'x22'.*'x2'"),
        ({}, {"vars": ["x1", "day"]}, "'day' is named twice"),
        ({}, {"vars": "x1"}, "at least 2"),
        ({}, {"vars": None, "idvar": None}, "Text.*'id'"),
        ({}, {"dayvar": None}, "Row 11 has the same"),
        ({}, {"dayvar": ["day"]}, "one column"),
        ({"beep": lambda d: d["beep"] / 2}, {}, "whole numbers"),
        ({"beep": lambda d: d["beep"] * 2}, {}, "Only 0 occasions"),
        ({"day": lambda d: d["day"].where(d.index != 3)}, {}, "dayvar='day' has missing"),
        ({"x1": 1.0}, {}, "Only one value in 'x1'"),
        ({"x1": lambda d: d["id"] == "person 0"}, {}, "'x1' does not vary"),
        ({"x1": lambda d: d["x2"] + d["x3"]}, {}, "singular"),
        ({"x1": lambda d: d["x2"].shift()}, {"default": "SVAR_lavaan", "centerWithin": False}, "'x1', 'x2_lag1'"),
        ({}, {"missing": "stop"}, "Missing values in 'x1'"),
        ({}, {"deleteMissings": False}, "Missing values in 'x1'"),
        ({}, {"lags": 2}, "include 1"),
        ({}, {"gamma": 0}, "tuning="),
        ({}, {"mimic": "0.1.2"}, "mimic"),
        ({}, {"lambda_beta": 0.1, "lambda_min_beta": 0.1}, "no effect"),
        ({}, {"regularize_mat_beta": np.eye(3)}, "4 x 4"),
        ({}, {"default": "SVAR_lavaan", "lags": [1, 2]}, "lag 1 only"),
        ({}, {"default": "SVAR_lavaan", "criterion": "cfi"}, "criterion"),
        ({}, {"default": "SVAR_lavaan", "tempWhitelist": ["x1", "x2"]}, "pairs"),
        ({}, {"default": "SVAR_lavaan", "contBlacklist": [("x1", "y")]}, "'y'"),
        ({}, {"default": "SVAR_lavaan", "contWhitelist": [("x1", "x1")]}, "itself"),
    ],
)
def test_bad_input(data, change, options, message):
    with pytest.raises(pb.InputError, match=message):
        fit(data.assign(**change), **options)
