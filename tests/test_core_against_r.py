"""The core workflow against R's recorded answers."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pybootnet as pb
from pybootnet.resampling.stream import RStream
from tests.support import recorded

pytestmark = pytest.mark.filterwarnings("ignore::pybootnet.PybootnetWarning")

R = recorded("core")
EXACT = 1e-10  # Closed forms differ only by rounding.
CONVERGED = 1e-6  # Our solver stops at an optimality residual of 1e-7; R's was run to 1e-10.
R_DEFAULT_TOLERANCE = 1e-4  # bootnet cannot tighten glasso for a fixed structure.

EBIC = {
    "plain": {},
    "bic": {"tuning": 0},
    "refit": {"refit": True},
    "cut": {"threshold": True},
    "grid": {"nlambda": 15, "lambda_min_ratio": 0.2},
    "cov": {"corMethod": "cov"},
    "spearman": {"corMethod": "spearman"},
    "kendall": {"corArgs": {"method": "kendall"}},
    "listwise": {"missing": "listwise", "corMethod": "spearman"},
    "rank": {"transform": "rank"},
    "quantile": {"transform": "quantile"},
    "principal": {"principalDirection": True},
    "weighted": {"penalizeMatrix": 1 - R["chain"]},
    "diagonal": {"penalize_diagonal": True},
}
PATHS = ["edge", "length", "distance", "strength", "closeness", "betweenness", "expectedInfluence"]
BOOTS = {
    "nonparametric": {"seed": 1, "statistics": PATHS},
    "case": {"seed": 2, "type": "case", "nBoots": 60, "statistics": ["edge", "strength", "betweenness"]},
    "rounding": {"seed": 3, "type": "case", "sample_kind": "Rounding"},
    "node": {"seed": 4, "type": "node", "subNodes": [3, 4, 5, 6], "statistics": ["edge", "strength", "closeness"]},
    "parametric": {"seed": 5, "type": "parametric", "data": R["complete"]},
    "subsample": {"seed": 6, "propBoot": 0.6, "replacement": False},
    "redrawn": {"seed": 7, "data": R["rare"]},
    "directed": {
        "seed": 8,
        "default": None,
        "fun": lambda data: (data.corr().to_numpy() - np.eye(7)) * np.outer(np.arange(1, 8), 1 / np.arange(1, 8)),
        "directed": True,
        "statistics": ["edge", "strength", "closeness", "betweenness", "expectedInfluence"],
    },
}


def graph(default, **options):
    return pb.estimateNetwork(R["gappy"], default, verbose=False, **options).graph.to_numpy()


def bootstrap(name):
    return pb.bootnet(**{"data": R["gappy"], "nBoots": 12, "default": "pcor", "verbose": False} | BOOTS[name])


def assert_same_graph(ours, theirs, atol):
    assert_allclose(ours, theirs, atol=atol)
    assert_array_equal(ours == 0, theirs == 0)


def assert_same_table(ours, theirs):
    pd.testing.assert_frame_equal(ours, theirs, check_dtype=False, atol=EXACT, rtol=1e-9)


def without_closeness_ranks(table):
    """The two middle nodes of a tree are equally close, and only rounding orders them."""
    return table.assign(**table.filter(like="rank_").mask(table["type"] == "closeness", axis=0))


@pytest.mark.parametrize("answer", R["streams"], ids=lambda answer: str(answer["n"]))
def test_random_stream(answer):
    stream, n, size = RStream(-7), int(answer["n"]), len(answer["with"])
    assert_array_equal(stream.sample(n, size, replace=True) + 1, answer["with"])
    assert_array_equal(stream.sample(n, size) + 1, answer["without"])
    assert_allclose(stream.normal(3), answer["normal"], atol=EXACT)


@pytest.mark.parametrize("name", EBIC)
def test_ebic_glasso(name):
    assert_same_graph(graph("EBICglasso", **EBIC[name]), R["ebic"][name], CONVERGED)


@pytest.mark.parametrize("rule", R["sizes"])
def test_sample_size_rules(rule):
    net = pb.estimateNetwork(R["gappy"], "cor", sampleSize=rule)
    assert net.results["sampleSize"] == pytest.approx(R["sizes"][rule])
    assert net.nPerson == 240


@pytest.mark.parametrize("test", R["pcor"])
def test_significance_thresholds(test):
    assert_same_graph(graph("pcor", threshold=test, alpha=0.2), R["pcor"][test], EXACT)
    assert_same_graph(graph("cor", threshold=test, alpha=0.001), R["cor"][test], EXACT)


def test_fixed_structure_and_numeric_threshold():
    assert_same_graph(graph("pcor", adjacency=R["chain"]), R["fixed"], R_DEFAULT_TOLERANCE)
    assert_same_graph(graph("pcor", threshold=0.1), R["cut"], EXACT)


@pytest.mark.parametrize("name", BOOTS)
def test_tables_summary_and_final_stream(name):
    result, answer = bootstrap(name), R["boots"][name]
    assert_same_table(result.sampleTable, answer["sampleTable"])
    assert_same_table(without_closeness_ranks(result.bootTable), without_closeness_ranks(answer["bootTable"]))
    assert_same_table(result.summary(statistics=result.statistics), answer["summary"])
    assert_array_equal(result.last_state.view(np.int32), answer["state"])


def test_ranked_and_per_node_summaries():
    assert_same_table(bootstrap("nonparametric").summary(statistics=["edge", "betweenness"], rank=True), R["ranked"])
    assert_same_table(bootstrap("case").summary(statistics="strength", perNode=True), R["per_node"])


def test_cs_coefficients():
    assert pb.corStability(bootstrap("case"), verbose=False).to_dict() == pytest.approx(
        {k: float(v) for k, v in R["cs"].items()}
    )


def test_difference_tests_and_threshold():
    result = bootstrap("nonparametric")
    assert_same_table(pb.differenceTest(result, ["q1", "q5"], ["q2", "q3"]), R["nodes_differ"])
    assert_same_table(pb.differenceTest(result, "q1", "q5", "edge", 0.3, x2="q2", y2="q4"), R["edges_differ"])
    assert_same_graph(pb.bootThreshold(result, 0.2).graph.to_numpy(), R["thresholded"], EXACT)


def test_transformations():
    assert_same_table(pb.binarize(R["complete"]), R["binarized"])
    assert_same_table(pb.rank_transformation(R["gappy"], "last"), R["ranks"])
    assert_same_table(pb.quantile_transformation(R["gappy"]), R["scores"])
