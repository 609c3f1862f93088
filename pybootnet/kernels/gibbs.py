"""Gibbs sweeps over an Ising model of 0/1 variables, forwards or coupled from the past."""

import numpy as np

from pybootnet.kernels.compiler import helper, kernel
from pybootnet.kernels.twister import fill_words

FIRST_SWEEPS = 4


@helper
def _is_on(word: int, log_odds: float) -> bool:
    return (word + 0.5) * (1 + np.exp(-log_odds)) < 2**32


@kernel
def run_chains(
    state: np.ndarray, couplings: np.ndarray, fields: np.ndarray, sweeps: int, free: np.ndarray, rows: np.ndarray
) -> None:
    """Give each row its own chain from a random start. Cells that are not free keep their values."""
    p = len(fields)
    words, log_odds = np.empty(p, np.uint32), np.empty(p)
    for r in range(len(rows)):
        nodes, row = np.flatnonzero(free[r]), rows[r]
        fill_words(state, words)
        for i in nodes:
            row[i] = _is_on(words[i], 0.0)
        for j in range(p):
            log_odds[j] = fields[j] + (couplings[j] * row).sum()
        for _ in range(sweeps):
            fill_words(state, words[: len(nodes)])
            for position, i in enumerate(nodes):
                change = _is_on(words[position], log_odds[i]) - row[i]
                row[i] += change
                for j in range(p):
                    log_odds[j] += change * couplings[i, j]


@helper
def _sweep_bounds(
    couplings: np.ndarray, fields: np.ndarray, words: np.ndarray, lowest: np.ndarray, highest: np.ndarray
) -> None:
    """One sweep of all chains that lie between two states (Häggström and Nelander 1999)."""
    for i in range(len(fields)):
        least = most = fields[i]
        for j in range(len(fields)):
            least += min(couplings[i, j] * lowest[j], couplings[i, j] * highest[j])
            most += max(couplings[i, j] * lowest[j], couplings[i, j] * highest[j])
        lowest[i], highest[i] = _is_on(words[i], least), _is_on(words[i], most)


@kernel
def couple_from_past(
    state: np.ndarray, couplings: np.ndarray, fields: np.ndarray, words: np.ndarray, row: np.ndarray
) -> bool:
    """Draw one row exactly, from ever further back. Returns False if `words` has no room for a long enough run."""
    p = len(fields)
    highest, drawn, sweeps = np.empty(p), 0, FIRST_SWEEPS
    while sweeps * p <= len(words):
        fill_words(state, words[drawn * p : sweeps * p])
        row[:], highest[:] = 0, 1
        for sweep in range(sweeps - 1, -1, -1):
            _sweep_bounds(couplings, fields, words[sweep * p : (sweep + 1) * p], row, highest)
        if row.sum() == highest.sum():
            return True
        drawn, sweeps = sweeps, 2 * sweeps
    return False
