"""Saving and loading results. The field names here are the file format, which docs/saving.md describes."""

import os
from typing import Any

from pybootnet.archive import PathLike, Unsaved, read_archive, write_archive
from pybootnet.data.dataset import Column, Dataset
from pybootnet.errors import InputError, caution, listing
from pybootnet.networks.catalog import Recipe
from pybootnet.networks.replicates import Replicates
from pybootnet.resampling.plan import Plan
from pybootnet.resampling.runner import Failure
from pybootnet.results.bootstrap import Bootstrap
from pybootnet.results.network import Network
from pybootnet.statistics.graph_stack import Settings

NETWORK_FIELDS = (
    "weights", "is_directed", "labels", "nPerson", "intercept_values", "results", "weighted", "signed",
    "thresholded", "bootInclude", "cautions", "remarks", "seed", "versions",
)  # fmt: skip
BOOTSTRAP_FIELDS = ("statistics", "seed", "sample_kind", "first_state", "last_state", "cautions")


def _pack_network(network: Network) -> dict[str, Any]:
    recipe, data = network.recipe, network.dataset
    return {name: getattr(network, name) for name in NETWORK_FIELDS} | {
        "recipe": {"default": recipe.default, "arguments": recipe.arguments, "directed": recipe.directed},
        "fun": None if recipe.fun is None else Unsaved.of(recipe.fun).description,
        "data": data and {"values": data.values, "columns": [vars(column) for column in data.columns]},
    }


def _unpack_network(content: dict[str, Any]) -> Network:
    data = content["data"]
    return Network(
        recipe=Recipe(**content["recipe"]),
        dataset=data and Dataset(data["values"], tuple(Column(**column) for column in data["columns"])),
        **{name: content[name] for name in NETWORK_FIELDS},
    )


def _pack_bootstrap(result: Bootstrap) -> dict[str, Any]:
    return {name: getattr(result, name) for name in BOOTSTRAP_FIELDS} | {
        "sample": _pack_network(result.sample),
        "replicates": result.replicates.to_arrays(),
        "plan": result.plan.arguments(),
        "settings": vars(result.settings),
        "failures": result.failed_draws,
    }


def _unpack_bootstrap(content: dict[str, Any]) -> Bootstrap:
    return Bootstrap(
        sample=_unpack_network(content["sample"]),
        replicates=Replicates.from_arrays(content["replicates"]),
        plan=Plan.parse(content["plan"], "a saved bootstrap"),
        settings=Settings(**content["settings"]),
        failed_draws=[Failure(*failure) for failure in content["failures"]],
        **{name: content[name] for name in BOOTSTRAP_FIELDS},
    )


def save(result: Any, path: PathLike) -> None:
    """Write a network or a bootstrap."""
    if isinstance(result, Bootstrap):
        unsaved = write_archive(path, "bootstrap", _pack_bootstrap(result))
    else:
        unsaved = write_archive(path, "network", _pack_network(result))
    if unsaved:
        caution(f"The file holds only the names of {listing(unsaved)}: it stores numbers and text, never code.")


def load(path: PathLike) -> Any:
    """Open a network or a bootstrap that `.save()` wrote, in this or any earlier release. No code in it is run.

    Examples
    --------
    >>> import pybootnet as pb
    >>> pb.estimateNetwork(pb.example_data(), default="pcor").save("network.pbn")
    >>> pb.load("network.pbn").nNode
    12
    """
    kind, content = read_archive(path)
    if kind == "checkpoint":
        raise InputError(f"{os.fspath(path)!r} is a checkpoint. Give it to the same bootnet() call as checkpoint=.")
    try:
        return {"network": _unpack_network, "bootstrap": _unpack_bootstrap}[kind](content)
    except (KeyError, TypeError) as error:
        raise InputError(f"{os.fspath(path)!r} is damaged: it lacks {error}. Use another copy.") from error
