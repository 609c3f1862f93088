"""The statistics eigenvector, rspbc and hybrid."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from pybootnet.results.weights import as_weights
from pybootnet.statistics.catalog import STATISTICS
from pybootnet.statistics.graph_stack import GraphStack, Settings
from tests.support import recorded
from tests.test_centrality_tables import ROUNDING, TRIANGLE

NAMES = ["eigenvector", "rspbc", "hybrid"]


def statistic(name, graph, alpha=1):
    return STATISTICS[name].compute(as_weights(graph).as_stack(Settings(alpha)))[0]


@pytest.mark.parametrize("kind", ["undirected", "directed", "tied", "split"])
@pytest.mark.parametrize("name", NAMES)
def test_values_equal_r_whatever_alpha_is(kind, name):
    answers = recorded("companions")["graphs"][kind]
    for alpha in (1, 0.3):
        assert_allclose(statistic(name, answers["weights"], alpha), answers[name], atol=ROUNDING)


@pytest.mark.parametrize("name", ["rspbc", "hybrid"])
def test_an_isolated_node_leaves_only_its_own_replicate_undefined(name):
    connected = np.abs(recorded("companions")["graphs"]["undirected"]["weights"][:4, :4]) + 0.1 - 0.1 * np.eye(4)
    graphs = np.array([np.pad(TRIANGLE, (0, 1)), connected, np.zeros((4, 4))])
    values = STATISTICS[name].compute(GraphStack(graphs, False, np.tile(np.arange(4), (3, 1))))
    assert np.isnan(values).all(axis=1).tolist() == [True, False, True]
    assert values[1].tolist() == statistic(name, connected).tolist()


def test_equal_components_get_equal_eigenvector_centrality():
    values = statistic("eigenvector", np.kron(np.eye(2), TRIANGLE))
    assert values[:3].tolist() == values[3:].tolist()
    assert_allclose(np.linalg.norm(values), 1, atol=2e-3)
    assert not statistic("eigenvector", np.zeros((3, 3))).any()
