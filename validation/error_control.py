"""Seeded simulations of the error rates of stability selection and the edge tests.

`python -m validation.error_control` prints the tables of docs/scikit-learn.md.
"""

from dataclasses import dataclass

import numpy as np

import pybootnet as pb
from tests.graphical import chain, chain_data

DATA_SETS = 100
FALSE_EDGES, FDR, FWER = 2, 0.1, 0.05


@dataclass(frozen=True)
class Estimate:
    mean: float
    error: float

    @classmethod
    def of(cls, values):
        return cls(np.mean(values), np.std(values, ddof=1) / np.sqrt(len(values)))

    def __str__(self):
        return f"{self.mean:.3f} ± {self.error:.3f}"


def false_stable_edges(smallest, q="union"):
    """On pure noise: the false edges at mb_threshold, for each data set that gets a threshold."""
    counts = []
    for seed in range(DATA_SETS):
        grid = np.geomspace(1, smallest, 10)
        selection = pb.GraphicalStabilitySelection(pb.GraphicalLasso(), grid, random_state=seed, n_jobs=1)
        selection.fit(chain_data(200, 15, 0, seed))
        try:
            threshold = selection.mb_threshold(FALSE_EDGES, q=q)
        except pb.InputError:
            continue
        counts.append(np.triu(selection.max_probabilities_ >= threshold).sum())
    return counts


def heavy_tailed(n, p, entry, seed):
    """Multivariate t with 6 degrees of freedom, whose precision has the chain's zeros."""
    return chain_data(n, p, entry, seed) / np.sqrt(np.random.default_rng([seed, 1]).chisquare(6, (n, 1)) / 6)


CHAINS = {
    "15 nodes, -0.48, 2,000 rows": (chain_data, 2000, 15, -0.48),
    "25 nodes, -0.4, 500 rows": (chain_data, 500, 25, -0.4),
    "The same, t with 6 df": (heavy_tailed, 500, 25, -0.4),
    "25 nodes, -0.4, 125 rows": (chain_data, 125, 25, -0.4),
    "25 nodes, -0.48, 120 rows": (chain_data, 120, 25, -0.48),
    "40 nodes, -0.48, 35 rows": (chain_data, 35, 40, -0.48),
}


def edge_test_rates(simulate, n, p, entry, pvalues="wald"):
    """The false discovery rate and power of fdr_threshold, and the family-wise error of fwer_threshold."""
    truth, rates = chain(p, entry) != 0, []
    for seed in range(DATA_SETS):
        boot = pb.GraphicalBootstrap(pb.GraphicalLasso(0.1), random_state=seed, n_jobs=1).fit(
            simulate(n, p, entry, seed)
        )
        found = boot.fdr_threshold(FDR, pvalues=pvalues)["reject"]
        any_false = boot.fwer_threshold(FWER)["reject"][~truth].any()
        rates.append([found[~truth].sum() / max(found.sum(), 1), found[truth].sum() / (2 * p - 2), any_false])
    return [Estimate.of(column) for column in np.transpose(rates)]


def main():
    print("| Smallest penalty | q | Data sets with a threshold | False edges |\n|---|---|---|---|")
    for smallest, q in [(0.18, "union"), (0.08, "union"), (0.08, "per_lambda")]:
        counts = false_stable_edges(smallest, q)
        print(f"| {smallest} | `{q}` | {len(counts)} | {Estimate.of(counts) if counts else ''} |")
    print("\n| Chain | False discovery rate | Edges found | Family-wise error |\n|---|---|---|---|")
    for name, design in CHAINS.items():
        print(f"| {name} | {' | '.join(map(str, edge_test_rates(*design)))} |")
    print(
        "\nSign p-values on the first chain, false discovery rate:",
        edge_test_rates(*next(iter(CHAINS.values())), "sign")[0],
    )


if __name__ == "__main__":
    main()
