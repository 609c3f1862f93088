"""The search for the correlation that maximises a likelihood, on the scale of Fisher's z = atanh(rho)."""

import math

from pybootnet.kernels.compiler import helper

MOST_STEPS = 300
LONGEST_STEP = 0.5
# Newton's method squares its error, so a step this short leaves about 1e-10.
LAST_STEP = 1e-5


@helper
def starting_point(correlation: float, bound: float) -> float:
    """The z at which to start, given a rough estimate that may be NaN or out of range."""
    return max(-bound, min(math.atanh(correlation), bound)) if abs(correlation) < 1 else 0.0


@helper
def advance(
    z: float, slope: float, curvature: float, low: float, high: float, bound: float
) -> tuple[float, float, float, bool]:
    """One Newton step within ±bound, kept inside the bracket (low, high) of the maximum, which starts unbounded.

    Returns the new z, the new bracket, and whether the search is over.
    """
    # A likelihood that is flat to the last digit has reached its supremum, which lies at the nearer end.
    if slope > 0 or (slope == 0 and z > 0):
        low, step = z, LONGEST_STEP
    else:
        high, step = z, -LONGEST_STEP
    if abs(slope) < -curvature * LONGEST_STEP:
        step = -slope / curvature
    target = max(-bound, min(z + step, bound))
    if abs(target - z) < LAST_STEP:
        return target, low, high, True
    if low < target < high:
        return target, low, high, False
    return (low + high) / 2, low, high, high - low < LAST_STEP**2
