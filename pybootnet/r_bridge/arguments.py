"""What R sends, as the arguments of our functions."""

import inspect
import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from rdata.parser import DEFAULT_ALTREP_MAP

import pybootnet as pb
from pybootnet.data.r_stream import parse_serialised
from pybootnet.data.r_values import RList, plain
from pybootnet.errors import InputError
from pybootnet.networks.catalog import ALIASES, CUSTOM, ESTIMATORS, estimator_type
from pybootnet.networks.replicates import Replicates
from pybootnet.r_bridge.interrupts import Callback
from pybootnet.r_bridge.objects import to_r
from pybootnet.r_bridge.serialize import encode, serialize
from pybootnet.resampling.plan import TYPES
from pybootnet.resampling.stream import RStream
from pybootnet.results.bootstrap import Bootstrap
from pybootnet.results.from_r import bootstrap_from_parts, network_from_r
from pybootnet.results.network import Network
from pybootnet.statistics.graph_stack import Settings

# These steer how R itself works: where its cluster finds packages, and checks that always run here.
WITHOUT_EFFECT = {"estimateNetwork": ("checkNumeric", "memorysaver", "datatype"), "bootnet": ("library",)}
# In a simulation these draw from the same stream as we do. An estimator must not be able to reset it.
SHARE_THE_STREAM = ("input", "dataGenerator")


def parse(content: bytes) -> Any:
    return plain(parse_serialised(bytes(content), DEFAULT_ALTREP_MAP).object)


@dataclass
class Caller:
    """The R process that is waiting for an answer."""

    callback: Callback
    stream: RStream
    has_functions: bool = field(default=False, init=False)

    def convert(self, value: Any, name: str = "") -> Any:
        """Rebuild the functions and results within a value."""
        if isinstance(value, np.ndarray) and value.ndim == 1:
            return value.tolist()
        if isinstance(value, list):
            return [self.convert(entry, name) for entry in value]
        if not isinstance(value, RList):
            return value
        if "pybootnet_function" in value.r_class:
            self.has_functions = True
            return RFunction(self, value["number"], name in SHARE_THE_STREAM)
        if "bootnet" in value.r_class:
            return _bootstrap(value, self.convert(value["sample"]))
        fields = {key: self.convert(entry, key) for key, entry in value.items()}
        if "pybootnet_generator" in value.r_class:
            return getattr(pb, value["name"])(**(fields["arguments"] or {}))
        return _network(fields) if "bootnetResult" in value.r_class else fields


@dataclass
class RFunction:
    caller: Caller
    number: int
    shares_stream: bool

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        stream = self.caller.stream
        names = [""] * len(arguments) + list(named)
        values = encode(tuple(map(to_r, (*arguments, *named.values()))), {"names": names or None})
        state = stream.state.view(np.int32) if self.shares_stream else None
        reply = parse(self.caller.callback(self.number, serialize({"arguments": values, "state": state})))
        if "interrupted" in reply:
            raise KeyboardInterrupt
        if "error" in reply:
            raise InputError(reply["error"])
        if self.shares_stream:
            stream.state[:] = RStream.from_state(reply["state"]["words"]).state
        return reply["value"]


def _network(fields: dict[str, Any]) -> Network:
    network, given = network_from_r(fields), fields.get("arguments") or {}
    if network.default != CUSTOM:
        arguments = _completed_options(network.arguments, network.default)
        return replace(network, recipe=replace(network.recipe, arguments=arguments))
    own = {name: value for name, value in given.items() if name not in ("verbose", "unlock")}
    fun = fields["estimator"] if callable(fields.get("estimator")) else None
    return replace(network, recipe=replace(network.recipe, arguments=own, fun=fun, directed=network.directed))


def _bootstrap(fields: Mapping[str, Any], sample: Network) -> Bootstrap:
    """Unpack the flat vectors of portable_bootstrap() in r_compat/R/portable.R."""
    sizes, n_rows = (np.atleast_1d(fields[name]).astype(int) for name in ("nNode", "nPerson"))
    present = np.full((len(sizes), sample.nNode), fields["nodes"] is None)
    if fields["nodes"] is not None:
        present[np.repeat(np.arange(len(sizes)), sizes), fields["nodes"] - 1] = True
    graphs = np.zeros((len(sizes), len(sample.weights), sample.nNode, sample.nNode))
    graphs[np.broadcast_to(present[:, None, :, None] & present[:, None, None], graphs.shape)] = fields["weights"]
    intercepts = None
    if sample.intercept_values is not None:
        intercepts = np.zeros(present.shape)
        intercepts[present] = fields["intercepts"]
    # R's matrices run column by column.
    stacks = {name: np.ascontiguousarray(graphs[:, k].swapaxes(1, 2)) for k, name in enumerate(sample.weights)}
    settings = Settings(**json.loads(fields["settings"] or "{}"))
    result = bootstrap_from_parts(
        sample, Replicates(stacks, intercepts, present, n_rows, {}), fields["type"], [], settings
    )
    result.adopt(fields["sampleTable"], np.atleast_1d(fields["values"]))
    return result


def _complete(given: Any, known: Iterable[str]) -> Any:
    """R's partial matching: the one known word that starts with what was given, or else what was given."""
    matches = [word for word in known if isinstance(given, str) and word.startswith(given)]
    return matches[0] if len(matches) == 1 else given


def _completed_options(arguments: Mapping[str, Any], default: Any, own: Iterable[str] = ()) -> dict[str, Any]:
    """Complete the names and values of an estimator's options, which R matches partially too."""
    if not isinstance(default, str) or default not in (*ESTIMATORS, *ALIASES):
        return dict(arguments)
    options, completed = estimator_type(default).options_type.fields_by_name(), {}
    for given, value in arguments.items():
        name = given if given in own else _complete(given, options)
        if name in completed:
            raise InputError(f"{name} is given twice. Give it once.")
        if name in options and name not in own:
            if isinstance(value, list) and not value:
                continue
            value = _complete(value, options[name].metadata["choices"])
            if isinstance(value, dict) and name == "corArgs":
                value = {key.replace(".", "_"): entry for key, entry in value.items()}
        completed[name] = value
    return completed


def prepare(name: str, function: Callable[..., Any], given: Mapping[str, Any], caller: Caller) -> dict[str, Any]:
    """The keyword arguments of a call from R."""
    own = inspect.signature(function).parameters
    converted = caller.convert(RList(given.items()))
    if unnamed := [key for key in converted if key.isdigit()]:
        raise InputError(f"{name}() got {len(unnamed)} arguments that are unnamed or repeated. Name each once.")
    arguments = {}
    for key, value in converted.items():
        is_empty = value is None or (isinstance(value, list) and not value)
        if key not in WITHOUT_EFFECT.get(name, ()) and not (is_empty and key in own and key != "data"):
            # A user's own function keeps the dots in its argument names.
            arguments[key if "fun" in given else key.replace(".", "_")] = value
    if "default" in arguments:
        arguments["default"] = _complete(arguments["default"], [*ESTIMATORS, *ALIASES, CUSTOM])
    if name == "bootnet" and "type" in arguments:
        arguments["type"] = _complete(arguments["type"], TYPES)
    if isinstance(arguments.get("labels"), list):
        arguments["labels"] = [f"{one:.15g}" if isinstance(one, float) else one for one in arguments["labels"]]
    arguments = _completed_options(arguments, arguments.get("default"), own)
    if "seed" in own:
        arguments.setdefault("seed", caller.stream)
    # R can only be called from its own thread.
    return arguments | {"nCores": 1} if caller.has_functions and "nCores" in own else arguments
