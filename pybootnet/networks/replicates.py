"""Fitting an estimator to the draws of a scheme, in the form that the runner takes."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from pybootnet.networks.estimator import Estimator, Fits
from pybootnet.resampling.batch import Batch, Draw
from pybootnet.resampling.runner import Outcome, chunk_size_for
from pybootnet.resampling.schemes import Scheme
from pybootnet.resampling.stream import RStream


@dataclass(frozen=True, eq=False)
class Replicates:
    """Networks stacked over all the original nodes. A dropped node has zero weights and is not `present`."""

    graphs: dict[str, np.ndarray]
    intercepts: np.ndarray | None
    present: np.ndarray
    n_rows: np.ndarray
    diagnostics: dict[str, np.ndarray]

    def __len__(self) -> int:
        return len(self.present)

    @property
    def n_nodes(self) -> np.ndarray:
        return self.present.sum(axis=1)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Replicates":
        """Read the flat form that `fit_draws` writes."""

        def group(prefix: str) -> dict[str, np.ndarray]:
            return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}

        return cls(
            group("graph:"),
            arrays.get("intercepts"),
            arrays["present"],
            arrays["n_rows"],
            group("diagnostic:"),
        )

    def to_arrays(self) -> dict[str, np.ndarray]:
        """Undo `from_arrays`."""
        sizes = {"n_rows": self.n_rows, "n_nodes": self.n_nodes, "present": self.present}
        return sizes | _flat(self)


def _flat(networks: Fits | Replicates) -> dict[str, np.ndarray]:
    arrays = {f"graph:{name}": stack for name, stack in networks.graphs.items()}
    arrays |= {f"diagnostic:{name}": values for name, values in networks.diagnostics.items()}
    return arrays if networks.intercepts is None else arrays | {"intercepts": networks.intercepts}


def make_draw(estimator: Estimator, scheme: Scheme, stream: RStream, number: int) -> Draw:
    """The scheme's next draw, followed by the random numbers that the estimator spends on it."""
    draw = scheme(stream, number)
    draw.extra = estimator.extra_for(stream, draw)
    return draw


def chunk_size(estimator: Estimator) -> int:
    """Sized for the worst case, in which every draw needs its own copy of the table."""
    n, p = estimator.data.values.shape
    fitting = chunk_size_for(max(2 * n * p, 80 * p * p), estimator.largest_chunk)
    return fitting - fitting % 16 or fitting


def fit_draws(estimator: Estimator, draws: Sequence[Draw]) -> Outcome:
    """Fit a chunk, one batch for each number of nodes in it."""
    p = len(estimator.nodes.columns)
    n_rows, n_nodes = np.array([estimator.size_of(draw) for draw in draws]).T
    outcome = Outcome({"n_rows": n_rows, "n_nodes": n_nodes, "present": np.zeros((len(draws), p), bool)})
    by_size = defaultdict(list)
    for position, size in enumerate(n_nodes):
        by_size[size].append(position)
    for size, positions in by_size.items():
        batch = Batch.gather(estimator.data.values, [_with_companions(estimator, draws[b]) for b in positions])
        _scatter(estimator.fit(batch), np.array(positions), batch.nodes[:, :size], outcome)
    return outcome


def _with_companions(estimator: Estimator, draw: Draw) -> Draw:
    if draw.nodes is None:
        return draw
    companions = np.arange(len(estimator.nodes.columns), len(estimator.data.columns))
    return replace(draw, nodes=np.concatenate([draw.nodes, companions]))


def _scatter(fits: Fits, positions: np.ndarray, nodes: np.ndarray, outcome: Outcome) -> None:
    count, p = outcome.arrays["present"].shape
    cells = [
        (positions,),
        (positions[:, None], nodes),
        (positions[:, None, None], nodes[:, :, None], nodes[:, None]),
    ]
    outcome.arrays["present"][cells[1]] = True
    outcome.failures |= {int(positions[b]): cause for b, cause in fits.failures.items()}
    for name, array in _flat(fits).items():
        if nodes.shape == (count, p):
            outcome.arrays[name] = array
        else:
            whole = outcome.arrays.setdefault(name, np.zeros((count, *(p,) * (array.ndim - 1)), array.dtype))
            whole[cells[array.ndim - 1]] = array
