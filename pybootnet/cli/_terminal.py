"""Printing text that holds users' labels."""

import re
import sys
from collections.abc import Iterable

CONTROL_CHARACTERS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def say(*lines: str, to_errors: bool = False) -> None:
    """Print lines without the control characters by which a label could steer the terminal."""
    for line in lines:
        print(CONTROL_CHARACTERS.sub(" ", line), file=sys.stderr if to_errors else sys.stdout)


def warn(messages: Iterable[str]) -> None:
    say(*(f"Warning: {message}" for message in messages), to_errors=True)
