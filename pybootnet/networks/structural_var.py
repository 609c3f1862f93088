"""default="SVAR_lavaan": a structural vector autoregression, grown from the autoregressions one effect at a time."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from pybootnet.data.dataset import Dataset
from pybootnet.errors import InputError, suggestion
from pybootnet.kernels.linalg import to_correlation
from pybootnet.kernels.path_model import fit_path_models, score_tests
from pybootnet.networks.time_series import Moments, SeriesEstimator, SeriesFit, SeriesOptions
from pybootnet.options import choice, number, option

UNCONVERGED = 1e-6
MODELS_PER_CALL = 16


def _check_effects(name: str, value: Any) -> tuple[tuple[str, ...], ...]:
    pairs = np.array(value, object)
    if pairs.size and (pairs.ndim != 2 or pairs.shape[1] != 2):
        raise InputError(f"{name} must list pairs of variables, such as [('cause', 'effect')].")
    return tuple(tuple(map(str, pair)) for pair in pairs)


@dataclass(frozen=True, eq=False)
class StructuralVarOptions(SeriesOptions):
    criterion: str = choice("criterion", "bic", "aic", "bic2")
    tie: float = number("eqThreshold", 1e-4, 0)
    smallest_index: float = number("minimalModInd", 10.0, 0)
    temporal_required: Any = option("tempWhitelist", None, _check_effects)
    temporal_forbidden: Any = option("tempBlacklist", None, _check_effects)
    contemporaneous_required: Any = option("contWhitelist", None, _check_effects)
    contemporaneous_forbidden: Any = option("contBlacklist", None, _check_effects)

    def __post_init__(self) -> None:
        if self.lags != (1,):
            raise InputError("default='SVAR_lavaan' has effects at lag 1 only. Leave lags out, or use 'graphicalVAR'.")

    def cost_per_effect(self, n: int) -> float:
        return {"bic": np.log(n), "aic": 2.0, "bic2": np.log((n + 2) / 24)}[self.criterion]


class StructuralVar(SeriesEstimator):
    """A model marks, for each outcome (row), its causes: the other nodes, and then all nodes at lag 1."""

    options_type = StructuralVarOptions
    directed = {"contemporaneous": True, "temporal": True}  # noqa: RUF012

    def __init__(self, data: Dataset, options: StructuralVarOptions) -> None:
        super().__init__(data, options)
        p, required, forbidden = self.n_nodes, self._listed("Whitelist"), self._listed("Blacklist")
        self.allowed = ~forbidden & ~np.eye(p, 2 * p, dtype=bool)
        self.start = required | (np.eye(p, 2 * p, p, dtype=bool) & self.allowed)
        for effect, cause in np.argwhere(required & ~self.allowed):
            raise InputError(
                f"The effect of {self.data.named([cause])} on {self.data.named([effect])} is on a whitelist, but is "
                "blacklisted or joins a variable to itself. Take it off."
            )

    def _listed(self, kind: str) -> np.ndarray:
        names, marks = [column.name for column in self.nodes.columns], np.zeros((self.n_nodes, 2, self.n_nodes), bool)
        for lag, argument in enumerate(("cont" + kind, "temp" + kind)):
            for cause, effect in self.options.arguments()[argument] or ():
                for name in {cause, effect}.difference(names):
                    raise InputError(f"{argument} names {name!r}, which is not in vars. {suggestion(name, names)}")
                marks[names.index(effect), lag, names.index(cause)] = True
        return marks.reshape(self.n_nodes, -1)

    def fewest_rows(self, n_nodes: int) -> int:
        return 2 * n_nodes + 1

    def fit_moments(self, moments: Moments, nodes: np.ndarray) -> SeriesFit | str:
        p, columns = len(nodes), np.concatenate([nodes, self.n_nodes + nodes])
        if cause := self.explain_singular(moments.covariance, columns):
            return cause
        S, kept = to_correlation(moments.covariance), np.ix_(nodes, columns)
        W, last_step, ties = _search(S, moments.n, self.start[kept], self.allowed[kept], self.options)
        if not last_step < UNCONVERGED:
            return "The best model has a feedback loop that cannot be estimated. Rule out effects with contBlacklist."
        deviations = np.sqrt(np.diag(moments.covariance))
        W = W * deviations[:p, None] / deviations
        effects, variances = (np.eye(p, 2 * p) - W).T, np.einsum("ij,jk,ik->i", W, moments.covariance, W)
        np.fill_diagonal(effects, 0)
        return SeriesFit(effects[:p], effects[p:], {"ties": ties, "residual": last_step}, {"variances": variances})

    def cautions_for(self, diagnostics: Mapping[str, np.ndarray]) -> list[str]:
        ties = diagnostics["ties"]
        if not ties.any():
            return []
        which = "In the search" if len(ties) == 1 else f"In {np.count_nonzero(ties)} replicates"
        return [f"{which}, several effects fitted equally well and the first was taken. Blacklist implausible ones."]


def _search(
    S: np.ndarray, n: int, model: np.ndarray, allowed: np.ndarray, options: StructuralVarOptions
) -> tuple[np.ndarray, float, int]:
    """Add the best effect while the criterion falls. Returns W, the solver's last step and the number of ties."""
    p, ties = len(model), 0
    W, misfit, last_step = (part[0] for part in fit_path_models(S, model[None], np.eye(p, 2 * p)))
    while np.isfinite(misfit):
        large = n * score_tests(S, model, W) > options.smallest_index
        # As in R, any cause with a large index is tried on any outcome with one.
        candidates = _extensions(model, allowed & ~model & large[:p].any(axis=1, keepdims=True) & large.any(axis=0))
        if not len(candidates):
            break
        blocks = np.split(candidates, range(MODELS_PER_CALL, len(candidates), MODELS_PER_CALL))
        fitted, misfits, steps = map(np.concatenate, zip(*(fit_path_models(S, one, W) for one in blocks), strict=True))
        if n * (misfit - misfits.min()) <= options.cost_per_effect(n):
            break
        best, *others = np.flatnonzero(n * (misfits - misfits.min()) <= options.tie)
        model, W, misfit, last_step, ties = (
            candidates[best],
            fitted[best],
            misfits[best],
            steps[best],
            ties + bool(others),
        )
    return W, last_step if np.isfinite(misfit) else np.inf, ties


def _extensions(model: np.ndarray, additions: np.ndarray) -> np.ndarray:
    """The model with each of the additions in turn, temporal ones first."""
    p = len(model)
    causes, outcomes = np.nonzero(np.roll(additions, p, axis=1).T)
    models = np.tile(model, (len(causes), 1, 1))
    models[np.arange(len(causes)), outcomes, (causes + p) % (2 * p)] = True
    return models
