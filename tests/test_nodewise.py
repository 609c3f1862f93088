"""IsingFit, IsingSampler, piecewiseIsing, mgm and adalasso."""

import numpy as np
import pandas as pd
import pytest

import pybootnet as pb
from tests.discrete_data import MIXED_TYPES, binary, mixed
from tests.support import factor_scores, likert, recorded

pytestmark = pytest.mark.filterwarnings("ignore::pybootnet.PybootnetWarning")

# R's glmnet, nlm and multinom stop early; its glm does not.
ATOL, GLM_ATOL = 2e-3, 1e-8
ITEMS, MIXED = binary(400, 6, seed=1), mixed(300, seed=2)
CHAIN = np.eye(6, k=1) + np.eye(6, k=-1)


def estimate(data, default, **options):
    return pb.estimateNetwork(data, default, verbose=False, **options)


def graphs(boot):
    return np.array([network.graph for network in boot.boots])


@pytest.mark.parametrize("name", recorded("nodewise")["cases"])
def test_networks_and_replicates_equal_those_of_r(name):
    answers = recorded("nodewise")
    case, atol = answers["cases"][name], GLM_ATOL if name.startswith("uni") else ATOL
    arguments = {key: np.asarray(value).tolist() for key, value in case["arguments"].items()}
    net = estimate(answers["tables"][str(case["table"])], seed=7, **arguments)
    np.testing.assert_allclose(net.graph, case["graph"], atol=atol)
    np.testing.assert_array_equal(net.graph != 0, case["graph"] != 0)
    if case["intercepts"] is not None:
        np.testing.assert_allclose(net.intercepts, case["intercepts"], atol=atol)
    if case["boots"]:
        boot = pb.bootnet(net, len(case["boots"]), seed=7, verbose=False)
        np.testing.assert_allclose(graphs(boot), case["boots"], atol=atol)


@pytest.mark.parametrize("method", ["uni", "pl", "bi", "ll"])
def test_unregularised_estimators_recover_the_model(method):
    thresholds = np.linspace(-1.2, -0.2, 6)
    net = estimate(pb.IsingSampler(60_000, CHAIN, thresholds, method="direct", seed=1), "IsingSampler", method=method)
    np.testing.assert_allclose(net.graph, CHAIN, atol=0.09)
    np.testing.assert_allclose(net.intercepts, thresholds, atol=0.09)


@pytest.mark.parametrize("method", ["uni", "pl", "bi", "ll"])
def test_two_items_give_their_log_odds_ratio(method):
    (a, b), (c, d) = pd.crosstab(ITEMS["x1"], ITEMS["x2"]).to_numpy()
    net = estimate(ITEMS[["x1", "x2"]], "IsingSampler", method=method)
    assert net.graph.iloc[0, 1] == pytest.approx(np.log(a * d / (b * c)), abs=1e-9)


@pytest.mark.parametrize(
    ("default", "options"),
    [("piecewiseIsing", {"cutoff": 1}), ("IsingSampler", {"min_sum": 1}), ("IsingFit", {"min_sum": 1})],
)
def test_selection_on_the_sum_score_is_corrected(default, options):
    rows = pb.IsingSampler(60_000, CHAIN, -2, method="direct", seed=1)
    selected = rows[rows.sum(axis=1) >= 1]
    assert np.abs(estimate(selected, "IsingSampler").graph - CHAIN).max(axis=None) > 0.5
    np.testing.assert_allclose(estimate(selected, default, **options).graph, CHAIN, atol=0.15)


def test_each_column_keeps_its_own_two_values():
    labels = pd.Categorical.from_codes(ITEMS["x1"].astype(int), ["no", "yes"], ordered=True)
    recoded = ITEMS.assign(x1=labels, x5=ITEMS["x5"] + 1, x6=ITEMS["x6"] == 1)
    pd.testing.assert_frame_equal(estimate(recoded, "IsingFit").graph, estimate(ITEMS, "IsingFit").graph)


def test_only_columns_with_more_values_are_split():
    data = ITEMS.assign(x1=factor_scores(400, 6, seed=1)["x1"])
    with pytest.warns(pb.PybootnetWarning, match="Splitting 'x1' in two, by median"):
        net = estimate(data, "IsingFit")
    pd.testing.assert_frame_equal(net.graph, estimate(pb.binarize(data, verbose=False), "IsingFit").graph)


