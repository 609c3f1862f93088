"""ggmModSelect, huge, ncvRegularize, nodeRegresIC, relimp, TMFG and LoGo, through bootnet's functions."""

import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.linalg import hadamard
from scipy.stats import multivariate_normal

import pybootnet as pb
from pybootnet.kernels.glasso import fit_structure
from pybootnet.kernels.linalg import partial_correlations
from pybootnet.kernels.observed_likelihood import IncompleteSample, likeliest_means
from pybootnet.resampling.stream import RStream
from tests.support import factor_scores, likert, recorded

pytestmark = pytest.mark.filterwarnings("ignore::pybootnet.PybootnetWarning")

ANSWERS = recorded("gaussian")
DEFAULTS = ["ggmModSelect", "huge", "ncvRegularize", "nodeRegresIC", "relimp", "TMFG", "LoGo"]
# R's graphical lassos stop at 1e-4; the other estimators have closed forms.
ITERATIVE = dict.fromkeys(("ggmModSelect", "huge", "ncvRegularize"), 1e-4)


def estimate(data, default, **options):
    return pb.estimateNetwork(data, default, verbose=False, **options)


def graph(data, default, **options):
    return estimate(data, default, **options).graph.to_numpy()


def replicates(network, count, **arguments):
    return pb.bootnet(network, count, statistics="edge", seed=3, verbose=False, **arguments).replicates


def arguments_of(case):
    return {name: value.item() for name, value in case["arguments"].items()}


@pytest.mark.parametrize("case", ANSWERS["networks"], ids=lambda case: "-".join(map(str, arguments_of(case).values())))
def test_networks_equal_rs(case):
    arguments = arguments_of(case)
    ours = graph(ANSWERS["tables"][case["table"].item()], seed=7, **arguments)
    assert ours.any()
    np.testing.assert_array_equal(ours != 0, case["graph"] != 0)
    np.testing.assert_allclose(ours, case["graph"], atol=ITERATIVE.get(arguments["default"], 1e-10), rtol=0)


SETTINGS = [
    *({"default": default} for default in DEFAULTS),
    {"default": "relimp", "structureDefault": "LoGo", "type": "car"},
    {"default": "ncvRegularize", "missing": "fiml", "nlambda": 10},
]


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
def test_replicates_equal_single_fits_of_their_rows_and_nodes(settings):
    data = likert(150, 6, seed=2, missing=0.03)
    network, stream = estimate(data, **settings), RStream(3)
    for replicate in replicates(network, 3).graphs["1"]:
        resample = data.iloc[stream.sample(150, 150, replace=True)]
        np.testing.assert_allclose(replicate, graph(resample, **settings), atol=1e-6)
    dropped = replicates(network, 6, type="node")
    for replicate, present in zip(dropped.graphs["1"], dropped.present, strict=True):
        np.testing.assert_allclose(replicate[present][:, present], graph(data.loc[:, present], **settings), atol=1e-6)


@pytest.mark.parametrize("kind", ["case", "jackknife", "parametric"])
@pytest.mark.parametrize("default", DEFAULTS)
def test_the_other_bootstraps_run_or_are_refused(default, kind):
    network = estimate(likert(60, 5, seed=3, missing=0.02, loading=0.85), default)
    if kind == "parametric" and default in ("relimp", "TMFG"):
        with pytest.raises(pb.InputError, match="not a model"):
            replicates(network, 5, type=kind)
    else:
        graphs = replicates(network, 10, type=kind).graphs["1"]
        assert np.isfinite(graphs).all()
        assert graphs.std(axis=0).max() > 0


@pytest.mark.parametrize("settings", [*SETTINGS, {"default": "huge", "criterion": "ric"}], ids=str)
def test_a_replicate_does_not_depend_on_its_neighbours_or_on_pickling(settings):
    network = estimate(likert(150, 6, seed=2, missing=0.03), **settings)
    few = replicates(pickle.loads(pickle.dumps(network)), 3).graphs["1"]
    np.testing.assert_array_equal(replicates(network, 20, nCores=2).graphs["1"][:3], few)


