"""Pearson moments of many weighted samples from one table.

A batch of samples is a tally: sample b holds the distinct rows rows[offsets[b]:offsets[b + 1]], each with a weight.
"""

import numpy as np

from pybootnet.kernels import lanes
from pybootnet.kernels.compiler import helper, kernel
from pybootnet.kernels.lanes import load, multiply_add, store

ROWS_PER_BLOCK = 64
LANES = lanes.width(np.float64)


@kernel
def tally_rows(drawn: np.ndarray, counts: np.ndarray, rows: np.ndarray, weights: np.ndarray, start: int) -> int:
    """Append the distinct drawn rows and their counts at `start`, and return the new end. `counts` stays zero."""
    low, high = len(counts), 0
    for row in drawn:
        counts[np.uint64(row)] += 1
        low, high = min(low, row), max(high, row)
    for row in range(low, high + 1):
        rows[start], weights[start] = row, counts[row]
        start += counts[row] > 0
        counts[row] = 0
    return start


@helper
def _add_products(block: np.ndarray, weighted: np.ndarray, size: int, columns: int, products: np.ndarray) -> None:
    """Add weighted' block to the lower triangle of products, in tiles that stay in registers."""
    factors = weighted.reshape(len(weighted), -1)
    for i in range(0, columns, 4):
        for v in range(min(i + 3, columns - 1) // LANES + 1):
            a, b, c, d = (
                load(products, i, v),
                load(products, i + 1, v),
                load(products, i + 2, v),
                load(products, i + 3, v),
            )
            for r in range(size):
                row = load(block, r, v)
                a = multiply_add(factors[r, np.uint64(i)], row, a)
                b = multiply_add(factors[r, np.uint64(i + 1)], row, b)
                c = multiply_add(factors[r, np.uint64(i + 2)], row, c)
                d = multiply_add(factors[r, np.uint64(i + 3)], row, d)
            store(products, i, v, a)
            store(products, i + 1, v, b)
            store(products, i + 2, v, c)
            store(products, i + 3, v, d)


@kernel
def _accumulate(
    table: np.ndarray,
    gap_offsets: np.ndarray,
    gap_columns: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    columns: int,
    blocks: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Fill `sums` for one sample: products; then, for the rows that lack each column, values, squares and gaps."""
    block, weighted = blocks[0], blocks[1]
    products, lost_values, lost_squares, both_missing = (
        sums[0],
        sums[1],
        sums[2],
        sums[3].reshape(sums.shape[1], -1),
    )
    for start in range(0, len(rows), ROWS_PER_BLOCK):
        size = min(ROWS_PER_BLOCK, len(rows) - start)
        for r in range(size):
            row, weight = rows[start + r], weights[start + r]
            for v in range(table.shape[1]):
                store(block, r, v, load(table, row, v))
                store(weighted, r, v, weight * load(table, row, v))
            for gap in range(gap_offsets[row], gap_offsets[row + 1]):
                j = gap_columns[gap]
                for v in range(table.shape[1]):
                    store(lost_values, j, v, load(lost_values, j, v) + load(weighted, r, v))
                    store(
                        lost_squares,
                        j,
                        v,
                        multiply_add(load(block, r, v), load(weighted, r, v), load(lost_squares, j, v)),
                    )
                for other in range(gap_offsets[row], gap_offsets[row + 1]):
                    both_missing[j, gap_columns[other]] += weight
        _add_products(block, weighted, size, columns, products)


@kernel
def _pairwise_moments(
    table: np.ndarray,
    gap_offsets: np.ndarray,
    gap_columns: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    offsets: np.ndarray,
    blocks: np.ndarray,
    sums: np.ndarray,
    out: np.ndarray,
) -> None:
    p = out.shape[2]
    flat = sums.reshape(4, sums.shape[1], -1)
    products, lost_values, lost_squares, both_missing = flat[0], flat[1], flat[2], flat[3]
    everything = sums.reshape(-1)
    for b in range(len(offsets) - 1):
        for k in range(len(everything)):
            everything[k] = 0
        sample = slice(offsets[b], offsets[b + 1])
        _accumulate(table, gap_offsets, gap_columns, rows[sample], weights[sample], p + 1, blocks, sums)
        for i in range(p):
            for j in range(i + 1):
                n = products[p, p] - both_missing[i, i] - both_missing[j, j] + both_missing[i, j]
                sum_i, sum_j = products[p, i] - lost_values[j, i], products[p, j] - lost_values[i, j]
                spread_i = products[i, i] - lost_squares[j, i] - sum_i * sum_i / n
                spread_j = products[j, j] - lost_squares[i, j] - sum_j * sum_j / n
                # What is left of a constant column is rounding error.
                varies = spread_i > 1e-12 * products[i, i] and spread_j > 1e-12 * products[j, j]
                joint = products[i, j] - sum_i * sum_j / n if varies else np.nan
                out[0, b, i, j] = out[0, b, j, i] = (
                    min(max(joint / np.sqrt(spread_i * spread_j), -1.0), 1.0) if varies else np.nan
                )
                out[1, b, i, j] = out[1, b, j, i] = joint / (n - 1)
                out[2, b, i, j] = out[2, b, j, i] = n


class MomentTable:
    """A table laid out once for the moments of its samples. NaN is a gap."""

    def __init__(self, values: np.ndarray) -> None:
        n, self.p = values.shape
        gaps = np.isnan(values)
        self.table = lanes.allocate(n, self.p // LANES + 1)
        columns = self.table.reshape(n, -1)
        centred = columns[:, : self.p]
        np.copyto(centred, values, where=~gaps)
        # Centring avoids cancellation; a column of ones turns products into sums.
        centred -= centred.sum(axis=0) / np.maximum(n - gaps.sum(axis=0), 1)
        centred[gaps] = 0
        columns[:, self.p] = 1
        self.gap_offsets = np.concatenate([[0], gaps.sum(axis=1).cumsum()])
        self.gap_columns = np.ascontiguousarray(np.nonzero(gaps)[1])

    def moments(
        self, rows: np.ndarray, weights: np.ndarray, offsets: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Correlations, covariances and row counts, each (samples, p, p), over the rows that a pair shares.

        The first two are NaN where a column does not vary in those rows.
        """
        vectors = self.table.shape[1]
        out = np.empty((3, len(offsets) - 1, self.p, self.p))
        blocks, sums = lanes.allocate(2, ROWS_PER_BLOCK, vectors), lanes.allocate(4, vectors * LANES, vectors)
        _pairwise_moments(self.table, self.gap_offsets, self.gap_columns, rows, weights, offsets, blocks, sums, out)
        return out[0], out[1], out[2]
