"""corStability."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from pybootnet.errors import InputError, caution, check_number
from pybootnet.results.bootstrap import Bootstrap
from pybootnet.statistics.stability import REQUIRED_SHARE, cs_coefficient, share_stable, why_undefined

# With fewer replicates than this, a level passes only if every one of them is stable.
THIN_LEVEL = 20


def require_bootstrap(result: Any, function: str, *types: str) -> Bootstrap:
    """Return the result if it is a bootstrap of one of the types."""
    if not isinstance(result, Bootstrap):
        raise InputError(f"{function}() takes a result of bootnet(), not {type(result).__name__}.")
    if result.type not in types:
        wanted = " or ".join(repr(kind.replace("person", "case")) for kind in types)
        given = result.type.replace("person", "case")
        raise InputError(f"{function}() needs a bootstrap with type={wanted}, not {given!r}.")
    return result


def corStability(
    x: Bootstrap,
    cor: float = 0.7,
    statistics: str | Iterable[str] = "all",
    verbose: bool = True,
    *,
    graph: str | None = None,
) -> pd.Series:
    """The correlation-stability (CS) coefficient of Epskamp, Borsboom and Fried (2018).

    It is the largest share of cases (or nodes) that can be dropped while over 95% of the replicates correlate
    above `cor` with the sample. Aim for 0.5, and do not interpret a statistic below 0.25.

    Parameters
    ----------
    x : Bootstrap
        With type "case" or "node".
    statistics : str or list of str
        "all" means those requested in `bootnet`; any others are computed now.
    graph : str, optional
        One of several graphs. Without it, each is reported.

    Returns
    -------
    Series
        By statistic, or by graph and statistic. Where R gives 0 for a statistic that does not vary in the
        sample, this gives NaN and a warning.

    Examples
    --------
    >>> import pybootnet as pb
    >>> boot = pb.bootnet(pb.example_data(), default="pcor", type="case", seed=1, verbose=False)
    >>> list(pb.corStability(boot, verbose=False).index)
    ['edge', 'strength']
    """
    require_bootstrap(x, "corStability", "person", "node")
    check_number("cor", cor, -1, 1)
    by_node = x.type == "node"
    sizes, level, counts = np.unique(
        x.replicates.n_nodes if by_node else x.replicates.n_rows, return_inverse=True, return_counts=True
    )
    dropped = 1 - sizes / (x.sample.nNode if by_node else x.sample.nPerson)
    requested = None if isinstance(statistics, str) and statistics == "all" else statistics
    graphs = list(x.sample.weights) if graph is None else [x.sample.graph_name(graph)]
    coefficients = {}
    for one in graphs:
        for name in sorted(x.statistics_of(one, requested), key=str.lower):
            title = name if len(graphs) == 1 else f"{name} ({one})"
            coefficients[name if len(graphs) == 1 else (one, name)] = _coefficient(
                x, name, one, title, level, dropped, cor
            )
    result = pd.Series(coefficients, name="CS")
    unsampled = [size for size in x.plan.levels(x.sample.nPerson, x.sample.nNode) if size not in sizes]
    if counts.min() < THIN_LEVEL or (unsampled and not by_node):
        fewest = 0 if unsampled else counts.min()
        caution(f"A level has only {fewest} of the replicates, so the CS-coefficient is rough. Raise nBoots.")
    if verbose:
        levels = pd.DataFrame(
            {"nNode" if by_node else "nPerson": sizes, "Drop%": (100 * dropped).round(1), "n": counts}
        )
        print(_describe(result, levels, dropped, cor))
    return result


def _coefficient(
    x: Bootstrap, name: str, graph: str, title: str, level: np.ndarray, dropped: np.ndarray, cor: float
) -> float:
    sample, resampled = x.measures(name, graph)
    if reason := why_undefined(sample.values[0]):
        caution(f"The CS-coefficient of {title} is not defined: {reason}.")
        return np.nan
    shares = share_stable(resampled.values, sample.values[0], resampled.present, level, cor)
    coefficient = cs_coefficient(dropped, shares)
    if (failed := dropped[(shares <= REQUIRED_SHARE) & (dropped < coefficient)]).size:
        caution(
            f"The CS-coefficient of {title} is {coefficient:.2f}, yet it was not stable with {failed.min():.0%} "
            "dropped. Raise nBoots."
        )
    return coefficient


def _describe(result: pd.Series, levels: pd.DataFrame, dropped: np.ndarray, cor: float) -> str:
    lines = [
        "Levels tested:",
        levels.to_string(index=False),
        f"\nLargest share dropped at which 95% of the replicates correlate above {cor:g} with the sample:",
    ]
    for name, value in result.items():
        if np.isnan(value):
            reading = "not defined"
        elif value == dropped.max():
            reading = f"{value:.3f} (the highest level tested, so it may be higher)"
        else:
            reading = f"{value:.3f} (the next level, {dropped[dropped > value].min():.3f}, was not stable)"
        lines.append(f"  {name if isinstance(name, str) else ' '.join(name)}: {reading}")
    return "\n".join(lines)
