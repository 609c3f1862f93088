"""The measures of association behind corMethod."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pybootnet.correlation.options import CorrelationOptions
from pybootnet.correlation.samples import Samples
from pybootnet.data.dataset import Dataset
from pybootnet.errors import InputError
from pybootnet.kernels.ranks import pairwise_spearman
from pybootnet.options import Options, choice, option


class Association(NamedTuple):
    matrices: np.ndarray
    """(samples, p, p): correlations or covariances, NaN where one does not exist."""
    pair_counts: np.ndarray


class Method:
    """A measure of association, settled on the original data."""

    listwise: bool

    def __init__(self, data: Dataset, options: CorrelationOptions) -> None:
        self.listwise = options.missing == "listwise"
        self.cautions: list[str] = []

    def __call__(self, samples: Samples) -> Association:
        raise NotImplementedError

    def coarsen(self, scores: np.ndarray, deviations: np.ndarray) -> np.ndarray:
        """Give simulated normal scores, which have these standard deviations, the form of the original data."""
        return scores


def _check_use(name: str, value: Any) -> str:
    for rule, spelling in {"pairwise": "pairwise.complete.obs", "listwise": "complete.obs"}.items():
        if isinstance(value, str) and value and spelling.startswith(value):
            return rule
    raise InputError(f"corArgs['use']={value!r} is not available. Set missing= instead.")


@dataclass(frozen=True, eq=False)
class _Arguments(Options):
    method: str = choice("method", "pearson", "spearman", "kendall")
    use: str | None = option("use", None, _check_use)


class ProductMoment(Method):
    """R's cor and cov."""

    def __init__(self, data: Dataset, options: CorrelationOptions) -> None:
        super().__init__(data, options)
        given = options.cor_args or {}
        arguments = _Arguments.parse(given, f"corArgs with corMethod={options.cor_method!r}")
        implied = {"spearman": "spearman", "cov": "pearson"}.get(options.cor_method, arguments.method)
        if given.get("method", implied) != implied:
            raise InputError(
                f"corArgs['method']={arguments.method!r} conflicts with corMethod={options.cor_method!r}. "
                "Use corMethod='cor' with it."
            )
        if self.listwise and arguments.use == "pairwise":
            raise InputError("corArgs['use'] conflicts with missing='listwise'. Give only missing=.")
        self.listwise |= arguments.use == "listwise"
        self.kind = "covariance" if options.cor_method == "cov" else implied

    def __call__(self, samples: Samples) -> Association:
        correlations, covariances, counts = samples.moments()
        if self.kind == "spearman":
            for b, matrix in enumerate(correlations):
                span = samples.tally.span(b)
                pairwise_spearman(*samples.table.encoded, samples.tally.rows[span], samples.tally.weights[span], matrix)
        elif self.kind == "kendall":
            for b, matrix in enumerate(correlations):
                span = samples.tally.span(b)
                rows = np.repeat(samples.tally.rows[span], samples.tally.weights[span].astype(int))
                matrix[~np.isnan(matrix)] = (
                    pd.DataFrame(samples.table.values[rows]).corr("kendall").to_numpy()[~np.isnan(matrix)]
                )
        return Association(covariances if self.kind == "covariance" else correlations, counts)


class Nonparanormal(ProductMoment):
    def __call__(self, samples: Samples) -> Association:
        return super().__call__(samples.with_values(samples.normal_scores()))


METHODS: dict[str, type[Method]] = {
    "cor": ProductMoment,
    "cov": ProductMoment,
    "spearman": ProductMoment,
    "npn": Nonparanormal,
}
