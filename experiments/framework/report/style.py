"""How figures look: color-blind safe, and fit for a paper."""

import contextlib
import io
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

# The palette of Okabe and Ito.
BLUE, ORANGE, GREEN, VERMILION = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, SKY, YELLOW, GREY = "#CC79A7", "#56B4E9", "#F0E442", "#666666"
PALETTE = (BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY, GREY, YELLOW)

STYLE: Any = {
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.size": 9,
    "legend.frameon": False,
    "savefig.dpi": 200,
    "svg.fonttype": "none",
    "svg.hashsalt": "unolab",
}


def new_figure(width: float = 6.5, height: float = 4.0) -> tuple[Figure, Axes]:
    """Sizes are in inches. No pyplot, so nothing global and no window."""
    figure = Figure(figsize=(width, height), layout="constrained")
    return figure, figure.subplots()


def literal(text: str) -> str:
    """Users' text, which matplotlib must neither read as mathematics nor hide from a legend."""
    return ("\N{ZERO WIDTH SPACE}" if text.startswith("_") else "") + text.replace("$", r"\$")


def drawn(draw: Callable[[], Figure]) -> Figure:
    with _styled():
        return draw()


def image(figure: Figure, kind: str) -> bytes:
    """The figure as `png` or `svg`."""
    data = io.BytesIO()
    with _styled():
        figure.savefig(data, format=kind, metadata={"Date": None} if kind == "svg" else None)
    figure.set_layout_engine("none")  # it is laid out now; a second format need not do it again
    return data.getvalue()


@contextlib.contextmanager
def _styled() -> Iterator[None]:
    with mpl.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield
