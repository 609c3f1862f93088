"""R's random stream."""

import secrets

import numpy as np
from numpy.typing import ArrayLike

from pybootnet.errors import check_choice, check_count
from pybootnet.kernels.twister import WORDS, fill_indices, fill_words, take_from_urn

SAMPLE_KINDS = ("Rejection", "Rounding")
# Keeps the temporary arrays within the processor's cache.
NORMALS_PER_PIECE = 2**14


class RStream:
    """The numbers that R's default generators give after `set.seed(seed)`.

    Without a seed, one is drawn. `state` is R's `.Random.seed[-1]` as uint32, and may be copied or replaced.
    """

    def __init__(self, seed: int | None = None, sample_kind: str = "Rejection") -> None:
        self.seed: int | None = (
            secrets.randbelow(2**31) if seed is None else check_count("seed", seed, 1 - 2**31, 2**31 - 1)
        )
        self.sample_kind = check_choice("sample_kind", sample_kind, SAMPLE_KINDS)
        # R fills the state from a linear congruential generator, whose first 50 values it discards.
        factors = np.full(50 + 1 + WORDS, 69069, np.uint32).cumprod(dtype=np.uint32)
        increments = factors.cumsum(dtype=np.uint32) - factors + np.uint32(1)
        self.state = (factors * np.uint32((self.seed or 0) % 2**32) + increments)[50:].copy()
        self.state[0] = WORDS

    @classmethod
    def of(cls, seed: "int | RStream | None", sample_kind: str = "Rejection") -> "RStream":
        """The stream that a `seed=` argument means. A stream given as the seed is continued."""
        return seed if isinstance(seed, RStream) else cls(seed, sample_kind)

    @classmethod
    def from_state(cls, state: ArrayLike, sample_kind: str = "Rejection") -> "RStream":
        """Continue from R's `.Random.seed[-1]`, signed or not. The seed is then unknown."""
        stream = cls(0, sample_kind)
        stream.seed, stream.state = None, np.asarray(state, np.int64).astype(np.uint32).reshape(1 + WORDS)
        return stream

    def sample(self, n: int, size: int, *, replace: bool = False) -> np.ndarray:
        """R's `sample.int(n, size, replace) - 1`."""
        if size > n and not (replace and n):
            raise ValueError(f"Cannot draw {size} from {n}.")
        picks, words = np.empty(size, np.int32), np.empty(2 * size, np.uint32)
        fill_indices(self.state, int(n), int(not replace), self.sample_kind == "Rounding", words, picks)
        if not replace:
            take_from_urn(np.arange(n, dtype=np.int32), picks)
        return picks

    def uniform(self, size: int) -> np.ndarray:
        """R's `runif(size)`."""
        words = np.empty(size, np.uint32)
        fill_words(self.state, words)
        return np.maximum(words / 2**32, 0.5 / (2**32 - 1))

    def normal(self, size: int) -> np.ndarray:
        """R's `rnorm(size)`, which inverts a probability made from two uniform numbers."""
        from scipy.special import ndtri

        normals = np.empty(size)
        for first in range(0, size, NORMALS_PER_PIECE):
            piece = normals[first : first + NORMALS_PER_PIECE]
            coarse, fine = self.uniform(2 * len(piece)).reshape(-1, 2).T
            ndtri((np.floor(2**27 * coarse) + fine) / 2**27, out=piece)
        return normals
