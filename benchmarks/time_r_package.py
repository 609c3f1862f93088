"""The R package beside bootnet in one R process, conversion included. It needs `R CMD INSTALL r_compat`."""

import functools
import os
import subprocess
import sys

from benchmarks.harness import Case, require_r

SCRIPT = """
network <- pybootnet::estimateNetwork(psychTools::bfi[, 1:25], "EBICglasso", verbose = FALSE)
seconds <- function(run) {
  run(network, 2, verbose = FALSE)
  set.seed(1)
  sum(system.time(run(network, 1000, nCores = 1, verbose = FALSE))[1:2])
}
cat("\\n", seconds(pybootnet::bootnet), seconds(bootnet::bootnet))
"""


@functools.cache
def seconds():
    require_r("pybootnet", "bootnet", "psychTools")
    settings = os.environ | {"RETICULATE_PYTHON": sys.executable, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(["Rscript", "-"], input=SCRIPT, env=settings, capture_output=True, text=True, check=True)
    return [float(word) for word in done.stdout.split()[-2:]]


CASES = [Case("From R: 1,000 EBICglasso replicates, bfi", "R bootnet", lambda: seconds()[0], lambda: seconds()[1], 20)]
