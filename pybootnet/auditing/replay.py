"""Stored replicates against our fits of the same draws, one by one."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist
from scipy.special import bdtrc

from pybootnet.auditing.findings import Check, counted, first_few
from pybootnet.auditing.rerun import Refits, Rerun, selected
from pybootnet.networks.from_correlations import CorrelationEstimator
from pybootnet.networks.replicates import Replicates
from pybootnet.resampling.schemes import Scheme
from pybootnet.resampling.stream import RStream

NAME = "Replicates"
PROBE, SPARE_DRAWS = 24, 16
# R's solver moves about 1 replicate in 100 to a neighbouring penalty, and its weights by up to about 0.03.
MOVED_SHARE, MOVED_BY, FALSE_ALARM = 0.03, 0.05, 1e-4
NO_DRAW = -1


class Start(NamedTuple):
    """A place in R's random stream at which a bootstrap may have begun."""

    stream: RStream
    note: str | None = None


@dataclass(frozen=True, eq=False)
class Replay:
    """Stored replicates, each beside the draw that it came from."""

    rerun: Rerun
    stored: Replicates
    refits: Refits
    draw_of: np.ndarray

    @property
    def n_drawn(self) -> int:
        return int(self.draw_of.max()) + 1

    @property
    def reference(self) -> Replicates:
        """The replicates that we get from the draws that the stored run used up."""
        return selected(self.refits.replicates, np.flatnonzero(~self.refits.failed[: self.n_drawn]))


def _features(rerun: Rerun, replicates: Replicates) -> np.ndarray:
    """Two fits of one draw agree in all of these."""
    return np.column_stack([rerun.edges(replicates), replicates.n_rows, replicates.present])


def _matches(rerun: Rerun, stored: Replicates, refits: Refits) -> list[list[int]]:
    """For each stored replicate, the draws whose fit it equals."""
    tree = KDTree(_features(rerun, refits.replicates))
    found = tree.query_ball_point(_features(rerun, stored), rerun.tolerance, p=np.inf, return_sorted=True)
    return [[draw for draw in draws if not refits.failed[draw]] for draws in found]


def longest_chain(matches: list[list[int]]) -> list[tuple[int, int]]:
    """The most pairs (replicate, draw) in which both increase (Hunt and Szymanski 1977)."""
    ends: list[int] = []
    chains: list[Any] = []
    for replicate, draws in enumerate(matches):
        for draw in reversed(draws):
            length = bisect_left(ends, draw)
            if length == len(ends) or draw < ends[length]:
                ends[length : length + 1] = [draw]
                chains[length : length + 1] = [((replicate, draw), chains[length - 1] if length else None)]
    pairs, chain = [], chains[-1] if chains else None
    while chain:
        pair, chain = chain
        pairs.append(pair)
    return pairs[::-1]


def gives_the_draws(rerun: Rerun, stored: Replicates, scheme: Scheme, stream: RStream) -> bool:
    """Whether the first replicates came from this stream's resamples, be it with other settings."""
    count = min(len(stored), PROBE)
    first, refits = selected(stored, np.arange(count)), rerun.fit(scheme, stream, 2 * count)
    matches = _matches(rerun, first, refits)
    fitted = np.flatnonzero(~refits.failed)[:count]
    if len(fitted) == count and all(draw in draws for draw, draws in zip(fitted, matches, strict=True)):
        return True
    # Empty networks equal each other whatever the draw, so only a unique match is evidence.
    if 4 * len(longest_chain([draws if len(draws) == 1 else [] for draws in matches])) >= count:
        return True
    return _resemble_in_order(rerun.edges(first)[: len(fitted)], rerun.edges(refits.replicates)[fitted])


def _resemble_in_order(stored: np.ndarray, ours: np.ndarray) -> bool:
    """Whether a replicate tends to be nearer to its counterpart than to the others. By chance its rank is uniform."""
    if len(stored) < 2:
        return False
    distances = cdist(stored, ours)
    advantage = np.sign(distances - np.diag(distances)[:, None]).sum() / (len(stored) * (len(stored) - 1))
    return bool(advantage > 4 / np.sqrt(3 * len(stored)))


def replay_stream(rerun: Rerun, stored: Replicates, scheme: Scheme, stream: RStream) -> Replay:
    """Fit the stream's draws, and align them: either side may have failed on a draw that the other kept."""
    count = len(stored) + SPARE_DRAWS
    while True:
        refits = rerun.fit(scheme, stream, count)
        chain = longest_chain(_matches(rerun, stored, refits))
        done, used = chain[-1] if chain else (NO_DRAW, NO_DRAW)
        left, room = len(stored) - 1 - done, np.count_nonzero(~refits.failed[used + 1 :])
        if left <= room or count > 10 * len(stored):
            return Replay(rerun, stored, refits, _aligned(rerun, stored, refits, chain))
        count *= 2


def replay_draws(rerun: Rerun, stored: Replicates, scheme: Scheme) -> Replay:
    """For a scheme that makes exactly the stored replicates' draws."""
    return Replay(rerun, stored, rerun.fit(scheme, RStream(0), len(stored)), np.arange(len(stored)))


