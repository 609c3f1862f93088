"""Correlation methods beside qgraph, lavaan and fdrtool, on simulated data that strain them."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pybootnet as pb
from pybootnet.correlation.significance import local_fdr
from tests.support import factor_scores, likert
from validation.r import r

pytestmark = pytest.mark.filterwarnings("ignore::pybootnet.PybootnetWarning")

# lavaan's optimisers stop within about 1e-5 of the maximum.
LAVAAN = 2e-5
# fdrtool finds the null's degrees of freedom to about four digits.
FDRTOOL = 1e-3


def blanked(data, share):
    return data.mask(np.random.RandomState(5).uniform(size=data.shape) < share)


def careless():
    """Close items, and two people who answer at random: their cells fall below lavaan's least probability."""
    data = likert(1500, 8, loading=0.92, factors=1)
    data.iloc[:2] = np.random.RandomState(0).randint(1, 7, (2, 8))
    return data


def mixed(n, **model):
    return likert(n, 8, **model).assign(**factor_scores(n, 8, **model).iloc[:, ::2])


CASES = {
    "gaps": (likert(300, 10, missing=0.05), {}),
    "25 rows": (likert(25, 12, levels=4, missing=0.05), {}),
    "careless answers": (careless(), {}),
    "rare binary items": ((factor_scores(120, 12) > np.linspace(0, 1.9, 12)) * 1.0, {}),
    "eleven levels": (likert(400, 6, levels=11), {"ordinalLevelMax": 11}),
    "mixed": (blanked(mixed(200, loading=0.93), 0.1), {}),
    "mixed, listwise": (blanked(mixed(200), 0.1), {"missing": "listwise"}),
    "continuous with gaps": (blanked(factor_scores(200, 6), 0.2), {}),
    "fiml": (blanked(factor_scores(200, 6), 0.3), {"missing": "fiml"}),
    "forcePD": (likert(25, 14, levels=4), {"forcePD": True}),
}


@pytest.mark.r("qgraph", "lavaan")
@pytest.mark.parametrize("name", CASES)
def test_cor_auto(name):
    data, options = CASES[name]
    options = options | {"verbose": False}
    expected = r("do.call(qgraph::cor_auto, c(list(data), options))", data=data, options=options)
    assert_allclose(pb.cor_auto(data, **options), expected, rtol=0, atol=LAVAAN)


@pytest.mark.r("qgraph", "lavaan")
def test_seven_levels_with_gaps_agree_once_r_is_allowed_an_eighth():
    data = likert(300, 4, levels=7, missing=0.02)
    expected = r("qgraph::cor_auto(data, ordinalLevelMax = 8)", data=data)
    assert_allclose(pb.cor_auto(data, verbose=False), expected, rtol=0, atol=LAVAAN)


@pytest.mark.r("bootnet", "lavaan")
@pytest.mark.parametrize("kind", ["nonparametric", "case", "node"])
def test_replicates_of_mixed_data_with_a_rare_category(kind):
    data = blanked(mixed(200), 0.03)
    data.loc[data["x1"].idxmax(), "x2"] = 0
    code = """
        net <- bootnet::estimateNetwork(data, "pcor", corMethod = "cor_auto", corArgs = list(ordinalLevelMax = 8))
        set.seed(3)
        subset(bootnet::bootnet(net, 10, type = kind, statistics = "edge")$bootTable, type == "edge")$value
    """
    net = pb.estimateNetwork(data, "pcor", corMethod="cor_auto", verbose=False)
    table = pb.bootnet(net, 10, type=kind, statistics="edge", seed=3, verbose=False).bootTable
    assert_allclose(table["value"], r(code, data=data, kind=kind), rtol=0, atol=LAVAAN)


@pytest.mark.r("fdrtool")
@pytest.mark.parametrize(("n", "p"), [(60, 10), (100, 25), (3000, 25), (500, 60)])
def test_local_fdr(n, p):
    precision = np.linalg.inv(factor_scores(n, p, factors=p // 4).corr())
    edges = (-precision / np.sqrt(np.outer(precision.diagonal(), precision.diagonal())))[np.triu_indices(p, 1)]
    code = 'fdrtool::fdrtool(edges, "correlation", plot = FALSE, cutoff.method = "locfdr")$lfdr'
    assert_allclose(local_fdr(edges), r(code, edges=edges), rtol=0, atol=FDRTOOL)
