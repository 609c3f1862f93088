"""Keeping a run on disk as it goes, so that it can resume."""

import os
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from pybootnet.archive import PathLike, read_archive, write_archive
from pybootnet.errors import InputError
from pybootnet.resampling.runner import Failure, Run

KIND = "checkpoint"
SECONDS_BETWEEN_SAVES = 2.0
# As the file grows, saves are spaced so that they take about this share of the time.
SHARE_SPENT_SAVING = 0.05


def _read(path: PathLike) -> dict[str, Any] | None:
    if not Path(path).exists():
        return None
    kind, content = read_archive(path)
    if kind != KIND:
        raise InputError(f"checkpoint={os.fspath(path)!r} is a saved {kind}, not a checkpoint. Choose another path.")
    return content


def saved_seed(path: PathLike) -> int | None:
    """The seed of the run in a checkpoint, if there is one."""
    return (_read(path) or {}).get("seed")


@dataclass
class Checkpoint:
    path: PathLike
    identity: dict[str, str]
    """A fingerprint of each thing that the replicates depend on, under the name that a message gives it."""
    seed: int | None
    due: float = 0.0

    def resume(self, total: int) -> Run | None:
        """The run so far. A checkpoint of another analysis is refused."""
        content, name = _read(self.path), repr(os.fspath(self.path))
        if content is None:
            return None
        if differences := [part for part, value in self.identity.items() if content["identity"].get(part) != value]:
            raise InputError(
                f"The checkpoint {name} is from another analysis: it differs in its {' and '.join(differences)}. "
                "Delete it, or choose another path."
            )
        if content["n_done"] > total:
            raise InputError(f"The checkpoint {name} holds {content['n_done']} replicates. Raise nBoots, or delete it.")
        return Run(
            content["arrays"], [Failure(*one) for one in content["failures"]], content["n_done"], content["state"]
        )

    def save(self, run: Run, urgent: bool) -> None:
        """Write the run if it is time to."""
        start = time.monotonic()
        if urgent or start >= self.due:
            arrays: dict[str, np.ndarray] = {name: array[: run.n_done] for name, array in run.arrays.items()}
            content = {"identity": self.identity, "seed": self.seed, "n_done": run.n_done, "state": run.state}
            write_archive(self.path, KIND, content | {"arrays": arrays, "failures": run.failures}, compress=False)
            now = time.monotonic()
            self.due = now + max(SECONDS_BETWEEN_SAVES, (now - start) / SHARE_SPENT_SAVING)
