"""The surface that a figure is painted on: a new figure, or the user's axes.

A *painter* is the function that draws one figure. It plots on `sheet.axes` with matplotlib, and
leaves all text to the sheet's methods, which fit it to the room. At the end the sheet measures that
text, and makes its own figure as high as needed. It touches no `rcParams`, so the user's axes keep
the user's style. Sizes are in points, of which an inch has 72.

A new figure is as wide as one column of a paper, which also suits a phone. For a wider window, the
report has the same painter draw it again `on_page`, with letters of the same size.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import rcParams, rcParamsDefault
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.transforms import ScaledTranslation, blended_transform_factory, offset_copy

from unolab.engine.compiled.arrays import Floats
from unolab.experiments.framework.report.drawing import host
from unolab.experiments.framework.report.drawing.figure import DPI, PaperFigure
from unolab.experiments.framework.report.drawing.lettering import Lettering
from unolab.experiments.framework.report.drawing.style import (
    COLUMN,
    MOST_ROWS,
    PAD,
    PAGE,
    TEXT_SIZE,
)
from unolab.experiments.framework.report.drawing.ticks import Scale, set_ticks

NAMES_SHARE = 0.6  # The names of rows take at most this share of the width.
EDGES = 14  # This is for the margins, and half a label that hangs over the end of an axis.
LINES_AROUND = 6  # As a rule, so many lines of text stand under and over the axes.


class Sheet:
    """One figure in the making.

    Attributes
    ----------
    axes
        The axes to plot on.
    top
        How many rows or curves the user asks for, if they do.
    text
        The figure's `Lettering`.
    width, names_room
        The width of the whole figure, and the most that the names of rows may take of it.
    height
        The height of the axes in a new figure. A painter may set it.
    legend
        The entries of the legend under the x axis, which a painter adds: each name has its artist.
        A lone entry may have an empty name, and then there is no legend.
    """

    def __init__(self, ax: Axes | None, top: int | None, on_page: bool) -> None:
        self.top, self._is_own, size = top, ax is None, TEXT_SIZE
        if ax is None:
            self.width, height = PAGE if on_page else COLUMN, np.inf
            figure = PaperFigure((self.width / 72, 3), DPI, layout="constrained")
            ax = FigureCanvasAgg(figure).figure.subplots()
        else:
            self.width, height = np.array(host.room_of(ax).size) * 72 / ax.figure.dpi
            if rcParams["font.size"] != rcParamsDefault["font.size"]:
                size = rcParams["font.size"]
        self.axes, self.text = ax, Lettering(size)
        self.names_room, self.height = NAMES_SHARE * self.width, 190.0 if on_page else 135.0
        # This is the most that the axes may take, without the text under and over them.
        self._most_height = max(height - LINES_AROUND * self.text.line, 30)
        self._left_out = ""  # Such as ` (first 50 of 80)`, to end the label of the x axis.
        self.legend: dict[str, Any] = {}

    def x_axis(
        self, label: str, scale: Scale, axes: Axes | None = None, rotation: float = 0
    ) -> None:
        """Label and mark the x axis of the sheet, or that of its color bar.

        The label ends with the axis, so that a long one can reach under the names of the rows.
        """
        axes = axes or self.axes
        [label] = self.text.fit([label + self._left_out], self.width - EDGES)
        axes.set_xlabel(label, loc="right", **self.text.font)
        set_ticks(axes.xaxis, scale, self.text, rotation)

    def y_axis(self, label: str, scale: Scale) -> None:
        """Label and mark the y axis."""
        [label] = self.text.fit([label], max(min(self.height, self._most_height), 100))
        self.axes.set_ylabel(label, **self.text.font)
        set_ticks(self.axes.yaxis, scale, self.text)

    def how_many(self, count: int, most: int) -> int:
        """Return how many of `count` things to show: `top` if it is given, and else `most`.

        If some are left out, the label that `x_axis` sets afterwards says so.
        """
        shown = min(count, self.top or max(most, 1))
        self._left_out = f" (first {shown:,} of {count:,})" if shown < count else ""
        return shown

    def lines_that_fit(self) -> int:
        """Return how many lines of names may stand beside the axes."""
        wanted = max(MOST_ROWS, 3 * (self.top or 0))
        return int(min(wanted, self._most_height / self.text.line))

    def rows(self, names: Sequence[str]) -> Floats:
        """Name as many rows as fit, from the top down, and return their places on the y axis.

        That axis counts lines of text, so a row whose name is wrapped is higher than the others.
        """
        fitted = self.text.fit(names[: self.top or MOST_ROWS], self.names_room)
        lines = np.array([name.count("\n") + 1.0 for name in fitted])
        shown = self.how_many(len(names), int((lines.cumsum() <= self.lines_that_fit()).sum()))
        lines = lines[:shown]
        if (lines + 0.4).sum() <= MOST_ROWS / 2:  # A short list gets some air between its rows.
            lines += 0.4
        places: Floats = lines.cumsum() - lines / 2
        self.axes.set_ylim(lines.sum() + 0.2, -0.2)
        self.height = (lines.sum() + 0.4) * self.text.line
        self.y_axis("", dict(zip(places, fitted, strict=False)))
        return places

    def color_bar(self, picture: Any, label: str, scale: Scale) -> None:
        """Put a heat map's color bar over the axes, as an inset: the figure gains no other axes."""
        frame: Any = self.axes.transAxes
        # The bar's x is a share of the axes' width, and its y is in inches above their top.
        inches_above = self.axes.figure.dpi_scale_trans + ScaledTranslation(0, 1, frame)
        place = blended_transform_factory(frame, inches_above)
        bar = self.axes.inset_axes((0, 0.07, 1, 0.07), transform=place)
        self.axes.figure.colorbar(picture, bar, orientation="horizontal", ticklocation="top")
        self.x_axis(label, scale, bar)

    def finish(self) -> Figure:
        """Add the legend, make room for all the text, and return the figure."""
        figure: Any = self.axes.figure
        if self._is_own:  # The text is measured around axes of their final height.
            figure.set_figheight(self.height / 72 / self.axes.get_position().height)
        if any(self.legend):
            self._add_legend()
        if self._is_own:
            below, above = self._text_around()
            figure.set_figheight((self.height + above - below + 4 * PAD) / 72)
        else:
            host.shrink_to_fit(self.axes)
        return figure  # type: ignore[no-any-return]

    def _add_legend(self) -> None:
        """Put the legend under all other text, in as many columns as fit."""
        # A handle is the sample of a curve before its name. Its width here includes its gaps.
        room, handle = self.width - EDGES, 4 * self.text.size
        names = self.text.fit(list(self.legend), room - handle)
        figure: Any = self.axes.figure
        under = offset_copy(self.axes.transAxes, figure, 0, self._text_around()[0] - PAD, "points")
        legend = self.axes.legend(
            self.legend.values(),
            [""] * len(names),  # matplotlib 3.9 would drop a name that starts with an underscore.
            loc="upper right",
            bbox_to_anchor=(1, 0),
            bbox_transform=under,
            ncols=max(int(room / (handle + max(map(self.text.width, names)))), 1),
            fontsize=self.text.size,
            frameon=False,
            handlelength=2.6,
            handletextpad=0.5,
            columnspacing=0.9,
            borderpad=0,
            borderaxespad=0,
            labelspacing=0.25,
        )
        for text, name in zip(legend.texts, names, strict=True):
            text.set(text=name, **self.text.font)

    def _text_around(self) -> Floats:
        """Return how far the text reaches below the axes, as a negative number, and above them."""
        tight: Any = self.axes.get_tightbbox()
        return np.asarray((tight.intervaly - self.axes.bbox.intervaly) * 72 / self.axes.figure.dpi)
