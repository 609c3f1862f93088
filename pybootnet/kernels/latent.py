"""Correlations of the normal variables behind a table of ordinal and continuous columns.

The first step takes each column's thresholds, or its mean and variance, from all its observed values. The second
maximises each pair's likelihood over the rows that the pair shares.
"""

import math
from typing import NamedTuple

import numpy as np

from pybootnet.kernels import lanes
from pybootnet.kernels.compiler import kernel
from pybootnet.kernels.polychoric import LANES, corner_workspace, polychoric_pairs
from pybootnet.kernels.polyserial import continuous_pairs, polyserial_pairs, standardise
from pybootnet.kernels.ranks import encode

MOST_CATEGORIES = 200


class Conventions(NamedTuple):
    """The details in which implementations differ. A floor is the least probability of an answer."""

    polychoric_bound: float
    polyserial_bound: float
    polychoric_floor: float
    polyserial_floor: float
    negligible_density: float
    """A less likely row is left out of a pair that has a continuous column."""
    corrects_empty_cells: bool
    ddof: float
    two_step_pearson: bool


LAVAAN = Conventions(
    0.999, 0.995, 2.0**-26, 2.0**-52, 2.0**-26, corrects_empty_cells=True, ddof=0.0, two_step_pearson=True
)


class Margins(NamedTuple):
    """The ordinal columns of one sample, each reduced to the categories that occur in it."""

    categories: np.ndarray
    """(rows, columns): 0 to size - 1, and the size itself for a gap."""
    sizes: np.ndarray
    shares: np.ndarray
    """(columns, categories + 1): the share of answers below each category, from 0 to 1."""
    thresholds: np.ndarray


@kernel
def _categorise(
    codes: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    categories: np.ndarray,
    sizes: np.ndarray,
    shares: np.ndarray,
) -> None:
    room = shares.shape[1]
    counts, category_of = np.empty(room), np.empty(room, np.uint8)
    for j in range(len(codes)):
        for level in range(room):
            counts[level] = 0
        for r in range(len(rows)):
            counts[codes[j, rows[r]]] += weights[r]
        size = 0
        for level in range(room - 1):
            if counts[level] > 0:
                category_of[level], shares[j, size + 1] = size, shares[j, size] + counts[level]
                size += 1
        for category in range(1, size + 1):
            shares[j, category] /= shares[j, size]
        sizes[j] = category_of[-1] = size
        for r in range(len(rows)):
            categories[r, j] = category_of[codes[j, rows[r]]]


class LatentTable:
    """A table laid out once for the latent correlations of its samples. NaN is a gap."""

    def __init__(self, values: np.ndarray, ordinal: np.ndarray) -> None:
        self.codes, self.levels = encode(values if ordinal.all() else values[:, ordinal])
        self.continuous = np.ascontiguousarray(values.T[~ordinal])
        self.most_categories = int(self.levels.max(initial=0))
        # The kernels work with the ordinal columns first.
        self.position = np.argsort(np.argsort(~ordinal, kind="stable"))

    def margins(self, rows: np.ndarray, weights: np.ndarray) -> Margins:
        from scipy.special import ndtri

        if self.most_categories > MOST_CATEGORIES:
            raise ValueError(f"An ordinal column has at most {MOST_CATEGORIES} categories.")
        count = len(self.codes)
        categories, sizes = np.empty((len(rows), count), np.uint8), np.empty(count, np.int64)
        shares = np.zeros((count, self.most_categories + 1))
        _categorise(self.codes, rows, weights, categories, sizes, shares)
        return Margins(categories, sizes, shares, ndtri(shares))

    def correlations(
        self, rows: np.ndarray, weights: np.ndarray, offsets: np.ndarray, rules: Conventions
    ) -> tuple[np.ndarray, np.ndarray]:
        """Correlations and row counts, each (samples, p, p), of a tally. A correlation that does not exist is NaN."""
        p, count = len(self.position), len(self.codes)
        out = np.empty((2, len(offsets) - 1, p, p))
        corners, ordinal_block = corner_workspace(self.most_categories), np.empty((2, count, count))
        settings = math.atanh(rules.polychoric_bound), rules.polychoric_floor, rules.corrects_empty_cells
        for b in range(len(offsets) - 1):
            sample = slice(offsets[b], offsets[b + 1])
            margins = self.margins(rows[sample], weights[sample])
            polychoric_pairs(*margins, weights[sample], *settings, corners, ordinal_block)
            out[:, b, :count, :count] = ordinal_block
            if count < p:
                self._add_continuous(margins, rows[sample], weights[sample], rules, out[:, b])
        correlations, counts = out if count == p else out.take(self.position, 2).take(self.position, 3)
        return correlations, counts

    def _add_continuous(
        self, margins: Margins, rows: np.ndarray, weights: np.ndarray, rules: Conventions, out: np.ndarray
    ) -> None:
        first, rest, vectors = len(self.codes), len(self.continuous), len(rows) // LANES + 1
        workspace = lanes.allocate(5 + 3 * rest, vectors)
        ordinal, packed_weights, scores = workspace[:4], workspace[4:5], workspace[5:].reshape(rest, 3, vectors, LANES)
        packed_weights.reshape(-1)[: len(rows)] = weights
        units, mixed, plain = np.empty(rest), np.empty((2, first, rest)), np.empty((2, rest, rest))
        standardise(self.continuous, rows, weights, rules.ddof, scores, units)
        limits = math.atanh(rules.polyserial_bound), rules.polyserial_floor, rules.negligible_density
        polyserial_pairs(*margins, scores, packed_weights, *limits, ordinal, mixed)
        bound = math.atanh(rules.polychoric_bound)
        continuous_pairs(scores, units, packed_weights, bound, rules.negligible_density, rules.two_step_pearson, plain)
        out[:, :first, first:], out[:, first:, :first], out[:, first:, first:] = mixed, mixed.swapaxes(1, 2), plain
