"""Figures, computed and saved. The bootstrap behind them is not counted."""

import tempfile
from pathlib import Path

import pybootnet as pb
from benchmarks.harness import Case, bfi, cpu_seconds, r_seconds

REPLICATES = 1000
# The size at which ours is saved, so that R fills as many pixels.
INCHES, DPI = 12, 200


def ours():
    result = pb.bootnet(bfi(), REPLICATES, default="EBICglasso", seed=1, nCores=1, verbose=False)
    with tempfile.TemporaryDirectory() as folder:

        def work():
            figure = result.plot("edge", plot="difference", onlyNonZero=True, order="sample", verbose=False)
            figure.savefig(Path(folder, "differences.png"), dpi=DPI)

        return cpu_seconds(work)


def theirs():
    setup = f"""
        set.seed(1)
        result <- bootnet(data, {REPLICATES}, default = "EBICglasso", statistics = "edge", verbose = FALSE)
    """
    code = f"""
        figure <- plot(result, "edge", plot = "difference", onlyNonZero = TRUE, order = "sample", verbose = FALSE)
        ggplot2::ggsave(tempfile(fileext = ".png"), figure, width = {INCHES}, height = {INCHES}, dpi = {DPI})
    """
    return r_seconds(code, packages=["bootnet"], setup=setup, data=bfi())


CASES = [Case("Edge difference plot, bfi with 1,000 replicates", "R bootnet", ours, theirs, target=10)]
