"""cor_auto and the other corMethods, on simulated data."""

import cloudpickle
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import pybootnet as pb
from pybootnet.correlation.correlator import Correlator
from pybootnet.correlation.options import CorrelationOptions
from pybootnet.data.dataset import as_dataset
from pybootnet.resampling.batch import Batch, Draw
from pybootnet.resampling.stream import RStream
from tests.support import factor_scores, likert, recorded

pytestmark = pytest.mark.filterwarnings("ignore::pybootnet.PybootnetWarning")

# lavaan's optimisers stop within about 1e-5 of the maximum.
LAVAAN = 2e-5
MANTAR = {"corMethod": "cor_mantar"}
IMPUTED = MANTAR | {"missing": "stackedMI"}


def auto(data, **options):
    return pb.cor_auto(data, verbose=False, **options)


def network(data, default="cor", **options):
    return pb.estimateNetwork(data, default, verbose=False, **options)


def matrix(data, **options):
    return network(data, **options).results["corMat"]


def correlator(data, **options):
    return Correlator(as_dataset(data), CorrelationOptions.parse(options, "the test"), needs_inverse=False)


@pytest.fixture
def mixed():
    data = likert(150, 5, levels=4).assign(**factor_scores(150, 5).iloc[:, ::2])
    return data.mask(np.random.RandomState(3).uniform(size=data.shape) < 0.05)


@pytest.fixture
def selective():
    """Complete scores, and the same with x2 mostly missing where x1 is high, which biases pairwise deletion."""
    full = factor_scores(4000, 4, factors=1, loading=0.8)
    lost = (full["x1"] > 0) & (np.random.RandomState(1).uniform(size=len(full)) < 0.97)
    return full, full.assign(x2=full["x2"].mask(lost))


@pytest.mark.parametrize(
    ("case", "options"),
    [
        *((case, {}) for case in ("ordinal", "mixed", "outlying", "rare", "continuous")),
        ("listwise", {"missing": "listwise"}),
        ("three_levels", {"ordinalLevelMax": 3}),
        ("undetected", {"detectOrdinal": False}),
        ("skeptic", {"npn_SKEPTIC": True}),
        ("forced", {"forcePD": True}),
        ("fiml", {"missing": "fiml"}),
    ],
)
def test_cor_auto_gives_rs_matrix(case, options):
    data, expected = recorded("correlations")[case].values()
    assert_allclose(auto(data, **options), expected, rtol=0, atol=LAVAAN)
    assert_array_equal(matrix(data, corMethod="cor_auto", corArgs=options), auto(data, **options))


@pytest.mark.parametrize(
    ("case", "options"),
    [
        ("mantar_pairwise", {}),
        ("mantar_em", {"missing": "fiml"}),
        ("mantar_em", {"corArgs": {"missing_handling": "two-step-em"}}),
        ("mantar_ordered", {"missing": "listwise", "corArgs": {"ordered": [False, True, False, False, True]}}),
        ("mantar_ordered", {"missing": "listwise", "corArgs": {"ordered": ["x5", "x2"]}}),
    ],
)
def test_cor_mantar_gives_rs_matrix(case, options):
    data, expected = recorded("correlations")[case].values()
    assert_allclose(matrix(data, **MANTAR, **options), expected, rtol=0, atol=LAVAAN)


@pytest.mark.parametrize(
    ("case", "options"),
    [
        ("npn", {"corMethod": "npn"}),
        ("kendall", {"corArgs": {"method": "kendall"}}),
        ("spearman", {"corMethod": "spearman"}),
        ("locfdr_cor", {"threshold": "locfdr"}),
        ("locfdr_pcor", {"default": "pcor", "threshold": "locfdr"}),
    ],
)
def test_network_is_rs(case, options):
    data, expected = recorded("correlations")[case].values()
    assert_allclose(network(data, **options).graph, expected, rtol=0, atol=1e-10)


def test_locfdr_warns_of_few_edges_and_fails_without_a_null():
    with pytest.warns(pb.PybootnetWarning, match="45 are few"):
        network(factor_scores(200, 10), "pcor", threshold="locfdr")
    with pytest.raises(pb.InputError, match="no cluster of edges"):
        network(factor_scores(200, 2), threshold="locfdr")


