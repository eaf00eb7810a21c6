"""A small copy of the usual font, which makes a PDF several times as fast to write.

matplotlib cuts a font down to the letters in use for each file, and with the whole font that takes
longer than the drawing. So the font is cut down to Latin letters once, into matplotlib's cache.
"""

import contextlib
import io
from functools import cache
from pathlib import Path

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont
from matplotlib.text import Text

from unolab.engine.errors import InputError
from unolab.strategies.framework.files import write_whole

WHOLE = Path(mpl.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")
LETTERS = {*map(chr, range(32, 127)), *"\n±\N{MINUS SIGN}\N{HORIZONTAL ELLIPSIS}\N{SQUARE ROOT}"}


def use_lean_font(figure: Figure) -> None:
    """For the texts of a drawn figure, if that is all that they need."""
    texts = [text for text in figure.findobj(Text) if text.get_text()]
    fonts = {text.get_fontproperties() for text in texts}
    is_plain = all(LETTERS.issuperset(text.get_text()) for text in texts)
    if is_plain and all(WHOLE.samefile(findfont(font)) for font in fonts):
        with contextlib.suppress(OSError, InputError):
            for text in texts:
                text.get_fontproperties().set_file(_lean())


@cache
def _lean() -> Path:
    path = Path(mpl.get_cachedir(), f"unolab-{mpl.__version__}-{len(LETTERS)}.ttf")
    if not path.exists():
        from fontTools import subset

        options = subset.Options(legacy_kern=True, hinting=False, notdef_outline=True)
        options.drop_tables += ["FFTM", "GDEF", "GPOS", "GSUB", "MATH"]
        cutter = subset.Subsetter(options)
        cutter.populate(text="".join(LETTERS))
        with subset.load_font(WHOLE, options) as font:
            cutter.subset(font)
            font.save(content := io.BytesIO())
        write_whole(path, content.getvalue())
    return path
