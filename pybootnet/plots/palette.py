"""Colours that readers with a colour vision deficiency can tell apart (Okabe and Ito; Tol's muted scheme)."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import LinearSegmentedColormap, to_hex, to_rgba_array

BLUE, VERMILION, GREEN, ORANGE, PINK, SKY = "#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9"
INK, GREY, PALE = "#222222", "#808080", "#E6E6E6"
LINES = (BLUE, VERMILION, GREEN, PINK, ORANGE, SKY, INK)
MARKERS = "os^DvPX<"
DASHES = ("-", "--", ":")
OKABE_ITO = (ORANGE, SKY, GREEN, "#F0E442", PINK, BLUE, VERMILION)
FILLS = (*OKABE_ITO, "#999999", "#332288", "#44AA99", "#999933", "#882255", "#DDCC77", "#117733")
DIVERGING = LinearSegmentedColormap.from_list("weights", [VERMILION, "white", BLUE], N=255).with_extremes(bad="#BBBBBB")
FAINTEST = 0.12


def series_style(k: int) -> dict[str, Any]:
    """Lines differ in marker as well as colour, so they survive printing in grey."""
    return {
        "color": LINES[k % len(LINES)],
        "marker": MARKERS[k % len(MARKERS)],
        "linestyle": DASHES[k // len(LINES) % len(DASHES)],
    }


def fills(count: int) -> list[str]:
    if count <= len(FILLS):
        return list(FILLS[:count])
    return [to_hex(colour) for colour in colormaps["viridis"](np.linspace(0, 1, count))]


def faded(colours: Any, strength: np.ndarray) -> np.ndarray:
    """RGBA colours that pale as strength falls from 1 to 0, but stay visible."""
    share = FAINTEST + (1 - FAINTEST) * strength[:, None]
    return 1 - share * (1 - to_rgba_array(colours))


def readable_on(colours: Any) -> list[str]:
    """Dark or white text for each background."""
    rgba = to_rgba_array(colours)
    luminance = (1 - rgba[:, 3:] * (1 - rgba[:, :3])) ** 2.2 @ [0.2126, 0.7152, 0.0722]
    return ["black" if value > 0.19 else "white" for value in luminance]
