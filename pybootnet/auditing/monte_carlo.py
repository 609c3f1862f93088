"""Whether stored replicates and ours could be two runs of one bootstrap.

Every test asks whether the replicates with some property, such as an edge below the pooled 2.5% quantile, are shared
between the runs as chance would share them. That is Fisher's exact test, which holds for any number of replicates.
Bonferroni's bound then allows for the number of tests.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.stats import hypergeom

from pybootnet.auditing.findings import Check, counted, first_few
from pybootnet.auditing.rerun import Rerun
from pybootnet.networks.replicates import Replicates
from pybootnet.results.bootstrap import Bootstrap
from pybootnet.statistics.intervals import ZERO, quantiles
from pybootnet.statistics.stability import correlations_with_sample, cs_coefficient, share_stable, why_undefined

FALSE_ALARM = 0.001
"""The most that each of the up to three checks risks of calling an honest run different."""
PROBABILITIES = (0.025, 0.25, 0.5, 0.75, 0.975)
STABLE_ABOVE = 0.7


def _excess(stored: np.ndarray, ours: np.ndarray) -> np.ndarray:
    """For each column of two (replicates, items) masks, the chance that the first holds so many or more."""
    counts, column = np.unique([stored.sum(axis=0), ours.sum(axis=0)], axis=1, return_inverse=True)
    return hypergeom.sf(counts[0] - 1, len(stored) + len(ours), counts.sum(axis=0), len(stored))[column.ravel()]


def share_p(stored: np.ndarray, ours: np.ndarray) -> np.ndarray:
    """Two-sided p-values for equal shares in each column of two masks."""
    return 2 * np.minimum(_excess(stored, ours), _excess(ours, stored))


def quantile_p(stored: np.ndarray, ours: np.ndarray, slack: float) -> np.ndarray:
    """For each column, a p-value for equal quantiles. Values within `slack` of a cut count in favour of equality."""
    smallest = np.ones(stored.shape[1])
    cuts = quantiles(np.vstack([stored, ours]), PROBABILITIES)
    for probability, cut in zip(PROBABILITIES, cuts, strict=True):
        # Many replicates can tie at a quantile, as at 0. The cut passes beside them.
        cut = cut + (-2 if probability < 0.5 else 2) * slack
        for first, second in ((stored, ours), (ours, stored)):
            smallest = np.minimum(smallest, _excess(first < cut - slack, second < cut + slack))
    return 2 * len(PROBABILITIES) * smallest


def check_edges(rerun: Rerun, stored: Replicates, reference: Replicates) -> Check:
    """Each edge's selection probability, interval ends and quartiles."""
    theirs, ours = rerun.edges(stored), rerun.edges(reference)
    table = pd.DataFrame({"edge": rerun.edge_names})
    selected = [np.abs(values) >= ZERO for values in (theirs, ours)]
    ends = [quantiles(values, [0.025, 0.975]) for values in (theirs, ours)]
    table["stored selected"], table["rerun selected"] = (mask.mean(axis=0) for mask in selected)
    for k, end in enumerate(("q2.5", "q97.5")):
        table[f"stored {end}"], table[f"rerun {end}"] = ends[0][k], ends[1][k]
    p = 2 * np.minimum(share_p(*selected), quantile_p(theirs, ours, rerun.tolerance / 10))
    table = _judged(table, p)
    entries = [
        "{} is selected in {:.0%}, not {:.0%}, with the interval [{:.3g}, {:.3g}], not [{:.3g}, {:.3g}]".format(
            *row.iloc[[0, 1, 2, 3, 5, 4, 6]]
        )
        for _, row in table[table["differs"]].sort_values("p").iterrows()
    ]
    detail = f"Beyond Monte Carlo error for {counted(len(entries), 'edge')}: {first_few(entries, 3)}."
    if not entries:
        shares, bounds = np.ptp([mask.mean(axis=0) for mask in selected], axis=0), np.abs(ends[0] - ends[1])
        detail = (
            f"Beside {len(ours):,} replicates of the rerun, selection probabilities differ by up to "
            f"{shares.max():.2g} and interval ends by up to {bounds.max():.2g}, within Monte Carlo error."
        )
    return Check("Selection probabilities and intervals", not entries, detail, table)


