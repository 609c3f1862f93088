"""Why a correlation matrix cannot be used, and the repair of one that is merely indefinite."""

import numpy as np

from pybootnet.data.checks import constant_columns
from pybootnet.data.dataset import Dataset
from pybootnet.errors import InputError
from pybootnet.kernels.linalg import symmetrised, to_correlation

# An eigenvalue below this share of the trace is zero but for rounding.
SINGULAR = 1e-10
SMALLEST_REPAIRED_EIGENVALUE = 0.01


def explain_undefined(data: Dataset, matrix: np.ndarray, pair_counts: np.ndarray) -> str:
    """Name the columns whose correlation does not exist."""
    if pair_counts.max() < 2:
        return "Fewer than 2 rows are usable. Use missing='pairwise', or leave out the columns with most gaps."
    if (flat := np.flatnonzero(np.isnan(np.diag(matrix)))).size:
        return f"Only one value of {data.named(flat)} is left in the rows used. Leave out columns that hardly vary."
    i, j = np.argwhere(np.isnan(matrix))[0]
    count = int(pair_counts[i, j])
    problem = f"share only {count} rows, in which one is constant" if count > 1 else "are never answered together"
    return f"The columns {data.named([i, j])} {problem}, so they have no correlation. Leave one of them out."


def _main_columns(direction: np.ndarray, share: float) -> np.ndarray:
    return np.flatnonzero(np.abs(direction) > share * np.abs(direction).max())


def _explain_dependence(data: Dataset, columns: np.ndarray) -> str:
    return (
        f"The data are singular: one of the columns {data.named(columns)} follows exactly from the rest, as a sum "
        "score or a recoded copy does. Leave that column out."
    )


def explain_indefinite(data: Dataset, matrix: np.ndarray, n_rows: float) -> str:
    """Say why a matrix is not positive definite, and what can be done."""
    eigenvalues, vectors = np.linalg.eigh(matrix)
    p = len(matrix)
    if n_rows <= p:
        return (
            f"The correlation matrix is not positive definite (smallest eigenvalue {eigenvalues[0]:.2g}), because "
            f"{n_rows:g} rows are too few for {p} columns. Use fewer columns than rows, or default='cor'."
        )
    if eigenvalues[0] > -SINGULAR * p:
        return _explain_dependence(data, _main_columns(vectors[:, 0], 1e-6))
    return (
        f"The correlation matrix is not positive definite (smallest eigenvalue {eigenvalues[0]:.2g}): the "
        f"correlations among {data.named(_main_columns(vectors[:, 0], 0.4))}, estimated pair by pair, contradict "
        "each other. Leave one of them out, use missing='listwise' or corMethod='cor', or repair the matrix with "
        "nonPositiveDefinite='continue'."
    )


def refuse_dependent_columns(data: Dataset) -> None:
    """Find a sum score in the data themselves, since gaps or ranks can hide it from the correlation matrix."""
    complete = data.values[~np.isnan(data.values).any(axis=1)]
    varying = np.flatnonzero(~constant_columns(complete))
    if len(varying) < 2 or len(complete) <= len(varying):
        return
    direction = _null_direction(complete[:, varying])
    if direction is None:
        return
    columns = varying[_main_columns(direction, 1e-6)]
    shared = data.values[:, columns]
    if _null_direction(shared[~np.isnan(shared).any(axis=1)]) is not None:
        raise InputError(_explain_dependence(data, columns))


def _null_direction(values: np.ndarray) -> np.ndarray | None:
    eigenvalues, vectors = np.linalg.eigh(np.corrcoef(values, rowvar=False))
    return vectors[:, 0] if eigenvalues[0] < SINGULAR * len(eigenvalues) else None


def repair(matrix: np.ndarray) -> np.ndarray | None:
    """A positive definite matrix near an indefinite one; None for a singular one.

    A negative eigenvalue shows that the estimates are off by at least its size, so no eigenvalue is left below
    that. Raising it only to zero would give partial correlations of -1 and 1.
    """
    eigenvalues, vectors = np.linalg.eigh(matrix)
    if eigenvalues[0] > -SINGULAR * len(matrix):
        return None
    raised = np.maximum(eigenvalues, max(-eigenvalues[0], SMALLEST_REPAIRED_EIGENVALUE))
    return to_correlation(symmetrised(vectors * raised @ vectors.T))


def nearest_definite(matrix: np.ndarray) -> np.ndarray:
    """The nearest correlation matrix (Higham 2002), with the tolerances of R's `Matrix::nearPD`."""
    current, correction = matrix, np.zeros_like(matrix)
    for _ in range(100):
        previous, shifted = current, current - correction
        eigenvalues, vectors = np.linalg.eigh(shifted)
        current = vectors * np.where(eigenvalues > 1e-6 * eigenvalues[-1], eigenvalues, 0) @ vectors.T
        correction = current - shifted
        np.fill_diagonal(current, 1)
        if np.linalg.norm(current - previous, np.inf) <= 1e-7 * np.linalg.norm(previous, np.inf):
            break
    eigenvalues, vectors = np.linalg.eigh(current)
    return to_correlation(symmetrised(vectors * np.maximum(eigenvalues, 1e-8 * eigenvalues[-1]) @ vectors.T))


def repair_cautions(changes: np.ndarray) -> list[str]:
    """The warning about repairs of these sizes, one for the original data or one for each replicate."""
    if not changes.any():
        return []
    which = "The correlation matrix" if len(changes) == 1 else f"In {np.count_nonzero(changes)} replicates the matrix"
    return [f"{which} was not positive definite. The repair changed correlations by up to {changes.max():.2g}."]
