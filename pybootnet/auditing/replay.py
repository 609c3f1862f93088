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
MOVED_SHARE, MOVED_BY, FALSE_ALARM = 0.02, 0.05, 1e-4
MOST_TIES = 0.1
"""Beyond this share of unequal replicates, no near ties are looked for."""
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


def replay_draws(rerun: Rerun, stored: Replicates, scheme: Scheme, stream: RStream, failed: list[int]) -> Replay:
    """Where the draws are known: the stored replicates are the scheme's, apart from those listed as failed."""
    count = len(stored) + len(failed)
    return Replay(rerun, stored, rerun.fit(scheme, stream, count), np.setdiff1d(range(count), failed)[: len(stored)])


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
    rerun, stored, draws, failed = replay.rerun, replay.stored, replay.draw_of, replay.refits.failed
    theirs, ours = _features(rerun, stored), _features(rerun, replay.refits.replicates)[draws]
    refused = failed[draws] & (draws != NO_DRAW)
    unequal = np.flatnonzero(((np.abs(theirs - ours).max(axis=1) > rerun.tolerance) | (draws == NO_DRAW)) & ~refused)
    table = _largest_differences(replay, unequal)
    table["differs"] = _unexplained(replay, unequal, (theirs - ours)[unequal])
    n_refused = int(refused.sum())
    n_skipped = len(replay.reference) - int((~refused & (draws != NO_DRAW)).sum())
    sentences = [f"{len(stored) - n_refused - len(unequal):,} of {len(stored):,} equal the fit of the same resample."]
    sentences += _described(table)
    if n_refused:
        sentences.append(f"{counted(n_refused, 'replicate')} came from resamples that give no valid fit here.")
    if n_skipped:
        sentences.append(f"The stored run passed over {counted(n_skipped, 'resample')} that can be fitted here.")
    # R fails on other resamples than we do. A run of our own cannot.
    is_complete = 2 * n_refused <= len(stored) if rerun.from_r else n_refused == n_skipped == 0
    passed = bool(is_complete and not table["differs"].any())
    return Check(NAME, passed, " ".join(sentences), table if len(table) else None)


def _largest_differences(replay: Replay, which: np.ndarray) -> pd.DataFrame:
    rerun, draws = replay.rerun, replay.draw_of[which]
    theirs, ours = rerun.edges(replay.stored)[which], rerun.edges(replay.refits.replicates)[draws]
    cells = np.arange(len(which)), np.abs(theirs - ours).argmax(axis=1)
    table = pd.DataFrame({"replicate": which + 1, "draw": draws + 1, "edge": rerun.edge_names[cells[1]]})
    return table.assign(stored=theirs[cells], rerun=ours[cells], difference=(theirs - ours)[cells])


def _described(table: pd.DataFrame) -> Iterator[str]:
    wrong = table[table["differs"]].sort_values("difference", key=abs, ascending=False)
    if moved := len(table) - len(wrong):
        yield f"In {moved}, R's solver settled a near tie otherwise."
    if len(wrong):
        entries = [
            f"in replicate {row.replicate}, {row.edge} is {row.stored:.4g}, not {row.rerun:.4g}"
            for row in wrong.itertuples()
        ]
        yield f"A solver's tolerance does not explain {len(wrong):,}: {first_few(entries, 3)}."


def _unexplained(replay: Replay, unequal: np.ndarray, differences: np.ndarray) -> np.ndarray:
    """Which of the unequal replicates R's loose tolerance cannot account for."""
    rerun, total, draws = replay.rerun, len(replay.stored), replay.draw_of[unequal]
    if not rerun.from_r or _are_too_many(differences, total, MOST_TIES):
        return np.ones(len(unequal), bool)
    theirs = rerun.edges(replay.stored)[unequal]
    of_edges, of_sizes = np.hsplit(differences, [theirs.shape[1]])
    unexplained = (draws == NO_DRAW) | of_sizes.any(axis=1)
    is_tie = [
        not other and rerun.is_near_tie(replay.refits.draws.again(draw), edges)
        for other, draw, edges in zip(unexplained, draws, theirs, strict=True)
    ]
    left = ~np.array(is_tie, bool)
    if _are_too_many(differences[left], total, MOVED_SHARE):
        return left
    return unexplained | (left & ~_look_like_ties(replay, of_edges))


def _are_too_many(differences: np.ndarray, total: int, share: float) -> bool:
    # A node-drop bootstrap meets the same near tie whenever it draws the same nodes.
    distinct = len(np.unique(differences, axis=0))
    return distinct > 0 and bool(bdtrc(distinct - 1, total, share) < FALSE_ALARM)


def _look_like_ties(replay: Replay, differences: np.ndarray) -> np.ndarray:
    """For near ties that could not be provoked: whether the differences have the form that one leaves."""
    rerun, sizes = replay.rerun, np.abs(differences)
    if isinstance(rerun.estimator, CorrelationEstimator):
        # Another penalty moves many edges a little; an edit moves one.
        is_spread = np.count_nonzero(sizes > sizes.max(axis=1, keepdims=True) / 5, axis=1) > 1
        return rerun.estimator.selects_edges & is_spread & (sizes.max(axis=1) <= MOVED_BY)
    # In one node's regression it can move a single edge far, but the resample stays recognisable.
    between = np.linalg.norm(np.diff(rerun.edges(replay.reference), axis=0), axis=1)
    return np.linalg.norm(sizes, axis=1) < (np.median(between) / 2 if len(between) else 0)
