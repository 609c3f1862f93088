"""A methods paragraph that says what was run, in the words of a paper."""

from collections.abc import Iterator, Sequence
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd

from pybootnet.data.recoding import two_valued
from pybootnet.plots.text import in_words
from pybootnet.report.analysis import Analysis

GGM = "a Gaussian graphical model"
# Each completes "We estimated ...". Braces take an option's value.
MODELS = {
    "EBICglasso": f"{GGM} with the graphical lasso (Friedman et al., 2008)",
    "pcor": "a network of unregularised partial correlations",
    "cor": "a network of marginal correlations",
    "ggmModSelect": f"an unregularised {GGM[2:]} by a search among edge sets",
    "huge": f"{GGM} with the graphical lasso as in huge (Zhao et al., 2015)",
    "ncvRegularize": f"{GGM} with the {{penalty}} penalty (Nehler & Schultze, 2025)",
    "nodeRegresIC": f"{GGM} by a stepwise regression for each node (Nehler & Schultze, 2026)",
    "adalasso": f"{GGM} by a cross-validated adaptive lasso for each node (Krämer et al., 2009)",
    "relimp": "a directed network of relative importance with the {type} metric (Grömping, 2006)",
    "TMFG": "a triangulated maximally filtered graph with graphType = {graphType} (Massara et al., 2016)",
    "LoGo": f"{GGM} on a triangulated maximally filtered graph (LoGo; Barfuss et al., 2016)",
    "IsingFit": "an Ising model by a logistic lasso for each node (van Borkulo et al., 2014)",
    "IsingSampler": "an unregularised Ising model (method {method})",
    "piecewiseIsing": "an Ising model piece by piece, to allow for selection on the sum score",
    "mgm": "a mixed graphical model by a lasso regression for each node (Haslbeck & Waldorp, 2020)",
    "graphicalVAR": "a graphical vector autoregression with lasso penalties (Abegaz & Wit, 2013; Wild et al., 2010)",
    "SVAR_lavaan": "a structural vector autoregression by a stepwise search",
}
# What an edge's weight is, where the model is not a Gaussian graphical one and its name does not say.
WEIGHTS = {
    "relimp": "the part of a node's explained variance that is due to another",
    "mgm": "averaged regression coefficients",
    "graphicalVAR": "partial correlations at one occasion, and partial directed correlations from one to the next",
    "SVAR_lavaan": "regression coefficients",
} | dict.fromkeys(("IsingFit", "IsingSampler", "piecewiseIsing"), "the interaction parameters of the Ising model")
CORRELATIONS = {
    "cor": "Pearson correlations",
    "cov": "covariances",
    "spearman": "Spearman correlations",
    "kendall": "Kendall correlations",
    "npn": "correlations of nonparanormal scores",
    "cor_auto": "polychoric, polyserial or Pearson correlations, as each pair of variables called for",
    "cor_mantar": "Pearson correlations, or polychoric and polyserial ones for any variables declared as ordered",
}
MISSING = {
    "pairwise": "pairwise deletion",
    "listwise": "listwise deletion",
    "fiml": "full-information maximum likelihood",
    "stackedMI": "stacked multiple imputation",
}
CRITERIA = {
    "bic": "the Bayesian information criterion",
    "bic2": "the sample-size adjusted Bayesian information criterion",
    "aic": "Akaike's information criterion",
    "aic.ll": "Akaike's information criterion",
    "aicc": "Akaike's corrected information criterion",
    "cv": "cross-validation",
    "ric": "the rotation information criterion",
    "stars": "the stability approach to regularisation selection",
}
SELECTED_BY_EBIC = ("EBICglasso", "IsingFit", "graphicalVAR")
JOINED_BY_RULE = ("IsingFit", "mgm", "nodeRegresIC")
SWITCHES = {
    "refit": "The selected edges were refitted without a penalty.",
    "npn": "The variables were first transformed to nonparanormal scores.",
    "principalDirection": "Variables were reversed where needed to load positively on the first principal component.",
}
DESCRIBED = ("corMethod", "missing", "transform", "criterion", "ic_type", *SWITCHES)


def methods_of(analysis: Analysis) -> str:
    return " ".join([*_estimation(analysis), *_data_handling(analysis), *_bootstraps(analysis)])


def in_series(words: Sequence[str]) -> str:
    return words[0] if len(words) == 1 else f"{', '.join(words[:-1])} and {words[-1]}"


def as_typed(value: Any) -> str:
    """An option's value for people to read."""
    if isinstance(value, pd.DataFrame | np.ndarray):
        return f"a table of {' x '.join(map(str, value.shape))}"
    if isinstance(value, list | tuple):
        return ",".join(map(as_typed, value))
    return f"{value:g}" if isinstance(value, float) else str(value)