@pytest.mark.parametrize("missing", ["pairwise", "listwise"])
def test_npn_ranks_only_observed_values_and_then_deletes(mixed, missing):
    scores = (mixed.rank() / (mixed.count() + 1)).apply(stats.norm.ppf)
    expected = (scores.dropna() if missing == "listwise" else scores).corr()
    assert_allclose(matrix(mixed, corMethod="npn", missing=missing), expected, atol=1e-12)


def test_a_gap_is_not_a_level():
    data = likert(300, 3, levels=7)
    assert_array_equal(auto(data.reindex(range(301))), auto(data))


def test_ordered_categoricals_are_ordinal_in_their_own_order():
    data = likert(200, 3, levels=9)
    words = data.apply(lambda x: pd.Categorical.from_codes(x.astype(int), list("zyxwvutsrqp"), ordered=True))
    assert_array_equal(auto(words, detectOrdinal=False), auto(data, ordinalLevelMax=9))


def test_the_ordinal_columns_are_named(mixed, capsys):
    pb.cor_auto(mixed)
    pb.estimateNetwork(mixed, "pcor", corMethod="cor_auto")
    assert capsys.readouterr().err.count("ordinal: 'x2', 'x4'.") == 2


def test_select_takes_names_and_numbers(mixed):
    pd.testing.assert_frame_equal(auto(mixed.assign(id="text"), select=["x4", 1]), auto(mixed[["x4", "x1"]]))


def test_large_units_leave_every_ordinary_row_in(mixed):
    assert_allclose(auto(mixed.assign(x1=mixed["x1"] * 1e7)), auto(mixed), atol=1e-9)


def test_outliers_that_are_left_out_are_reported(mixed, recwarn):
    auto(mixed)
    assert not recwarn
    mixed.loc[mixed["x2"].idxmin(), "x1"] = 12
    with pytest.warns(pb.PybootnetWarning, match="outliers are left out.*'x1 with x2'"):
        auto(mixed)


@pytest.mark.parametrize(
    ("default", "options"),
    [
        ("ggmModSelect", {"start": pd.DataFrame(np.eye(3)[[1, 0, 2]], columns=["x1", "x3", "x4"]), "stepwise": False}),
        ("nodeRegresIC", {"ns": [4, 150, 150]}),
    ],
)
@pytest.mark.parametrize("others", [[], ["x2"]])
def test_options_for_each_node_follow_network_vars(default, options, others):
    data, nodes = factor_scores(150, 4, factors=1), ["x4", "x1", "x3"]
    chosen = network(data[sorted(nodes + others)], default, **MANTAR, corArgs={"network_vars": nodes}, **options)
    assert_allclose(chosen.graph, network(data[nodes], default, **MANTAR, **options).graph, atol=1e-12)


def test_gaps_take_no_correlation_beyond_one():
    assert auto({"a": [-9.5, 9.5, 1.5, 0.1, 0.2, 0.3], "b": [-9.5, 9.5, 0.5, None, None, None]}).iloc[0, 1] == 1


def test_transformed_columns_are_continuous(items):
    assert_allclose(matrix(items, corMethod="cor_auto", transform="quantile"), matrix(items, transform="quantile"))


@pytest.mark.parametrize(
    "options",
    [
        {"corMethod": "cor_auto"},
        {"corMethod": "cor_auto", "missing": "listwise"},
        {"corMethod": "npn"},
        MANTAR | {"missing": "fiml"},
    ],
)
@pytest.mark.parametrize("dropping", [False, True])
def test_a_replicate_is_the_fit_to_its_own_table(mixed, options, dropping):
    mixed.loc[0, "x2"] = 2.0
    mixed.loc[1:, "x2"] *= 3
    rng, bound = np.random.RandomState(0), correlator(mixed, **options)
    draws = [Draw(rows=rng.randint(first, 150, 150)) for first in (0, 1, 0)]
    if dropping:
        draws = [Draw(nodes=np.array(nodes)) for nodes in ([0, 1, 2], [1, 3, 4], [0, 2, 4])]
    together = bound(Batch.gather(bound.data.values, draws)).matrices
    for draw, found in zip(draws, together, strict=True):
        table = mixed.iloc[:, draw.nodes] if dropping else mixed.iloc[draw.rows]
        assert_allclose(found, matrix(table, **options), atol=1e-8)
        assert_array_equal(found, bound(Batch.gather(bound.data.values, [draw])).matrices[0])