@pytest.mark.parametrize("default", DEFAULTS)
def test_uncorrelated_columns_give_no_edges(default):
    weights = graph(hadamard(32)[:, 1:7].astype(float), default)
    np.testing.assert_allclose(weights[~np.eye(6, dtype=bool)], 0, atol=1e-12)


@pytest.mark.parametrize("default", sorted(set(DEFAULTS) - {"TMFG"}))
def test_a_sum_score_is_refused_by_name(items, default):
    with pytest.raises(pb.InputError, match="'x1', 'x2', 'total'"):
        estimate(items.assign(total=items.x1 + items.x2), default)


@pytest.mark.parametrize("default", DEFAULTS)
def test_missing_stop_refuses_only_gaps(items, default):
    np.testing.assert_array_equal(graph(items, default, missing="stop"), graph(items, default))
    with pytest.raises(pb.InputError, match="Missing values in 'x2'"):
        estimate(items.assign(x2=items.x2.shift()), default, missing="stop")


@pytest.mark.parametrize(
    ("default", "options", "message"),
    [
        ("huge", {"corMethod": "spearman"}, "'corMethod' is not an option"),
        ("huge", {"missing": "pairwise"}, "missing='pairwise' is not available"),
        ("huge", {"criterion": "stars", "tuning": 0}, "tuning has no effect"),
        ("huge", {"criterion": "ric", "nlambda": 5}, "nlambda has no effect"),
        ("TMFG", {"sampleSize": "maximum"}, "'sampleSize' is not an option"),
        ("relimp", {"type": "pmvd"}, "type='pmvd' is not available"),
        ("relimp", {"tuning": 0}, "'tuning' is not an option"),
        ("relimp", {"structureDefault": "pcor", "tuning": 0}, "'tuning' is not an option of default='pcor'"),
        ("relimp", {"structureDefault": "custom"}, "the function itself"),
        ("relimp", {"structureArgs": {"tuning": 0}}, "structureDefault"),
        ("nodeRegresIC", {"ns": [100, 200]}, "2 values for 6 nodes"),
        ("nodeRegresIC", {"rule": "OR", "pcor_merge_rule": "or"}, "the same option"),
        ("nodeRegresIC", {"missing": "listwise", "regressionSampleSize": "total"}, "conflicts with listwise"),
        ("ncvRegularize", {"corMethod": "spearman", "likelihood_comp": "obs_based"}, "needs corMethod='cor_mantar'"),
        ("ncvRegularize", {"penalty": "scad", "gamma": 2}, "above 2"),
        ("ncvRegularize", {"penalty": "glasso", "vary": "both"}, "vary has no effect"),
        ("ncvRegularize", {"ic_type": "aic", "tuning": 0.5}, "tuning has no effect"),
        ("ncvRegularize", {"lambda": 0.1, "nlambda": 5}, "nlambda has no effect"),
    ],
)
def test_options_are_refused_by_name(items, default, options, message):
    with pytest.raises(pb.InputError, match=message):
        estimate(items, default, **options)


class TestHuge:
    def test_columns_may_outnumber_rows(self):
        weights = graph(factor_scores(20, 30, loading=0.9), "huge", criterion="ric", seed=1)
        assert np.count_nonzero(weights[:15, :15]) > 3 * np.count_nonzero(weights[:15, 15:])

    @pytest.mark.parametrize("criterion", ["ric", "stars"])
    def test_a_chain_is_recovered_from_skewed_rows_with_gaps(self, criterion):
        chain = np.eye(30, k=1) + np.eye(30, k=-1)
        rng = np.random.RandomState(0)
        data = np.exp(rng.multivariate_normal(np.zeros(30), np.linalg.inv(np.eye(30) - 0.35 * chain), 1500))
        data[:40, 0] = np.nan
        weights = graph(data, "huge", criterion=criterion, seed=1)
        assert weights[chain == 1].min() > 0.1
        assert np.abs(weights[chain == 0]).max() < 0.07

    @pytest.mark.parametrize("criterion", ["ebic", "ric", "stars"])
    def test_data_without_a_complete_row_are_refused(self, items, criterion):
        with pytest.raises(pb.InputError, match="Fewer than 2 rows"):
            estimate(items.mask(np.tile(np.eye(6, dtype=bool), (50, 1))), "huge", criterion=criterion)

    def test_ric_does_not_depend_on_units(self, items):
        plain, moved = (graph(data, "huge", criterion="ric", npn=False, seed=1) for data in (items, 7 * items + 50))
        assert plain.any()
        np.testing.assert_allclose(plain, moved, atol=1e-6)

    def test_stars_keeps_edges_that_are_always_stable(self):
        # Only the strongest of the 15 pairs is ever in doubt, which keeps the instability below its limit.
        data = factor_scores(1000, 6, loading=0.2)
        data["x2"] += 2 * data["x1"]
        weights = graph(data, "huge", criterion="stars", lambda_min_ratio=0.5, seed=1)
        assert np.argwhere(weights).tolist() == [[0, 1], [1, 0]]

    def test_stars_names_a_column_that_a_subsample_flattens(self, items):
        with pytest.raises(pb.InputError, match="'rare' is left in a subsample"):
            estimate(items.assign(rare=np.arange(300) == 0), "huge", criterion="stars", seed=1)


