"""Stability selection of edges (Meinshausen and Bühlmann 2010)."""

from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from pybootnet.covariance.inputs import edge_frame, penalty_grid
from pybootnet.covariance.refits import Refitter, is_active, penalty_name
from pybootnet.errors import InputError, caution, check_choice, check_count, check_number


def mb_stability_threshold(p_total: int, q_lambda: float, expected_false_positives: float) -> float:
    """The selection probability at which at most `expected_false_positives` false edges are expected.

    It is 0.5 + q_lambda^2 / (2 p_total expected_false_positives), for p_total candidates of which a half-sample
    selects q_lambda on average, at any penalty of the grid. Raises `InputError` if that exceeds 1.

    Examples
    --------
    >>> import pybootnet as pb
    >>> pb.mb_stability_threshold(100, 5, 1)
    0.625
    """
    check_count("p_total", p_total)
    check_number("q_lambda", q_lambda, 0, exclusive=True)
    check_number("expected_false_positives", expected_false_positives, 0, exclusive=True)
    least = q_lambda**2 / p_total
    if least > expected_false_positives:
        raise InputError(
            f"A bound of {expected_false_positives:g} expected false positives cannot be met: with {q_lambda:.3g} of "
            f"{p_total} edges selected on average, even a threshold of 1 only guarantees {least:.3g}. "
            "Leave out the smallest penalties, or allow more false positives."
        )
    return float(0.5 + least / (2 * expected_false_positives))


class GraphicalStabilitySelection(BaseEstimator):
    """The edges that an estimator selects in most subsamples, at some penalty of a grid.

    Parameters
    ----------
    base_estimator : estimator
        Any with `alpha` and `precision_`, or a joint one with `lambda_2` and `precisions_`.
    lambdas : sequence of L positive floats
        The values of that penalty. Each subsample is fitted at all of them.
    n_bootstraps : int
        The number of subsamples.
    sample_fraction : float
        The share of each population's rows in a subsample, drawn without replacement.
    threshold : float
        The selection probability that makes an edge stable; above 0.5 and at most 1.
    random_state : int or RandomState, optional
        One seed draws the same subsamples as in skein-glm.
    n_jobs : int, optional
        All cores by default, but one for another library's estimator. It never changes the result.
    active_eps : float
        An edge is selected where the size of its precision entry exceeds this.

    Attributes
    ----------
    selection_probabilities_ : array of shape (L, p, p), or (L, K, p, p) if joint
    max_probabilities_ : array of shape (p, p) or (K, p, p)
        The maximum over the penalties.
    stable_edges_ : array of shape (edges, 2), or a list of K of them
        The pairs i < j whose maximum reaches the threshold.
    q_union_ : float
        The mean number of edges that a subsample selects at any penalty.
    lambdas_, n_features_in_, feature_names_in_, n_populations_

    Examples
    --------
    >>> import pybootnet as pb
    >>> selection = pb.GraphicalStabilitySelection(pb.GraphicalLasso(), [0.8, 0.6], random_state=0)
    >>> selection.fit(pb.example_data().dropna()).selection_probabilities_.shape
    (2, 12, 12)
    """

    def __init__(
        self,
        base_estimator: Any,
        lambdas: Any,
        *,
        n_bootstraps: int = 100,
        sample_fraction: float = 0.5,
        threshold: float = 0.6,
        random_state: Any = None,
        n_jobs: int | None = None,
        active_eps: float = 1e-6,
    ) -> None:
        self.base_estimator = base_estimator
        self.lambdas = lambdas
        self.n_bootstraps = n_bootstraps
        self.sample_fraction = sample_fraction
        self.threshold = threshold
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.active_eps = active_eps

    def fit(self, X: Any, y: None = None) -> Self:
        """Fit subsamples of a table of shape (n, p), or of a list of tables for a joint estimator."""
        if check_number("threshold", self.threshold, 0.5, 1) == 0.5:
            raise InputError("threshold must be above 0.5, not 0.5.")
        fraction = check_number("sample_fraction", self.sample_fraction, 0, 1, exclusive=True)
        total, levels = (
            check_count("n_bootstraps", self.n_bootstraps),
            penalty_grid("lambdas", self.lambdas, positive=True),
        )
        keep = partial(_selected, check_number("active_eps", self.active_eps, 0))
        refitter = Refitter.checked(self.base_estimator, X)
        penalty_name(self.base_estimator)
        if round(fraction * min(map(len, refitter.data.tables))) < 2:
            raise InputError(f"sample_fraction={fraction:g} leaves fewer than 2 rows. Raise it, or give more rows.")
        draw = partial(_subsample, fraction)
        selected = refitter.resample(draw, keep, total, levels, self.random_state, self.n_jobs)["selected"]
        refitter.data.describe(self, refitter.joint)
        self._summarise(selected, refitter.joint)
        self.lambdas_, self._fraction = levels, fraction
        return self

    def _summarise(self, selected: np.ndarray, joint: bool) -> None:
        total, L, K, _ = selected.shape
        p = self.n_features_in_
        shares = np.zeros((L, K, p, p))
        shares[..., *np.triu_indices(p, 1)] = selected.sum(axis=0) / total
        stable = [np.argwhere(upper >= self.threshold) for upper in shares.max(axis=0)]
        shares = shares + shares.swapaxes(-1, -2)
        self.selection_probabilities_ = shares if joint else shares[:, 0]
        self.max_probabilities_ = self.selection_probabilities_.max(axis=0)
        self.stable_edges_ = stable if joint else stable[0]
        self.q_union_ = float(selected.any(axis=1).sum() / (total * K))

    def mb_threshold(self, expected_false_positives: float = 1.0, q: str = "union") -> float:
        """The threshold on `max_probabilities_` that bounds the expected number of false edges in a group.

        q="union" counts the edges that a subsample selects at any penalty, as the theorem requires.
        q="per_lambda" averages over the penalties as skein-glm does, which does not bound the maximum.
        Raises `InputError` if no threshold can keep the bound. `stable_edges_` does not change.
        """
        check_is_fitted(self)
        check_number("expected_false_positives", expected_false_positives, 0, exclusive=True)
        union = check_choice("q", q, ["union", "per_lambda"]) == "union"
        if self._fraction > 0.5:
            message = f"The bound holds for at most half-samples, not for sample_fraction={self._fraction:g}. Use 0.5."
            if union:
                raise InputError(message)
            caution(message)
        p = self.n_features_in_
        selected = self.q_union_ if union else self.selection_probabilities_.sum(axis=(-1, -2)).mean() / 2
        if selected == 0:
            # Nothing false was selected, so the lowest valid threshold keeps any bound.
            return float(np.nextafter(0.5, 1))
        return mb_stability_threshold(p * (p - 1) // 2, selected, expected_false_positives)

    def edge_table(self) -> pd.DataFrame:
        """A row for each pair: its highest selection probability, the first penalty with it, and whether stable."""
        check_is_fitted(self)
        columns = {
            "max_probability": self.max_probabilities_,
            "best_lambda": self.lambdas_[self.selection_probabilities_.argmax(axis=0)],
            "stable": self.max_probabilities_ >= self.threshold,
        }
        return edge_frame(self, columns)


def _subsample(fraction: float, stream: np.random.RandomState, n: int) -> np.ndarray:
    return np.sort(stream.permutation(n)[: round(fraction * n)])


def _selected(smallest: float, precision: np.ndarray, S: np.ndarray) -> dict[str, np.ndarray]:
    return {"selected": is_active(precision, smallest)[..., *np.triu_indices(S.shape[-1], 1)]}
