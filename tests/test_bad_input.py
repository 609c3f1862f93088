"""Bad input is refused before the first fit, with the column or argument named."""

import numpy as np
import pandas as pd
import pytest

import pybootnet as pb
from tests.support import likert

GOOD = likert(120, 5, seed=2)
GAPPY = likert(120, 5, seed=2, missing=0.05)
HALVES = GOOD.assign(x1=GOOD.x1[:60], x2=GOOD.x2[60:])

DATA = {
    "constant": (GOOD.assign(flat=3), "one value in 'flat'"),
    "empty": (GOOD.assign(blank=np.nan), "No values in 'blank'"),
    "text": (GOOD.assign(who=[f"p{i}" for i in range(120)]), "'who', such as 'p0'"),
    "stray word": (GOOD.assign(x2=["n/a", *GOOD.x2[1:]]), "'x2', such as 'n/a'"),
    "unordered": (GOOD.assign(sex=pd.Categorical(["f", "m"] * 60)), "unordered categories in 'sex'"),
    "date": (GOOD.assign(day=pd.date_range("2020-01-01", periods=120)), "'day'"),
    "infinite": (GOOD.assign(x3=[np.inf, *GOOD.x3[1:]]), "Infinite values in 'x3'"),
    "copy": (GOOD.assign(again=GOOD.x2), "'x2', 'again' are duplicates"),
    "reversed copy": (GOOD.assign(again=7 - GOOD.x2), "'x2', 'again' follows exactly"),
    "sum score": (GOOD.assign(total=GOOD.x1 + GOOD.x2 + GOOD.x4), "'x1', 'x2', 'x4', 'total' follows exactly"),
    "sum score with gaps": (GAPPY.assign(total=GAPPY.x1 + GAPPY.x2), "'x1', 'x2', 'total' follows exactly"),
    "sum that skips gaps": (GAPPY.assign(total=GAPPY.sum(axis=1)), "'total' follows exactly"),
    "same name": (GOOD.set_axis(list("aabcd"), axis=1), "called 'a'"),
    "correlations": (GOOD.corr(), "raw data"),
    "covariances": (GOOD.cov().to_numpy(), "raw data"),
    "never together": (HALVES, "'x1', 'x2' are never answered together"),
    "square noise": (np.random.default_rng(0).normal(size=(10, 10)), "10 rows are too few for 10 columns"),
    "one column": (GOOD[["x1"]], "at least 2 columns"),
    "one row": (GOOD[:1], "at least 3 rows"),
    "a path": ("data.csv", "read_data"),
    "ragged": ({"a": [1, 2, 3], "b": [1]}, "not a rectangular table"),
    "lists as cells": (GOOD.assign(x2=[[1]] * 120), "cells of 'x2'"),
    "huge": (GOOD.assign(x2=GOOD.x2 * 1e200), "'x2' are too large"),
}


@pytest.mark.parametrize("default", ["EBICglasso", "pcor"])
@pytest.mark.parametrize("case", DATA)
def test_unusable_data(case, default):
    data, message = DATA[case]
    with pytest.raises(pb.InputError, match=message):
        pb.estimateNetwork(data, default, verbose=False)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "give default="),
        ({"default": "ebicglaso"}, "Did you mean 'EBICglasso'"),
        ({"default": "pcor", "fun": np.cov}, "conflicts with fun"),
        ({"default": "EBICglasso", "tunning": 1}, "Did you mean 'tuning'"),
        ({"default": "EBICglasso", "thr": 1e-11}, "'thr' is not an option"),
        ({"default": "EBICglasso", "threshold": 0.001}, "threshold must be True or False"),
        ({"default": "EBICglasso", "tuning": -1}, "tuning must be"),
        ({"default": "EBICglasso", "lambda.min.ratio": 0.1}, "Did you mean 'lambda_min_ratio'"),
        ({"default": "pcor", "threshold": True}, "threshold must be"),
        ({"default": "pcor", "alpha": 0.01}, "threshold=.sig."),
        ({"default": "pcor", "adjacency": np.ones((4, 4))}, "adjacency must be a symmetric 5 x 5"),
        ({"default": "pcor", "adjacency": np.ones((5, 5)), "threshold": "sig"}, "conflicts with threshold"),
        ({"default": "pcor", "labels": ["a", "b"]}, "2 names for 5 nodes"),
        ({"default": "pcor", "labels": list("aabcd")}, "called 'a'"),
        ({"default": "pcor", "labels": dict(zip(GOOD, "abcde", strict=True))}, "in the order of the columns"),
        ({"default": "pcor", "corMethod": "pearson"}, "Did you mean 'cor'"),
        ({"default": "pcor", "adjacency": "chain"}, "adjacency must be"),
        ({"default": "pcor", "directed": True}, "directed=True conflicts"),
        ({"default": "pcor", "corArgs": {"methd": "spearman"}}, "Did you mean 'method'"),
        ({"fun": lambda data, power=1: data.corr(), "powr": 2}, "Did you mean 'power'"),
        ({"fun": lambda data: np.eye(3)}, "square matrix"),
        ({"fun": lambda data: np.triu(data.corr())}, "directed=True"),
        ({"fun": lambda data: data.corr() * np.nan}, "missing or infinite"),
    ],
)
def test_estimation_arguments(arguments, message):
    with pytest.raises(pb.InputError, match=message):
        pb.estimateNetwork(GOOD, verbose=False, **arguments)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"boots": 5}, "Did you mean 'nBoots'"),
        ({"Type": "case"}, "Did you mean 'type'"),
        ({"corMethod": "spearman"}, "already estimated"),
        ({"default": "EBICglasso"}, "already estimated"),
        ({"statistics": "strenght"}, "Did you mean 'strength'"),
        ({"statistics": "intercept"}, "no intercepts"),
        ({"replacement": False}, "needs propBoot below 1"),
        ({"caseMax": 0.9}, "caseMax has no effect"),
        ({"type": "case", "caseMax": 1}, "leaves 0 of 120 rows"),
        ({"type": "case", "caseMin": 0.8}, "must not exceed"),
        ({"type": "case", "subCases": 500}, "subCases must be"),
        ({"type": "node", "subNodes": [1, 3]}, "subNodes must be"),
        ({"type": ["g", "c"]}, "to estimateNetwork"),
        ({"nBoots": 0}, "nBoots must be"),
        ({"nBoots": 10**12}, "Lower nBoots"),
        ({"nCores": 0}, "nCores must be"),
        ({"seed": 2**40}, "seed must be"),
        ({"sample_kind": "rounding"}, "Did you mean 'Rounding'"),
    ],
)
def test_bootstrap_arguments(arguments, message, monkeypatch):
    net = pb.estimateNetwork(GOOD, "pcor")
    monkeypatch.setattr(net.bound_estimator, "fit", lambda batch: pytest.fail("a replicate was fitted"))
    with pytest.raises(pb.InputError, match=message):
        pb.bootnet(net, verbose=False, **arguments)


