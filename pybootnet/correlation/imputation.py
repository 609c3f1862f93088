"""Multiple imputation by chained equations (van Buuren and Groothuis-Oudshoorn 2011), stacked into one sample."""

from dataclasses import dataclass

import numpy as np

from pybootnet.correlation.samples import Samples
from pybootnet.kernels.expectation import standardised_with_constant
from pybootnet.options import Options, choice, count

DONORS = 5
RIDGE = 1e-5


@dataclass(frozen=True, eq=False)
class ImputationOptions(Options):
    imputations: int = count("nimp", 20, 1, 1000)
    imputation_method: str = choice("imp_method", "pmm", "norm")
    sweeps: int = count("maxit", 10, 1)


def stacked_imputations(sample: Samples, options: ImputationOptions) -> Samples:
    """One sample's completed copies as z-scores. Its complete rows appear once, with the weight of all copies."""
    values = sample.expanded()
    gaps, rng = np.isnan(values), np.random.default_rng(sample.seed)
    scores, incomplete = standardised_with_constant(values, np.ones(len(values))), gaps.any(axis=1)
    copies = [_complete(scores, gaps, options, rng)[incomplete] for _ in range(options.imputations)]
    stack = np.concatenate([scores[~incomplete], *copies])[:, :-1]
    weights = np.where(np.arange(len(stack)) < np.count_nonzero(~incomplete), float(options.imputations), 1.0)
    return Samples.of(stack, weights, sample.nodes)


def _complete(scores: np.ndarray, gaps: np.ndarray, options: ImputationOptions, rng: np.random.Generator) -> np.ndarray:
    """One chain: start from random observed values, then redraw each column's gaps from the other columns."""
    table = scores.copy()
    columns = [
        (j, np.flatnonzero(gaps[:, j]), np.flatnonzero(~gaps[:, j])) for j in range(gaps.shape[1]) if gaps[:, j].any()
    ]
    for j, missing, seen in columns:
        table[missing, j] = rng.choice(table[seen, j], len(missing))
    products = table.T @ table
    for j, missing, seen in columns * options.sweeps:
        recipients = table[missing]
        products -= recipients.T @ recipients
        fitted, drawn, deviation = _draw_regression(products, j, len(seen), rng)
        predicted = recipients @ drawn
        if options.imputation_method == "pmm":
            recipients[:, j] = table[seen[_donors((table @ fitted)[seen], predicted, rng)], j]
        else:
            recipients[:, j] = predicted + deviation * rng.standard_normal(len(missing))
        table[missing, j] = recipients[:, j]
        products += recipients.T @ recipients
    return table


def _draw_regression(
    products: np.ndarray, j: int, n: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, float]:
    """Regress column j on the rest: the fitted weights, a draw from their posterior, and its residual deviation."""
    from scipy.linalg.lapack import dpotrf, dpotrs, dtrtrs

    gram, target = products + RIDGE * n * np.eye(len(products)), products[j].copy()
    gram[j] = gram[:, j] = target[j] = 0
    gram[j, j] = 1
    upper = dpotrf(gram)[0]
    fitted = dpotrs(upper, target)[0]
    squares = max(products[j, j] - 2 * fitted @ target + fitted @ products @ fitted, 0)
    deviation = np.sqrt(squares / rng.chisquare(max(n - len(products) + 1, 1)))
    drawn = fitted + deviation * dtrtrs(upper, rng.standard_normal(len(products)))[0]
    drawn[j] = 0
    return fitted, drawn, deviation


def _donors(offered: np.ndarray, wanted: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """For each wanted prediction, the position of one of the few offered ones that lie nearest."""
    order = np.argsort(offered)
    ranked, reach = offered[order], min(2 * DONORS, len(offered))
    first = np.clip(np.searchsorted(ranked, wanted) - DONORS, 0, len(ranked) - reach)
    distances = np.abs(ranked[first[:, None] + np.arange(reach)] - wanted[:, None])
    picks = np.argsort(distances, axis=1)[np.arange(len(wanted)), rng.integers(min(DONORS, reach), size=len(wanted))]
    # Few distinct answers give many equal predictions, and each such row must be as likely to donate.
    chosen = ranked[first + picks]
    return order[rng.integers(np.searchsorted(ranked, chosen), np.searchsorted(ranked, chosen, "right"))]
