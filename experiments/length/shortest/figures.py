"""The figure of `shortest`."""

from typing import TYPE_CHECKING

import pandas as pd

from unolab.experiments.framework.report.drawing.marks import first_curves
from unolab.experiments.framework.report.drawing.style import look

if TYPE_CHECKING:
    from unolab.experiments.framework.report.drawing.sheet import Sheet


def distributions(sheet: "Sheet", deals: pd.DataFrame) -> None:
    cells, entries = deals.groupby(["players", "hand_size"]), {}
    curves = {f"{players} players, {size} cards": cell for (players, size), cell in cells}
    for index, name, cell in first_curves(sheet, curves):
        shares = cell["lower"][cell["solved"]].value_counts().sort_index() / len(cell)
        [entries[name]] = sheet.axes.plot(shares, **look(index))
    sheet.x_axis("fewest turns", "whole")
    sheet.y_axis("share of deals", "percent")
    sheet.legend(entries)
