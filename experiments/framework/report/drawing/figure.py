"""A finished figure, in files and in a notebook."""

import contextlib
import inspect
import io
import logging
import sys
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import imread
from matplotlib.rcsetup import cycler

from unolab.experiments.framework.report.drawing.lean_font import use_lean_font
from unolab.experiments.framework.report.drawing.style import PALETTE

log = logging.getLogger(__name__)

DPI = 200
SCREEN_DPI = 132  # at which a page shows a figure, so that all their letters have one size

STYLE: Any = {
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.size": 9,
    "legend.frameon": False,
}
# Journals refuse the Type 3 fonts that are matplotlib's default.
SAVING: Any = {"pdf.fonttype": 42, "ps.fonttype": 42, "svg.fonttype": "none", "svg.hashsalt": "0"}
# Without dates, the same figure gives the same file.
FORMATS: dict[str, dict[str, Any]] = {
    "png": {"dpi": DPI, "pil_kwargs": {"compress_level": 3}},
    "svg": {"metadata": {"Date": None}},
    "pdf": {"metadata": {"CreationDate": None}},
}


class PaperFigure(Figure):
    """It embeds its fonts as TrueType, and shows in a notebook without pyplot."""

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        with _settings(SAVING):
            super().savefig(*args, **kwargs)

    def draw(self, renderer: Any) -> None:
        with _settings({}):
            super().draw(renderer)

    def show(self, warn: bool = True) -> None:
        ipython = sys.modules.get("IPython")
        if ipython and hasattr(ipython.get_ipython(), "kernel"):
            ipython.display.display(self)
        else:
            super().show(warn)

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        self.savefig(png := io.BytesIO(), format="png", dpi=2 * SCREEN_DPI)
        if self.canvas.manager:  # or else pyplot would show it again
            sys.modules["matplotlib.pyplot"].close(self)
        width = round(self.get_figwidth() * SCREEN_DPI)
        return {"image/png": png.getvalue()}, {"image/png": {"width": width}}


def drawn(draw: Callable[..., Any], top: int | None = None) -> Figure:
    """The figure of a `Chart`, whose function need not know of `top`."""
    with _settings(STYLE):
        figure: Figure = draw(**_taken(draw, top=top))
    if type(figure) is Figure:
        figure.__class__ = PaperFigure
    return figure


def draw_into(axes: Axes, draw: Callable[..., Any], top: int | None = None) -> None:
    if _taken(draw, ax=axes):
        draw(**_taken(draw, ax=axes, top=top))
        return
    log.warning(
        "this figure's `draw` takes no `ax`, so the axes get a picture of it",
        extra={"heading": "Note"},
    )
    drawn(draw, top).savefig(png := io.BytesIO(), format="png", dpi=DPI)
    axes.imshow(imread(io.BytesIO(png.getvalue())))
    axes.set_axis_off()


def images(figure: Figure) -> dict[str, bytes]:
    """By the file's ending. The figure is laid out once for all of them, and is then spent."""
    files = {}
    with _settings(STYLE | {"savefig.bbox": None, "figure.constrained_layout.use": False}):
        if engine := figure.get_layout_engine():
            engine.execute(figure)
            figure.set_layout_engine(None)
        for kind, options in FORMATS.items():
            if kind == "pdf":
                use_lean_font(figure)
            figure.savefig(data := io.BytesIO(), format=kind, **options)
            files[kind] = data.getvalue()
    return files


def _taken(draw: Callable[..., Any], **options: Any) -> dict[str, Any]:
    given = {name: value for name, value in options.items() if value is not None}
    return {name: given[name] for name in given if name in inspect.signature(draw).parameters}


@contextlib.contextmanager
def _settings(settings: Any) -> Iterator[None]:
    """Not `rc_context`, which would also undo what pyplot sets if it starts meanwhile.

    Of missing letters there has been one note, in place of a warning for each.
    """
    before = {key: mpl.rcParams[key] for key in settings}
    mpl.rcParams.update(settings)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not sup")
            yield
    finally:
        mpl.rcParams.update(before)
