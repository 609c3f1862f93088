"""The solver and the EBIC's choice beside R's glasso and qgraph, both run to convergence."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pybootnet as pb
from pybootnet.kernels.glasso import graphical_lasso
from tests.support import factor_scores
from validation.r import r
from validation.settings_core import bfi

# A residual of 1e-7, magnified by the precision of strongly correlated items.
CONVERGED = 1e-5
DATA = {"bfi": bfi, "strong factor": lambda: factor_scores(300, 15, factors=1, loading=0.9)}

pytestmark = [pytest.mark.r("glasso", "qgraph", "psychTools"), pytest.mark.parametrize("name", DATA)]


@pytest.mark.parametrize("level", [0.005, 0.05, 0.3])
def test_solver(name, level):
    S = DATA[name]().corr().to_numpy()
    theirs = r("glasso::glasso(S, level, penalize.diagonal = FALSE, thr = 1e-12)$wi", S=S, level=level)
    ours = graphical_lasso(S[None], level).precision[0]
    assert_allclose(ours, theirs, atol=CONVERGED)
    assert_array_equal(ours == 0, theirs == 0)


def test_every_replicate_equals_converged_qgraph_on_rows_that_r_draws(name):
    data = DATA[name]().dropna()
    code = """
    set.seed(9)
    graphs <- replicate(20, {
      rows <- sample(nrow(data), replace = TRUE)
      qgraph::EBICglasso(cor(data[rows, ]), nrow(data), threshold = FALSE, thr = 1e-10)
    })
    aperm(graphs)
    """
    ours = pb.bootnet(data, 20, "EBICglasso", seed=9, verbose=False).replicates.graphs["1"]
    theirs = r(code, data=data)
    assert_allclose(ours, theirs, atol=CONVERGED)
    assert np.array_equal(ours == 0, theirs == 0)
