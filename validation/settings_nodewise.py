"""The Ising and mixed estimators' settings for the agreement table."""

from functools import partial

from tests.discrete_data import MIXED_TYPES, binary, mixed
from tests.support import likert

# At its default tolerance, glmnet now and then admits an edge one penalty early or late.
GLMNET = {"atol": 2e-3, "share": 0.85}
GLM = {"atol": 1e-6, "share": 1}
# nlm, multinom and loglin stop early.
ITERATIVE = {"atol": 5e-3, "share": 1}
ITEMS, FEW_ITEMS, MIXED = partial(binary, 600, 9, factors=3), partial(binary, 1000, 5), partial(mixed, 400)
MGM = {"default": "mgm", "type": MIXED_TYPES}


def setting(name, package, data, estimate, replicates, agreement):
    entry = {"name": name, "packages": ("bootnet", package), "data": data, "estimate": estimate}
    return entry | {"replicates": replicates} | agreement


def unregularised(method, data, replicates, agreement):
    estimate = {"default": "IsingSampler", "method": method}
    return setting(f"IsingSampler, {method}", "IsingSampler", data, estimate, replicates, agreement)


SETTINGS = [
    setting("IsingFit", "IsingFit", ITEMS, {"default": "IsingFit"}, 50, GLMNET),
    setting(
        "IsingFit, median split and gaps",
        "IsingFit",
        partial(likert, 400, 6, missing=0.02),
        {"default": "IsingFit", "rule": "OR"},
        40,
        GLMNET,
    ),
    unregularised("uni", ITEMS, 40, GLM),
    unregularised("pl", FEW_ITEMS, 8, ITERATIVE),
    unregularised("bi", FEW_ITEMS, 15, ITERATIVE),
    unregularised("ll", FEW_ITEMS, 30, ITERATIVE),
    setting("piecewiseIsing", "IsingSampler", FEW_ITEMS, {"default": "piecewiseIsing", "cutoff": 2}, 20, GLM),
    setting("mgm", "mgm", MIXED, MGM, 10, GLMNET),
    setting("mgm, gaps", "mgm", partial(likert, 300, 5, missing=0.03), {"default": "mgm"}, 10, GLMNET),
    setting("mgm, cross-validated", "mgm", MIXED, MGM | {"criterion": "CV", "nFolds": 4}, 10, GLMNET),
]
