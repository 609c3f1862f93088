"""Several populations that share their edges, as scikit-learn estimators."""

from collections.abc import Sequence
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator

from pybootnet.covariance.inputs import Populations, pair_weights
from pybootnet.covariance.single import announce
from pybootnet.errors import check_count, check_flag, check_number
from pybootnet.kernels.linalg import partial_correlations
from pybootnet.kernels.penalties import penalty_slope
from pybootnet.kernels.reweighted import Precisions, Slope, reweighted_group_lasso
from pybootnet.resampling.runner import single_threaded_blas


class JointGraphicalLasso(BaseEstimator):
    """Precision matrices of K populations by the group graphical lasso (Danaher, Wang and Witten 2014).

    Minimises the sum over k of n[k] (tr((S[k] + d I) Theta[k]) - log det Theta[k]), plus lambda_2 times the sum
    over i != j of w[i, j] |Theta[:, i, j]|. An edge is in every group or in none. The interface is skein-glm's.

    Parameters
    ----------
    lambda_2 : float
        The penalty. The likelihood is not divided by n, so useful values are near 0.1 n.
    edge_weights, assume_centered
        As for `GraphicalLasso`.
    diag_offset : float
        d, added to every variance.
    max_iter : int
        The most rounds of 25 solver steps and, for MCP, also the most weighted group lassos.
    primal_tol, dual_tol : float
        The optimality residual is brought below both, and always below 1e-7.
    rho
        Accepted for skein-glm's sake, and without effect: the solver chooses its own.

    Attributes
    ----------
    precisions_, partial_correlations_ : lists of K arrays of shape (p, p)
    info_ : dict
        "iter", "converged", and the optimality residual as both "primal_residual" and "dual_residual".
    n_iter_, n_features_in_, n_populations_, feature_names_in_

    Examples
    --------
    >>> import pybootnet as pb
    >>> data = pb.example_data().dropna()
    >>> model = pb.JointGraphicalLasso(lambda_2=40).fit([data[::2], data[1::2]])
    >>> bool(((model.precisions_[0] == 0) == (model.precisions_[1] == 0)).all())
    True
    """

    def __init__(
        self,
        lambda_2: float = 0.1,
        *,
        edge_weights: Any = None,
        assume_centered: bool = False,
        rho: float = 1.0,
        diag_offset: float = 0.0,
        max_iter: int = 200,
        primal_tol: float = 1e-5,
        dual_tol: float = 1e-5,
    ) -> None:
        self.lambda_2 = lambda_2
        self.edge_weights = edge_weights
        self.assume_centered = assume_centered
        self.rho = rho
        self.diag_offset = diag_offset
        self.max_iter = max_iter
        self.primal_tol = primal_tol
        self.dual_tol = dual_tol

    def fit(self, Xs: Any, y: None = None, *, ns: Any = None) -> Self:
        """Fit a list of tables, or of covariance matrices with their sample sizes `ns`."""
        data = Populations.read(Xs, joint=True)
        weights, sizes = self.check_parameters(data.n_features, data.names), data.sizes(ns, "ns")
        with single_threaded_blas():
            S = data.covariances(self.assume_centered)
            solved = self.fit_covariances(S[None], np.array([self.lambda_2]), weights, sizes)
        announce(solved)
        data.describe(self, joint=True)
        self.precisions_ = list(solved.precision[0])
        self.partial_correlations_ = list(partial_correlations(solved.precision[0]))
        self.n_iter_ = int(solved.iterations[0])
        self.info_ = {"iter": self.n_iter_, "converged": bool(solved.converged[0])}
        self.info_ |= dict.fromkeys(("primal_residual", "dual_residual"), solved.residual[0].item())
        return self

    def check_parameters(self, p: int, names: Sequence[str] | None = None) -> np.ndarray:
        """Refuse parameters that cannot be used on p variables, and return the edge weights."""
        for name in ("lambda_2", "diag_offset", "primal_tol", "dual_tol"):
            check_number(name, getattr(self, name), 0)
        check_count("max_iter", self.max_iter)
        check_flag("assume_centered", self.assume_centered)
        self._slope()
        return pair_weights("edge_weights", self.edge_weights, p, names)

    def fit_covariances(self, S: np.ndarray, levels: np.ndarray, weights: np.ndarray, sizes: np.ndarray) -> Precisions:
        """Solve a stack S (problems, K, p, p), each with its level as lambda_2. The estimator does not change."""
        shifted, tol = S + self.diag_offset * np.eye(S.shape[-1]), min(self.primal_tol, self.dual_tol)
        penalties = levels[:, None, None] * weights
        return reweighted_group_lasso(shifted, sizes, penalties, self._slope(), tol, int(self.max_iter))

    def _slope(self) -> Slope | None:
        return None


class JointGraphicalMCP(JointGraphicalLasso):
    """The group graphical lasso with the minimax concave penalty on each edge's norm across groups.

    The penalty's slope is max(lambda_2 w - norm / gamma, 0), with gamma > 1. It flattens only at a norm of
    gamma lambda_2, so for usual lambda_2 the fit is close to that of `JointGraphicalLasso`, whose other parameters
    and attributes apply.

    Examples
    --------
    >>> import pybootnet as pb
    >>> S = [[1, 0.5], [0.5, 1]]
    >>> pb.JointGraphicalMCP(lambda_2=5).fit([S, S], ns=[50, 80]).info_["converged"]
    True
    """

    def __init__(
        self,
        lambda_2: float = 0.1,
        gamma: float = 3.0,
        *,
        edge_weights: Any = None,
        assume_centered: bool = False,
        rho: float = 1.0,
        diag_offset: float = 0.0,
        max_iter: int = 200,
        primal_tol: float = 1e-5,
        dual_tol: float = 1e-5,
    ) -> None:
        super().__init__(
            lambda_2, edge_weights=edge_weights, assume_centered=assume_centered, rho=rho, diag_offset=diag_offset,
            max_iter=max_iter, primal_tol=primal_tol, dual_tol=dual_tol,
        )  # fmt: skip
        self.gamma = gamma

    def _slope(self) -> Slope:
        return partial(penalty_slope, "mcp", shape=check_number("gamma", self.gamma, 1, exclusive=True))
