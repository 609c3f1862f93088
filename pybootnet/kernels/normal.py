"""The normal density and tail for a vector of lanes, to about 13 digits."""

import math
from typing import Any

import numpy as np

from pybootnet.kernels.compiler import helper
from pybootnet.kernels.lanes import filled, multiply_add, where

LARGEST_EXPONENT = 64.0
SQUARINGS = 8
EXPONENTIAL = np.array([(-(0.5**SQUARINGS)) ** k / math.factorial(k) for k in range(11, -1, -1)])


def _mills_ratio(t: np.ndarray) -> np.ndarray:
    """The normal tail over the density at x, where t = (2x - 4) / (x + 4) runs from -1 at x = 0 to 1.25 at 12."""
    return np.array([math.erfc(x / 2**0.5) * math.exp(x * x / 2) * (math.pi / 2) ** 0.5 for x in 4 * (1 + t) / (2 - t)])


MILLS = np.polynomial.Chebyshev.interpolate(_mills_ratio, 16, (-1, 1.25)).convert(kind=np.polynomial.Polynomial).coef
MILLS = MILLS[::-1].copy()


@helper
def _polynomial(coefficients: np.ndarray, x: Any) -> Any:
    total = filled(coefficients, coefficients[0])
    for k in range(1, len(coefficients)):
        total = multiply_add(total, x, filled(coefficients, coefficients[k]))
    return total


@helper
def exp_minus(x: Any) -> Any:
    """exp(-x) for x >= 0; exactly 0 once it is below 1e-28."""
    value = _polynomial(EXPONENTIAL, min(x, LARGEST_EXPONENT))
    for _ in range(SQUARINGS):
        value = value * value
    return where(x < LARGEST_EXPONENT, value, 0.0)


@helper
def density_and_tail(x: Any) -> tuple[Any, Any]:
    """The standard normal density at x, and the probability of lying further out on that side."""
    density = exp_minus(0.5 * x * x) * (1 / math.sqrt(2 * math.pi))
    distance = min(abs(x), 12.0)
    return density, density * _polynomial(MILLS, (2.0 * distance - 4.0) / (distance + 4.0))
