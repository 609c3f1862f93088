"""How well one stack of networks matches another: estimates against the truth, or against a replication."""

from collections.abc import Callable

import numpy as np

from pybootnet.statistics import centrality
from pybootnet.statistics.graph_stack import GraphStack
from pybootnet.statistics.measures import pair_positions
from pybootnet.statistics.stability import correlations_with_sample, is_flat

CENTRALITIES: dict[str, Callable[[GraphStack], np.ndarray]] = {
    "strength": centrality.strength,
    "closeness": centrality.closeness,
    "betweenness": centrality.betweenness,
}


def recovery(truth: GraphStack, estimate: GraphStack) -> dict[str, np.ndarray]:
    """The columns of netSimulator's table, with one value for each pair of networks."""
    real, found = _edges(truth), _edges(estimate)
    is_real, is_found = real != 0, found != 0
    is_false, sizes = is_found & ~is_real, np.abs(found)
    widest_false = np.where(is_false.any(axis=1), (sizes * is_false).max(axis=1), np.nan)
    return {
        "correctModel": (is_real == is_found).all(axis=1),
        "sensitivity": _share(is_found, among=is_real),
        "specificity": _share(~is_found, among=~is_real),
        "correlation": _correlation_or_zero(real, found),
        **_centralities(truth, estimate, CENTRALITIES | {"ExpectedInfluence": centrality.expected_influence}),
        "MaxFalseEdgeWidth": widest_false / sizes.max(axis=1),
        "bias": np.abs(found - real).mean(axis=1),
    }


def replication(original: GraphStack, repeated: GraphStack) -> dict[str, np.ndarray]:
    """The columns of replicationSimulator's table, with one value for each pair of networks."""
    first, second = _edges(original), _edges(repeated)
    in_first, in_second = first != 0, second != 0
    return {
        "identical": (in_first == in_second).all(axis=1),
        "correlation": correlations_with_sample(first, second, np.ones(first.shape, bool)),
        "correlationNonZero": correlations_with_sample(first, second, in_first & in_second),
        "jaccard": _share(in_first & in_second, among=in_first | in_second),
        "replicatedEdges": _share(in_second, among=in_first),
        "replicatedZeroes": _share(~in_second, among=~in_first),
        **_centralities(original, repeated, CENTRALITIES),
    }


def _edges(stack: GraphStack) -> np.ndarray:
    first, second = pair_positions(stack.weights.shape[-1], stack.directed)
    return stack.weights[:, first, second]


def _share(marked: np.ndarray, among: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        return (marked & among).sum(axis=1) / among.sum(axis=1)


def _correlation_or_zero(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Values that differ only by rounding, as the strengths in an evenly weighted ring do, have no order to match."""
    correlations = correlations_with_sample(first, second, np.ones(first.shape, bool))
    return np.where(is_flat(first) | is_flat(second), 0, correlations)


def _centralities(
    first: GraphStack, second: GraphStack, measures: dict[str, Callable[[GraphStack], np.ndarray]]
) -> dict[str, np.ndarray]:
    return {name: _correlation_or_zero(compute(first), compute(second)) for name, compute in measures.items()}
