"""The one runner: draws in order, fits in parallel, and redraws what fails."""

import functools
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import joblib
import numpy as np
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from pybootnet.errors import EstimationError
from pybootnet.memory import require_memory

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


@dataclass(frozen=True)
class Run:
    """The successful replicates so far, in the order drawn. The arrays may have room for more."""

    arrays: dict[str, np.ndarray] = field(default_factory=dict)
    failures: list[Failure] = field(default_factory=list)
    n_done: int = 0
    state: Any = None
    """Of the stream, after the last draw that the run includes."""

    @property
    def n_drawn(self) -> int:
        return self.n_done + len(self.failures)

    def continued(self, outcome: Outcome, size: int, state: Any, total: int) -> "Run":
        """The run with the next `size` draws. This one stays valid, so an interrupt never finds half a chunk."""
        numbers = {name: array for name, array in outcome.arrays.items() if array.ndim == 1}
        failures = [
            Failure(self.n_drawn + position, cause, {name: array[position].item() for name, array in numbers.items()})
            for position, cause in sorted(outcome.failures.items())
        ]
        kept, arrays = np.delete(np.arange(size), list(outcome.failures)), dict(self.arrays)
        for name, array in outcome.arrays.items() if len(kept) else ():
            if len(arrays.get(name, ())) < total:
                require_memory(total * array[0].nbytes, f"Keeping {total} replicates", "Ask for fewer.")
                arrays[name] = np.zeros((total, *array.shape[1:]), array.dtype)
                arrays[name][: self.n_done] = self.arrays[name][: self.n_done] if name in self.arrays else 0
            arrays[name][self.n_done : self.n_done + len(kept)] = array[kept]
        return Run(arrays, self.failures + failures, self.n_done + len(kept), state)


def _limit_failures(failures: list[Failure], first_new: int, max_errors: int | None) -> None:
    for position, failure in enumerate(failures[first_new:], first_new):
        if max_errors is None:
            raise EstimationError(f"Replicate {failure.draw + 1} failed, and cannot be redrawn. {failure.cause}")
        if position >= max_errors and failures[position - max_errors].draw == failure.draw - max_errors:
            raise EstimationError(f"{max_errors + 1} resamples in a row failed. The last cause: {failure.cause}")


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


def _fit_chunk(fit: Callable[[list[Any]], Outcome], draws: list[Any], state: Any) -> tuple[Outcome, int, Any]:
    with single_threaded_blas():
        return fit(draws), len(draws), state


def _shared(fit: Any) -> Any:
    """On Dask, send the fit and its data once. As a task's result, it outlives the workers that hold it."""
    client = getattr(joblib.parallel.get_active_backend()[0], "client", None)
    if client is None:
        return fit
    import cloudpickle

    return client.submit(cloudpickle.loads, cloudpickle.dumps(fit), pure=False)


def run(
    draw: Callable[[int], Any],
    fit: Callable[[list[Any]], Outcome],
    total: int,
    *,
    chunk_size: int,
    workers: int | None = None,
    max_errors: int | None = None,
    progress: str | None = None,
    earlier: Run | None = None,
    state: Callable[[], Any] = lambda: None,
    save: Callable[[Run, bool], None] = lambda run, urgent: None,
) -> Run:
    """Collect `total` successful replicates.

    Parameters
    ----------
    draw
        Called with 0, 1, ... and never more often than needed, so a stream ends where R's would.
    fit
        Gets chunks of draws, from several threads at once. Chunks do not depend on the number of workers.
    max_errors
        More failures than this in a row stop the run. With None, any failure does.
    progress
        The title of a bar that appears on long runs.
    earlier, state, save
        To resume: the run so far, a copy of the stream's state, and a function that is offered the run after
        each chunk, and urgently when it ends or is interrupted.
    """
    result = earlier or Run(state=state())
    work = fit if workers == 1 else _shared(fit)

    def tasks(numbers: range) -> Iterator[Any]:
        for start in range(0, len(numbers), chunk_size):
            draws = [draw(number) for number in numbers[start : start + chunk_size]]
            # As an argument, Dask would hand the draws to one worker, and lose them if it died.
            yield joblib.delayed(functools.partial(_fit_chunk, draws=draws, state=state()))(work)

    parallel = joblib.Parallel(workers or -1, prefer="threads", return_as="generator", batch_size=1)
    bar = tqdm(desc=progress, total=total, initial=result.n_done, disable=not progress, delay=1, leave=False)
    save(result, True)
    with single_threaded_blas(), bar, ExitStack() as ending:
        ending.callback(lambda: save(result, True))
        while result.n_done < total:
            outcomes = parallel(tasks(range(result.n_drawn, result.n_drawn + total - result.n_done)))
            try:
                for outcome, size, later_state in outcomes:
                    longer = result.continued(outcome, size, later_state, total)
                    _limit_failures(longer.failures, len(result.failures), max_errors)
                    result = longer
                    save(result, False)
                    bar.update(result.n_done - bar.n)
            except BaseException as error:
                # joblib cancels the remaining tasks quietly only if the error reaches it.
                outcomes.throw(error)
    return result
