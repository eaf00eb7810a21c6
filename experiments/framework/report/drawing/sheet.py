"""Where a figure is drawn: on a new one, a column wide, or in the user's axes. Sizes are in points.

A sheet sets each artist's look itself and touches no `rcParams`, so both come out alike.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, Literal

import numpy as np
from matplotlib import rcParams, rcParamsDefault
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullLocator
from matplotlib.transforms import Bbox, ScaledTranslation, Transform

from unolab.engine.compiled.arrays import Floats
from unolab.experiments.framework.report.drawing import host, ticks
from unolab.experiments.framework.report.drawing.figure import DPI, PaperFigure
from unolab.experiments.framework.report.drawing.lettering import Lettering
from unolab.experiments.framework.report.drawing.style import COLUMN, MOST_ROWS, TEXT_SIZE

Scale = Literal["linear", "whole", "percent", "log"]

HEIGHT = 135  # of the axes, unless a figure says otherwise
NAMES_SHARE = 0.6  # of the width, at most
TICK, PAD = 2.5, 2.5
EDGES = 14  # the margins, and half a label that hangs over the end of an axis
AROUND = 6  # lines of text under and over the rows, as a rule


class Sheet:
    def __init__(self, ax: Axes | None, top: int | None) -> None:
        self.top, self._is_own = top, ax is None
        self.width, self._room, size = COLUMN, np.inf, TEXT_SIZE
        if ax is None:
            figure = PaperFigure((COLUMN / 72, 3), DPI, layout="constrained")
            ax = FigureCanvasAgg(figure).figure.subplots()
        else:
            self.width, self._room = np.array(host.room_of(ax).size) * 72 / ax.figure.dpi
            if rcParams["font.size"] != rcParamsDefault["font.size"]:
                size = rcParams["font.size"]
        self.axes = ax
        self.text = Lettering(size, boxes=not self._is_own)
        self.height: float = HEIGHT  # of the axes
        self._panel = 1.0  # each one's share of that
        self._above = self._below = 0.0  # what the text there takes
        self._note = ""  # of what is left out
        self._style(ax)

    @property
    def names_room(self) -> float:
        return NAMES_SHARE * self.width

    def panels(self, count: int, height: float, titled: bool = False) -> list[Axes]:
        """In place of `axes`: several, one over the other, with one x axis."""
        gap = (2 if titled else 1) * self.text.line
        self._above += titled * 1.5 * self.text.line
        total = min(count * (height + gap) - gap, max(self._room - AROUND * self.text.line, 1))
        self.height, step = total, (total + gap) / count / total
        self.axes.set_axis_off()
        self._panel = share = max(step - gap / total, step / 2)
        panels = [self.axes.inset_axes((0, step * n, 1, share)) for n in reversed(range(count))]
        for panel in panels:
            self._style(panel)
        for panel in panels[:-1]:
            panel.sharex(panels[-1])
            panel.tick_params(labelbottom=False)
        return panels

    def title(self, axes: Axes, text: str) -> None:
        axes.set_title(text, loc="left", pad=PAD, **self.text.font)

    def x_axis(self, label: str, scale: Scale | None = "linear", axes: Axes | None = None) -> None:
        """The x axis. Its label ends with it, so that a long one can reach under the names."""
        axes = axes or self.axes
        label = self.text.fit([f"{label}{self._note}"], self.width - EDGES)[0]
        axes.set_xlabel(label, loc="right", labelpad=PAD, **self.text.font)
        self._below += self.text.height(label) + PAD
        if scale:
            self._below += self.text.line + TICK + PAD
            self.number_ticks(axes.xaxis, scale)

    def y_axis(self, label: str, scale: Scale | None = "linear", axes: Axes | None = None) -> None:
        axes = axes or self.axes
        room = min(self.height, self._room - (AROUND + 2) * self.text.line) * self._panel
        label = self.text.fit([label], max(room, 5 * self.text.size))[0]
        axes.set_ylabel(label, labelpad=PAD, **self.text.font)
        if scale:
            self.number_ticks(axes.yaxis, scale)

    def number_ticks(self, axis: Axis, scale: Scale) -> None:
        choices: ticks.Choices = partial(ticks.round_numbers, whole=scale == "whole")
        if scale == "log":
            choices = ticks.powers
            axis.axes.set(**{f"{axis.axis_name}scale": "log"})  # type: ignore[attr-defined]
        extent = self.text.width if axis is axis.axes.xaxis else self.text.height
        axis.set_major_locator(ticks.Apart(choices, extent, self.text.size / 2, PAD))
        axis.set_major_formatter(ticks.Numbers(scale == "percent", aligned=scale != "log"))
        axis.set_minor_locator(NullLocator())

    def how_many(self, count: int, most: int) -> int:
        """How many of `count` things to show. The x axis's label tells if some are left out."""
        shown = min(count, self.top or max(most, 1))
        self._note = f" (first {shown:,} of {count:,})" * (shown < count)
        return shown

    def lines_that_fit(self) -> int:
        return int(min(max(MOST_ROWS, 3 * (self.top or 0)), self._room / self.text.line - AROUND))

    def rows(self, names: Sequence[str]) -> Floats:
        """Name the first rows, from the top down, and return their places on the y axis."""
        fitted = self.text.fit(names[: self.top or MOST_ROWS], self.names_room)
        lines = np.array([name.count("\n") + 1.0 for name in fitted])
        shown = self.how_many(len(names), int((lines.cumsum() <= self.lines_that_fit()).sum()))
        lines = lines[:shown] + 0.4 * (lines[:shown].sum() + 0.4 * shown <= MOST_ROWS / 2)
        places = lines.cumsum() - lines / 2
        self.axes.set_ylim(lines.sum() + 0.2, -0.2)
        self.height = (lines.sum() + 0.4) * self.text.line
        self.name_ticks(self.axes.yaxis, places, fitted[:shown])
        return np.asarray(places)

    def name_ticks(
        self, axis: Axis, places: Floats, names: Sequence[str], rotation: float = 0
    ) -> None:
        """Put `names` that have been fitted on an axis. Where they would touch, some stay away."""
        is_x = axis is axis.axes.xaxis
        extent = self.text.width if is_x and not rotation else self.text.height
        space = self.text.size * (0.3 if is_x and not rotation else -0.08)
        axis.set_major_locator(ticks.Apart(partial(ticks.some_of, list(places)), extent, space))
        axis.set_major_formatter(FuncFormatter(dict(zip(places, names, strict=True)).get))
        axis.set_minor_locator(NullLocator())
        axis.set_tick_params(length=0, labelrotation=rotation)
        for tick in axis.get_major_ticks(len(names)):
            tick.label1.update(self.text.font)
        if is_x:
            self._below += PAD + max(map(self.text.width if rotation else self.text.height, names))

    def legend(self, entries: Mapping[str, Any], title: str = "") -> None:
        """Under the x axis, so after `across`. `entries` has the artist of each name."""
        size, handle = self.text.size, 2.6
        room, beside = self.width - EDGES - PAD, (handle + 0.5) * size
        names = self.text.fit(list(entries), room - beside)
        widths = [self.text.width(name) + beside + size for name in names]
        for columns in range(min(len(names), 4), 0, -1):
            split = np.array_split(np.arange(len(names)), columns)
            if sum(max(widths[i] for i in column) for column in split) <= room + size:
                break
        title = title and self.text.fit([title], room)[0]
        legend = self.axes.legend(
            list(entries.values()),
            [""] * len(names),  # it would drop a name that starts with an underscore
            loc="upper right",
            bbox_to_anchor=(1, 0),
            bbox_transform=self._shifted(-self._below - PAD),
            **{"ncols": columns, "frameon": False, "fontsize": size, "title": title or None},
            **{"handlelength": handle, "handletextpad": 0.5, "columnspacing": 1.0},
            **{"borderpad": 0, "borderaxespad": 0, "labelspacing": 0.25},
        )
        for text, name in zip([*legend.texts, legend.get_title()], [*names, title], strict=True):
            text.update({"text": name, **self.text.font})
        tallest = max(sum(self.text.height(names[i]) for i in column) for column in split)
        self._below += PAD + tallest + (self.text.height(title) if title else 0)

    def color_bar(self, picture: Any, label: str, scale: Scale) -> None:
        """Over the axes, and a part of them: the figure gains no others."""
        over = partial(_strip_over, self.axes, self.text.size * 0.6, PAD * 2)
        bar = self.axes.inset_axes((0, 1, 1, 0.1))
        bar.set_axes_locator(over)
        self.axes.figure.colorbar(picture, bar, orientation="horizontal", ticklocation="top")
        self._style(bar)
        self.number_ticks(bar.xaxis, scale)
        label = self.text.fit([label], self.width - EDGES)[0]
        bar.set_xlabel(label, loc="right", labelpad=PAD + 1, **self.text.font)
        self._above += self.text.height(label) + 1.5 * self.text.line + 4 * PAD + TICK

    def finish(self) -> Figure:
        figure: Any = self.axes.figure
        if self._is_own:
            figure.set_figheight((self._above + self.height + self._below + 4 * PAD) / 72)
        else:
            host.make_room(self.axes)
        return figure.figure  # type: ignore[no-any-return]

    def _style(self, axes: Axes) -> None:
        axes.tick_params(labelsize=self.text.size, length=TICK, pad=PAD, width=0.6)
        axes.spines[:].set_linewidth(0.6)
        axes.set_axisbelow(True)
        for axis in (axes.xaxis, axes.yaxis):
            for label in (axis.majorTicks[0].label1, axis.majorTicks[0].label2):
                label.set_usetex(False)  # later ticks copy it; TeX would stop at a percent sign

    def _shifted(self, up: float) -> Transform:
        axes = self.axes
        return axes.transAxes + ScaledTranslation(0, up / 72, axes.figure.dpi_scale_trans)


def _strip_over(axes: Axes, height: float, gap: float, *_: object) -> Bbox:
    figure: Any = axes.figure
    box, point = axes.bbox, figure.dpi / 72
    strip = Bbox.from_bounds(box.x0, box.y1 + gap * point, box.width, height * point)
    return strip.transformed(figure.transSubfigure.inverted())
