"""default="nodeRegresIC": each node's neighbours by stepwise regression with an information criterion."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from pybootnet.correlation.correlator import Correlations
from pybootnet.data.dataset import Dataset
from pybootnet.errors import InputError, check_choice, check_number
from pybootnet.kernels.stepwise_regression import stepwise_coefficients
from pybootnet.networks.estimator import ONLY_GRAPH, Fits
from pybootnet.networks.from_correlations import CorrelationEstimator
from pybootnet.networks.gaussian import MantarOptions
from pybootnet.options import choice, option
from pybootnet.resampling.batch import Batch


def _check_rule(name: str, value: Any) -> str:
    return check_choice(name, value, ("AND", "OR", "and", "or")).upper()


def _check_sizes(name: str, value: Any) -> tuple[float, ...]:
    return tuple(check_number(name, size, 2) for size in np.ravel(value).tolist())


@dataclass(frozen=True, eq=False)
class NodeRegressionOptions(MantarOptions):
    withheld: ClassVar[tuple[str, ...]] = ("sampleSize",)
    synonyms: ClassVar[Mapping[str, str]] = {
        "pcor_merge_rule": "rule",
        "n_calc": "regressionSampleSize",
        "ic_type": "criterion",
    }
    rule: str = option("rule", "AND", _check_rule)
    size_rule: str = choice("regressionSampleSize", "individual", "average", "max", "total")
    criterion: str = choice("criterion", "bic", "aic", "aicc")
    sizes: tuple[float, ...] | None = option("ns", None, _check_sizes)

    def __post_init__(self) -> None:
        if self.size_rule != "individual" and self.sizes is not None:
            raise InputError("ns and regressionSampleSize both set the sample sizes. Give one of them.")


def _charges(criterion: str, n: np.ndarray) -> np.ndarray:
    """What each regression pays for 0 to p - 1 predictors, as (samples, p, p)."""
    n, parameters = n[..., None], np.arange(1.0, n.shape[-1] + 1)
    if criterion == "bic":
        return np.log(n) * parameters
    # The AICc (Hurvich and Tsai 1989) is infinite once no degree of freedom is left.
    with np.errstate(divide="ignore"):
        return 2 * parameters * (n / np.maximum(n - parameters - 1, 0) if criterion == "aicc" else np.ones_like(n))


def _merged(betas: np.ndarray, rule: str) -> np.ndarray:
    """The geometric mean of a pair's two coefficients, or 0 if their signs differ. Under OR, one may stand for both."""
    if rule == "OR":
        betas = np.where(betas == 0, betas.swapaxes(1, 2), betas)
    products = betas * betas.swapaxes(1, 2)
    return np.where(products > 0, np.sign(betas) * np.sqrt(np.clip(products, 0, 1)), 0)


class NodeRegression(CorrelationEstimator):
    options_type = NodeRegressionOptions
    selects_edges = True

    def __init__(self, data: Dataset, options: NodeRegressionOptions) -> None:
        super().__init__(data, options)
        p = len(self.nodes.columns)
        if options.sizes is not None and len(options.sizes) not in (1, p):
            raise InputError(f"ns has {len(options.sizes)} values for {p} nodes. Give one, or one for each.")
        if options.size_rule != "individual" and self.correlator.method.listwise:
            raise InputError(
                "regressionSampleSize conflicts with listwise deletion, which counts the complete rows. Leave it out."
            )

    def fit_correlations(self, correlations: Correlations, batch: Batch) -> Fits:
        n = self._sample_sizes(correlations, batch)
        betas = stepwise_coefficients(correlations.matrices, n, _charges(self.options.criterion, n))
        details = {"betas": betas[0], "ns": n[0]} if batch.is_original else {}
        return Fits({ONLY_GRAPH: _merged(betas, self.options.rule)}, details=details)

    def _sample_sizes(self, correlations: Correlations, batch: Batch) -> np.ndarray:
        """The n of each node's regression. Given sizes are those of the data, and shrink with the rows drawn."""
        shape, rule = batch.nodes.shape, self.options.size_rule
        if self.options.sizes is not None:
            given = np.resize(self.options.sizes, len(self.nodes.columns))[batch.nodes]
            n = given * batch.sizes[:, None] / self.data.n_rows
        elif self.correlator.method.listwise:
            n = correlations.n[:, None]
        else:
            n = np.repeat(batch.sizes[:, None].astype(float), shape[1], axis=1)
            gaps = np.isnan(batch.values)
            for j in np.flatnonzero(gaps.any(axis=0)) if rule != "total" else ():
                n[:, j] -= batch.tally.per_sample(gaps[:, j])
            if rule in ("average", "max"):
                n = (n.mean(axis=1) if rule == "average" else n.max(axis=1))[:, None]
        return np.maximum(np.broadcast_to(n, shape), 2)
