"""genGGM, ggmGenerator and IsingGenerator."""

import contextlib
import inspect
from collections.abc import Iterator, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from pybootnet.errors import InputError, check_choice, check_count, check_flag, check_number, listing, suggestion
from pybootnet.facade.ising import IsingSampler
from pybootnet.kernels.linalg import eigenvalues_exceed, to_correlation
from pybootnet.resampling import random_graphs
from pybootnet.resampling.gaussian import GaussianSampler
from pybootnet.resampling.stream import RStream
from pybootnet.results.network import Network

LARGEST_GRAPH, MOST_CELLS = 5000, 10**8
# The structures to which an argument of genGGM applies; with any other it would be ignored.
APPLIES_TO = {"p": ("smallworld", "random", "cluster"), "nei": ("smallworld",), "clusters": ("cluster",)}

_shared_stream: ContextVar[RStream | None] = ContextVar("shared_stream", default=None)


@contextlib.contextmanager
def drawing_from(stream: RStream) -> Iterator[None]:
    """Inside this block, generators without a seed continue the stream, even from within a user's function."""
    token = _shared_stream.set(stream)
    try:
        yield
    finally:
        _shared_stream.reset(token)


def _stream(seed: int | RStream | None) -> RStream:
    return RStream.of(_shared_stream.get() if seed is None else seed)


class Model(NamedTuple):
    """A true network."""

    graph: np.ndarray
    intercepts: np.ndarray | None
    thresholds: Any


def read_model(given: Any) -> Model:
    """Check a weight matrix, a Network, or a dict with 'graph' and optionally 'intercepts' and 'thresholds'."""
    if isinstance(given, Network):
        if len(given.weights) > 1:
            raise InputError(f"input has the graphs {listing(given.weights)}. Give one of them.")
        given = {"graph": given.graph, "intercepts": given.intercept_values}
    parts = given if isinstance(given, Mapping) else {"graph": given}
    if "graph" not in parts:
        raise InputError(f"input has the keys {listing(parts)}. Give a weight matrix, or a dict with 'graph'.")
    graph = parts["graph"]
    if np.ndim(graph) != 2 or len(graph) != np.shape(graph)[1] or len(graph) < 2:
        raise InputError(f"input must be a square weight matrix of at least 2 nodes, not of shape {np.shape(graph)}.")
    weights = np.array(graph, float) if np.asarray(graph).dtype.kind in "fiub" else np.full(1, np.nan)
    if not np.isfinite(weights).all():
        raise InputError("input must hold a finite number for each edge. Use 0 for an absent one.")
    intercepts = None if parts.get("intercepts") is None else _numbers("intercepts", parts["intercepts"])
    if intercepts is not None and len(intercepts) not in (1, len(weights)):
        raise InputError(f"input has {len(intercepts)} intercepts for {len(weights)} nodes. Give one for each.")
    return Model(weights, None if intercepts is None else np.resize(intercepts, len(weights)), parts.get("thresholds"))


def _numbers(name: str, values: Any, *limits: float) -> np.ndarray:
    return np.array([check_number(name, value, *limits) for value in np.ravel(values).tolist()])


