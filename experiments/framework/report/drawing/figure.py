"""Draw a report's chart in the report's style: as a new figure, or into the user's axes."""

import contextlib
import inspect
import io
import logging
import sys
from collections.abc import Callable, Iterator
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import imread
from matplotlib.rcsetup import cycler

from unolab.experiments.framework.report.drawing.style import PALETTE

log = logging.getLogger(__name__)

DPI = 200  # This is for PNG files.
SCREEN_DPI = 132  # A page shows every figure at this scale, so that their letters have one size.

STYLE: Any = {
    "axes.axisbelow": True,
    "axes.linewidth": 0.6,
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.size": 9,
    "legend.frameon": False,
    "text.hinting": "no_hinting",  # Text is then as wide in a PNG as in a PDF, so one layout fits.
}
# Journals refuse matplotlib's default Type 3 fonts, so TrueType (42) is embedded. In an SVG, text
# stays text, and the fixed salt gives its elements the same ids every time.
SAVING: Any = {"pdf.fonttype": 42, "ps.fonttype": 42, "svg.fonttype": "none", "svg.hashsalt": "0"}


class PaperFigure(Figure):
    """A figure that embeds its fonts as TrueType, and shows in a notebook without pyplot."""

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        """Save the figure with fonts that journals accept."""
        with using(SAVING):
            super().savefig(*args, **kwargs)

    def show(self, warn: bool = True) -> None:
        """Display the figure in a notebook, or else as matplotlib would."""
        ipython = sys.modules.get("IPython")
        if ipython and hasattr(ipython.get_ipython(), "kernel"):
            ipython.display.display(self)
        else:
            super().show(warn)

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        """Return the picture that a notebook shows, and its width."""
        png = saved(self, "png", dpi=2 * SCREEN_DPI)
        if self.canvas.manager:  # pyplot would show the figure a second time.
            sys.modules["matplotlib.pyplot"].close(self)
        return {"image/png": png}, {"image/png": {"width": round(self.get_figwidth() * SCREEN_DPI)}}


def drawn(draw: Callable[..., Any], **options: Any) -> Figure:
    """Call a `Chart`'s function in the report's style, and return its figure.

    The function is given those of the `options`, such as `top`, that it has a parameter for.
    """
    with using(STYLE):
        figure: Figure = draw(**accepted(draw, **options))
    if type(figure) is Figure:  # The chart of an installed experiment makes a plain one.
        figure.__class__ = PaperFigure
    return figure


def draw_into(axes: Axes, draw: Callable[..., Any], top: int | None = None) -> None:
    """Draw a `Chart` into the user's axes, or paste a picture of it if it takes no `ax`."""
    if accepted(draw, ax=axes):
        draw(**accepted(draw, ax=axes, top=top))
        return
    log.warning(
        "this figure's `draw` takes no `ax`, so the axes get a picture of it",
        extra={"heading": "Note"},
    )
    axes.imshow(imread(io.BytesIO(saved(drawn(draw, top=top), "png", dpi=DPI))))
    axes.set_axis_off()


def saved(figure: Figure, kind: str, **options: Any) -> bytes:
    """Return the content of a figure's file in one format, such as "png"."""
    figure.savefig(file := io.BytesIO(), format=kind, **options)
    return file.getvalue()


def accepted(draw: Callable[..., Any], **options: Any) -> dict[str, Any]:
    """Return those of the options that are given, and that the function has a parameter for."""
    known = inspect.signature(draw).parameters
    return {name: value for name, value in options.items() if name in known and value is not None}


@contextlib.contextmanager
def using(settings: Any) -> Iterator[None]:
    """Change some `rcParams` for a while.

    `rc_context` would also undo what pyplot sets if a user's chart starts it meanwhile.
    """
    before = {key: mpl.rcParams[key] for key in settings}
    mpl.rcParams.update(settings)
    try:
        yield
    finally:
        mpl.rcParams.update(before)
