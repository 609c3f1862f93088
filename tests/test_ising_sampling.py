"""The Ising samplers against the distribution itself, and the parametric bootstrap that uses them."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import pybootnet as pb
from pybootnet.resampling import ising
from pybootnet.resampling.ising import ExactIsingSampler
from pybootnet.resampling.stream import RStream
from tests.discrete_data import binary
from tests.support import likert, recorded

pytestmark = pytest.mark.filterwarnings("ignore::pybootnet.PybootnetWarning")

GRAPH = np.array([[0, 8, 0, -6, 0], [8, 0, 5, 0, 0], [0, 5, 0, 7, -3], [-6, 0, 7, 0, 0], [0, 0, -3, 0, 0]]) / 10
THRESHOLDS = np.array([-0.5, 0.2, -0.8, 0.1, 0.4])


def assert_follows_model(rows, responses=(0, 1), beta=1, given=lambda states: 1):
    states = np.array(list(product(responses, repeat=5)))
    weights = np.exp(beta * (states @ THRESHOLDS + (states @ GRAPH * states).sum(axis=1) / 2)) * given(states)
    seen = (np.asarray(rows)[:, None] == states).all(axis=2).sum(axis=0)
    assert stats.chisquare(seen[weights > 0], len(rows) * weights[weights > 0] / weights.sum()).pvalue > 0.001


@pytest.mark.parametrize(("responses", "beta"), [((0, 1), 1), ((-1, 1), 0.6), ((2, 1), 0.5)])
@pytest.mark.parametrize("entries", [ising.MOST_TABLE_ENTRIES, 0], ids=["elimination", "coupling"])
def test_exact_rows_follow_the_model(monkeypatch, entries, responses, beta):
    monkeypatch.setattr(ising, "MOST_TABLE_ENTRIES", entries)
    assert_follows_model(ExactIsingSampler(GRAPH, THRESHOLDS, responses, beta)(RStream(1), 20_000), responses, beta)


@pytest.mark.parametrize("method", ["MH", "CFTP", "direct"])
def test_held_cells_condition_the_rest(method):
    held = np.full((12_000, 5), np.nan)
    held[:6000, 1], held[6000:, 3] = 1, 0
    rows = pb.IsingSampler(12_000, GRAPH, THRESHOLDS, method=method, constrain=held, seed=1)
    assert_follows_model(rows[:6000], given=lambda states: states[:, 1] == 1)
    assert_follows_model(rows[6000:], given=lambda states: states[:, 3] == 0)


def test_chains_give_the_rows_of_r():
    chain = recorded("nodewise")["chain"]
    rows = pb.IsingSampler(12, chain["graph"], [0.1, -0.3, 0.2], 0.8, 20, (-1, 1), constrain=chain["held"], seed=2)
    np.testing.assert_array_equal(rows, chain["rows"])


def test_a_long_strong_chain_has_its_known_correlation():
    rows = ExactIsingSampler(2 * (np.eye(200, k=1) + np.eye(200, k=-1)), 0, (-1, 1))(RStream(1), 2000)
    assert (rows[:, :-10] * rows[:, 10:]).mean() == pytest.approx(np.tanh(2) ** 10, abs=0.01)


def test_a_large_dense_model_is_sampled_or_refused(monkeypatch):
    monkeypatch.setattr(ising, "MOST_SWEEPS", 256)
    totals = np.arange(-30, 31, 2)
    chances = stats.binom.pmf(np.arange(31), 30, 0.5) * np.exp(0.02 * totals**2 / 2)
    rows = ExactIsingSampler(np.full((30, 30), 0.02), 0, (-1, 1))(RStream(1), 4000)
    assert (rows.sum(axis=1) ** 2).mean() == pytest.approx(totals**2 @ chances / chances.sum(), rel=0.07)
    with pytest.raises(pb.EstimationError, match="too many strong edges"):
        ExactIsingSampler(np.ones((30, 30)), 0, (-1, 1))(RStream(1), 1)


def test_labels_come_from_the_graph():
    graph = pd.DataFrame(GRAPH, list("abcde"), list("abcde"))
    assert list(pb.IsingSampler(2, graph, 0).columns) == list("abcde")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"graph": np.triu(GRAPH)}, "symmetric"),
        ({"graph": "dense"}, "numbers only"),
        ({"thresholds": [0, 1]}, "each of the 5 nodes"),
        ({"responses": (1, 1)}, "two different numbers"),
        ({"method": "direct", "nIter": 5}, "no effect"),
        ({"constrain": np.full((4, 5), 2)}, "4 x 5 table of responses"),
        ({"n": 0}, "n must be"),
    ],
)
def test_bad_models_are_refused(change, message):
    with pytest.raises(pb.InputError, match=message):
        pb.IsingSampler(**{"n": 4, "graph": GRAPH, "thresholds": THRESHOLDS} | change)


def edges(boot):
    return boot.summary(statistics="edge")


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (binary(1500, 4) + 1, {}),
        (2 * binary(1500, 4) - 1, {}),
        (binary(1500, 4).assign(x2=lambda table: 1 - table["x2"]), {"principalDirection": True}),
        (binary(2500, 4).loc[lambda table: table.sum(axis=1) >= 1], {"min_sum": 1}),
        (likert(1500, 4, missing=0.1), {}),
    ],
    ids=["one and two", "spins", "reversed", "selected", "split with gaps"],
)
def test_the_parametric_bootstrap_is_centred_and_as_wide_as_resampling(data, options):
    net = pb.estimateNetwork(data, "IsingSampler", **options)
    simulated, resampled = (edges(pb.bootnet(net, 200, type=kind, seed=1)) for kind in ("parametric", "nonparametric"))
    assert (np.abs(simulated["mean"] - simulated["sample"]) < 0.35 * simulated["sd"]).all()
    assert simulated["sd"].mean() == pytest.approx(resampled["sd"].mean(), rel=0.15)


def test_a_model_given_by_hand_keeps_its_responses():
    model = {"type": "parametric", "graph": GRAPH / 2, "intercepts": THRESHOLDS, "sampleSize": 2000}
    found = edges(pb.bootnet(None, 40, "IsingSampler", model="Ising", responses=(-1, 1), seed=1, **model))
    np.testing.assert_allclose(found["mean"], found["sample"], atol=0.03)
    with pytest.raises(pb.InputError, match="responses are the two values of an Ising model"):
        pb.bootnet(None, 2, "pcor", model="GGM", responses=(-1, 1), **model)


def test_an_own_estimator_is_simulated_in_the_coding_of_its_data():
    seen = set()

    def estimator(data):
        seen.update(np.unique(data))
        return {"graph": GRAPH, "intercepts": THRESHOLDS}

    pb.bootnet(pb.estimateNetwork(2 * binary(200, 5) - 1, fun=estimator), 2, type="parametric", model="Ising", seed=1)
    assert seen == {-1, 1}
    with pytest.raises(pb.InputError, match="two values in all"):
        pb.bootnet(pb.estimateNetwork(likert(200, 5), fun=estimator), 2, type="parametric", model="Ising")
