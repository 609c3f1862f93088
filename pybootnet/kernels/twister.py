"""R's Mersenne Twister and its index sampling.

A state is laid out as in R's .Random.seed after the first entry: the position, then 624 words.
"""

from typing import Any

import numpy as np

from pybootnet.kernels.compiler import helper, kernel

WORDS = 624


@helper
def _mix(word: int, following: int, distant: int) -> int:
    joined = (word & 0x80000000) | (following & 0x7FFFFFFF)
    return distant ^ (joined >> 1) ^ ((joined & 1) * 0x9908B0DF)


@helper
def _refill(words: np.ndarray) -> None:
    for k in range(227):
        words[k] = _mix(words[k], words[k + 1], words[k + 397])
    for k in range(396):
        words[k + 227] = _mix(words[k + 227], words[k + 228], words[k])
    words[623] = _mix(words[623], words[0], words[396])


@helper
def _temper(word: int) -> int:
    word ^= word >> 11
    word ^= (word << 7) & 0x9D2C5680
    word ^= (word << 15) & 0xEFC60000
    return word ^ (word >> 18)


@kernel
def fill_words(state: np.ndarray, out: np.ndarray) -> None:
    """Draw the next 32-bit words."""
    done = 0
    while done < len(out):
        if state[0] >= WORDS:
            _refill(state[1:])
            state[0] = 0
        position: Any = np.int64(state[0])
        count = min(WORDS - position, len(out) - done)
        source, target = state[1 + position :], out[done:]
        for k in range(count):
            target[k] = _temper(np.int64(source[k]))
        state[0] += count
        done += count


@kernel
def fill_indices(state: np.ndarray, n: int, shrink: int, rounding: bool, words: np.ndarray, out: np.ndarray) -> None:
    """Draw out[i] uniformly below n - i * shrink. `words` is room for twice as many words.

    Since 3.6, R takes the top 16 bits of one word (of two above 2**15), keeps the bits it needs and rejects
    a value that is too large. Before, it scaled one uniform number and rounded down.
    """
    done, span = 0, 1
    while span < n:
        span *= 2
    while done < len(out):
        # Every index costs at least one word, so this never draws more than R would.
        wide = span > 2**15 and not rounding
        count = min(len(out) - done, n - span // 2) if shrink and span > 1 and not rounding else len(out) - done
        fill_words(state, words[: count * (1 + wide)])
        for k in range(count):
            if rounding:
                value = np.int64(n * (words[k] / 2**32))
            elif wide:
                value = (np.int64(words[2 * k] >> 16) << 16 | np.int64(words[2 * k + 1] >> 16)) & (span - 1)
            else:
                value = np.int64(words[k] >> 16) & (span - 1)
            out[done] = value
            accepted = int(value < n)
            done += accepted
            n -= shrink * accepted
        if 2 * n <= span:
            span //= 2


@kernel
def take_from_urn(urn: np.ndarray, picks: np.ndarray) -> None:
    """Replace each position by the item that it picks; the urn's last item then fills the hole."""
    for i in range(len(picks)):
        position = picks[i]
        picks[i] = urn[position]
        urn[position] = urn[len(urn) - 1 - i]
