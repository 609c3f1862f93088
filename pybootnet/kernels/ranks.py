"""Ranks within weighted samples, and Spearman's correlation where values are missing.

Samples are tallies, as in `moments`. A code is a value's position among its column's distinct values; -1 is a gap.
"""

import numpy as np

from pybootnet.kernels.compiler import helper, kernel


def encode(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The codes (p, rows) of a table, and each column's number of distinct values."""
    codes, levels = np.full(values.shape[::-1], -1, np.int32), np.zeros(values.shape[1], np.int64)
    for j, column in enumerate(values.T):
        seen = ~np.isnan(column)
        distinct, codes[j, seen] = np.unique(column[seen], return_inverse=True)
        levels[j] = len(distinct)
    return codes, levels


@kernel
def rank_samples(
    codes: np.ndarray,
    levels: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    offsets: np.ndarray,
    tie_share: float,
    out: np.ndarray,
) -> None:
    """Rank each tallied row within its sample. Ties take the lowest rank at share 0, and the mean at 0.5."""
    for j in range(len(codes)):
        ranks = np.empty(levels[j] + 1)
        for b in range(len(offsets) - 1):
            for level in range(len(ranks)):
                ranks[level] = 0
            for r in range(offsets[b], offsets[b + 1]):
                ranks[codes[j, rows[r]]] += weights[r]
            below = 0.0
            for level in range(levels[j]):
                count = ranks[level]
                ranks[level] = below + 1 + tie_share * (count - 1)
                below += count
            ranks[-1] = np.nan
            for r in range(offsets[b], offsets[b + 1]):
                out[r, j] = ranks[codes[j, rows[r]]]


@helper
def _centred_ranks(
    counts: np.ndarray, size: int, codes: np.ndarray, weights: np.ndarray, lost: np.ndarray, ranks: np.ndarray
) -> float:
    """Rank a column's levels without the lost rows, about their mean. Returns the sum of squares."""
    for level in range(size + 1):
        ranks[level] = counts[level]
    for r in lost:
        ranks[codes[r]] -= weights[r]
    below = squares = 0.0
    for level in range(size):
        below -= ranks[level] / 2
    for level in range(size):
        count = ranks[level]
        ranks[level] = below + count / 2
        squares += count * ranks[level] ** 2
        below += count
    ranks[size] = 0
    return squares


@kernel
def pairwise_spearman(
    codes: np.ndarray, levels: np.ndarray, rows: np.ndarray, weights: np.ndarray, out: np.ndarray
) -> None:
    """Spearman's correlations of one sample, each pair ranked on the rows that it shares, as in R."""
    p, n = len(codes), len(rows)
    room = 0
    for size in levels:
        room = max(room, size + 1)
    own, lost, n_lost = np.empty((p, n), np.uint32), np.empty((p, n + 1), np.uint32), np.zeros(p, np.int64)
    counts, first, second = np.zeros((p, room)), np.empty(room), np.empty(room)
    for j in range(p):
        for r in range(n):
            code = codes[j, rows[r]]
            own[j, r] = levels[j] if code < 0 else code
            counts[j, own[j, r]] += weights[r]
            lost[j, n_lost[j]] = r
            n_lost[j] += code < 0
    for i in range(p):
        for j in range(i + 1):
            x, y = own[i], own[j]
            squares = _centred_ranks(counts[i], levels[i], x, weights, lost[j, : n_lost[j]], first)
            squares *= _centred_ranks(counts[j], levels[j], y, weights, lost[i, : n_lost[i]], second)
            even = odd = 0.0
            for half in range(n // 2):
                even += weights[2 * half] * first[x[2 * half]] * second[y[2 * half]]
                odd += weights[2 * half + 1] * first[x[2 * half + 1]] * second[y[2 * half + 1]]
            if n % 2:
                even += weights[n - 1] * first[x[n - 1]] * second[y[n - 1]]
            out[i, j] = out[j, i] = (even + odd) / np.sqrt(squares)


@kernel
def _tie_ranges(values: np.ndarray, order: np.ndarray, lowest: np.ndarray, highest: np.ndarray) -> None:
    count = values.shape[1]
    for b in range(len(values)):
        first = 0
        for end in range(1, count + 1):
            if end == count or values[b, order[b, end]] != values[b, order[b, first]]:
                for k in range(first, end):
                    lowest[b, order[b, k]], highest[b, order[b, k]] = first + 1, end
                first = end


def tie_ranges(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The lowest and highest rank of each value within its row. NaNs come last, in order, as in R."""
    values = np.ascontiguousarray(values, float)
    order = np.argsort(values, axis=1, kind="stable" if np.isnan(values).any() else None)
    lowest, highest = np.empty((2, *values.shape), np.int32)
    _tie_ranges(values, order, lowest, highest)
    return lowest, highest
