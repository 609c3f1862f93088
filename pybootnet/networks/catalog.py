"""The table of bootnet's default sets, and the recipe from which an estimator is built."""

import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from pybootnet.data.dataset import Dataset
from pybootnet.errors import InputError, check_choice, listing
from pybootnet.networks.custom import bind_function
from pybootnet.networks.estimator import Estimator

# Each is imported on first use.
ESTIMATORS = {
    "EBICglasso": "ebic_glasso:EbicGlasso",
    "pcor": "unregularised:PartialCorrelation",
    "cor": "unregularised:PlainCorrelation",
    "ggmModSelect": "model_search:ModelSearch",
    "huge": "huge:Huge",
    "ncvRegularize": "nonconvex:Nonconvex",
    "nodeRegresIC": "node_regression:NodeRegression",
    "adalasso": "adaptive_lasso:AdaptiveLasso",
    "relimp": "relative_importance:RelativeImportance",
    "TMFG": "filtered:Tmfg",
    "LoGo": "filtered:LoGo",
    "IsingFit": "ising_fit:IsingFit",
    "IsingSampler": "ising_sampler:IsingSampler",
    "piecewiseIsing": "piecewise_ising:PiecewiseIsing",
    "mgm": "mgm:Mgm",
    "graphicalVAR": "graphical_var:GraphicalVar",
    "SVAR_lavaan": "structural_var:StructuralVar",
}
ALIASES = {"glasso": "EBICglasso", "GGMncv": "ncvRegularize"}
CUSTOM = "none"


def canonical_default(default: str) -> str:
    """The name under which a default set is listed."""
    name = check_choice("default", default, [*ESTIMATORS, *ALIASES])
    return ALIASES.get(name, name)


def estimator_type(default: str) -> type[Estimator]:
    return pkgutil.resolve_name(f"{__package__}.{ESTIMATORS[canonical_default(default)]}")


@dataclass(frozen=True, eq=False)
class Recipe:
    """How a network is estimated, apart from its data: all that is needed to estimate it again."""

    default: str
    arguments: Mapping[str, Any] = field(default_factory=dict)
    fun: Callable[..., Any] | None = None
    directed: bool | Mapping[str, bool] | None = None

    @classmethod
    def checked(
        cls, default: str | None, arguments: Mapping[str, Any], fun: Any = None, directed: Any = None
    ) -> "Recipe":
        """The recipe that a user's arguments describe."""
        if default is None or default == CUSTOM:
            if fun is None:
                raise InputError(f"Say how to estimate the network: give default= ({listing(ESTIMATORS, 30)}) or fun=.")
            return cls(CUSTOM, dict(arguments), fun, directed)
        if fun is not None:
            raise InputError(f"default={default!r} conflicts with fun. Give one of them.")
        return cls(canonical_default(default), dict(arguments), None, directed)

    def bind(self, data: Dataset) -> Estimator:
        """Check the options and the data, and return an estimator ready to fit."""
        if self.fun is not None:
            return bind_function(data, self.fun, self.arguments, self.directed)
        if self.default == CUSTOM:
            raise InputError("The function that estimated this network is not at hand. Estimate it again with fun=.")
        kind = estimator_type(self.default)
        estimator = kind(data, kind.options_type.parse(self.arguments, f"default={self.default!r}"))
        own = dict(estimator.directed)
        declared = dict(self.directed) if isinstance(self.directed, Mapping) else dict.fromkeys(own, self.directed)
        if self.directed is not None and declared != own:
            raise InputError(f"directed={self.directed!r} conflicts with default={self.default!r}. Leave it out.")
        return estimator
