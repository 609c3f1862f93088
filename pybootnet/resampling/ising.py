"""Exact simulation from an Ising model, P(x) proportional to exp(beta (thresholds'x + x'graph x / 2))."""

from typing import Any, NamedTuple

import numpy as np

from pybootnet.errors import EstimationError, InputError, check_number
from pybootnet.kernels.gibbs import couple_from_past
from pybootnet.resampling.stream import RStream

MOST_TABLE_ENTRIES = 2**23
MOST_SWEEPS = 2**16


def check_responses(responses: Any) -> np.ndarray:
    """The two values that a node takes."""
    values = [check_number("responses", value) for value in np.ravel(responses).tolist()]
    if len(values) != 2 or values[0] == values[1]:
        raise InputError(f"responses must be two different numbers, such as (0, 1) or (-1, 1), not {responses!r}.")
    return np.array(values)


def zero_one_model(graph: Any, thresholds: Any, responses: np.ndarray, beta: float) -> tuple[np.ndarray, np.ndarray]:
    """Check a model, and return its couplings and fields for nodes coded 0 and 1. The diagonal plays no part."""
    try:
        weights, given = np.array(graph, float, order="C"), np.array(thresholds, float)
    except (TypeError, ValueError):
        raise InputError("graph and thresholds must hold numbers only.") from None
    square = weights.ndim == 2 and weights.shape[0] == weights.shape[1] > 0
    if not (square and np.isfinite(weights).all() and np.allclose(weights, weights.T)):
        raise InputError("The graph of an Ising model must be a complete, symmetric matrix.")
    if given.shape not in ((), (1,), (len(weights),)) or np.isnan(given).any():
        raise InputError(f"thresholds must be one number, or one for each of the {len(weights)} nodes.")
    np.fill_diagonal(weights, 0)
    span, beta = responses[1] - responses[0], check_number("beta", beta, 0)
    fields = span * (given + responses[0] * weights.sum(axis=1))
    return beta * span**2 * weights, np.multiply(beta, fields, out=fields, where=np.isfinite(fields))


class _Conditional(NamedTuple):
    """The chance that a node is 1, for each state of the nodes that are drawn before it and matter to it."""

    node: int
    parents: list[int]
    chances: np.ndarray


def _elimination_order(linked: np.ndarray) -> list[tuple[int, list[int]]]:
    """Take out the node with the fewest neighbours, link those to each other, and so on."""
    linked, left, order = linked.copy(), np.ones(len(linked), bool), []
    for _ in range(len(linked)):
        np.fill_diagonal(linked, False)
        node = int(np.where(left, linked.sum(axis=1), len(linked)).argmin())
        neighbours = np.flatnonzero(linked[node])
        linked[np.ix_(neighbours, neighbours)] = True
        linked[node] = linked[:, node] = left[node] = False
        order.append((node, neighbours.tolist()))
    return order


def _factorise(couplings: np.ndarray, fields: np.ndarray) -> list[_Conditional] | None:
    """Sum out one node after another. Returns the conditionals in drawing order, or None if they are too large."""
    order = _elimination_order(couplings != 0)
    if sum(2 ** len(parents) for _, parents in order) > MOST_TABLE_ENTRIES:
        return None
    messages: list[tuple[list[int], np.ndarray]] = []
    conditionals = []
    for node, parents in order:
        off, on = np.zeros((2,) * len(parents)), np.array(fields[node])
        for parent in parents:
            on = np.add.outer(on, [0, couplings[node, parent]])
        for scope, table in messages:
            if node in scope:
                shape = [2 if parent in scope else 1 for parent in parents]
                off = off + table.take(0, scope.index(node)).reshape(shape)
                on = on + table.take(1, scope.index(node)).reshape(shape)
        total = np.logaddexp(off, on)
        messages = [*(message for message in messages if node not in message[0]), (parents, total)]
        conditionals.append(_Conditional(node, parents, np.exp(on - total).ravel()))
    return conditionals[::-1]


class ExactIsingSampler:
    """Draws independent rows from the model itself, with no burn-in to choose.

    Any graph of up to 23 nodes, and any sparse one, is factorised by variable elimination. The rest are drawn
    by coupling from the past (Propp and Wilson 1996). An infinite threshold holds its node at one response.
    """

    def __init__(self, graph: Any, thresholds: Any, responses: Any = (0, 1), beta: float = 1.0) -> None:
        self.responses = check_responses(responses)
        couplings, fields = zero_one_model(graph, thresholds, self.responses, beta)
        self.free, self.held_on = np.isfinite(fields), fields == np.inf
        self.couplings = np.ascontiguousarray(couplings[np.ix_(self.free, self.free)])
        self.fields = (fields + couplings @ self.held_on)[self.free]
        self.conditionals = _factorise(self.couplings, self.fields)

    def __call__(self, stream: RStream, size: int) -> np.ndarray:
        on = np.tile(self.held_on, (size, 1))
        on[:, self.free] = self._draw_free(stream, size)
        return np.where(on, self.responses[1], self.responses[0])

    def _draw_free(self, stream: RStream, size: int) -> np.ndarray:
        if self.conditionals is None:
            return self._draw_by_coupling(stream, size)
        states = np.zeros((len(self.fields), size))
        for node, parents, chances in self.conditionals:
            position = 2.0 ** np.arange(len(parents))[::-1] @ states[parents]
            states[node] = stream.uniform(size) < chances[position.astype(int)]
        return states.T

    def _draw_by_coupling(self, stream: RStream, size: int) -> np.ndarray:
        rows, words = np.empty((size, len(self.fields))), np.empty(MOST_SWEEPS * len(self.fields), np.uint32)
        for row in rows:
            if not couple_from_past(stream.state, self.couplings, self.fields, words, row):
                raise EstimationError(
                    "This Ising model has too many strong edges to be sampled exactly. Use a sparser network or one "
                    "of up to 23 nodes, type='nonparametric' for a bootstrap, or IsingSampler(method='MH')."
                )
        return rows
