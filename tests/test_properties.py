"""Seeded properties that must hold for any input."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pybootnet as pb
from pybootnet.networks.catalog import ESTIMATORS
from pybootnet.resampling.stream import RStream
from tests.support import factor_scores, likert

pytestmark = pytest.mark.filterwarnings("ignore::pybootnet.PybootnetWarning")

SOLVER_TOLERANCE = 1e-5
CORRELATION_BASED = [
    {"default": "EBICglasso"},
    {"default": "EBICglasso", "corMethod": "spearman"},
    {"default": "EBICglasso", "corMethod": "cor_auto"},
    {"default": "pcor", "threshold": "holm", "missing": "listwise"},
    {"default": "cor", "transform": "quantile"},
]
QUICK = {"graphicalVAR": {"nLambda": 4}, "piecewiseIsing": {"cutoff": 1}}
EVERY_DEFAULT = [{"default": name} | QUICK.get(name, {}) for name in ESTIMATORS]


def name(options):
    return "-".join(map(str, options.values()))


def estimate(data, options):
    suited = pb.binarize(data, "mean", verbose=False) if options["default"] == "piecewiseIsing" else data
    return pb.estimateNetwork(suited, verbose=False, seed=1, **options)


def stacks(data, count, options, **arguments):
    net = estimate(data, options)
    result = pb.bootnet(net, count, seed=5, verbose=False, **arguments)
    return np.concatenate([np.concatenate([net.weights[g][None], s]) for g, s in result.replicates.graphs.items()])


@pytest.mark.parametrize("options", CORRELATION_BASED, ids=name)
@pytest.mark.parametrize("kind", ["nonparametric", "case"])
def test_reordering_columns_only_reorders(options, kind):
    data, order = likert(400, 7, missing=0.02), np.random.default_rng(0).permutation(7)
    expected = stacks(data, 30, options, type=kind)[:, order][:, :, order]
    assert_allclose(stacks(data.iloc[:, order], 30, options, type=kind), expected, atol=SOLVER_TOLERANCE)


@pytest.mark.parametrize("method", ["cor", "spearman", "cov"])
def test_units_change_nothing(method):
    data, options = likert(300, 6, missing=0.02), {"default": "EBICglasso", "corMethod": method}
    rescaled = (data + [0, 1e6, 0, -50, 0, 0]) * [1e-9, 1, 3, 1e9, 0.1, 7]  # noqa: RUF005
    assert_allclose(stacks(rescaled, 20, options), stacks(data, 20, options), atol=SOLVER_TOLERANCE)


@pytest.mark.parametrize("kind", ["nonparametric", "parametric", "case", "node", "jackknife"])
def test_workers_change_no_bit(kind):
    data, options = likert(300, 8, missing=0.02), {"default": "EBICglasso"}
    assert_array_equal(stacks(data, 300, options, type=kind, nCores=1), stacks(data, 300, options, type=kind, nCores=3))


@pytest.mark.parametrize("options", EVERY_DEFAULT, ids=name)
def test_every_default_extends_and_reloads_bit_for_bit(options, tmp_path):
    net = estimate(likert(250, 5, seed=4, factors=1), options)
    pb.bootnet(net, 5, seed=2, verbose=False, nCores=1).save(tmp_path / "short.pbn")
    extended = pb.load(tmp_path / "short.pbn").extend(14, verbose=False)
    assert extended.bootTable.equals(pb.bootnet(net, 19, seed=2, verbose=False, nCores=2).bootTable)


@pytest.mark.parametrize("options", CORRELATION_BASED, ids=name)
def test_a_batch_equals_its_single_fits(options):
    data, stream = likert(300, 6, missing=0.02), RStream(5)
    tables = [data.iloc[stream.sample(300, 300, replace=True)] for _ in range(8)]
    singles = [pb.estimateNetwork(table, verbose=False, **options).graph for table in tables]
    assert_allclose(stacks(data, 8, options)[1:], singles, atol=SOLVER_TOLERANCE)


def awkward_table(rng):
    n, p = rng.choice([3, 6, 12, 40, 500]), rng.integers(2, 7)
    table = factor_scores(n, p, seed=rng.integers(1000), factors=1, loading=rng.choice([0.2, 0.7, 0.98]))
    changes = [
        lambda x: x.round(),
        lambda x: x > 0,
        lambda x: (x == x.max()) * 1.0,
        lambda x: x.mask(rng.uniform(size=n) < 0.4),
        lambda x: x * 10.0 ** rng.integers(-30, 30),
        lambda x: x + 1e9,
        lambda x: np.exp(8 * x),
        lambda x: table["x1"] * 1.0 + 1e-4 * x,
        lambda x: pd.Categorical(x.round(), ordered=True),
    ]
    for column in table.columns[1:] if rng.uniform() < 0.5 else table.columns[1:2]:
        table[column] = changes[rng.integers(len(changes))](table[column])
    return table


@pytest.mark.parametrize("options", EVERY_DEFAULT + CORRELATION_BASED[1:], ids=name)
def test_awkward_tables_give_a_result_or_one_of_our_errors(options):
    rng, finished = np.random.default_rng(0), 0
    for tried in range(300):
        if tried >= 25 and finished >= 3:
            break
        data, kind = awkward_table(rng), str(rng.choice(["nonparametric", "case", "node", "parametric"]))
        try:
            weights = stacks(data, 4, options, type=kind, nCores=1)
        except (pb.InputError, pb.EstimationError):
            continue
        assert np.isfinite(weights).all()
        finished += 1
    assert finished >= 3
