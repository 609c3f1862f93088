"""The statistics and companion analyses beside their R packages, on simulated data."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pybootnet as pb
from pybootnet.statistics.redundancy import TESTS
from tests.support import factor_scores, likert
from validation.r import r

pytestmark = pytest.mark.filterwarnings("ignore::pybootnet.PybootnetWarning")
# Both sides do exact arithmetic.
EXACT = 1e-9
# R's solvers stop at a tolerance near 1e-4, and global strength adds up the errors of all edges.
EARLY_STOP = 5e-3
# For the same reason R now and then chooses a neighbouring penalty.
LEAST_SHARE = 0.9
COMMUNITIES = list("aaaabbbbccc")


@pytest.mark.r("bootnet", "networktools", "NetworkToolbox")
@pytest.mark.parametrize("options", [{"default": "pcor"}, {"default": "cor", "threshold": "bonferroni"}])
def test_statistics_of_replicates(options):
    data = likert(250, 11, seed=4, factors=3) * [1, 1, 1, -1, 1, 1, 1, 1, 1, 1, 1]
    names = ["rspbc", "hybrid", "eigenvector"]
    names += ["bridgeStrength", "bridgeCloseness", "bridgeBetweenness", "bridgeExpectedInfluence"]
    arguments = {"nBoots": 12, "statistics": names, "communities": COMMUNITIES, "useCommunities": ["a", "c"]}
    theirs = r(
        """net <- do.call(bootnet::estimateNetwork, c(list(data), options)); set.seed(3)
        as.data.frame(do.call(bootnet::bootnet, c(list(net), arguments))$bootTable)""",
        data=data, options=options, arguments=arguments,
    )  # fmt: skip
    ours = pb.bootnet(pb.estimateNetwork(data, **options), seed=3, **arguments).bootTable
    assert (list(ours["type"]), list(ours["id"])) == (list(theirs["type"]), list(theirs["id"]))
    assert_allclose(ours["value"], theirs["value"], atol=EXACT)


@pytest.mark.r("NetworkComparisonTest")
@pytest.mark.parametrize("paired", [False, True])
@pytest.mark.parametrize("binary", [False, True])
def test_permutations_of_raw_data(binary, paired):
    first, second = (factor_scores(150, 7, seed=seed) for seed in (1, 2))
    if binary:
        # The last item is so rare that some permutations are redrawn.
        first, second = (1.0 * (data > [0] * 6 + [data["x7"].nlargest(4).min()]) for data in (first, second))
    theirs = r(
        """set.seed(8)
        NetworkComparisonTest::NCT(first, second, it = 20, binary.data = binary, paired = paired, progressbar = FALSE)[
          c("glstrinv.perm", "nwinv.perm", "nw1", "nw2")]""",
        first=first, second=second, binary=binary, paired=paired,
    )  # fmt: skip
    ours = pb.NCT(first, second, it=20, binary_data=binary, paired=paired, seed=8)
    assert bool(ours.failed_draws) == binary
    assert_allclose([ours.nw1, ours.nw2], [theirs["nw1"], theirs["nw2"]], atol=EARLY_STOP)
    for name in ("glstrinv", "nwinv"):
        close = np.isclose(getattr(ours, f"{name}_perm"), theirs[f"{name}.perm"], atol=EARLY_STOP)
        assert close.mean() >= LEAST_SHARE


@pytest.mark.r("NetworkComparisonTest", "bootnet", "mgm")
def test_permutations_follow_an_estimator_that_draws_random_numbers():
    first, second = (factor_scores(100, 4, seed=seed) for seed in (1, 2))
    options = {"default": "mgm", "type": ["g"] * 4, "level": [1] * 4, "criterion": "EBIC"}
    theirs = r(
        """nets <- lapply(list(first, second), function(x) do.call(bootnet::estimateNetwork, c(list(x), options)))
        set.seed(8)
        NetworkComparisonTest::NCT(nets[[1]], nets[[2]], it = 10, progressbar = FALSE)$glstrinv.perm""",
        first=first, second=second, options=options,
    )  # fmt: skip
    ours = pb.NCT(*(pb.estimateNetwork(data, **options) for data in (first, second)), it=10, seed=8)
    assert np.isclose(ours.glstrinv_perm, theirs, atol=EARLY_STOP).mean() >= LEAST_SHARE


@pytest.mark.r("cocor")
@pytest.mark.parametrize("method", TESTS)
def test_each_comparison_of_correlations_turns_at_cocors_level(method):
    """At R's p-value, or at the confidence at which its interval touches zero, the statistic is critical."""
    for a, b, c, n in [(0.5, 0.3, 0.6, 80), (-0.2, 0.1, -0.4, 150), (0.62, 0.7, 0.85, 40)]:
        level = r(
            """test <- function(...) slot(cocor::cocor.dep.groups.overlap(a, b, c, n, test = method, ...), method)
            touches <- function(level) prod(test(conf.level = 1 - level)$conf.int)
            if (method == "zou2007") uniroot(touches, c(1e-6, 0.9), tol = 1e-14)$root else test()$p.value""",
            a=a, b=b, c=c, n=n, method=method,
        )  # fmt: skip
        assert_allclose(np.abs(TESTS[method](*np.array([[a], [b], [c], [n]]), float(level))), 1, atol=EXACT)


@pytest.mark.r("networktools")
def test_goldbricker_on_ordinal_items():
    data = likert(300, 8, seed=2, levels=5, loading=0.8)
    theirs = r("unclass(networktools::goldbricker(data, threshold = 0.4, progressbar = FALSE))", data=data)
    ours = pb.goldbricker(data, threshold=0.4)
    assert_allclose(ours.proportion_matrix, theirs["proportion_matrix"], atol=EXACT)
    assert_allclose(ours.suggested_reductions, theirs["suggested_reductions"], atol=EXACT)


@pytest.mark.r("igraph")
@pytest.mark.parametrize("seed", range(3))
def test_walktrap(seed):
    net = pb.estimateNetwork(likert(200, 20, seed=seed, factors=4, loading=0.55), "EBICglasso", verbose=False)
    theirs = r(
        """graph <- igraph::graph_from_adjacency_matrix(abs(weights), "undirected", weighted = TRUE)
        found <- igraph::cluster_walktrap(graph)
        list(membership = match(found$membership, unique(found$membership)), modularity = igraph::modularity(found))""",
        weights=net.graph.to_numpy(),
    )
    ours = pb.walktrap(net)
    assert list(ours.membership) == list(theirs["membership"])
    assert_allclose(ours.modularity, theirs["modularity"], atol=EXACT)
