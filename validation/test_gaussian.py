"""The Gaussian estimators beside R, in the settings that the agreement table does not reach."""

import numpy as np
import pytest

import pybootnet as pb
from tests.support import factor_scores, likert
from validation.r import r

pytestmark = pytest.mark.filterwarnings("ignore::pybootnet.PybootnetWarning")

# R's graphical lassos stop at 1e-4, which now and then changes the graph or the penalty that wins.
ATOL, SHARE = 3e-4, 0.9
# huge leaves normal scores uncentred and scales them all by the first column. With the ties of a resample,
# that moves the penalty of "ric" by a fraction of a per cent.
RIC_ATOL = 2e-3
CLOSED_FORM = 1e-9

# Loading bootnet takes a random number, so that comes before the seed is set.
BOOTSTRAP = """
    library(bootnet)
    set.seed(5)
    result <- do.call(bootnet, c(list(data, count, verbose = FALSE), arguments))
    lapply(c(list(result$sample), result$boots), function(network) as.matrix(network$graph))
"""
# bootnet reaches regularization_net only in mantar 0.3, so it is given to bootnet as a function.
NONCONVEX = """
    fit <- function(data) do.call(mantar::regularization_net, c(list(data, count_diagonal = FALSE), settings))$pcor
    arguments <- list(fun = fit)
"""


def ours(data, count, **arguments):
    """The sample's graph, then those of its replicates."""
    result = pb.bootnet(data, count, seed=5, verbose=False, **arguments)
    return np.concatenate([result.sample.graph.to_numpy()[None], result.replicates.graphs["1"]])


def assert_agreement(graphs, theirs, atol=ATOL):
    close = np.abs(graphs - np.array(theirs)).max(axis=(1, 2)) < atol
    assert close[0]
    assert close.mean() >= SHARE


@pytest.mark.r("bootnet", "mantar")
@pytest.mark.parametrize(("penalty", "missing"), [("atan", 0), ("mcp", 0.01)])
def test_nonconvex_replicates_selection_and_intervals(penalty, missing):
    data = likert(300, 8, seed=6, missing=missing)
    settings = {"penalty": penalty, "missing_handling": "pairwise"}
    graphs = ours(data, 40, default="ncvRegularize", penalty=penalty)
    theirs = np.array(r(NONCONVEX + BOOTSTRAP, data=data, count=40, settings=settings))
    assert_agreement(graphs, theirs)
    np.testing.assert_allclose((graphs[1:] != 0).mean(axis=0), (theirs[1:] != 0).mean(axis=0), atol=1.5 / 40)
    np.testing.assert_allclose(*np.quantile([graphs[1:], theirs[1:]], [0.025, 0.975], axis=1).swapaxes(0, 1), atol=0.01)


@pytest.mark.r("bootnet", "huge")
def test_ric_takes_rs_rotations():
    data, arguments = factor_scores(250, 10, seed=2), {"default": "huge", "criterion": "ric"}
    assert_agreement(ours(data, 4, **arguments), r(BOOTSTRAP, data=data, count=4, arguments=arguments), RIC_ATOL)


@pytest.mark.r("bootnet")
@pytest.mark.parametrize("start", ["glasso", "empty", "full"])
def test_the_model_search_takes_rs_steps(start):
    data, arguments = likert(120, 8, seed=7, loading=0.8), {"default": "ggmModSelect", "start": start}
    assert_agreement(ours(data, 9, **arguments), r(BOOTSTRAP, data=data, count=9, arguments=arguments))


@pytest.mark.r("bootnet", "NetworkToolbox", "relaimpo")
@pytest.mark.parametrize(
    "arguments", [{"default": "TMFG"}, {"default": "relimp", "structureDefault": "LoGo"}], ids=["TMFG", "relimp"]
)
def test_centralities_of_case_drops(arguments):
    data = likert(200, 9, seed=8, missing=0.01)
    strengths = ["strength", "expectedInfluence"] if arguments["default"] == "TMFG" else ["inStrength", "outStrength"]
    arguments = arguments | {"type": "case", "statistics": ["edge", "closeness", "betweenness", *strengths]}
    theirs = r(BOOTSTRAP + "result$bootTable$value", data=data, count=8, arguments=arguments)
    values = pb.bootnet(data, 8, seed=5, verbose=False, **arguments).bootTable["value"]
    np.testing.assert_allclose(values, theirs, atol=CLOSED_FORM)
