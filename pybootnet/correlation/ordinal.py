"""Which columns are ordinal, and what users should know about them."""

import numpy as np

from pybootnet.data.dataset import Dataset
from pybootnet.errors import InputError, listing
from pybootnet.kernels.latent import LAVAAN, MOST_CATEGORIES, LatentTable
from pybootnet.resampling.batch import Batch

RARE = 5
NOTABLE_CHANGE = 0.01


class OrdinalColumns:
    """The columns of the original data that count as ordinal, with their categories."""

    def __init__(self, data: Dataset, mask: np.ndarray) -> None:
        self.data, self.mask = data, mask
        self.categories = {int(j): _categories(data.values[:, j]) for j in np.flatnonzero(mask)}
        if fine := [j for j, (levels, _) in self.categories.items() if len(levels) > MOST_CATEGORIES]:
            raise InputError(
                f"An ordinal column may have {MOST_CATEGORIES} categories, and there are more in {data.named(fine)}. "
                "Treat such columns as continuous."
            )

    def coarsen(self, scores: np.ndarray, deviations: np.ndarray) -> np.ndarray:
        """Cut simulated normal scores at the thresholds of the original data."""
        from scipy.special import ndtri

        for j, (levels, counts) in self.categories.items():
            thresholds = deviations[j] * ndtri(counts.cumsum()[:-1] / counts.sum())
            scores[:, j] = levels[(scores[:, j] > thresholds[:, None]).sum(axis=0)]
        return scores

    def empty_cells(self, listwise: bool) -> list[str]:
        """A warning about the pairs of binary columns whose table lacks exactly one combination."""
        binary = [j for j, (levels, _) in self.categories.items() if len(levels) == 2]
        if len(binary) < 2:
            return []
        values = self.data.values[~np.isnan(self.data.values).any(axis=1)] if listwise else self.data.values
        answers = np.column_stack([values[:, j] == level for j in binary for level in self.categories[j][0]])
        tables = (answers.T.astype(np.float32) @ answers).reshape(len(binary), 2, len(binary), 2)
        pairs = np.array(binary)[np.argwhere(np.triu((tables == 0).sum(axis=(1, 3)) == 1))]
        if not len(pairs):
            return []
        return [
            f"One combination of answers never occurs for {self._named_pairs(pairs)}. Half a count is added to the "
            "empty cell, as in lavaan, and that can decide the correlation and even its sign. Leave out or merge "
            "rare items, or use Spearman's correlation."
        ]

    def ignored_outliers(self, listwise: bool) -> list[str]:
        """A warning about the correlations that change because lavaan's estimates leave out very unlikely rows."""
        if self.mask.all() or not self.mask.any():
            return []
        batch, table = Batch.original(self.data.values), LatentTable(self.data.values, self.mask)
        tally = (batch.complete_rows() if listwise else batch).tally
        usual, with_all_rows = (
            table.correlations(*tally, rules)[0][0] for rules in (LAVAAN, LAVAAN._replace(negligible_density=0.0))
        )
        change = np.nan_to_num(np.abs(usual - with_all_rows))
        pairs = np.argwhere(np.triu(change > NOTABLE_CHANGE))
        if not len(pairs):
            return []
        return [
            f"As in lavaan, far outliers are left out of the correlation of {self._named_pairs(pairs)}, which changes "
            f"by up to {change.max():.2f}. Which rows count as outliers depends on a continuous column's unit. "
            "Transform skewed columns, or use Spearman's correlation."
        ]

    def extreme_pairs(self, matrix: np.ndarray) -> list[str]:
        """A note on the latent correlations that ended at their limit."""
        ordinal = self.mask[: len(matrix)]
        extreme = (np.abs(matrix) > LAVAAN.polyserial_bound - 1e-9) & (ordinal | ordinal[:, None])
        pairs = np.argwhere(np.triu(extreme, 1))
        if not len(pairs):
            return []
        return [f"The correlation of {self._named_pairs(pairs)} is all but perfect. Look for rare categories."]

    def rare_categories(self, nodes: np.ndarray) -> str:
        """A sentence that names the rare categories of some columns; empty if there are none."""
        rare = [
            f"{self.data.columns[j].name} = {self._name(j, level)}"
            for j in nodes
            if j in self.categories
            for level, count in zip(*self.categories[j], strict=True)
            if count < RARE
        ]
        advice = f" Fewer than {RARE} rows have {listing(rare)}: merging rare categories with a neighbour may help."
        return advice if rare else ""

    def _name(self, j: int, level: float) -> str:
        names = self.data.columns[j].categories
        return f"{level:g}" if names is None else names[int(level) - 1]

    def _named_pairs(self, pairs: np.ndarray) -> str:
        return listing(" with ".join(self.data.columns[j].name for j in pair) for pair in pairs)


def _categories(column: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return np.unique(column[~np.isnan(column)], return_counts=True)


def detect_ordinal(data: Dataset, most_levels: float) -> np.ndarray:
    """Mark the ordered categoricals, and the columns of whole numbers with few levels. A gap is not a level."""
    whole = ~(np.abs(data.values - np.rint(data.values)) > 0).any(axis=0)
    return np.array(
        [
            column.ordered or (whole[j] and len(_categories(data.values[:, j])[0]) <= most_levels)
            for j, column in enumerate(data.columns)
        ]
    )
