"""pybootnet's errors and warning, and the checks of single arguments that raise them."""

import difflib
import math
import numbers
import os
import sys
import warnings
from collections.abc import Iterable
from typing import Any

# Other packages' words, for which the nearest spelling would be the wrong advice.
OUR_WORDS = {"pearson": "cor", "polychoric": "cor_auto", "gamma": "tuning", "random_state": "seed", "n_jobs": "ncores"}


class InputError(ValueError):
    """The data or an argument cannot be used. The message names which, and the remedy."""


class EstimationError(RuntimeError):
    """Acceptable input gave no valid result."""


class PybootnetWarning(UserWarning):
    """The result is valid, but needs care."""


def caution(message: str) -> None:
    """Warn, pointing at the user's own line."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_code.co_filename.startswith(os.path.dirname(__file__) + os.sep):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, PybootnetWarning, stacklevel=level)


def tell(verbose: bool, *messages: str) -> None:
    """Print notes to standard error, as R prints its messages."""
    for message in messages if verbose else ():
        print(message, file=sys.stderr)


def listing(names: Iterable[Any], most: int = 12) -> str:
    """Quote names for a message."""
    quoted = [repr(str(name)) for name in names]
    return ", ".join(quoted[:most]) + (f" and {len(quoted) - most} more" if len(quoted) > most else "")


def suggestion(given: Any, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else all of them."""
    by_lower_case = {name.lower(): name for name in known}
    word = str(given).lower()
    nearest = difflib.get_close_matches(word, by_lower_case, n=1)
    if word not in by_lower_case and OUR_WORDS.get(word) in by_lower_case:
        nearest = [OUR_WORDS[word]]
    if nearest:
        return f"Did you mean {by_lower_case[nearest[0]]!r}?"
    return f"Choose from {listing(by_lower_case.values(), 30)}." if by_lower_case else "Leave it out."


def check_choice(name: str, value: Any, choices: Iterable[str]) -> str:
    """Return the value if it is one of the choices."""
    choices = list(choices)
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name}={value!r} is not available. {suggestion(value, choices)}")
    return value


def check_flag(name: str, value: Any) -> bool:
    """Return the value if it is True or False. Numbers are refused."""
    if not isinstance(value, bool) and getattr(value, "dtype", None) != "bool":
        raise InputError(f"{name} must be True or False, not {value!r}.")
    return bool(value)


def check_number(
    name: str, value: Any, low: float = -math.inf, high: float = math.inf, *, exclusive: bool = False
) -> float:
    """Return the value as a float if it is finite and within the limits."""
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool) and math.isfinite(value)
    if not (is_number and (low < value < high if exclusive else low <= value <= high)):
        words = ("above", "below") if exclusive else ("at least", "at most")
        limits = [f"{word} {end:.12g}" for word, end in zip(words, (low, high), strict=True) if math.isfinite(end)]
        wanted = "a number that is " + " and ".join(limits) if limits else "a finite number"
        raise InputError(f"{name} must be {wanted}, not {value!r}.")
    return float(value)


def check_count(name: str, value: Any, low: float = 1, high: float = math.inf) -> int:
    """Return the value as an int if it is whole and within the limits. R passes whole numbers as floats."""
    if not check_number(name, value, low, high).is_integer():
        raise InputError(f"{name} must be a whole number, not {value!r}.")
    return int(value)
