"""What a corMethod provides, and the methods that rest on R's cor and cov."""

from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from pybootnet.correlation.options import CorrelationOptions
from pybootnet.correlation.samples import Samples
from pybootnet.data.dataset import Dataset
from pybootnet.errors import InputError
from pybootnet.kernels.ranks import pairwise_spearman
from pybootnet.options import Options, choice, option

Arguments = TypeVar("Arguments", bound=Options)


class Association(NamedTuple):
    matrices: np.ndarray
    """(samples, p, p): correlations or covariances, NaN where one does not exist."""
    pair_counts: np.ndarray
    failure: str | None = None
    """Why a method that works one sample at a time found no estimate."""


class Method:
    """A measure of association, settled on the original data. The samples of one call have the same columns."""

    one_by_one = False
    """Whether each call must get a single sample."""
    is_random = False
    """Whether a sample needs a seed."""
    force_definite = False

    def __init__(self, missing: str) -> None:
        self.missing = missing
        self.cautions: list[str] = []
        self.remarks: list[str] = []

    @property
    def listwise(self) -> bool:
        return self.missing == "listwise"

    def scores(self, samples: Samples) -> Samples:
        """What is correlated, worked out before any row is deleted."""
        return samples

    def __call__(self, samples: Samples) -> Association:
        raise NotImplementedError

    def coarsen(self, scores: np.ndarray, deviations: np.ndarray) -> np.ndarray:
        """Give simulated normal scores, which have these standard deviations, the form of the original data."""
        return scores

    def remarks_on(self, matrix: np.ndarray) -> list[str]:
        """Notes on the matrix of the original data."""
        return []

    def advice_on(self, nodes: np.ndarray) -> str:
        """What to add to the message that the matrix of these columns is not positive definite."""
        return ""


def parse_arguments(kind: type[Arguments], options: CorrelationOptions) -> Arguments:
    """Check corArgs."""
    return kind.parse(options.cor_args or {}, f"corArgs with corMethod={options.cor_method!r}")


def pearson(samples: Samples) -> Association:
    correlations, _, counts = samples.moments()
    return Association(correlations, counts)


def covariance(samples: Samples) -> Association:
    return Association(*samples.moments()[1:])


def spearman(samples: Samples) -> Association:
    result, tally = pearson(samples), samples.tally
    for b, matrix in enumerate(result.matrices):
        pairwise_spearman(*samples.table.encoded, tally.rows[tally.span(b)], tally.weights[tally.span(b)], matrix)
    return result


def kendall(samples: Samples) -> Association:
    """Tau-b, which exists wherever Pearson's correlation does."""
    result = pearson(samples)
    for b, matrix in enumerate(result.matrices):
        tau = pd.DataFrame(samples.expanded(b)).corr("kendall", min_periods=2)
        np.copyto(matrix, tau, where=~np.isnan(matrix))
    return result


MEASURES = {"pearson": pearson, "spearman": spearman, "kendall": kendall}


def _check_use(name: str, value: Any) -> str:
    for rule, spelling in {"pairwise": "pairwise.complete.obs", "listwise": "complete.obs"}.items():
        if isinstance(value, str) and value and spelling.startswith(value):
            return rule
    raise InputError(f"corArgs['use']={value!r} is not available. Set missing= instead.")


@dataclass(frozen=True, eq=False)
class _Arguments(Options):
    method: str = choice("method", *MEASURES)
    use: str | None = option("use", None, _check_use)


class ProductMoment(Method):
    """R's cor and cov."""

    def __init__(self, data: Dataset, options: CorrelationOptions) -> None:
        arguments = parse_arguments(_Arguments, options)
        implied = {"spearman": "spearman", "cov": "pearson"}.get(options.cor_method, arguments.method)
        if (options.cor_args or {}).get("method", implied) != implied:
            raise InputError(
                f"corArgs['method']={arguments.method!r} conflicts with corMethod={options.cor_method!r}. "
                "Use corMethod='cor' with it."
            )
        if options.missing == "listwise" and arguments.use == "pairwise":
            raise InputError("corArgs['use'] conflicts with missing='listwise'. Give only missing=.")
        super().__init__(arguments.use or options.missing)
        self.measure = covariance if options.cor_method == "cov" else MEASURES[implied]

    def __call__(self, samples: Samples) -> Association:
        return self.measure(samples)


class Nonparanormal(ProductMoment):
    """The correlations of normal scores, as after huge's huge.npn."""

    one_by_one = True

    def scores(self, samples: Samples) -> Samples:
        return samples.with_values(samples.normal_scores())
