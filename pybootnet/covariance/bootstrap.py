"""The nonparametric bootstrap of a precision estimator at a fixed penalty."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from pybootnet.covariance.edge_tests import ResampledCovariances, edge_fdr_threshold, edge_fwer_threshold, edge_pvalues
from pybootnet.covariance.inputs import edge_frame
from pybootnet.covariance.refits import Refitter, is_active
from pybootnet.errors import check_count, check_number


class GraphicalBootstrap(BaseEstimator):
    """Refit an estimator to resampled rows, and test its edges.

    The summaries describe entries of the penalised precision, whose signs are opposite to those of partial
    correlations. The intervals show that estimator's spread; shrinkage keeps them from covering true values.

    Parameters
    ----------
    base_estimator : estimator
        Any with `precision_`, or a joint one with `lambda_2` and `precisions_`.
    n_bootstraps : int
        B, the number of resamples.
    alpha : float
        The intervals run from the quantile alpha / 2 to 1 - alpha / 2.
    random_state, n_jobs, active_eps
        As for `GraphicalStabilitySelection`.

    Attributes
    ----------
    precisions_ : array of shape (B, p, p), or (B, K, p, p) if joint
    mean_, std_, ci_lower_, ci_upper_, edge_selection_probabilities_ : arrays of shape (p, p) or (K, p, p)
    resampled_covariances_
        The covariances of the sample and the resamples, from which the tests are computed.
    n_features_in_, feature_names_in_, n_populations_

    Examples
    --------
    >>> import pybootnet as pb
    >>> boot = pb.GraphicalBootstrap(pb.GraphicalLasso(0.1), random_state=0).fit(pb.example_data().dropna())
    >>> sorted(boot.fdr_threshold(0.1))
    ['adjusted_pvalues', 'pvalues', 'reject']
    """

    def __init__(
        self,
        base_estimator: Any,
        *,
        n_bootstraps: int = 200,
        alpha: float = 0.05,
        random_state: Any = None,
        n_jobs: int | None = None,
        active_eps: float = 1e-6,
    ) -> None:
        self.base_estimator = base_estimator
        self.n_bootstraps = n_bootstraps
        self.alpha = alpha
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.active_eps = active_eps

    def fit(self, X: Any, y: None = None) -> Self:
        """Fit resamples of a table of shape (n, p), or of a list of tables for a joint estimator."""
        tail = check_number("alpha", self.alpha, 0, 1, exclusive=True) / 2
        total, smallest = (
            check_count("n_bootstraps", self.n_bootstraps, 2),
            check_number("active_eps", self.active_eps, 0),
        )
        refitter = Refitter.checked(self.base_estimator, X)
        data = refitter.data
        kept = refitter.resample(_resample, _keep, total, None, self.random_state, self.n_jobs)
        data.describe(self, refitter.joint)
        self.precisions_ = stack = kept["precision"] if refitter.joint else kept["precision"][:, 0]
        self.mean_, self.std_ = stack.mean(axis=0), stack.std(axis=0, ddof=1)
        self.ci_lower_, self.ci_upper_ = np.quantile(stack, [tail, 1 - tail], axis=0)
        self.edge_selection_probabilities_ = is_active(stack, smallest).mean(axis=0)
        self.resampled_covariances_ = ResampledCovariances(
            data.covariances(refitter.assume_centered), kept["covariance"], data.sizes(None, "n")
        )
        return self

    def fdr_threshold(self, fdr: float = 0.1, *, pvalues: str = "wald") -> dict[str, np.ndarray]:
        """Test the edges with control of the false discovery rate. See `edge_fdr_threshold`."""
        check_is_fitted(self)
        return edge_fdr_threshold(self, fdr=fdr, pvalues=pvalues)

    def fwer_threshold(
        self, fwer: float = 0.05, method: str = "holm", *, pvalues: str = "wald"
    ) -> dict[str, np.ndarray]:
        """Test the edges with control of the chance of any false one. See `edge_fwer_threshold`."""
        check_is_fitted(self)
        return edge_fwer_threshold(self, fwer=fwer, method=method, pvalues=pvalues)

    def edge_table(self) -> pd.DataFrame:
        """A row for each pair, with the summaries of its precision entry and its unadjusted Wald p-value."""
        check_is_fitted(self)
        columns = {name: getattr(self, f"{name}_") for name in ("mean", "std", "ci_lower", "ci_upper")}
        columns |= {"selection_probability": self.edge_selection_probabilities_, "pvalue": edge_pvalues(self)}
        return edge_frame(self, columns)


def _resample(stream: np.random.RandomState, n: int) -> np.ndarray:
    return stream.randint(0, n, n)


def _keep(precision: np.ndarray, S: np.ndarray) -> dict[str, np.ndarray]:
    return {"precision": precision[:, 0], "covariance": S}
