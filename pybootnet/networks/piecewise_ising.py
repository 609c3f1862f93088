"""default="piecewiseIsing": an Ising network for a sample that was selected on its sum score.

Among people who endorse `cutoff` given items, the selection says nothing about the other items. Each such set of
items gives one piece of the network, and the pieces are averaged.
"""

import contextlib
import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from pybootnet.data.dataset import Dataset
from pybootnet.data.recoding import two_valued
from pybootnet.errors import InputError
from pybootnet.networks.binary import BinaryEstimator, Patterns
from pybootnet.networks.ising_fit import FEWEST_ITEMS, IsingFitOptions, fit_lasso
from pybootnet.networks.ising_sampler import IsingSamplerOptions, fit_unregularised
from pybootnet.networks.nodewise import Fit
from pybootnet.networks.regressions import Unfittable
from pybootnet.options import choice, count, number

MOST_PIECES = 20_000
NOT_FOR = {"IsingSampler": ("tuning",), "IsingFit": ("method", "threshold", "alpha")}
NOT_FOR_PIECES = ("split", "principalDirection", "min_sum")


@dataclass(frozen=True, eq=False)
class PiecewiseOptions(IsingFitOptions, IsingSamplerOptions):
    cutoff: int | None = count("cutoff", None)
    estimator: str = choice("IsingDefault", "IsingSampler", "IsingFit")
    zero_share: float = number("zeroThreshold", 1.0, 0, 1)
    fewest_rows: int | None = count("minimalN", None)

    def __post_init__(self) -> None:
        if self.cutoff is None:
            raise InputError("default='piecewiseIsing' needs cutoff, the least sum score in the selected sample.")
        defaults: dict[str, Any] = {name: field.default for name, field in self.fields_by_name().items()}
        for name in (*NOT_FOR[self.estimator], *NOT_FOR_PIECES):
            if not np.array_equal(self.arguments()[name], defaults[name]):
                raise InputError(f"{name} does not apply to pieces with IsingDefault={self.estimator!r}. Leave it out.")
        if self.estimator == "IsingSampler":
            super().__post_init__()


class PiecewiseIsing(BinaryEstimator):
    options_type = PiecewiseOptions
    model = None
    has_intercepts = False
    diagnostics = ("piecesUsed", "piecesFailed")
    largest_chunk = 4

    def __init__(self, data: Dataset, options: Any) -> None:
        p, self.shrinks_edges = len(data.columns), options.estimator == "IsingFit"
        self.selects_edges = self.shrinks_edges or options.threshold
        self.fewest_nodes = options.cutoff + (FEWEST_ITEMS if self.shrinks_edges else 2)
        if p < self.fewest_nodes:
            raise InputError(f"cutoff={options.cutoff} needs at least {self.fewest_nodes} items, not {p}. Lower it.")
        if (pieces := math.comb(p, options.cutoff)) > MOST_PIECES:
            raise InputError(
                f"cutoff={options.cutoff} with {p} items gives {pieces:,} pieces, and the limit is {MOST_PIECES:,}. "
                "Use default='IsingFit' or 'IsingSampler' with min_sum."
            )
        if data.n_rows and (many := np.flatnonzero(~two_valued(data.values))).size:
            raise InputError(f"More than two values in {data.named(many)}. Recode them first, as with binarize().")
        options.check_size(p - options.cutoff)
        super().__init__(data, options)

    def fit_patterns(self, patterns: Patterns, is_original: bool) -> Fit:
        p = len(patterns.items)
        weighted, rows, rows_with_edge = np.zeros((3, p, p))
        least_rows, used, failed = np.full((p, p), np.inf), 0, 0
        for endorsed in map(list, combinations(range(p), self.options.cutoff)):
            selected, rest = patterns.items[endorsed].all(axis=0), np.delete(np.arange(p), endorsed)
            n, block = patterns.counts @ selected, np.ix_(rest, rest)
            if n < (self.options.fewest_rows or p + 1):
                continue
            if (graph := self._fit_piece(patterns.part(rest, selected))) is None:
                failed += 1
                continue
            used += 1
            weighted[block] += n * graph
            rows[block] += n
            rows_with_edge[block] += n * (graph != 0)
            least_rows[block] = np.minimum(least_rows[block], n)
        _refuse_uncovered(patterns, rows, failed)
        zero_share = (rows - rows_with_edge) / rows
        graph = np.where(zero_share < self.options.zero_share, weighted / np.maximum(rows_with_edge, 1), 0)
        np.fill_diagonal(least_rows, np.nan)
        return Fit(
            graph, None, {"piecesUsed": used, "piecesFailed": failed}, {"propZero": zero_share, "minN": least_rows}
        )

    def _fit_piece(self, piece: Patterns) -> np.ndarray | None:
        with contextlib.suppress(Unfittable):
            return (fit_lasso if self.shrinks_edges else fit_unregularised)(piece, self.options).graph
        return None

    def cautions_for(self, diagnostics: Mapping[str, np.ndarray]) -> list[str]:
        failed, used = diagnostics["piecesFailed"].sum(), diagnostics["piecesUsed"].sum()
        if not failed:
            return []
        where = "" if len(diagnostics["piecesUsed"]) == 1 else " in the replicates"
        return [
            f"{failed:.0f} of {failed + used:.0f} pieces{where} were left out of the average, because items in them "
            "were separated or had too little variance."
        ]


def _refuse_uncovered(patterns: Patterns, rows: np.ndarray, failed: int) -> None:
    if len(uncovered := np.argwhere(np.triu(rows == 0, 1))):
        raise Unfittable(
            f"No piece estimates the edge between {patterns.named(uncovered[0])}: {failed} had separated items or "
            "too little variance, and any others had under minimalN rows. Lower cutoff or minimalN, or use "
            "IsingDefault='IsingFit'."
        )
