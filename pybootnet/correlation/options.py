"""The options shared by every estimator that starts from a correlation matrix."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pybootnet.correlation.sample_size import RULES
from pybootnet.errors import InputError, check_choice, check_number
from pybootnet.options import Options, choice, flag, option


def _check_sample_size(name: str, value: Any) -> str | float:
    return check_choice(name, value, RULES) if isinstance(value, str) else check_number(name, value, 2)


def _check_mapping(name: str, value: Any) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise InputError(f"{name} must be a dict, such as {{'method': 'spearman'}}, not {value!r}.")
    return {str(key).replace(".", "_"): entry for key, entry in value.items()}


@dataclass(frozen=True, eq=False)
class CorrelationOptions(Options):
    cor_method: str = choice("corMethod", "cor", "cov", "spearman", "npn", "cor_auto", "cor_mantar")
    cor_args: dict[str, Any] | None = option("corArgs", None, _check_mapping)
    missing: str = choice("missing", "pairwise", "listwise", "fiml", "stackedMI", "stop")
    sample_size: str | float = option("sampleSize", "pairwise_average", _check_sample_size)
    transform: str = choice("transform", "none", "rank", "quantile")
    principal_direction: bool = flag("principalDirection")
    non_positive_definite: str = choice("nonPositiveDefinite", "stop", "continue")
