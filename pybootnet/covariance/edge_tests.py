"""Tests of each edge from a bootstrap, with control of false discoveries or of the family-wise error."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pybootnet.errors import EstimationError, InputError, caution, check_choice, check_number
from pybootnet.kernels.glasso import graphical_lasso
from pybootnet.kernels.linalg import diagonals, eigenvalues_exceed, outer, partial_correlations, symmetrised
from pybootnet.kernels.multiplicity import adjust_pvalues

# With less than this left of a variance, the inverse of a correlation matrix is mostly rounding error.
SMALLEST_EIGENVALUE = 1e-8
# With fewer rows than this for each variable, resampled partial correlations are too wild to test anything.
ROWS_PER_VARIABLE = 5


@dataclass(frozen=True, eq=False)
class ResampledCovariances:
    """What a bootstrap keeps in order to test that an edge is absent in the population."""

    sample: np.ndarray
    """(K, p, p)."""
    replicates: np.ndarray
    """(B, K, p, p)."""
    sizes: np.ndarray

    def wald_pvalues(self) -> np.ndarray:
        """(K, p, p): two-sided p-values for each pair."""
        return np.array([_wald_pvalues(S, self.replicates[:, k], self.sizes[k]) for k, S in enumerate(self.sample)])


def _wald_pvalues(S: np.ndarray, replicates: np.ndarray, n: float) -> np.ndarray:
    """Test an unshrunken estimate of each edge against its spread over the resamples, whatever was bootstrapped."""
    from scipy.special import stdtr

    p, scale = len(S), outer(np.sqrt(np.diag(S)))
    R, resampled = S / scale, replicates / scale
    invertible = eigenvalues_exceed(resampled, SMALLEST_EIGENVALUE)
    if n >= ROWS_PER_VARIABLE * p and invertible.mean() > 0.9:
        estimate, draws, free = _fisher_z(R), _fisher_z(resampled[invertible]), n - p
        normal_error = 1 / np.sqrt(free - 1)
    else:
        (estimate, draws, normal_error), free = _debiased_lasso(R, resampled, n), n - 1
    # With few rows or heavy tails a pair's own spread is often too small by chance. It is kept above that of
    # normal data, and above what the typical pair shows.
    excess = draws.std(axis=0, ddof=1) / normal_error
    error = normal_error * np.maximum(excess, max(1.0, np.sqrt(np.mean(excess[np.triu_indices(p, 1)] ** 2))))
    return symmetrised(2 * stdtr(1 / (1 / free + 1 / (len(draws) - 1)), -np.abs(estimate) / error))


def _fisher_z(R: np.ndarray) -> np.ndarray:
    return np.arctanh(partial_correlations(np.linalg.inv(R)))


def _debiased_lasso(R: np.ndarray, resampled: np.ndarray, n: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """2 Theta - Theta R Theta (Janková and van de Geer 2015), its random part in each resample, and its null error."""
    fit = graphical_lasso(R[None], np.sqrt(np.log(len(R)) / n))
    if not fit.converged[0]:
        raise EstimationError("The lasso behind the edge tests did not converge. Leave out duplicated columns.")
    Theta = fit.precision[0]
    return 2 * Theta - Theta @ R @ Theta, Theta @ resampled @ Theta, outer(np.sqrt(np.diag(Theta))) / np.sqrt(n)


def edge_pvalues(precisions: Any, *, pvalues: str | None = None) -> np.ndarray:
    """Two-sided p-values for each entry of the precision, with ones on the diagonal.

    Parameters
    ----------
    precisions : fitted GraphicalBootstrap, or array of shape (B, p, p) or (B, K, p, p)
    pvalues : {"wald", "sign"}, optional
        "wald" tests that the edge is absent in the population; it needs a `GraphicalBootstrap`, and is the default
        for one. "sign" is twice the smaller share of replicates on either side of zero, and at least 2 / B. It
        describes the penalised estimator, and controls no error rate.

    Examples
    --------
    >>> import numpy as np, pybootnet as pb
    >>> pb.edge_pvalues(np.tile([[1, -0.3], [-0.3, 1]], (100, 1, 1))).tolist()
    [[1.0, 0.02], [0.02, 1.0]]
    """
    stack = _replicates(precisions)
    if _kind(precisions, pvalues) == "wald":
        values = precisions.resampled_covariances_.wald_pvalues().reshape(stack.shape[1:])
    else:
        fewer = np.minimum((stack >= 0).sum(axis=0), (stack <= 0).sum(axis=0))
        values = np.clip(2 * fewer / len(stack), 2 / len(stack), 1)
    diagonals(values)[...] = 1
    return values


def edge_fdr_threshold(
    bootstrap_result: Any, *, fdr: float = 0.1, method: str = "bh", pvalues: str | None = None
) -> dict[str, np.ndarray]:
    """Test all edges, of all groups together, with Benjamini and Hochberg's control of the false discovery rate.

    `bootstrap_result` and `pvalues` are as for `edge_pvalues`. Returns the symmetric arrays "pvalues",
    "adjusted_pvalues" and "reject".

    Examples
    --------
    >>> import numpy as np, pybootnet as pb
    >>> pb.edge_fdr_threshold(np.tile([[1, -0.3], [-0.3, 1]], (100, 1, 1)))["reject"].tolist()
    [[False, True], [True, False]]
    """
    check_choice("method", method, ["bh"])
    return _test(bootstrap_result, check_number("fdr", fdr, 0, 1, exclusive=True), "BH", pvalues)


def edge_fwer_threshold(
    bootstrap_result: Any, *, fwer: float = 0.05, method: str = "holm", pvalues: str | None = None
) -> dict[str, np.ndarray]:
    """As `edge_fdr_threshold`, but bounding the chance of any false edge, by "holm" or "bonferroni".

    Examples
    --------
    >>> import numpy as np, pybootnet as pb
    >>> pb.edge_fwer_threshold(np.tile([[1, -0.3], [-0.3, 1]], (100, 1, 1)))["adjusted_pvalues"].tolist()
    [[1.0, 0.02], [0.02, 1.0]]
    """
    check_choice("method", method, ["holm", "bonferroni"])
    return _test(bootstrap_result, check_number("fwer", fwer, 0, 1, exclusive=True), method, pvalues)


def _replicates(source: Any) -> np.ndarray:
    if hasattr(source, "lambda_2"):
        raise TypeError("The precisions_ of a joint estimator are groups, not replicates. Use a GraphicalBootstrap.")
    stack = np.asarray(getattr(source, "precisions_", source))
    if stack.ndim not in (3, 4) or stack.shape[-1] != stack.shape[-2]:
        raise TypeError("Give a fitted GraphicalBootstrap, or replicates of the shape (B, p, p) or (B, K, p, p).")
    if len(stack) < 2 or not np.isfinite(stack).all():
        raise InputError("Edge tests need at least 2 replicates, all of them finite.")
    return stack


def _kind(source: Any, wanted: str | None) -> str:
    best = "wald" if hasattr(source, "resampled_covariances_") else "sign"
    if wanted is not None and check_choice("pvalues", wanted, ["wald", "sign"]) == "wald" != best:
        raise InputError("pvalues='wald' needs a fitted GraphicalBootstrap. Bare replicates allow only 'sign'.")
    return wanted or best


def _test(source: Any, level: float, method: str, kind: str | None) -> dict[str, np.ndarray]:
    pvalues = edge_pvalues(source, pvalues=kind)
    first, second = np.triu_indices(pvalues.shape[-1], 1)
    family = pvalues[..., first, second]
    adjusted = np.ones_like(pvalues)
    adjusted[..., first, second] = adjusted[..., second, first] = adjust_pvalues(family.ravel(), method).reshape(
        family.shape
    )
    if _kind(source, kind) == "sign":
        _caution_about_floor(family, len(_replicates(source)), level, method, bool(adjusted.min() <= level))
    return {"pvalues": pvalues, "adjusted_pvalues": adjusted, "reject": adjusted <= level}


def _caution_about_floor(family: np.ndarray, replicates: int, level: float, method: str, rejected: bool) -> None:
    """No sign p-value is below 2 / B, which may be too large to survive the adjustment."""
    at_floor = (family <= 2 / replicates).sum()
    needed = int(np.ceil(2 * family.size / (level * (max(at_floor, 1) if method == "BH" else 1))))
    if not rejected and replicates < needed:
        caution(
            f"With {replicates} replicates no sign p-value is below {2 / replicates:.3g}, which is too large to be "
            f"rejected among {family.size} tests. Use at least {needed} replicates, or pvalues='wald'."
        )
