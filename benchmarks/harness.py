"""What a benchmark is, and the clocks."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from threadpoolctl import threadpool_limits

from validation.r import r, version


class PeerMissing(Exception):
    """The peer is not installed here."""


@dataclass(frozen=True)
class Case:
    """Both timers return seconds for the same unit of work, such as one replicate."""

    name: str
    peer: str
    ours: Callable[[], float]
    theirs: Callable[[], float]
    target: float | None = None


def cpu_seconds(work, *, units=1, repeats=3, clock=time.process_time):
    """The least time of a few runs on one core, for each unit. A first run warms the code and is not counted."""
    times = []
    with threadpool_limits(1):
        for _ in range(1 + repeats):
            start = clock()
            work()
            times.append(clock() - start)
    return min(times[1:]) / units


def require_r(*packages):
    for package in ("jsonlite", *packages):
        if version(package) is None:
            raise PeerMissing(f"the R package {package} is not installed")


def r_seconds(code, *, packages, setup="", units=1, **variables):
    """R's CPU time on one core for each unit. `setup` is not counted, and should warm the code."""
    require_r(*packages)
    libraries = "; ".join(f"library({package})" for package in packages)
    with threadpool_limits(1):
        return float(r(f"{libraries}\n{setup}\nsum(system.time({{\n{code}\n}})[1:2])", **variables)) / units


def bfi():
    """The 25 items of psychTools' bfi (Revelle, Wilt and Rosenthal 2010)."""
    require_r("psychTools")
    return r("psychTools::bfi[, 1:25]")
