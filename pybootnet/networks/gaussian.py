"""What the Gaussian estimators beyond EBICglasso share."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from pybootnet.correlation.options import CorrelationOptions
from pybootnet.errors import InputError
from pybootnet.options import choice, option


@dataclass(frozen=True, eq=False)
class GaussianOptions(CorrelationOptions):
    """The correlation options, less those that an estimator does not offer."""

    withheld: ClassVar[tuple[str, ...]] = ()
    synonyms: ClassVar[Mapping[str, str]] = {}
    """Other names that bootnet takes for an option."""

    @classmethod
    def fields_by_name(cls) -> dict[str, dataclasses.Field[Any]]:
        return {name: field for name, field in super().fields_by_name().items() if name not in cls.withheld}

    @classmethod
    def parse(cls, arguments: Mapping[str, Any], owner: str) -> Self:
        for synonym, name in cls.synonyms.items():
            if synonym in arguments and name in arguments:
                raise InputError(f"{synonym} and {name} are the same option. Give one of them.")
        return super().parse({cls.synonyms.get(name, name): value for name, value in arguments.items()}, owner)


@dataclass(frozen=True, eq=False)
class MantarOptions(GaussianOptions):
    """For the estimators that bootnet takes from the R package mantar."""

    cor_method: str = option(
        "corMethod", "cor_mantar", CorrelationOptions.fields_by_name()["corMethod"].metadata["check"]
    )


@dataclass(frozen=True, eq=False)
class ListwiseOptions(GaussianOptions):
    """For the estimators that use complete rows and choose their own correlations."""

    withheld: ClassVar[tuple[str, ...]] = ("corMethod", "corArgs", "sampleSize", "nonPositiveDefinite")
    missing: str = choice("missing", "listwise", "stop")
