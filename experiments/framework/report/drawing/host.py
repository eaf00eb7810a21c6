"""Fit a drawing into axes that belong to the user's own figure."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.layout_engine import PlaceHolderLayoutEngine
from matplotlib.transforms import Bbox

MARGIN = 4  # This is in pixels.


def room_of(axes: Axes) -> Bbox:
    """Return the box, in pixels, that the axes and their labels may take.

    Labels stand to the left and below, so there it reaches to the next axes or the figure's edge.
    """
    own, whole = axes.bbox, axes.figure.bbox
    others = [other.bbox for other in axes.figure.axes]
    left = (box.x1 for box in others if box.x1 <= own.x0 and box.y0 < own.y1 and box.y1 > own.y0)
    below = (box.y1 for box in others if box.y1 <= own.y0 and box.x0 < own.x1 and box.x1 > own.x0)
    return Bbox([(max(left, default=whole.x0), max(below, default=whole.y0)), own.p1])


def shrink_to_fit(axes: Axes) -> None:
    """Shrink a subplot until its labels are in its room, unless a layout engine will see to it."""
    if _has_layout_engine(axes) or not axes.get_subplotspec() or axes.get_axes_locator():
        return
    room = room_of(axes).padded(-MARGIN)
    axes.set_axes_locator(place := _ShrunkPlace(axes))
    for _ in range(3):  # The ticks change with the size.
        tight, own = axes.get_tightbbox() or axes.bbox, axes.bbox
        inner = Bbox([own.p0 + (room.p0 - tight.p0).clip(0), own.p1 - (tight.p1 - room.p1).clip(0)])
        if (inner.p1 > inner.p0).all():
            place.box = inner.transformed(axes.figure.transSubfigure.inverted())


class _ShrunkPlace:
    """An axes locator that holds the smaller box, until the user lays the figure out anew.

    After a plain `set_position`, `tight_layout` would take the labels to need no margin.
    """

    def __init__(self, axes: Axes) -> None:
        self.box = self._found = axes.get_position(original=True)
        self.get_subplotspec = axes.get_subplotspec

    def __call__(self, axes: Any, _: object) -> Any:
        given = axes.get_position(original=True)
        return given if given.bounds != self._found.bounds or _has_layout_engine(axes) else self.box


def _has_layout_engine(axes: Axes) -> bool:
    figure: Any = axes.figure.figure
    return not isinstance(figure.get_layout_engine(), PlaceHolderLayoutEngine | None)