def test_a_resample_never_splits_an_item_into_one_value():
    skewed = ITEMS.assign(x1=np.digitize(factor_scores(400, 6, seed=1)["x1"].rank(), [198, 300]))
    boot = pb.bootnet(estimate(skewed, "IsingSampler"), 30, seed=1, maxErrors=0, verbose=False)
    assert (graphs(boot)[:, 0, 1] > 0).all()


def test_a_gap_is_not_a_response():
    gaps = ITEMS.mask(np.eye(400, 6, dtype=bool))
    net = estimate(gaps, "IsingFit")
    pd.testing.assert_frame_equal(net.graph, estimate(ITEMS[6:], "IsingFit").graph)
    assert (net.nPerson, net.results["sampleSize"]) == (400, 394)


def test_items_without_variance_get_thresholds_on_the_right_side():
    with pytest.warns(pb.PybootnetWarning, match="Too little variance in 'never', 'once', 'always'"):
        net = estimate(ITEMS.assign(never=0, once=np.arange(400) == 0, always=1), "IsingFit")
    assert list(net.intercepts[6:]) == [-np.inf, -np.inf, np.inf]
    np.testing.assert_allclose(net.graph, np.pad(estimate(ITEMS, "IsingFit").graph, (0, 3)), atol=1e-10)
    assert not graphs(pb.bootnet(net, 5, type="parametric", seed=1, verbose=False))[:, 6:].any()


def test_replicates_without_variance_are_counted():
    net = estimate(ITEMS.assign(twice=np.arange(400) < 2), "IsingFit")
    with pytest.warns(pb.PybootnetWarning, match=r"In \d+ of 20 replicates an item had too little variance"):
        pb.bootnet(net, 20, seed=1, verbose=False)


@pytest.mark.parametrize("default", ["IsingFit", "IsingSampler"])
def test_principal_direction_reverses_an_item(default):
    net = estimate(ITEMS.assign(x2=1 - ITEMS["x2"]), default, principalDirection=True)
    pd.testing.assert_frame_equal(net.graph, estimate(ITEMS, default).graph)
    assert list(net.results["signs"]) == [1, -1, 1, 1, 1, 1]


@pytest.mark.parametrize("method", ["uni", "pl", "bi", "ll"])
def test_separated_items_are_named(method):
    with pytest.raises(pb.InputError, match=r"The items .*'x1'.* are separated"):
        estimate(ITEMS.assign(both=ITEMS["x1"] * ITEMS["x2"]), "IsingSampler", method=method)


def test_the_bivariate_method_survives_separation_that_leaves_its_intercepts_finite():
    all_three = ITEMS[["x1", "x2", "x6"]].all(axis=1)
    assert np.abs(estimate(ITEMS[~all_three], "IsingSampler", method="bi").graph).max(axis=None) < 4


@pytest.mark.parametrize("default", ["IsingFit", "mgm"])
def test_a_lasso_warns_when_separation_decides_the_size_of_an_edge(default):
    assert not estimate(ITEMS, default).cautions
    with pytest.warns(pb.PybootnetWarning, match="depends on where the lasso path ends"):
        net = estimate(ITEMS[["x1", "x2", "x3"]].assign(x3=ITEMS["x3"] * ITEMS["x1"]), default)
    assert list(net.results["separated"]) == [True, False, True]


def test_separated_pieces_are_left_out_and_counted():
    data = ITEMS.assign(x3=np.where(ITEMS["x1"] == 1, ITEMS["x2"], ITEMS["x3"]))
    with pytest.warns(pb.PybootnetWarning, match="3 of 6 pieces were left out"):
        net = estimate(data, "piecewiseIsing", cutoff=1)
    assert np.abs(net.graph).max(axis=None) < 6


def test_mgm_signs_any_two_valued_column():
    expected = estimate(MIXED, "mgm")
    assert expected.graph.loc["score", "yes"] < 0
    assert expected.results["type"] == list("gcggggc")
    for yes in (MIXED["yes"] + 1, MIXED["yes"].map({0: "no", 1: "yes"})):
        pd.testing.assert_frame_equal(estimate(MIXED.assign(yes=yes), "mgm").graph, expected.graph)


