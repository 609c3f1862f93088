"""From a batch of draws to checked correlation matrices."""

from dataclasses import dataclass

import numpy as np

from pybootnet.correlation import definiteness
from pybootnet.correlation.methods import METHODS
from pybootnet.correlation.options import CorrelationOptions
from pybootnet.correlation.sample_size import sample_sizes
from pybootnet.correlation.samples import Samples, Table
from pybootnet.data.checks import refuse_gaps
from pybootnet.data.dataset import Dataset
from pybootnet.errors import InputError
from pybootnet.kernels.linalg import diagonals, eigenvalues_exceed, outer, to_correlation
from pybootnet.resampling.batch import Batch


@dataclass
class Correlations:
    """One entry for each sample. A failed sample has the identity, so that later steps need no special case."""

    matrices: np.ndarray
    variances: np.ndarray
    """All 1 unless corMethod is 'cov'."""
    n: np.ndarray
    repair: np.ndarray
    """The largest change that nonPositiveDefinite='continue' made to a correlation."""
    failures: dict[int, str]


class Correlator:
    """Everything that is decided once, on the original data, and then applied to each batch."""

    def __init__(self, data: Dataset, options: CorrelationOptions, *, needs_inverse: bool = True) -> None:
        if options.missing == "stop":
            refuse_gaps(data, "Use missing='pairwise' or 'listwise'.")
        if needs_inverse:
            definiteness.refuse_dependent_columns(data)
        self.data, self.options, self.needs_inverse = data, options, needs_inverse
        self.table = Table(data.values)
        self.method = METHODS[options.cor_method](data, options)
        if self.method.listwise and options.sample_size not in ("pairwise_average", "minimum"):
            raise InputError(
                f"sampleSize={options.sample_size!r} conflicts with listwise deletion, which counts the complete "
                "rows. Leave sampleSize out."
            )
        self.signs = np.ones(len(data.columns))
        if options.principal_direction:
            original = self(Batch.original(data.values))
            matrix = original.matrices[0] * outer(np.sqrt(original.variances[0]))
            self.signs = principal_signs(matrix)

    def __call__(self, batch: Batch) -> Correlations:
        table = self.table if batch.values is self.table.values else Table(batch.values)
        samples = Samples(table, batch.tally, batch.nodes).transformed(self.options.transform)
        matrices, counts = self.method(samples.complete_rows() if self.method.listwise else samples)
        rule = "pairwise_minimum" if self.method.listwise else self.options.sample_size
        n = sample_sizes(rule, batch, counts, self.data.n_rows)
        result = Correlations(matrices, diagonals(matrices).copy(), n, np.zeros(len(batch)), {})
        for b in np.flatnonzero(np.isnan(matrices).any(axis=(1, 2))):
            cause = definiteness.explain_undefined(self._columns(batch, b), matrices[b], counts[b])
            _fail(result, b, cause)
        for b in np.flatnonzero(result.n < 2):
            _fail(result, b, f"sampleSize={rule!r} counts fewer than 2 rows. Choose another rule.")
        result.matrices = to_correlation(matrices)
        if self.needs_inverse:
            self._require_definite(result, batch, counts)
        if self.options.principal_direction:
            result.matrices *= outer(self.signs[batch.nodes])
        return result

    def _columns(self, batch: Batch, b: int | np.integer) -> Dataset:
        """A sample's columns without their rows, for messages."""
        return Dataset(self.data.values[:0], self.data.columns).select(batch.nodes[b])

    def _require_definite(self, result: Correlations, batch: Batch, counts: np.ndarray) -> None:
        floor = definiteness.SINGULAR * counts.shape[-1]
        for b in np.flatnonzero(~eigenvalues_exceed(result.matrices, floor)):
            matrix = result.matrices[b]
            repaired = definiteness.repair(matrix) if self.options.non_positive_definite == "continue" else None
            if repaired is None:
                columns = self._columns(batch, b)
                _fail(result, b, definiteness.explain_indefinite(columns, matrix, counts[b].max()))
            else:
                result.repair[b] = np.abs(repaired - matrix).max()
                result.matrices[b] = repaired


def principal_signs(matrix: np.ndarray) -> np.ndarray:
    """The signs that make every variable load positively on the first principal component, reversing few."""
    loadings = np.linalg.eigh(matrix)[1][:, -1]
    return np.where(loadings * (1 if np.sign(loadings).sum() >= 0 else -1) < 0, -1.0, 1.0)


def _fail(result: Correlations, b: int | np.integer, cause: str) -> None:
    result.failures.setdefault(int(b), cause)
    result.matrices[b], result.variances[b] = np.eye(result.matrices.shape[-1]), 1
    result.n[b] = max(result.n[b], 2)
