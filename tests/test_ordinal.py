"""The array functions for ordinal data, beside likelihoods written out with SciPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize, stats

import pybootnet as pb
from pybootnet.kernels.ranks import encode
from tests.support import factor_scores, likert


def correlated(rho, n=400):
    x, noise = np.random.RandomState(2).standard_normal((2, n))
    return x, rho * x + np.sqrt(1 - rho**2) * noise


def thresholds(answers):
    return stats.norm.ppf(np.r_[0, np.bincount(answers).cumsum() / len(answers)]).clip(-8, 8)


def conditional(cuts, y, rho):
    return stats.norm.cdf((cuts - rho * y) / np.sqrt(1 - rho**2))


def maximum(log_likelihood, near):
    bounds = np.arctanh(near) + np.array([-0.3, 0.3])
    return np.tanh(optimize.minimize_scalar(lambda z: -log_likelihood(np.tanh(z)), bounds=bounds).x)


@pytest.mark.parametrize("rho", [-0.97, -0.4, 0.0, 0.8, 0.995])
def test_polychoric_maximises_its_likelihood(rho):
    x, y = correlated(rho)
    a, b = np.digitize(x, [-1, 0, 0.8]), np.digitize(y, np.linspace(-1.5, 1.5, 9))
    table, rows, columns = stats.contingency.crosstab(a, b).count, thresholds(a), thresholds(b)
    # Each row of the table is integrated over its own interval of x.
    points, weights = np.polynomial.legendre.leggauss(400)
    at = rows[:-1, None] + np.diff(rows)[:, None] * (points + 1) / 2
    mass = stats.norm.pdf(at) * weights * np.diff(rows)[:, None] / 2

    def log_likelihood(rho):
        cells = np.diff((mass[..., None] * conditional(columns, at[..., None], rho)).sum(axis=1))
        return (table * np.log(cells.clip(1e-12))).sum()

    assert pb.polychoric_correlation(np.c_[a, b])[0, 1] == pytest.approx(maximum(log_likelihood, rho), abs=1e-5)


@pytest.mark.parametrize("rho", [-0.97, 0.0, 0.5, 0.998])
def test_polyserial_maximises_its_likelihood(rho):
    x, y = correlated(rho)
    a, z = np.digitize(x, [-1, 0, 0.8]), stats.zscore(y, ddof=1)
    below, above = thresholds(a)[[a, a + 1]]
    expected = maximum(lambda rho: np.log(conditional(above, z, rho) - conditional(below, z, rho)).sum(), rho)
    assert pb.polyserial_correlation(a, 3 * y + 1e4) == pytest.approx(expected, abs=1e-5)


def test_an_empty_cell_gets_no_correction():
    answers = np.repeat([[0, 0], [0, 1], [1, 1]], [50, 20, 30], axis=0)
    assert pb.polychoric_correlation(answers)[0, 1] > 0.99


def test_mixed_matrix_gives_each_pair_its_own_kind():
    ordinal, continuous = likert(200, 2, missing=0.1), factor_scores(200, 2).mask(likert(200, 2, seed=4) == 2)
    values = np.c_[continuous["x1"], ordinal, continuous["x2"]]
    found = pb.polychoric_covariance_matrix(values)
    assert_array_equal(found[1:3, 1:3], pb.polychoric_correlation(ordinal))
    assert_array_equal(found[1:3, ::3], pb.polyserial_correlation(ordinal, continuous))
    assert_allclose(found[::3, ::3], continuous.corr())
    for options in ({"ordinal_levels_cutoff": 5}, {"continuous_mask": [True] * 4}):
        assert_allclose(pb.polychoric_covariance_matrix(values, **options)[1:3, 1:3], ordinal.corr())


def test_listwise_uses_the_complete_rows():
    data = likert(200, 3, missing=0.1)
    assert_array_equal(pb.polychoric_correlation(data, missing="listwise"), pb.polychoric_correlation(data.dropna()))


def test_polyserial_follows_the_ranks_of_its_input():
    a, y = likert(50, 2).to_numpy(), factor_scores(50, 3).to_numpy()
    whole = pb.polyserial_correlation(a, y)
    assert whole.shape == (2, 3)
    assert_array_equal(pb.polyserial_correlation(a[:, 1], y), whole[1])
    assert_array_equal(pb.polyserial_correlation(a, y[:, 2]), whole[:, 2])


@pytest.mark.parametrize(
    "call",
    [
        lambda: pb.polychoric_correlation([[1, np.nan], [2, 1], [np.nan, 2]])[0, 1],
        lambda: pb.polychoric_correlation([[1, np.nan], [np.nan, 2]], missing="listwise")[0, 1],
        lambda: pb.polyserial_correlation([1, 2, 1], [0.1, 0.1, 0.1]),
        lambda: pb.polyserial_correlation([1, 2, 1], [0.1, 0.2, np.nan]),
    ],
)
def test_a_correlation_that_does_not_exist_is_nan_with_a_warning(call):
    with pytest.warns(pb.PybootnetWarning, match="NaN"):
        assert np.isnan(call())


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pb.polychoric_correlation([[1], [2]]), "at least 2 columns"),
        (lambda: pb.polychoric_correlation([["a", "b"]]), "must hold numbers"),
        (lambda: pb.polychoric_correlation([[1, np.inf]]), "infinite"),
        (lambda: pb.polychoric_correlation(factor_scores(300, 2)), "200 categories"),
        (lambda: pb.polychoric_correlation(likert(30, 2), missing="fiml"), "missing='fiml'"),
        (lambda: pb.polyserial_correlation([1, 2], [1, 2, 3]), "2 rows and Y_cont has 3"),
        (lambda: pb.polychoric_covariance_matrix(likert(30, 2), continuous_mask=[True]), "each of the 2 columns"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(pb.InputError, match=message):
        call()


def test_codes_follow_the_order_of_any_values():
    values = np.array([[5, 5, 1000], [-127, np.nan, 2], [np.nan, 2, np.nan], [127, 2.5, -128], [5, 5, 1000]])
    codes, levels = encode(values)
    assert codes.tolist() == [[1, 0, -1, 2, 1], [2, -1, 0, 1, 2], [2, 1, -1, 0, 2]]
    assert levels.tolist() == [3, 3, 3]
