"""Known reasons why a result of R's bootnet differs from its rerun."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from pybootnet.auditing.reading import Saved
from pybootnet.data.dataset import Dataset
from pybootnet.networks.catalog import estimator_type
from pybootnet.results.bootstrap import Bootstrap
from pybootnet.results.network import Network

ONCE_COR_AUTO = ("EBICglasso", "pcor", "cor", "ggmModSelect", "TMFG", "LoGo")
COMMON_SETTINGS: dict[str, tuple[Any, ...]] = {
    "corMethod": ("cor", "cor_auto", "spearman", "npn"),
    "tuning": (0.0, 0.25, 0.5, 1.0),
    "missing": ("pairwise", "listwise"),
    "threshold": (True, False),
    "rule": ("AND", "OR"),
}


@dataclass(frozen=True, eq=False)
class Cause:
    """An explanation. With other `arguments` or `values` for the data, a rerun can put it to the test."""

    text: str
    arguments: Mapping[str, Any] = field(default_factory=dict)
    values: np.ndarray | None = None

    @property
    def is_testable(self) -> bool:
        return bool(self.arguments) or self.values is not None

    def data(self, original: Dataset) -> Dataset:
        return original if self.values is None else replace(original, values=self.values)


def option_names(network: Network) -> list[str]:
    return list(estimator_type(network.default).options_type.fields_by_name())


def earlier_defaults(network: Network, arguments: Mapping[str, Any], data: Dataset) -> Iterator[Cause]:
    """What earlier versions of bootnet did with the same call. R stores neither its version nor the defaults."""
    methods, sizes = [Cause("")], [Cause("")]
    if network.default in ONCE_COR_AUTO and "corMethod" not in arguments:
        text = "Before bootnet 1.4, the default was corMethod='cor_auto', not Pearson's correlation."
        methods.append(Cause(text, {"corMethod": "cor_auto"}))
    if network.default == "mgm" and "tuning" not in arguments:
        methods.append(Cause("Before bootnet 1.4.7, mgm's default tuning was 0.5, not 0.25.", {"tuning": 0.5}))
    rule = arguments.get("sampleSize", "pairwise_average")
    if "sampleSize" in option_names(network) and np.isnan(data.values).any() and isinstance(rule, str):
        if rule in ("pairwise_average", "pairwise_minimum", "pairwise_maximum"):
            text = f"Before bootnet 1.6, the pairwise sample size was what is now sampleSize='{rule}_v1.5'."
            sizes.append(Cause(text, {"sampleSize": f"{rule}_v1.5"}))
        if rule == "maximum" or "sampleSize" not in arguments:
            text = "Earlier versions of bootnet took all rows as the sample size, whatever their gaps."
            sizes.append(Cause(text, {"sampleSize": data.n_rows}))
    for method, size in list(product(methods, sizes))[1:]:
        yield Cause(f"{method.text} {size.text}".strip(), {**method.arguments, **size.arguments})


def other_settings(network: Network, arguments: Mapping[str, Any]) -> Iterator[Cause]:
    """Common choices that the result does not state."""
    fields = estimator_type(network.default).options_type.fields_by_name()
    for name in (name for name in COMMON_SETTINGS if name in fields):
        for value in COMMON_SETTINGS[name]:
            if not np.array_equal(value, arguments.get(name, fields[name].default)):
                yield Cause(f"It was estimated with {name}={value!r}, which its arguments do not say.", {name: value})


def faults_in_estimation(network: Network, arguments: Mapping[str, Any], data: Dataset) -> Iterator[Cause]:
    """The faults of R that this estimator and these data trigger."""
    yield from _faults_in_correlations(network, arguments, data)
    default, threshold = network.default, arguments.get("threshold", False)
    codings = [frozenset(column[~np.isnan(column)].tolist()) for column in data.values.T]
    if default == "EBICglasso" and type(threshold) in (int, float) and threshold:
        text = f"R takes threshold={threshold:g} to mean TRUE, and removes edges by a rule of its own."
        yield Cause(text, {"threshold": True})
    if default == "relimp" and not np.array_equal(arguments.get("type", "lmg"), "lmg"):
        yield Cause(f"R ignores type={arguments['type']!r}, and always computes 'lmg'.", {"type": "lmg"})
    recoded = [j for j, coding in enumerate(codings) if len(coding) == 2 and coding != {0, 1}]
    if default == "mgm" and recoded:
        names = data.named(recoded)
        yield Cause(f"R's mgm loses the signs of two-valued nodes not coded 0/1, or takes them as Gaussian: {names}.")
    if "Ising" in default and len(set(codings)) > 1 and any(len(coding) == 2 for coding in codings):
        yield Cause("If the columns are not all coded alike, R splits every one at its median, even a binary one.")
    if network.intercept_values is not None and np.isinf(network.intercept_values).any():
        yield Cause("R gives the wrong sign to the infinite threshold of an item that hardly varies.")
    if np.size(arguments.get("lags", 1)) > 1:
        yield Cause("With several lags, R fills every lag with the values of lag 1.")
    if default == "nodeRegresIC" and (arguments.get("rule") == "OR" or arguments.get("criterion") == "aicc"):
        yield Cause("In nodeRegresIC, R takes another pair's coefficient for rule='OR', and miscounts for 'aicc'.")


def _faults_in_correlations(network: Network, arguments: Mapping[str, Any], data: Dataset) -> Iterator[Cause]:
    method, gaps = str(arguments.get("corMethod")), np.isnan(data.values)
    if method == "npn" and gaps.any():
        highest = np.where(gaps, np.nanmax(data.values) + gaps.cumsum(axis=0), data.values)
        pairs = ((~gaps).T.astype(float) @ ~gaps)[np.triu_indices(len(data.columns), 1)]
        size = np.count_nonzero(~gaps.any(axis=1)) if arguments.get("missing") == "listwise" else pairs.mean()
        sized = {"sampleSize": float(size)} if "sampleSize" in option_names(network) else {}
        text = (
            "With corMethod='npn', R ranks missing values above all observed ones, so gaps become the highest scores. "
            f"These data have {gaps.sum()} gaps, in {data.named(np.flatnonzero(gaps.any(axis=0)))}."
        )
        yield Cause(text, {"missing": "pairwise", **sized}, highest)
    if method in ("cor_auto", "None") and network.default in ONCE_COR_AUTO:
        levels = pd.DataFrame(data.values).nunique().to_numpy()
        flipped = (levels == 7) & gaps.any(axis=0) & [column.categories is None for column in data.columns]
        if flipped.any():
            text = (
                "R's cor_auto (the default before bootnet 1.4) counts a gap as an eighth category, and so takes these "
                f"seven-point items as continuous: {data.named(np.flatnonzero(flipped))}."
            )
            # Values that are not whole count as continuous.
            yield Cause(text, {"corMethod": "cor_auto"}, data.values + 0.5 * flipped)


def faults_in_resampling(saved: Saved, arguments: Mapping[str, Any], data: Dataset) -> Iterator[str]:
    """The faults of R that this bootstrap triggers."""
    boot, gaps = saved.result, np.isnan(data.values).any()
    if not isinstance(boot, Bootstrap):
        return
    is_latent = str(arguments.get("corMethod")) == "cor_auto"
    if boot.type == "parametric" and (gaps or is_latent):
        yield "R's parametric bootstrap simulates complete, continuous data, which understates the spread of these."
    elif is_latent and pd.DataFrame(data.values).nunique().between(8 - gaps, 12).any():
        yield "R's cor_auto decides in each resample whether an item is ordinal, and some items are near its limit."
    if arguments.get("principalDirection") is True:
        yield "With principalDirection, R chooses the signs afresh in each replicate, so weak items flip."
    if boot.nBoots > 1 and all(np.ptp(graphs, axis=0).max() < 1e-3 for graphs in boot.replicates.graphs.values()):
        yield "All replicates are alike, as they are when R is given replacement=FALSE without a lower propBoot."
    if boot.settings.alpha != 1 and {"betweenness", "distance"} & set(boot.statistics):
        yield f"R ignores alpha={boot.settings.alpha:g} in betweenness and distances."
    if saved.tables and not set(saved.tables["bootTable"]["node1"].astype(str)) <= set(saved.sample.labels):
        yield "Given labels=, R's bootnet renames only the replicates, and its summaries then match none to the sample."


def misleading_output(result: Network | Bootstrap) -> Iterator[str]:
    """Where R prints something wrong from a result that is itself right."""
    sample = result.sample if isinstance(result, Bootstrap) else result
    if len(set(sample.labels)) < sample.nNode:
        yield "Some nodes share a label, so R's summaries pool different edges."
    if not isinstance(result, Bootstrap):
        return
    if result.type == "jackknife":
        yield "R's summary of a jackknife shows a bias-corrected value as the estimate, and too wide an interval."
    if result.plan.drops and len(sample.weights) > 1:
        yield "R's corStability matches edges across the graphs, so the CS-coefficients that it printed are wrong."
    if result.settings.alpha != 1:
        yield f"The centralities use the exponent alpha={result.settings.alpha:g}. It is not a significance level."