def test_mgm_keeps_unsigned_edges_out_of_expected_influence():
    net = estimate(MIXED, "mgm", type=MIXED_TYPES)
    has_sign = ~MIXED.columns.isin(["three", "four"])
    np.testing.assert_array_equal(net.results["unsigned"], ~np.outer(has_sign, has_sign) & ~np.eye(7, dtype=bool))
    table = pb.bootnet(net, 2, statistics="expectedInfluence", seed=1, verbose=False).sampleTable
    influence = table.loc[table["type"] == "expectedInfluence", "value"]
    assert net.graph["four"].sum() > 0
    np.testing.assert_allclose(influence, net.graph.loc[:, has_sign].sum(axis=1) * has_sign, atol=1e-12)


@pytest.mark.parametrize("options", [{"order": 3}, {"moderators": "x1"}, {"moderators": [2], "criterion": "CV"}])
def test_mgm_finds_a_three_way_interaction(options):
    data = pd.DataFrame(np.random.RandomState(0).normal(size=(1500, 5)), columns=["x1", "x2", "x3", "x4", "x5"])
    data["x3"] -= 0.7 * data["x1"] * data["x2"]
    (found,) = estimate(data, "mgm", seed=1, **options).results["interactions"]
    assert (found["nodes"], found["sign"]) == (["x1", "x2", "x3"], -1)


def test_mgm_cuts_its_settings_down_with_the_nodes():
    net = estimate(MIXED, "mgm", type=MIXED_TYPES, level=[1, 2, 1, 3, 1, 4, 2])
    kinds = pd.Series(MIXED_TYPES, MIXED.columns)
    for network in pb.bootnet(net, 4, type="node", seed=1, verbose=False).boots:
        alone = estimate(MIXED[network.labels], "mgm", type=kinds[network.labels])
        np.testing.assert_allclose(network.graph, alone.graph, atol=1e-6)


def test_adalasso_recovers_partial_correlations():
    rows = np.random.RandomState(0).multivariate_normal(np.zeros(6), np.linalg.inv(np.eye(6) - 0.4 * CHAIN), 3000)
    graph = estimate(rows, "adalasso", seed=1, nFolds=5).graph.to_numpy()
    np.testing.assert_allclose(graph, 0.4 * CHAIN, atol=0.05)
    assert (graph[CHAIN == 0] == 0).mean() > 0.9


def test_adalasso_transforms_and_reverses():
    data, options = factor_scores(150, 4), {"seed": 1, "nFolds": 3}
    ranked = estimate(
        np.exp(data).assign(x2=-data["x2"]), "adalasso", transform="rank", principalDirection=True, **options
    )
    np.testing.assert_allclose(ranked.graph, estimate(data.rank(), "adalasso", **options).graph, atol=1e-7)


SETTINGS = {
    "IsingFit": (ITEMS, {}),
    "IsingSampler": (ITEMS, {"method": "ll"}),
    "piecewiseIsing": (ITEMS, {"cutoff": 1, "IsingDefault": "IsingFit"}),
    "mgm": (MIXED.iloc[:, :5], {"type": MIXED_TYPES[:5], "criterion": "CV", "nFolds": 3}),
    "adalasso": (likert(120, 4), {"nFolds": 3}),
}


@pytest.mark.parametrize("kind", ["nonparametric", "case", "node"])
@pytest.mark.parametrize("default", SETTINGS)
def test_workers_change_no_bit_of_a_bootstrap_with_gaps(default, kind):
    data, options = SETTINGS[default]
    net = estimate(data.mask(np.eye(*data.shape, dtype=bool)), default, seed=1, **options)
    one, two = (pb.bootnet(net, 18, type=kind, seed=1, nCores=cores, verbose=False).bootTable for cores in (1, 2))
    assert one["value"].std() > 0
    pd.testing.assert_frame_equal(one, two, check_exact=True)