def _estimation(analysis: Analysis) -> Iterator[str]:
    network, options = analysis.network, analysis.options
    model = MODELS.get(network.default, f"a network with the estimator {network.default}")
    origin = "simulated " * analysis.source.simulated
    sample = f"{network.nPerson} {origin}observations of {network.nNode} variables"
    yield f"From {sample}, we estimated {model.format_map(options)}."
    if weights := "partial correlations" if GGM[2:] in model else WEIGHTS.get(network.default):
        yield f"Edge weights are {weights}."
    described = set(DESCRIBED)
    criterion, gamma = _criterion(network.default, options)
    if criterion == "ebic":
        described.add("tuning")
        source = "Foygel & Drton, 2010" if GGM[2:] in model else "Chen & Chen, 2008"
        yield (
            f"The model was selected by the extended Bayesian information criterion ({source}) with "
            f"\N{GREEK SMALL LETTER GAMMA} = {gamma:g}."
        )
    elif criterion:
        yield f"The model was selected by {CRITERIA.get(criterion, criterion)}."
    if network.default in JOINED_BY_RULE:
        described.add("rule")
        yield f"The regressions of an edge's two nodes were combined by the {options['rule']} rule."
    yield from (sentence for name, sentence in SWITCHES.items() if options.get(name))
    if network.default in ("pcor", "cor") and (threshold := options["threshold"]):
        described |= {"threshold", "alpha"}
        yield _thresholding(threshold, options["alpha"])
    others = {name: value for name, value in network.arguments.items() if name not in described}
    if others := {name: value for name, value in others.items() if f"{{{name}}}" not in model}:
        yield f"We set {_settings(others)}."


def _criterion(default: str, options: dict[str, Any]) -> tuple[str, Any]:
    """What selected the model, if anything did, and the EBIC's gamma."""
    if default == "ncvRegularize":
        gamma = options["tuning"]
        if gamma is None:
            gamma = 0.5 if options["penalty"] == "glasso" else 0
        return options["ic_type"] or ("ebic" if gamma else "bic"), gamma
    return "ebic" if default in SELECTED_BY_EBIC else options.get("criterion", "").lower(), options.get("tuning")


def _settings(options: dict[str, Any]) -> str:
    return in_series([f"{name} = {as_typed(value)}" for name, value in options.items()])


def _thresholding(threshold: str | float, alpha: float) -> str:
    if not isinstance(threshold, str):
        return f"Edges weaker than {threshold:g} were removed."
    correction = "without correction" if threshold == "sig" else f"after the {threshold} correction"
    return f"Edges were kept if significant at {alpha:g} {correction} for multiple tests."


def _data_handling(analysis: Analysis) -> Iterator[str]:
    options, values = analysis.options, analysis.nodes.values
    if method := options.get("corMethod"):
        if method == "cor":
            method = (options.get("corArgs") or {}).get("method", method).replace("pearson", "cor")
        yield f"The input was a matrix of {CORRELATIONS.get(method, method)}."
    if options.get("transform", "none") != "none":
        yield f"The data were {options['transform']}-transformed."
    if "split" in options and (n_split := np.count_nonzero(~two_valued(values))):
        point = "the " * isinstance(options["split"], str) + as_typed(options["split"])
        yield f"The {n_split} variables with over two values were split at {point}."
    gaps = np.isnan(values)
    if not gaps.any():
        yield "No values were missing."
        return
    handling = MISSING.get(options.get("missing", ""), "the estimator's own rule")
    complete = np.count_nonzero(~gaps.any(axis=1))
    yield f"Missing values ({100 * gaps.mean():.2g}% of all; {complete} rows were complete) were handled by {handling}."


def _bootstraps(analysis: Analysis) -> Iterator[str]:
    edges, cases = analysis.edges, analysis.cases
    names = list(dict.fromkeys(name for graph in analysis.graphs for name in analysis.centralities_of(graph)))
    sources = {"Opsahl et al., 2010": ("strength", "closeness", "betweenness"), "Robinaugh et al., 2016": ("expected",)}
    cited = [source for source, kinds in sources.items() if any(kind in " ".join(names).lower() for kind in kinds)]
    citation = f" ({'; '.join(cited)})" if cited else ""
    yield f"We computed each node's {in_series([in_words(name).lower() for name in names])}{citation}."
    yield (
        f"The accuracy of edge weights was assessed by 95% percentile intervals from {edges.nBoots} nonparametric "
        "bootstrap samples, which also gave difference tests at the 5% level, not corrected for multiple tests "
        "(Epskamp et al., 2018)."
    )
    if cases is not None:
        dropped = 1 - cases.replicates.n_rows / analysis.network.nPerson
        yield (
            f"Stability was assessed by {cases.nBoots} case-drop bootstrap samples that dropped {dropped.min():.0%} to "
            f"{dropped.max():.0%} of the cases, and summarised by the correlation-stability (CS) coefficient."
        )
    for kind, result in {"nonparametric": edges, "case-drop": cases}.items():
        if result is not None and result.failed_draws:
            yield f"Of the {kind} samples, {len(result.failed_draws)} could not be fitted and were drawn again."
    if analysis.boot_options:
        yield f"For the bootstraps we set {_settings(analysis.boot_options)}."
    yield f"All analyses used pybootnet {version('pybootnet')} with the random seed {edges.seed}."
