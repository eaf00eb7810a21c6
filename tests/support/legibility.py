"""What a reader would find wrong with a figure's text, measured on the figure as it is drawn."""

from itertools import combinations

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

SMALLEST, COLUMN = 8, 8.5 / 2.54  # points, inches


def texts_of(figure):
    """Those that are painted, each with its box in pixels."""
    painted, plain = {}, Text.draw

    def draw(text, renderer):
        plain(text, renderer)
        if text.get_visible() and text.get_text().strip():
            painted[id(text)] = text, text.get_window_extent(renderer).frozen()

    Text.draw = draw
    try:
        FigureCanvasAgg(figure).draw()
    finally:
        Text.draw = plain
    return list(painted.values())


def words_of(figure):
    return [text.get_text() for text, _ in texts_of(figure)]


def faults_of(figure):
    texts, page, point = texts_of(figure), figure.bbox, figure.dpi / 72
    faults = []
    for text, box in texts:
        if text.get_fontsize() < SMALLEST or text._preprocess_math(text.get_text())[1]:
            faults.append(f"too small, or set as mathematics: {text.get_text()!r}")
        if (box.p0 < page.p0).any() or (box.p1 > page.p1).any():
            faults.append(f"cut off: {text.get_text()!r}")
    for (one, box), (other, its_box) in combinations(texts, 2):
        if box.padded(-0.1 * point).overlaps(its_box):
            faults.append(f"{one.get_text()!r} overlaps {other.get_text()!r}")
    return faults
