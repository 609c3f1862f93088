"""Gibbs sweeps over an Ising model of 0/1 variables, forwards or coupled from the past."""

import numpy as np

from pybootnet.kernels.compiler import helper, kernel
from pybootnet.kernels.twister import fill_words

FIRST_SWEEPS = 4


@helper
def _hurdle(word: int) -> float:
    """The log odds above which this random word turns a node on. No step of a chain has to wait for it."""
    return np.log((word + 0.5) / (2**32 - 0.5 - word))


@kernel
def run_chains(
    state: np.ndarray, couplings: np.ndarray, fields: np.ndarray, sweeps: int, free: np.ndarray, rows: np.ndarray
) -> None:
    """Give each row its own chain from a random start. Cells that are not free keep their values."""
    p = len(fields)
    words, hurdles, log_odds = np.empty(p, np.uint32), np.empty(p), np.empty(p)
    for r in range(len(rows)):
        nodes, row = np.flatnonzero(free[r]), rows[r]
        fill_words(state, words)
        for i in nodes:
            row[i] = words[i] < 2**31
        for j in range(p):
            log_odds[j] = fields[j] + (couplings[j] * row).sum()
        for _ in range(sweeps):
            fill_words(state, words[: len(nodes)])
            for position in range(len(nodes)):
                hurdles[position] = _hurdle(words[position])
            for position, i in enumerate(nodes):
                change = (log_odds[i] > hurdles[position]) - row[i]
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
        hurdle = _hurdle(words[i])
        lowest[i], highest[i] = least > hurdle, most > hurdle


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
