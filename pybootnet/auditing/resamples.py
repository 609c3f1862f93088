"""Comparing a stored bootstrap as closely as what is known of its draws allows."""

from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np

from pybootnet.auditing.findings import Check
from pybootnet.auditing.monte_carlo import check_edges, check_stability, check_whole_networks
from pybootnet.auditing.replay import (
    Replay,
    Start,
    check_replicates,
    gives_the_draws,
    replay_draws,
    replay_stream,
)
from pybootnet.auditing.rerun import Rerun, selected
from pybootnet.errors import EstimationError, InputError
from pybootnet.facade.replication import scheme_of
from pybootnet.memory import require_memory
from pybootnet.networks.replicates import Replicates
from pybootnet.resampling.batch import Draw
from pybootnet.resampling.schemes import DropRows, LeaveOneOut, Scheme
from pybootnet.resampling.stream import SAMPLE_KINDS, RStream
from pybootnet.results.bootstrap import Bootstrap

REFERENCE_SEED = 580_913_247
FEWEST_REFERENCES, MOST_REFERENCES, REFERENCES_PER_REPLICATE = 200, 3000, 3
OLD_SAMPLER = "The seed gives these resamples only with the sampler that R used before 3.6 (sample_kind='Rounding')."
CONTINUED = "The resamples go on from where those of another bootstrap in this file end."


@dataclass(eq=False)
class Comparison:
    checks: list[Check] = field(default_factory=list)
    manner: str = ""
    """How closely the replicates could be compared."""
    notes: list[str] = field(default_factory=list)
    seed_fits: bool | None = None
    end: RStream | None = None
    """The stream after the last replicate, if a seed gave them."""

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)


def compare_resamples(rerun: Rerun, stored: Bootstrap, seed: int | None, ends: list[RStream]) -> Comparison:
    """`ends` are the places at which other bootstraps with this seed left the stream."""
    size = (REFERENCES_PER_REPLICATE + 1) * sum(graphs.nbytes for graphs in stored.replicates.graphs.values())
    require_memory(size, f"Auditing {stored.nBoots:,} replicates", "Use a larger machine.")
    if stored.first_state is not None:
        return _with_own_stream(rerun, stored, stored.seed if seed is None else seed)
    if stored.type in ("node", "jackknife") and not rerun.is_random:
        scheme = _like_stored(rerun, stored, np.arange(stored.nBoots))
        replay = replay_draws(rerun, stored.replicates, scheme, RStream(REFERENCE_SEED), [])
        return _replayed(replay, stored, ["These replicates show their own draws, so no seed is needed."])
    notes = []
    if seed is not None:
        schemes = [_scheme(rerun, stored)]
        if stored.plan.row_levels:  # R does not store the order in which subCases were given.
            schemes.append(DropRows(rerun.estimator.data.n_rows, stored.plan.row_levels[::-1]))
        for start, scheme in product([*_starts(rerun, seed), *(Start(end, CONTINUED) for end in ends)], schemes):
            if gives_the_draws(rerun, stored.replicates, scheme, start.stream):
                replay = replay_stream(rerun, stored.replicates, scheme, start.stream)
                comparison = _replayed(replay, stored, [start.note] if start.note else [])
                return replace(comparison, seed_fits=True, end=replay.refits.draws.stream_before(replay.n_drawn))
        notes.append(
            f"Seed {seed} does not give these resamples. R's seed has no effect with nCores above 1, other calls may "
            "have used random numbers first, and an Ising model is simulated otherwise here."
        )
    manner = "within Monte Carlo error" + ("" if seed is None else f", but not with seed {seed}")
    return Comparison(
        _distributions(rerun, stored, _reference(rerun, stored)), manner, notes, None if seed is None else False
    )


def _with_own_stream(rerun: Rerun, stored: Bootstrap, seed: int | None) -> Comparison:
    assert stored.first_state is not None
    stream, notes = RStream.from_state(stored.first_state, stored.sample_kind), []
    fits = None if seed is None else any(np.array_equal(one.stream.state, stream.state) for one in _starts(rerun, seed))
    if fits is False:
        notes.append(f"Seed {seed} does not lead to the random state that the file records. That state was used.")
    failed = [failure.draw for failure in stored.failed_draws]
    replay = replay_draws(rerun, stored.replicates, _scheme(rerun, stored), stream, failed)
    return replace(_replayed(replay, stored, notes), seed_fits=fits)


def _starts(rerun: Rerun, seed: int) -> list[Start]:
    """The seed may have been set before or after the sample's fit took its random numbers."""
    starts = []
    for kind in sorted(SAMPLE_KINDS):
        note, later = OLD_SAMPLER if kind == "Rounding" else None, RStream(seed, kind)
        starts.append(Start(RStream(seed, kind), note))
        if rerun.estimator.extra_for(later) is not None:
            starts.append(Start(later, note))
    return starts


def _scheme(rerun: Rerun, stored: Bootstrap) -> Scheme:
    """A parametric bootstrap simulates from the stored network, unless that is no valid model."""
    model = replace(rerun.network, weights=stored.sample.weights, intercept_values=stored.sample.intercept_values)
    try:
        return scheme_of(model, rerun.estimator, stored.plan)
    except InputError:
        return scheme_of(rerun.network, rerun.estimator, stored.plan)


def _like_stored(rerun: Rerun, stored: Bootstrap, positions: np.ndarray) -> Scheme:
    """Draw k has the number of rows, or the nodes, of the stored replicate at `positions[k]`."""
    replicates, n_rows = stored.replicates, rerun.estimator.data.n_rows
    if stored.type == "node":
        return lambda stream, k: Draw(nodes=np.flatnonzero(replicates.present[positions[k]]))
    if stored.type == "jackknife":
        return lambda stream, k: LeaveOneOut(n_rows)(stream, positions[k] % n_rows)
    if stored.type == "person":
        return lambda stream, k: DropRows(n_rows, (min(replicates.n_rows[positions[k]], n_rows),))(stream, k)
    return _scheme(rerun, stored)


def _reference(rerun: Rerun, stored: Bootstrap) -> Replicates:
    """Fresh replicates, the same number for each stored one and of its size. Failed draws are redrawn, as in R."""
    wanted = np.clip(REFERENCES_PER_REPLICATE * stored.nBoots, FEWEST_REFERENCES, MOST_REFERENCES)
    pending, parts = np.tile(np.arange(stored.nBoots), max(wanted // stored.nBoots, 1)), []
    for attempt in range(stored.plan.max_errors + 1):
        refits = rerun.fit(_like_stored(rerun, stored, pending), RStream(REFERENCE_SEED + attempt), len(pending))
        parts.append(selected(replace(refits.replicates, diagnostics={}), ~refits.failed).to_arrays())
        if not len(pending := pending[refits.failed]):
            break
    return Replicates.from_arrays({name: np.concatenate([part[name] for part in parts]) for name in parts[0]})


def _replayed(replay: Replay, stored: Bootstrap, notes: list[str]) -> Comparison:
    checks = [check_replicates(replay), *_distributions(replay.rerun, stored, replay.reference)]
    return Comparison(checks, "replicate by replicate", notes)


def _distributions(rerun: Rerun, stored: Bootstrap, reference: Replicates) -> list[Check]:
    if not len(reference):
        raise EstimationError("No resample of the stored data gives a valid fit.")
    if stored.type == "jackknife":
        return []
    checks = [check(rerun, stored.replicates, reference) for check in (check_edges, check_whole_networks)]
    return [*checks, check_stability(stored, reference)] if stored.plan.drops else checks