def check_whole_networks(rerun: Rerun, stored: Replicates, reference: Replicates) -> Check:
    """What is too slight to show in any one edge can add up over a network."""
    sample = rerun.edges(rerun.stored.as_replicates())
    edges = [rerun.edges(replicates) for replicates in (stored, reference)]
    names = ["number of edges", "sum of absolute weights", "distance from the sample network"]
    theirs, ours = (
        np.column_stack([(np.abs(x) >= ZERO).sum(axis=1), np.abs(x).sum(axis=1), np.linalg.norm(x - sample, axis=1)])
        for x in edges
    )
    copies = [_is_copy(x[: len(stored)])[:, None] for x in edges]
    table = pd.DataFrame({"mean of": [*names, "being a copy of another"]})
    table["stored"], table["rerun"] = ([*x.mean(axis=0), y.mean()] for x, y in zip((theirs, ours), copies, strict=True))
    table = _judged(table, np.append(quantile_p(theirs, ours, rerun.tolerance / 2), _excess(*copies)))
    entries = [f"{name} {a:.3g}, not {b:.3g}" for name, a, b in table[table["differs"]].iloc[:, :3].to_numpy()]
    detail = "Their density, total weight and spread agree within Monte Carlo error."
    if entries:
        detail = f"Beyond Monte Carlo error, on average: {first_few(entries)}."
    return Check("Replicates as a whole", not entries, detail, table)


def _is_copy(edges: np.ndarray) -> np.ndarray:
    return pd.DataFrame(edges.round(10)).duplicated().to_numpy() & edges.any(axis=1)


def check_stability(stored: Bootstrap, reference: Replicates) -> Check:
    """The CS-coefficients, through the correlations with the sample from which they are read."""
    runs, rows = (stored, replace(stored, replicates=reference)), []
    for graph in stored.sample.weights:
        for name in stored.statistics_of(graph):
            if why_undefined(stored.measures(name, graph)[0].values[0]):
                continue
            (theirs, their_cs), (ours, our_cs) = (_stability(one, name, graph) for one in runs)
            p = 2 * min(quantile_p(theirs, ours, 1e-3)[0], share_p(theirs > STABLE_ABOVE, ours > STABLE_ABOVE)[0])
            rows.append((name if len(stored.sample.weights) == 1 else f"{name} ({graph})", their_cs, our_cs, p))
    if not rows:
        return Check("CS-coefficients", True, "None is defined: no statistic varies within the sample network.")
    table = pd.DataFrame(rows, columns=["statistic", "stored", "rerun", "p"])
    table = _judged(table, table["p"].to_numpy())
    passed = not table["differs"].any()
    listed = table if passed else table[table["differs"]]
    entries = [f"{row.statistic} {row.stored:.2f} (rerun {row.rerun:.2f})" for row in listed.itertuples()]
    reading = "agree within" if passed else "differ beyond"
    detail = f"{first_few(entries, 8)}. The correlations behind them {reading} Monte Carlo error."
    return Check("CS-coefficients", passed, detail, table)


def _stability(result: Bootstrap, name: str, graph: str) -> tuple[np.ndarray, float]:
    """Each replicate's correlation with the sample, as a column in which -2 stands for none; and the coefficient."""
    original, resampled = result.measures(name, graph)
    sample, values, replicates = original.values[0], resampled.values, result.replicates
    kept = replicates.n_nodes / result.sample.nNode if result.type == "node" else replicates.n_rows / result.sampleSize
    levels, level = np.unique(kept, return_inverse=True)
    coefficient = cs_coefficient(1 - levels, share_stable(values, sample, resampled.present, level, STABLE_ABOVE))
    used = np.ones(values.shape, bool) if resampled.present is None else resampled.present
    return np.nan_to_num(correlations_with_sample(values, sample, used), nan=-2)[:, None], coefficient


def _judged(table: pd.DataFrame, p: np.ndarray) -> pd.DataFrame:
    adjusted = np.minimum(p * len(table), 1)
    return table.assign(p=adjusted, differs=adjusted < FALSE_ALARM)
