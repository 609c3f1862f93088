"""The communities that bridge statistics refer to."""

import numbers
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pybootnet.errors import InputError, check_choice, check_count, listing, suggestion
from pybootnet.options import Options, as_list, flag, option


@dataclass(frozen=True, eq=False)
class _BridgeArguments(Options):
    communities: Any = option("communities", None)
    used: Any = option("useCommunities", "all")
    normalize: bool = flag("normalize")


def is_bridge(statistic: str) -> bool:
    return statistic.startswith("bridge")


def is_all(value: Any) -> bool:
    """Whether an argument that may also be an array is the word 'all'."""
    return isinstance(value, str) and value == "all"


def node_position(node: Any, labels: Sequence[str], argument: str) -> int:
    """The position of a node that is given by its label, or by its number from 1."""
    if isinstance(node, numbers.Real):
        return check_count(f"A node number in {argument}", node, 1, len(labels)) - 1
    if node not in labels:
        raise InputError(f"{node!r} in {argument} is not a node. {suggestion(node, labels)}")
    return labels.index(node)


def bridge_settings(
    labels: Sequence[str], statistics: Sequence[str], communities: Any, used: Any, arguments: Mapping[str, Any] | None
) -> dict[str, Any]:
    """Check bootnet's communities, useCommunities and bridgeArgs, and return them as plain lists and numbers."""
    given = _merged_arguments(communities, used, {} if arguments is None else arguments)
    if given.communities is None:
        require_communities(statistics, {})
        if given.normalize or not is_all(given.used):
            raise InputError("useCommunities and normalize have no effect without communities. Give communities= too.")
        return {}
    members = membership(given.communities, labels)
    names = list(dict.fromkeys(members))
    if not is_all(given.used):
        names = list(dict.fromkeys(check_choice("useCommunities", _name(one), names) for one in as_list(given.used)))
    if len(names) < 2:
        raise InputError(
            f"A bridge needs at least 2 communities, and communities and useCommunities leave {len(names)}."
        )
    return {"communities": members, "useCommunities": names, "normalize": given.normalize}


def require_communities(statistics: Iterable[str], settings: Mapping[str, Any]) -> None:
    """Refuse bridge statistics if there are no communities."""
    if not settings and (asked := sorted(filter(is_bridge, statistics))):
        raise InputError(
            f"{listing(asked)} cannot be computed without communities. Give communities= with the network, "
            "from theory or from walktrap() or spinglass()."
        )


def community_codes(settings: Mapping[str, Any]) -> tuple[np.ndarray, np.ndarray]:
    """For each node, a number for its community and whether that community is used."""
    members = settings["communities"]
    return np.unique(members, return_inverse=True)[1], np.isin(members, settings["useCommunities"])


def membership(communities: Any, labels: Sequence[str]) -> list[str]:
    """The name of each node's community, from any of the forms that users give."""
    communities = getattr(communities, "membership", communities)
    if not pd.api.types.is_list_like(communities):
        raise InputError(f"communities must be a list with an entry for each node, or a dict, not {communities!r}.")
    if isinstance(communities, pd.Series) and not pd.api.types.is_integer_dtype(communities.index):
        return _from_groups([(name, str(node)) for node, name in communities.items()], labels)
    if isinstance(communities, Mapping):
        by_node = set(communities) <= set(labels) and not any(map(pd.api.types.is_list_like, communities.values()))
        return _from_groups([pair[::-1] if by_node else pair for pair in communities.items()], labels)
    entries = list(communities)
    if any(map(pd.api.types.is_list_like, entries)):
        return _from_groups(enumerate(entries, 1), labels)
    if len(entries) != len(labels):
        raise InputError(f"communities has {len(entries)} entries for {len(labels)} nodes. Give one for each.")
    return _from_groups(zip(entries, labels, strict=True), labels)


def _from_groups(groups: Iterable[tuple[Any, Any]], labels: Sequence[str]) -> list[str]:
    members: dict[int, str] = {}
    for name, nodes in groups:
        for node in () if pd.isna(name) else as_list(nodes):
            position = node_position(node, labels, "communities")
            if members.setdefault(position, _name(name)) != _name(name):
                raise InputError(f"{labels[position]!r} is in two communities. Put each node in one.")
    if homeless := [label for position, label in enumerate(labels) if position not in members]:
        raise InputError(
            f"communities leaves out {listing(homeless)}. Put each node in one; useCommunities can set some aside."
        )
    return [members[position] for position in range(len(labels))]


def _name(community: Any) -> str:
    """R passes whole numbers as floats, and 1.0 is the same community as 1."""
    return str(int(community) if isinstance(community, float) and community.is_integer() else community)


def _merged_arguments(communities: Any, used: Any, arguments: Any) -> _BridgeArguments:
    if not isinstance(arguments, Mapping):
        raise InputError(f"bridgeArgs must be a dict, such as {{'normalize': True}}, not {arguments!r}.")
    direct = {} if communities is None else {"communities": communities}
    direct |= {} if is_all(used) else {"useCommunities": used}
    for name in direct.keys() & arguments.keys():
        raise InputError(f"{name} is given both by itself and in bridgeArgs. Give it once.")
    return _BridgeArguments.parse({**arguments, **direct}, "bridgeArgs")