def test_a_column_keeps_its_kind_when_a_resample_loses_a_level():
    data = likert(200, 3, levels=7)
    data.loc[0, "x1"] = 8
    bound = correlator(data, corMethod="cor_auto")
    found = bound(Batch.gather(bound.data.values, [Draw(np.arange(1, 200))])).matrices[0]
    assert_allclose(found, matrix(data[1:], **MANTAR, corArgs={"ordered": ["x2", "x3"]}), atol=1e-12)


@pytest.mark.parametrize("options", [{"corMethod": "cor_auto"}, IMPUTED | {"corArgs": {"nimp": 2, "maxit": 2}}])
def test_workers_and_pickling_change_no_bit(mixed, options):
    net = network(mixed, "pcor", seed=1, **options)
    one = pb.bootnet(net, 6, seed=2, nCores=1, verbose=False).bootTable
    two = pb.bootnet(cloudpickle.loads(cloudpickle.dumps(net)), 6, seed=2, nCores=2, verbose=False).bootTable
    assert_array_equal(one["value"], two["value"])


def test_simulated_answers_have_the_categories_of_the_data():
    data = likert(2000, 3, levels=4).assign(x3=factor_scores(2000, 3)["x3"])
    data["x1"] = 10 - 2 * data["x1"]
    net = network(data, "pcor", corMethod="cor_auto", principalDirection=True)
    simulated = pd.DataFrame(net.bound_estimator.sampler(net.graph.to_numpy(), None)(RStream(1), 40_000))
    for j in (0, 1):
        shares = [table.iloc[:, j].value_counts(normalize=True).sort_index() for table in (simulated, data)]
        assert_array_equal(shares[0].index, shares[1].index)
        assert_allclose(*shares, atol=0.01)
    assert_allclose(auto(simulated), auto(data), atol=0.02)


def test_parametric_spread_of_binary_items_is_that_of_resampling():
    net = network(likert(500, 4, levels=2, missing=0.1, loading=0.6), "pcor", corMethod="cor_auto")
    parametric, resampled = (
        pb.bootnet(net, 200, type=kind, statistics="edge", seed=1, verbose=False).summary()["sd"].mean()
        for kind in ("parametric", "nonparametric")
    )
    assert parametric == pytest.approx(resampled, rel=0.15)


@pytest.mark.parametrize(
    "options", [MANTAR | {"missing": "fiml"}, IMPUTED, IMPUTED | {"corArgs": {"imp_method": "norm"}}]
)
def test_model_based_methods_undo_selective_gaps(selective, options):
    full, data = selective
    assert abs(matrix(data) - full.corr()).max(axis=None) > 0.07
    assert_allclose(matrix(data, seed=1, **options), full.corr(), atol=0.03)


def test_imputed_ordinal_items_recover_the_latent_correlations():
    full = likert(1500, 4, levels=4, factors=1)
    data = full.mask(np.random.RandomState(1).uniform(size=full.shape) < 0.2)
    assert_allclose(matrix(data, seed=1, **IMPUTED, corArgs={"ordered": True, "nimp": 5}), auto(full), atol=0.04)


def test_the_seed_decides_the_imputations(mixed):
    first, again, other = (matrix(mixed, seed=seed, **IMPUTED, corArgs={"nimp": 2}) for seed in (1, 1, 2))
    assert_array_equal(first, again)
    assert not np.array_equal(first, other)


def test_auxiliary_columns_fill_gaps_without_becoming_nodes(selective):
    data, fiml = selective[1].assign(id="text"), MANTAR | {"missing": "fiml"}
    net = network(data, "EBICglasso", **fiml, corArgs={"network_vars": ["x4", "x2", "x3"], "auxiliary_vars": ["x1"]})
    assert net.labels == ["x4", "x2", "x3"]
    assert_allclose(net.results["corMat"], matrix(selective[1], **fiml)[np.ix_([3, 1, 2], [3, 1, 2])], atol=1e-8)
    assert net.results["sampleSize"] == network(data[net.labels]).results["sampleSize"]
    for kind in ("nonparametric", "node"):
        assert set(pb.bootnet(net, 10, type=kind, seed=1, verbose=False).bootTable["node1"]) == set(net.labels)
    with pytest.raises(pb.InputError, match="auxiliary_vars"):
        pb.bootnet(net, 4, type="parametric", verbose=False)


