"""NCT."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pybootnet.data.dataset import Dataset
from pybootnet.errors import InputError, caution, check_choice, check_count, check_flag, check_number, listing
from pybootnet.facade import two_groups
from pybootnet.facade.estimate import fit_network
from pybootnet.facade.replication import estimator_of
from pybootnet.facade.two_groups import Group
from pybootnet.kernels.compiler import announce_compilation
from pybootnet.kernels.multiplicity import METHODS
from pybootnet.networks.catalog import CUSTOM, Recipe
from pybootnet.networks.replicates import chunk_size
from pybootnet.options import as_list
from pybootnet.resampling.runner import run, single_threaded_blas
from pybootnet.resampling.stream import RStream
from pybootnet.results.comparison import Comparison
from pybootnet.results.network import Network
from pybootnet.results.weights import unsigned_edges
from pybootnet.statistics.catalog import canonical_names, for_graph
from pybootnet.statistics.communities import bridge_settings, is_all, is_bridge, node_position
from pybootnet.statistics.graph_stack import Settings
from pybootnet.statistics.permutation import CENTRALITIES, Contrast, Splitter, all_edges, rarest_counts

USUAL_CENTRALITIES = ("strength", "expectedInfluence")
ALL_CENTRALITIES = (
    *("closeness", "betweenness", *USUAL_CENTRALITIES),
    *("bridgeStrength", "bridgeCloseness", "bridgeBetweenness", "bridgeExpectedInfluence"),
)
# A refitted network that is further than this from the one given differs by more than a solver's tolerance.
SAME_NETWORK = 1e-3


def NCT(
    data1: Any,
    data2: Any,
    gamma: float | None = None,
    it: int = 100,
    binary_data: bool | None = None,
    paired: bool = False,
    *,
    weighted: bool = True,
    AND: bool | None = None,
    abs: bool = True,
    test_edges: bool = False,
    edges: Any = "all",
    progressbar: bool = True,
    make_positive_definite: bool | None = None,
    p_adjust_methods: str = "none",
    test_centrality: bool = False,
    centrality: str | Iterable[str] | None = None,
    nodes: Any = "all",
    communities: Any = None,
    useCommunities: Any = "all",
    estimator: Callable[..., Any] | None = None,
    estimatorArgs: Mapping[str, Any] | None = None,
    verbose: bool = True,
    seed: int | RStream | None = None,
    sample_kind: str = "Rejection",
    nCores: int | None = None,
    maxErrors: int = 100,
) -> Comparison:
    """The network comparison test (van Borkulo et al. 2023), as R's `NetworkComparisonTest::NCT` does it.

    Parameters
    ----------
    data1, data2 : Network, DataFrame or array
        Two results of `estimateNetwork`, made in the same way, or complete raw data. Nodes are matched by name.
    gamma, binary_data, AND, make_positive_definite
        For raw data: the EBIC's hyperparameter (0.5, or 0.25 for binary data), IsingFit in place of EBICglasso,
        its rule (AND by default), and whether to repair an indefinite correlation matrix (yes by default).
    it : int
        The number of permutations. The smallest possible p-value is 1 / (it + 1).
    paired : bool
        The rows are the same people in the same order, and only swap within a person.
    weighted, abs : bool
        False counts every edge as 1; False compares global expected influence in place of global strength.
    test_edges, edges : bool, "all" or list of pairs
        Test single edges. Nodes are labels, or numbers from 1.
    test_centrality, centrality, nodes : bool, str or list of str, "all" or list
        Test centralities, by default strength and expectedInfluence.
    communities, useCommunities
        For bridge centralities, as in `bridge`.
    p_adjust_methods : {"none", "bonferroni", "holm", "hochberg", "hommel", "BH", "fdr", "BY"}
        Applies to the edges as one family, and to the centralities as another.
    estimator, estimatorArgs : callable, dict
        Your own function of raw data, like `fun` in `estimateNetwork`, and its arguments.
    progressbar, verbose : bool
        A long run shows a bar unless one of them is False.
    seed, sample_kind, nCores
        As in `bootnet`: a seed gives the permutations of R's `set.seed(seed)`, with any number of cores.
    maxErrors : int
        A permutation that cannot be fitted is redrawn at most this many times.

    Examples
    --------
    >>> import pybootnet as pb
    >>> data = pb.example_data()
    >>> halves = [pb.estimateNetwork(half, default="pcor", verbose=False) for half in (data[:300], data[300:])]
    >>> pb.NCT(*halves, it=200, test_edges=True, seed=1).einv_pvals.shape
    (66, 4)
    """
    total, stream = check_count("it", it), RStream.of(seed, sample_kind)
    workers, max_errors = (
        None if nCores is None else check_count("nCores", nCores),
        check_count("maxErrors", maxErrors, 0),
    )
    adjustment = check_choice("p_adjust_methods", p_adjust_methods, METHODS)
    shows_bar = check_flag("progressbar", progressbar) & check_flag("verbose", verbose)
    _refuse_idle("test_edges", test_edges, edges=not is_all(edges))
    _refuse_idle(
        "test_centrality", test_centrality,
        centrality=centrality is not None, nodes=not is_all(nodes), communities=communities is not None,
    )  # fmt: skip
    if adjustment != "none" and not (test_edges or test_centrality):
        raise InputError("p_adjust_methods has no effect on the global tests. Set test_edges or test_centrality too.")
    for_raw_data: dict[str, Any] = {"gamma": gamma, "binary_data": binary_data, "AND": AND}
    for_raw_data |= {"make_positive_definite": make_positive_definite, "estimator": estimator}
    recipe = _recipe(data1, data2, for_raw_data | {"estimatorArgs": estimatorArgs})

    with announce_compilation(verbose):
        groups = Group.of("data1", data1, recipe), Group.of("data2", data2, recipe)
        order, labels = two_groups.alignment(*groups), groups[0].labels
        _check_groups(groups, recipe, check_flag("paired", paired))
        names = _centrality_names(centrality, communities is not None) if test_centrality else []
        bridge = bridge_settings(labels, names, communities, useCommunities, None)
        chosen_edges, chosen_nodes = _edges(edges, labels), _nodes(nodes, labels)
        data = two_groups.pooled(groups[0].data, groups[1].data.select(order))
        highs = _highs(data) if binary_data else None
        # What an estimator settles once, such as a column's kind, must not depend on the grouping.
        together = fit_network(data, recipe, RStream(0))
        method, settings = estimator_of(together), Settings(bridge=bridge, unsigned=unsigned_edges(together))
        names = [one for name in names for one in for_graph([name], any(method.directed.values()), False, settings)]
        contrast = Contrast(
            method, settings, check_flag("weighted", weighted), check_flag("abs", abs),
            (chosen_edges or all_edges(method)) if test_edges else None,
            list(dict.fromkeys(names)), chosen_nodes, highs,
        )  # fmt: skip
        splitter = Splitter(method, groups[0].data.n_rows, paired, stream)
        with single_threaded_blas():
            graphs, failures = contrast.fit([splitter.observed()])
        for b, cause in failures.items():
            raise InputError(f"In {groups[b].name}: {cause}")
        done = run(
            splitter, contrast, total,
            chunk_size=max(1, chunk_size(method) // 2), workers=workers or method.default_workers,
            max_errors=max_errors, progress="Permuting" if shows_bar else None,
        )  # fmt: skip
    nw1, nw2 = (pd.DataFrame(weights, labels, labels) for weights in graphs.weights)
    pairs = [(labels[i], labels[j]) for i, j in zip(*(contrast.edges or ()), strict=True)]
    result = Comparison(
        nw1, nw2, contrast.global_strength(graphs), contrast.differences(graphs), done.arrays,
        pairs, test_edges and chosen_edges is None, contrast.directed,
        [labels[j] for j in chosen_nodes], list(contrast.centralities),
        paired, contrast.absolute, adjustment, stream.seed, done.failures,
    )  # fmt: skip
    result.cautions = _cautions(result) + (_changed_networks(result, groups, order) if weighted else [])
    result.cautions += together.cautions if any(group.network is None for group in groups) else []
    for message in result.cautions:
        caution(message)
    return result


def _refuse_idle(switch: str, value: Any, **given: bool) -> None:
    if not check_flag(switch, value) and (idle := [name for name, is_given in given.items() if is_given]):
        raise InputError(f"{idle[0]} has no effect without {switch}=True. Set it, or leave {idle[0]} out.")


def _recipe(data1: Any, data2: Any, arguments: dict[str, Any]) -> Recipe:
    """How every network is estimated. `arguments` are those that apply only to raw data."""
    given = {name: value for name, value in arguments.items() if value is not None}
    if networks := [data for data in (data1, data2) if isinstance(data, Network)]:
        _allow_only(given, (), "networks that are already estimated")
        two_groups.require_one_method(networks[0], networks[-1])
        return networks[0].recipe
    if "estimator" in given:
        _allow_only(given, ("estimator", "estimatorArgs"), "your own estimator")
        if not isinstance(options := given.get("estimatorArgs", {}), Mapping):
            raise InputError(f"estimatorArgs must be a dict, not {options!r}.")
        return Recipe.checked(CUSTOM, options, given["estimator"])
    binary = check_flag("binary_data", given.pop("binary_data", False))
    options = {"tuning": check_number("gamma", given.pop("gamma", 0.25 if binary else 0.5), 0)}
    if binary:
        _allow_only(given, ("AND",), "binary_data=True")
        return Recipe("IsingFit", options | {"rule": "AND" if check_flag("AND", given.get("AND", True)) else "OR"})
    _allow_only(given, ("make_positive_definite",), "the default estimator of continuous data")
    repair = check_flag("make_positive_definite", given.get("make_positive_definite", True))
    return Recipe("EBICglasso", options | {"nonPositiveDefinite": "continue" if repair else "stop"})


def _allow_only(given: Iterable[str], allowed: Sequence[str], situation: str) -> None:
    if idle := [name for name in given if name not in allowed]:
        raise InputError(f"{idle[0]} has no effect with {situation}. Leave it out.")


def _check_groups(groups: Sequence[Group], recipe: Recipe, paired: bool) -> None:
    chose_method = recipe.fun is not None or any(group.network is not None for group in groups)
    for group in groups:
        two_groups.require_exchangeable_rows(group)
        if not chose_method and (gaps := np.flatnonzero(np.isnan(group.data.values).any(axis=0))).size:
            raise InputError(
                f"In {group.name}: missing values in {group.data.named(gaps)}. Estimate both networks with "
                "estimateNetwork(), whose missing= says how to treat them, and compare those."
            )
    first, second = (group.data.n_rows for group in groups)
    if paired and first != second:
        raise InputError(f"paired=True needs the same people in both groups, but they have {first} and {second} rows.")


def _highs(data: Dataset) -> np.ndarray:
    highs = data.values == data.values.max(axis=0)
    if (others := np.flatnonzero(~(highs | (data.values == data.values.min(axis=0))).all(axis=0))).size:
        raise InputError(f"binary_data=True, but {data.named(others)} has over two values. Recode it with binarize().")
    if (rare := np.flatnonzero(rarest_counts(highs) < 4)).size:
        raise InputError(f"{data.named(rare)} has one answer under 4 times, and each group needs 2. Leave it out.")
    return highs


def _centrality_names(centrality: str | Iterable[str] | None, has_communities: bool) -> list[str]:
    names = canonical_names(USUAL_CENTRALITIES if centrality is None else centrality, "centrality")
    if "all" in names:
        return [name for name in ALL_CENTRALITIES if has_communities or not is_bridge(name)]
    return [check_choice("centrality", name, CENTRALITIES) for name in names]


def _nodes(nodes: Any, labels: Sequence[str]) -> list[int]:
    positions = [node_position(node, labels, "nodes") for node in (labels if is_all(nodes) else as_list(nodes))]
    if not positions:
        raise InputError("nodes is empty. Name at least one, or leave it out.")
    return list(dict.fromkeys(positions))


def _edges(edges: Any, labels: Sequence[str]) -> tuple[np.ndarray, np.ndarray] | None:
    if is_all(edges):
        return None
    pairs = [[node_position(node, labels, "edges") for node in as_list(edge)] for edge in as_list(edges)]
    if not pairs or any(len(pair) != 2 or pair[0] == pair[1] for pair in pairs):
        raise InputError(f"edges must be 'all' or a list of pairs of different nodes, such as [(1, 2)], not {edges!r}.")
    tails, heads = np.array(pairs).T
    return tails, heads


def _cautions(result: Comparison) -> list[str]:
    messages = []
    if result.failed_draws:
        messages.append(
            f"{len(result.failed_draws)} permutations failed and were redrawn, so the test holds among those that "
            f"can be fitted. The first cause: {result.failed_draws[0].cause}"
        )
    if result.centralities:
        values = np.vstack([result.observed["centrality"], result.permuted["centrality"]])
        values = values.reshape(len(values), len(result.centralities), -1)
        partly = np.isnan(values).any(axis=0) & ~np.isnan(values).all(axis=0)
        if partly.any():
            messages.append(
                f"{listing(np.array(result.centralities)[partly.any(axis=1)])} is not defined for a node that is cut "
                "off. Such permutations are left out of its test, and p is NaN if an observed network is one."
            )
    return messages


def _changed_networks(result: Comparison, groups: Sequence[Group], order: list[int]) -> list[str]:
    messages = []
    for group, tested, nodes in zip(groups, (result.nw1, result.nw2), (range(len(order)), order), strict=True):
        for given in group.network.weights.values() if group.network else ():
            if (change := np.abs(tested.to_numpy() - given[np.ix_(nodes, nodes)]).max()) > SAME_NETWORK:
                messages.append(
                    f"The network tested differs from {group.name} by up to {change:.2g}: the estimator is random, "
                    "or settles something, such as a column's kind, on both groups together. See .nw1 and .nw2."
                )
    return messages