@pytest.mark.filterwarnings("ignore::pybootnet.PybootnetWarning")
def test_alpha_beside_a_significance_threshold_is_refused_on_raw_data():
    with pytest.raises(pb.InputError, match="exponent"):
        pb.bootnet(GOOD, default="pcor", threshold="sig", alpha=0.001)


def test_a_significance_level_given_as_the_exponent_is_flagged():
    with pytest.warns(pb.PybootnetWarning, match="not a significance level"):
        pb.bootnet(GOOD, 5, "pcor", alpha=0.05)


def test_missing_stop():
    assert pb.estimateNetwork(GOOD, "pcor", missing="stop").nNode == 5
    with pytest.raises(pb.InputError, match="Missing values in 'x1'"):
        pb.estimateNetwork(GAPPY, "pcor", missing="stop")


def test_a_correlation_network_needs_no_inverse():
    wide = np.random.default_rng(0).normal(size=(8, 10))
    np.testing.assert_allclose(pb.estimateNetwork(wide, "cor").graph, np.corrcoef(wide.T) - np.eye(10), atol=1e-12)


@pytest.mark.parametrize("default", ["EBICglasso", "pcor"])
def test_contradictory_pairwise_correlations(default):
    x, noise = np.random.default_rng(0).normal(size=(2, 100)) * [[1], [0.3]]
    blocks = [{"a": x, "b": x + noise}, {"b": x, "c": x + noise}, {"a": x, "c": noise - x}]
    data = pd.concat(map(pd.DataFrame, blocks))
    with pytest.raises(pb.InputError, match=r"smallest eigenvalue -0.9.*nonPositiveDefinite='continue'"):
        pb.estimateNetwork(data, default)
    with pytest.warns(pb.PybootnetWarning, match="repair changed"):
        net = pb.estimateNetwork(data, default, nonPositiveDefinite="continue", verbose=False)
    assert net.results["repair"] > 0.4
    assert np.abs(net.graph.to_numpy()).max() < 0.9


def test_likely_codes_and_identifiers_are_used_but_flagged():
    with pytest.warns(pb.PybootnetWarning, match="-99.*'x1'"):
        pb.estimateNetwork(GOOD.assign(x1=[-99, *GOOD.x1[1:]]), "pcor")
    with pytest.warns(pb.PybootnetWarning, match="'id'.*identifier"):
        assert pb.estimateNetwork(GOOD.assign(id=range(120)), "pcor").nNode == 6


def test_results_of_the_wrong_kind():
    result = pb.bootnet(GOOD, 20, "pcor", seed=1, verbose=False)
    with pytest.raises(pb.InputError, match="type='case' or 'node'"):
        pb.corStability(result)
    with pytest.raises(pb.InputError, match="result of bootnet"):
        pb.bootInclude(result.sample)
    with pytest.raises(pb.InputError, match="derived from a bootstrap"):
        pb.bootnet(pb.bootThreshold(result, verbose=False))
    with pytest.raises(pb.InputError, match="not a model"):
        pb.bootnet(GOOD, default="cor", type="parametric")


def test_a_matrix_with_a_misspelt_node_is_not_taken_by_position(items):
    names = ["X1", *items.columns[:0:-1]]
    with pytest.raises(pb.InputError, match="adjacency names some nodes, but not 'x1'"):
        pb.estimateNetwork(items, "pcor", adjacency=pd.DataFrame(1, names, names))
