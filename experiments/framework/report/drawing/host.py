"""Fit a drawing into axes that belong to the user's own figure."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.layout_engine import PlaceHolderLayoutEngine
from matplotlib.transforms import Bbox

MARGIN = 4  # So many pixels stay free between the labels and their surroundings.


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
    """Shrink a subplot until its labels are in its room, unless a layout engine will see to it.

    The axes move into a finer grid within their cell. After a plain `set_position`, the user's
    `tight_layout` would take the labels to need no margin, and then undo the move.
    """
    figure: Any = axes.figure.figure
    is_by_hand = isinstance(figure.get_layout_engine(), PlaceHolderLayoutEngine | None)
    if is_by_hand and (cell := axes.get_subplotspec()):
        room, own = room_of(axes).padded(-MARGIN), axes.bbox
        tight: Any = axes.get_tightbbox()
        # These are how far the labels stick out on each side, and at least one pixel.
        left, below = (room.p0 - tight.p0).clip(1)
        right, above = (tight.p1 - room.p1).clip(1)
        widths = left, max(own.width - left - right, 1), right
        heights = above, max(own.height - above - below, 1), below
        grid = cell.subgridspec(
            3, 3, wspace=0, hspace=0, width_ratios=widths, height_ratios=heights
        )
        axes.set_subplotspec(grid[1, 1])
