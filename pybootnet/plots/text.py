"""Measuring, wrapping and ordering labels. Lengths are in points."""

import re
from collections.abc import Iterable
from typing import Any

from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

FONT = 8.0
TITLE_FONT = 9.0
LINE = 1.3
"""The height to allow for a line, in units of the font size."""
PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}
"""Text properties under which a `$` is only a dollar sign."""
HINTING = 1.06
"""Text drawn at a low resolution can be this much wider than its outline."""


def text_width(text: str, size: float = FONT) -> float:
    font = FontProperties(size=size)
    return HINTING * max(text_to_path.get_text_width_height_descent(line, font, False)[0] for line in text.split("\n"))


def widest(texts: Iterable[str], size: float = FONT) -> float:
    return max((text_width(text, size) for text in set(texts)), default=0.0)


def one_line(text: Any) -> str:
    return " ".join(str(text).splitlines())


def wrapped(text: str, width: float, size: float = TITLE_FONT) -> str:
    """Break text at spaces so that its lines fit a width."""
    lines: list[str] = []
    for word in text.split():
        if lines and text_width(f"{lines[-1]} {word}", size) <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return "\n".join(lines)


def in_words(name: str) -> str:
    """A statistic's name as a heading: 'outExpectedInfluence' becomes 'Out expected influence'."""
    return "Edge weight" if name == "edge" else re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).capitalize()


def natural_key(label: str) -> list[Any]:
    """Sorts 'x2' before 'x10', whatever the letter case."""
    return [int(part) if k % 2 else part.lower() for k, part in enumerate(re.split(r"(\d+)", label))]
