"""fun=: a user's own estimator."""

import inspect
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from pybootnet.data.checks import refuse_text
from pybootnet.data.dataset import Dataset
from pybootnet.errors import InputError, listing, suggestion
from pybootnet.networks.estimator import ONLY_GRAPH, Estimator, Fits
from pybootnet.networks.precision_models import BatchedModel, is_batched, is_joint, is_model, network_of_clone
from pybootnet.options import Options
from pybootnet.resampling.batch import Batch


class CustomEstimator(Estimator):
    """Calls `function(DataFrame, **arguments)` on each sample.

    The function returns a weight matrix, or a dict with "graph" (a matrix, or a dict of named ones) and,
    if it has them, "intercepts" and "results". Any exception in a replicate counts as a failed replicate.
    """

    model = None
    accepts_nominal = True
    largest_chunk = 8
    # The function may not be safe to call from several threads, so the user has to ask for them.
    default_workers = 1

    def __init__(
        self,
        data: Dataset,
        function: Callable[..., Any],
        arguments: Mapping[str, Any],
        directed: bool | Mapping[str, bool] | None,
    ) -> None:
        if not callable(function):
            raise InputError(f"fun must be a function that takes a DataFrame, not {type(function).__name__}.")
        super().__init__(data, Options())
        _check_arguments(function, arguments)
        self.function, self.arguments, self.declared = function, arguments, directed

    def fit(self, batch: Batch) -> Fits:
        if batch.is_original:
            return self._fit_original(batch)
        p = batch.nodes.shape[1]
        fits = Fits({name: np.zeros((len(batch), p, p)) for name in self.directed})
        for b in range(len(batch)):
            try:
                graphs, intercepts, _ = self._call(batch, b)
                self._check_direction(graphs)
            except Exception as error:
                fits.failures[b] = f"fun raised {type(error).__name__}: {error}"
                continue
            for name, stack in fits.graphs.items():
                stack[b] = graphs[name]
            if intercepts is not None:
                if fits.intercepts is None:
                    fits.intercepts = np.full((len(batch), p), np.nan)
                fits.intercepts[b] = intercepts
        return fits

    def _fit_original(self, batch: Batch) -> Fits:
        """Only this first call reveals which graphs the function returns."""
        graphs, intercepts, results = self._call(batch, 0)
        declared = self.declared if isinstance(self.declared, Mapping) else dict.fromkeys(graphs, self.declared)
        self.directed = {name: bool(direction) for name, direction in declared.items()}
        self._check_direction(graphs)
        details = dict(results) if isinstance(results, Mapping) else {} if results is None else {"results": results}
        stacks = {name: graph[None] for name, graph in graphs.items()}
        return Fits(stacks, None if intercepts is None else intercepts[None], details=details)

    def _call(self, batch: Batch, b: int) -> tuple[dict[str, np.ndarray], np.ndarray | None, Any]:
        columns = tuple(self.data.columns[j] for j in batch.nodes[b])
        frame = Dataset(batch.table(b), columns).to_frame()
        returned = self.function(frame, **self.arguments)
        parts = returned if isinstance(returned, Mapping) else {"graph": returned}
        if hasattr(returned, "nPerson"):
            parts = {"graph": returned.graph, "intercepts": returned.intercepts, "results": returned.results}
        if "graph" not in parts:
            raise InputError(f"fun returned the keys {listing(parts)}. Return a matrix, or a dict with 'graph'.")
        named = parts["graph"] if isinstance(parts["graph"], Mapping) else {ONLY_GRAPH: parts["graph"]}
        graphs = {str(name): _weights(graph, list(frame.columns)) for name, graph in named.items()}
        intercepts = None if parts.get("intercepts") is None else np.array(parts["intercepts"], float)
        if intercepts is not None and intercepts.shape != (len(columns),):
            raise InputError(f"fun returned intercepts of shape {intercepts.shape}. Return one for each column.")
        return graphs, intercepts, parts.get("results")

    def _check_direction(self, graphs: Mapping[str, np.ndarray]) -> None:
        if set(graphs) != set(self.directed):
            raise InputError(
                f"fun returned the graphs {listing(graphs)}, where {listing(self.directed)} were expected."
            )
        for name, graph in graphs.items():
            # Solvers that stop early leave a little asymmetry.
            if not self.directed[name] and np.abs(graph - graph.T).max() > 0.01 * np.abs(graph).max():
                raise InputError("fun returned a matrix that is not symmetric. Set directed=True, or symmetrise it.")
            if not self.directed[name]:
                graph[:] = np.triu(graph) + np.triu(graph, 1).T


def bind_function(data: Dataset, function: Any, arguments: Mapping[str, Any], directed: Any) -> Estimator:
    """The estimator that a `fun=` argument stands for: a function, or a scikit-learn style precision estimator."""
    if not is_model(function):
        return CustomEstimator(data, function, arguments, directed)
    if isinstance(function, type):
        raise InputError(f"fun is the class {function.__name__}. Give an instance, such as {function.__name__}().")
    name = type(function).__name__
    if is_joint(function):
        raise InputError(f"{name} fits several populations, and a network has one. Use GraphicalBootstrap for it.")
    if arguments:
        raise InputError(f"{listing(arguments)} cannot be given beside an estimator. Give its parameters to {name}().")
    if directed:
        raise InputError(f"directed={directed!r} conflicts with {name}, whose network is undirected. Leave it out.")
    if is_batched(function):
        return BatchedModel(data, function)
    from sklearn.base import clone

    refuse_text(data)
    return CustomEstimator(data, partial(network_of_clone, clone(function)), {}, None)


def _weights(graph: Any, names: list[str]) -> np.ndarray:
    if hasattr(graph, "reindex") and set(graph.index) == set(graph.columns) == set(names):
        graph = graph.loc[names, names]
    if np.shape(graph) != (len(names), len(names)):
        raise InputError(
            f"fun returned {type(graph).__name__} of shape {np.shape(graph)} for {len(names)} columns. "
            "Return a square matrix with a row for each."
        )
    weights = np.array(graph, float)
    if not np.isfinite(weights).all():
        raise InputError("fun returned missing or infinite weights. Use 0 for an absent edge.")
    return weights


def _check_arguments(function: Callable[..., Any], arguments: Mapping[str, Any]) -> None:
    if not arguments:
        return
    parameters = list(inspect.signature(function).parameters.values())[1:]
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
        known = [parameter.name for parameter in parameters]
        for name in arguments.keys() - known:
            raise InputError(f"{name!r} is not an argument of fun. {suggestion(name, known)}")
