"""Fit a drawing into axes that belong to the user's own figure."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.layout_engine import PlaceHolderLayoutEngine
from matplotlib.transforms import Bbox

MARGIN = 4  # So many pixels stay free between the labels and their surroundings.
# By default, matplotlib leaves at least this share of the axes' size free beside and below them.
GUTTER = 0.14


def room_of(axes: Axes) -> Bbox:
    """Return the box, in pixels, that the axes and their labels to the left and below may take."""
    own: Any = axes.bbox
    return Bbox([own.p0 - GUTTER * own.size, own.p1])


def shrink_to_fit(axes: Axes) -> None:
    """Shrink a subplot until its labels are in its room, unless a layout engine will see to it.

    The axes move into a finer grid within their cell. After a plain `set_position`, the user's
    `tight_layout` would take the labels to need no margin, and then undo the move.
    """
    figure: Any = axes.figure.figure
    is_by_hand = isinstance(figure.get_layout_engine(), PlaceHolderLayoutEngine | None)
    if is_by_hand and (cell := axes.get_subplotspec()):
        room = room_of(axes).padded(-MARGIN)
        tight: Any = axes.get_tightbbox()
        # These are how far the labels stick out, in x and y, and at least one pixel.
        before, after = (room.p0 - tight.p0).clip(1), (tight.p1 - room.p1).clip(1)
        xs, ys = np.transpose([before, (axes.bbox.size - before - after).clip(1), after])
        grid = cell.subgridspec(3, 3, wspace=0, hspace=0, width_ratios=xs, height_ratios=ys[::-1])
        axes.set_subplotspec(grid[1, 1])
