"""The numbers behind the plots, beside those in R's ggplot and qgraph objects. The data are simulated."""

import numpy as np
import pytest

import pybootnet as pb
from tests.support import likert
from validation.r import r

pytestmark = pytest.mark.r("bootnet", "qgraph")

# Partial correlations need no solver, so the two sides differ only by rounding.
ROUNDING = 1e-9
DATA = likert(300, 7, seed=3)
ESTIMATE = {"default": "pcor", "threshold": 0.1, "verbose": False}
IN_R = """
    library(bootnet)
    net <- do.call(estimateNetwork, c(list(data), estimate))
    set.seed(1)
    result <- bootnet(net, 50, type = type, verbose = FALSE)
"""


def both(kind, code):
    ours = pb.bootnet(pb.estimateNetwork(DATA, **ESTIMATE), 50, type=kind, seed=1, verbose=False)
    return ours, r(IN_R + code, data=DATA, estimate=ESTIMATE, type=kind)


@pytest.mark.parametrize(("statistic", "non_zero"), [("edge", True), ("strength", False)])
def test_difference_plots_have_the_same_cells_in_the_same_order(statistic, non_zero):
    ours, theirs = both(
        "nonparametric",
        f"""cells <- plot(result, "{statistic}", plot = "difference", order = "sample",
                          onlyNonZero = {str(non_zero).upper()}, verbose = FALSE)$data
            cells <- cells[as.integer(cells$id1) < as.integer(cells$id2), ]
            cells <- cells[order(cells$id1, cells$id2), ]
            data.frame(id1 = as.character(cells$id1), id2 = as.character(cells$id2), lower = unname(cells$lower),
                       upper = unname(cells$upper), significant = unname(!cells$contain0))""",
    )
    table = ours.plot(statistic, plot="difference", onlyNonZero=non_zero).table
    for column in ("id1", "id2", "significant"):
        assert table[column].tolist() == theirs[column].tolist()
    np.testing.assert_allclose(table[["lower", "upper"]], theirs[["lower", "upper"]], atol=ROUNDING)


def test_split_intervals_have_the_same_rows():
    ours, theirs = both(
        "nonparametric",
        """rows <- subset(plot(result, plot = "interval", order = "id", split0 = TRUE)$data, var == "sample")
           rows <- rows[order(rows$id, decreasing = TRUE), ]
           data.frame(id = as.character(rows$id), lower = unname(rows$lbound), upper = unname(rows$ubound),
                      prop0 = rows$prop0)""",
    )
    table = ours.plot(plot="interval", order="id", split0=True).table
    assert table["id"].tolist() == theirs["id"].tolist()
    np.testing.assert_allclose(table[theirs.columns[1:]], theirs.iloc[:, 1:], atol=ROUNDING)


def test_stability_has_the_same_curve():
    ours, theirs = both(
        "case",
        """levels <- plot(result)$data
           data.frame(nPerson = levels$nPerson, mean = levels$mean, lower = unname(levels$q2.5),
                      upper = unname(levels$q97.5))""",
    )
    np.testing.assert_allclose(ours.plot().table[theirs.columns], theirs, atol=ROUNDING)


@pytest.mark.parametrize("limits", [{"cut": 0}, {"cut": 0.2, "minimum": 0.05}, {"cut": 0, "minimum": 0.1}])
def test_edge_widths_are_qgraphs_on_another_scale(limits):
    weights = pb.estimateNetwork(DATA, "pcor", verbose=False).graph
    theirs = r(
        """q <- do.call(qgraph::qgraph, c(list(as.matrix(weights), directed = FALSE, DoNotPlot = TRUE), limits))
           shown <- abs(q$Edgelist$weight) > q$graphAttributes$Graph$minimum
           sort(q$graphAttributes$Edges$width[shown], decreasing = TRUE)""",
        weights=weights.reset_index(drop=True),
        limits=limits,
    )
    assert np.corrcoef(pb.qgraph(weights, **limits).table["width"], theirs)[0, 1] == pytest.approx(1, abs=ROUNDING)
