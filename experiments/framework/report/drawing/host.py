"""The place of a user's axes in the user's figure."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.layout_engine import PlaceHolderLayoutEngine
from matplotlib.transforms import Bbox

MARGIN = 3  # points


def room_of(axes: Axes) -> Bbox:
    """In pixels: what the axes and their labels may take, which is up to the neighbors or the edge.

    Labels are to the left and below, so a gap belongs to the axes on its right, or above it. Only
    a layout engine lets axes grow the other way.
    """
    own, whole = axes.bbox, axes.figure.bbox
    others = [other.bbox for other in axes.figure.axes]
    beside = [box for box in others if box.y0 < own.y1 and box.y1 > own.y0]
    in_line = [box for box in others if box.x0 < own.x1 and box.x1 > own.x0]
    is_fixed = not _is_laid_out(axes)
    return Bbox.from_extents(
        max([whole.x0, *(box.x1 for box in beside if box.x1 <= own.x0)]),
        max([whole.y0, *(box.y1 for box in in_line if box.y1 <= own.y0)]),
        own.x1 if is_fixed or any(box.x0 >= own.x1 for box in beside) else whole.x1,
        own.y1 if is_fixed or any(box.y0 >= own.y1 for box in in_line) else whole.y1,
    )


def make_room(axes: Axes) -> None:
    """Shrink a subplot until its labels are in its room, unless a layout engine will see to it."""
    figure: Any = axes.figure
    if _is_laid_out(axes) or not axes.get_subplotspec() or axes.get_axes_locator() is not None:
        return
    room, margin = room_of(axes), MARGIN * figure.dpi / 72
    room = Bbox([room.p0 + margin, room.p1 + margin / 2])
    axes.set_axes_locator(place := _Shrunk(axes))
    for _ in range(3):  # the ticks change with the size
        tight, own = axes.get_tightbbox() or axes.bbox, axes.bbox
        inner = Bbox([own.p0 + (room.p0 - tight.p0).clip(0), own.p1 - (tight.p1 - room.p1).clip(0)])
        if (inner.p1 > inner.p0).all():
            place.box = inner.transformed(figure.transSubfigure.inverted())


class _Shrunk:
    """The axes' place, until the user lays the figure out, as with `tight_layout`."""

    def __init__(self, axes: Axes) -> None:
        self.box = axes.get_position(original=True)
        self.get_subplotspec, self._layout = axes.get_subplotspec, self._layout_of(axes)

    def __call__(self, axes: Any, _: object) -> Bbox:
        is_as_found = self._layout_of(axes) == self._layout
        return self.box if is_as_found else axes.get_position(original=True)

    @staticmethod
    def _layout_of(axes: Axes) -> object:
        return axes.get_position(original=True).bounds, _is_laid_out(axes)


def _is_laid_out(axes: Axes) -> bool:
    figure: Any = axes.figure.figure
    return not isinstance(figure.get_layout_engine(), PlaceHolderLayoutEngine | None)
