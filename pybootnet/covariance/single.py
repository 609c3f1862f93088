"""The graphical lasso, MCP and SCAD for one population, as scikit-learn estimators."""

from collections.abc import Sequence
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator

from pybootnet.covariance.inputs import Populations, pair_weights
from pybootnet.errors import EstimationError, caution, check_count, check_flag, check_number
from pybootnet.kernels.linalg import diagonals, partial_correlations
from pybootnet.kernels.penalties import penalty_slope
from pybootnet.kernels.reweighted import Precisions, Slope, reweighted_lasso
from pybootnet.kernels.sparse_inverse import invert
from pybootnet.networks.precision_models import NO_MINIMUM, convergence_cautions
from pybootnet.resampling.runner import single_threaded_blas


def announce(solved: Precisions) -> None:
    """Stop if a fit has no solution, and warn if one did not converge."""
    if np.isinf(solved.residual).any():
        raise EstimationError(NO_MINIMUM)
    for message in convergence_cautions(solved.converged, solved.residual):
        caution(message)


class GraphicalLasso(BaseEstimator):
    """A sparse precision matrix by the graphical lasso (Friedman, Hastie and Tibshirani 2008).

    Minimises tr((S + d I) Theta) - log det Theta + alpha * sum over i != j of w[i, j] |Theta[i, j]|. S has
    the divisor n, and columns are not standardised. The interface is that of skein-glm.

    Parameters
    ----------
    alpha : float
        The penalty.
    edge_weights : array or DataFrame of shape (p, p), optional
        w, symmetric and not negative. A weight of 0 leaves an edge unpenalised.
    assume_centered : bool
        Do not subtract the column means.
    diag_offset : float, optional
        d, the penalty on the diagonal. The default is alpha; 0 gives scikit-learn's `GraphicalLasso`.
    max_iter : int
        The most weighted lassos that MCP and SCAD may take. The lasso is one.
    tol : float
        The optimality residual to reach, on the scale of correlations. The lasso always reaches 1e-7.
    inner_max_iter, inner_tol
        Accepted for skein-glm's sake, and without effect.

    Attributes
    ----------
    precision_, covariance_, partial_correlation_ : arrays of shape (p, p)
        Theta, with exact zeros; its inverse; and the partial correlations, with a zero diagonal.
    info_ : dict
        "outer_iter", "converged" and "max_w_delta", which is the optimality residual.
    n_iter_, n_features_in_, feature_names_in_

    Examples
    --------
    >>> import pybootnet as pb
    >>> model = pb.GraphicalLasso(0.1, diag_offset=0).fit([[1, 0.5], [0.5, 1]])
    >>> model.partial_correlation_.round(3).tolist()
    [[0.0, 0.4], [0.4, 0.0]]
    """

    def __init__(
        self,
        alpha: float = 0.1,
        *,
        edge_weights: Any = None,
        assume_centered: bool = False,
        diag_offset: float | None = None,
        max_iter: int = 100,
        tol: float = 1e-4,
        inner_max_iter: int = 200,
        inner_tol: float = 1e-6,
    ) -> None:
        self.alpha = alpha
        self.edge_weights = edge_weights
        self.assume_centered = assume_centered
        self.diag_offset = diag_offset
        self.max_iter = max_iter
        self.tol = tol
        self.inner_max_iter = inner_max_iter
        self.inner_tol = inner_tol

    def fit(self, X: Any, y: None = None) -> Self:
        """Fit a table of shape (n, p), or a covariance matrix: a square, symmetric X is taken as S."""
        data = Populations.read(X, joint=False)
        weights = self.check_parameters(data.n_features, data.names)
        with single_threaded_blas():
            solved = self.fit_covariances(data.covariances(self.assume_centered)[None], np.array([self.alpha]), weights)
        announce(solved)
        data.describe(self, joint=False)
        self.precision_ = solved.precision[0, 0]
        self.covariance_ = invert(self.precision_)[0] if solved.covariance is None else solved.covariance[0]
        self.partial_correlation_ = partial_correlations(self.precision_)
        self.n_iter_ = int(solved.iterations[0])
        self.info_ = {
            "outer_iter": self.n_iter_,
            "converged": bool(solved.converged[0]),
            "max_w_delta": float(solved.residual[0]),
        }
        return self

    def check_parameters(self, p: int, names: Sequence[str] | None = None) -> np.ndarray:
        """Refuse parameters that cannot be used on p variables, and return the edge weights."""
        check_number("alpha", self.alpha, 0)
        check_number("diag_offset", 0 if self.diag_offset is None else self.diag_offset, 0)
        check_number("tol", self.tol, 0)
        check_count("max_iter", self.max_iter)
        check_flag("assume_centered", self.assume_centered)
        self._slope()
        return pair_weights("edge_weights", self.edge_weights, p, names)

    def fit_covariances(self, S: np.ndarray, levels: np.ndarray, weights: np.ndarray, sizes: Any = None) -> Precisions:
        """Solve a stack S (problems, 1, p, p), each with its level as alpha. The estimator does not change."""
        shifted = S[:, 0].copy()
        diagonals(shifted)[...] += levels[:, None] if self.diag_offset is None else self.diag_offset
        solved = reweighted_lasso(shifted, levels[:, None, None] * weights, self._slope(), self.tol, int(self.max_iter))
        solved.precision = solved.precision[:, None]
        return solved

    def _slope(self) -> Slope | None:
        return None


