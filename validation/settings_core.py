"""The main job's settings for the agreement table."""

from functools import partial

from tests.support import factor_scores, likert
from validation.r import r

ITEMS = partial(likert, 400, 12, seed=8, factors=3, missing=0.02)
EBIC = {"default": "EBICglasso"}
# R's glasso stops at 1e-4, which moves about 1 replicate in 100 to a neighbouring penalty.
GLASSO = {"atol": 2e-4, "share": 0.95}
CLOSED_FORM = {"atol": 1e-9, "share": 1}


def bfi():
    return r("psychTools::bfi[, 1:25]")


def setting(name, data, estimate, replicates, agreement, **boot):
    packages = ("bootnet", "psychTools") if data is bfi else ("bootnet",)
    entry = {"name": name, "packages": packages, "data": data, "estimate": estimate, "replicates": replicates}
    return entry | agreement | {"boot": boot}


SETTINGS = [
    setting("EBICglasso, bfi", bfi, EBIC, 300, GLASSO),
    setting("EBICglasso case-drop, bfi", bfi, EBIC, 200, GLASSO, type="case"),
    setting("EBICglasso", ITEMS, EBIC, 200, GLASSO),
    setting("EBICglasso parametric", partial(factor_scores, 300, 8), EBIC, 100, GLASSO, type="parametric"),
    setting("EBICglasso, Spearman", ITEMS, EBIC | {"corMethod": "spearman"}, 100, GLASSO),
    setting("pcor, Holm's threshold", ITEMS, {"default": "pcor", "threshold": "holm"}, 100, CLOSED_FORM),
    setting("cor", ITEMS, {"default": "cor"}, 100, CLOSED_FORM),
]
