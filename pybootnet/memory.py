"""Refusing work that cannot fit in memory."""

from pybootnet.errors import InputError

USABLE_SHARE = 0.5


def require_memory(n_bytes: float, what: str, remedy: str) -> None:
    """Refuse at once what would fill more than half of the machine's memory."""
    import psutil

    limit = USABLE_SHARE * psutil.virtual_memory().total
    if n_bytes > limit:
        raise InputError(
            f"{what} would need {n_bytes / 1e9:,.1f} GB, and the limit is half of this machine's memory, "
            f"{limit / 1e9:,.1f} GB. {remedy}"
        )