def genGGM(
    Nvar: int,
    p: float | Sequence[float] = 0,
    nei: int = 1,
    parRange: Sequence[float] = (0.5, 1),
    constant: float = 1.5,
    propPositive: float = 0.5,
    clusters: int | None = None,
    graph: str = "smallworld",
    *,
    seed: int | RStream | None = None,
) -> np.ndarray:
    """Make a random partial-correlation network (Yin and Li 2011), as R's `bootnet::genGGM` does.

    Parameters
    ----------
    Nvar : int
        The number of nodes.
    p : float or list of float
        The probability of rewiring in a small world, and of an edge in a random graph or in each cluster.
    nei : int
        How many neighbours on each side a node has in the ring from which a small world starts.
    parRange : (float, float)
        The range of the weights before they are scaled.
    constant : float
        Each node's weights are divided by this multiple of their sum, so a larger one gives weaker edges.
    propPositive : float
        The probability that an edge is positive.
    clusters : int, optional
        By default one for each `p`, or else one for every 20 nodes and at least 2.
    graph : {"smallworld", "random", "scalefree", "hub", "cluster"}
    seed : int, optional
        With the default ring, this gives R's network after `set.seed(seed)`.

    Examples
    --------
    >>> import pybootnet as pb
    >>> ring = pb.genGGM(10, seed=1)
    >>> (ring != 0).sum(axis=0).tolist()
    [2, 2, 2, 2, 2, 2, 2, 2, 2, 2]
    """
    size, chances = check_count("Nvar", Nvar, 2, LARGEST_GRAPH), _numbers("p", p, 0, 1)
    kind = check_choice("graph", graph, ("smallworld", "random", "scalefree", "hub", "cluster"))
    for name, changed in {"p": chances.any(), "nei": nei != 1, "clusters": clusters is not None}.items():
        if changed and kind not in APPLIES_TO[name]:
            raise InputError(f"{name} has no effect with graph={kind!r}. Leave it out.")
    if len(sizes := _numbers("parRange", parRange)) != 2:
        raise InputError(f"parRange must be two numbers, such as (0.5, 1), not {parRange!r}.")
    dominance = check_number("constant", constant, 0, exclusive=True)
    share_positive, stream = check_number("propPositive", propPositive, 0, 1), _stream(seed)
    linked = _structure(stream, kind, size, chances, check_count("nei", nei), clusters)
    return random_graphs.gaussian_weights(stream, linked, (sizes.min(), sizes.max()), dominance, share_positive)


