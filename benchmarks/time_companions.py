"""The network comparison test, the further statistics and the companions. Apart from bfi, the data are simulated."""

from functools import partial

import pybootnet as pb
from benchmarks.bootstraps import bootstrap_case
from benchmarks.harness import Case, bfi, cpu_seconds, r_seconds
from tests.support import likert

EBIC = {"default": "EBICglasso"}
TRAITS = [trait for trait in "ACENO" for _ in range(5)]
BRIDGES = ["bridgeStrength", "bridgeCloseness", "bridgeBetweenness", "bridgeExpectedInfluence"]


def comparison_case(name, data, estimate, tests=False, *, permutations=1000, r_permutations=100):
    """Per permutation. `data` makes a table, whose halves are the groups; `tests` adds edges and centralities."""

    def halves():
        table = data()
        return table[: len(table) // 2], table[len(table) // 2 :]

    def ours():
        nets = [pb.estimateNetwork(half, verbose=False, **estimate) for half in halves()]
        arguments = {"test_edges": tests, "test_centrality": tests, "seed": 1, "nCores": 1, "verbose": False}
        return cpu_seconds(lambda: pb.NCT(*nets, it=permutations, **arguments).summary(), units=permutations)

    def theirs():
        first, second = halves()
        return r_seconds(
            "NCT(nets[[1]], nets[[2]], it = count, test.edges = tests, test.centrality = tests, progressbar = FALSE)",
            packages=["bootnet", "NetworkComparisonTest"],
            setup="nets <- lapply(list(first, second), function(x) do.call(estimateNetwork, c(list(x), estimate)))",
            units=r_permutations,
            first=first, second=second, estimate=estimate, count=r_permutations, tests=tests,
        )  # fmt: skip

    return Case(f"NCT, {name}", "R NetworkComparisonTest", ours, theirs, 50)


def graph_case(name, function, package, code):
    """One call on the weight matrix of bfi's network."""

    def graph():
        return pb.estimateNetwork(bfi(), verbose=False, **EBIC).graph

    def theirs():
        setup = f"weights <- as.matrix(weights); {code}"
        variables = {"weights": graph(), "traits": TRAITS}
        return r_seconds(f"for (k in 1:10) {code}", packages=[package], setup=setup, units=10, **variables)

    return Case(f"{name}, bfi", f"R {package}", lambda: cpu_seconds(partial(function, graph())), theirs, 10)


def twelve_items():
    return likert(500, 12, factors=3)


CASES = [
    comparison_case("EBICglasso, 2 x 400 x 16", partial(likert, 800, 16, factors=3), EBIC),
    comparison_case("EBICglasso, halves of bfi", bfi, EBIC, r_permutations=50),
    comparison_case("EBICglasso with edges and centralities, halves of bfi", bfi, EBIC, True, r_permutations=30),
    comparison_case(
        "IsingFit, 2 x 400 x 10", lambda: 1.0 * (likert(800, 10) > 3), {"default": "IsingFit"}, r_permutations=20
    ),
    bootstrap_case(
        "Bridge statistics, bfi", bfi, EBIC, {"statistics": BRIDGES, "communities": TRAITS}, target=10, r_replicates=30
    ),
    bootstrap_case(
        "eigenvector, rspbc and hybrid, bfi",
        bfi,
        EBIC,
        {"statistics": ["eigenvector", "rspbc", "hybrid"]},
        target=10,
        r_replicates=30,
    ),
    graph_case("bridge", partial(pb.bridge, communities=TRAITS), "networktools", "bridge(weights, traits)"),
    graph_case("centralityTable", pb.centralityTable, "qgraph", "centralityTable(weights)"),
    Case(
        "goldbricker, 500 x 12",
        "R networktools",
        lambda: cpu_seconds(partial(pb.goldbricker, twelve_items())),
        lambda: r_seconds("goldbricker(data, progressbar = FALSE)", packages=["networktools"], data=twelve_items()),
        10,
    ),
]
