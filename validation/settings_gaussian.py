"""The other Gaussian estimators' settings for the agreement table. validation/test_gaussian.py has ncvRegularize."""

from functools import partial

from tests.support import likert

ITEMS = partial(likert, 300, 7, seed=11, missing=0.01)
COMPLETE = partial(likert, 300, 7, seed=12)
# R's graphical lassos stop at 1e-4, which now and then changes the graph or the penalty that wins.
ITERATIVE = {"atol": 3e-4, "share": 0.9}
CLOSED_FORM = {"atol": 1e-9, "share": 1}


def setting(name, package, estimate, replicates, agreement, data=ITEMS):
    packages = ("bootnet", package)
    return {
        "name": name,
        "packages": packages,
        "data": data,
        "estimate": estimate,
        "replicates": replicates,
    } | agreement


SETTINGS = [
    setting("ggmModSelect", "qgraph", {"default": "ggmModSelect"}, 30, ITERATIVE),
    setting("huge", "huge", {"default": "huge"}, 20, ITERATIVE),
    setting("nodeRegresIC", "mantar", {"default": "nodeRegresIC"}, 100, CLOSED_FORM),
    setting("relimp", "relaimpo", {"default": "relimp"}, 50, CLOSED_FORM),
    setting("TMFG", "NetworkToolbox", {"default": "TMFG"}, 100, CLOSED_FORM),
    setting("LoGo", "NetworkToolbox", {"default": "LoGo"}, 100, CLOSED_FORM),
]
