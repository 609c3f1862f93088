"""Checking a bootstrap that R saved: an audit, beside reading the file and running it again in R."""

import tempfile
from pathlib import Path

import pybootnet as pb
from benchmarks.harness import Case, bfi, cpu_seconds, r_seconds, require_r
from validation.r import r

REPLICATES = 60
RUN = f"set.seed(1); boot <- bootnet::bootnet(net, {REPLICATES}, verbose = FALSE)"
SAVE = f'net <- bootnet::estimateNetwork(data, "EBICglasso", verbose = FALSE); {RUN}; saveRDS(boot, path)'


def audit():
    require_r("bootnet")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "boot.rds")
        r(SAVE, data=bfi(), path=str(path))
        return cpu_seconds(lambda: pb.audit(path, 1, nCores=1, verbose=False), units=REPLICATES)


def rerun_in_r():
    code, setup = f"net <- readRDS(path)$sample; {RUN}", f"path <- tempfile(); {SAVE}"
    return r_seconds(code, packages=["bootnet"], setup=setup, units=REPLICATES, data=bfi())


CASES = [Case("Audit of a saved EBICglasso bootstrap, bfi", "bootnet", audit, rerun_in_r)]