class GraphicalMCP(GraphicalLasso):
    """The graphical lasso with the minimax concave penalty (Zhang 2010), which spares large entries.

    The penalty's slope is max(alpha w - |Theta| / gamma, 0), with gamma > 1. The fit starts at the lasso and
    repeats weighted lassos until it is stationary. It is always positive definite. The other parameters and
    the attributes are those of `GraphicalLasso`.

    Examples
    --------
    >>> import pybootnet as pb
    >>> model = pb.GraphicalMCP(0.1, diag_offset=0).fit([[1, 0.5], [0.5, 1]])
    >>> model.partial_correlation_.round(3).tolist()
    [[0.0, 0.5], [0.5, 0.0]]
    """

    def __init__(
        self,
        alpha: float = 0.1,
        gamma: float = 3.0,
        *,
        edge_weights: Any = None,
        assume_centered: bool = False,
        diag_offset: float | None = None,
        max_iter: int = 100,
        tol: float = 1e-4,
        inner_max_iter: int = 200,
        inner_tol: float = 1e-6,
    ) -> None:
        super().__init__(
            alpha, edge_weights=edge_weights, assume_centered=assume_centered, diag_offset=diag_offset,
            max_iter=max_iter, tol=tol, inner_max_iter=inner_max_iter, inner_tol=inner_tol,
        )  # fmt: skip
        self.gamma = gamma

    def _slope(self) -> Slope:
        return partial(penalty_slope, "mcp", shape=check_number("gamma", self.gamma, 1, exclusive=True))


class GraphicalSCAD(GraphicalLasso):
    """The graphical lasso with the smoothly clipped absolute deviation penalty (Fan and Li 2001).

    The penalty's slope is alpha w up to |Theta| = alpha w, and falls to zero at a times that, with a > 2.
    It is fitted as `GraphicalMCP` is. The other parameters and the attributes are those of `GraphicalLasso`.

    Examples
    --------
    >>> import pybootnet as pb
    >>> model = pb.GraphicalSCAD(0.1, diag_offset=0).fit([[1, 0.5], [0.5, 1]])
    >>> model.partial_correlation_.round(3).tolist()
    [[0.0, 0.5], [0.5, 0.0]]
    """

    def __init__(
        self,
        alpha: float = 0.1,
        a: float = 3.7,
        *,
        edge_weights: Any = None,
        assume_centered: bool = False,
        diag_offset: float | None = None,
        max_iter: int = 100,
        tol: float = 1e-4,
        inner_max_iter: int = 200,
        inner_tol: float = 1e-6,
    ) -> None:
        super().__init__(
            alpha, edge_weights=edge_weights, assume_centered=assume_centered, diag_offset=diag_offset,
            max_iter=max_iter, tol=tol, inner_max_iter=inner_max_iter, inner_tol=inner_tol,
        )  # fmt: skip
        self.a = a

    def _slope(self) -> Slope:
        return partial(penalty_slope, "scad", shape=check_number("a", self.a, 2, exclusive=True))
