"""How figures look: fit for one column of a paper, also in grey. Sizes are in points."""

from typing import Any

COLUMN = 8.5 / 2.54 * 72
TEXT_SIZE = 8.0
MOST_ROWS, MOST_CURVES = 50, 16  # unless `top` asks for more; so many rows fill a page

# The palette of Okabe and Ito, without its yellow, which vanishes in grey.
BLUE, ORANGE, GREEN, VERMILION = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, SKY, GREY, FAINT = "#CC79A7", "#56B4E9", "#666666", "#dddddd"
PALETTE = (BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY, GREY)
MARKERS = "os^vDPX"
DASHES = ((), (4, 1.5), (1, 1.2), (5, 1.2, 1, 1.2), (8, 2), (3, 1, 1, 1, 1, 1))
COLOR_MAP = "cividis"  # it grows lighter all the way, and has grey in the middle

GUIDE: dict[str, Any] = {"color": GREY, "linestyle": ":", "linewidth": 0.8}


def look(index: int) -> dict[str, Any]:
    """A curve's color, marker and dashes. The last two tell 42 curves apart without the first."""
    return {
        "color": PALETTE[index % len(PALETTE)],
        "marker": MARKERS[index % len(MARKERS)],
        "linestyle": (0, DASHES[index % len(DASHES)]),
        "linewidth": 1.1,
        "markersize": 3.2,
    }


def long_look(index: int) -> dict[str, Any]:
    """For a curve of many points, of which only a few are marked."""
    return look(index) | {"markevery": (0.03 * (index % 7), 0.21)}