class TestRelativeImportance:
    @pytest.mark.parametrize("case", ANSWERS["importance"], ids=lambda case: case["type"].item())
    def test_each_type_equals_relaimpos(self, case):
        ours = graph(ANSWERS["tables"]["data"], "relimp", type=case["type"].item(), normalized=False)
        np.testing.assert_allclose(ours[1:, 0], case["shares"], atol=1e-10)

    def test_shares_add_up_to_the_explained_variance(self):
        data = factor_scores(200, 15)
        explained = 1 - 1 / np.diag(np.linalg.inv(data.corr()))
        np.testing.assert_allclose(graph(data, "relimp", normalized=False).sum(axis=0), explained, atol=1e-10)

    @pytest.mark.parametrize("metric", ["lmg", "last", "genizi"])
    def test_a_structure_of_ones_own_splits_the_regressions(self, items, metric):
        blocks = np.kron(np.eye(2), np.ones((3, 3)))
        whole = graph(items, "relimp", type=metric, structureDefault=lambda data: blocks)
        np.testing.assert_allclose(whole[:3, :3], graph(items.iloc[:, :3], "relimp", type=metric), atol=1e-12)
        assert not whole[blocks == 0].any()

    @pytest.mark.parametrize("default", ["IsingFit", "huge"])
    def test_a_structure_decides_the_edges_of_every_replicate(self, items, default):
        networks = estimate(items, "relimp", structureDefault=default), estimate(items, default)
        shares, structures = (replicates(network, 6, type="node").graphs["1"] for network in networks)
        np.testing.assert_array_equal(shares != 0, structures != 0)

    def test_structure_arguments_reach_names_that_relimp_shares(self, items):
        weights = graph(items, "relimp", structureDefault="pcor", structureArgs={"threshold": "sig"})
        np.testing.assert_array_equal(weights != 0, graph(items, "pcor", threshold="sig") != 0)

    def test_exponential_work_is_refused_with_the_way_out(self):
        data = factor_scores(300, 30, factors=6)
        for options in ({}, {"structureDefault": "pcor"}):
            with pytest.raises(pb.InputError, match="at most 24, not 29"):
                estimate(data, "relimp", **options)
        np.testing.assert_allclose(graph(data, "relimp", structureDefault="LoGo").sum(axis=0), 1)

    def test_any_names_work_and_loops_are_not_counted(self, items):
        network = estimate(items.rename(columns={"x1": "low mood", "x2": "a ~ b"}), "relimp")
        assert network.summary().loc[0, ["nEdge", "nPossible"]].tolist() == [30, 30]


