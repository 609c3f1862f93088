"""The nodewise solver, checked against the optimality conditions and against solving every penalty."""

import numpy as np
import pytest
from scipy.special import expit, softmax

from pybootnet.kernels.glm_loss import BINOMIAL, GAUSSIAN, MULTINOMIAL, POISSON
from pybootnet.networks.nodewise import others
from pybootnet.networks.regressions import Regression
from tests.discrete_data import FAMILIES, binary, regression

MEANS = {GAUSSIAN: lambda eta: eta, BINOMIAL: expit, POISSON: np.exp, MULTINOMIAL: lambda eta: softmax(eta, axis=0)}


def gradients(model, coefficients):
    """Of the intercepts, and of the standardised slopes."""
    x, shares = model.features[model.predictors], model.counts / model.counts.sum()
    residuals = (MEANS[model.family](coefficients[:, :1] + coefficients[:, 1:] @ x) - model.response) * shares
    centred = x - (x @ shares)[:, None]
    return residuals.sum(axis=1), residuals @ centred.T / np.sqrt(centred**2 @ shares)


@pytest.mark.parametrize("size", [(203, 6), (30, 40)], ids=["tall", "wide"])
@pytest.mark.parametrize("family", FAMILIES)
def test_every_penalty_meets_the_optimality_conditions(family, size):
    model = regression(family, *size)
    path = model.path()
    assert len(path.penalties) > 20
    assert not path.coefficients[0, :, 1:].any()
    assert path.coefficients[1, :, 1:].any()
    for penalty, coefficients in zip(*path, strict=True):
        intercepts, slopes = gradients(model, coefficients)
        active = coefficients[:, 1:] != 0
        assert np.abs(intercepts).max() < 1e-5 * penalty
        assert np.abs(slopes).max() < (1 + 1e-5) * penalty
        np.testing.assert_allclose(slopes[active], -penalty * np.sign(coefficients[:, 1:][active]), rtol=1e-5)


@pytest.mark.parametrize("family", FAMILIES)
def test_counts_equal_repeated_rows(family):
    model = regression(family, 80, 5)
    rows = np.repeat(np.arange(80), model.counts.astype(int))
    features, response = model.features[:, rows], model.response[:, rows]
    repeated = Regression(model.family, features, model.predictors, response, np.ones(len(rows)))
    np.testing.assert_allclose(repeated.by_ebic(0.25).coefficients, model.by_ebic(0.25).coefficients, atol=1e-6)


@pytest.mark.parametrize(("n", "p"), [(60, 5), (150, 12), (600, 15), (4000, 5)])
@pytest.mark.parametrize("family", FAMILIES)
def test_screening_chooses_what_the_whole_path_does(family, n, p):
    for seed in range(8):
        model = regression(family, n, p, seed=seed)
        screened, whole = model.by_ebic(0.25, screen=True), model.by_ebic(0.25)
        assert screened.penalty == whole.penalty
        np.testing.assert_allclose(screened.coefficients, whole.coefficients, atol=1e-5)


def test_screening_holds_where_a_small_sample_separates():
    items = binary(45, 14, loading=0.85).to_numpy().T.copy()
    for item in range(14):
        model = Regression(BINOMIAL, items, others(item, 14), items[item : item + 1], np.ones(45))
        assert model.by_ebic(0, screen=True).penalty == model.by_ebic(0).penalty


@pytest.mark.parametrize("family", FAMILIES)
def test_a_constant_feature_takes_no_part(family):
    model = regression(family, 100, 4)
    model.features[2] = 0.1
    coefficients = model.path().coefficients
    assert np.isfinite(coefficients).all()
    assert not coefficients[..., 3].any()


def test_unrelated_columns_give_the_null_model():
    features = np.array([[0.0, 1, 0, 1], [0, 1, 1, 0]])
    fit = Regression(BINOMIAL, features, np.arange(2), np.array([[0.0, 0, 1, 1]]), np.full(4, 5.0)).by_ebic(0.25)
    np.testing.assert_allclose(fit.coefficients, 0, atol=1e-12)


def test_huge_counts_converge():
    model = regression("poisson", 200, 4)
    model.response[0] = np.round(np.exp(8 + 2.5 * np.random.RandomState(0).normal(size=200) + model.features[0]))
    fit = model.by_ebic(0.25)
    assert np.abs(gradients(model, fit.coefficients)[1]).max() == pytest.approx(fit.penalty, rel=1e-5)


@pytest.mark.parametrize("family", ["binomial", "multinomial"])
def test_the_likelihood_is_at_its_maximum(family):
    model = regression(family, 300, 4)
    fit = model.by_likelihood()
    reference = np.zeros((len(model.response) - len(fit.coefficients), 5))
    assert fit.is_finite
    assert max(np.abs(part).max() for part in gradients(model, np.vstack([fit.coefficients, reference]))) < 1e-10


def test_a_path_is_interpolated_between_its_penalties():
    path = regression("gaussian", 100, 3).path()
    found = path.at(np.array([2 * path.penalties[0], path.penalties[3:5].mean(), 0]))
    expected = [path.coefficients[0], path.coefficients[3:5].mean(axis=0), path.coefficients[-1]]
    np.testing.assert_allclose(found, expected, atol=1e-12)
