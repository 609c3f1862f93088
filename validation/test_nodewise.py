"""The nodewise solver beside glmnet, and the estimators that R's bootnet runs only to a loose tolerance."""

from dataclasses import replace

import numpy as np
import pytest

import pybootnet as pb
from tests.discrete_data import FAMILIES, MIXED_TYPES, binary, mixed, regression
from validation.r import r

# With thresh = 1e-14, glmnet's coefficients are good to about 1e-5.
CONVERGED = 1e-4
# mgm and IsingFit leave glmnet at 1e-7 and offer no way to change it, so their import of it is replaced.
TIGHTEN = """
imports <- parent.env(asNamespace(package))
unlockBinding("glmnet", imports)
imports$glmnet <- function(...) glmnet::glmnet(..., thresh = 1e-14, maxit = 1e7)
"""
PATH = """
fit <- glmnet::glmnet(x, drop(y), family, standardize = standardise, thresh = 1e-14, maxit = 1e7)
by_output <- if (is.list(coef(fit))) coef(fit) else list(coef(fit))
list(penalties = fit$lambda, coefficients = simplify2array(lapply(by_output, as.matrix)))
"""


def converged(package, code, **variables):
    return r(
        f"{TIGHTEN} tryCatch({{{code}}}, finally = imports$glmnet <- glmnet::glmnet)", package=package, **variables
    )


@pytest.mark.r("glmnet")
@pytest.mark.parametrize("standardise", [True, False])
@pytest.mark.parametrize(("family", "n", "p"), [*((family, 200, 8) for family in FAMILIES), ("gaussian", 15, 40)])
def test_paths_equal_those_of_glmnet(family, n, p, standardise):
    model = replace(regression(family, n, p), standardise=standardise)
    rows = np.repeat(np.arange(n), model.counts.astype(int))
    theirs = r(PATH, x=model.features.T[rows], y=model.response.T[rows], family=family, standardise=standardise)
    penalties, coefficients = model.path()
    np.testing.assert_allclose(penalties, theirs["penalties"], rtol=1e-9)
    np.testing.assert_allclose(coefficients, theirs["coefficients"].transpose(1, 2, 0), atol=CONVERGED)


@pytest.mark.r("IsingSampler")
def test_the_log_linear_model_equals_a_converged_one():
    data = binary(500, 8, seed=3)
    theirs = r("IsingSampler::EstimateIsing(data, method = 'll', eps = 1e-10, iter = 1000)[1:2]", data=data)
    net = pb.estimateNetwork(data, "IsingSampler", method="ll")
    np.testing.assert_allclose(net.graph, theirs["graph"], atol=1e-8)
    np.testing.assert_allclose(net.intercepts, theirs["thresholds"], atol=1e-8)


@pytest.mark.r("bootnet", "IsingFit")
def test_every_replicate_equals_that_of_a_converged_ising_fit():
    data = binary(300, 10, seed=5)
    code = 'set.seed(1); lapply(unname(bootnet::bootnet(data, 20, "IsingFit")$boots), `[[`, "graph")'
    ours = [network.graph for network in pb.bootnet(data, 20, "IsingFit", seed=1, verbose=False).boots]
    np.testing.assert_allclose(ours, converged("IsingFit", code, data=data), atol=CONVERGED)


@pytest.mark.r("mgm")
def test_three_way_interactions_equal_those_of_mgm():
    data = mixed(500, seed=4)
    data["rating"] += 2 * data["score"] * (1 - 2 * data["yes"])
    code = """
        fit <- mgm::mgm(as.matrix(data), type, k = 3, lambdaSel = "EBIC", ruleReg = "OR", binarySign = TRUE)
        with(fit$interactions, list(nodes = indicator[[2]], weights = unlist(weightsAgg[[2]]), signs = signs[[2]]))
    """
    theirs = converged("mgm", code, data=data, type=MIXED_TYPES)
    ours = pb.estimateNetwork(data, "mgm", type=MIXED_TYPES, order=3, rule="OR").results["interactions"]
    assert [one["nodes"] for one in ours] == data.columns.to_numpy()[np.sort(theirs["nodes"]).astype(int) - 1].tolist()
    np.testing.assert_allclose([one["weight"] for one in ours], theirs["weights"], atol=CONVERGED)
    assert [one["sign"] for one in ours] == theirs["signs"].tolist()


@pytest.mark.r("IsingSampler")
def test_chains_give_the_same_rows():
    graph = np.corrcoef(binary(100, 7).T) - np.eye(7)
    theirs = r("set.seed(3); IsingSampler::IsingSampler(200, graph, rep(-1, 7))", graph=(graph + graph.T) / 2)
    np.testing.assert_array_equal(pb.IsingSampler(200, graph, -1, seed=3), theirs)
