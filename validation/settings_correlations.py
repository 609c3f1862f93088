"""The correlation methods' settings for the agreement table."""

from functools import partial

from tests.support import factor_scores, likert

ITEMS = partial(likert, 300, 7, seed=21, levels=5, missing=0.03)
SCORES = partial(factor_scores, 300, 7, seed=21)
# R's graphical lasso stops at 1e-4, which now and then changes the penalty that wins.
GLASSO = {"atol": 3e-4, "share": 0.9}
# lavaan's optimisers stop within about 1e-5 of a correlation.
OPTIMISED = {"atol": 5e-5, "share": 1}
CLOSED_FORM = {"atol": 1e-9, "share": 1}


def mixed():
    return ITEMS().assign(**incomplete().iloc[:, ::3])


def incomplete():
    return SCORES().mask(ITEMS().isna())


def _setting(package, data, replicates, agreement, name, **estimate):
    described = {"name": name, "packages": ("bootnet", package), "data": data, "estimate": estimate}
    return described | {"replicates": replicates} | agreement


SETTINGS = [
    _setting("lavaan", ITEMS, 40, GLASSO, "EBICglasso, cor_auto", default="EBICglasso", corMethod="cor_auto"),
    _setting("lavaan", mixed, 30, OPTIMISED, "pcor, cor_auto on mixed data", default="pcor", corMethod="cor_auto"),
    _setting("lavaan", incomplete, 20, OPTIMISED, "pcor, fiml", default="pcor", corMethod="cor_auto", missing="fiml"),
    _setting("mantar", incomplete, 100, CLOSED_FORM, "pcor, cor_mantar", default="pcor", corMethod="cor_mantar"),
    _setting("huge", partial(likert, 300, 7, seed=22), 20, CLOSED_FORM, "pcor, npn", default="pcor", corMethod="npn"),
]
