"""Fit a drawing into axes that belong to the user's own figure."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.layout_engine import PlaceHolderLayoutEngine
from matplotlib.transforms import Bbox

MARGIN = 3  # This is in points.


def room_of(axes: Axes) -> Bbox:
    """Return the box, in pixels, that the axes and their labels may take.

    It reaches to the neighboring axes or to the figure's edge. Labels are to the left and below,
    so a gap belongs to the axes on its right, or above it. Only a layout engine lets axes grow the
    other way.
    """
    own, whole = axes.bbox, axes.figure.bbox
    others = [other.bbox for other in axes.figure.axes]
    same_row = [box for box in others if box.y0 < own.y1 and box.y1 > own.y0]
    same_column = [box for box in others if box.x0 < own.x1 and box.x1 > own.x0]
    may_grow = _has_layout_engine(axes)
    return Bbox.from_extents(
        max((box.x1 for box in same_row if box.x1 <= own.x0), default=whole.x0),
        max((box.y1 for box in same_column if box.y1 <= own.y0), default=whole.y0),
        whole.x1 if may_grow and all(box.x0 < own.x1 for box in same_row) else own.x1,
        whole.y1 if may_grow and all(box.y0 < own.y1 for box in same_column) else own.y1,
    )


def shrink_to_fit(axes: Axes) -> None:
    """Shrink a subplot until its labels are in its room, unless a layout engine will see to it."""
    figure: Any = axes.figure
    if (
        _has_layout_engine(axes)
        or not axes.get_subplotspec()
        or axes.get_axes_locator() is not None
    ):
        return
    room = room_of(axes)
    corner = room.p0 + MARGIN * figure.dpi / 72
    axes.set_axes_locator(place := _ShrunkPlace(axes))
    for _ in range(3):  # The ticks change with the size.
        tight, own = axes.get_tightbbox() or axes.bbox, axes.bbox
        inner = Bbox([own.p0 + (corner - tight.p0).clip(0), own.p1 - (tight.p1 - room.p1).clip(0)])
        if (inner.p1 > inner.p0).all():
            place.box = inner.transformed(figure.transSubfigure.inverted())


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