def _structure(stream: RStream, kind: str, size: int, chances: np.ndarray, reach: int, clusters: Any) -> np.ndarray:
    groups = 1
    if kind == "cluster":
        usual = len(chances) if len(chances) > 1 else max(2, -(-size // random_graphs.NODES_PER_GROUP))
        groups = check_count("clusters", usual if clusters is None else clusters, 1, size)
    if len(chances) not in (1, groups):
        raise InputError(f"p has {len(chances)} values. Give one, or with graph='cluster' one for each cluster.")
    if kind == "smallworld":
        return random_graphs.small_world(stream, size, reach, chances[0])
    if kind in ("random", "cluster"):
        return random_graphs.clustered(stream, size, np.resize(chances, groups).tolist())
    return random_graphs.scale_free(stream, size) if kind == "scalefree" else random_graphs.hubs(stream, size)


@dataclass(frozen=True)
class GaussianData:
    """Call it as `generator(n, input, seed=None)` for an array with n rows."""

    ordinal: bool
    n_levels: int
    skew: float
    random_cuts: bool
    share_missing: float

    def __call__(self, n: int, input: Any, *, seed: int | RStream | None = None) -> np.ndarray:
        model, stream = read_model(input), _stream(seed)
        given_cuts = self._given_cuts(model)
        table = GaussianSampler(_correlations(model.graph))(
            stream, check_count("n", n, 1, MOST_CELLS // len(model.graph))
        )
        if model.intercepts is not None:
            table += model.intercepts
        for j, column in enumerate(table.T if self.ordinal else ()):
            column[:] = 1 + np.searchsorted(np.sort(given_cuts[j] if given_cuts else self._cuts(stream)), column)
        if self.share_missing:
            table[stream.uniform(table.size).reshape(table.shape, order="F") < self.share_missing] = np.nan
        return table

    def _given_cuts(self, model: Model) -> list[np.ndarray]:
        if model.thresholds is None:
            return []
        if not self.ordinal:
            raise InputError("input has thresholds, which only ordinal data use. Use ggmGenerator(ordinal=True).")
        cuts = model.thresholds.values() if isinstance(model.thresholds, Mapping) else model.thresholds
        if not hasattr(cuts, "__len__") or len(cuts) != len(model.graph):
            raise InputError(f"thresholds must hold a list of cut points for each of the {len(model.graph)} nodes.")
        return [_numbers("thresholds", points) for points in cuts]

    def _cuts(self, stream: RStream) -> np.ndarray:
        from scipy.special import ndtri

        if self.random_cuts:
            return stream.normal(self.n_levels - 1)
        return ndtri((np.arange(1, self.n_levels) / self.n_levels) ** (1 / self.skew))


def _correlations(graph: np.ndarray) -> np.ndarray:
    precision = np.where(np.eye(len(graph), dtype=bool), 1, -graph)
    diagonal = np.diag(graph)
    is_partial = ((diagonal == 0) | (diagonal == 1)).all() and np.abs(graph - graph.T).max() < 1e-8
    if not (is_partial and eigenvalues_exceed(precision[None], 0)[0]):
        raise InputError(
            "input is not a network of partial correlations: it must be symmetric with 0 or 1 on the diagonal, and "
            "the identity minus its edges must be positive definite. Weaken the edges, or use genGGM()."
        )
    return to_correlation(np.linalg.inv(precision))


def ggmGenerator(
    ordinal: bool = False, nLevels: int = 4, skewFactor: float = 1, type: str = "uniform", missing: float = 0
) -> GaussianData:
    """Make a function that simulates data from a partial-correlation network, as R's `ggmGenerator` does.

    Parameters
    ----------
    ordinal : bool
        Cut each standard normal score into the levels 1, 2, ...
    nLevels : int
        The number of levels, unless the input has "thresholds": a list of cut points for each node.
    skewFactor : float
        Above 1, low levels are commoner; below 1, high ones.
    type : {"uniform", "random"}
        Equally likely levels (before any skew), or cut points drawn from the standard normal distribution.
    missing : float
        The probability that a cell is NaN.

    Returns
    -------
    callable
        `generator(n, input, seed=None)` gives an array with n rows. The input's "intercepts" are the means.

    Examples
    --------
    >>> import pybootnet as pb
    >>> data = pb.ggmGenerator(ordinal=True, nLevels=5)(200, pb.genGGM(6, seed=1), seed=2)
    >>> data.shape, float(data.max())
    ((200, 6), 5.0)
    """
    generator = GaussianData(
        check_flag("ordinal", ordinal),
        check_count("nLevels", nLevels, 2),
        check_number("skewFactor", skewFactor, 0, exclusive=True),
        check_choice("type", type, ("uniform", "random")) == "random",
        check_number("missing", missing, 0, 1),
    )
    for name, changed in {"nLevels": nLevels != 4, "skewFactor": skewFactor != 1, "type": type != "uniform"}.items():
        if changed and not ordinal:
            raise InputError(f"{name} has no effect on continuous data. Set ordinal=True, or leave it out.")
    if generator.random_cuts and skewFactor != 1:
        raise InputError("skewFactor has no effect with type='random'. Leave one of them out.")
    return generator


@dataclass(frozen=True, eq=False)
class IsingData:
    """Call it as `generator(n, input, seed=None)` for an array with n rows."""

    arguments: Mapping[str, Any]

    def __call__(self, n: int, input: Any, *, seed: int | RStream | None = None) -> np.ndarray:
        model = read_model(input)
        if model.intercepts is None:
            raise InputError("An Ising model needs intercepts. Give input={'graph': ..., 'intercepts': ...}.")
        # An estimated network's parameters are in the coding of its data, and mean something else in any other.
        coding = input.results.get("responses") if isinstance(input, Network) else None
        arguments = ({} if coding is None else {"responses": coding}) | dict(self.arguments)
        return np.asarray(IsingSampler(n, model.graph, model.intercepts, seed=_stream(seed), **arguments))


def IsingGenerator(**arguments: Any) -> IsingData:
    """Make a function that simulates binary data from an Ising model, as R's `IsingGenerator` does.

    Parameters
    ----------
    **arguments
        Those of `IsingSampler`, such as `responses` and `beta`. `method="direct"` is exact and fastest; the
        default gives R's rows for the same seed.

    Returns
    -------
    callable
        `generator(n, input, seed=None)` gives an array with n rows. The input is a dict with "graph" and
        "intercepts", or an estimated Ising network, whose coding is then the default for `responses`.

    Examples
    --------
    >>> import pybootnet as pb
    >>> model = {"graph": [[0, 1], [1, 0]], "intercepts": [-0.5, -0.5]}
    >>> pb.IsingGenerator()(100, model, seed=1).shape
    (100, 2)
    """
    known = inspect.signature(IsingSampler).parameters.keys() - {"n", "graph", "thresholds", "seed"}
    for name in arguments.keys() - known:
        raise InputError(f"{name!r} is not an argument of IsingGenerator(). {suggestion(name, sorted(known))}")
    return IsingData(arguments)
