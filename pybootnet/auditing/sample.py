"""The stored sample network against the one that its data give."""

from dataclasses import replace

import numpy as np
import pandas as pd

from pybootnet.auditing.findings import Check, counted, first_few
from pybootnet.auditing.rerun import Draws, Rerun
from pybootnet.resampling.stream import RStream

NAME = "Sample network"
OTHER_SEEDS = 30


def check_sample(rerun: Rerun) -> Check:
    """Compare every edge, and any intercepts."""
    ours = rerun.edges(rerun.network.as_replicates())[0]
    stored = _stored_edges(rerun, ours)
    table = pd.DataFrame({"edge": rerun.edge_names, "stored": stored, "rerun": ours})
    table["difference"] = stored - ours
    table["differs"] = table["difference"].abs() > rerun.tolerance
    largest = f"{table['difference'].abs().max():.2g}"
    if (rows := rerun.network.nPerson) != rerun.stored.nPerson:
        return Check(NAME, False, f"It states {rerun.stored.nPerson} rows, and its data have {rows}.", table)
    if not table["differs"].any():
        if wrong := _differing_intercepts(rerun):
            return Check(NAME, False, f"The edges agree, but not the intercepts: {first_few(wrong)}.", table)
        return Check(NAME, True, f"All {len(table)} weights agree; the largest difference is {largest}.", table)
    if excuse := _excuse(rerun, stored):
        return Check(NAME, True, f"Weights differ by up to {largest}, {excuse}.", table.assign(differs=False))
    worst = table[table["differs"]].sort_values("difference", key=abs, ascending=False)
    entries = [f"{row.edge} is stored as {row.stored:.4g}, not {row.rerun:.4g}" for row in worst.itertuples()]
    return Check(NAME, False, f"The data do not give {counted(len(worst), 'edge')}: {first_few(entries)}.", table)


def _stored_edges(rerun: Rerun, ours: np.ndarray) -> np.ndarray:
    """An undirected edge is stored twice. This takes the entry that is further from ours."""
    stored, directed = rerun.stored, rerun.network.is_directed
    mirrored = replace(stored, weights={name: w if directed[name] else w.T for name, w in stored.weights.items()})
    upper, lower = (rerun.edges(network.as_replicates())[0] for network in (stored, mirrored))
    return np.where(np.abs(upper - ours) >= np.abs(lower - ours), upper, lower)


def _differing_intercepts(rerun: Rerun) -> list[str]:
    stored, ours = rerun.stored.intercept_values, rerun.network.intercept_values
    if stored is None or ours is None:
        return []
    # An intercept makes up for the errors of all its node's edges.
    close = np.isclose(stored, ours, rtol=0, atol=rerun.tolerance * len(ours), equal_nan=True)
    labels = rerun.stored.labels
    return [f"{labels[j]} is stored as {stored[j]:.4g}, not {ours[j]:.4g}" for j in np.flatnonzero(~close)]


def _excuse(rerun: Rerun, stored: np.ndarray) -> str | None:
    if rerun.stored.seed is None and rerun.is_random:
        others = rerun.under_other_seeds(OTHER_SEEDS)
        if np.abs(others - stored).max(axis=1).min() <= np.ptp(others, axis=0).max():
            return "no more than they do from one seed of this estimator to another"
    elif rerun.is_near_tie(Draws(rerun.estimator, rerun.whole_sample, RStream(0))(0), stored):
        return "because two models nearly tie and R's solver stops early"
    return None