def _aligned(rerun: Rerun, stored: Replicates, refits: Refits, chain: list[tuple[int, int]]) -> np.ndarray:
    """Each stored replicate's draw. Those between two matches share out the draws between them."""
    draw_of, theirs, ours = np.full(len(stored), NO_DRAW), rerun.edges(stored), rerun.edges(refits.replicates)
    for (before, first), (after, last) in pairwise([(-1, -1), *chain, (len(stored), len(ours))]):
        gap, free = np.arange(before + 1, after), np.arange(first + 1, last)
        fitted = free[~refits.failed[free]]
        if len(gap) == 1 and len(fitted) and after < len(stored):
            fitted = fitted[[np.abs(ours[fitted] - theirs[gap]).max(axis=1).argmin()]]
        chosen = (fitted if len(fitted) >= len(gap) else free)[: len(gap)]
        draw_of[gap[: len(chosen)]] = chosen
        draw_of[after : after + 1] = last
    return draw_of


def check_replicates(replay: Replay) -> Check:
    """Every replicate must equal our fit of its draw, but for the few that R's solver moves."""
    rerun, stored, draws = replay.rerun, replay.stored, replay.draw_of
    theirs, ours = _features(rerun, stored), _features(rerun, replay.refits.replicates)[draws]
    n_edges = len(rerun.edge_names)
    refused = replay.refits.failed[draws] & (draws != NO_DRAW)
    compared = ~refused if rerun.from_r else np.ones(len(stored), bool)
    unequal = np.flatnonzero(((np.abs(theirs - ours).max(axis=1) > rerun.tolerance) | (draws == NO_DRAW)) & compared)
    # A node-drop bootstrap meets the same near tie whenever it draws the same nodes.
    distinct = len(np.unique(theirs[unequal], axis=0))
    too_many = distinct > 0 and bdtrc(distinct - 1, len(stored), MOVED_SHARE) < FALSE_ALARM
    wrong = unequal if too_many else np.array([b for b in unequal if not _is_moved(replay, b, theirs, ours)], int)

    worst = np.abs(theirs - ours)[unequal, :n_edges].argmax(axis=1)
    table = pd.DataFrame({"replicate": unequal + 1, "draw": draws[unequal] + 1, "edge": rerun.edge_names[worst]})
    table["stored"], table["rerun"] = theirs[unequal, worst], ours[unequal, worst]
    table["differs"] = np.isin(unequal, wrong)
    skipped = np.count_nonzero(~replay.refits.failed[: replay.n_drawn]) - np.count_nonzero(~refused & (draws >= 0))
    equal = np.count_nonzero(compared) - len(unequal)
    sentences = [f"{equal:,} of {len(stored):,} equal the fit of the same resample."]
    sentences += _differences(table, too_many)
    if refused.any():
        sentences.append(f"{counted(refused.sum(), 'replicate')} came from resamples that give no valid fit here.")
    if skipped:
        sentences.append(f"The stored run passed over {counted(skipped, 'resample')} that can be fitted here.")
    passed = not len(wrong) and 2 * equal >= len(stored) - len(unequal) and (rerun.from_r or not skipped)
    return Check(NAME, bool(passed), " ".join(sentences), table if len(table) else None)


def _differences(table: pd.DataFrame, too_many: bool) -> Iterator[str]:
    wrong = table[table["differs"]].sort_values("stored", key=lambda x: -(x - table["rerun"][x.index]).abs())
    if moved := len(table) - len(wrong):
        yield f"In {moved}, R's solver settled a near tie otherwise."
    if len(wrong):
        entries = [
            f"in replicate {row.replicate}, {row.edge} is {row.stored:.4g}, not {row.rerun:.4g}"
            for row in wrong.itertuples()
        ]
        yield f"{'Too many differ for a solver to explain' if too_many else 'Not explained'}: {first_few(entries, 3)}."


def _is_moved(replay: Replay, b: int, theirs: np.ndarray, ours: np.ndarray) -> bool:
    """Whether R's loose tolerance explains why a replicate differs."""
    rerun, draw, n_edges = replay.rerun, replay.draw_of[b], len(replay.rerun.edge_names)
    differences = theirs[b] - ours[b]
    if draw == NO_DRAW or differences[n_edges:].any() or not rerun.from_r:
        return False
    if rerun.estimator.selects_edges and np.abs(differences).max() <= MOVED_BY * rerun.scale:
        return True
    if rerun.is_near_tie(replay.refits.draws.again(draw), theirs[b, :n_edges]):
        return True
    # A regression's ties cannot be provoked through a matrix. It must do that the resample is recognisable.
    between = np.linalg.norm(np.diff(rerun.edges(replay.reference), axis=0), axis=1)
    is_regression = not isinstance(rerun.estimator, CorrelationEstimator)
    return is_regression and len(between) > 0 and bool(np.linalg.norm(differences) < np.median(between) / 2)
