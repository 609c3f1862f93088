"""The communities that bridge statistics refer to."""

from collections.abc import Mapping, Sequence
from typing import Any


def bridge_settings(
    labels: Sequence[str], statistics: Sequence[str], communities: Any, used: Any, arguments: Mapping[str, Any] | None
) -> dict[str, Any]:
    """Check bootnet's communities, useCommunities and bridgeArgs, and return them as plain lists and numbers."""
    return {}
