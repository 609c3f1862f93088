"""corMethod="cor_auto" and "cor_mantar": correlations by each column's kind, and model-based handling of gaps."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pybootnet.correlation.imputation import ImputationOptions, stacked_imputations
from pybootnet.correlation.methods import Association, Method, parse_arguments, spearman
from pybootnet.correlation.options import CorrelationOptions
from pybootnet.correlation.ordinal import OrdinalColumns, detect_ordinal
from pybootnet.correlation.roles import ordered_mask
from pybootnet.correlation.samples import Samples
from pybootnet.data.dataset import Dataset
from pybootnet.errors import InputError, check_choice
from pybootnet.kernels.expectation import normal_covariance
from pybootnet.kernels.latent import LAVAAN
from pybootnet.kernels.linalg import to_correlation
from pybootnet.options import Options, count, flag, option

NO_MAXIMUM = (
    "missing='fiml' found no estimate: some columns are answered together too rarely, or follow from the others. "
    "Leave out the columns with most gaps, or use missing='pairwise'."
)


class LatentMethod(Method):
    """Polychoric, polyserial or Pearson correlations, for the ordinal columns that a subclass names."""

    def __init__(
        self, data: Dataset, options: CorrelationOptions, missing: str, ordinal: np.ndarray, remedy: str
    ) -> None:
        super().__init__(missing)
        self.ordinal = OrdinalColumns(data, ordinal)
        if missing == "fiml" and ordinal.any() and np.isnan(data.values).any():
            raise InputError(
                f"missing='fiml' is for continuous columns, and {data.named(np.flatnonzero(ordinal))} count as "
                f"ordinal. Use missing='pairwise', or treat them as continuous: {remedy}."
            )
        self.cautions += self.ordinal.empty_cells(self.listwise)
        # Ranks and normal scores have no outliers.
        if options.transform == "none":
            self.cautions += self.ordinal.ignored_outliers(self.listwise)
        self.one_by_one = missing in ("fiml", "stackedMI")

    def __call__(self, samples: Samples) -> Association:
        ordinal = self.ordinal.mask[samples.nodes[0]]
        if ordinal.any():
            return Association(*samples.table.for_latent(ordinal).correlations(*samples.tally, LAVAAN))
        correlations, covariances, counts = samples.moments()
        if self.missing == "fiml" and samples.has_gaps and not np.isnan(correlations).any():
            covariance = normal_covariance(samples.table.values[samples.tally.rows], samples.tally.weights)
            if covariance is None:
                return Association(correlations, counts, NO_MAXIMUM)
            covariances = covariance[None]
        # With gaps, lavaan and mantar divide each pair's covariance by the deviations of the whole columns.
        scaled = to_correlation(covariances).clip(-1, 1)
        return Association(np.where(np.isnan(correlations), np.nan, scaled), counts)

    def coarsen(self, scores: np.ndarray, deviations: np.ndarray) -> np.ndarray:
        return self.ordinal.coarsen(scores, deviations)

    def remarks_on(self, matrix: np.ndarray) -> list[str]:
        return self.ordinal.extreme_pairs(matrix)

    def advice_on(self, nodes: np.ndarray) -> str:
        return self.ordinal.rare_categories(nodes)


def _missing_rule(options: CorrelationOptions, name: str, given: str | None) -> str:
    """The handling of gaps, which corArgs may also set."""
    if given is not None and options.missing not in ("pairwise", given):
        raise InputError(f"corArgs[{name!r}] conflicts with missing={options.missing!r}. Give only missing=.")
    return given or options.missing


@dataclass(frozen=True, eq=False)
class AutoArguments(Options):
    detect: bool = flag("detectOrdinal", True)
    most_levels: int = count("ordinalLevelMax", 7, 0)
    skeptic: bool = flag("npn_SKEPTIC")
    force_definite: bool = flag("forcePD")
    missing: str | None = option(
        "missing", None, lambda name, value: check_choice(name, value, ("pairwise", "listwise", "fiml"))
    )
    verbose: bool = flag("verbose", True)


class Auto(LatentMethod):
    """qgraph's cor_auto."""

    def __init__(self, data: Dataset, options: CorrelationOptions) -> None:
        self.arguments = arguments = parse_arguments(AutoArguments, options)
        ordinal = detect_ordinal(data, arguments.most_levels if arguments.detect else 0)
        # Ranks and normal scores are no longer categories.
        ordinal &= options.transform == "none"
        remedy = "set detectOrdinal=False (in corArgs for a network), and give categoricals as numbers"
        super().__init__(data, options, _missing_rule(options, "missing", arguments.missing), ordinal, remedy)
        self.force_definite = arguments.force_definite
        if arguments.skeptic and ordinal.any():
            names = data.named(np.flatnonzero(ordinal))
            raise InputError(
                f"npn_SKEPTIC is for continuous columns, and {names} count as ordinal. To use it, {remedy}."
            )
        if arguments.skeptic and self.missing == "fiml":
            raise InputError("npn_SKEPTIC uses ranks, so it conflicts with missing='fiml'. Use missing='pairwise'.")
        if ordinal.any() and arguments.verbose:
            self.remarks.append(f"Variables detected as ordinal: {data.named(np.flatnonzero(ordinal))}.")

    def __call__(self, samples: Samples) -> Association:
        if not self.arguments.skeptic:
            return super().__call__(samples)
        ranked = spearman(samples)
        return ranked._replace(matrices=2 * np.sin(np.pi / 6 * ranked.matrices))


def _check_handling(name: str, value: Any) -> str:
    rules = {"pairwise": "pairwise", "listwise": "listwise", "two-step-em": "fiml", "stacked-mi": "stackedMI"}
    return rules[check_choice(name, value, rules)]


@dataclass(frozen=True, eq=False)
class MantarArguments(ImputationOptions):
    ordered: Any = option("ordered", False)
    missing: str | None = option("missing_handling", None, _check_handling)


class Mantar(LatentMethod):
    """mantar's cor_calc."""

    def __init__(self, data: Dataset, options: CorrelationOptions) -> None:
        self.arguments = arguments = parse_arguments(MantarArguments, options)
        missing = _missing_rule(options, "missing_handling", arguments.missing)
        super().__init__(data, options, missing, ordered_mask(arguments.ordered, data), "leave ordered out")
        self.is_random = missing == "stackedMI" and bool(np.isnan(data.values).any())
        for name, default in ImputationOptions().arguments().items():
            if missing != "stackedMI" and arguments.arguments()[name] != default:
                raise InputError(f"{name} is a setting of the imputation. Add missing='stackedMI', or leave it out.")
        if arguments.imputation_method == "norm" and self.ordinal.mask.any():
            raise InputError("imp_method='norm' imputes values between the categories of ordered columns. Use 'pmm'.")

    def __call__(self, samples: Samples) -> Association:
        if not (self.is_random and samples.has_gaps):
            return super().__call__(samples)
        pairwise, _, counts = samples.moments()
        if np.isnan(pairwise).any():
            return Association(pairwise, counts)
        return Association(super().__call__(stacked_imputations(samples, self.arguments)).matrices, counts)
