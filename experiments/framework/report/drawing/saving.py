"""Turn a chart into the files of a result folder, and into its pictures in `report.html`.

This is most of a small run's time, so two things that matplotlib would repeat are done once. It
lays a figure out again for each format, at the cost of a second drawing. And for each PDF it reads
a whole font to pick out the letters in use, which takes longer than all the drawing.
"""

import io
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib as mpl
from fontTools import subset
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont
from matplotlib.text import Text

from unolab.experiments.framework.report.drawing.figure import (
    DPI,
    SCREEN_DPI,
    STYLE,
    accepted,
    drawn,
    saved,
    using,
)
from unolab.strategies.framework.files import write_whole

# Without dates, the same figure always gives the same file.
FORMATS: dict[str, dict[str, Any]] = {
    "png": {"dpi": DPI},
    "svg": {"metadata": {"Date": None}},
    "pdf": {"metadata": {"CreationDate": None}},
}
USUAL_FONT = Path(mpl.get_data_path(), "fonts/ttf/DejaVuSans.ttf")
# The small font has these letters. Its name needs a new number whenever they change.
LETTERS = {*map(chr, range(32, 127)), *"\n±\N{NO-BREAK SPACE}\N{MINUS SIGN}\N{HORIZONTAL ELLIPSIS}"}
SMALL_FONT = "unolab-small-font-2.ttf"


class Pictures(NamedTuple):
    """A chart in all its forms. The page shows the wide one, or in a narrow window the PNG."""

    files: dict[str, bytes]  # The figure for a paper, by the ending of the file's name.
    width: int  # The pixels that the PNG takes on the page.
    wide: bytes | None  # An SVG as wide as the page, if the chart can be drawn so.


def pictures_of(draw: Callable[..., Figure], is_wide: bool) -> Pictures:
    """Call a `Chart`'s function for a paper and, if the chart `is_wide`, again for the page."""
    figure, wide = drawn(draw), None
    if is_wide and accepted(draw, on_page=True):
        wide = images(drawn(draw, on_page=True), "svg")["svg"]
    return Pictures(images(figure, *FORMATS), round(figure.get_figwidth() * SCREEN_DPI), wide)


def images(figure: Figure, *kinds: str) -> dict[str, bytes]:
    """Return the figure's file in some of the `FORMATS`. Afterwards its layout stays as it is."""
    files = {}
    with using(STYLE | {"savefig.bbox": None, "figure.autolayout": False}):
        if engine := figure.get_layout_engine():
            engine.execute(figure)
            figure.set_layout_engine(None)
        for kind in kinds:
            if kind == "pdf":
                _use_small_font(figure)
            files[kind] = saved(figure, kind, **FORMATS[kind])
    return files


def _use_small_font(figure: Figure) -> None:
    """Give the small font to each text that looks the same in it."""
    for text in figure.findobj(Text):
        letters, font = set(text.get_text()), text.get_fontproperties()
        if letters and letters <= LETTERS and USUAL_FONT.samefile(findfont(font)):
            text.set_fontproperties(FontProperties(fname=_small_font(), size=font.get_size()))


@cache
def _small_font() -> Path:
    """Return a copy of the usual font that has only the `LETTERS`, in matplotlib's cache."""
    path = Path(mpl.get_cachedir(), SMALL_FONT)
    if not path.exists():
        options = subset.Options(legacy_kern=True, notdef_outline=True)
        options.drop_tables += ["FFTM", "GDEF", "GPOS", "GSUB", "MATH"]
        cutter = subset.Subsetter(options)
        cutter.populate(text="".join(LETTERS))
        with subset.load_font(USUAL_FONT, options) as font:
            cutter.subset(font)
            font.save(content := io.BytesIO())
        write_whole(path, content.getvalue())
    return path