@pytest.mark.parametrize("default", ["mgm", "piecewiseIsing"])
def test_networks_that_are_no_model_refuse_the_parametric_bootstrap(default):
    data, options = SETTINGS[default]
    with pytest.raises(pb.InputError, match="not a model that data can be simulated from"):
        pb.bootnet(estimate(data, default, seed=1, **options), 2, type="parametric")


@pytest.mark.parametrize(
    ("data", "default", "options", "message"),
    [
        (ITEMS.iloc[:, :2], "IsingFit", {}, "at least 3 columns"),
        (ITEMS.assign(x1=ITEMS["x1"].map({0: "no", 1: "yes"})), "IsingFit", {}, "Text or unordered categories in 'x1'"),
        (ITEMS.assign(x6=np.r_[9, ITEMS["x6"][1:]]), "IsingFit", {}, "split leaves only one value in 'x6'"),
        (ITEMS.assign(x6=7), "IsingFit", {}, "Only one value in 'x6'"),
        (ITEMS.assign(x6=np.nan), "IsingFit", {}, "No values in 'x6'"),
        (ITEMS.assign(x6=0), "IsingSampler", {}, "Only one value in 'x6'"),
        (ITEMS.mask(np.eye(400, 6, dtype=bool)), "IsingFit", {"missing": "stop"}, "Missing values in 'x1'"),
        (ITEMS.mask(np.arange(400)[:, None] % 6 == np.arange(6)), "IsingFit", {}, "complete rows, and there are 0"),
        (ITEMS, "IsingFit", {"min_sum": 1}, "sum score below min_sum=1"),
        (ITEMS, "IsingFit", {"min_sum": 1, "principalDirection": True}, "reverses items"),
        (ITEMS, "IsingFit", {"split": "mode"}, "split='mode' is not available"),
        (ITEMS, "IsingSampler", {"method": "pl", "threshold": True}, "need method='uni'"),
        (ITEMS, "IsingSampler", {"alpha": 0.05}, "Add threshold=True"),
        (binary(100, 23), "IsingSampler", {"method": "ll"}, "limited to 22 items"),
        (ITEMS, "piecewiseIsing", {}, "needs cutoff"),
        (ITEMS, "piecewiseIsing", {"cutoff": 5}, "at least 7 items"),
        (ITEMS, "piecewiseIsing", {"cutoff": 2, "tuning": 0}, "tuning does not apply"),
        (ITEMS, "piecewiseIsing", {"cutoff": 2, "minimalN": 400}, "No piece estimates the edge between 'x1', 'x2'"),
        (likert(50, 5), "piecewiseIsing", {"cutoff": 2}, "More than two values"),
        (binary(100, 30), "piecewiseIsing", {"cutoff": 10}, "the limit is 20,000"),
        (MIXED, "mgm", {"tunning": 5}, "Did you mean 'tuning'"),
        (MIXED, "mgm", {"type": ["g", "c"]}, "2 entries for 7 columns"),
        (MIXED, "mgm", {"type": "p"}, "Type 'p' is for counts, and 'score'"),
        (MIXED, "mgm", {"type": MIXED_TYPES, "level": 2}, "level is .* for 'score'"),
        (MIXED.assign(three=np.r_[8, MIXED["three"][1:]]), "mgm", {"type": MIXED_TYPES}, "Category 8 of 'three'"),
        (MIXED.assign(name=[f"p{row}" for row in range(300)]), "mgm", {}, "Category 'p0' of 'name'"),
        (MIXED.assign(yes=MIXED["yes"].astype(str)), "mgm", {"type": "g"}, "Their type must be 'c'"),
        (MIXED.assign(yes=np.arange(300) < 2), "mgm", {"criterion": "CV"}, "'yes' .* outside one of the folds"),
        (MIXED, "mgm", {"nFolds": 5}, "Add criterion='CV'"),
        (MIXED, "mgm", {"moderators": "scores"}, "Did you mean 'score'"),
        (MIXED, "mgm", {"order": 8}, "at least 8 columns"),
        (factor_scores(100, 40), "mgm", {"order": 6}, "the limit for 100 rows is 2,500"),
        (factor_scores(9, 4), "adalasso", {}, "Use fewer folds"),
    ],
)
def test_bad_input_is_refused(data, default, options, message):
    with pytest.raises(pb.InputError, match=message):
        estimate(data, default, **options)
