"""The one runner: draws in order, fits in parallel, and redraws what fails."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import joblib
import numpy as np
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from pybootnet.errors import EstimationError

LARGEST_CHUNK = 128
BYTES_PER_CHUNK = 2**25


@dataclass
class Outcome:
    """The fits of one chunk of draws."""

    arrays: dict[str, np.ndarray]
    """Each has one entry for each draw, failed ones included."""
    failures: dict[int, str] = field(default_factory=dict)
    """The cause, by position in the chunk."""


class Failure(NamedTuple):
    """A draw that could not be fitted, with the outcome's per-draw numbers for it."""

    draw: int
    cause: str
    facts: dict[str, float]


@dataclass
class Run:
    """The successful replicates so far, in the order drawn."""

    arrays: dict[str, np.ndarray] = field(default_factory=dict)
    failures: list[Failure] = field(default_factory=list)
    n_done: int = 0

    @property
    def n_drawn(self) -> int:
        return self.n_done + len(self.failures)

    def absorb(self, outcome: Outcome, size: int, total: int, max_errors: int | None) -> None:
        """Add the next `size` draws to a run of `total` replicates."""
        first = self.n_drawn
        for position, cause in sorted(outcome.failures.items()):
            facts = {name: array[position].item() for name, array in outcome.arrays.items() if array.ndim == 1}
            self.failures.append(Failure(first + position, cause, facts))
            self._enforce(max_errors)
        kept = np.delete(np.arange(size), list(outcome.failures))
        for name, array in outcome.arrays.items() if len(kept) else ():
            if name not in self.arrays:
                self.arrays[name] = np.zeros((total, *array.shape[1:]), array.dtype)
            self.arrays[name][self.n_done : self.n_done + len(kept)] = array[kept]
        self.n_done += len(kept)

    def _enforce(self, max_errors: int | None) -> None:
        last = self.failures[-1]
        if max_errors is None:
            raise EstimationError(f"Replicate {last.draw + 1} failed, and cannot be redrawn. {last.cause}")
        if len(self.failures) > max_errors and self.failures[-1 - max_errors].draw == last.draw - max_errors:
            raise EstimationError(
                f"{max_errors + 1} resamples in a row failed, which is more than maxErrors={max_errors} allows. "
                f"The last cause: {last.cause}"
            )


def chunk_size_for(bytes_per_draw: int, largest: int = LARGEST_CHUNK) -> int:
    """How many draws to fit at once."""
    return int(np.clip(BYTES_PER_CHUNK // max(bytes_per_draw, 1), 1, largest))


@functools.cache
def _thread_pools() -> ThreadpoolController:
    # numba's kernels and the solvers reach BLAS through SciPy's copy, which must be loaded to be found.
    import scipy.linalg  # noqa: F401

    return ThreadpoolController()


def single_threaded_blas() -> Any:
    """A block in which BLAS keeps to one thread, so that workers do not compete and last bits do not vary."""
    return _thread_pools().limit(limits=1)


def run(
    draw: Callable[[int], Any],
    fit: Callable[[list[Any]], Outcome],
    total: int,
    *,
    chunk_size: int,
    workers: int | None = None,
    max_errors: int | None = None,
    progress: str | None = None,
) -> Run:
    """Collect `total` successful replicates.

    `draw(number)` is called in order and never more often than needed, so a stream ends where R's would.
    `fit` gets chunks of draws, from several threads at once; chunks do not depend on the number of workers.
    More than `max_errors` failures in a row stop the run; with None, any failure does.
    `progress` titles a bar that appears on long runs.
    """
    result = Run()

    def tasks(numbers: range) -> Iterator[Any]:
        for start in range(0, len(numbers), chunk_size):
            yield joblib.delayed(fit)([draw(number) for number in numbers[start : start + chunk_size]])

    parallel = joblib.Parallel(workers or -1, prefer="threads", return_as="generator", batch_size=1)
    bar = tqdm(total=total, desc=progress, disable=progress is None, delay=1, unit="fit", leave=False)
    with single_threaded_blas(), bar:
        while result.n_done < total:
            waiting = total - result.n_done
            for outcome in parallel(tasks(range(result.n_drawn, result.n_drawn + waiting))):
                size = min(chunk_size, waiting)
                result.absorb(outcome, size, total, max_errors)
                waiting -= size
                bar.update(result.n_done - bar.n)
    return result
