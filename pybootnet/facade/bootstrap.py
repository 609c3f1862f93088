"""bootnet."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

from pybootnet.archive import PathLike
from pybootnet.data.dataset import as_dataset, check_labels
from pybootnet.errors import InputError, caution, check_count, check_flag, check_number, suggestion, tell
from pybootnet.facade.estimate import fit_network, report
from pybootnet.facade.parametric import manual_network
from pybootnet.facade.replication import Execution, replicate
from pybootnet.kernels.compiler import announce_compilation
from pybootnet.networks.catalog import CUSTOM, Recipe, estimator_type
from pybootnet.resampling.checkpoint import saved_seed
from pybootnet.resampling.plan import Plan
from pybootnet.resampling.stream import RStream
from pybootnet.results.bootstrap import Bootstrap
from pybootnet.results.network import Network
from pybootnet.statistics.catalog import STATISTICS, canonical_names
from pybootnet.statistics.communities import bridge_settings
from pybootnet.statistics.graph_stack import Settings

DEFAULT_BOOTS = 1000
USUAL_LEVELS = (0.001, 0.01, 0.05, 0.1)


def bootnet(
    data: Any = None,
    nBoots: int = DEFAULT_BOOTS,
    default: str | None = None,
    type: str = "nonparametric",
    *,
    nCores: int | None = None,
    statistics: str | Iterable[str] = ("edge", "strength"),
    seed: int | RStream | None = None,
    sample_kind: str = "Rejection",
    verbose: bool = True,
    checkpoint: PathLike | None = None,
    fun: Callable[..., Any] | None = None,
    labels: Iterable[Any] | None = None,
    alpha: float | None = None,
    caseMin: float = 0.05,
    caseMax: float = 0.75,
    caseN: int = 10,
    subCases: int | Iterable[int] | None = None,
    subNodes: int | Iterable[int] | None = None,
    propBoot: float = 1.0,
    replacement: bool = True,
    maxErrors: int = 10,
    model: str = "detect",
    graph: Any = None,
    intercepts: Any = None,
    responses: Any = None,
    weighted: bool | None = None,
    signed: bool | None = None,
    directed: bool | Mapping[str, bool] | None = None,
    includeDiagonal: bool = False,
    communities: Any = None,
    useCommunities: Any = "all",
    bridgeArgs: Mapping[str, Any] | None = None,
    computeCentrality: bool = True,
    memorysaver: bool = True,
    **options: Any,
) -> Bootstrap:
    """Bootstrap a network (Epskamp, Borsboom and Fried 2018), as R's `bootnet::bootnet` does.

    Parameters
    ----------
    data : Network, DataFrame or array
        A result of `estimateNetwork`, or raw data with `default` or `fun` and the estimator's options.
    nBoots : int
        The number of replicates. The jackknife always has one for each row.
    type : {"nonparametric", "parametric", "case", "node", "jackknife"}
        "person" is the same as "case".
    nCores : int, optional
        All cores by default, but one for your own `fun`. It never changes the result.
    statistics : str or list of str
        What the tables hold. Others can still be asked for later.
    seed : int, optional
        Draws the resamples of R's `set.seed(seed)` with `nCores = 1`. If absent, one is drawn and stored.
    sample_kind : {"Rejection", "Rounding"}
        "Rounding" replays analyses made before R 3.6.
    verbose : bool
        Print notes, and a progress bar on long runs.
    checkpoint : path, optional
        A file that holds the run as it goes. The same call then resumes from it, to the identical result.
    alpha : float, optional
        The exponent of strength, closeness and betweenness; 1 by default. It is not a significance level.
    caseMin, caseMax, caseN : float, float, int
        The least and the most to drop, as shares of the rows, and the number of levels from one to the other.
    subCases, subNodes : int or list of int, optional
        The numbers of rows or nodes to keep.
    propBoot, replacement : float, bool
        The share of the rows to draw, and whether with replacement. Intervals are not rescaled.
    maxErrors : int
        A failed replicate is redrawn at most this many times.
    model, graph, intercepts, responses
        The model that the parametric bootstrap simulates. Without data, give `graph` and `sampleSize` too.
    weighted, signed : bool, optional
        False drops the size, or the sign, of every edge from the statistics. By default they are the network's.
    includeDiagonal : bool
        List the self-loops of directed graphs in the tables.
    communities, useCommunities, bridgeArgs
        For bridge statistics: each node's community (a list, or a dict of node lists), the communities to
        use, and further arguments of `bridge`.
    computeCentrality : bool
        False leaves centralities out of the tables.
    memorysaver : bool
        Accepted for R's sake. Replicates always keep their graphs and diagnostics, and never their data.

    Examples
    --------
    >>> import pybootnet as pb
    >>> net = pb.estimateNetwork(pb.example_data(), default="EBICglasso", verbose=False)
    >>> boot = pb.bootnet(net, nBoots=200, seed=123, verbose=False)
    >>> len(boot.summary(statistics="edge"))
    66
    """
    resampling = {"type": type, "caseMin": caseMin, "caseMax": caseMax, "caseN": caseN, "subCases": subCases}
    resampling |= {"subNodes": subNodes, "propBoot": propBoot, "replacement": replacement}
    resampling |= {"maxErrors": maxErrors, "model": model}
    plan, total = Plan.parse(resampling, "bootnet()"), check_count("nBoots", nBoots)
    workers = None if nCores is None else check_count("nCores", nCores)
    names = _requested(statistics, check_flag("computeCentrality", computeCentrality))
    settings = Settings(
        check_number("alpha", 1 if alpha is None else alpha, 0),
        check_flag("includeDiagonal", includeDiagonal),
    )
    if alpha in USUAL_LEVELS:
        caution(f"In bootnet(), alpha={alpha} is the exponent of the centralities, not a significance level.")
    stream = RStream.of(saved_seed(checkpoint) if seed is None and checkpoint else seed, sample_kind)
    check_flag("memorysaver", memorysaver)
    if data is not None and any(part is not None for part in (graph, intercepts, responses)):
        raise InputError("graph, intercepts and responses describe a model in place of data. Give one or the other.")
    if plan.type != "parametric" and data is None:
        raise InputError("Give data, or a graph to simulate from with type='parametric'.")

    with announce_compilation(check_flag("verbose", verbose)):
        if isinstance(data, Network):
            _refuse_new_estimator(data, default, {"fun": fun, "directed": directed}, options)
            network = replace(data, labels=data.labels if labels is None else check_labels(labels, data.nNode))
        else:
            size = options.pop("sampleSize", None) if data is None else None
            recipe = Recipe.checked(default, options, fun, directed)
            _refuse_misplaced_options(recipe, alpha)
            if data is None:
                network = manual_network(graph, intercepts, responses, size, model, recipe, labels)
            else:
                network = fit_network(as_dataset(data), recipe, stream, labels)
            report(network, verbose)
        network.weighted = network.weighted if weighted is None else check_flag("weighted", weighted)
        network.signed = network.signed if signed is None else check_flag("signed", signed)
        if plan.type == "jackknife":
            if total not in (DEFAULT_BOOTS, network.nPerson):
                tell(verbose, f"The jackknife leaves out each row once, so nBoots is {network.nPerson}.")
            total = network.nPerson
        if set(names) == {"intercept"} and network.intercept_values is None:
            raise InputError("This network has no intercepts. Ask for other statistics.")
        bridge = bridge_settings(network.labels, names, communities, useCommunities, bridgeArgs)
        settings = replace(settings, bridge=bridge)
        return replicate(network, plan, names, settings, stream, total, Execution(workers, verbose, checkpoint))


def _requested(statistics: str | Iterable[str], centralities: bool) -> list[str]:
    names = canonical_names(statistics)
    if centralities:
        return names
    kept = [name for name, one in STATISTICS.items() if not one.is_centrality and {name, "all"} & set(names)]
    if not kept:
        raise InputError("computeCentrality=False leaves none of the statistics asked for. Leave it out.")
    return kept


def _own_arguments() -> list[str]:
    return list(inspect.signature(bootnet).parameters)[:-1]


def _estimator_options(default: str) -> list[str]:
    return [] if default == CUSTOM else list(estimator_type(default).options_type.fields_by_name())


def _refuse_new_estimator(network: Network, default: Any, others: dict[str, Any], options: dict[str, Any]) -> None:
    conflicts = [name for name, value in others.items() if value is not None and value != getattr(network, name, None)]
    if default is not None and Recipe.checked(default, {}, network.recipe.fun).default != network.default:
        conflicts.append("default")
    for name in options:
        if name not in _estimator_options(network.default):
            raise InputError(f"{name!r} is not an argument of bootnet(). {suggestion(name, _own_arguments())}")
    for name in (*conflicts, *options):
        raise InputError(f"{name} cannot change a network that is already estimated. Give it to estimateNetwork().")


def _refuse_misplaced_options(recipe: Recipe, alpha: float | None) -> None:
    known = _estimator_options(recipe.default)
    for name in recipe.arguments if recipe.fun is None else ():
        if name not in known:
            raise InputError(
                f"{name!r} is not an argument of bootnet() or of default={recipe.default!r}. "
                + suggestion(name, _own_arguments() + known)
            )
    if alpha is not None and "alpha" in known and recipe.arguments.get("threshold"):
        raise InputError(
            "In bootnet(), alpha is the exponent of the centralities, not the level of the threshold. "
            "Give the level to estimateNetwork(), and bootstrap its result."
        )
