"""graphicalVAR and SVAR_lavaan beside R, on simulated diaries."""

import numpy as np
import pandas as pd
import pytest

import pybootnet as pb
from pybootnet.kernels.path_model import fit_path_models, score_tests
from tests.series import diary, layout
from validation.r import r

pytestmark = pytest.mark.r("bootnet", "graphicalVAR", "lavaan")

# R's graphicalVAR stops at 1e-4. lavaan's optimiser is closer, but less so along a feedback loop.
SOLVER = {"graphicalVAR": 3e-4, "SVAR_lavaan": 1e-4}
ESTIMATE = "do.call(bootnet::estimateNetwork, c(list(data, verbose = FALSE), options))"


def agrees(ours, theirs, atol):
    pairs = [(np.asarray(ours[name]), theirs[name]) for name in ("contemporaneous", "temporal")]
    return all(np.allclose(a, b, atol=atol) and np.array_equal(a == 0, b == 0) for a, b in pairs)


@pytest.mark.parametrize(
    ("n", "p", "options"),
    [
        (200, 4, {"default": "graphicalVAR", "nLambda": 20}),
        (60, 6, {"default": "graphicalVAR", "nLambda": 15, "tuning": 0}),
        (500, 10, {"default": "graphicalVAR", "nLambda": 12}),
        (150, 3, {"default": "SVAR_lavaan", "criterion": "bic2"}),
        (300, 5, {"default": "SVAR_lavaan"}),
    ],
)
def test_sample_network(n, p, options):
    data, options = diary(n, p, seed=p, people=2, missing=0.01), layout(p) | options
    theirs = r(f"{ESTIMATE}$graph", data=data, options=options)
    assert agrees(pb.estimateNetwork(data, verbose=False, **options).graph, theirs, SOLVER[options["default"]])


def test_modification_indices_of_a_feedback_loop():
    values = diary(300, 3)[layout(3)["vars"]].to_numpy()
    names = ["a", "b", "c", "x", "y", "z"]
    table = pd.DataFrame(np.hstack([values[1:], values[:-1]]), columns=names)
    table /= table.std(ddof=0)
    syntax = "a ~ b + x; b ~ a + y; c ~ b + z; a ~~ 0*b + 0*c; b ~~ 0*c"
    theirs = r("subset(lavaan::modindices(lavaan::sem(syntax, table)), op == '~')", syntax=syntax, table=table)
    S, model = table.corr().to_numpy(), np.eye(3, 6, 3, dtype=bool)
    model[[0, 1, 2], [1, 0, 1]] = True
    ours = len(table) * score_tests(S, model, fit_path_models(S, model[None], np.eye(3, 6))[0][0])
    expected = theirs.pivot(index="lhs", columns="rhs", values="mi").reindex(index=names, columns=names).fillna(0)
    np.testing.assert_allclose(ours, expected, atol=len(table) * SOLVER["SVAR_lavaan"])
