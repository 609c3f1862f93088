"""Resampling schemes. Each only decides a draw, taking from the stream what R's bootnet takes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pybootnet.resampling.batch import Draw
from pybootnet.resampling.stream import RStream

Scheme = Callable[[RStream, int], Draw]
"""Makes the draw with a given number from the stream."""

Sampler = Callable[[RStream, int], np.ndarray]
"""Simulates a table with a given number of rows."""


def _choose_level(stream: RStream, levels: tuple[int, ...]) -> int:
    return levels[stream.sample(len(levels), 1, replace=True)[0]] if len(levels) > 1 else levels[0]


@dataclass(frozen=True)
class ResampleRows:
    n_rows: int
    size: int
    replace: bool = True

    def __call__(self, stream: RStream, number: int) -> Draw:
        return Draw(rows=stream.sample(self.n_rows, self.size, replace=self.replace))


@dataclass(frozen=True)
class DropRows:
    n_rows: int
    sizes: tuple[int, ...]

    def __call__(self, stream: RStream, number: int) -> Draw:
        return Draw(rows=np.sort(stream.sample(self.n_rows, _choose_level(stream, self.sizes))))


@dataclass(frozen=True)
class DropNodes:
    n_nodes: int
    sizes: tuple[int, ...]

    def __call__(self, stream: RStream, number: int) -> Draw:
        return Draw(nodes=np.sort(stream.sample(self.n_nodes, _choose_level(stream, self.sizes))))


@dataclass(frozen=True)
class LeaveOneOut:
    n_rows: int

    def __call__(self, stream: RStream, number: int) -> Draw:
        return Draw(rows=np.delete(np.arange(self.n_rows, dtype=np.int32), number))


@dataclass(frozen=True)
class Simulate:
    """Simulated tables, with gaps where the data have them: complete tables would understate the spread."""

    sampler: Sampler
    size: int
    gaps: np.ndarray

    def __call__(self, stream: RStream, number: int) -> Draw:
        values = self.sampler(stream, self.size)
        values[self.gaps[np.arange(self.size) * len(self.gaps) // self.size]] = np.nan
        return Draw(values=values)
