"""How figures look. They fit a paper's column or a page, and read in grey. Sizes are points."""

from typing import Any

COLUMN = 8.5 / 2.54 * 72  # This is 8.5 cm.
PAGE = 540.0  # At `SCREEN_DPI`, this is the width of the text in `report.html`.
TEXT_SIZE = 8.0
PAD = 2.5  # This is the gap between an axis and its text, and the length of a tick.
# A figure shows no more than these, unless `top` asks for more. So many rows fill a page.
MOST_ROWS, MOST_CURVES = 50, 16

# This is the palette of Okabe and Ito, without its yellow, which vanishes in grey.
BLUE, ORANGE, GREEN, VERMILION = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, SKY, GREY, FAINT = "#CC79A7", "#56B4E9", "#666666", "#dddddd"
PALETTE = (BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY, GREY)
MARKERS = "os^vDPX"  # These are matplotlib's codes: circle, square, two triangles and so on.
# Each pattern gives the lengths of dashes and gaps in turn. The first is a solid line.
DASHES = ((), (4, 1.5), (1, 1.2), (5, 1.2, 1, 1.2), (8, 2), (3, 1, 1, 1, 1, 1))
COLOR_MAP = "cividis"  # It grows lighter all the way, and has grey in the middle.

# This is the look of a reference line, such as that of an equal share.
GUIDE: dict[str, Any] = {"color": GREY, "linestyle": ":", "linewidth": 0.8}


def look(index: int, points: int = 0) -> dict[str, Any]:
    """Return the color, marker and dashes of the curve with this index, as keywords for `plot`.

    The marker and the dashes alone tell 42 curves apart. On a curve of many `points`, only a few
    get a marker, and each curve starts at another offset so that they do not cover each other.
    """
    return {
        "color": PALETTE[index % len(PALETTE)],
        "marker": MARKERS[index % len(MARKERS)],
        "linestyle": (0, DASHES[index % len(DASHES)]),
        "linewidth": 1.1,
        "markersize": 3.2,
        "markevery": (0.03 * (index % 7), 0.21) if points > 30 else None,
    }
