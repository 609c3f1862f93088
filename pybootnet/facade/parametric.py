"""The model behind a parametric bootstrap, taken from a network or given by hand."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pybootnet.data.dataset import as_dataset
from pybootnet.errors import InputError, check_choice, check_count
from pybootnet.facade.estimate import fit_network
from pybootnet.networks.catalog import Recipe
from pybootnet.networks.estimator import ONLY_GRAPH, Estimator
from pybootnet.resampling.gaussian import GaussianSampler, implied_covariance
from pybootnet.resampling.ising import ExactIsingSampler
from pybootnet.resampling.schemes import Sampler
from pybootnet.resampling.stream import RStream
from pybootnet.results.network import Network


def _gaussian(graph: np.ndarray, intercepts: np.ndarray | None, responses: Any) -> Sampler:
    if responses is not None:
        raise InputError("responses are the two values of an Ising model. Use model='Ising', or leave them out.")
    return GaussianSampler(implied_covariance(graph))


def _ising(graph: np.ndarray, intercepts: np.ndarray | None, responses: Any) -> Sampler:
    if intercepts is None:
        raise InputError("model='Ising' needs thresholds. Let your estimator return them as 'intercepts'.")
    return ExactIsingSampler(graph, intercepts, (0, 1) if responses is None else responses)


SAMPLERS: dict[str, Callable[[np.ndarray, np.ndarray | None, Any], Sampler]] = {"GGM": _gaussian, "Ising": _ising}


def parametric_sampler(network: Network, estimator: Estimator, model: str) -> Sampler:
    """Simulates data from a network, in the form of the data that it came from."""
    check_choice("model", model, ["detect", *SAMPLERS])
    is_custom = network.recipe.fun is not None
    if is_custom and model == "detect":
        raise InputError("A parametric bootstrap of your own estimator needs to know its model, such as model='GGM'.")
    if (estimator.model is None and not is_custom) or len(network.weights) > 1:
        raise InputError(
            f"A network from default={network.default!r} is not a model that data can be simulated from. "
            "Use type='nonparametric'."
        )
    parameters = network.weights[ONLY_GRAPH], network.intercept_values
    if is_custom:
        return SAMPLERS[model](*parameters, _observed_responses(estimator) if model == "Ising" else None)
    if model not in ("detect", estimator.model):
        raise InputError(f"model={model!r} conflicts with default={network.default!r}. Leave model out.")
    return estimator.sampler(*parameters)


def _observed_responses(estimator: Estimator) -> np.ndarray:
    values = estimator.data.values
    responses = np.unique(values[~np.isnan(values)])
    if len(responses) != 2:
        raise InputError(f"model='Ising' needs data with two values in all, and these have {len(responses)}.")
    return responses


def manual_network(
    graph: Any, intercepts: Any, responses: Any, size: Any, model: str, recipe: Recipe, labels: Any
) -> Network:
    """The 'sample' of a parametric bootstrap without data."""
    if graph is None or size is None or model == "detect":
        raise InputError("Without data, bootnet() needs graph, sampleSize and model, such as model='GGM'.")
    given = as_dataset(graph)
    weights, p = given.values, len(given.columns)
    values = np.zeros(p) if intercepts is None else np.array(intercepts, float)
    if weights.shape != (p, p) or values.shape != (p,) or not np.isfinite(weights).all():
        raise InputError("graph must be a complete square matrix, and intercepts must have one value for each node.")
    sampler = SAMPLERS[check_choice("model", model, SAMPLERS)](weights, values, responses)
    # The estimator settles its choices on one simulated table, which leaves the user's stream untouched.
    table = pd.DataFrame(sampler(RStream(0), check_count("sampleSize", size, 3)), columns=given.labels)
    fitted = fit_network(as_dataset(table), recipe, RStream(0), labels)
    if intercepts is not None and fitted.intercept_values is None:
        raise InputError(f"default={recipe.default!r} estimates no intercepts. Leave intercepts out.")
    kept = None if fitted.intercept_values is None else values
    return replace(fitted, weights={ONLY_GRAPH: weights}, intercept_values=kept, dataset=None, results={}, remarks=[])