def test_an_empty_cell_is_warned_about():
    data = pd.DataFrame({"a": [1, 1, 0, 0] + [0] * 996, "b": [0, 0, 1, 1] + [0] * 996})
    with pytest.warns(pb.PybootnetWarning, match="never occurs for 'a with b'"):
        assert auto(data).iloc[0, 1] == pytest.approx(0.77, abs=0.01)


def test_a_correlation_at_its_limit_is_warned_about():
    x = factor_scores(100, 2)["x1"]
    with pytest.warns(pb.PybootnetWarning, match="'score with high' is all but perfect"):
        auto({"score": x, "high": x > 0})


def test_an_indefinite_matrix_names_rare_categories_and_can_be_repaired():
    data = recorded("correlations")["forced"]["data"]
    with pytest.raises(pb.InputError, match=r"smallest eigenvalue -.*nonPositiveDefinite.*Fewer than 5 rows have 'x"):
        network(data, "EBICglasso", corMethod="cor_auto")
    forced = {"corMethod": "cor_auto", "corArgs": {"forcePD": True}}
    with pytest.warns(pb.PybootnetWarning, match="repair changed"):
        assert_array_equal(matrix(data, default="EBICglasso", **forced), auto(data, forcePD=True))
    assert np.linalg.eigvalsh(matrix(data, default="pcor", **forced))[0] > 0.005


@pytest.mark.parametrize("options", [{"corMethod": "cor_auto"}, MANTAR | {"missing": "fiml"}, IMPUTED])
@pytest.mark.parametrize("pair", [("x1", "x2"), ("x2", "x4"), ("x1", "x3")])
def test_a_pair_never_answered_together_is_refused(mixed, options, pair):
    mixed.loc[:74, pair[0]] = mixed.loc[75:, pair[1]] = np.nan
    with pytest.raises(pb.InputError, match=f"'{pair[0]}', '{pair[1]}' are never answered together"):
        network(mixed, **options)


def test_fiml_without_a_maximum_is_refused():
    data = factor_scores(30, 6)
    data.loc[4:, "x1"] = np.nan
    with pytest.raises(pb.InputError, match="found no estimate"):
        auto(data, missing="fiml")


@pytest.mark.parametrize(("column", "message"), [(["m", "f"] * 75, "Text"), (np.nan, "No values"), (1, "Only one")])
def test_cor_auto_drops_no_column(mixed, column, message):
    with pytest.raises(pb.InputError, match=f"{message}.*'extra'"):
        auto(mixed.assign(extra=column))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"missing": "fiml"}, "needs corMethod='cor_auto' or 'cor_mantar'"),
        ({"corMethod": "cor_auto", "missing": "stackedMI"}, "needs corMethod='cor_mantar'"),
        ({"corMethod": "cor_auto", "missing": "fiml"}, "'x2', 'x4' count as ordinal"),
        ({"corMethod": "cor_auto", "corArgs": {"npn.SKEPTIC": True}}, "npn_SKEPTIC is for continuous"),
        ({"corMethod": "cor_auto", "corArgs": {"forcepd": True}}, "Did you mean 'forcePD'"),
        ({"corMethod": "cor_auto", "missing": "listwise", "corArgs": {"missing": "pairwise"}}, "conflicts"),
        (MANTAR | {"corArgs": {"nimp": 5}}, "nimp is a setting of the imputation"),
        (MANTAR | {"corArgs": {"ordered": [True, False]}}, "2 entries for 5 columns"),
        (MANTAR | {"corArgs": {"auxiliary_vars": "x1"}}, "Add missing='fiml'"),
        (MANTAR | {"corArgs": {"auxiliary_vars": [1], "network_vars": [1, 2]}}, "both list 'x1'"),
        (IMPUTED | {"corArgs": {"imp_method": "cart"}}, "imp_method='cart' is not available"),
        (IMPUTED | {"corArgs": {"imp_method": "norm", "ordered": "x2"}}, "between the categories"),
        ({"threshold": "locfdr", "alpha": 0.01}, "alpha is the level"),
    ],
)
def test_options_that_cannot_be_honoured_are_refused(mixed, options, message):
    with pytest.raises(pb.InputError, match=message):
        network(mixed, **options)
