"""Ranks within weighted samples, and Spearman's correlation where values are missing.

Samples are tallies, as in `moments`. A code is a value's position among its column's distinct values; -1 is a gap.
"""

from typing import NamedTuple

import numpy as np

from pybootnet.kernels.compiler import helper, kernel

# Whole numbers within this distance of zero are encoded without sorting.
SCALE_END = 128
# Ctrl-C is heard between calls.
CELLS_PER_CALL = 2**24


@kernel
def _encode_scales(columns: np.ndarray, codes: np.ndarray, levels: np.ndarray) -> None:
    """Encode the columns that hold only small whole numbers, and leave the others' levels as they are."""
    code_of = np.empty(2 * SCALE_END, np.int32)
    for j in range(len(columns)):
        for slot in range(len(code_of)):
            code_of[slot] = 0
        for r in range(columns.shape[1]):
            value = columns[j, r]
            if abs(value) < SCALE_END and int(value) == value:
                codes[j, r] = int(value) + SCALE_END
                code_of[codes[j, r]] = 1
            elif not np.isnan(value):
                break
        else:
            levels[j] = 0
            for slot in range(len(code_of)):
                code_of[slot], levels[j] = levels[j], levels[j] + code_of[slot]
            for r in range(columns.shape[1]):
                if codes[j, r] >= 0:
                    codes[j, r] = code_of[codes[j, r]]


def encode(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The codes (p, rows) of a table, and each column's number of distinct values."""
    columns = np.require(values.T, float, ("C", "W"))
    codes, levels = np.full(columns.shape, -1, np.int32), np.full(len(columns), -1, np.int64)
    _encode_scales(columns, codes, levels)
    for j in np.flatnonzero(levels < 0):
        seen = ~np.isnan(columns[j])
        distinct, codes[j, seen] = np.unique(columns[j, seen], return_inverse=True)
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


class _RankedSample(NamedTuple):
    """Each field has an entry for each column. A gap counts as one more level."""

    codes: np.ndarray
    lost: np.ndarray
    """The rows with a gap come first."""
    n_lost: np.ndarray
    counts: np.ndarray
    ranks: np.ndarray
    squares: np.ndarray


@kernel
def _rank_columns(
    codes: np.ndarray, levels: np.ndarray, rows: np.ndarray, weights: np.ndarray, sample: _RankedSample
) -> None:
    own, lost, n_lost, counts, ranks, squares = sample
    for j in range(len(codes)):
        for r in range(len(rows)):
            code = codes[j, rows[r]]
            own[j, r] = levels[j] if code < 0 else code
            counts[j, own[j, r]] += weights[r]
            lost[j, n_lost[j]] = r
            n_lost[j] += code < 0
        squares[j] = _centred_ranks(counts[j], levels[j], own[j], weights, lost[j, :0], ranks[j])


@kernel
def _correlate_ranks(
    sample: _RankedSample, levels: np.ndarray, weights: np.ndarray, start: int, stop: int, out: np.ndarray
) -> None:
    """Correlate each of the columns from `start` to `stop` with those before it."""
    own, lost, n_lost, counts, ranks, squares = sample
    n, spare = len(weights), np.empty((2, ranks.shape[1]))
    for i in range(start, stop):
        for j in range(i + 1):
            x, y = own[i], own[j]
            first, second, x_squares, y_squares = ranks[i], ranks[j], squares[i], squares[j]
            # Only the other column's gaps change a column's ranks.
            if n_lost[j]:
                first = spare[0]
                x_squares = _centred_ranks(counts[i], levels[i], x, weights, lost[j, : n_lost[j]], first)
            if n_lost[i]:
                second = spare[1]
                y_squares = _centred_ranks(counts[j], levels[j], y, weights, lost[i, : n_lost[i]], second)
            even = odd = 0.0
            for half in range(n // 2):
                even += weights[2 * half] * first[x[2 * half]] * second[y[2 * half]]
                odd += weights[2 * half + 1] * first[x[2 * half + 1]] * second[y[2 * half + 1]]
            if n % 2:
                even += weights[n - 1] * first[x[n - 1]] * second[y[n - 1]]
            out[i, j] = out[j, i] = (even + odd) / np.sqrt(x_squares * y_squares)


def pairwise_spearman(
    codes: np.ndarray, levels: np.ndarray, rows: np.ndarray, weights: np.ndarray, out: np.ndarray
) -> None:
    """Spearman's correlations of one sample, each pair ranked on the rows that it shares, as in R."""
    p, n, room = len(codes), len(rows), levels.max() + 1
    sample = _RankedSample(
        np.empty((p, n), np.uint32), np.empty((p, n + 1), np.uint32), np.zeros(p, np.int64),
        np.zeros((p, room)), np.empty((p, room)), np.empty(p),
    )  # fmt: skip
    _rank_columns(codes, levels, rows, weights, sample)
    step = max(CELLS_PER_CALL // (p * (n + room)), 1)
    for start in range(0, p, step):
        _correlate_ranks(sample, levels, weights, start, min(start + step, p), out)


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
