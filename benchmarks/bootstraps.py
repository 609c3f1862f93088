"""A bootstrap timed beside R's bootnet: per replicate, with the tables and the summary."""

import functools

import pybootnet as pb
from benchmarks.harness import Case, cpu_seconds, r_seconds


def bootstrap_case(name, data, estimate, boot=None, *, target, replicates=1000, r_replicates=100, repeats=3):
    """`data` makes the table; `estimate` and `boot` are the arguments of estimateNetwork and bootnet."""
    data, boot = functools.cache(data), boot or {}

    def ours():
        net = pb.estimateNetwork(data(), verbose=False, **estimate)

        def work():
            result = pb.bootnet(net, replicates, seed=1, nCores=1, verbose=False, **boot)
            return result.bootTable, [result.summary(graph) for graph in net.weights]

        return cpu_seconds(work, units=replicates, repeats=repeats)

    def theirs():
        setup = """
            net <- do.call(estimateNetwork, c(list(data), estimate))
            work <- function(count) {
              set.seed(1)
              result <- do.call(bootnet, c(list(net, count), boot))
              for (graph in unique(result$sampleTable$graph)) summary(result, graph = graph)
            }
        """
        quiet = {"verbose": False}
        variables = {"data": data(), "estimate": estimate | quiet, "boot": boot | quiet}
        return r_seconds(f"work({r_replicates})", packages=["bootnet"], setup=setup, units=r_replicates, **variables)

    return Case(name, "R bootnet", ours, theirs, target)
