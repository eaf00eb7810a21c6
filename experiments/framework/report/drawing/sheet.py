"""The surface that a figure is painted on: a new figure one column wide, or the user's axes.

A painter plots on `sheet.axes` with matplotlib, and leaves all text to the sheet's methods, which
fit it to the room. At the end the sheet measures that text, and makes its own figure as high as
needed. It sets each artist's look itself and touches no `rcParams`, so a drawing comes out alike
in both places. Sizes are in points.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np
from matplotlib import rcParams, rcParamsDefault, ticker
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.transforms import ScaledTranslation, blended_transform_factory, offset_copy

from unolab.engine.compiled.arrays import Floats
from unolab.experiments.framework.report.drawing import host
from unolab.experiments.framework.report.drawing.figure import DPI, PaperFigure
from unolab.experiments.framework.report.drawing.lettering import Lettering
from unolab.experiments.framework.report.drawing.style import COLUMN, MOST_ROWS, TEXT_SIZE
from unolab.experiments.framework.report.drawing.ticks import PlainNumbers, SpacedLocator

Scale = Literal["linear", "whole", "percent", "log"]

NAMES_SHARE = 0.6  # The names of rows take at most this share of the width.
PAD = 2.5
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
    """

    def __init__(self, ax: Axes | None, top: int | None) -> None:
        self.top, self._is_own = top, ax is None
        self.width, self._most_height, size = COLUMN, np.inf, TEXT_SIZE
        if ax is None:
            figure = PaperFigure((COLUMN / 72, 3), DPI, layout="constrained")
            ax = FigureCanvasAgg(figure).figure.subplots()
        else:
            self.width, self._most_height = np.array(host.room_of(ax).size) * 72 / ax.figure.dpi
            if rcParams["font.size"] != rcParamsDefault["font.size"]:
                size = rcParams["font.size"]
        self.axes, self.text = ax, Lettering(size, boxes=not self._is_own)
        self.names_room, self.height = NAMES_SHARE * self.width, 135.0
        self._panels, self._left_out = 1, ""
        self._legend: Any = None
        self._style(ax)

    def panels(self, count: int, height: float, titled: bool = False) -> list[Axes]:
        """Replace the axes by several of this height, one over the other, that share the x axis."""
        gap = (2 if titled else 1) * self.text.line
        self.height, self._panels = count * (height + gap) - gap, count
        gap = min(gap / self._axes_height(), 0.5 / count)  # It is now a share of the whole.
        step = (1 + gap) / count
        panels = [self.axes.inset_axes((0, step * n, 1, step - gap)) for n in range(count)]
        self.axes.set_axis_off()
        for panel in panels:
            self._style(panel)
        for panel in panels[1:]:
            panel.sharex(panels[0])
            panel.tick_params(labelbottom=False)
        return panels[::-1]

    def x_axis(self, label: str, scale: Scale | None = "linear", axes: Axes | None = None) -> None:
        """Label the x axis of the sheet or of a panel, and number it unless `scale` is None.

        The label ends with the axis, so that a long one can reach under the names of the rows.
        """
        axes = axes or self.axes
        [label] = self.text.fit([label + self._left_out], self.width - EDGES)
        axes.set_xlabel(label, loc="right", labelpad=PAD, **self.text.font)
        if scale:
            self.number_ticks(axes.xaxis, scale)

    def y_axis(self, label: str, scale: Scale | None = "linear", axes: Axes | None = None) -> None:
        """Label the y axis of the sheet or of a panel, and number it unless `scale` is None."""
        axes = axes or self.axes
        room = max(self._axes_height() / self._panels, 5 * self.text.size)
        axes.set_ylabel(self.text.fit([label], room)[0], labelpad=PAD, **self.text.font)
        if scale:
            self.number_ticks(axes.yaxis, scale)

    def number_ticks(self, axis: Any, scale: Scale) -> None:
        """Put as many round numbers on an axis as have room."""
        is_whole = scale == "whole"
        candidates: list[ticker.Locator] = [
            ticker.MaxNLocator(bins, steps=[1, 2, 5], integer=is_whole, min_n_ticks=1)
            for bins in range(12 if is_whole else 6, 0, -1)
        ]
        axis.set_major_formatter(PlainNumbers(percent=scale == "percent"))
        if scale == "log":
            axis.axes.set(**{f"{axis.axis_name}scale": "log"})
            axis.set_major_formatter("{x:,.12g}")
            decades = [ticker.LogLocator(numticks=count) for count in range(9, 1, -1)]
            candidates = [ticker.LogLocator(subs=(1, 2, 5), numticks=4), *decades, *candidates]
        self._space_ticks(axis, candidates, axis.axis_name == "x", PAD)

    def name_ticks(
        self, axis: Any, places: Floats, names: Sequence[str], rotation: float = 0
    ) -> None:
        """Put fitted names on an axis. If they would touch, only every so many is shown."""
        candidates = [ticker.FixedLocator(list(places[:: step + 1])) for step in range(len(places))]
        self._space_ticks(axis, candidates, axis.axis_name == "x" and not rotation, np.inf)
        axis.set_major_formatter(dict(zip(places, names, strict=True)).get)
        axis.set_tick_params(length=0, labelrotation=rotation)
        for tick in axis.get_major_ticks(len(names)):
            tick.label1.update(self.text.font)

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
        return int(min(wanted, self._most_height / self.text.line - LINES_AROUND))

    def rows(self, names: Sequence[str]) -> Floats:
        """Name the first rows, from the top down, and return their places on the y axis."""
        fitted = self.text.fit(names[: self.top or MOST_ROWS], self.names_room)
        lines = np.array([name.count("\n") + 1.0 for name in fitted])
        shown = self.how_many(len(names), int((lines.cumsum() <= self.lines_that_fit()).sum()))
        lines = lines[:shown]
        if (lines + 0.4).sum() <= MOST_ROWS / 2:  # A short list gets some air between its rows.
            lines += 0.4
        places: Floats = lines.cumsum() - lines / 2
        self.axes.set_ylim(lines.sum() + 0.2, -0.2)
        self.height = (lines.sum() + 0.4) * self.text.line
        self.name_ticks(self.axes.yaxis, places, fitted[:shown])
        return places

    def legend(self, entries: Mapping[str, Any]) -> None:
        """Put a legend under the x axis, in as many columns as fit. Each name has its artist."""
        size, room = self.text.size, self.width - EDGES - PAD
        names = self.text.fit(list(entries), room - 3.1 * size)  # That is a handle and its gap.
        widths = np.array(list(map(self.text.width, names))) + 4.1 * size
        for columns in range(min(len(names), 4), 0, -1):
            if sum(map(max, np.array_split(widths, columns))) <= room + size:
                break
        self._legend = self.axes.legend(
            list(entries.values()),
            [""] * len(names),  # matplotlib would drop a name that starts with an underscore.
            loc="upper right",
            ncols=columns,
            frameon=False,
            fontsize=size,
            handlelength=2.6,
            handletextpad=0.5,
            columnspacing=1,
            borderpad=0,
            borderaxespad=0,
            labelspacing=0.25,
        )
        for text, name in zip(self._legend.texts, names, strict=True):
            text.set(text=name, **self.text.font)

    def color_bar(self, picture: Any, label: str, scale: Scale) -> None:
        """Put a heat map's color bar over the axes, as an inset: the figure gains no other axes."""
        frame: Any = self.axes.transAxes
        inches_above = self.axes.figure.dpi_scale_trans + ScaledTranslation(0, 1, frame)
        place = blended_transform_factory(frame, inches_above)
        bar = self.axes.inset_axes((0, 0.07, 1, 0.07), transform=place)
        self.axes.figure.colorbar(picture, bar, orientation="horizontal", ticklocation="top")
        self._style(bar)
        self._left_out = ""
        self.x_axis(label, scale, bar)

    def finish(self) -> Figure:
        """Place the legend under all other text, make room for it all, and return the figure."""
        figure: Any = self.axes.figure
        if self._is_own:  # The text is measured around axes of their final height.
            figure.set_figheight(self.height / 72 / self.axes.get_position().height)
        if self._legend:
            self._legend.set_in_layout(False)
            under = offset_copy(
                self.axes.transAxes, figure, 0, self._text_around()[0] - PAD, "points"
            )
            self._legend.set_bbox_to_anchor((1, 0), under)
            self._legend.set_in_layout(True)
        if self._is_own:
            below, above = self._text_around()
            figure.set_figheight((self.height + above - below + 4 * PAD) / 72)
        else:
            host.shrink_to_fit(self.axes)
        return figure.figure  # type: ignore[no-any-return]

    def _space_ticks(
        self, axis: Any, candidates: Sequence[ticker.Locator], in_a_line: bool, overhang: float
    ) -> None:
        """Choose ticks whose labels keep apart, side by side `in_a_line` or else stacked."""
        extent, gap = (self.text.width, 0.4) if in_a_line else (self.text.height, -0.08)
        axis.set_major_locator(SpacedLocator(candidates, extent, gap * self.text.size, overhang))
        axis.minorticks_off()

    def _text_around(self) -> Floats:
        """Return how far the text reaches below the axes, as a negative number, and above them."""
        tight: Any = self.axes.get_tightbbox()
        return np.asarray((tight.intervaly - self.axes.bbox.intervaly) * 72 / self.axes.figure.dpi)

    def _axes_height(self) -> float:
        """Return the height that the axes will have, as far as it can be foreseen."""
        return float(
            np.clip(self._most_height - (LINES_AROUND + 2) * self.text.line, 30, self.height)
        )

    def _style(self, axes: Axes) -> None:
        axes.tick_params(labelsize=self.text.size, length=PAD, pad=PAD, width=0.6)
        axes.spines[:].set_linewidth(0.6)
        axes.set_axisbelow(True)
        for tick in (axes.xaxis.majorTicks[0], axes.yaxis.majorTicks[0]):
            for label in (tick.label1, tick.label2):
                label.set_usetex(False)  # Later ticks copy this. TeX would stop at a percent sign.