class TestFilters:
    @pytest.mark.parametrize(("p", "edges"), [(2, 1), (3, 3), (4, 6), (5, 9), (40, 114)])
    def test_the_graph_has_as_many_edges_as_a_planar_one_can(self, p, edges):
        assert np.count_nonzero(np.triu(graph(factor_scores(30, p), "TMFG"), 1)) == edges

    def test_logo_is_the_maximum_likelihood_fit_of_the_filtered_graph(self):
        data = factor_scores(200, 12)
        fit = fit_structure(data.corr().to_numpy()[None], graph(data, "TMFG")[None] != 0)
        np.testing.assert_allclose(graph(data, "LoGo"), partial_correlations(fit.precision)[0], atol=1e-6)

    def test_filtered_partial_correlations_can_be_simulated_from(self, items):
        network = estimate(items, "TMFG", graphType="pcor")
        assert (
            np.abs(replicates(network, 50, type="parametric").graphs["1"].mean(axis=0) - network.graph).max(axis=None)
            < 0.1
        )


class TestNodeRegression:
    def test_or_lets_a_lone_coefficient_stand_for_its_own_pair(self):
        data = likert(80, 9, seed=4)
        both, either = estimate(data, "nodeRegresIC"), graph(data, "nodeRegresIC", rule="OR")
        betas = both.results["betas"]
        lone = (betas == 0) != (betas.T == 0)
        assert lone.any()
        np.testing.assert_allclose(either, np.where(lone, betas + betas.T, both.graph))

    def test_no_single_change_lowers_the_textbook_aicc(self):
        data = factor_scores(25, 7, seed=1, loading=0.85)
        R, chosen = data.corr().to_numpy(), estimate(data, "nodeRegresIC", criterion="aicc").results["betas"] != 0

        def aicc(target, used):
            k, residual = used.sum() + 1, 1 - R[target, used] @ np.linalg.solve(R[used][:, used], R[used, target])
            return 25 * np.log(residual) + 2 * k + 2 * k * (k + 1) / (25 - k - 1)

        for target, other in itertools.permutations(range(7), 2):
            assert aicc(target, chosen[target]) < aicc(target, chosen[target] ^ (np.arange(7) == other))

    def test_sample_sizes_follow_their_rule(self, items):
        data = items.assign(x1=items.x1.shift(60), x2=items.x2.shift(-30))
        for options, sizes in [
            ({}, [240, 270, 300, 300, 300, 300]),
            ({"regressionSampleSize": "average"}, 285),
            ({"n_calc": "max"}, 300),
            ({"missing": "listwise"}, 210),
            ({"ns": 50}, 50),
        ]:
            np.testing.assert_allclose(estimate(data, "nodeRegresIC", **options).results["ns"], sizes)


class TestNonconvex:
    def test_the_glasso_penalty_is_ebicglasso(self, items):
        np.testing.assert_allclose(
            graph(items, "ncvRegularize", penalty="glasso"), graph(items, "EBICglasso"), atol=1e-6
        )

    def test_no_penalty_gives_the_partial_correlations(self, items, net):
        np.testing.assert_allclose(graph(items, "ncvRegularize", lambda_=0), net.graph, atol=1e-6)

    def test_reversing_items_only_flips_signs(self):
        data = likert(200, 6, seed=5, missing=0.1) * [1, -1, 1, 1, -1, 1]
        turned = estimate(data, "ncvRegularize", principalDirection=True)
        np.testing.assert_allclose(turned.results["ic"], estimate(data, "ncvRegularize").results["ic"], atol=1e-3)

    def test_the_likelihood_of_incomplete_rows_equals_scipys(self):
        rows = likert(40, 4, missing=0.3).to_numpy() - 3
        weights, covariance = np.arange(40.0) % 3 + 1, factor_scores(50, 4).cov().to_numpy()

        def deviance(means):
            return sum(
                weight
                * (
                    -2 * multivariate_normal.logpdf(row[seen], means[seen], covariance[seen][:, seen])
                    - seen.sum() * np.log(2 * np.pi)
                )
                for row, seen, weight in zip(rows, ~pd.isna(rows), weights, strict=True)
                if seen.any()
            )

        means, precision = likeliest_means(rows, weights, covariance), np.linalg.inv(covariance)
        ours = IncompleteSample(rows - means, weights).deviance(precision, np.linalg.slogdet(precision)[1])
        assert ours == pytest.approx(deviance(means))
        assert all(deviance(means + step) > ours for step in 1e-3 * np.vstack([np.eye(4), -np.eye(4)]))
