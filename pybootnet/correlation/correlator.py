"""From a batch of draws to checked correlation matrices."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from pybootnet.correlation import definiteness
from pybootnet.correlation.latent import Auto, Mantar
from pybootnet.correlation.methods import Association, Method, Nonparanormal, ProductMoment
from pybootnet.correlation.options import CorrelationOptions
from pybootnet.correlation.sample_size import sample_sizes
from pybootnet.correlation.samples import Samples, Table
from pybootnet.data.checks import refuse_gaps
from pybootnet.data.dataset import Dataset
from pybootnet.errors import InputError
from pybootnet.kernels.linalg import diagonals, eigenvalues_exceed, outer, to_correlation
from pybootnet.resampling.batch import Batch, Tally

METHODS: dict[str, Callable[[Dataset, CorrelationOptions], Method]] = {
    "cor": ProductMoment,
    "cov": ProductMoment,
    "spearman": ProductMoment,
    "npn": Nonparanormal,
    "cor_auto": Auto,
    "cor_mantar": Mantar,
}
MODEL_BASED = {"fiml": ("cor_auto", "cor_mantar"), "stackedMI": ("cor_mantar",)}


@dataclass
class Correlations:
    """One entry for each sample. A failed sample has the identity, so that later steps need no special case."""

    matrices: np.ndarray
    variances: np.ndarray
    """All 1 unless corMethod is 'cov'."""
    n: np.ndarray
    repair: np.ndarray
    """The largest change that nonPositiveDefinite='continue' or forcePD made to a correlation."""
    failures: dict[int, str]


class Correlator:
    """Everything that is decided once, on the original data, and then applied to each batch.

    The last `n_auxiliary` columns only help to fill the gaps of the others, and are left out of the matrices.
    """

    def __init__(
        self, data: Dataset, options: CorrelationOptions, *, needs_inverse: bool = True, n_auxiliary: int = 0
    ) -> None:
        if options.missing == "stop":
            refuse_gaps(data, "Use missing='pairwise' or 'listwise'.")
        if options.cor_method not in (able := MODEL_BASED.get(options.missing, METHODS)):
            raise InputError(f"missing={options.missing!r} needs corMethod={' or '.join(map(repr, able))}.")
        if needs_inverse:
            definiteness.refuse_dependent_columns(data)
        self.data, self.options, self.needs_inverse = data, options, needs_inverse
        self.table, self.n_auxiliary = Table(data.values), n_auxiliary
        self.method = METHODS[options.cor_method](data, options)
        if self.method.listwise and options.sample_size not in ("pairwise_average", "minimum"):
            raise InputError(
                f"sampleSize={options.sample_size!r} conflicts with listwise deletion, which counts the complete "
                "rows. Leave sampleSize out."
            )
        if n_auxiliary and self.method.missing not in MODEL_BASED:
            raise InputError("auxiliary_vars help to fill gaps. Add missing='fiml' or 'stackedMI', or leave them out.")
        self.signs = np.ones(len(data.columns) - n_auxiliary)
        if options.principal_direction:
            original = self(Batch.original(data.values))
            matrix = original.matrices[0] * outer(np.sqrt(original.variances[0]))
            self.signs = principal_signs(matrix)

    def __call__(self, batch: Batch, *, penalised: bool = False) -> Correlations:
        """`penalised` says that the estimator can do with a matrix that is all but singular."""
        parts = [self._associate(samples) for samples in self._split(batch)]
        matrices, counts = (np.concatenate(arrays) for arrays in zip(*(part[:2] for part in parts), strict=True))
        failures = {b: part.failure for b, part in enumerate(parts) if part.failure}
        for b in np.flatnonzero(np.isnan(matrices).any(axis=(1, 2))).tolist():
            failures[b] = definiteness.explain_undefined(self._columns(batch, b), matrices[b], counts[b])
        batch = self.nodes_only(batch)
        p = batch.nodes.shape[1]
        matrices, counts = matrices[:, :p, :p], counts[:, :p, :p]
        rule = "pairwise_minimum" if self.method.listwise else self.options.sample_size
        n = sample_sizes(rule, batch, counts, self.data.n_rows)
        result = Correlations(matrices, diagonals(matrices).copy(), n, np.zeros(len(batch)), {})
        for b, cause in failures.items():
            _fail(result, b, cause)
        for b in np.flatnonzero(result.n < 2).tolist():
            _fail(result, b, f"sampleSize={rule!r} counts fewer than 2 rows. Choose another rule.")
        result.matrices = to_correlation(matrices)
        if self.needs_inverse or self.method.force_definite:
            self._require_definite(result, batch, counts, penalised)
        if self.options.principal_direction:
            result.matrices *= outer(self.signs[batch.nodes])
        return result

    def nodes_only(self, batch: Batch) -> Batch:
        """The batch without its auxiliary columns."""
        kept = slice(-self.n_auxiliary)
        return replace(batch, values=batch.values[:, kept], nodes=batch.nodes[:, kept]) if self.n_auxiliary else batch

    def _split(self, batch: Batch) -> Iterator[Samples]:
        """The batch whole if its samples share their values, and else one by one, so that none affects another."""
        tally, is_own = batch.tally, batch.values is self.table.values
        table = self.table if is_own else Table(batch.values)
        shared = is_own or len(tally.rows) > len(batch.values)
        if shared and self.options.transform == "none" and not self.method.one_by_one:
            yield Samples(table, tally, batch.nodes)
            return
        for b in range(len(batch)):
            rows, weights, nodes = tally.rows[tally.span(b)], tally.weights[tally.span(b)], batch.nodes[b : b + 1]
            seed = (batch.extras[b] or 0) if self.method.is_random else 0
            if shared:
                yield Samples(table, Tally(rows, weights, np.array([0, len(rows)])), nodes, seed)
            else:
                yield Samples.of(batch.values[rows], weights, nodes, seed)

    def _associate(self, samples: Samples) -> Association:
        samples = self.method.scores(samples.transformed(self.options.transform))
        return self.method(samples.complete_rows() if self.method.listwise else samples)

    def _columns(self, batch: Batch, b: int) -> Dataset:
        """A sample's columns without their rows, for messages."""
        return Dataset(self.data.values[:0], self.data.columns).select(batch.nodes[b])

    def _require_definite(self, result: Correlations, batch: Batch, counts: np.ndarray, penalised: bool) -> None:
        floor = definiteness.SINGULAR * counts.shape[-1]
        for b in np.flatnonzero(~eigenvalues_exceed(result.matrices, floor)).tolist():
            matrix = result.matrices[b]
            repaired = self._repaired(matrix, penalised)
            if repaired is None:
                cause = definiteness.explain_indefinite(self._columns(batch, b), matrix, counts[b].max())
                _fail(result, b, cause + self.method.advice_on(batch.nodes[b]))
            else:
                result.repair[b] = np.abs(repaired - matrix).max()
                result.matrices[b] = repaired

    def _repaired(self, matrix: np.ndarray, penalised: bool) -> np.ndarray | None:
        if not self.needs_inverse:
            return definiteness.nearest_definite(matrix)
        if not (self.method.force_definite or self.options.non_positive_definite == "continue"):
            return None
        repaired = definiteness.repair(matrix)
        # The nearest matrix is singular but for 1e-8, so without a penalty its partial correlations mean nothing.
        if repaired is not None and self.method.force_definite and penalised:
            return definiteness.nearest_definite(matrix)
        return repaired


def principal_signs(matrix: np.ndarray) -> np.ndarray:
    """The signs that make every variable load positively on the first principal component, reversing few."""
    loadings = np.linalg.eigh(matrix)[1][:, -1]
    return np.where(loadings * (1 if np.sign(loadings).sum() >= 0 else -1) < 0, -1.0, 1.0)


def _fail(result: Correlations, b: int, cause: str) -> None:
    result.failures.setdefault(b, cause)
    result.matrices[b], result.variances[b] = np.eye(result.matrices.shape[-1]), 1
    result.n[b] = max(result.n[b], 2)
