"""The error rates that stability selection and the edge tests promise, on simulated data."""

import numpy as np
import pytest

from validation.error_control import CHAINS, DATA_SETS, FALSE_EDGES, FDR, FWER, edge_test_rates, false_stable_edges

# A rate may pass its bound by this many standard errors of the simulation.
ERRORS = 2


def test_the_stability_threshold_keeps_its_bound():
    counts = false_stable_edges(0.18)
    assert len(counts) == DATA_SETS
    assert np.mean(counts) <= FALSE_EDGES


def test_a_grid_that_selects_too_much_gets_no_threshold():
    assert not false_stable_edges(0.08)


@pytest.mark.parametrize("name", CHAINS)
def test_edge_tests_keep_their_levels(name):
    fdr, power, fwer = edge_test_rates(*CHAINS[name])
    assert fdr.mean <= FDR + ERRORS * fdr.error
    assert fwer.mean <= FWER + ERRORS * fwer.error
    assert power.mean >= (0.9 if CHAINS[name][1] >= 500 else 0.1)
