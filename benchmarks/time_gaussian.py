"""Bootstraps of the other Gaussian estimators. The data are simulated."""

from functools import partial

from benchmarks.bootstraps import bootstrap_case
from benchmarks.harness import Case, r_seconds
from tests.support import likert

SYMPTOMS = partial(likert, 362, 17, seed=17, factors=3, levels=5, loading=0.75)
WITH_GAPS = partial(likert, 362, 17, seed=17, factors=3, levels=5, loading=0.75, missing=0.02)
FEW = partial(likert, 400, 8, seed=8)


def case(name, estimate, replicates, r_replicates, data=SYMPTOMS, target=10):
    return bootstrap_case(name, data, estimate, target=target, replicates=replicates, r_replicates=r_replicates)


def nonconvex_case(name, data, replicates=128, r_replicates=20):
    """bootnet needs mantar 0.3 for this estimator. mantar's own fits, without tables, run on earlier versions too."""
    ours = bootstrap_case(name, data, {"default": "ncvRegularize"}, target=10, replicates=replicates).ours
    fit = "regularization_net(data[sample(nrow(data), replace = TRUE), ], missing_handling = 'pairwise')"

    def theirs():
        code = f"for (b in 1:{r_replicates}) {fit}"
        return r_seconds(code, packages=["mantar"], setup=fit, units=r_replicates, data=data())

    return Case(name, "R mantar", ours, theirs, 10)


SEARCH = {"default": "ggmModSelect"}
CASES = [
    case("ggmModSelect, 362 x 17", SEARCH, 128, 3, target=50),
    case("ggmModSelect from the empty graph, 400 x 8", SEARCH | {"start": "empty"}, 256, 8, FEW, target=50),
    case("ggmModSelect without steps, 362 x 17", SEARCH | {"stepwise": False}, 128, 20, target=50),
    case("huge, 362 x 17", {"default": "huge"}, 128, 8),
    case("huge with ric, 362 x 17", {"default": "huge", "criterion": "ric"}, 256, 6),
    case("huge with stars, 362 x 17", {"default": "huge", "criterion": "stars"}, 32, 1),
    nonconvex_case("ncvRegularize, 362 x 17", SYMPTOMS),
    nonconvex_case("ncvRegularize with gaps, 362 x 17", WITH_GAPS, r_replicates=4),
    case("nodeRegresIC, 362 x 17", {"default": "nodeRegresIC"}, 1000, 30),
    case("relimp, 400 x 8", {"default": "relimp"}, 1000, 30, FEW),
    case(
        "relimp on an EBICglasso structure, 400 x 8",
        {"default": "relimp", "structureDefault": "EBICglasso"},
        500,
        30,
        FEW,
    ),
    case("TMFG, 362 x 17", {"default": "TMFG"}, 1000, 100),
    case("LoGo, 362 x 17", {"default": "LoGo"}, 1000, 100),
]
