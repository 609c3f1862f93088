"""EBICglasso, pcor and cor bootstraps. Apart from bfi, the data are simulated."""

from functools import partial

from benchmarks.bootstraps import bootstrap_case
from benchmarks.harness import bfi
from tests.support import likert

EBIC = {"default": "EBICglasso"}
CASE_DROP = {"type": "case", "statistics": ["edge", "strength", "closeness", "betweenness", "expectedInfluence"]}
TABLES = {
    f"{n} x {p}": partial(likert, n, p, seed=p, factors=p // 5, missing=0.01)
    for n, p in [(300, 10), (3000, 10), (500, 18), (300, 35), (3000, 35)]
}
# R's summary() has a large fixed cost, which fewer replicates would count against it.
main_job = partial(bootstrap_case, r_replicates=500)

CASES = [
    bootstrap_case("The main job: EBICglasso, bfi 2800 x 25", bfi, EBIC, target=100, r_replicates=1000),
    main_job("EBICglasso case-drop, bfi", bfi, EBIC, CASE_DROP, target=100),
    *(main_job(f"EBICglasso, {name}", data, EBIC, target=100) for name, data in TABLES.items()),
    *(main_job(f"EBICglasso case-drop, {name}", data, EBIC, CASE_DROP, target=100) for name, data in TABLES.items()),
    bootstrap_case("EBICglasso with Spearman and gaps, bfi", bfi, EBIC | {"corMethod": "spearman"}, target=100),
    bootstrap_case(
        "EBICglasso, 4000 x 100",
        partial(likert, 4000, 100, factors=20),
        EBIC,
        target=20,
        replicates=64,
        r_replicates=32,
    ),
    bootstrap_case("EBICglasso parametric, bfi", bfi, EBIC, {"type": "parametric"}, target=10, r_replicates=200),
    bootstrap_case("EBICglasso node-drop, bfi", bfi, EBIC, {"type": "node"}, target=10, r_replicates=200),
    bootstrap_case("pcor, bfi", bfi, {"default": "pcor"}, target=10, r_replicates=200),
    bootstrap_case("cor with Holm's threshold, bfi", bfi, {"default": "cor", "threshold": "holm"}, target=10),
]
